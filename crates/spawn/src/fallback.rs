//! Asking the engine for a position once the bands have failed.

use crate::{
    Member,
    filters::{Judge, random_point},
};
use glam::Vec3;
use mapscope_map::Rng;
use rand::seq::IndexedRandom;

/// The engine's tries in each of a cycle's three attempts.
pub(crate) const TRIES: [usize; 3] = [7, 7, 12];
const MAX_EYE_DISTANCE: f32 = 2000.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Fallback {
    Hit(Vec3),
    Miss,
    TooFar(Vec3),
    Unsafe(Vec3),
}

impl Judge<'_> {
    pub fn fallback(&mut self, target: &Member, tries: usize, rng: &mut Rng) -> Fallback {
        match self.engine_position(target, tries, rng) {
            None => Fallback::Miss,
            Some(point) if self.team.eye_distance(point) > MAX_EYE_DISTANCE => Fallback::TooFar(point),
            Some(point) if self.check_spacing(point).and_then(|()| self.check_safety(point)).is_err() => {
                Fallback::Unsafe(point)
            }
            Some(point) => Fallback::Hit(point),
        }
    }

    /// Stand-in for the engine's sampler: the first hidden point, not too near, in random areas that reach the target.
    fn engine_position(&mut self, target: &Member, tries: usize, rng: &mut Rng) -> Option<Vec3> {
        let nav = &self.ground.map.nav;
        let areas =
            self.caches.fields.allowed_areas(nav, target.source()?, self.settings.field_cutoff(), self.settings.finale);
        let mut points = (0..tries).map_while(|_| areas.choose(rng).map(|&area| random_point(&nav[area], rng)));
        points.find(|&point| {
            self.team.feet_distance(point) >= self.settings.safety_range && self.seen_by(point).is_none()
        })
    }
}
