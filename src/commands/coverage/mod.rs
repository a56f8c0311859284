mod report;
mod sessions;

use super::{Common, Report, estimating::Estimating};
use anyhow::{Context, Result, anyhow, ensure};
use mapscope_capture::{
    FileOptions, Outputs, Player, PoseLog, Profile, Tap, Telemetry,
    estimate::DepthUse,
    gsi::{self, Token},
    read_spec, stop_on_interrupt,
};
use mapscope_coverage::{Settings, Strategy};
use sessions::Sessions;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    sync::Arc,
};

#[derive(clap::Args, Default)]
#[command(group = clap::ArgGroup::new("source").args(["poses", "gsi", "explore", "estimate"]))]
#[command(mut_group("Estimating", |group| group.requires("estimate").conflicts_with_all(["poses", "gsi", "explore"])))]
pub struct Arguments {
    /// A pose log, a demo, or a text file of getpos lines
    #[arg(long, value_name = "LOG_OR_DEMO")]
    poses: Option<PathBuf>,
    /// Keep reading while the file is written, until the demo ends or Ctrl+C
    #[arg(long, conflicts_with_all = ["gsi", "explore", "estimate"])]
    follow: bool,
    /// Whose camera to take from a finished CS2 demo [default: the recorder's, or the first]
    #[arg(long, value_name = "N|all", conflicts_with_all = ["gsi", "explore", "estimate"])]
    player: Option<Player>,
    /// Use the map even if the poses name another
    #[arg(long)]
    force: bool,
    /// Listen for CS2's Game State Integration on this computer, until Ctrl+C
    #[arg(long, value_name = "PORT")]
    gsi: Option<u16>,
    /// The token that posts must carry [default: a random one, kept in the profile]
    #[arg(long, value_name = "TOKEN", requires = "gsi")]
    token: Option<Token>,
    /// Write the game's settings file for that port, and stop [default: found through Steam]
    #[arg(long, value_name = "GAME_DIR", requires = "gsi")]
    write_cfg: Option<Option<PathBuf>>,
    /// Let a walker follow the guidance until nothing is left
    #[arg(long)]
    explore: bool,
    /// Estimate poses from this input log, or its folder, and the pictures that go with it
    #[arg(long, value_name = "INPUT_CSV")]
    estimate: Option<PathBuf>,
    /// How the next place is chosen [default: nearest]
    #[arg(long, value_name = "nearest|next-best-view", value_parser = strategy)]
    guidance: Option<Strategy>,
    /// A capture spec: which places are wanted, and how well
    #[arg(long, value_name = "FILE")]
    spec: Option<PathBuf>,
    /// The side of a voxel, from 16 to 64 units; only the default earns EXP [default: 32]
    #[arg(long, value_name = "UNITS")]
    voxel: Option<f32>,
    /// Keyframes a second, from 2 to 5; only the default earns EXP [default: 4]
    #[arg(long, value_name = "HZ")]
    rate: Option<f64>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    estimating: Box<Estimating>,
    #[command(flatten)]
    results: Box<Results>,
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Results")]
struct Results {
    /// Keep EXP in this folder [default: it is counted but not kept]
    #[arg(long, value_name = "DIR")]
    profile: Option<PathBuf>,
    /// Write the poses to a new log
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Write a row for each seen cell
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Send metrics to this OTLP/HTTP collector [default: OTEL_EXPORTER_OTLP_ENDPOINT, if set]
    #[arg(long, value_name = "URL")]
    otlp: Option<String>,
    /// Write cameras, cells and a manifest for 3D reconstruction
    #[arg(long, value_name = "DIR")]
    handoff: Option<PathBuf>,
    /// The session's video, to name and hash in the manifest
    #[arg(long, value_name = "FILE", requires = "handoff")]
    video: Option<PathBuf>,
    /// The same for its input CSV
    #[arg(long, value_name = "FILE", requires = "handoff")]
    inputs: Option<PathBuf>,
    /// The same for its metadata JSON
    #[arg(long, value_name = "FILE", requires = "handoff")]
    metadata: Option<PathBuf>,
    /// A program to run afterwards, with the hand-off folder as its last argument
    #[arg(long, value_name = "PROGRAM", requires = "handoff")]
    then: Option<PathBuf>,
    /// An earlier argument for that program, one flag each
    #[arg(long, value_name = "ARGUMENT", requires = "then", allow_hyphen_values = true)]
    then_arg: Vec<OsString>,
}

fn strategy(text: &str) -> Result<Strategy, &'static str> {
    match text.to_lowercase().as_str() {
        "nearest" => Ok(Strategy::Nearest),
        "next-best-view" | "nbv" => Ok(Strategy::NextBestView),
        _ => Err("pick nearest or next-best-view"),
    }
}

impl Arguments {
    fn settings(&self) -> Result<Settings> {
        let usual = Settings::default();
        let settings = Settings { voxel: self.voxel.unwrap_or(usual.voxel), rate: self.rate.unwrap_or(usual.rate) };
        ensure!(settings.is_in_range(), "--voxel runs from 16 to 64 units, and --rate from 2 to 5 keyframes a second");
        Ok(settings)
    }

    fn token(&self) -> Result<Token> {
        if let Some(token) = &self.token {
            return Ok(token.clone());
        }
        let folder = self.results.profile.clone().or_else(crate::window::user_folder);
        Ok(Profile(folder.context("there is no folder to keep a token in; give --profile or --token")?).token()?)
    }

