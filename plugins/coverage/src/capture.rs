//! The session, and the queue in front of it. All that changes a session waits its turn there, so the result is the
//! same however long the map took to prepare and however the work fell into frames.

use crate::atlases::Atlases;
use bevy::{platform::time::Instant, prelude::*};
use mapscope_capture::{Event, Outputs, Profile, Reading, Recorder, Stream, TapKind, Telemetry};
use mapscope_core::{CurrentMap, Notices};
use mapscope_coverage::{
    AtlasError, Effort, Ground, Keyframe, Mode, Pose, Session, Settings, Strategy, Walker, spec::CaptureSpec,
};
use mapscope_map::Map;
use std::{collections::VecDeque, sync::Arc, time::Duration};

const FRAME_BUDGET: Duration = Duration::from_millis(12);
const GUIDANCE_BUDGET: Duration = Duration::from_millis(5);
/// Between looks at the clock.
const GUIDANCE_EFFORT: Effort = Effort(2);

/// Where progress goes. By default, nowhere.
#[derive(Resource, Default)]
pub struct Keeping {
    pub profile: Option<Profile>,
    pub telemetry: Option<Arc<Telemetry>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Input {
    Event(Event),
    Tick,
    Play(Vec<Event>),
    Explore,
    Stop,
    Strategy(Strategy),
    Spec(Option<Arc<CaptureSpec>>),
    Settings(Settings),
    Force(bool),
}

#[derive(Default)]
enum Motor {
    #[default]
    None,
    Walker(Walker),
    Recording(VecDeque<Event>),
}

#[derive(Resource, Default)]
pub struct Capture {
    /// Made when it is first needed.
    pub recorder: Option<Recorder>,
    pub settings: Settings,
    pub strategy: Strategy,
    pub spec: Option<Arc<CaptureSpec>>,
    pub force: bool,
    /// What the source last had to say.
    notice: Option<String>,
    /// Rises whenever there is something new to draw.
    pub revision: u64,
    /// Rises with each new session.
    pub(crate) generation: u64,
    pub(crate) stream: Stream,
    /// The own camera has had its keyframe for this tick.
    pub(crate) has_looked: bool,
    pub(crate) replaying: bool,
    pub(crate) unmarked: Vec<Keyframe>,
    /// False while guidance has more searching to do.
    pub(crate) is_advised: bool,
    /// Each with whether it is being replayed, and so has been reported already.
    queue: VecDeque<(Input, bool)>,
    motor: Motor,
    save_failed: bool,
}

struct Surroundings<'a> {
    map: &'a Map,
    atlases: &'a mut Atlases,
    keeping: &'a Keeping,
    notices: &'a mut Notices,
}

impl Capture {
    pub fn session(&self) -> Option<&Session> {
        self.recorder.as_ref().map(|recorder| &recorder.session)
    }

    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    /// The map that the poses are from, if they make only a trail for lack of it.
    pub fn missing_map(&self, open: &Map) -> Option<&str> {
        let has_depth = self.session().is_some_and(|session| session.figures().mode == Mode::Depth);
        (!self.is_on(open) && !has_depth && self.last_pose().is_some()).then_some(&self.stream.map)
    }

    pub fn last_pose(&self) -> Option<Pose> {
        self.session()?.poses().last().copied()
    }

    /// The walker is under way, or a recording is being played.
    pub fn is_moving(&self) -> bool {
        !matches!(self.motor, Motor::None)
    }

    /// Of the recording that is being played, in its own seconds.
    pub(crate) fn seconds_left(&self) -> Option<f64> {
        let Motor::Recording(events) = &self.motor else { return None };
        let (first, last) = (events.iter().find_map(Event::pose)?, events.iter().rev().find_map(Event::pose)?);
        Some((last.seconds - first.seconds).max(0.0))
    }

    pub fn is_exploring(&self) -> bool {
        matches!(self.motor, Motor::Walker(_))
    }

    pub fn is_behind(&self) -> bool {
        !self.queue.is_empty()
    }

    pub(crate) fn push(&mut self, input: Input) {
        self.queue.push_back((input, self.replaying));
    }

