//! A byte for each voxel around one keyframe's rays, so that walking them needs no hashing.

use super::{ends::End, voxel_set::Bits};
use crate::{Facing, Voxel};
use fearless_simd::{Simd, f32x16, i32x16, prelude::*};
use glam::{IVec3, Vec3};

/// What a ray leaves. The other bits mark ends and their facings, until the rays overwrite them.
const CROSSED: u8 = 1;
const END: u8 = 1 << 1;

#[derive(Debug, Default)]
pub(super) struct Slate {
    first_brick: IVec3,
    bricks: IVec3,
    strides: IVec3,
    bytes: Vec<u8>,
}

impl Slate {
    /// Wipes it, and makes it hold these voxels.
    pub fn fit(&mut self, eye: Voxel, ends: &[End]) {
        let (min, max) =
            ends.iter().fold((eye.0, eye.0), |(min, max), end| (min.min(end.voxel.0), max.max(end.voxel.0)));
        self.first_brick = Voxel(min).brick();
        self.bricks = Voxel(max).brick() - self.first_brick + 1;
        self.strides = IVec3::new(1, 8 * self.bricks.x, 64 * self.bricks.x * self.bricks.y);
        self.bytes.clear();
        self.bytes.resize(512 * self.bricks.element_product() as usize, 0);
    }

    #[inline(always)]
    fn index(&self, voxel: Voxel) -> i32 {
        (voxel.0 - self.first_brick * 8).dot(self.strides)
    }

    /// Whether an end is the first in its voxel, and its facing if it is the first with that.
    #[inline(always)]
    pub fn note(&mut self, end: &End) -> (bool, Option<Facing>) {
        let (index, facing) = (self.index(end.voxel) as usize, end.facing.map_or(0, |facing| 4 << facing as u8));
        let before = self.bytes[index];
        self.bytes[index] |= END | facing;
        (before & END == 0, end.facing.filter(|_| before & facing == 0))
    }

    /// Marks every voxel that the segments from an eye to up to sixteen ends cross.
    #[inline(always)]
    pub fn walk<S: Simd>(&mut self, simd: S, eye: Vec3, ends: &[End], size: f32) {
        let (first, never) = (Voxel::at(eye, size), f32x16::splat(simd, f32::INFINITY));
        let (mut points, mut counts) = ([[0.0; 16]; 3], [[0; 16]; 3]);
        for (lane, end) in ends.iter().enumerate().take(16) {
            for axis in 0..3 {
                (points[axis][lane], counts[axis][lane]) = (end.point[axis], end.voxel.0[axis] - first.0[axis]);
            }
        }
        // For each axis: the share of the way at the next border, and between borders; the borders left; the step.
        let zero = i32x16::splat(simd, 0);
        let (mut next, mut stride, mut left, mut step) = ([never; 3], [never; 3], [zero; 3], [zero; 3]);
        for axis in 0..3 {
            let (count, along) =
                (i32x16::load_array(simd, counts[axis]), f32x16::load_array(simd, points[axis]) - eye[axis]);
            let border = |offset: i32| f32x16::splat(simd, (first.0[axis] + offset) as f32 * size - eye[axis]);
            let (rises, offset) = (count.simd_gt(0), i32x16::splat(simd, self.strides[axis]));
            next[axis] = count.simd_eq(0).select(never, rises.select(border(1), border(0)) / along);
            stride[axis] = (f32x16::splat(simd, size) / along).abs();
            (left[axis], step[axis]) = (count.abs(), rises.select(offset, zero - offset));
        }
        let mut index = i32x16::splat(simd, self.index(first));
        let bytes = &mut self.bytes[..];
        bytes[index[0] as usize] = CROSSED;
        for _ in 0..(left[0] + left[1] + left[2]).reduce_max() {
            let takes_z = next[2].simd_lt(next[0].min(next[1]));
            let takes_y = !takes_z & next[1].simd_lt(next[0]);
            let takes = [!takes_z & !takes_y & left[0].simd_gt(0), takes_y, takes_z];
            for axis in 0..3 {
                index = takes[axis].select(index + step[axis], index);
                let further = left[axis].simd_eq(1).select(never, next[axis] + stride[axis]);
                next[axis] = takes[axis].select(further, next[axis]);
                left[axis] = takes[axis].select(left[axis] - 1, left[axis]);
            }
            for index in index.to_array() {
                bytes[index as u32 as usize] = CROSSED;
            }
        }
    }

    /// Each brick that a ray has crossed. All ends must have been walked to.
    #[inline(always)]
    pub fn crossed(&self, mut each: impl FnMut(IVec3, Bits)) {
        /// Multiplying by this gathers the lowest bit of each byte in the highest byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let (rows, _) = self.bytes.as_chunks::<8>();
        let (per_row, per_layer) = (self.bricks.x as usize, self.strides.z as usize / 8);
        for (y, z) in (0..self.bricks.z).flat_map(|z| (0..self.bricks.y).map(move |y| (y, z))) {
            for x in 0..self.bricks.x {
                let brick = self.first_brick + IVec3::new(x, y, z);
                let first = self.index(Voxel(brick * 8)) as usize / 8;
                let mut bits = [0; 8];
                for (layer, word) in bits.iter_mut().enumerate() {
                    let rows = &rows[first + layer * per_layer..][..7 * per_row + 1];
                    for row in 0..8 {
                        *word |= (u64::from_le_bytes(rows[row * per_row]).wrapping_mul(GATHER) >> 56) << (8 * row);
                    }
                }
                if bits != [0; 8] {
                    each(brick, bits);
                }
            }
        }
    }
}