    fn estimating_tap(&self, inputs: &Path) -> Result<Tap> {
        let recording = self.estimating.recording(inputs);
        let csv = self.results.csv.as_ref().and_then(|csv| csv.canonicalize().ok());
        ensure!(
            csv.is_none() || csv != recording.inputs.canonicalize().ok(),
            "will not write over the input log; give --csv a name of its own"
        );
        let mut estimation = self.estimating.open(&recording)?;
        estimation.setup.rate = self.settings()?.rate;
        let has_map = !self.common.files.is_empty();
        ensure!(
            estimation.has_start() || !has_map,
            "{} does not say where on the map it starts; add --from with a line from getpos, or leave out the map",
            inputs.display()
        );
        // A pose log names its depth images, so they must outlast the run.
        let beside_log = self.results.log.as_ref().map(|log| log.with_added_extension("depth"));
        let depth = match beside_log.or(self.results.handoff.as_ref().map(|folder| folder.join("depth"))) {
            _ if has_map => DepthUse::Dropped,
            Some(folder) => DepthUse::Saved(folder),
            None => DepthUse::InMemory,
        };
        let tap = Tap::estimate(estimation, depth)?;
        stop_on_interrupt(&tap)?;
        Ok(tap)
    }

    fn tap(&self) -> Result<Option<Tap>> {
        if let Some(inputs) = &self.estimate {
            return self.estimating_tap(inputs).map(Some);
        }
        let options = FileOptions { follow: self.follow, player: self.player.unwrap_or_default() };
        let (tap, doing) = match (&self.poses, self.gsi) {
            (Some(path), _) => (Tap::file(path, options)?, format!("Following {}", path.display())),
            (None, Some(port)) => {
                let (tap, port) = Tap::gsi(port, self.token()?)?;
                (tap, format!("Listening on 127.0.0.1:{port}"))
            }
            (None, None) => return Ok(None),
        };
        if tap.is_live {
            stop_on_interrupt(&tap)?;
            eprintln!("{doing}; press Ctrl+C to finish");
        }
        Ok(Some(tap))
    }
}

pub fn run(mut arguments: Arguments) -> Result<Report> {
    if let (Some(folder), Some(port)) = (arguments.write_cfg.clone(), arguments.gsi) {
        let folder =
            folder.or_else(gsi::game_folder).context("Steam has no CS2 here; give its folder after --write-cfg")?;
        let path = gsi::write_cfg(&folder, port, &arguments.token()?)?;
        let text = format!("Wrote {}. Restart the game.\n", path.display());
        return Ok(arguments.common.report(serde_json::json!({"cfg": path.to_string_lossy()}), text));
    }
    let listed = ["dem", "jsonl"].into_iter().flat_map(|extension| arguments.common.take_files(extension));
    let mut files: Vec<_> = listed.chain(arguments.poses.take()).collect();
    let others = [arguments.gsi.is_some(), arguments.explore, arguments.estimate.is_some()].map(usize::from);
    ensure!(
        files.len() + others.iter().sum::<usize>() == 1,
        "give one source of poses: --poses LOG_OR_DEMO, --gsi PORT, --estimate INPUT_CSV or --explore. \
         A scenario gives only its map; hand off its own poses from the window"
    );
    arguments.poses = files.pop();

    let (settings, spec) = (arguments.settings()?, arguments.spec.as_deref().map(read_spec).transpose()?);
    let (map, mut tap) = (arguments.common.open()?.map, arguments.tap()?);
    if tap.as_ref().is_none_or(|tap| !tap.is_live) {
        let mut recording =
            [&arguments.results.video, &arguments.results.inputs, &arguments.results.metadata].into_iter().flatten();
        recording.try_for_each(|path| {
            path.metadata().map(|_| ()).map_err(|error| mapscope_map::OpenError::io(path, &error))
        })?;
    }
    // Better to find this out now than after an hour of play.
    if let Some(folder) = &arguments.results.handoff {
        let unwritable = || format!("cannot make the folder {}; choose one that you can write to", folder.display());
        std::fs::create_dir_all(folder).with_context(unwritable)?;
    }
    let endpoint = arguments.results.otlp.clone().or_else(Telemetry::endpoint_from_environment);
    let telemetry = endpoint.map(|endpoint| Telemetry::new(&endpoint)).transpose()?.map(Arc::new);
    let outputs = Outputs {
        profile: arguments.results.profile.clone().map(Profile),
        log: arguments.results.log.as_deref().map(PoseLog::create).transpose()?,
        telemetry: telemetry.clone(),
    };
    let mut sessions = Sessions::new(&arguments, map, settings, spec, outputs)?;
    let outcome = match &mut tap {
        Some(tap) => sessions.follow(tap),
        None => sessions.explore(),
    };
    // Whatever went wrong, what was recorded until then is saved and handed off.
    let summaries = sessions.finish(outcome.is_ok());
    if let Some(Err(error)) = telemetry.map(|telemetry| telemetry.finish()) {
        eprintln!("warning: {error}");
    }
    let summaries = outcome.and(summaries)?;
    let (last, earlier) = summaries.split_last().ok_or_else(|| anyhow!("no session was opened"))?;
    Ok(report::of(&arguments, last, earlier, tap.map(|tap| tap.report())))
}