    pub(crate) fn start_over(world: &mut World) {
        world.resource_scope(|world, mut capture: Mut<Self>| {
            capture.end_session(&mut world.resource_mut());
            *capture =
                Self { revision: capture.revision, generation: capture.generation, replaying: true, ..default() };
        });
    }

    fn end_session(&mut self, notices: &mut Notices) {
        if let Some(Err(error)) = self.recorder.take().map(|mut recorder| recorder.finish()) {
            notices.error(error);
        }
        (self.unmarked, self.revision, self.generation) = (Vec::new(), self.revision + 1, self.generation + 1);
    }

    fn is_on(&self, map: &Map) -> bool {
        self.force || self.stream.may_be_on(&map.name)
    }

    /// `None` while the map is being prepared.
    fn open(&mut self, around: &mut Surroundings) -> Option<&mut Recorder> {
        if self.recorder.is_none() {
            let ground = match self.is_on(around.map).then(|| around.atlases.get(around.map, self.settings)) {
                Some(None | Some(Err(AtlasError::Cancelled(_)))) => return None,
                Some(Some(Ok(atlas))) => atlas.clone().into(),
                Some(Some(Err(_))) | None => Ground::Unknown(self.settings),
            };
            let open = |profile| Recorder::new(ground.clone(), self.stream.clone(), Outputs { profile, ..default() });
            let unsaved = |error| {
                around.notices.error(format!("{error}. Until then, EXP is not kept."));
                open(None)
            };
            self.recorder = open(around.keeping.profile.clone()).or_else(unsaved).ok();
            self.apply_choices(around.notices);
        }
        self.recorder.as_mut()
    }

    fn apply_choices(&mut self, notices: &mut Notices) {
        let Some(recorder) = &mut self.recorder else { return };
        recorder.session.set_strategy(self.strategy);
        if let Err(error) = recorder.session.set_spec(self.spec.as_deref().cloned()) {
            notices.error(format!("cannot use the capture spec: {error}"));
            self.spec = None;
        }
        (self.is_advised, self.revision) = (false, self.revision + 1);
    }

    /// `None` if it has to wait, in which case nothing has been done.
    fn take(&mut self, input: &Input, replayed: bool, around: &mut Surroundings) -> Option<()> {
        match input {
            Input::Event(Event::Begin(stream)) => self.begin(stream, around),
            Input::Event(Event::Reading(reading)) => {
                self.notice.take_if(|notice| notice == mapscope_capture::gsi::NO_POSITION);
                self.record(reading, replayed, around)?;
            }
            Input::Event(Event::Notice(text)) => self.notice = Some(text.clone()),
            Input::Tick => {
                let was_playing = matches!(self.motor, Motor::Recording(_));
                for event in self.next_events().into_iter().rev() {
                    self.queue.push_front((Input::Event(event), replayed));
                }
                if was_playing && !self.is_moving() {
                    around.notices.say("The recording has ended");
                }
            }
            Input::Play(events) => {
                self.notice = None;
                self.end_session(around.notices);
                self.motor = Motor::Recording(events.iter().cloned().collect());
            }
            Input::Explore => {
                self.begin(&Stream::new("", TapKind::Walker), around);
                self.motor =
                    self.open(around)?.session.atlas().and_then(Walker::new).map_or(Motor::None, Motor::Walker);
                self.notice = (!self.is_moving()).then(|| "The walker has no floor to walk on in this map.".into());
            }
            Input::Stop => self.motor = Motor::None,
            Input::Strategy(strategy) => {
                self.strategy = *strategy;
                self.apply_choices(around.notices);
            }
            Input::Spec(spec) => {
                self.open(around)?;
                self.spec.clone_from(spec);
                self.apply_choices(around.notices);
            }
            Input::Settings(settings) => {
                (self.settings, self.motor) = (*settings, Motor::None);
                self.end_session(around.notices);
            }
            Input::Force(force) => {
                self.force = *force;
                self.end_session(around.notices);
            }
        }
        Some(())
    }

    /// Another source on the same map carries the session on.
    fn begin(&mut self, stream: &Stream, around: &mut Surroundings) {
        if self.stream == *stream {
            return;
        }
        let before = std::mem::replace(&mut self.stream, stream.clone());
        if !stream.carries_on(&before, |own| self.force || own.may_be_on(&around.map.name)) {
            self.end_session(around.notices);
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.stream.tap = stream.tap);
        self.notice.take_if(|_| before.tap != stream.tap && before.tap != TapKind::Log);
    }

