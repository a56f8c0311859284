//! The spaces behind the last few blockers. Most hidden points are in one, and need no ray.

use crate::geometry::Triangle;
use glam::{Mat4, Vec3, Vec4};
use mapscope_world::Aabb;

const KEPT: usize = 12;
/// Points this near a shadow's edge are left to the ray, so that shadows never change an answer.
const MARGIN: f32 = 0.25;

pub(crate) struct Shadows {
    apex: Vec3,
    /// Each row is a plane whose front is inside. The most recently useful comes first.
    shadows: [Mat4; KEPT],
    count: usize,
}

impl Shadows {
    pub fn new(apex: Vec3) -> Self {
        Self { apex, shadows: [Mat4::ZERO; KEPT], count: 0 }
    }

    #[inline]
    pub fn cast(&mut self, triangle: Triangle) {
        let [a, b, c] = triangle.map(|corner| corner - self.apex);
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let distance = normal.dot(a);
        if distance.abs() > MARGIN {
            let side = |from: Vec3, to: Vec3| from.cross(to - from).normalize_or_zero().extend(0.0);
            let planes = Mat4::from_cols(side(a, b), side(b, c), side(c, a), normal.extend(-distance));
            self.count = KEPT.min(self.count + 1);
            self.shadows.copy_within(..self.count - 1, 1);
            self.shadows[0] = planes.transpose() * distance.signum();
        }
    }

    #[inline]
    pub fn hide(&mut self, point: Vec3) -> bool {
        let offset = (point - self.apex).extend(1.0);
        self.any(|planes| *planes * offset)
    }

    #[inline]
    pub fn hide_box(&mut self, bounds: Aabb) -> bool {
        let (centre, half) = ((bounds.centre() - self.apex).extend(1.0), (bounds.size() * 0.5).extend(0.0));
        self.any(|planes| *planes * centre - planes.abs() * half)
    }

    #[inline]
    fn any(&mut self, depths: impl Fn(&Mat4) -> Vec4) -> bool {
        let found = self.shadows[..self.count].iter().position(|own| depths(own).cmpgt(Vec4::splat(MARGIN)).all());
        if let Some(place @ 1..) = found {
            self.shadows.swap(place, place / 2);
        }
        found.is_some()
    }
}
