//! Voxels, their facings, and sparse sets of them.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Voxel(pub IVec3);

impl Voxel {
    #[inline]
    pub fn at(point: Vec3, size: f32) -> Self {
        Self((point / size).floor().as_ivec3())
    }

    pub fn centre(self, size: f32) -> Vec3 {
        (self.0.as_vec3() + 0.5) * size
    }

    /// The block of 8 × 8 × 8 voxels that this one is in.
    #[inline]
    pub fn brick(self) -> IVec3 {
        self.0 >> 3
    }

    /// The word and the bit that stand for this voxel in its brick.
    #[inline]
    pub(crate) fn slot(self) -> (usize, u32) {
        let local: IVec3 = self.0 & 7;
        (local.z as usize, (local.y * 8 + local.x) as u32)
    }

    #[inline]
    pub fn moved(self, offset: IVec3) -> Self {
        Self(self.0 + offset)
    }

    /// This voxel and the 26 that touch it.
    pub(crate) fn around(self) -> impl Iterator<Item = Self> {
        (0..27).map(move |index| self.moved(IVec3::new(index % 3, index / 3 % 3, index / 9) - 1))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Facing {
    East,
    West,
    North,
    South,
    Up,
    Down,
}

impl Facing {
    /// +x, -x, +y, -y, +z, -z.
    pub const ALL: [Self; 6] = [Self::East, Self::West, Self::North, Self::South, Self::Up, Self::Down];

    /// The largest part of a normal. Ties go to z, then y.
    pub fn of(normal: Vec3) -> Self {
        let size = normal.abs();
        let axis = if size.z >= size.x.max(size.y) { 2 } else { usize::from(size.y >= size.x) };
        Self::ALL[axis * 2 + usize::from(normal[axis] < 0.0)]
    }

    pub fn normal(self) -> IVec3 {
        IVec3::AXES[self as usize / 2] * (1 - self as i32 % 2 * 2)
    }

    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

/// The surfaces in one voxel that face one way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Cell {
    pub voxel: Voxel,
    pub facing: Facing,
}

impl Cell {
    /// Brick by brick, and within one in the order of its bits.
    pub fn order(self) -> ([i32; 3], (usize, u32), Facing) {
        (self.voxel.brick().to_array(), self.voxel.slot(), self.facing)
    }
}

/// A hash of bit-masked bricks.
#[derive(Debug, Clone, Default)]
pub(crate) struct VoxelSet {
    index: FxHashMap<IVec3, usize>,
    bricks: Vec<[u64; 8]>,
    /// The brick last written to. A ray stays in one for several voxels.
    recent: Option<(IVec3, usize)>,
}

impl VoxelSet {
    pub fn contains(&self, voxel: Voxel) -> bool {
        let (word, bit) = voxel.slot();
        self.index.get(&voxel.brick()).is_some_and(|&brick| self.bricks[brick][word] >> bit & 1 != 0)
    }

    /// True if it was not there before.
    #[inline]
    pub fn insert(&mut self, voxel: Voxel) -> bool {
        let brick = match self.recent {
            Some((key, brick)) if key == voxel.brick() => brick,
            _ => self.turn_to(voxel.brick()),
        };
        let (word, bit) = voxel.slot();
        let word = &mut self.bricks[brick][word];
        std::mem::replace(word, *word | 1 << bit) >> bit & 1 == 0
    }

    fn turn_to(&mut self, key: IVec3) -> usize {
        let brick = *self.index.entry(key).or_insert(self.bricks.len());
        self.bricks.resize(self.index.len(), [0; 8]);
        self.recent = Some((key, brick));
        brick
    }
}
