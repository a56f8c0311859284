//! What is free, what is floor, and where the known ends: the open faces.

use super::voxel_set::{Bits, EVERY_ROW, VoxelSet, block, members};
use crate::{Cell, EYE_HEIGHT, Facing, Figures, Voxel};
use glam::{IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

const SIDES: [IVec3; 4] = [IVec3::X, IVec3::NEG_X, IVec3::Y, IVec3::NEG_Y];
/// The floor this near is never in the picture, so the trail stands in for it.
const UNDERFOOT: f32 = 128.0;

/// One brick's voxels with an open face, and how many faces those are.
#[derive(Debug, Default)]
struct Openings {
    voxels: Bits,
    faces: usize,
}

#[derive(Debug, Default)]
pub(super) struct Space {
    /// Crossed by a ray. Every ray crosses the voxel that it ends in.
    known: VoxelSet,
    /// A hit wins over free space.
    hit: VoxelSet,
    trodden: VoxelSet,
    /// The seen floors that connect to the trail, and those that do not yet.
    floors: VoxelSet,
    loose_floors: VoxelSet,
    /// Floors that have just been found to connect.
    joining: Vec<Voxel>,
    /// The voxels up to two above connected floors.
    headroom: VoxelSet,
    openings: FxHashMap<IVec3, Openings>,
    ever_open: VoxelSet,
    /// The bricks whose openings may be out of date.
    changed: FxHashSet<IVec3>,
    counts: Counts,
}

#[derive(Debug, Default)]
struct Counts {
    open_voxels: usize,
    ever_open_voxels: usize,
    open_faces: usize,
}

fn feet(eye: Vec3, size: f32) -> Voxel {
    Voxel::at(eye - Vec3::Z * (EYE_HEIGHT - 1.0), size)
}

impl Space {
    pub fn tread(&mut self, eye: Vec3, size: f32) {
        let (feet, reach) = (feet(eye, size), IVec3::splat((UNDERFOOT / size) as i32).with_z(1));
        block(feet, reach).for_each(|(brick, bits)| _ = self.trodden.insert_bits(brick, bits));
        self.loose_floors.take(feet, reach, &mut self.joining);
    }

    /// For a cell that has not been seen before.
    pub fn add_cell(&mut self, Cell { voxel, facing }: Cell) {
        if self.hit.insert(voxel) {
            self.changed.insert(voxel.brick());
        }
        if facing == Facing::Up {
            if self.trodden.contains(voxel) || self.floors.touches(voxel, IVec3::ONE) {
                self.joining.push(voxel);
            } else {
                self.loose_floors.insert(voxel);
            }
        }
    }

    pub fn add_crossed(&mut self, brick: IVec3, bits: Bits) {
        if self.known.insert_bits(brick, bits) > 0 {
            self.changed.extend(SIDES.map(|side| brick + side).into_iter().chain([brick]));
        }
    }

    /// Takes in all that was added. Returns the floor cells that came to be under an open face, or stopped being so.
    pub fn settle(&mut self) -> Vec<(Cell, bool)> {
        while let Some(floor) = self.joining.pop() {
            self.floors.insert(floor);
            self.loose_floors.take(floor, IVec3::ONE, &mut self.joining);
            for above in [1, 2].map(|z| floor.moved(IVec3::Z * z)) {
                self.changed.extend(self.headroom.insert(above).then_some(above.brick()));
            }
        }
        let mut bricks: Vec<_> = self.changed.drain().collect();
        bricks.sort_unstable_by_key(|brick| brick.to_array());
        let mut flipped = Vec::new();
        bricks.into_iter().for_each(|brick| self.count_openings(brick, &mut flipped));
        let floors = flipped.into_iter().flat_map(|voxel| [1, 2].map(|z| voxel.moved(IVec3::NEG_Z * z)));
        let shown = |voxel| (Cell { voxel, facing: Facing::Up }, self.is_under_frontier(voxel));
        floors.filter(|&floor| self.floors.contains(floor)).map(shown).collect()
    }

    fn count_openings(&mut self, brick: IVec3, flipped: &mut Vec<Voxel>) {
        let headroom = self.headroom.bits(brick);
        if headroom == Bits::default() {
            return;
        }
        let (known, hit) = (self.known.bits(brick), self.hit.bits(brick));
        let [east, west, north, south] = SIDES.map(|side| self.known.bits(brick + side));
        let mut now = Openings::default();
        for z in 0..8 {
            let (first, last) = (EVERY_ROW, EVERY_ROW << 7);
            let known_beside = [
                known[z] >> 1 & !last | east[z] << 7 & last,
                known[z] << 1 & !first | west[z] >> 7 & first,
                known[z] >> 8 | north[z] << 56,
                known[z] << 8 | south[z] >> 56,
            ];
            for open in known_beside.map(|beside| headroom[z] & known[z] & !hit[z] & !beside) {
                now.voxels[z] |= open;
                now.faces += open.count_ones() as usize;
            }
        }
        let before = self.openings.remove(&brick).unwrap_or_default();
        let count = |bits: &Bits| bits.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        flipped.extend(members(brick, std::array::from_fn(|z| now.voxels[z] ^ before.voxels[z])));
        self.counts.open_faces = self.counts.open_faces + now.faces - before.faces;
        self.counts.open_voxels = self.counts.open_voxels + count(&now.voxels) - count(&before.voxels);
        if now.faces > 0 {
            self.counts.ever_open_voxels += self.ever_open.insert_bits(brick, now.voxels);
            self.openings.insert(brick, now);
        }
    }

    fn is_under_frontier(&self, floor: Voxel) -> bool {
        [1, 2].map(|z| floor.moved(IVec3::Z * z)).into_iter().any(|voxel| {
            let (word, bit) = voxel.slot();
            self.openings.get(&voxel.brick()).is_some_and(|own| own.voxels[word] >> bit & 1 != 0)
        })
    }

    /// The shortest walk over seen floor to an open face, ignoring those at one's feet.
    pub fn way_to_frontier(&self, eye: Vec3, size: f32) -> Option<Vec<Vec3>> {
        let start = feet(eye, size);
        let underfoot = |voxel: Voxel| voxel.centre(size).distance(start.centre(size)) <= UNDERFOOT;
        let (mut came_from, mut queue) = (FxHashMap::from_iter([(start, start)]), VecDeque::from([start]));
        while let Some(voxel) = queue.pop_front() {
            if !underfoot(voxel) && self.is_under_frontier(voxel) {
                let back = std::iter::successors(Some(voxel), |own| Some(came_from[own]).filter(|via| via != own));
                let mut way: Vec<_> = back.map(|own| own.centre(size)).collect();
                way.reverse();
                return Some(way);
            }
            for next in voxel.around().filter(|&next| self.floors.contains(next) || underfoot(next)) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    voxel
                });
            }
        }
        None
    }

    pub fn figures(&self, others: Figures) -> Figures {
        Figures {
            frontier_cells: self.counts.open_voxels,
            ever_frontier_cells: self.counts.ever_open_voxels,
            open_faces: Some(self.counts.open_faces),
            ..others
        }
    }
}
