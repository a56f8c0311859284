//! One tick of a round: the rules' own steps, as systems over entities.

use crate::{
    Candidate, InfectedState, SearchLog, SpawnDirector, Spawns, SurvivorState, WaveRecord,
    state::{sorted_infected, sorted_survivors},
};
use bevy::{ecs::schedule::ScheduleLabel, prelude::*};
use mapscope_core::{FrameSystems, Step, Subsystem, SubsystemApp};
use mapscope_nav_plugin::Source;
use mapscope_spawn::{Event, Fate, Infected, Pace};

const LOG_LINES: usize = 400;

#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum SpawnSystems {
    /// The wave clock, anti-bait and teleport supervision.
    Clock,
    Search,
    Movement,
}

/// The part of a tick before anything moves, as far as the next row.
#[derive(ScheduleLabel, Debug, Clone, Copy, PartialEq, Eq, Hash)]
struct InspectOne;

pub fn simulation(app: &mut App) {
    use SpawnSystems::*;
    let clock = || (observe, run_clock, (supervise, observe).chain().run_if(is_supervising)).chain().in_set(Clock);
    let search = |pace| (think.with_input(pace), record).chain().in_set(Search);
    app.add_subsystem::<Spawns>()
        .add_systems(
            Step(Spawns::NAME),
            (clock(), search(Pace::WholeThink), (move_infected, walk, end_tick).chain().in_set(Movement)).chain(),
        )
        .add_strict_schedule(InspectOne)
        .add_systems(InspectOne, (clock(), search(Pace::OneRow)).chain())
        .add_systems(Update, offer_sources.after(FrameSystems::Simulate).before(FrameSystems::Derive));
}

pub(crate) fn inspect_one(world: &mut World) {
    world.run_schedule(InspectOne);
}

fn is_supervising(director: Res<SpawnDirector>) -> bool {
    director.is_supervising()
}

fn observe(mut director: ResMut<SpawnDirector>, survivors: Query<&SurvivorState>, infected: Query<&InfectedState>) {
    director.observe(&sorted_survivors(survivors.iter()), &sorted_infected(infected.iter()));
}

fn run_clock(mut director: ResMut<SpawnDirector>, infected: Query<&InfectedState>) {
    director.run_clock(&sorted_infected(infected.iter()));
}

/// Runs `step` on each SI, oldest first, and despawns those that do not live through it.
fn each_infected(
    mut all: Query<(Entity, &mut InfectedState)>,
    mut commands: Commands,
    mut step: impl FnMut(&mut Infected) -> Fate,
) {
    for (entity, mut infected) in all.iter_mut().sort_by_key::<&InfectedState, _>(|own| own.spawn.number) {
        if step(&mut infected) != Fate::Lives {
            commands.entity(entity).despawn();
        }
    }
}

fn supervise(mut director: ResMut<SpawnDirector>, all: Query<(Entity, &mut InfectedState)>, commands: Commands) {
    each_infected(all, commands, |infected| director.supervise(infected));
}

fn move_infected(mut director: ResMut<SpawnDirector>, all: Query<(Entity, &mut InfectedState)>, commands: Commands) {
    each_infected(all, commands, |infected| director.move_infected(infected));
}

fn think(
    pace: InMut<Pace>,
    mut director: ResMut<SpawnDirector>,
    infected: Query<&InfectedState>,
    mut record: ResMut<WaveRecord>,
    mut commands: Commands,
) {
    if director.events.iter().any(|event| matches!(event, Event::WaveStarted)) {
        *record = WaveRecord::default();
    }
    if let Some(spawn) = director.think(&sorted_infected(infected.iter()), *pace) {
        commands.spawn(InfectedState(Infected::new(spawn)));
        record.spawns.push(spawn);
        record.latest = None;
    }
}

/// Turns what the search did into candidates and log lines.
fn record(
    mut director: ResMut<SpawnDirector>,
    mut candidates: Query<(Entity, &mut Candidate)>,
    mut wave: ResMut<WaveRecord>,
    mut log: ResMut<SearchLog>,
    mut commands: Commands,
) {
    let mut new_band: Option<Vec<Candidate>> = None;
    for event in director.events.drain(..) {
        match event {
            // An empty band would only wipe out the picture of the last one.
            Event::Slice { rows, .. } if rows.is_empty() => {}
            Event::Slice { rows, next, .. } => {
                let earlier =
                    |index, row: &mapscope_spawn::Row| wave.inspected.get(&row.area).copied().filter(|_| index < next);
                new_band = Some(
                    rows.iter()
                        .enumerate()
                        .map(|(index, row)| Candidate { index, row: *row, inspection: earlier(index, row) })
                        .collect(),
                );
            }
            Event::Inspected { index, inspection } => {
                wave.inspected.insert(inspection.row.area, inspection);
                wave.latest = Some(inspection);
                match &mut new_band {
                    Some(band) => band[index].inspection = Some(inspection),
                    None => candidates
                        .iter_mut()
                        .filter(|(_, own)| own.index == index)
                        .for_each(|(_, mut own)| own.inspection = Some(inspection)),
                }
            }
            Event::Log(line) => {
                let excess = (log.0.len() + 1).saturating_sub(LOG_LINES);
                log.0.drain(..excess);
                log.0.push_back(line);
            }
            Event::WaveStarted => {}
        }
    }
    if let Some(band) = new_band {
        candidates.iter().for_each(|(entity, _)| commands.entity(entity).despawn());
        commands.spawn_batch(band);
    }
}

fn walk(director: Res<SpawnDirector>, mut survivors: Query<&mut SurvivorState>) {
    for mut survivor in survivors.iter_mut().filter(|_| director.walking) {
        survivor.walk(&director.ground().route, director.settings());
    }
}

fn end_tick(mut director: ResMut<SpawnDirector>) {
    director.end_tick();
}

/// The field on show is the one that the search uses, so a survivor who is full or down is no source of it.
fn offer_sources(
    director: Res<SpawnDirector>,
    survivors: Query<(Entity, &SurvivorState, Option<&Source>)>,
    mut commands: Commands,
) {
    for (entity, survivor, old) in &survivors {
        let takes_part = director.team.sources().any(|source| source.owner == survivor.client.0);
        match takes_part.then_some(Source { position: survivor.position, owner: survivor.client.0 }) {
            new if new.as_ref() == old => {}
            Some(new) => _ = commands.entity(entity).insert(new),
            None => _ = commands.entity(entity).remove::<Source>(),
        }
    }
}
