//! Whole jobs on all cores, which no peer does.

use crate::best_time;
use mapscope_cash::{Arena, Rules, Victim, analysis::Plan, sites::Sites};
use mapscope_map::{Map, Progress, Seed};
use mapscope_spawn::{Ground, Settings, sweep::SweepPlan};
use std::sync::Arc;

pub fn run(map: &Map) {
    let (settings, progress) = (Settings { limit: 12, ..Settings::default() }, Progress::default());
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    let plan = SweepPlan { ground: &ground, settings: &settings, waves_per_stop: 100, seed: Seed(1) };
    println!(
        "| Route sweep, 1900 waves of 12 | {:.2} s | | | |",
        best_time(|| plan.run(&progress, None)).0.as_secs_f32()
    );
    if let Some(sites) = Sites::walked(map).filter(|_| map.world.level.has_geometry()) {
        let (arena, plan) = (
            Arena::new(map.clone(), Rules::default()),
            Plan { sites, victim: Victim::default(), velocity: None, kills: 1_000_000, seed: Seed(1) },
        );
        println!(
            "| A million packs, drop to verdict | {:.2} s | | | |",
            best_time(|| plan.run(&arena, &progress, |_| ())).0.as_secs_f32()
        );
    }
}
