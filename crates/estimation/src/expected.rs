//! Where the inputs lead, and how far to believe them.

use crate::{
    cells::Known,
    equations::{Equations, trust},
};
use glam::{Vec2, Vec3};

/// For each axis: that a wall, a stair or a fall has come between two pictures.
const UPSET_CHANCE: Vec3 = Vec3::new(0.2, 0.2, 0.3);
const STOP_CHANCE: f32 = 0.1;

/// Along each axis the eye is either nearly right or, after a wall or a fall, well off.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Expected {
    pub eye: Vec3,
    pub narrow: Vec3,
    pub wide: Vec3,
    pub eye_height: f32,
    /// The last eye, and where the inputs lead from there if nothing is in the way.
    pub way: [Vec3; 2],
    /// Where the eye stays in the wide case, along any axis that the picture leaves open.
    pub rest: Vec3,
    /// And the variance with which it is held there.
    pub grip: Vec3,
}

impl Expected {
    /// The likelihoods of the narrow and of the wide case.
    fn odds(&self, eye: Vec3, axis: usize) -> (f32, f32) {
        let off = eye[axis] - self.eye[axis];
        let density = |variance: f32| libm::expf(-off * off / variance / 2.0) / variance.sqrt();
        let upset = UPSET_CHANCE[axis];
        (
            (1.0 - upset) * density(self.narrow[axis]),
            upset * (density(self.wide[axis]) + 0.05 * density(self.wide[axis] + 150.0 * 150.0)) + 1e-20,
        )
    }

    pub fn cost(&self, eye: Vec3) -> f32 {
        let [x, y, z] = [0, 1, 2].map(|axis| self.odds(eye, axis)).map(|(narrow, wide)| narrow + wide);
        // A wall stops both level axes at once: at the outset, on the way, or after all not at all.
        let ([from, to], at) = (self.way.map(Vec3::truncate), eye.truncate());
        let around = |point: Vec2, variance: f32| libm::expf(-at.distance_squared(point) / variance / 2.0) / variance;
        let (variance, length) = (self.narrow.x.max(self.narrow.y) + 25.0, from.distance(to));
        let on_way = from.lerp(to, ((at - from).dot(to - from) / (length * length).max(1.0)).clamp(0.0, 1.0));
        let stopped = STOP_CHANCE * around(from, variance)
            + STOP_CHANCE * around(on_way, variance) / (1.0 + length / (6.0 * variance).sqrt())
            + STOP_CHANCE * around(to, variance);
        -libm::logf(x * y + stopped + 1e-30) - libm::logf(z)
    }

    /// From 0 on the way that the inputs lead to 1 far from it. Out there nothing conflicts, because nothing was seen.
    pub fn strayed(&self, eye: Vec3) -> f32 {
        let [from, to] = self.way;
        let (low, high) = (from.min(to).min(self.eye), from.max(to).max(self.eye));
        1.0 - trust(eye.distance(eye.clamp(low, high)), 64.0_f32.powi(2))
    }

    fn weight(&self, eye: Vec3, axis: usize) -> f32 {
        let (narrow, wide) = self.odds(eye, axis);
        (narrow / self.narrow[axis] + wide / self.grip[axis]) / (narrow + wide)
    }

    /// What the variances of an eye would be without these expectations.
    pub fn unaided(&self, eye: Vec3, variance: Vec3) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| (variance[axis].recip() - self.weight(eye, axis)).max(1e-5).recip()))
    }

    /// Adds what is expected of the first three unknowns. Until `is_settled`, the wide case is assumed.
    pub fn hold<const N: usize>(&self, equations: &mut Equations<N>, eye: Vec3, cells: Known, is_settled: bool) {
        for axis in 0..3 {
            let (narrow, wide) = if is_settled { self.odds(eye, axis) } else { (0.0, 1.0) };
            equations.hold(axis, eye[axis] - self.eye[axis], narrow / self.narrow[axis] / (narrow + wide));
            equations.hold(axis, eye[axis] - self.rest[axis], wide / self.grip[axis] / (narrow + wide));
        }
        if let Some((floor, clearance)) = cells.clearance(eye - Vec3::Z * self.eye_height) {
            let variance = floor.variance + 4.0;
            let tolerance = if is_settled { 4.0 * variance } else { 400.0 };
            equations.hold(2, clearance, trust(clearance, tolerance) / variance.max(tolerance / 4.0));
        }
    }
}
