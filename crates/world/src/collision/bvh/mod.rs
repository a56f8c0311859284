//! The sixteen-wide hierarchy, and the one walk through it.

mod build;

use super::{ObstacleId, Sweep, lanes, safe_inverse};
use crate::Contents;
use fearless_simd::{f32x16, prelude::*, u32x16};

/// Added around every obstacle, to cover the sweep's gap and rounding.
pub(super) const PADDING: f32 = 0.25;
const WIDTH: usize = 16;
const MAX_DEPTH: usize = 16;

#[derive(Debug, Clone)]
#[repr(C, align(64))]
struct Node {
    /// Minimum x, y, z, then maximum x, y, z.
    bounds: [[f32; WIDTH]; 6],
    /// All contents at or under each lane. A spare lane has none.
    contents: [u32; WIDTH],
    /// A node, or an obstacle with the top bit set.
    children: [u32; WIDTH],
}

const OBSTACLE_BIT: u32 = 1 << 31;

#[derive(Debug)]
pub(super) struct Bvh {
    nodes: Vec<Node>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    NearestFirst,
    Any,
}

impl Bvh {
    /// Calls `meet` for each obstacle whose bounds the sweep touches within `limit` of the way. `meet` returns the new
    /// limit, or `None` to stop at that obstacle, which is then returned.
    #[inline(always)]
    pub fn visit<S: Simd>(
        &self,
        simd: S,
        sweep: &Sweep,
        contents: Contents,
        mut limit: f32,
        order: Order,
        mut meet: impl FnMut(ObstacleId) -> Option<f32>,
    ) -> Option<ObstacleId> {
        let inverse = safe_inverse(sweep.end - sweep.start);
        let backwards = inverse.cmplt(glam::Vec3::ZERO);
        let lead = glam::Vec3::select(backwards, -sweep.half, sweep.half);
        let (front, back) = (sweep.start + lead, sweep.start - lead);
        let [near_x, near_y, near_z] = [0, 1, 2].map(|axis| if backwards.test(axis) { axis + 3 } else { axis });
        let [far_x, far_y, far_z] = [0, 1, 2].map(|axis| if backwards.test(axis) { axis } else { axis + 3 });

        // One entry a level: a node and those of its lanes that are still to be entered.
        let mut stack = [(0_u32, 0_u32); MAX_DEPTH];
        let mut depth = 0;
        let (mut index, mut wanted) = (0, u32::MAX);
        loop {
            let node = &self.nodes[index as usize];
            macro_rules! slab {
                ($side:expr, $origin:expr, $inverse:expr) => {
                    (f32x16::load_array_ref(simd, &node.bounds[$side]) - $origin) * $inverse
                };
            }
            let enter = slab!(near_x, front.x, inverse.x)
                .max(slab!(near_y, front.y, inverse.y))
                .max(slab!(near_z, front.z, inverse.z).max(0.0));
            let leave = slab!(far_x, back.x, inverse.x)
                .min(slab!(far_y, back.y, inverse.y))
                .min(slab!(far_z, back.z, inverse.z).min(limit));
            let foreign = (u32x16::load_array_ref(simd, &node.contents) & contents.bits()).simd_eq(0).to_bitmask();
            let touched = (enter.simd_le(leave).to_bitmask() & !foreign) as u32 & wanted;
            let obstacles = u32x16::load_array_ref(simd, &node.children).simd_ge(OBSTACLE_BIT).to_bitmask() as u32;

            let enter = enter.to_array();
            for lane in lanes(touched & obstacles) {
                if order == Order::Any || enter[lane] <= limit {
                    let obstacle = ObstacleId(node.children[lane] & !OBSTACLE_BIT);
                    let Some(nearer) = meet(obstacle) else { return Some(obstacle) };
                    limit = nearer;
                }
            }

            let inner = touched & !obstacles;
            if inner != 0 {
                let first = inner.trailing_zeros() as usize % WIDTH;
                let lane = match order {
                    Order::Any => first,
                    Order::NearestFirst => lanes(inner & (inner - 1))
                        .fold(first, |best, lane| if enter[lane] < enter[best] { lane } else { best }),
                };
                let rest = inner & !(1 << lane);
                stack[depth] = (index, rest);
                depth += usize::from(rest != 0);
                (index, wanted) = (node.children[lane], u32::MAX);
            } else if depth == 0 {
                return None;
            } else if order == Order::NearestFirst {
                // The limit has probably shrunk, so the parent's other lanes are tested afresh.
                depth -= 1;
                (index, wanted) = stack[depth];
            } else {
                let (parent, rest) = &mut stack[depth - 1];
                index = self.nodes[*parent as usize].children[rest.trailing_zeros() as usize % WIDTH];
                *rest &= *rest - 1;
                depth -= usize::from(*rest == 0);
            }
        }
    }
}
