//! Whole jobs, which no peer does. Here all cores are compared with one, and must give the very same result.

use crate::{
    on_threads,
    table::{Table, race, timed},
};
use mapscope_cash::{Arena, Rules, Victim, analysis::Plan, sites::Sites};
use mapscope_map::{Map, Progress, Seed};
use mapscope_spawn::{Ground, Settings, sweep::SweepPlan};
use std::sync::Arc;

fn compare<T: PartialEq + Send>(work: &str, table: &mut Table, job: impl Fn() -> T + Sync) {
    let (times, all, one) = race(|| timed(&job), || on_threads(1, || timed(&job)));
    table.row((work, "one thread"), times, 1, f64::from(u8::from(all == one)));
}

pub fn run(map: &Map, table: &mut Table) {
    let (settings, progress) = (Settings { limit: 12, ..Settings::default() }, Progress::default());
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    let plan = SweepPlan { ground: &ground, settings: &settings, waves_per_stop: 100, seed: Seed(1) };
    compare("Route sweep, 1900 waves of 12", table, || format!("{:?}", plan.run(&progress, None)));

    if let Some(sites) = Sites::walked(map).filter(|_| map.world.level.has_geometry()) {
        let arena = Arena::new(map.clone(), Rules::default());
        let plan = Plan { sites, victim: Victim::default(), velocity: None, kills: 1_000_000, seed: Seed(1) };
        compare("A million packs", table, || plan.run(&arena, &progress, |_| ()).ok());
    }
}
