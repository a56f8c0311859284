//! The surfaces seen so far. Cells that face one way and lie behind each other share a column, so that one look-up
//! finds all that a point could belong to, however far off it is.

use crate::{align::spread, equations::trust};
use glam::{IVec2, Vec2, Vec3};
use mapscope_coverage::Facing;
use rustc_hash::FxHashMap;

const SIDE: f32 = 32.0;
const SHOULDER: f32 = 16.0;
/// The cosine of the widest angle between two normals of one surface.
const ALIKE: f32 = 0.85;

/// Counts the pictures of a recording.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PictureId(pub u32);

impl PictureId {
    pub const LAST: Self = Self(u32::MAX);
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cell {
    pub point: Vec3,
    pub normal: Vec3,
    /// Of its place along the normal, in the best view so far.
    pub variance: f32,
    pub weight: f32,
    pub born: PictureId,
    /// The seconds without a fix that had built up when it was placed. A fix on it is no better than that.
    pub drift: f32,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Cells {
    columns: FxHashMap<(Facing, IVec2), Vec<Cell>>,
}

#[inline]
fn across(point: Vec3, facing: Facing) -> Vec2 {
    match facing.normal().abs().to_array() {
        [1, ..] => Vec2::new(point.y, point.z),
        [_, 1, _] => Vec2::new(point.x, point.z),
        _ => point.truncate(),
    }
}

#[inline]
fn key(point: Vec3, facing: Facing) -> (Facing, IVec2) {
    (facing, (across(point, facing) / SIDE).floor().as_ivec2())
}

/// The cells that were first seen no later than some picture.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    cells: &'a Cells,
    last: PictureId,
}

impl<'a> Known<'a> {
    /// With the point's height over it.
    #[inline]
    pub fn nearest(self, point: Vec3, normal: Vec3) -> Option<(&'a Cell, f32)> {
        let column = self.cells.column(point, Facing::of(normal));
        nearest_in(column, point, normal, self.last).map(|(index, height)| (&column[index], height))
    }

    /// The cell that a patch belongs to, and from 0 to 1 how well it lies on that.
    pub fn under(self, eye: Vec3, offset: Vec3, normal: Vec3) -> Option<(&'a Cell, f32)> {
        let (cell, height) = self.nearest(eye + offset, normal)?;
        Some((cell, trust(height, 16.0 + 9.0 * (cell.variance + spread(offset, normal)))))
    }

    /// The floor that is nearest to a player's feet, and their height over it.
    pub fn clearance(self, feet: Vec3) -> Option<(&'a Cell, f32)> {
        self.nearest(feet, Vec3::Z).map(|(cell, height)| (cell, height / cell.normal.z))
    }
}

impl Cells {
    pub fn until(&self, last: PictureId) -> Known<'_> {
        Known { cells: self, last }
    }

    #[inline]
    fn column(&self, point: Vec3, facing: Facing) -> &[Cell] {
        self.columns.get(&key(point, facing)).map_or(&[], Vec::as_slice)
    }

    pub fn add(&mut self, cell: Cell) {
        let column = self.columns.entry(key(cell.point, Facing::of(cell.normal))).or_default();
        let is_same =
            |&(index, height): &(usize, f32)| height * height < 9.0 * (column[index].variance + cell.variance) + 25.0;
        let Some((index, _)) = nearest_in(column, cell.point, cell.normal, PictureId::LAST).filter(is_same) else {
            return column.push(cell);
        };
        let known = &mut column[index];
        known.weight += cell.weight;
        let share = cell.weight / known.weight;
        (known.point, known.normal) =
            (known.point.lerp(cell.point, share), known.normal.lerp(cell.normal, share).normalize());
        known.drift = known.drift.min(cell.drift);
        (known.variance, known.born) = (known.variance.min(cell.variance), known.born.min(cell.born));
    }

    pub fn keep(&mut self, born: std::ops::RangeInclusive<PictureId>) {
        self.columns.values_mut().for_each(|column| column.retain(|cell| born.contains(&cell.born)));
    }

    /// In an order that is the same on every machine.
    pub fn into_sorted(self) -> impl Iterator<Item = Cell> {
        let mut columns: Vec<_> = self.columns.into_iter().collect();
        columns.sort_unstable_by_key(|((facing, place), _)| (*facing as u8, place.to_array()));
        columns.into_iter().flat_map(|(_, column)| column)
    }

    /// What is left of a velocity after a step along any wall that is straight ahead.
    pub fn slide(&self, eye: Vec3, mut velocity: Vec2, seconds: f32) -> Vec2 {
        for way in [Vec3::X * velocity.x.signum(), Vec3::Y * velocity.y.signum()] {
            let facing = Facing::of(-way);
            // Lower than the waist it may be a step.
            for cell in [eye, eye - Vec3::Z * 28.0].into_iter().flat_map(|own| self.column(own, facing)) {
                let off = eye - cell.point;
                let is_ahead = across(off, facing).x.abs() <= SHOULDER && (-8.0..40.0).contains(&off.z);
                if is_ahead && cell.normal.z.abs() < 0.3 && cell.variance < 100.0 && off.dot(cell.normal) > 4.0 {
                    let room = off.dot(cell.normal) - SHOULDER;
                    velocity = stopped(velocity, cell.normal.truncate().normalize(), room, seconds);
                }
            }
        }
        velocity
    }
}

/// A velocity that goes no further into a wall than there is room for.
pub(crate) fn stopped(velocity: Vec2, normal: Vec2, room: f32, seconds: f32) -> Vec2 {
    velocity + normal * (-velocity.dot(normal) - room.max(0.0) / seconds).max(0.0)
}

#[inline]
fn nearest_in(column: &[Cell], point: Vec3, normal: Vec3, last: PictureId) -> Option<(usize, f32)> {
    let alike = column.iter().enumerate().filter(|(_, cell)| cell.normal.dot(normal) > ALIKE && cell.born <= last);
    alike
        .map(|(index, cell)| (index, (point - cell.point).dot(cell.normal)))
        .min_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))
}
