//! Voxels and their facings.

use glam::{IVec3, Vec3, Vec3A};
use std::hash::{Hash, Hasher};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Voxel(pub IVec3);

impl Voxel {
    #[inline]
    pub fn at(point: Vec3, size: f32) -> Self {
        Self((Vec3A::from(point) / size).floor().as_ivec3())
    }

    #[inline]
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

    #[inline]
    pub fn normal(self) -> IVec3 {
        IVec3::AXES[self as usize / 2] * (1 - self as i32 % 2 * 2)
    }

    pub fn opposite(self) -> Self {
        Self::ALL[self as usize ^ 1]
    }
}

/// The surfaces in one voxel that face one way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cell {
    pub voxel: Voxel,
    pub facing: Facing,
}

/// One word, where the derived hash would take four.
impl Hash for Cell {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let [x, y, z] = self.voxel.0.to_array().map(|index| index as u64);
        state.write_u64(x << 43 ^ y << 23 ^ z << 3 ^ self.facing as u64);
    }
}

impl Cell {
    /// Brick by brick, and within one in the order of its bits.
    pub fn order(self) -> ([i32; 3], (usize, u32), Facing) {
        (self.voxel.brick().to_array(), self.voxel.slot(), self.facing)
    }
}
