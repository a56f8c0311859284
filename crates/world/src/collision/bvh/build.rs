//! `obvhs` builds a binary tree, which is folded into the wide nodes that a ray is least likely to enter.

use super::{Bvh, MAX_DEPTH, Node, OBSTACLE_BIT, PADDING, WIDTH};
use crate::{Aabb, Contents};
use obvhs::{BvhBuildParams, bvh2::Bvh2};

/// Below this depth a subtree is split evenly instead. Eight more levels hold any number of obstacles.
const FOLD_DEPTH: usize = MAX_DEPTH - 8;

impl Bvh {
    pub fn build(items: &[(Contents, Aabb)]) -> Self {
        let mut folder = Folder { items, binary: Bvh2::default(), plans: Vec::new(), nodes: Vec::new() };
        if items.len() <= WIDTH {
            folder.split_evenly(&(0..items.len() as u32).collect::<Vec<_>>());
        } else {
            let boxes: Vec<_> =
                items.iter().map(|(_, own)| obvhs::aabb::Aabb::new(own.min.into(), own.max.into())).collect();
            let parameters = BvhBuildParams { max_prims_per_leaf: 1, ..BvhBuildParams::medium_build() };
            folder.binary = obvhs::bvh2::builder::build_bvh2(&boxes, parameters, &mut Default::default());
            folder.plans = plan(&folder.binary);
            folder.fold(0, 0);
        }
        Self { nodes: folder.nodes }
    }
}

/// For each number of lanes, less one, that a subtree may take up: how many its first child should have. With none, it
/// is a wide node of its own.
type Plan = [u8; WIDTH];

/// Finds the plans under which the wide nodes have the least surface area in all.
fn plan(binary: &Bvh2) -> Vec<Plan> {
    let mut plans = vec![[0; WIDTH]; binary.nodes.len()];
    // The least area by the number of lanes, less one, for each finished subtree; and how many lanes it can fill.
    let mut finished: Vec<([f32; WIDTH], usize)> = Vec::new();
    let mut pending = vec![(0, false)];
    while let Some((index, has_children)) = pending.pop() {
        let node = &binary.nodes[index];
        if node.is_leaf() {
            finished.push(([0.0; WIDTH], 1));
        } else if !has_children {
            let first = node.first_index as usize;
            pending.extend([(index, true), (first + 1, false), (first, false)]);
        } else if let (Some((second, second_leaves)), Some((first, first_leaves))) = (finished.pop(), finished.pop()) {
            let (mut areas, leaves) = ([0.0; WIDTH], WIDTH.min(first_leaves + second_leaves));
            for lanes in 2..=WIDTH {
                let area = |share: usize| first[share - 1] + second[lanes - share - 1];
                let shares = 2..lanes.min(first_leaves + 1);
                let best = shares.fold(1, |best, share| if area(share) < area(best) { share } else { best });
                (areas[lanes - 1], plans[index][lanes - 1]) = (area(best), best as u8);
            }
            let alone = node.aabb().half_area() + areas[WIDTH - 1];
            areas[0] = alone;
            for lanes in (2..WIDTH).filter(|&lanes| alone < areas[lanes - 1]).collect::<Vec<_>>() {
                (areas[lanes - 1], plans[index][lanes - 1]) = (alone, 0);
            }
            finished.push((areas, leaves));
        }
    }
    plans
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
    plans: Vec<Plan>,
    nodes: Vec<Node>,
}

impl Folder<'_> {
    fn fold(&mut self, root: usize, depth: usize) -> Lane {
        if self.binary.nodes[root].is_leaf() || depth == FOLD_DEPTH {
            return self.lane_for(&self.items_under(root));
        }
        let (mut members, mut pending) = (Vec::new(), vec![(root, WIDTH)]);
        while let Some((node, lanes)) = pending.pop() {
            let first = self.binary.nodes[node].first_index as usize;
            match usize::from(self.plans[node][lanes - 1]) {
                0 => members.push(node),
                share => pending.extend([(first, share), (first + 1, lanes - share)]),
            }
        }
        // Large things first: a ray that takes any blocker finds one sooner.
        let area = |node: usize| self.binary.nodes[node].aabb().half_area();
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
        self.add_node(items.chunks(items.len().div_ceil(WIDTH).max(1)), Self::lane_for)
    }

    fn add_node<T>(&mut self, members: impl IntoIterator<Item = T>, lane: impl Fn(&mut Self, T) -> Lane) -> Lane {
        let index = self.nodes.len();
        self.nodes.push(Node { bounds: [[0.0; WIDTH]; 6], contents: [0; WIDTH], children: [0; WIDTH] });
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
