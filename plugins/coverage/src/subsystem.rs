use crate::{Capture, atlases::Atlases, capture::Input, voxels};
use bevy::prelude::*;
use mapscope_capture::{Event, Stream, TapKind};
use mapscope_core::{Subsystem, Timeline, ToolName};
use mapscope_coverage::{Pose, Settings, Strategy, spec::CaptureSpec};
use mapscope_world::ViewAngles;
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};

pub struct Mapping;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Command {
    /// Where the window's own camera is. Only one that walks earns EXP.
    Look {
        eye: Vec3,
        view: ViewAngles,
        walking: bool,
    },
    /// What a live tap has sent.
    Hear(Vec<Event>),
    /// A whole recording, to be played a keyframe each tick in a new session.
    Play(Vec<Event>),
    Explore,
    /// Stops the walker or the recording.
    Stop,
    Strategy(Strategy),
    Spec(Option<CaptureSpec>),
    /// Starts a new session.
    Settings(Settings),
    /// Whether poses that name another map are put on the open one all the same. Starts a new session.
    Force(bool),
}

impl Subsystem for Mapping {
    const NAME: ToolName = "Coverage";
    const STEP: Duration = Duration::from_millis(250);
    type Command = Command;

    fn reset(world: &mut World) {
        Capture::start_over(world);
        world.run_system_cached(voxels::mark).expect("it needs only the world");
    }

    fn apply(world: &mut World, command: &Command) {
        let tick = world.track::<Self>().tick(world);
        let mut capture = world.resource_mut::<Capture>();
        match command.clone() {
            Command::Look { eye, view, walking } => {
                let pose = Pose::new((tick as f64 + 0.5) * Self::STEP.as_secs_f64(), eye, view);
                capture.push(Input::Event(Event::Begin(Stream::new("", TapKind::Camera))));
                capture.push(Input::Event(Event::Reading(Pose { preview: !walking, ..pose }.into())));
                capture.has_looked = true;
            }
            Command::Hear(events) => events.into_iter().for_each(|event| capture.push(Input::Event(event))),
            Command::Play(events) => capture.push(Input::Play(events)),
            Command::Explore => capture.push(Input::Explore),
            Command::Stop => capture.push(Input::Stop),
            Command::Strategy(strategy) => capture.push(Input::Strategy(strategy)),
            Command::Spec(spec) => capture.push(Input::Spec(spec.map(Arc::new))),
            Command::Settings(settings) if settings.is_in_range() => capture.push(Input::Settings(settings)),
            Command::Settings(_) => {}
            Command::Force(force) => capture.push(Input::Force(force)),
        }
    }

    fn is_busy(world: &World) -> bool {
        let capture = world.resource::<Capture>();
        capture.has_looked || (capture.is_moving() && !capture.is_behind() && !world.resource::<Atlases>().is_busy())
    }

    fn settle(world: &mut World) {
        world.resource_mut::<Capture>().replaying = false;
        world.run_system_cached(crate::capture::observe).expect("the plugin has made its resources");
        world.run_system_cached(voxels::mark).expect("it needs only the world");
    }

    fn arrangement(world: &mut World) -> Vec<Command> {
        let capture = world.resource::<Capture>();
        let choices = [
            (capture.settings != Settings::default()).then_some(Command::Settings(capture.settings)),
            (capture.strategy != Strategy::default()).then_some(Command::Strategy(capture.strategy)),
            capture.force.then_some(Command::Force(true)),
            capture.spec.as_deref().cloned().map(|spec| Command::Spec(Some(spec))),
        ];
        choices.into_iter().flatten().collect()
    }

    fn is_undoable(command: &Command) -> bool {
        !matches!(command, Command::Look { .. } | Command::Hear(_))
    }
}
