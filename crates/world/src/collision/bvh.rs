//! The eight-wide hierarchy: `obvhs` builds a binary tree, which is folded into wide nodes.

use super::{ObstacleId, Sweep, lanes, safe_inverse};
use crate::{Aabb, Contents};
use fearless_simd::{f32x8, prelude::*, u32x8};
use obvhs::{BvhBuildParams, bvh2::Bvh2};

/// Added around every obstacle, to cover the sweep's gap and rounding.
pub(super) const PADDING: f32 = 0.25;
/// Below this depth a subtree is split evenly instead, which keeps the whole within [`MAX_DEPTH`].
const FOLD_DEPTH: usize = 12;
const MAX_DEPTH: usize = 24;

#[derive(Debug, Clone)]
#[repr(C, align(64))]
struct Node {
    /// Minimum x, y, z, then maximum x, y, z.
    bounds: [[f32; 8]; 6],
    /// All contents at or under each lane. A spare lane has none.
    contents: [u32; 8],
    /// A node, or an obstacle with the top bit set.
    children: [u32; 8],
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
        let (mut index, mut wanted) = (0, 0xFF);
        loop {
            let node = &self.nodes[index as usize];
            macro_rules! slab {
                ($side:expr, $origin:expr, $inverse:expr) => {
                    (f32x8::load_array_ref(simd, &node.bounds[$side]) - $origin) * $inverse
                };
            }
            let enter = slab!(near_x, front.x, inverse.x)
                .max(slab!(near_y, front.y, inverse.y))
                .max(slab!(near_z, front.z, inverse.z).max(0.0));
            let leave = slab!(far_x, back.x, inverse.x)
                .min(slab!(far_y, back.y, inverse.y))
                .min(slab!(far_z, back.z, inverse.z).min(limit));
            let foreign = (u32x8::load_array_ref(simd, &node.contents) & contents.bits()).simd_eq(0).to_bitmask();
            let touched = (enter.simd_le(leave).to_bitmask() & !foreign) as u32 & wanted;
            let obstacles = u32x8::load_array_ref(simd, &node.children).simd_ge(OBSTACLE_BIT).to_bitmask() as u32;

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
                let first = inner.trailing_zeros() as usize & 7;
                let lane = match order {
                    Order::Any => first,
                    Order::NearestFirst => lanes(inner & (inner - 1))
                        .fold(first, |best, lane| if enter[lane] < enter[best] { lane } else { best }),
                };
                let rest = inner & !(1 << lane);
                stack[depth] = (index, rest);
                depth += usize::from(rest != 0);
                (index, wanted) = (node.children[lane], 0xFF);
            } else if depth == 0 {
                return None;
            } else if order == Order::NearestFirst {
                // The limit has probably shrunk, so the parent's other lanes are tested afresh.
                depth -= 1;
                (index, wanted) = stack[depth];
            } else {
                let (parent, rest) = &mut stack[depth - 1];
                index = self.nodes[*parent as usize].children[rest.trailing_zeros() as usize & 7];
                *rest &= *rest - 1;
                depth -= usize::from(*rest == 0);
            }
        }
    }

    pub fn build(items: &[(Contents, Aabb)]) -> Self {
        let boxes: Vec<_> =
            items.iter().map(|(_, bounds)| obvhs::aabb::Aabb::new(bounds.min.into(), bounds.max.into())).collect();
        let mut folder = Folder { items, binary: Bvh2::default(), nodes: Vec::new() };
        if items.len() <= 8 {
            folder.split_evenly(&(0..items.len() as u32).collect::<Vec<_>>());
        } else {
            let parameters = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::fast_build() };
            folder.binary = obvhs::bvh2::builder::build_bvh2(&boxes, parameters, &mut Default::default());
            folder.fold(0, 0);
        }
        Self { nodes: folder.nodes }
    }
}

/// One lane of a node under construction.
#[derive(Clone, Copy, Default)]
struct Lane {
    child: u32,
    contents: Contents,
    bounds: Aabb,
}

struct Folder<'a> {
    items: &'a [(Contents, Aabb)],
    binary: Bvh2,
    nodes: Vec<Node>,
}

impl Folder<'_> {
    fn fold(&mut self, root: usize, depth: usize) -> Lane {
        if self.binary.nodes[root].is_leaf() || depth == FOLD_DEPTH {
            return self.lane_for(&self.items_under(root));
        }
        // Open the largest inner node until the lanes are full.
        let mut members = vec![root];
        let area = |node: usize| self.binary.nodes[node].aabb().half_area();
        while members.len() < 8 {
            let inner = (0..members.len()).filter(|&member| !self.binary.nodes[members[member]].is_leaf());
            let Some(largest) = inner.max_by(|&a, &b| area(members[a]).total_cmp(&area(members[b]))) else { break };
            let first_child = self.binary.nodes[members.swap_remove(largest)].first_index as usize;
            members.extend([first_child, first_child + 1]);
        }
        // Large things first: a ray that takes any blocker finds one sooner.
        members.sort_by(|&a, &b| area(b).total_cmp(&area(a)));
        self.add_node(members, |folder, member| folder.fold(member, depth + 1))
    }

    fn items_under(&self, root: usize) -> Vec<u32> {
        let (mut items, mut pending) = (Vec::new(), vec![root]);
        while let Some(node) = pending.pop().map(|node| &self.binary.nodes[node]) {
            let first = node.first_index as usize;
            items.extend(self.binary.primitive_indices.iter().skip(first).take(node.prim_count as usize));
            pending.extend((!node.is_leaf()).then_some([first, first + 1]).into_iter().flatten());
        }
        items
    }

    fn lane_for(&mut self, items: &[u32]) -> Lane {
        let &[item] = items else { return self.split_evenly(items) };
        let (contents, bounds) = self.items[item as usize];
        Lane { child: item | OBSTACLE_BIT, contents, bounds: bounds.grown(PADDING) }
    }

    fn split_evenly(&mut self, items: &[u32]) -> Lane {
        self.add_node(items.chunks(items.len().div_ceil(8).max(1)), Self::lane_for)
    }

    fn add_node<T>(&mut self, members: impl IntoIterator<Item = T>, lane: impl Fn(&mut Self, T) -> Lane) -> Lane {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: [[0.0; 8]; 6], contents: [0; 8], children: [0; 8] });
        let mut whole = Lane { child: index as u32, ..Lane::default() };
        for (position, member) in members.into_iter().enumerate() {
            let Lane { child, contents, bounds } = lane(self, member);
            let node = &mut self.nodes[index];
            for axis in 0..3 {
                (node.bounds[axis][position], node.bounds[axis + 3][position]) = (bounds.min[axis], bounds.max[axis]);
            }
            (node.contents[position], node.children[position]) = (contents.bits(), child);
            (whole.contents, whole.bounds) = (whole.contents | contents, whole.bounds.union(bounds));
        }
        whole
    }
}
