//! The way from one picture to the next.

use super::Estimator;
use crate::{
    belief::{Belief, MOST_LEEWAY},
    cells::PictureId,
    fragment::Step,
    movement::bearing,
    odometry::{Player, Stretch},
};
use glam::Vec3;
use mapscope_coverage::{DepthImage, Pose};
use mapscope_world::{ViewAngles, wrapped};

/// Where the inputs lead between two pictures.
pub(super) struct Passage {
    /// A pose for each keyframe on the way, with the seconds of movement until then.
    pub poses: Vec<(Pose, f32)>,
    pub end: Player,
    pub unhindered: Player,
    pub stretch: Stretch,
}

impl Estimator<'_> {
    pub(super) fn travel(&self, until: f64) -> Passage {
        let (rows, controls, rate) = (self.log.rows(), &self.setup.calibration.controls, self.setup.rate);
        let (mut end, mut unhindered, mut stretch) = (self.player, self.player, Stretch::default());
        unhindered.play(until, rows, controls, None, &mut stretch);
        // A picture's own pose must be the first in its keyframe's time, or its depth would go unused.
        let slot = |seconds: f64| (seconds * rate).floor() as i64;
        let (mut poses, mut so_far) = (Vec::new(), Stretch::default());
        let first = slot(end.seconds) + i64::from(self.has_begun());
        for seconds in (first..slot(until)).map(|slot| (slot as f64 / rate).max(self.player.seconds)) {
            end.play(seconds, rows, controls, Some(&self.fragment.cells), &mut so_far);
            poses.push((self.pose(seconds, end.eye, end.view), so_far.moving_seconds));
        }
        end.play(until, rows, controls, Some(&self.fragment.cells), &mut so_far);
        // The player follows ground that has been seen, and a fall or a climb goes on until there is some.
        let room = self
            .fragment
            .cells
            .until(PictureId::LAST)
            .clearance(end.eye - Vec3::Z * self.belief.eye_height)
            .map(|own| own.1);
        let steepest = 0.7 * end.eye.distance(self.player.eye);
        end.eye.z += match room {
            Some(room) if self.belief.is_standing && room.abs() > 6.0 && room.abs() < steepest => -room,
            _ => (self.climb * stretch.seconds).max(-room.filter(|&own| own > 0.0).unwrap_or(f32::INFINITY)),
        };
        Passage { poses, end, unhindered, stretch }
    }

    fn has_begun(&self) -> bool {
        self.player.seconds > self.log.span().0 || !self.fragment.views.0.is_empty()
    }

    fn pose(&self, seconds: f64, eye: Vec3, view: ViewAngles) -> Pose {
        Pose { fov: self.setup.fov, ..Pose::new(seconds, eye, view) }
    }

    /// Ends a passage at what is now believed, and spreads the difference over the poses on the way.
    pub(super) fn arrive(&mut self, passage: Passage, picture: PictureId, fix: Option<f32>, depth: Option<DepthImage>) {
        let Passage { poses, end, unhindered, stretch } = passage;
        let (Belief { eye, view, .. }, began) = (self.belief, self.player.seconds);
        let view = ViewAngles { pitch: view.pitch.clamp(-89.0, 89.0), yaw: wrapped(view.yaw) };
        for (mut pose, moving) in poses {
            let share = ((pose.seconds - began) / (end.seconds - began)) as f32;
            pose.eye += (eye - end.eye) * share;
            pose.view.pitch += (view.pitch - end.view.pitch) * share;
            pose.view.yaw = wrapped(pose.view.yaw + wrapped(view.yaw - end.view.yaw) * share);
            self.fragment.hold(Step { pose, picture, since_fix: self.drift + self.blind + moving, depth: None });
        }
        self.tally.fixes += u32::from(fix.is_some());
        self.blind += stretch.moving_seconds;
        if let Some(drift) = fix {
            (self.drift, self.blind) = (self.lasting_drift().min(drift), 0.0);
        }
        let cut = !self.fragment.is_anchored && self.fragment.steps.is_empty();
        let pose = Pose { cut, ..self.pose(end.seconds, eye, view) };
        self.fragment.hold(Step { pose, picture, since_fix: self.drift + self.blind, depth });
        self.carry_on(end.put_at(eye, view), unhindered.eye, stretch.seconds);
    }

    /// A climb, a fall or a wall that explains the last passage is likely to go on into the next.
    fn carry_on(&mut self, end: Player, unhindered: Vec3, seconds: f32) {
        let (from, eye, short) = (self.player.eye, end.eye, (end.eye - unhindered).truncate());
        let climb = (eye.z - from.z) / seconds.max(0.1);
        let is_aloft = !self.belief.is_standing && climb.abs() > 160.0 && self.belief.leeway.z < MOST_LEEWAY;
        self.climb = if is_aloft { climb.clamp(-600.0, 300.0) } else { 0.0 };
        let is_blocked = short.length() > 20.0 && short.dot((unhindered - from).truncate()) < 0.0;
        let normal = short.normalize_or_zero();
        // The shortfall tells the wall's direction only roughly, and most walls follow the grid.
        let along = [0.0, 90.0, 180.0, 270.0].map(|turn| bearing(self.fragment.grid.yaw + turn));
        let normal = along.into_iter().find(|own| own.dot(normal) > 0.95).unwrap_or(normal);
        let is_sure = (self.belief.leeway.truncate() * normal).length() < 40.0;
        let contact = if is_sure {
            Some((eye.truncate(), normal))
        } else {
            end.contact.filter(|own| own.0.distance(eye.truncate()) < 64.0)
        };
        self.player = end;
        self.player.contact = contact.filter(|_| is_blocked);
    }
}
