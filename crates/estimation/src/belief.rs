//! What is known of the camera between pictures.

use crate::{expected::Expected, odometry::Stretch};
use glam::{Vec2, Vec3};
use mapscope_world::ViewAngles;

/// In units: a search goes no wider than this calls for.
pub(crate) const MOST_LEEWAY: f32 = 400.0;
const FALLING_SPEED: f32 = 300.0;

/// A pose with its variances.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Belief {
    pub eye: Vec3,
    pub view: ViewAngles,
    pub eye_variance: Vec3,
    /// Yaw and pitch, in degrees.
    pub view_variance: Vec2,
    /// In units: how far walls and falls may have taken the player from here since each axis was last measured.
    pub leeway: Vec3,
    /// Where that was.
    pub measured: Vec3,
    /// On a floor that has been seen.
    pub is_standing: bool,
    pub eye_height: f32,
}

impl Belief {
    /// At the start of a fragment, which is its origin.
    pub fn exactly(eye: Vec3, view: ViewAngles, view_variance: f32, eye_height: f32) -> Self {
        let (eye_variance, view_variance) = (Vec3::splat(0.01), Vec2::splat(view_variance));
        Self {
            eye,
            view,
            eye_variance,
            view_variance,
            leeway: Vec3::ZERO,
            measured: eye,
            is_standing: true,
            eye_height,
        }
    }

    /// After moving and turning by the inputs.
    pub fn grown(self, eye: Vec3, view: ViewAngles, stretch: &Stretch) -> Self {
        let level = 0.7 + 0.015 * stretch.path;
        let eye_variance = self.eye_variance + Vec3::new(level, level, 1.0).powf(2.0);
        // A lost report takes a whole row's counts with it.
        let slip = stretch.squared_turns * 0.02
            + stretch.largest_turn.powf(2.0) * 0.15
            + (stretch.turn * 0.01).powf(2.0)
            + 0.001;
        let fall = if self.is_standing { 0.0 } else { FALLING_SPEED * stretch.seconds };
        let leeway = (self.leeway.powf(2.0) + Vec3::new(stretch.path, stretch.path, stretch.path + fall).powf(2.0))
            .map(f32::sqrt);
        Self { eye, view, eye_variance, view_variance: self.view_variance + slip, leeway, ..self }
    }

    pub fn expected(&self, way: [Vec3; 2]) -> Expected {
        let reach =
            Vec3::new(16.0, 16.0, 30.0) + self.leeway.min(Vec3::splat(MOST_LEEWAY)) * Vec3::new(0.35, 0.35, 0.25);
        let wide = self.eye_variance + reach * reach;
        Expected {
            eye: self.eye,
            narrow: self.eye_variance,
            wide,
            eye_height: self.eye_height,
            way,
            rest: self.eye,
            grip: wide,
        }
    }

    /// Where a wall along either axis, or both, would have left the player.
    pub fn near_starts(&self, [from, unhindered]: [Vec3; 2]) -> Vec<Vec3> {
        let expected = self.eye;
        let shares = [(1.0, 1.0), (0.5, 0.5), (0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 0.5), (0.5, 1.0)];
        let mut starts = vec![expected];
        for start in shares.map(|(x, y)| from + (unhindered - from) * Vec3::new(x, y, 1.0)) {
            starts.extend(starts.iter().all(|own| own.distance(start) > 24.0).then_some(start));
        }
        starts.extend([48.0, -48.0].map(|rise| expected + Vec3::Z * rise));
        starts.extend(
            [48.0, -48.0].map(|rise| from + Vec3::Z * rise).into_iter().filter(|_| from.distance(expected) > 48.0),
        );
        starts
    }

    /// After a ladder, a fall, or a while without a measurement.
    pub fn far_starts(&self, from: Vec3) -> Vec<Vec3> {
        let rises = [-240.0, -176.0, -112.0, 112.0, 176.0].into_iter();
        let mut starts: Vec<_> = rises.flat_map(|rise| [from, self.eye].map(|own| own + Vec3::Z * rise)).collect();
        let margin = self.leeway.min(Vec3::splat(MOST_LEEWAY)) * 0.25;
        let (low, high) = (self.measured.min(self.eye) - margin, self.measured.max(self.eye) + margin);
        let steps = ((high - low) / 72.0).ceil().clamp(Vec3::ONE, Vec3::splat(4.0));
        for (x, y) in (0..steps.x as u8).flat_map(|x| (0..steps.y as u8).map(move |y| (x, y))) {
            starts.push((low + (high - low) * (Vec3::new(x.into(), y.into(), 0.0) + 0.5) / steps).with_z(self.eye.z));
        }
        starts
    }
}
