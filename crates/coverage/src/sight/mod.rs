//! Whether an eye sees a sample.

mod floors;
mod shadows;

use crate::{Sample, geometry::Triangle};
use glam::Vec3;
use mapscope_nav::{AreaIndex, NavMesh};
use mapscope_world::{
    Aabb, Body, Collision, Contents, Filter, SurfaceId, Sweep,
    collision::{CollisionBuilder, Matter, Traits},
};
use std::sync::Arc;

pub(crate) use floors::area_under;
pub(crate) use shadows::Shadows;

pub(crate) const NEAREST: f32 = 16.0;
pub const FURTHEST: f32 = 2048.0;
const COS_85_DEGREES: f32 = 0.087_155_74;

impl Sample {
    /// Whether an eye is in range and not too far off the normal.
    #[inline]
    pub fn faces(&self, eye: Vec3) -> bool {
        let to_eye = eye - self.point;
        let (ahead, squared) = (to_eye.dot(self.normal), to_eye.length_squared());
        ahead > 0.0
            && (NEAREST * NEAREST..=FURTHEST * FURTHEST).contains(&squared)
            && ahead * ahead >= COS_85_DEGREES * COS_85_DEGREES * squared
    }
}

/// Whether any two points of these boxes may be in range of each other.
#[inline]
pub(crate) fn in_range(a: Aabb, b: Aabb) -> bool {
    (a.min - b.max).max(b.min - a.max).max(Vec3::ZERO).length_squared() <= FURTHEST * FURTHEST + 1.0
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Eye {
    pub point: Vec3,
    /// Where sight is a walk across floors, the one it starts on.
    area: Option<AreaIndex>,
}

#[derive(Debug)]
pub(crate) enum Sight {
    Traced { collision: Collision, blockers: Vec<Triangle> },
    Floors(Arc<NavMesh>),
}

impl Sight {
    pub fn traced(blockers: Vec<Triangle>) -> Self {
        let mut builder = CollisionBuilder::default();
        for (index, &corners) in (0..).zip(&blockers) {
            let matter = Matter { body: Body::Terrain(index), contents: Contents::SOLID, traits: Traits::TWO_SIDED };
            builder.triangle(corners, SurfaceId::default(), matter);
        }
        Self::Traced { collision: builder.build(), blockers }
    }

    pub fn eye(&self, point: Vec3) -> Eye {
        match self {
            Self::Traced { .. } => Eye { point, area: None },
            Self::Floors(nav) => Eye { point, area: area_under(nav, point) },
        }
    }

    /// Whether nothing is between an eye and a point. `shadows` are cast from one of the two, and gain any blocker.
    #[inline]
    pub fn is_clear(&self, eye: &Eye, point: Vec3, shadows: &mut Shadows) -> bool {
        match self {
            Self::Traced { collision, blockers } => {
                let blocker = collision.blocker(&Sweep::ray(eye.point, point), 1.0, Filter::EVERYTHING);
                if let Some(Body::Terrain(index)) = blocker.map(|blocker| collision.matter(blocker).body) {
                    shadows.cast(blockers[index as usize]);
                }
                blocker.is_none()
            }
            Self::Floors(nav) => eye.area.is_some_and(|area| floors::walks_straight(nav, area, eye.point, point)),
        }
    }

    /// The same test between two samples.
    pub fn joins(&self, from: Vec3, to: Vec3) -> bool {
        match self {
            Self::Traced { collision, .. } => collision.is_clear(from, to, Filter::EVERYTHING),
            Self::Floors(_) => self.is_clear(&self.eye(from), to, &mut Shadows::new(from)),
        }
    }

    /// Where a segment first meets a triangle.
    pub fn first_hit(&self, from: Vec3, to: Vec3) -> Option<Vec3> {
        let Self::Traced { collision, .. } = self else { return None };
        let trace = collision.ray(from, to, Filter::EVERYTHING);
        trace.hit.map(|_| from.lerp(to, trace.fraction))
    }
}
