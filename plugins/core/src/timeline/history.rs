//! One subsystem's commands, and playing them.

use super::{Step, Subsystem, Track};
use crate::ToolName;
use bevy::prelude::*;
use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use std::time::Duration;

struct Entry<C> {
    tick: u64,
    /// The commands of one click or drag share a number, and are undone together.
    gesture: u64,
    command: C,
}

#[derive(Resource)]
struct History<S: Subsystem> {
    tick: u64,
    /// In tick order. Those from `applied` on lie ahead, after a step back.
    entries: Vec<Entry<S::Command>>,
    applied: usize,
    undone: Vec<Vec<Entry<S::Command>>>,
}

impl<S: Subsystem> Default for History<S> {
    fn default() -> Self {
        Self { tick: 0, entries: Vec::new(), applied: 0, undone: Vec::new() }
    }
}

#[derive(Serialize, Deserialize)]
struct SavedTrack<C> {
    tick: u64,
    commands: Vec<(u64, C)>,
}

pub(super) struct TrackOf<S>(std::marker::PhantomData<S>);

impl<S: Subsystem> TrackOf<S> {
    /// After six hours of game time a clock stops, since a scenario takes too long to replay.
    const LAST_TICK: u64 = (Duration::from_hours(6).as_nanos() / S::STEP.as_nanos()) as u64;
    pub const ONE: Self = Self(std::marker::PhantomData);

    /// Puts a command in at the present tick, in place of all that lay ahead, and applies it.
    pub fn record(world: &mut World, gesture: u64, command: S::Command) {
        let History { tick, entries, applied, .. } = world.resource_mut::<History<S>>().into_inner();
        entries.truncate(*applied);
        entries.pop_if(|last| last.tick == *tick && last.gesture == gesture && S::supersedes(&command, &last.command));
        *applied = entries.len();
        entries.push(Entry { tick: *tick, gesture, command });
        Self::apply_due(world);
    }

    fn apply_due(world: &mut World) {
        loop {
            let mut history = world.resource_mut::<History<S>>();
            let Some(entry) = history.entries.get(history.applied).filter(|entry| entry.tick <= history.tick) else {
                return;
            };
            let command = entry.command.clone();
            history.applied += 1;
            S::apply(world, &command);
        }
    }

    fn replay_to(world: &mut World, tick: u64) {
        let mut history = world.resource_mut::<History<S>>();
        (history.tick, history.applied) = (0, 0);
        S::reset(world);
        Self::apply_due(world);
        Self::ONE.seek(world, tick);
    }
}

impl<S: Subsystem> Track for TrackOf<S> {
    fn name(&self) -> ToolName {
        S::NAME
    }

    fn step_length(&self) -> Duration {
        S::STEP
    }

    fn tick(&self, world: &World) -> u64 {
        world.resource::<History<S>>().tick
    }

    fn is_running(&self, world: &World) -> bool {
        let history = world.resource::<History<S>>();
        (S::is_busy(world) || history.applied < history.entries.len()) && history.tick < Self::LAST_TICK
    }

    fn step(&self, world: &mut World) {
        world.run_schedule(Step(S::NAME));
        world.resource_mut::<History<S>>().tick += 1;
        Self::apply_due(world);
    }

    fn seek(&self, world: &mut World, tick: u64) {
        match tick.checked_sub(self.tick(world)) {
            Some(ahead) => {
                (0..ahead).for_each(|_| self.step(world));
                S::settle(world);
            }
            None => Self::replay_to(world, tick),
        }
    }

    fn replay(&self, world: &mut World) {
        Self::replay_to(world, self.tick(world));
    }

    fn restart(&self, world: &mut World) {
        let entries = S::arrangement(world).into_iter().map(|command| Entry { tick: 0, gesture: 0, command }).collect();
        world.insert_resource(History::<S> { entries, ..default() });
        Self::replay_to(world, 0);
    }

    fn clear(&self, world: &mut World) {
        world.insert_resource(History::<S>::default());
        Self::replay_to(world, 0);
    }

    fn has_commands(&self, world: &World) -> bool {
        !world.resource::<History<S>>().entries.is_empty()
    }

    fn gestures(&self, world: &World) -> [Option<u64>; 2] {
        let history = world.resource::<History<S>>();
        let last = history.entries.iter().rfind(|entry| S::is_undoable(&entry.command));
        [
            last.map(|entry| entry.gesture).filter(|&gesture| gesture > 0),
            history.undone.last().map(|own| own[0].gesture),
        ]
    }

    fn undo(&self, world: &mut World) {
        let [Some(gesture), _] = self.gestures(world) else { return };
        let mut history = world.resource_mut::<History<S>>();
        let undone = history
            .entries
            .extract_if(.., |entry| entry.gesture == gesture && S::is_undoable(&entry.command))
            .collect();
        history.undone.push(undone);
        self.replay(world);
    }

    fn redo(&self, world: &mut World) {
        let mut history = world.resource_mut::<History<S>>();
        let Some(entries) = history.undone.pop() else { return };
        history.entries.extend(entries);
        history.entries.sort_by_key(|entry| (entry.tick, entry.gesture));
        self.replay(world);
    }

    fn forget_undone(&self, world: &mut World) {
        world.resource_mut::<History<S>>().undone.clear();
    }

    fn save(&self, world: &World) -> Option<Box<RawValue>> {
        let History { tick, entries, .. } = world.resource::<History<S>>();
        let saved = SavedTrack {
            tick: Self::LAST_TICK.min(*tick),
            commands: entries.iter().map(|entry| (entry.tick, &entry.command)).collect(),
        };
        (*tick > 0 || !entries.is_empty()).then(|| RawValue::from_rust(&saved).expect("commands are plain data"))
    }

    fn load(&self, saved: &RawValue) -> Result<Box<dyn FnOnce(&mut World)>, String> {
        let SavedTrack { tick, commands } =
            saved.into_rust::<SavedTrack<S::Command>>().map_err(|error| error.code.to_string())?;
        if !commands.is_sorted_by_key(|&(tick, _)| tick) || tick > Self::LAST_TICK {
            return Err("its ticks are out of order or run past six hours".into());
        }
        Ok(Box::new(move |world| {
            let entries = commands.into_iter().map(|(tick, command)| Entry { tick, gesture: 0, command }).collect();
            world.insert_resource(History::<S> { entries, ..default() });
            Self::replay_to(world, tick);
        }))
    }
}
