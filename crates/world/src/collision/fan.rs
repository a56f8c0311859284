//! Sixteen rays at once. Rays that run side by side mostly meet the same few walls, which are tried on all together.

use super::{Collision, Filter, ObstacleId, Shape, Sweep, brush::SideBlock, bvh::PADDING};
use fearless_simd::{Simd, dispatch, f32x16, prelude::*};
use std::ops::Range;

pub const FAN_RAYS: usize = 16;
/// A ray must go this deep into a suspect. One that only grazes it is left to the exact test.
const DEPTH: f32 = 0.125;

/// The last few things that stopped a ray. They only save work, and must always go with the same filter.
#[derive(Debug, Clone, Copy, Default)]
pub struct Suspects([Option<ObstacleId>; 2]);

/// Starts and ends, axis by axis.
#[derive(Default)]
struct Fan {
    starts: [[f32; FAN_RAYS]; 3],
    ends: [[f32; FAN_RAYS]; 3],
}

impl Fan {
    #[inline(always)]
    fn new(count: usize, ray: impl Fn(usize) -> Sweep) -> Self {
        let mut fan = Self::default();
        for lane in 0..count.min(FAN_RAYS) {
            let Sweep { start, end, .. } = ray(lane);
            (0..3).for_each(|axis| (fan.starts[axis][lane], fan.ends[axis][lane]) = (start[axis], end[axis]));
        }
        fan
    }

    /// A bit for each ray that starts outside a convex solid and is deep inside it before `limit`.
    #[inline(always)]
    fn piercing<S: Simd>(&self, simd: S, blocks: &[SideBlock], limit: f32) -> u32 {
        let (mut entry, mut exit) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, limit));
        let mut outermost = f32x16::splat(simd, 0.0);
        for block in blocks {
            for plane in block.real_planes() {
                macro_rules! height {
                    ($points:expr) => {
                        f32x16::load_array_ref(simd, &$points[0]) * plane.normal.x
                            + f32x16::load_array_ref(simd, &$points[1]) * plane.normal.y
                            + f32x16::load_array_ref(simd, &$points[2]) * plane.normal.z
                            - (plane.distance - DEPTH)
                    };
                }
                let (before, after) = (height!(self.starts), height!(self.ends));
                let (approach, crossing) = (before - after, before / (before - after));
                // A ray that runs along a plane and outside it gets an infinite entry.
                entry = (approach.simd_ge(0.0) & before.simd_gt(0.0)).select(entry.max(crossing), entry);
                exit = approach.simd_lt(0.0).select(exit.min(crossing), exit);
                outermost = outermost.max(before);
            }
        }
        (entry.simd_lt(exit) & outermost.simd_gt(2.0 * DEPTH)).to_bitmask() as u32
    }
}

impl Collision {
    /// The first of up to [`FAN_RAYS`] numbered rays that nothing stops before `limit` of the way.
    #[inline]
    pub fn first_clear(
        &self,
        count: usize,
        ray: impl Fn(usize) -> Sweep,
        limit: f32,
        filter: Filter,
        suspects: &mut Suspects,
    ) -> Option<usize> {
        assert!(count <= FAN_RAYS);
        let (mut pending, mut fan) = ((1_u32 << count) - 1, None);
        while pending != 0 {
            let lane = pending.trailing_zeros() as usize;
            let Some(blocker) = self.suspected_blocker(&ray(lane), limit, filter, suspects) else { return Some(lane) };
            pending &= pending - 1;
            // A triangle is too small to be worth trying on all.
            if let Shape::Convex(blocks) = &self.obstacles[blocker.index()].shape {
                pending &= !self.piercing(fan.get_or_insert_with(|| Fan::new(count, &ray)), blocks.clone(), limit);
            }
        }
        None
    }

    fn piercing(&self, fan: &Fan, blocks: Range<u32>, limit: f32) -> u32 {
        let blocks = &self.blocks[blocks.start as usize..blocks.end as usize];
        dispatch!(self.level, simd => fan.piercing(simd, blocks, limit))
    }

    fn suspected_blocker(
        &self,
        ray: &Sweep,
        limit: f32,
        filter: Filter,
        suspects: &mut Suspects,
    ) -> Option<ObstacleId> {
        dispatch!(self.level, simd => self.suspected_blocker_with(simd, ray, limit, filter, suspects))
    }

    #[inline(always)]
    fn suspected_blocker_with<S: Simd>(
        &self,
        simd: S,
        ray: &Sweep,
        limit: f32,
        filter: Filter,
        Suspects(suspects): &mut Suspects,
    ) -> Option<ObstacleId> {
        for place in 0..suspects.len() {
            let Some(suspect) = suspects[place] else { break };
            let contact = self.contact(simd, suspect, ray, filter);
            if contact.stops_before(limit) && !contact.falls_short_of(self.bounds_of(suspect).grown(PADDING), ray) {
                suspects.swap(0, place);
                return Some(suspect);
            }
        }
        let blocker = self.blocker_with(simd, ray, limit, filter)?;
        *suspects = [Some(blocker), suspects[0]];
        Some(blocker)
    }
}
