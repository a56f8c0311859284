//! Someone who follows the arrow until there is none.

use crate::{
    Advice, Atlas, Effort, Pose, Session, Suggestion,
    standpoints::{StandpointId, Waypoint},
};
use glam::Vec3;
use mapscope_world::{ViewAngles, wrapped};
use std::collections::VecDeque;

/// In units a second.
pub const WALKING_SPEED: f32 = 250.0;
/// In degrees a second.
const TURNING_SPEED: f32 = 240.0;
/// Within this of its goal the walker already looks the way it will there.
const NEARLY_THERE: f32 = 160.0;
const SHORTEST_STEP: f32 = 3.0;

#[derive(Debug, Clone)]
pub struct Walker {
    feet: Vec3,
    view: ViewAngles,
    steps: u64,
    /// Where it has set out for. These end in the area of `bound_for`, whatever guidance says meanwhile.
    legs: VecDeque<Waypoint>,
    bound_for: StandpointId,
}

impl Walker {
    /// At the map's start. `None` if it has no floor.
    pub fn new(atlas: &Atlas) -> Option<Self> {
        let start = atlas.start()?;
        let feet = atlas.standpoints[start].feet;
        Some(Self { feet, view: ViewAngles::default(), steps: 0, legs: VecDeque::new(), bound_for: start })
    }

    /// The poses of one keyframe's time, for the caller to show the session: one at each corner turned, and then the
    /// keyframe. Empty when nothing is left.
    pub fn step(&mut self, session: &mut Session) -> Vec<Pose> {
        if self.steps > 0 {
            session.steer_from(Some(self.bound_for), false, Effort::UNLIMITED);
        } else {
            // What a person was advised depends on frames, and a replay must take the same route.
            session.restart_guidance();
        }
        let (rate, mut passed) = (session.settings.rate, Vec::new());
        let Some(atlas) = session.atlas() else { return Vec::new() };
        let (stride, before, view_before) = (WALKING_SPEED / rate as f32, self.feet, self.view);
        match session.advice() {
            _ if self.steps == 0 => {}
            Advice::Idle(_) => return Vec::new(),
            Advice::Go(suggestion) => {
                self.plan(atlas, suggestion, stride);
                passed = self.walk(stride);
                let travel = Some((self.feet - before).with_z(0.0)).filter(|own| own.length() > 1.0);
                let travel = travel.filter(|_| suggestion.length() > NEARLY_THERE).map(ViewAngles::towards);
                self.turn(travel.unwrap_or(suggestion.view), TURNING_SPEED / rate as f32);
            }
        }
        let end = passed.pop_if(|(last, _)| last.feet == self.feet).map_or(Waypoint::walked(self.feet), |own| own.0);
        // Keyframes are just after the start of their time and corners well before its end, whatever the rounding.
        let start = self.steps as f64 - 0.99;
        self.steps += 1;
        let pose = |point: Waypoint, share: f32, view| {
            let pose = Pose::new((start + f64::from(share)) / rate, atlas.eye_above(point.feet), view);
            Pose { cut: point.teleported, preview: true, ..pose }
        };
        let corners = passed.into_iter().map(|(point, walked)| pose(point, (walked / stride).min(0.98), view_before));
        corners.chain([pose(end, 1.0, self.view)]).collect()
    }

    /// Commits to as much of the way as one stride needs.
    fn plan(&mut self, atlas: &Atlas, suggestion: &Suggestion, stride: f32) {
        for &next in &suggestion.path[1..] {
            let way: Vec<_> = std::iter::once(Waypoint::walked(self.feet)).chain(self.legs.iter().copied()).collect();
            if Waypoint::length(&way) >= stride {
                return;
            }
            self.legs.extend(atlas.standpoints.step(self.bound_for, next));
            self.bound_for = next;
        }
        let goal = Waypoint::walked(atlas.standpoints[self.bound_for].feet);
        self.legs.extend((self.legs.back() != Some(&goal)).then_some(goal));
    }

    /// Returns the waypoints reached, each with the length walked until then.
    fn walk(&mut self, stride: f32) -> Vec<(Waypoint, f32)> {
        let (mut passed, mut walked) = (Vec::new(), 0.0);
        while let Some(&next) = self.legs.front().filter(|_| walked < stride) {
            let length = if next.teleported { stride - walked } else { self.feet.distance(next.feet) };
            // Stopping just short would leave a last step too small to be a keyframe.
            if walked + length > stride + SHORTEST_STEP {
                self.feet = self.feet.move_towards(next.feet, stride - walked);
                break;
            }
            (self.feet, walked) = (next.feet, walked + length);
            passed.extend((length > 0.0).then_some((next, walked)));
            self.legs.pop_front();
        }
        passed
    }

    fn turn(&mut self, aim: ViewAngles, most: f32) {
        let towards = |from: f32, to: f32| {
            let turn = wrapped(to - from);
            // It must end exactly on the view that was promised, and in a step that is large enough to be a keyframe.
            if turn.abs() <= most * 1.25 { to } else { from + most.copysign(turn) }
        };
        self.view = ViewAngles { pitch: towards(self.view.pitch, aim.pitch), yaw: towards(self.view.yaw, aim.yaw) };
    }
}
