//! What the user does is a list of commands, each with its tick. The seed and that list replay a scene, which gives
//! stepping back, undo and saved scenarios from one mechanism.

use crate::ToolName;
use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};
use mapscope_map::Seed;
use ron::value::RawValue;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::time::Duration;

/// A simulation with a clock of its own. Its state must follow from the map, the seed and its commands alone.
pub trait Subsystem: Send + Sync + 'static {
    const NAME: ToolName;
    /// The game time that one run of its [`Step`] schedule stands for.
    const STEP: Duration;
    type Command: Clone + Serialize + DeserializeOwned + Send + Sync;

    /// Puts the world in the state of tick 0, before any command.
    fn reset(world: &mut World);

    fn apply(world: &mut World, command: &Self::Command);

    /// Whether a step would change anything. An idle subsystem's clock stands still.
    fn is_busy(world: &World) -> bool;

    /// Called after a command or a replay, for work that need not be done for every command on the way.
    fn settle(_world: &mut World) {}

    /// Commands that set the present scene up again at tick 0. The reset button keeps these.
    fn arrangement(_world: &mut World) -> Vec<Self::Command> {
        Vec::new()
    }

    /// Whether `new` makes `old`, given just before in the same tick and gesture, pointless.
    fn supersedes(_new: &Self::Command, _old: &Self::Command) -> bool {
        false
    }

    /// False for what is recorded rather than done, such as a camera's poses.
    fn is_undoable(_command: &Self::Command) -> bool {
        true
    }
}

/// The schedule of one step of the subsystem with this name.
#[derive(ScheduleLabel, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Step(pub ToolName);

#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Deref)]
pub struct SceneSeed(pub Seed);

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

/// A subsystem's clock and history, for code that does not know its type.
pub trait Track: Send + Sync {
    fn name(&self) -> ToolName;
    fn step_length(&self) -> Duration;
    fn tick(&self, world: &World) -> u64;
    /// Whether playing would change anything, now or through a command that lies ahead.
    fn is_running(&self, world: &World) -> bool;
    fn step(&self, world: &mut World);
    /// Goes to a tick, replaying from the start if it is in the past.
    fn seek(&self, world: &mut World, tick: u64);
    /// Plays the history again up to the present, after the map or the seed has changed.
    fn replay(&self, world: &mut World);
    /// Back to tick 0, keeping only the [`Subsystem::arrangement`].
    fn restart(&self, world: &mut World);
    /// Back to tick 0, keeping nothing.
    fn clear(&self, world: &mut World);
    /// Whether the user has done anything here.
    fn has_commands(&self, world: &World) -> bool;
    /// The gestures that undo and redo would take next.
    fn gestures(&self, world: &World) -> [Option<u64>; 2];
    fn undo(&self, world: &mut World);
    fn redo(&self, world: &mut World);
    fn forget_undone(&self, world: &mut World);
    /// `None` if there is nothing to save.
    fn save(&self, world: &World) -> Option<Box<RawValue>>;
    /// Checks a saved track, and returns the work of putting it in place.
    fn load(&self, saved: &RawValue) -> Result<Box<dyn FnOnce(&mut World)>, String>;
}

struct TrackOf<S>(std::marker::PhantomData<S>);

impl<S: Subsystem> TrackOf<S> {
    const ONE: Self = Self(std::marker::PhantomData);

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
        S::is_busy(world) || history.applied < history.entries.len()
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
        world.resource::<History<S>>().entries.iter().any(|entry| S::is_undoable(&entry.command))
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
        let saved =
            SavedTrack { tick: *tick, commands: entries.iter().map(|entry| (entry.tick, &entry.command)).collect() };
        (*tick > 0 || !entries.is_empty()).then(|| RawValue::from_rust(&saved).expect("commands are plain data"))
    }

    fn load(&self, saved: &RawValue) -> Result<Box<dyn FnOnce(&mut World)>, String> {
        const LONGEST: Duration = Duration::from_secs(6 * 3600);
        let SavedTrack { tick, commands } =
            saved.into_rust::<SavedTrack<S::Command>>().map_err(|error| error.code.to_string())?;
        if !commands.is_sorted_by_key(|&(tick, _)| tick) || S::STEP.as_secs_f64() * tick as f64 > LONGEST.as_secs_f64()
        {
            return Err("its ticks are out of order or run past six hours".into());
        }
        Ok(Box::new(move |world| {
            let entries = commands.into_iter().map(|(tick, command)| Entry { tick, gesture: 0, command }).collect();
            world.insert_resource(History::<S> { entries, ..default() });
            Self::replay_to(world, tick);
        }))
    }
}

