use super::{
    Collision, Filter, ObstacleId, Sweep, Trace,
    bvh::{Order, PADDING},
};
use crate::{Aabb, Contents};
use fearless_simd::{Simd, dispatch};
use glam::{Vec3, Vec3A};

/// An [`Aabb`] in vector registers.
#[derive(Debug, Clone, Copy)]
struct Extent {
    min: Vec3A,
    max: Vec3A,
}

impl Extent {
    #[inline(always)]
    fn of(sweep: &Sweep) -> Self {
        let (start, end, half) = (Vec3A::from(sweep.start), Vec3A::from(sweep.end), Vec3A::from(sweep.half));
        Self { min: start.min(end) - half, max: start.max(end) + half }
    }

    #[inline(always)]
    fn encloses(&self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline(always)]
    fn touches(&self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}

impl From<Aabb> for Extent {
    #[inline(always)]
    fn from(bounds: Aabb) -> Self {
        Self { min: bounds.min.into(), max: bounds.max.into() }
    }
}

/// The obstacles around a mover, so that its many short sweeps skip the hierarchy.
///
/// Answers are always those of the [`Collision`] it was gathered from: a query outside the region falls back on it.
#[derive(Debug, Clone)]
pub struct Nearby {
    region: Extent,
    /// Those that reach up to the mover come first. Most sweeps are above all the others.
    obstacles: Vec<(Extent, Contents, ObstacleId)>,
    tall: usize,
    top_of_the_rest: f32,
    contents: Contents,
}

impl Default for Nearby {
    fn default() -> Self {
        let region = Aabb::EMPTY.into();
        Self { region, obstacles: Vec::new(), tall: 0, top_of_the_rest: 0.0, contents: Contents::empty() }
    }
}

impl Nearby {
    #[inline(always)]
    pub fn covers(&self, sweep: &Sweep) -> bool {
        self.region.encloses(Extent::of(sweep))
    }

    /// `contents` must include those of every later query. `underside` is the mover's height at present.
    pub fn gather(&mut self, collision: &Collision, region: Aabb, underside: f32, contents: Contents) {
        self.obstacles.clear();
        (self.region, self.tall) = (region.into(), 0);
        (self.top_of_the_rest, self.contents) = (f32::NEG_INFINITY, Contents::empty());
        let sweep = Sweep { start: region.centre(), end: region.centre(), half: region.size() * 0.5 };
        let mut note = |obstacle: ObstacleId| {
            let (matter, bounds) = collision.details[obstacle.index()];
            let (bounds, last) = (bounds.grown(PADDING), self.obstacles.len());
            self.obstacles.push((bounds.into(), matter.contents, obstacle));
            self.contents |= matter.contents;
            if bounds.max.z >= underside {
                self.obstacles.swap(self.tall, last);
                self.tall += 1;
            } else {
                self.top_of_the_rest = self.top_of_the_rest.max(bounds.max.z);
            }
            Some(1.0)
        };
        dispatch!(collision.level, simd => collision.bvh.visit(simd, &sweep, contents, 1.0, Order::Any, &mut note));
    }

    /// True only if a sweep is sure to meet nothing at all that was gathered.
    #[inline(always)]
    pub fn is_open(&self, sweep: &Sweep) -> bool {
        let extent = Extent::of(sweep);
        self.region.encloses(extent) && !self.level_with(extent).iter().any(|(own, ..)| own.touches(extent))
    }

    pub fn trace(&self, collision: &Collision, sweep: &Sweep, filter: Filter) -> Trace {
        if !self.covers(sweep) {
            return collision.trace(sweep, filter);
        }
        dispatch!(collision.level, simd => self.trace_with(simd, collision, sweep, filter))
    }

    /// Whether a point is inside a brush.
    #[inline]
    pub fn contains(&self, collision: &Collision, point: Vec3, filter: Filter) -> bool {
        let sweep = Sweep::ray(point, point);
        (self.contents.intersects(filter.contents) || !self.covers(&sweep))
            && self.trace(collision, &sweep, filter).all_solid
    }

    #[inline(always)]
    fn level_with(&self, extent: Extent) -> &[(Extent, Contents, ObstacleId)] {
        if extent.min.z > self.top_of_the_rest { &self.obstacles[..self.tall] } else { &self.obstacles }
    }

    #[inline(always)]
    fn trace_with<S: Simd>(&self, simd: S, collision: &Collision, sweep: &Sweep, filter: Filter) -> Trace {
        let (mut trace, extent) = (Trace::CLEAR, Extent::of(sweep));
        for &(own, contents, obstacle) in self.level_with(extent) {
            if own.touches(extent) & contents.intersects(filter.contents) {
                let contact = collision.contact(simd, obstacle, sweep, filter);
                if !contact.falls_short_of(Aabb { min: own.min.into(), max: own.max.into() }, sweep) {
                    trace.merge(obstacle, contact);
                }
            }
        }
        trace
    }
}
