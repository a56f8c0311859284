//! A sweep against one triangle of a displacement or mesh.

use super::{Contact, EPSILON, Sweep};
use crate::{Aabb, Plane, SurfaceId};
use glam::Vec3;

#[derive(Debug)]
pub(super) struct Triangle {
    /// Clockwise, seen from the front.
    pub corners: [Vec3; 3],
    pub normal: Vec3,
    pub surface: SurfaceId,
}

impl Triangle {
    #[inline(always)]
    pub fn clip_ray(&self, ray: &Sweep, two_sided: bool) -> Contact {
        let [a, b, c] = [self.corners[0] - ray.start, self.corners[1] - ray.start, self.corners[2] - ray.start];
        let direction = ray.end - ray.start;
        let (before, approach) = (-self.normal.dot(a), -self.normal.dot(direction));
        let from_front = before >= 0.0 && approach > before;
        if !(from_front || two_sided && before <= 0.0 && approach < before) {
            return Contact::Miss;
        }
        // Two triangles get exactly opposite values for the edge they share, so no ray slips between them.
        let turns = Vec3::new(direction.dot(a.cross(b)), direction.dot(b.cross(c)), direction.dot(c.cross(a)));
        if turns.min_element() < 0.0 && turns.max_element() > 0.0 {
            return Contact::Miss;
        }
        let normal = if from_front { self.normal } else { -self.normal };
        Contact::Hit { fraction: before / approach, normal, surface: self.surface }
    }

    /// The engine treats the triangle as a solid with no back, so a box that already overlaps it passes through.
    pub fn clip_box(&self, sweep: &Sweep, two_sided: bool) -> Contact {
        let travel = self.normal.dot(sweep.end - sweep.start);
        let face = Plane::through(self.corners[0], if two_sided && travel > 0.0 { -self.normal } else { self.normal });
        let (before, after) = heights(face, sweep);
        if (!two_sided && travel > EPSILON) || (before > 0.0 && after > 0.0) {
            return Contact::Miss;
        }
        let (mut entry, mut exit, mut entered) = (f32::NEG_INFINITY, 1.0_f32, None);
        let mut may_hit = |plane: Plane| {
            let (before, after) = heights(plane, sweep);
            let crossing = |gap: f32| if before == after { 0.0 } else { (before + gap) / (before - after) };
            if before > 0.0 && after > 0.0 {
                return false;
            } else if before >= 0.0 && after <= 0.0 {
                if crossing(-EPSILON) > entry {
                    (entry, entered) = (crossing(-EPSILON), Some(plane.normal));
                }
            } else if before >= 0.0 || after >= 0.0 {
                exit = exit.min(crossing(EPSILON));
            }
            true
        };
        let back = Plane { normal: -face.normal, distance: -face.distance };
        let crossed = self.all_rim_planes(&mut may_hit) && may_hit(face) && (!two_sided || may_hit(back));
        match entered {
            Some(normal) if crossed && entry < exit + 0.001 => {
                Contact::Hit { fraction: entry.max(0.0), normal, surface: self.surface }
            }
            _ => Contact::Miss,
        }
    }

    pub fn overlaps(&self, standing: &Sweep) -> bool {
        let behind = |plane| heights(plane, standing).0 <= 0.0;
        [self.normal, -self.normal].into_iter().all(|normal| behind(Plane::through(self.corners[0], normal)))
            && self.all_rim_planes(behind)
    }

    /// Whether `test` holds for the planes of the bounding box and of the edges, in the order that settles ties.
    #[inline(always)]
    fn all_rim_planes(&self, mut test: impl FnMut(Plane) -> bool) -> bool {
        let box_planes = crate::convex::box_planes(Aabb::around(self.corners));
        if ![4, 5, 2, 3, 0, 1].into_iter().all(|side| test(box_planes[side])) {
            return false;
        }
        for axis in Vec3::AXES {
            for edge in 0..3 {
                let [from, to, opposite] = [0, 1, 2].map(|step| self.corners[(edge + step) % 3]);
                let normal = (to - from).cross(axis);
                let axial_or_zero = normal.cmpeq(Vec3::ZERO).bitmask().count_ones() >= 2;
                if axial_or_zero {
                    continue;
                }
                let normal = normal.normalize();
                let flip = normal.dot(opposite - from) > EPSILON;
                if !test(Plane::through(from, if flip { -normal } else { normal })) {
                    return false;
                }
            }
        }
        true
    }
}

/// How far in front of a plane the box is at the start and at the end.
#[inline(always)]
fn heights(plane: Plane, sweep: &Sweep) -> (f32, f32) {
    let distance = plane.distance + plane.normal.abs().dot(sweep.half);
    (plane.normal.dot(sweep.start) - distance, plane.normal.dot(sweep.end) - distance)
}
