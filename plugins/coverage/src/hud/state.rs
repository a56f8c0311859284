//! What the HUD says, apart from how it looks.

use super::plan::STOREY;
use crate::{Capture, LiveTap, Mapping, draw::GUIDANCE};
use bevy::prelude::*;
use mapscope_capture::{TapKind, TapState};
use mapscope_core::{CameraMode, Layers, Playback, Subsystem, Viewpoint};
use mapscope_coverage::{Advice, Figures, Idle, METRES_PER_UNIT, Mode, Suggestion, Tier, Turn, ledger::Exp};
use mapscope_viewer::KeepAwake;
use mapscope_world::ViewAngles;

const TOAST_CELLS: usize = 8;
const TOAST_SECONDS: f64 = 2.0;
const TOAST_EVERY: f64 = 3.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RecorderState {
    Live,
    Paused,
    Waiting,
}

#[derive(Debug, Clone, PartialEq)]
pub struct HudState {
    pub recorder: RecorderState,
    /// `None` until there is a session.
    pub mode: Option<Mode>,
    pub figures: Figures,
    pub exp: Exp,
    /// No EXP is being paid.
    pub preview: bool,
    /// For estimated poses.
    pub confidence: Option<f32>,
    pub shows_guidance: bool,
    /// The suggestion or the reason for none, and while there is a way to walk, how many degrees to the left it lies.
    pub chip: (String, Option<f32>),
}

impl HudState {
    pub fn of(world: &World) -> Self {
        let (capture, layers) = (world.resource::<Capture>(), world.resource::<Layers>());
        let (recorder, pose) = (capture.recorder.as_ref(), capture.last_pose());
        let tap = world.get_resource::<LiveTap>().map(|live| live.tap.report().state);
        let flying = world.resource::<Viewpoint>().mode == CameraMode::Fly && layers.shows_tool(Mapping::NAME);
        let has_source = capture.is_moving() || (flying && capture.stream.tap == TapKind::Camera);
        let chip = match (capture.session().map(|session| session.advice()), pose) {
            _ if tap == Some(TapState::ConnectedWithoutPosition) => ("Connected, with no position".into(), None),
            (_, Some(_)) if capture.is_behind() => ("Catching up".into(), None),
            (Some(Advice::Go(suggestion)), Some(pose)) => directions(suggestion, pose.view),
            (Some(Advice::Idle(reason)), _) => (reason.to_string(), None),
            _ => (Idle::NoPose.to_string(), None),
        };
        let figures = capture.session().map(|session| session.figures());
        let estimated = recorder.filter(|own| own.stream.tier == Tier::Estimated);
        Self {
            recorder: match tap.map_or(has_source, |state| state == TapState::Live) {
                _ if !world.resource::<Playback>().playing => RecorderState::Paused,
                true if pose.is_some() => RecorderState::Live,
                _ => RecorderState::Waiting,
            },
            mode: figures.map(|figures| figures.mode),
            figures: figures.unwrap_or_default(),
            exp: recorder.map(|own| own.account.season()).unwrap_or_default(),
            preview: pose.is_some_and(|pose| pose.preview) || !capture.settings.pays(),
            confidence: estimated.map(|own| own.confidence.unwrap_or(0.0)),
            shows_guidance: layers.is_shown(GUIDANCE) || !layers.shows_tool(Mapping::NAME),
            chip,
        }
    }

    pub fn new_cells(&self) -> usize {
        self.figures.seen_cells + self.figures.extra_cells
    }
}

fn directions(suggestion: &Suggestion, view: ViewAngles) -> (String, Option<f32>) {
    let need = suggestion.need;
    if suggestion.has_arrived {
        let turn = Turn::between(view, suggestion.view).map_or("hold still".into(), |turn| turn.to_string());
        return (format!("{need} · {turn}"), None);
    }
    let (length, rise) = (suggestion.length(), suggestion.goal().z - suggestion.way[0].feet.z);
    let steep = STOREY.min(length / 2.0);
    let storey = match rise {
        _ if rise > steep => ", above",
        _ if rise < -steep => ", below",
        _ => "",
    };
    (format!("{need} · {:.0} m{storey}", length * METRES_PER_UNIT), Some(suggestion.heading().yaw - view.yaw))
}

/// Gathers new cells into an occasional word of encouragement.
#[derive(Resource, Debug, Default)]
pub(super) struct Toast {
    /// The cells that earlier toasts have told of.
    told: usize,
    /// When the last began, and its number.
    last: Option<(f64, usize)>,
    now: f64,
}

impl Toast {
    fn note(&mut self, now: f64, cells: usize) {
        (self.now, self.told) = (now, self.told.min(cells));
        if self.is_due(cells) && self.last.is_none_or(|(began, _)| now - began >= TOAST_EVERY) {
            self.last = Some((now, cells - std::mem::replace(&mut self.told, cells)));
        }
    }

    fn is_due(&self, cells: usize) -> bool {
        cells - self.told >= TOAST_CELLS
    }

    pub fn showing(&self) -> Option<usize> {
        self.last.filter(|(began, _)| self.now - began < TOAST_SECONDS).map(|(_, cells)| cells)
    }
}

pub(super) fn gather(
    capture: Res<Capture>,
    time: Res<Time<Real>>,
    mut toast: ResMut<Toast>,
    mut awake: ResMut<KeepAwake>,
) {
    let figures = capture.session().map(|session| session.figures()).unwrap_or_default();
    toast.note(time.elapsed_secs_f64(), figures.seen_cells + figures.extra_cells);
    if toast.showing().is_some() || toast.is_due(figures.seen_cells + figures.extra_cells) {
        awake.tick();
    }
    // Work that is spread over frames needs the frames.
    if capture.recorder.is_some() && (capture.is_behind() || !(capture.is_advised || capture.is_exploring())) {
        awake.nudge();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn toasts_wait_for_eight_cells_last_two_seconds_and_merge_what_comes_meanwhile() {
        let mut toast = Toast::default();
        let shown = [(0.0, 7), (0.5, 9), (2.4, 30), (2.6, 40), (3.5, 50), (9.0, 52)].map(|(now, cells)| {
            toast.note(now, cells);
            toast.showing()
        });
        assert_eq!(shown, [None, Some(9), Some(9), None, Some(41), None]);
    }
}
