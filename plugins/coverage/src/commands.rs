use crate::{Capture, atlases::Atlases, capture::Input, state};
use bevy::prelude::*;
use mapscope_capture::{Event, Stream, TapKind};
use mapscope_core::{Subsystem, Timeline, ToolName};
use mapscope_coverage::{Pose, Settings, Strategy, spec::CaptureSpec};
use mapscope_world::ViewAngles;
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};

pub struct Mapping;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum CoverageCommand {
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
    type Command = CoverageCommand;

    fn reset(world: &mut World) {
        Capture::start_over(world);
        world.run_system_cached(state::mark).expect("it needs only the world");
    }

    fn apply(world: &mut World, command: &CoverageCommand) {
        let tick = world.track::<Self>().tick(world);
        let mut capture = world.resource_mut::<Capture>();
        match command.clone() {
            CoverageCommand::Look { eye, view, walking } => {
                let pose = Pose::new((tick as f64 + 0.5) * Self::STEP.as_secs_f64(), eye, view);
                capture.push(Input::Event(Event::Begin(Stream::new("", TapKind::Camera))));
                capture.push(Input::Event(Event::Reading(Pose { preview: !walking, ..pose }.into())));
                capture.has_looked = true;
            }
            CoverageCommand::Hear(events) => events.into_iter().for_each(|event| capture.push(Input::Event(event))),
            CoverageCommand::Play(events) => capture.push(Input::Play(events)),
            CoverageCommand::Explore => capture.push(Input::Explore),
            CoverageCommand::Stop => capture.push(Input::Stop),
            CoverageCommand::Strategy(strategy) => capture.push(Input::Strategy(strategy)),
            CoverageCommand::Spec(spec) => capture.push(Input::Spec(spec.map(Arc::new))),
            CoverageCommand::Settings(settings) if settings.is_in_range() => capture.push(Input::Settings(settings)),
            CoverageCommand::Settings(_) => {}
            CoverageCommand::Force(force) => capture.push(Input::Force(force)),
        }
    }

    fn is_busy(world: &World) -> bool {
        let capture = world.resource::<Capture>();
        capture.has_looked || (capture.is_moving() && !capture.is_behind() && !world.resource::<Atlases>().is_busy())
    }

    fn settle(world: &mut World) {
        world.resource_mut::<Capture>().replaying = false;
        world.run_system_cached(crate::capture::observe).expect("the plugin has made its resources");
        world.run_system_cached(state::mark).expect("it needs only the world");
    }

    fn arrangement(world: &mut World) -> Vec<CoverageCommand> {
        let capture = world.resource::<Capture>();
        let choices = [
            (capture.settings != Settings::default()).then_some(CoverageCommand::Settings(capture.settings)),
            (capture.strategy != Strategy::default()).then_some(CoverageCommand::Strategy(capture.strategy)),
            capture.force.then_some(CoverageCommand::Force(true)),
            capture.spec.as_deref().cloned().map(|spec| CoverageCommand::Spec(Some(spec))),
        ];
        choices.into_iter().flatten().collect()
    }

    fn is_undoable(command: &CoverageCommand) -> bool {
        !matches!(command, CoverageCommand::Look { .. } | CoverageCommand::Hear(_))
    }
}
