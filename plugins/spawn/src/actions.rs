//! Steps that are larger or smaller than a tick.

use crate::{SpawnCommand, SpawnDirector, Spawns};
use bevy::prelude::*;
use mapscope_core::{Notices, Playback, Timeline};
use mapscope_spawn::{Situation, Tick};

/// How far ahead a step looks for something to happen.
const PATIENCE: u32 = 120 * Tick::PER_SECOND;

/// Pauses, then steps ticks until `done`.
fn step_until(world: &mut World, mut done: impl FnMut(&mut World) -> bool) {
    world.resource_mut::<Playback>().playing = false;
    let track = world.track::<Spawns>();
    for _ in 0..PATIENCE {
        if !track.is_running(world) || done(world) {
            return;
        }
        track.step(world);
    }
    world.resource_mut::<Notices>().say("Nothing more happened in two minutes of game time");
}

/// Goes on until one more row has been inspected, or one more SI placed.
pub fn next_candidate(world: &mut World) {
    let done = |world: &World| {
        let totals = world.resource::<SpawnDirector>().totals;
        (totals.inspected, totals.spawned)
    };
    let (before, mut first) = (done(world), true);
    step_until(world, |world| {
        let director = world.resource::<SpawnDirector>();
        if director.has_work()
            || (director.waves_run && (director.clock.wave == 0 || director.clock.fires(director.now)))
        {
            let issue = if std::mem::take(&mut first) { World::issue::<Spawns> } else { World::issue_more::<Spawns> };
            issue(world, SpawnCommand::InspectOne);
        }
        done(world) != before
    });
}

/// Goes on until the wave being placed, or else the next one, is complete.
pub fn next_wave(world: &mut World) {
    let director = world.resource::<SpawnDirector>();
    let wanted = director.clock.wave + u32::from(director.waves_run && !director.has_work());
    step_until(world, |world| {
        let director = world.resource::<SpawnDirector>();
        director.clock.wave > wanted || (director.clock.wave == wanted && !director.has_work())
    });
}

/// The command that stands a team at so many per cent of the route.
pub fn place_team(world: &World, percent: f32, situation: Situation) -> SpawnCommand {
    let ground = world.resource::<SpawnDirector>().ground();
    SpawnCommand::Team(ground.route.team(&ground.map, percent, situation))
}
