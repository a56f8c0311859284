use super::{
    Collision, Contact, Filter, ObstacleId, Sweep, Trace,
    bvh::{Order, PADDING},
};
use crate::{Aabb, Contents};
use fearless_simd::{Simd, dispatch};
use glam::Vec3;

/// The obstacles around a mover, so that its many short sweeps skip the hierarchy.
///
/// Answers are always those of the [`Collision`] it was gathered from: a query outside the region falls back on it.
#[derive(Debug, Clone, Default)]
pub struct Nearby {
    region: Aabb,
    obstacles: Vec<(Aabb, Contents, ObstacleId)>,
}

impl Nearby {
    pub fn covers(&self, bounds: Aabb) -> bool {
        self.region.encloses(bounds)
    }

    /// `contents` must include those of every later query.
    pub fn gather(&mut self, collision: &Collision, region: Aabb, contents: Contents) {
        self.region = region;
        self.obstacles.clear();
        let sweep = Sweep { start: region.centre(), end: region.centre(), half: region.size() * 0.5 };
        let mut note = |obstacle| {
            let (matter, bounds) = collision.details[ObstacleId::index(obstacle)];
            self.obstacles.push((bounds.grown(PADDING), matter.contents, obstacle));
            Some(1.0)
        };
        dispatch!(collision.level, simd => collision.bvh.visit(simd, &sweep, contents, 1.0, Order::Any, &mut note));
    }

    #[inline]
    pub fn trace(&self, collision: &Collision, sweep: &Sweep, filter: Filter) -> Trace {
        let bounds = sweep.bounds();
        if !self.covers(bounds) {
            return collision.trace(sweep, filter);
        }
        let mut trace = Trace::CLEAR;
        for obstacle in self.touching(bounds, filter) {
            trace.merge(obstacle, collision.contact_anywhere(obstacle, sweep, filter));
        }
        trace
    }

    #[inline]
    pub fn contains(&self, collision: &Collision, point: Vec3, filter: Filter) -> bool {
        let bounds = Aabb { min: point, max: point };
        if !self.covers(bounds) {
            return collision.overlap(bounds, filter).is_some();
        }
        let buried = |obstacle| collision.contact_anywhere(obstacle, &Sweep::ray(point, point), filter);
        self.touching(bounds, filter).any(|obstacle| matches!(buried(obstacle), Contact::Buried(_)))
    }

    #[inline]
    fn touching(&self, bounds: Aabb, filter: Filter) -> impl Iterator<Item = ObstacleId> {
        let near =
            move |(own, contents, _): &&(Aabb, Contents, _)| own.touches(bounds) & contents.intersects(filter.contents);
        self.obstacles.iter().filter(near).map(|&(_, _, obstacle)| obstacle)
    }
}

impl ObstacleId {
    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Collision {
    fn contact_anywhere(&self, obstacle: ObstacleId, sweep: &Sweep, filter: Filter) -> Contact {
        #[inline(always)]
        fn with<S: Simd>(simd: S, own: &Collision, obstacle: ObstacleId, sweep: &Sweep, filter: Filter) -> Contact {
            match own.contact(simd, obstacle, sweep, filter) {
                Contact::Hit { .. } if !own.reaches(obstacle, sweep) => Contact::Miss,
                contact => contact,
            }
        }
        dispatch!(self.level, simd => with(simd, self, obstacle, sweep, filter))
    }
}
