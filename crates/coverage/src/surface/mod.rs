//! Every cell of a map, numbered brick by brick.

mod slicing;

use crate::{Cell, Voxel, geometry::Triangle};
use glam::{IVec3, Vec3};
use mapscope_world::Aabb;
use rustc_hash::FxHashMap;
use std::ops::Range;

pub(crate) use slicing::piece_estimate;

/// A cell's place in a [`Surface`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CellId(pub u32);

impl CellId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The point that stands for a cell.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sample {
    pub point: Vec3,
    pub normal: Vec3,
}

#[derive(Debug)]
pub(crate) struct Brick {
    /// Around its samples.
    pub bounds: Aabb,
    cells: Range<u32>,
    occupied: [u64; 8],
    /// For each word, the number of its first occupied voxel in the whole surface.
    first_voxel: [u32; 8],
}

impl Brick {
    pub fn cells(&self) -> impl Iterator<Item = CellId> + use<> {
        self.cells.clone().map(CellId)
    }
}

#[derive(Debug, Default)]
pub struct Surface {
    cells: Vec<Cell>,
    samples: Vec<Sample>,
    pub(crate) bricks: Vec<Brick>,
    brick_index: FxHashMap<IVec3, usize>,
    /// The first cell of each occupied voxel, and then the number of cells.
    voxel_starts: Vec<u32>,
}

impl Surface {
    pub(crate) fn new(fronts: &[Triangle], voxel: f32) -> Self {
        let (cells, samples) = slicing::cells(fronts, voxel);
        let mut surface = Self { samples, ..Self::default() };
        let mut next = 0;
        for run in cells.chunk_by(|a, b| a.voxel.brick() == b.voxel.brick()) {
            let own = next..next + run.len() as u32;
            let bounds = Aabb::around(own.clone().map(|cell| surface.samples[cell as usize].point));
            let mut brick = Brick { bounds, cells: own, occupied: [0; 8], first_voxel: [0; 8] };
            for sides in run.chunk_by(|a, b| a.voxel == b.voxel) {
                let (word, bit) = sides[0].voxel.slot();
                if brick.occupied[word] == 0 {
                    brick.first_voxel[word] = surface.voxel_starts.len() as u32;
                }
                brick.occupied[word] |= 1 << bit;
                surface.voxel_starts.push(next);
                next += sides.len() as u32;
            }
            surface.brick_index.insert(run[0].voxel.brick(), surface.bricks.len());
            surface.bricks.push(brick);
        }
        surface.voxel_starts.push(next);
        Self { cells, ..surface }
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = CellId> + use<> {
        (0..self.cells.len() as u32).map(CellId)
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> Cell {
        self.cells[id.index()]
    }

    #[inline]
    pub fn sample(&self, id: CellId) -> &Sample {
        &self.samples[id.index()]
    }

    #[inline]
    pub fn in_voxel(&self, voxel: Voxel) -> impl Iterator<Item = CellId> + use<> {
        let (word, bit) = voxel.slot();
        let brick = self.brick_index.get(&voxel.brick()).map(|&brick| &self.bricks[brick]);
        let run = brick.filter(|brick| brick.occupied[word] >> bit & 1 != 0).map(|brick| {
            let number = (brick.first_voxel[word] + (brick.occupied[word] & ((1 << bit) - 1)).count_ones()) as usize;
            self.voxel_starts[number]..self.voxel_starts[number + 1]
        });
        run.unwrap_or_default().map(CellId)
    }

    /// The other cells within one voxel that do not face the opposite way.
    pub(crate) fn touching(&self, id: CellId) -> impl Iterator<Item = CellId> {
        let Cell { voxel, facing } = self.cell(id);
        let near = voxel.around().flat_map(|voxel| self.in_voxel(voxel));
        near.filter(move |&other| other != id && self.cell(other).facing != facing.opposite())
    }
}
