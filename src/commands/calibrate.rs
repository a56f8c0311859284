use super::{Report, Table, estimating::Estimating, output::unwritable, with_progress};
use anyhow::{Result, ensure};
use mapscope_capture::estimate::{Calibrated, Recording, read_truth};
use mapscope_estimation::{Calibration, Comparison};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// An input log, or its folder
    #[arg(value_name = "INPUT_CSV")]
    inputs: PathBuf,
    /// The true poses, as a pose log or a demo [default: poses.jsonl beside the input log]
    #[arg(long, value_name = "LOG_OR_DEMO")]
    poses: Option<PathBuf>,
    /// What to add to their times to put them on the input log's clock
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, allow_hyphen_values = true)]
    poses_delay: f64,
    /// Where to write the result [default: calibration.json beside the input log]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print one JSON object and nothing else
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    estimating: Estimating,
}

pub fn run(arguments: Arguments) -> Result<Report> {
    let recording = arguments.estimating.recording(&arguments.inputs);
    let out = arguments.out.unwrap_or_else(|| recording.inputs.with_file_name(Recording::CALIBRATION));
    let is_replaceable =
        std::fs::read(&out).map_or(true, |own| Calibration::parse(&mapscope_formats::text(&own)).is_ok());
    ensure!(is_replaceable, "will not write over {}, which is no calibration; pick another --out", out.display());
    let estimation = arguments.estimating.open(&recording)?;
    let truth = read_truth(&arguments.poses.unwrap_or_else(|| recording.true_poses()), arguments.poses_delay)?;
    let result = with_progress(|progress| estimation.calibrate(&truth, progress))?;
    std::fs::write(&out, result.calibration.to_json()).map_err(|error| unwritable(&out, error))?;
    Ok(Report::new(arguments.json, serde_json::json!(result), table(&result, &out)))
}

fn table(result: &Calibrated, out: &Path) -> Table {
    let Calibrated { calibration: Calibration { controls, errors }, tally, .. } = result;
    let fitted =
        |is_fitted, lack| if is_fitted { String::new() } else { format!(" (kept: there is too little {lack})") };
    let errors_of = |own: &Comparison| {
        format!(
            "{:.0} units at the median, {:.0} at the 95th percentile, of {} poses",
            own.median_error, own.error_95, own.poses
        )
    };
    let mut table = Table::default();
    table
        .fact("Sensitivity", format!("{:.3}{}", controls.sensitivity, fitted(result.sensitivity_is_fitted, "turning")));
    table.fact("Speed", format!("{:.0} units a second{}", controls.speed, fitted(result.speed_is_fitted, "walking")));
    table.fact(
        "Pictures",
        format!("{}, with {} fixes, {} cuts and {} joins", tally.pictures, tally.fixes, tally.cuts, tally.joins),
    );
    table.fact("Error", errors_of(&result.all));
    table.fact("Inputs alone", errors_of(&result.inputs_alone));
    if let Some(recorded) = &result.recorded {
        let held = (recorded.within_bound * 100.0).floor();
        table.fact("Earlier bounds", format!("held for {held}% of the {} poses that they record", recorded.poses));
    }
    for row in errors {
        table.fact(&format!("Up to {} s since a fix", row.seconds), format!("within {} units", row.bound));
    }
    table.fact("Wrote", out.display());
    table
}
