//! Rehearses the first five minutes of the walker's route through each map, and measures the estimate of it.
//!
//! `cargo run --release -p mapscope-estimation --example measure -- MAP...`

use mapscope_coverage::{Atlas, DepthImage, Ground, NoCache, Pose, Session, Settings};
use mapscope_estimation::{
    Comparison, Controls, Estimator, Setup,
    rehearsal::{Flaws, Rehearsal, explored_route},
};
use mapscope_map::{MapSource, Progress};
use std::{error::Error, time::Duration};

fn seen_cells(ground: impl Into<Ground>, readings: impl Iterator<Item = (Pose, Option<DepthImage>)>) -> f32 {
    let mut session = Session::new(ground);
    readings.for_each(|(pose, depth)| _ = session.observe(pose, depth.as_ref()));
    let figures = session.figures();
    (figures.seen_cells + figures.extra_cells) as f32
}

fn main() -> Result<(), Box<dyn Error>> {
    println!(
        "| Map | Across | Recorded | 95% error | Inputs alone | Bound held | Cells, on the map | Cells, from depth | Mean, worst ms |"
    );
    println!("|---|---|---|---|---|---|---|---|---|");
    let (settings, progress) = (Settings::default(), Progress::default());
    for path in std::env::args_os().skip(1) {
        let map = MapSource::Files(vec![path.into()]).open(&Default::default(), &progress)?;
        let atlas = Atlas::new(&map, settings, &NoCache, &progress)?;
        let rehearsal = Rehearsal::new(&atlas, &explored_route(&atlas, 300.0), Controls::default(), Flaws::default());
        let Rehearsal { log, truth, camera, .. } = &rehearsal;

        let (mut estimator, mut estimates, mut times) = (Estimator::new(log, Setup::default()), Vec::new(), Vec::new());
        for pose in truth.sampled(2.0) {
            let (image, began) = (rehearsal.depth(&pose), cpu_time::ThreadTime::now());
            estimates.extend(estimator.see(pose.seconds, &image));
            times.push(began.elapsed());
        }
        estimates.extend(estimator.finish().0);
        estimates.retain(|own| own.confidence() > 0.0);
        let alone =
            Comparison::new(&Estimator::new(log, Setup::default()).finish().0, truth).ok_or("there is no route")?;
        let errors = Comparison::new(&estimates, truth).ok_or("nothing was recorded")?;

        let estimated = || estimates.iter().map(|own| (own.pose, own.depth.clone()));
        let on_map = seen_cells(atlas.clone(), estimated())
            / seen_cells(atlas.clone(), truth.sampled(settings.rate).map(|pose| (pose, None)));
        let from_depth = seen_cells(Ground::Unknown(settings), estimated())
            / seen_cells(Ground::Unknown(settings), truth.sampled(2.0).map(|pose| (pose, Some(camera.depth(&pose)))));
        let milliseconds = |time: Duration| time.as_secs_f32() * 1000.0;
        println!(
            "| `{}` | {:.0} | {:.0}% | {:.0} | {:.0} | {:.1}% | {:+.1}% | {:+.1}% | {:.1}, {:.1} |",
            map.name,
            map.nav.bounds.size().max_element(),
            100.0 * estimates.len() as f32 / truth.sampled(settings.rate).count() as f32,
            errors.error_95,
            alone.error_95,
            100.0 * errors.within_bound,
            100.0 * (on_map - 1.0),
            100.0 * (from_depth - 1.0),
            milliseconds(times.iter().sum()) / times.len() as f32,
            milliseconds(times.iter().copied().max().unwrap_or_default()),
        );
    }
    Ok(())
}
