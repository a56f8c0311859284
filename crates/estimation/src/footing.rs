//! The floor that the player seems to stand on, which gives a picture its scale.

use crate::{equations::trust, picture::Placed};
use glam::Vec3;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Footing {
    pub patch: usize,
    pub normal: Vec3,
    variance: f32,
    eye_height: f32,
}

impl Footing {
    /// The middle one, by height, of the patches of floor that are most steeply below the eye.
    pub fn find(placed: &[Placed], eye_height: f32) -> Option<Self> {
        let is_floor = |own: &Placed| own.normal().z > 0.9 && own.offset.z < 0.0;
        let steepness = |own: &Placed| -own.offset.normalize().z;
        let mut floor: Vec<_> = placed.iter().enumerate().filter(|(_, own)| is_floor(own)).collect();
        floor.sort_by(|a, b| steepness(b.1).total_cmp(&steepness(a.1)));
        floor.truncate(40);
        let level = |own: &Placed| if own.normal().z > 0.999 { Vec3::Z } else { own.normal() / own.normal().z };
        floor.sort_by(|a, b| a.1.offset.dot(level(a.1)).total_cmp(&b.1.offset.dot(level(b.1))));
        let &(patch, own) = floor.get(floor.len() / 2).filter(|_| floor.len() >= 8)?;
        let (normal, slope) = (level(own), level(own).truncate().length());
        let variance = (1.0 + 30.0 * slope).powi(2) / steepness(own).powi(2);
        (own.offset.dot(normal) < 0.0).then_some(Self { patch, normal, variance, eye_height })
    }

    /// The scale that puts the eye at standing height, from the patch's offset at a scale of 1.
    pub fn scale(&self, offset: Vec3) -> f32 {
        libm::logf(-self.eye_height / offset.dot(self.normal))
    }

    /// From 0 to 1, for an eye at standing height.
    pub fn fit(&self, offset: Vec3) -> f32 {
        trust(self.wish(offset).0, 9.0 * self.variance)
    }

    /// Above 0 for an eye at less than half of that. Floors may be far below the feet, but are seldom far above them.
    pub fn sinking(&self, offset: Vec3) -> f32 {
        (self.wish(offset).0 * 2.0 / self.eye_height - 1.0).max(0.0)
    }

    /// The error in the eye's height, and its weight.
    pub fn wish(&self, offset: Vec3) -> (f32, f32) {
        let error = offset.dot(self.normal) + self.eye_height;
        (error, trust(error, 4.0 * self.variance) / self.variance)
    }
}
