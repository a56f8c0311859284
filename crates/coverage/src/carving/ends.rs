//! Where the rays of a depth image end, sixteen pixels at a time. Every instruction set gives the same bits.

use crate::{
    DepthImage, Facing, Pose, Voxel,
    sight::{FURTHEST, NEAREST},
};
use fearless_simd::{Simd, f32x16, i32x16, prelude::*};
use glam::{IVec3, Vec2, Vec3};

const WIDTH: usize = DepthImage::SIZE.x as usize;
const HEIGHT: usize = DepthImage::SIZE.y as usize;
/// Two steps between neighbouring pixels are on one surface if the cosine between them is above this.
const STRAIGHT: f32 = 0.9;
/// A key's lowest three bits are its facing, or one of these.
const NO_FACING: i32 = 6;
const NO_END: i32 = 7;

#[derive(Debug, Clone, Copy)]
pub(super) struct End {
    /// On a surface, it is one unit in front of it.
    pub point: Vec3,
    pub voxel: Voxel,
    /// There is none out of range, nor at a crease or a silhouette, where the neighbouring depths are on no one plane.
    pub facing: Option<Facing>,
}

type Vector<S> = [f32x16<S>; 3];

/// One row of points, with a spare place at each end.
#[derive(Clone, Copy)]
struct Row {
    points: [[f32; WIDTH + 2]; 3],
    /// 1 on a surface, 0 out of range, and -1 with no reading.
    states: [f32; WIDTH + 2],
}

impl Row {
    const EMPTY: Self = Self { points: [[0.0; WIDTH + 2]; 3], states: [-1.0; WIDTH + 2] };

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, at: usize) -> (Vector<S>, f32x16<S>) {
        let [x, y, z] = &self.points;
        ([load(simd, x, at), load(simd, y, at), load(simd, z, at)], load(simd, &self.states, at))
    }
}

/// Lists the ends in reading order, less most of those whose voxel and facing have come before.
#[inline(always)]
pub(super) fn find<S: Simd>(simd: S, pose: &Pose, image: &DepthImage, voxel: f32, ends: &mut Vec<End>) {
    let (frustum, up) = (pose.frustum(), pose.view.basis().z_axis);
    let place = |x: usize, y: usize| image.at((Vec2::new(x as f32, y as f32) + 0.5) / DepthImage::SIZE.as_vec2());
    let mut level_rays = [[0.0; WIDTH]; 3];
    for (x, ray) in (0..WIDTH).map(|x| frustum.ray(place(x, 0).0.with_y(0.5))).enumerate() {
        (0..3).for_each(|axis| level_rays[axis][x] = ray[axis]);
    }
    let (eye, origin) = (splat(simd, pose.eye), Voxel::at(pose.eye, voxel).0 - 256);
    let (mut rows, mut keys_above) = ([Row::EMPTY; 3], [NO_END; WIDTH]);
    for y in 0..=HEIGHT {
        let row = &mut rows[(y + 1) % 3];
        if y == HEIGHT {
            *row = Row::EMPTY;
        } else {
            let (depths, rise) = (image.row(y), splat(simd, up * ((1.0 - place(0, y).0.y * 2.0) * frustum.spread.y)));
            for x in (0..WIDTH).step_by(16) {
                let [forward, left, high] = &level_rays;
                let ray = add([load(simd, forward, x), load(simd, left, x), load(simd, high, x)], rise);
                let (depth, limit) = (load(simd, &depths, x), f32x16::splat(simd, FURTHEST) / dot(ray, ray).sqrt());
                let (has_reading, hits) = (depth.simd_gt(0.0), depth.simd_le(limit));
                let point = add(eye, scaled(ray, (has_reading & hits).select(depth, limit)));
                let [surface, air, none] = splat(simd, Vec3::new(1.0, 0.0, -1.0));
                has_reading.select(hits.select(surface, air), none).store_slice(&mut row.states[x + 1..][..16]);
                for (part, stored) in point.iter().zip(&mut row.points) {
                    part.store_slice(&mut stored[x + 1..][..16]);
                }
            }
        }
        if y == 0 {
            continue;
        }

        let (above, own, below) = (&rows[(y + 2) % 3], &rows[y % 3], &rows[(y + 1) % 3]);
        let mut keys_before = i32x16::splat(simd, NO_END);
        for x in (0..WIDTH).step_by(16) {
            let (point, state) = own.load(simd, x + 1);
            let (across, even_across) = tangent(own.load(simd, x), point, own.load(simd, x + 2));
            let (down, even_down) = tangent(above.load(simd, x + 1), point, below.load(simd, x + 1));
            let normal = cross(across, down);
            let scale = f32x16::splat(simd, 1.0) / dot(normal, normal).sqrt();
            let has_normal = even_across & even_down & state.simd_gt(0.0) & scale.is_finite();
            let normal = scaled(normal, scale.copysign(dot(normal, sub(eye, point))));
            let lifted = add(point, normal);
            let point = [
                has_normal.select(lifted[0], point[0]),
                has_normal.select(lifted[1], point[1]),
                has_normal.select(lifted[2], point[2]),
            ];

            let is_cell = has_normal & dot(sub(point, eye), sub(point, eye)).simd_ge(NEAREST * NEAREST);
            // Above the facing come nine bits for z and ten each for y and x. No voxel in range is 256 from the eye's.
            let index = |axis: usize| (point[axis] / voxel).floor().to_int::<i32x16<S>>() - origin[axis];
            let key = index(0) << 22_u32 | index(1) << 12_u32 | index(2) << 3_u32;
            let key = key | is_cell.select(facing(normal), i32x16::splat(simd, NO_FACING));
            let key = state.simd_ge(0.0).select(key, i32x16::splat(simd, NO_END));
            let repeats = key.simd_eq(keys_before.slide::<15>(key))
                | key.simd_eq(i32x16::from_slice(simd, &keys_above[x..][..16]))
                | key.simd_eq(NO_END);
            key.store_slice(&mut keys_above[x..][..16]);
            keys_before = key;

            let mut fresh = (!repeats).to_bitmask() as u16;
            while fresh != 0 {
                let lane = fresh.trailing_zeros() as usize;
                fresh &= fresh - 1;
                let key = keys_above[x + lane];
                ends.push(End {
                    point: Vec3::new(point[0][lane], point[1][lane], point[2][lane]),
                    voxel: Voxel(origin + (IVec3::new(key >> 22, key >> 12, key >> 3) & 511)),
                    facing: Facing::ALL.get((key & 7) as usize).copied(),
                });
            }
        }
    }
}

