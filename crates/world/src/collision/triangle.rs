//! A sweep against one triangle of a displacement or mesh.

use super::{Contact, EPSILON, Sweep};
use crate::{Aabb, Plane, SurfaceId};
use fearless_simd::{f32x4, f32x16, mask32x16, prelude::*};
use glam::Vec3;

/// The lanes of [`Planes`] that hold the bounding box, in the order that settles ties. The last lane holds the face.
const BOX_LANES: u64 = 0b0111_1000_1000_1000;
const FACE_LANE: u64 = 1 << 15;
const BOX_NORMALS: [[f32; 16]; 3] = [
    [0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., -1., 1., 0.],
    [0., 0., 0., 0., 0., 0., 0., 0., 0., 0., 0., -1., 1., 0., 0., 0.],
    [0., 0., 0., -1., 0., 0., 0., 1., 0., 0., 0., 0., 0., 0., 0., 0.],
];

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
    #[inline(always)]
    pub fn clip_box<S: Simd>(&self, simd: S, sweep: &Sweep, two_sided: bool) -> Contact {
        let travel = self.normal.dot(sweep.end - sweep.start);
        let face = Plane::through(self.corners[0], if two_sided && travel > 0.0 { -self.normal } else { self.normal });
        let (before, after) = heights(face, sweep);
        if (!two_sided && travel > EPSILON) || (before > 0.0 && after > 0.0) {
            return Contact::Miss;
        }
        let (mut entry, mut exit, mut entered) = (f32::NEG_INFINITY, 1.0_f32, None);
        let mut planes = self.planes(simd, face.normal);
        for _side in 0..1 + usize::from(two_sided) {
            let (before, after) = planes.heights(sweep);
            if (before.simd_gt(0.0) & after.simd_gt(0.0) & planes.in_use).any_true() {
                return Contact::Miss;
            }
            let enters = before.simd_ge(0.0) & after.simd_le(0.0) & planes.in_use;
            let leaves = (before.simd_ge(0.0) | after.simd_ge(0.0)) & !enters & planes.in_use;
            let gap = enters.select(f32x16::splat(simd, -EPSILON), f32x16::splat(simd, EPSILON));
            let crossings = before.simd_eq(after).select(f32x16::splat(simd, 0.0), (before + gap) / (before - after));
            let entries = enters.select(crossings, f32x16::splat(simd, f32::NEG_INFINITY));
            let latest = entries.reduce_max();
            if latest > entry {
                let tied = entries.simd_eq(latest).to_bitmask();
                let lane = if tied & BOX_LANES != 0 { tied & BOX_LANES } else { tied }.trailing_zeros() as usize % 16;
                let [x, y, z] = &planes.normals;
                (entry, entered) = (latest, Some(Vec3::new(x[lane], y[lane], z[lane])));
            }
            exit = exit.min(leaves.select(crossings, f32x16::splat(simd, 1.0)).reduce_min());
            planes = planes.back(simd);
        }
        match entered {
            Some(normal) if entry < exit + 0.001 => {
                Contact::Hit { fraction: entry.max(0.0), normal, surface: self.surface }
            }
            _ => Contact::Miss,
        }
    }

    #[inline(always)]
    pub fn overlaps<S: Simd>(&self, simd: S, standing: &Sweep) -> bool {
        let planes = self.planes(simd, self.normal);
        heights(Plane::through(self.corners[0], -self.normal), standing).0 <= 0.0
            && !(planes.heights(standing).0.simd_gt(0.0) & planes.in_use).any_true()
    }

    /// Each of the first three groups of four lanes has the three edges, crossed with one axis.
    #[inline(always)]
    fn planes<S: Simd>(&self, simd: S, face: Vec3) -> Planes<S> {
        let ([a, b, c], bounds) = (self.corners, Aabb::around(self.corners));
        let zero = f32x16::splat(simd, 0.0);
        macro_rules! each_axis {
            ($axis:ident => $value:expr) => {
                [
                    {
                        let $axis = 0;
                        $value
                    },
                    {
                        let $axis = 1;
                        $value
                    },
                    {
                        let $axis = 2;
                        $value
                    },
                ]
            };
        }
        macro_rules! corners {
            ($p:expr, $q:expr, $r:expr) => {
                each_axis!(axis => f32x16::block_splat(f32x4::load_array(simd, [$p[axis], $q[axis], $r[axis], a[axis]])))
            };
        }
        let (from, to, opposite) = (corners!(a, b, c), corners!(b, c, a), corners!(c, a, b));
        let edge = each_axis!(axis => to[axis] - from[axis]);
        let group = each_axis!(axis => mask32x16::from_bitmask(simd, 0b111 << (4 * axis)));
        let across = each_axis!(axis => {
            let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
            group[last].select(edge[next], group[next].select(-edge[last], zero))
        });
        // An edge along an axis adds nothing to the bounding box's planes.
        let set = each_axis!(axis => across[axis].simd_ne(0.0));
        let slanted = set[0] & set[1] | set[1] & set[2] | set[2] & set[0];
        let scale = f32x16::splat(simd, 1.0) / dot(across, across).sqrt();
        let across = each_axis!(axis => across[axis] * scale);
        let flip = dot(across, each_axis!(axis => opposite[axis] - from[axis])).simd_gt(EPSILON);

        let (is_box, is_face) = (mask32x16::from_bitmask(simd, BOX_LANES), mask32x16::from_bitmask(simd, FACE_LANE));
        let normals = each_axis!(axis => {
            let fixed = is_face.select(f32x16::splat(simd, face[axis]), f32x16::load_array(simd, BOX_NORMALS[axis]));
            slanted.select(flip.select(-across[axis], across[axis]), fixed)
        });
        let points = each_axis!(axis => {
            let (least, most) = (f32x16::splat(simd, bounds.min[axis]), f32x16::splat(simd, bounds.max[axis]));
            is_box.select(normals[axis].simd_gt(0.0).select(most, least), from[axis])
        });
        Planes { normals, distances: dot(normals, points), in_use: slanted | is_box | is_face }
    }
}

/// The planes of a triangle's bounding box, edges and face.
struct Planes<S: Simd> {
    normals: [f32x16<S>; 3],
    distances: f32x16<S>,
    in_use: mask32x16<S>,
}

impl<S: Simd> Planes<S> {
    /// [`heights`] for each.
    #[inline(always)]
    fn heights(&self, Sweep { start, end, half }: &Sweep) -> (f32x16<S>, f32x16<S>) {
        let [x, y, z] = self.normals;
        let distances = self.distances + (x.abs() * half.x + y.abs() * half.y + z.abs() * half.z);
        (x * start.x + y * start.y + z * start.z - distances, x * end.x + y * end.y + z * end.z - distances)
    }

    /// Only the face, turned round.
    #[inline(always)]
    fn back(self, simd: S) -> Self {
        let [x, y, z] = self.normals;
        Self { normals: [-x, -y, -z], distances: -self.distances, in_use: mask32x16::from_bitmask(simd, FACE_LANE) }
    }
}

#[inline(always)]
fn dot<S: Simd>(a: [f32x16<S>; 3], b: [f32x16<S>; 3]) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// How far in front of a plane the box is at the start and at the end.
#[inline(always)]
fn heights(plane: Plane, sweep: &Sweep) -> (f32, f32) {
    let distance = plane.distance + plane.normal.abs().dot(sweep.half);
    (plane.normal.dot(sweep.start) - distance, plane.normal.dot(sweep.end) - distance)
}
