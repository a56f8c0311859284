//! The estimator on flawed recordings of the demo map, which it is not given.

use mapscope_coverage::{Atlas, DepthImage, NoCache, Pose};
use mapscope_estimation::{
    Comparison, Controls, Estimate, Estimator, Setup, Tally,
    rehearsal::{Flaws, Rehearsal, explored_route},
};
use mapscope_map::Map;
use std::sync::LazyLock;

static ATLAS: LazyLock<Atlas> =
    LazyLock::new(|| Atlas::new(&Map::demo(), <_>::default(), &NoCache, &<_>::default()).unwrap());
static ROUTE: LazyLock<Vec<Pose>> = LazyLock::new(|| explored_route(&ATLAS, 365.0));

/// Stretches of the walker's route, with a teleport from each to the next.
fn rehearsal(stretches: &[(f64, f64)], controls: Controls) -> Rehearsal<'static> {
    let mut route = Vec::<Pose>::new();
    for &(from, to) in stretches {
        let (delay, first) = (route.last().map_or(0.0, |last| last.seconds.floor() + 1.0) - from, route.len());
        let stretch = ROUTE.iter().filter(|pose| (from..to).contains(&pose.seconds));
        route.extend(stretch.map(|&pose| Pose { seconds: pose.seconds + delay, ..pose }));
        route[first].cut = first > 0;
    }
    Rehearsal::new(&ATLAS, &route, controls, Flaws::default())
}

/// Those that would be recorded.
fn estimates(rehearsal: &Rehearsal, setup: Setup, depth: impl Fn(&Pose) -> DepthImage) -> (Vec<Estimate>, Tally) {
    let mut estimator = Estimator::new(&rehearsal.log, setup);
    let early: Vec<_> =
        rehearsal.truth.sampled(2.0).flat_map(|pose| estimator.see(pose.seconds, &depth(&pose))).collect();
    let (late, tally) = estimator.finish();
    (early.into_iter().chain(late).filter(|own| own.confidence() > 0.0).collect(), tally)
}

fn teleport_time(rehearsal: &Rehearsal) -> f64 {
    rehearsal.truth.poses().iter().find(|pose| pose.cut).unwrap().seconds
}

fn changed(image: &DepthImage, change: impl Fn(f32) -> f32) -> DepthImage {
    DepthImage::new(DepthImage::SIZE, image.depths().iter().copied().map(change).collect()).unwrap()
}

#[test]
fn depth_takes_out_the_drift_of_the_inputs() {
    let rehearsal = rehearsal(&[(0.0, 60.0)], Controls::default());
    let (recorded, tally) = estimates(&rehearsal, Setup::default(), |pose| rehearsal.depth(pose));
    let errors = Comparison::new(&recorded, &rehearsal.truth).unwrap();
    let alone =
        Comparison::new(&Estimator::new(&rehearsal.log, Setup::default()).finish().0, &rehearsal.truth).unwrap();
    assert!(rehearsal.blocked_seconds > 3.0 && tally.cuts == 0, "{tally:?}");
    assert!(errors.error_95 < 64.0_f32.min(alone.error_95 / 5.0) && errors.within_bound >= 0.95, "{errors:?}");
    assert!(recorded.len() * 100 >= rehearsal.truth.sampled(4.0).count() * 95);
}

#[test]
fn nearness_may_have_an_unknown_offset_too() {
    let rehearsal = rehearsal(&[(0.0, 30.0)], Controls::default());
    let depth = |pose: &Pose| {
        let offset = 0.0004 * (pose.seconds as f32 * 4.8).sin();
        changed(&rehearsal.camera.depth(pose), |own| {
            if own.is_finite() { (own.recip() + offset).max(0.0).recip() } else { own }
        })
    };
    let (recorded, _) = estimates(&rehearsal, Setup { has_offset: true, ..Setup::default() }, depth);
    let errors = Comparison::new(&recorded, &rehearsal.truth).unwrap();
    assert!(
        errors.error_95 < 64.0 && recorded.len() * 10 >= rehearsal.truth.sampled(4.0).count() * 9,
        "{}",
        errors.error_95
    );
}

#[test]
fn a_teleport_to_new_ground_draws_none_but_makes_a_part_where_there_is_no_map() {
    // From the start room to the mill's upper floor.
    let rehearsal = rehearsal(&[(0.0, 12.0), (330.0, 365.0)], Controls::default());
    let (recorded, tally) = estimates(&rehearsal, Setup::default(), |pose| rehearsal.depth(pose));
    let last = recorded.last().unwrap().pose.seconds;
    assert!((teleport_time(&rehearsal) - 3.0..teleport_time(&rehearsal)).contains(&last), "{last} {tally:?}");
    assert!(tally.cuts > 0 && tally.joins == 0 && tally.withheld > 100, "{tally:?}");

    let (parts, _) = estimates(&rehearsal, Setup { has_parts: true, ..Setup::default() }, |pose| rehearsal.depth(pose));
    assert_eq!(parts[..recorded.len()], recorded);
    assert!(parts.len() > recorded.len() + 100 && parts[recorded.len()..].iter().all(|own| own.part == 1));
}

#[test]
fn a_respawn_behind_a_loading_screen_rejoins_the_ground_that_it_recognises() {
    let rehearsal = rehearsal(&[(0.0, 60.0), (0.0, 40.0)], Controls::default());
    let respawn = teleport_time(&rehearsal);
    let is_loading = |pose: &Pose| (respawn..respawn + 1.5).contains(&pose.seconds);
    let depth = |pose: &Pose| changed(&rehearsal.depth(pose), |own| if is_loading(pose) { 1.0 } else { own });
    let (recorded, tally) = estimates(&rehearsal, Setup::default(), depth);
    let later: Vec<_> = recorded.into_iter().filter(|own| own.pose.seconds >= respawn).collect();
    assert!(tally.joins > 0 && later.len() > 150 && later[0].pose.cut, "{tally:?} {}", later.len());
    let errors = Comparison::new(&later, &rehearsal.truth).unwrap();
    assert!(errors.error_95 < 64.0 && errors.worst_error < 256.0, "{} {}", errors.error_95, errors.worst_error);
}

#[test]
fn true_poses_give_the_sensitivity_and_the_speed() {
    let rehearsal = rehearsal(&[(0.0, 60.0)], Controls { sensitivity: 3.1, speed: 300.0, ..Controls::default() });
    let (sensitivity, speed) = rehearsal.truth.fit(&rehearsal.log, Controls::default());
    assert!(
        (sensitivity.unwrap() - 3.1).abs() < 0.02 && (speed.unwrap() - 300.0).abs() < 5.0,
        "{sensitivity:?} {speed:?}"
    );
}
