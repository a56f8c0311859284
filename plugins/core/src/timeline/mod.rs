//! What the user does is a list of commands, each with its tick. The seed and that list replay a scene, which gives
//! stepping back, undo and saved scenarios from one mechanism.

mod history;

use crate::ToolName;
use bevy::{
    ecs::schedule::{LogLevel, ScheduleBuildSettings, ScheduleLabel, SingleThreadedExecutor},
    prelude::*,
};
use history::TrackOf;
use mapscope_map::Seed;
use ron::value::RawValue;
use serde::{Serialize, de::DeserializeOwned};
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
    /// Whether the user has done or recorded anything here.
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
    /// The same for several, which are settled together.
    fn issue_all<S: Subsystem>(&mut self, commands: impl IntoIterator<Item = S::Command>);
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
        self.issue_all::<S>([command]);
    }

    fn issue_all<S: Subsystem>(&mut self, commands: impl IntoIterator<Item = S::Command>) {
        let gesture = self.resource::<Tracks>().gesture;
        if commands.into_iter().map(|command| TrackOf::<S>::record(self, gesture, command)).count() > 0 {
            S::settle(self);
        }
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
