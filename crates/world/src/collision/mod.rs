//! Rays and box sweeps against brushes and triangles, by the engine's clipping rules.

mod brush;
mod builder;
mod bvh;
mod fan;
mod filter;
mod nearby;
mod triangle;

pub use builder::{CollisionBuilder, ConvexSide, Matter};
pub use fan::{FAN_RAYS, Suspects};
pub use filter::{Filter, Traits};
pub use nearby::Nearby;

use crate::{Aabb, EntityId, SurfaceId};
use brush::SideBlock;
use bvh::{Bvh, Order};
use fearless_simd::{Level, Simd, dispatch};
use glam::Vec3;
use std::ops::Range;
use triangle::Triangle;

/// The gap that a sweep leaves in front of a surface.
pub const EPSILON: f32 = 1.0 / 32.0;

/// What an obstacle is part of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Body {
    /// A world brush, by its place in model 0.
    Brush(u32),
    /// A displacement or mesh, by its face's place in model 0.
    Terrain(u32),
    /// A static prop.
    Prop(u32),
    Entity(EntityId),
}

/// One brush, convex piece or triangle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObstacleId(u32);

impl ObstacleId {
    #[inline(always)]
    fn index(self) -> usize {
        self.0 as usize
    }
}

/// A box of half-size `half` whose centre moves from `start` to `end`. With no size it is a ray.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sweep {
    pub start: Vec3,
    pub end: Vec3,
    pub half: Vec3,
}

impl Sweep {
    #[inline]
    pub fn ray(start: Vec3, end: Vec3) -> Self {
        Self { start, end, half: Vec3::ZERO }
    }

    #[inline]
    pub fn at(&self, fraction: f32) -> Vec3 {
        self.start + (self.end - self.start) * fraction
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        Aabb::new(self.start, self.end).grown_by(self.half)
    }

