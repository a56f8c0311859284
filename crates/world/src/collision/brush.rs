//! A sweep against a convex solid, eight sides at a time.

use super::{Contact, ConvexSide, EPSILON, Sweep, lanes};
use crate::{Plane, SurfaceId};
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::Vec3;

#[derive(Debug, Clone)]
#[repr(align(32))]
pub(super) struct SideBlock {
    normals: [[f32; 8]; 3],
    distances: [f32; 8],
    surfaces: [SurfaceId; 8],
    /// A bit for each side that is not a bevel.
    real: u8,
}

impl SideBlock {
    pub fn new(sides: &[ConvexSide]) -> Self {
        // A spare lane has no normal and a positive distance, so every point is behind it.
        let mut block = Self { normals: [[0.0; 8]; 3], distances: [1.0; 8], surfaces: [sides[0].surface; 8], real: 0 };
        for (lane, side) in sides.iter().enumerate() {
            (0..3).for_each(|axis| block.normals[axis][lane] = side.plane.normal[axis]);
            block.distances[lane] = side.plane.distance;
            block.surfaces[lane] = side.surface;
            block.real |= u8::from(!side.bevel) << lane;
        }
        block
    }

    /// The sides that a ray meets.
    #[inline(always)]
    pub fn real_planes(&self) -> impl Iterator<Item = Plane> {
        let [x, y, z] = &self.normals;
        lanes(self.real.into())
            .map(|lane| lane % 8)
            .map(|lane| Plane { normal: Vec3::new(x[lane], y[lane], z[lane]), distance: self.distances[lane] })
    }
}

/// No step here fuses a multiply with an add, so every instruction set gives the same bits.
#[inline(always)]
pub(super) fn clip<S: Simd>(simd: S, blocks: &[SideBlock], sweep: &Sweep) -> Contact {
    let (mut entry, mut exit) = (f32::NEG_INFINITY, 1.0_f32);
    let mut entered = None;
    let mut leaves = false;
    let Sweep { start, end, half } = *sweep;
    for block in blocks {
        let x = f32x8::load_array_ref(simd, &block.normals[0]);
        let y = f32x8::load_array_ref(simd, &block.normals[1]);
        let z = f32x8::load_array_ref(simd, &block.normals[2]);
        let reach = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
        let distance = f32x8::load_array_ref(simd, &block.distances) + reach;
        let before = x * start.x + y * start.y + z * start.z - distance;
        let after = x * end.x + y * end.y + z * end.z - distance;

        let in_use = if sweep.is_ray() { u32::from(block.real) } else { 0xFF };
        let starts_out = before.simd_gt(0.0).to_bitmask() as u32 & in_use;
        let ends_out = after.simd_gt(0.0).to_bitmask() as u32 & in_use;
        if starts_out & ends_out != 0 {
            return Contact::Miss;
        }
        let gap = before.simd_gt(0.0).select(f32x8::splat(simd, -EPSILON), f32x8::splat(simd, EPSILON));
        let crossings = (before + gap) / (before - after);
        let among = |lanes: u32, otherwise: f32| {
            mask32x8::from_bitmask(simd, lanes.into()).select(crossings, f32x8::splat(simd, otherwise))
        };
        let (entries, exits) = (among(starts_out, f32::NEG_INFINITY), among(ends_out, 1.0));
        let latest = entries.reduce_max();
        if latest > entry {
            (entry, entered) =
                (latest, Some((block, entries.simd_eq(latest).to_bitmask().trailing_zeros() as usize % 8)));
        }
        exit = exit.min(exits.reduce_min());
        leaves |= ends_out != 0;
    }
    match entered {
        Some((block, lane)) if entry < exit => Contact::Hit {
            fraction: entry.max(0.0),
            normal: Vec3::from_array(block.normals.map(|axis| axis[lane])),
            surface: block.surfaces[lane],
        },
        Some(_) => Contact::Miss,
        None if leaves => Contact::Leaving,
        None => Contact::Buried(blocks[0].surfaces[0]),
    }
}
