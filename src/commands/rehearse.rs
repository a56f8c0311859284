use super::{Common, Report, Table, with_progress};
use anyhow::{Result, ensure};
use mapscope_capture::estimate::write_recording;
use mapscope_coverage::{Atlas, NoCache};
use mapscope_estimation::{
    Controls,
    rehearsal::{Flaws, Rehearsal, explored_route},
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder for the input log, the true poses and the depth images
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Seconds of the walker's route to play, up to an hour. A player's turns and starts make it take longer
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = clap::value_parser!(u16).range(1..=3600))]
    seconds: u16,
    /// The size of the smooth error in each depth image, up to 0.5
    #[arg(long, value_name = "SHARE", default_value_t = Flaws::default().depth_error)]
    depth_error: f32,
    /// The share of the log's rows that lose their mouse counts
    #[arg(long, value_name = "SHARE", default_value_t = Flaws::default().mouse_loss)]
    mouse_loss: f64,
    #[command(flatten)]
    common: Common,
}

pub fn run(arguments: Arguments) -> Result<Report> {
    let Arguments { out, seconds, depth_error, mouse_loss, common } = arguments;
    ensure!((0.0..=0.5).contains(&depth_error), "--depth-error runs from 0 to 0.5");
    ensure!((0.0..=1.0).contains(&mouse_loss), "--mouse-loss runs from 0 to 1");
    let opened = common.open()?;
    with_progress(|progress| {
        let atlas = Atlas::new(&opened.map, Default::default(), &NoCache, progress)?;
        let route = explored_route(&atlas, seconds.into());
        ensure!(route.len() > 1, "{} has no floor to walk on; open its .nav with it", opened.map.name);
        let rehearsal =
            Rehearsal::new(&atlas, &route, Controls::default(), Flaws { depth_error, mouse_loss, seed: opened.seed.0 });
        write_recording(&out, &rehearsal.log, &rehearsal.truth, |pose| rehearsal.depth(pose), progress)?;

        let (seconds, blocked) = (rehearsal.log.span().1, rehearsal.blocked_seconds);
        let mut table = Table::default();
        table.fact("Played", format!("{seconds:.0} s of {}, {blocked:.0} s of them against walls", opened.map.name));
        table.fact("Wrote", out.display());
        Ok(common.report(serde_json::json!({"seconds": seconds, "blocked_seconds": blocked}), table))
    })
}