    #[inline(always)]
    fn is_ray(&self) -> bool {
        self.half == Vec3::ZERO
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub obstacle: ObstacleId,
    /// Zero when the sweep is all-solid.
    pub normal: Vec3,
    pub surface: SurfaceId,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Trace {
    /// The share of the way travelled; 1 if nothing was hit.
    pub fraction: f32,
    pub hit: Option<Hit>,
    pub start_solid: bool,
    /// It began inside a brush and never left.
    pub all_solid: bool,
}

impl Trace {
    const CLEAR: Self = Self { fraction: 1.0, hit: None, start_solid: false, all_solid: false };

    /// Keeps the nearest contact. Ties go to the lowest obstacle, so the order of the visits does not matter.
    #[inline(always)]
    fn merge(&mut self, obstacle: ObstacleId, contact: Contact) {
        let (fraction, normal, surface) = match contact {
            Contact::Miss => return,
            Contact::Leaving => return self.start_solid = true,
            Contact::Buried(surface) => {
                (self.start_solid, self.all_solid) = (true, true);
                (0.0, Vec3::ZERO, surface)
            }
            Contact::Hit { fraction, normal, surface } => (fraction, normal, surface),
        };
        let wins_tie = fraction == self.fraction && self.hit.is_some_and(|hit| obstacle < hit.obstacle);
        if fraction < self.fraction || wins_tie {
            (self.fraction, self.hit) = (fraction, Some(Hit { obstacle, normal, surface }));
        }
    }
}

/// What one obstacle does to a sweep.
#[derive(Clone, Copy)]
enum Contact {
    Miss,
    /// It starts inside and gets out.
    Leaving,
    Buried(SurfaceId),
    Hit {
        fraction: f32,
        normal: Vec3,
        surface: SurfaceId,
    },
}

impl Contact {
    /// The hierarchy's own test, for obstacles found some other way: the gap kept in front of a sharp wedge reaches
    /// past its padded `bounds`, and must not count there.
    #[inline(always)]
    fn falls_short_of(self, bounds: Aabb, sweep: &Sweep) -> bool {
        let (Self::Hit { fraction, .. }, reach) = (self, bounds.grown_by(sweep.half)) else { return false };
        !reach.contains(sweep.at(fraction)) && reach.entry(sweep.start, sweep.end).is_none()
    }

    #[inline(always)]
    fn stops_before(self, limit: f32) -> bool {
        match self {
            Self::Miss | Self::Leaving => false,
            Self::Buried(_) => true,
            Self::Hit { fraction, .. } => fraction < limit,
        }
    }
}

#[derive(Debug)]
enum Shape {
    Convex(Range<u32>),
    Triangle(Triangle),
}

#[derive(Debug)]
struct Obstacle {
    shape: Shape,
    traits: Traits,
}

/// Obstacles in a sixteen-wide bounding volume hierarchy. The vector instructions are chosen at run time.
#[derive(Debug)]
pub struct Collision {
    level: Level,
    bvh: Bvh,
    obstacles: Vec<Obstacle>,
    blocks: Vec<SideBlock>,
    /// What only explanations and [`Nearby`] need, kept apart from what every trace reads.
    details: Vec<(Matter, Aabb)>,
}

impl Collision {
    /// Where a ray or a moving box is stopped.
    pub fn trace(&self, sweep: &Sweep, filter: Filter) -> Trace {
        dispatch!(self.level, simd => self.trace_with(simd, sweep, filter))
    }

    pub fn ray(&self, start: Vec3, end: Vec3, filter: Filter) -> Trace {
        self.trace(&Sweep::ray(start, end), filter)
    }

    /// Anything that stops a sweep before `limit` of the way. Faster than [`Self::trace`], since any will do.
    pub fn blocker(&self, sweep: &Sweep, limit: f32, filter: Filter) -> Option<ObstacleId> {
        dispatch!(self.level, simd => self.blocker_with(simd, sweep, limit, filter))
    }

    pub fn is_clear(&self, start: Vec3, end: Vec3, filter: Filter) -> bool {
        self.blocker(&Sweep::ray(start, end), 1.0, filter).is_none()
    }

    /// Anything that a standing box touches. A box of no size is a point, which only brushes contain.
    pub fn overlap(&self, bounds: Aabb, filter: Filter) -> Option<ObstacleId> {
        let sweep = Sweep { start: bounds.centre(), end: bounds.centre(), half: bounds.size() * 0.5 };
        dispatch!(self.level, simd => self.overlap_with(simd, &sweep, filter))
    }

    pub fn matter(&self, obstacle: ObstacleId) -> Matter {
        self.details[obstacle.0 as usize].0
    }

    pub fn bounds_of(&self, obstacle: ObstacleId) -> Aabb {
        self.details[obstacle.0 as usize].1
    }

    pub fn obstacle_count(&self) -> usize {
        self.obstacles.len()
    }

    #[inline(always)]
    fn trace_with<S: Simd>(&self, simd: S, sweep: &Sweep, filter: Filter) -> Trace {
        let mut trace = Trace::CLEAR;
        self.bvh.visit(
            simd,
            sweep,
            filter.contents,
            1.0,
            Order::NearestFirst,
            #[inline(always)]
            |obstacle| {
                trace.merge(obstacle, self.contact(simd, obstacle, sweep, filter));
                Some(trace.fraction)
            },
        );
        trace
    }

    #[inline(always)]
    fn blocker_with<S: Simd>(&self, simd: S, sweep: &Sweep, limit: f32, filter: Filter) -> Option<ObstacleId> {
        self.bvh.visit(
            simd,
            sweep,
            filter.contents,
            limit,
            Order::Any,
            #[inline(always)]
            |obstacle| (!self.contact(simd, obstacle, sweep, filter).stops_before(limit)).then_some(limit),
        )
    }

    #[inline(always)]
    fn overlap_with<S: Simd>(&self, simd: S, sweep: &Sweep, filter: Filter) -> Option<ObstacleId> {
        self.bvh.visit(
            simd,
            sweep,
            filter.contents,
            1.0,
            Order::Any,
            #[inline(always)]
            |id| {
                let obstacle = &self.obstacles[id.0 as usize];
                let touches = match &obstacle.shape {
                    Shape::Convex(_) => matches!(self.contact(simd, id, sweep, filter), Contact::Buried(_)),
                    Shape::Triangle(triangle) => {
                        !sweep.is_ray() && !filter.skips(obstacle.traits, sweep) && triangle.overlaps(simd, sweep)
                    }
                };
                (!touches).then_some(1.0)
            },
        )
    }

    #[inline(always)]
    fn contact<S: Simd>(&self, simd: S, id: ObstacleId, sweep: &Sweep, filter: Filter) -> Contact {
        let obstacle = &self.obstacles[id.0 as usize];
        if filter.skips(obstacle.traits, sweep) {
            return Contact::Miss;
        }
        let two_sided = obstacle.traits.contains(Traits::TWO_SIDED);
        match &obstacle.shape {
            Shape::Convex(blocks) => brush::clip(simd, &self.blocks[blocks.start as usize..blocks.end as usize], sweep),
            Shape::Triangle(triangle) if sweep.is_ray() => triangle.clip_ray(sweep, two_sided),
            Shape::Triangle(triangle) => triangle.clip_box(simd, sweep, two_sided),
        }
    }
}

/// 1/x that stays finite, so that a slab test never multiplies zero by infinity.
#[inline(always)]
pub(crate) fn safe_inverse(vector: Vec3) -> Vec3 {
    vector.recip().clamp(Vec3::splat(-1e30), Vec3::splat(1e30))
}

/// The positions of a mask's set bits, lowest first.
#[inline(always)]
fn lanes(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then(|| mask.trailing_zeros() as usize % 16);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
