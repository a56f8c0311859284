//! The directions from which a cell has been seen, and how many of them count.

use glam::Vec3;

/// Bits 0 to 15 are a ring of level directions, anticlockwise from +x. Bit 16 is from above and 17 from below.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Directions(pub u32);

impl Directions {
    pub const ALL: Self = Self((1 << 18) - 1);

    /// The bit for a view along `to_eye`. Between 45° and 60° from level there is none, which keeps the poles apart
    /// from the ring.
    #[inline]
    pub fn towards(to_eye: Vec3) -> Self {
        let (level, vertical) = (to_eye.truncate().length_squared(), to_eye.z * to_eye.z);
        Self(if vertical <= level {
            let sector = libm::atan2f(to_eye.y, to_eye.x) * (8.0 / std::f32::consts::PI) + 16.5;
            1 << (sector as u32 % 16)
        } else if vertical >= level * 3.0 {
            1 << (16 + u32::from(to_eye.z < 0.0))
        } else {
            0
        })
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The most bits that can be picked with no two neighbours in the ring, from 1 to 3.
    #[inline]
    pub fn angles(self) -> u8 {
        // Starting at a gap makes the ring a row, where picking greedily is best.
        let ring = self.0 as u16;
        let mut row = u32::from(ring.rotate_right(ring.trailing_ones()));
        let mut picked = (self.0 >> 16).count_ones();
        while row != 0 && picked < 3 {
            row &= !(3 << row.trailing_zeros());
            picked += 1;
        }
        picked.clamp(1, 3) as u8
    }
}

/// The points for a cell with this many angles.
#[inline]
pub fn worth(angles: u8) -> u32 {
    1 << angles >> 1
}

/// What is known of one cell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Seen {
    pub directions: Directions,
    /// The keyframes that saw it.
    pub count: u16,
    /// 0 until it is seen.
    pub angles: u8,
}

impl Seen {
    #[inline]
    pub fn after(self, from: Directions) -> Self {
        let directions = self.directions.with(from);
        let unchanged = self.angles > 0 && directions == self.directions;
        let angles = if unchanged { self.angles } else { directions.angles() };
        Self { directions, count: self.count.saturating_add(1), angles }
    }

    /// The points that a view from this direction would add.
    #[inline]
    pub fn gain(self, from: Directions) -> u32 {
        worth(self.after(from).angles) - worth(self.angles)
    }
}