/// The direction of the surface through a point and its two neighbours, and whether there is one.
#[inline(always)]
fn tangent<S: Simd>(
    (first, first_state): (Vector<S>, f32x16<S>),
    point: Vector<S>,
    (last, last_state): (Vector<S>, f32x16<S>),
) -> (Vector<S>, fearless_simd::mask32x16<S>) {
    let (before, after) = (sub(point, first), sub(last, point));
    let along = dot(before, after);
    let is_straight = (along * along.abs()).simd_gt(dot(before, before) * dot(after, after) * (STRAIGHT * STRAIGHT));
    (add(before, after), is_straight & first_state.min(last_state).simd_gt(0.0))
}

/// Places in [`Facing::ALL`]: the largest part of each normal, with ties to z and then y.
#[inline(always)]
fn facing<S: Simd>([x, y, z]: Vector<S>) -> i32x16<S> {
    let number = |number: i32| i32x16::splat(x.simd, number);
    let (is_z, is_y) = (z.abs().simd_ge(x.abs().max(y.abs())), y.abs().simd_ge(x.abs()));
    let backwards = is_z.select(z, is_y.select(y, x)).simd_lt(0.0);
    is_z.select(number(4), is_y.select(number(2), number(0))) + backwards.select(number(1), number(0))
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], at: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[at..][..16])
}

#[inline(always)]
fn splat<S: Simd>(simd: S, vector: Vec3) -> Vector<S> {
    [f32x16::splat(simd, vector.x), f32x16::splat(simd, vector.y), f32x16::splat(simd, vector.z)]
}

#[inline(always)]
fn add<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

#[inline(always)]
fn sub<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn scaled<S: Simd>(a: Vector<S>, factor: f32x16<S>) -> Vector<S> {
    [a[0] * factor, a[1] * factor, a[2] * factor]
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn cross<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[1] * b[2] - b[1] * a[2], a[2] * b[0] - b[2] * a[0], a[0] * b[1] - b[0] * a[1]]
}
