//! Whether the team sees a spawn point, for every point that a real route sweep asks about, in its order.

use crate::{
    peers::{Embree, triangles},
    table::Table,
};
use glam::Vec3;
use mapscope_map::{Map, Seed};
use mapscope_spawn::{
    Director, Event, Ground, Member, Refusal, Round, Settings, Situation, Tick,
    sight::{CLEAR_ENOUGH, first_to_see, landings, rays},
    sweep::{STALL_SECONDS, SweepPlan},
};
use mapscope_world::{Filter, collision::Suspects};
use std::{rc::Rc, sync::Arc};

const WAVES: u64 = 5;

/// The points that got as far as the sight test in one wave.
fn points_tested(mut round: Round) -> Vec<Vec3> {
    round.director.recording = true;
    let waits = |director: &Director| director.clock.wave == 0 || director.has_work();
    while waits(&round.director) && round.director.now.seconds_since(Tick(0)) < STALL_SECONDS {
        round.tick();
    }
    let tested = |event: &Event| match event {
        Event::Inspected { inspection, .. } => match inspection.verdict {
            Ok(_) | Err(Refusal::Visible(_) | Refusal::Hurt(_) | Refusal::Path | Refusal::Score(_)) => inspection.point,
            Err(_) => None,
        },
        _ => None,
    };
    round.director.events.iter().filter_map(tested).collect()
}

pub fn run(map: &Map, table: &mut Table) {
    let (settings, collision) = (Settings { limit: 12, ..Settings::default() }, &map.world.collision);
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    let mut questions = Vec::new();
    for percent in SweepPlan::percents().filter(|_| !map.flow.route.is_empty()) {
        let survivors = ground.route.team(map, percent as f32, Situation::Together);
        let team: Rc<[Member]> = survivors.iter().copied().map(Member::new).collect();
        for wave in 0..WAVES {
            let round = Round::new(Director::new(ground.clone(), settings.clone(), Seed(wave)), survivors.clone());
            // Finding the floor is no sight test, so neither side is timed on it.
            let places = |point| (team.clone(), landings(collision, point).collect::<Vec<_>>());
            questions.extend(points_tested(round).into_iter().map(places));
        }
    }
    if questions.is_empty() {
        return;
    }
    let (embree, mut suspects) = (Embree::new(&triangles(map, Filter::SIGHT)), Suspects::default());
    table.compare(
        ("Hidden or seen", "Embree"),
        &questions,
        |(team, places)| {
            places.iter().any(|&at| first_to_see(team.iter(), at, true, collision, &mut suspects).is_some())
        },
        |(team, places)| {
            let sees = |at, member| rays(member, at, true).any(|ray| embree.is_clear(&ray, CLEAR_ENOUGH));
            places.iter().any(|&at| team.iter().any(|member| sees(at, member)))
        },
        |_, ours, theirs| ours == theirs,
    );
}
