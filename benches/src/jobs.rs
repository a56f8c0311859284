//! Whole jobs, which no peer does. Here all cores are compared with one, and must give the very same result.

use crate::{
    on_threads,
    table::{Table, race, timed},
};
use mapscope_cash::{
    Arena, Rules, Victim,
    analysis::{Analysis, Plan},
    sites::Sites,
};
use mapscope_map::{Map, Progress, Seed};
use mapscope_spawn::{
    Ground, Settings,
    sweep::{RouteSweep, SweepPlan},
};
use std::sync::Arc;

fn compare<T: PartialEq + Send>(work: &str, table: &mut Table, job: impl Fn() -> T + Sync) {
    let (times, all, one) = race(|| timed(&job), || on_threads(1, || timed(&job)));
    table.row((work, "one thread"), times, 1, f64::from(u8::from(all == one)));
}

pub const SWEEP: &str = "Route sweep, 1900 waves of 12";
pub const PACKS: &str = "A million packs";

/// Prepares the job, and returns it.
pub fn sweep(map: &Map) -> impl Fn() -> Option<RouteSweep> + Sync + use<> {
    let settings = Settings { limit: 12, ..Settings::default() };
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    move || {
        let plan = SweepPlan { ground: &ground, settings: &settings, waves_per_stop: 100, seed: Seed(1) };
        plan.run(&Progress::default(), None).ok()
    }
}

pub fn packs(map: &Map) -> Option<impl Fn() -> Option<Analysis> + Sync + use<>> {
    let sites = Sites::walked(map).filter(|_| map.world.level.has_geometry())?;
    let arena = Arena::new(map.clone(), Rules::default());
    let plan = Plan { sites, victim: Victim::default(), velocity: None, kills: 1_000_000, seed: Seed(1) };
    Some(move || plan.run(&arena, &Progress::default(), |_| ()).ok())
}

pub fn run(map: &Map, table: &mut Table) {
    let sweep = sweep(map);
    compare(SWEEP, table, || format!("{:?}", sweep()));
    packs(map).into_iter().for_each(|job| compare(PACKS, table, job));
}