/// Every subsystem, in the order that they were added. The map's edits come first.
#[derive(Resource, Default)]
pub struct Tracks {
    all: Vec<&'static dyn Track>,
    gesture: u64,
}

impl Tracks {
    pub fn all(world: &World) -> Vec<&'static dyn Track> {
        world.resource::<Self>().all.clone()
    }

    pub fn named(world: &World, name: &str) -> Option<&'static dyn Track> {
        Self::all(world).into_iter().find(|track| track.name() == name)
    }

    pub fn hold_commands(world: &World) -> bool {
        Self::all(world).into_iter().any(|track| track.has_commands(world))
    }

    /// The track that holds the latest thing done.
    pub fn to_undo(world: &World) -> Option<&'static dyn Track> {
        let latest = Self::all(world).into_iter().filter_map(|track| Some((track.gestures(world)[0]?, track)));
        latest.max_by_key(|&(gesture, _)| gesture).map(|(_, track)| track)
    }

    /// The track that holds the latest thing undone.
    pub fn to_redo(world: &World) -> Option<&'static dyn Track> {
        let latest = Self::all(world).into_iter().filter_map(|track| Some((track.gestures(world)[1]?, track)));
        latest.min_by_key(|&(gesture, _)| gesture).map(|(_, track)| track)
    }
}

/// The only way in which a subsystem's state is changed from outside.
pub trait Timeline {
    /// Records a command at the present tick and applies it. Commands that lay ahead are dropped.
    fn issue<S: Subsystem>(&mut self, command: S::Command);
    /// The same, as part of the gesture that the last command belongs to.
    fn issue_more<S: Subsystem>(&mut self, command: S::Command);
    fn track<S: Subsystem>(&self) -> &'static dyn Track;
    fn set_seed(&mut self, seed: Seed);
}

impl Timeline for World {
    fn issue<S: Subsystem>(&mut self, command: S::Command) {
        if S::is_undoable(&command) {
            self.resource_mut::<Tracks>().gesture += 1;
            Tracks::all(self).into_iter().for_each(|track| track.forget_undone(self));
        }
        self.issue_more::<S>(command);
    }

    fn issue_more<S: Subsystem>(&mut self, command: S::Command) {
        let gesture = self.resource::<Tracks>().gesture;
        let History { tick, entries, applied, .. } = self.resource_mut::<History<S>>().into_inner();
        entries.truncate(*applied);
        entries.pop_if(|last| last.tick == *tick && last.gesture == gesture && S::supersedes(&command, &last.command));
        *applied = entries.len();
        entries.push(Entry { tick: *tick, gesture, command });
        TrackOf::<S>::apply_due(self);
        S::settle(self);
    }

    fn track<S: Subsystem>(&self) -> &'static dyn Track {
        &TrackOf::<S>::ONE
    }

    fn set_seed(&mut self, seed: Seed) {
        self.insert_resource(SceneSeed(seed));
        Tracks::all(self).into_iter().for_each(|track| track.replay(self));
    }
}

pub trait SubsystemApp {
    /// Gives `S` a [`Step`] schedule and a history, and resets it.
    fn add_subsystem<S: Subsystem>(&mut self) -> &mut Self;
    /// Adds a schedule that runs on one thread, and in which two systems with no defined order are an error.
    fn add_strict_schedule(&mut self, label: impl ScheduleLabel) -> &mut Self;
}

impl SubsystemApp for App {
    fn add_subsystem<S: Subsystem>(&mut self) -> &mut Self {
        let world = self.add_strict_schedule(Step(S::NAME)).world_mut();
        let track = world.track::<S>();
        world.resource_mut::<Tracks>().all.push(track);
        track.clear(world);
        self
    }

    fn add_strict_schedule(&mut self, label: impl ScheduleLabel) -> &mut Self {
        self.edit_schedule(label, |schedule| {
            let settings = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..default() };
            schedule.set_executor(SingleThreadedExecutor::new()).set_build_settings(settings);
        })
    }
}