    fn record(&mut self, reading: &Reading, replayed: bool, around: &mut Surroundings) -> Option<()> {
        let (recorder, pose) = (self.open(around)?, reading.pose);
        if let Some(atlas) = recorder.session.atlas().filter(|atlas| pose.is_usable() && atlas.is_outgrown_by(pose.eye))
        {
            let grown = around.atlases.grown(atlas, pose.eye)?;
            recorder.session.adopt(grown);
        }
        recorder.outputs.telemetry = around.keeping.telemetry.clone().filter(|_| !replayed);
        if let Some(keyframe) = recorder.record(reading) {
            self.unmarked.push(keyframe);
            self.revision += 1;
        }
        // Time spent standing still can end a suggestion too.
        self.is_advised = false;
        Some(())
    }

    /// What the walker or the recording gives in one keyframe's time.
    fn next_events(&mut self) -> Vec<Event> {
        let events: Vec<_> = match (&mut self.motor, &mut self.recorder) {
            (Motor::Walker(walker), Some(recorder)) => {
                walker.step(&mut recorder.session).into_iter().map(|pose| Event::Reading(pose.into())).collect()
            }
            (Motor::Recording(events), _) => {
                let slot = |event: &Event| event.pose().map(|pose| (pose.seconds * self.settings.rate).floor());
                let first = events.iter().find_map(slot);
                let count = events.iter().take_while(|event| slot(event).is_none() || slot(event) == first).count();
                events.drain(..count.max(1).min(events.len())).collect()
            }
            _ => Vec::new(),
        };
        if events.is_empty() {
            (self.motor, self.revision) = (Motor::None, self.revision + 1);
        }
        events
    }
}

pub(crate) fn advance(mut capture: ResMut<Capture>) {
    capture.has_looked = false;
    capture.push(Input::Tick);
}

pub(crate) fn observe(
    map: Res<CurrentMap>,
    keeping: Res<Keeping>,
    mut capture: ResMut<Capture>,
    mut atlases: ResMut<Atlases>,
    mut notices: ResMut<Notices>,
) {
    let mut around = Surroundings { map: &map, atlases: &mut atlases, keeping: &keeping, notices: &mut notices };
    let (began, mut is_first) = (Instant::now(), true);
    while let Some((input, replayed)) = capture.queue.pop_front() {
        // A tick's own poses are always taken, so that single steps are whole however slow the computer is.
        let is_late = !is_first && began.elapsed() > FRAME_BUDGET && capture.queue.len() > 64;
        if is_late || capture.take(&input, replayed, &mut around).is_none() {
            return capture.queue.push_front((input, replayed));
        }
        is_first = false;
    }
    // An empty session already shows the season's EXP.
    if capture.recorder.is_none() {
        capture.open(&mut around);
    }
}

/// Once a frame: a little guidance, and saving.
pub(crate) fn tend(mut capture: ResMut<Capture>, mut notices: ResMut<Notices>) {
    // The walker asks for its own guidance, at moments that do not depend on frames.
    let steers = !capture.is_advised && !capture.is_exploring() && !capture.is_behind();
    let Capture { recorder: Some(recorder), is_advised, save_failed, .. } = &mut *capture else { return };
    let began = Instant::now();
    while steers && !*is_advised && began.elapsed() < GUIDANCE_BUDGET {
        *is_advised = recorder.session.steer(GUIDANCE_EFFORT);
    }
    if let Err(error) = recorder.tend()
        && !std::mem::replace(save_failed, true)
    {
        notices.error(error);
    }
}

pub(crate) fn close(mut capture: ResMut<Capture>, keeping: Res<Keeping>) {
    let saved = capture.recorder.take().map(|mut recorder| recorder.finish().map(|_| ()));
    let sent = keeping.telemetry.as_ref().map(|telemetry| telemetry.finish());
    [saved, sent].into_iter().flatten().filter_map(Result::err).for_each(|error| error!("{error}"));
}
