//! The cells that can be seen from somewhere one can stand.

use crate::{
    CellId, Directions, Sample, Seen, Surface,
    sight::{Eye, FURTHEST, Shadows, Sight, in_range},
    surface::Brick,
};
use glam::Vec3;
use mapscope_map::{Cancelled, Progress};
use mapscope_world::Aabb;
use rayon::prelude::*;

/// For each cell, the most angles that standpoints give it: two bits, in the order of the surface's bricks.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Target {
    bits: Vec<u8>,
    /// The cells that can have at least one, two and three angles.
    totals: [usize; 3],
}

/// Eyes that are near each other, and so mostly hidden together.
struct Huddle {
    bounds: Aabb,
    eyes: Vec<Eye>,
}

fn cube(point: &Vec3) -> [i32; 3] {
    (*point / Vec3::new(256.0, 256.0, 128.0)).floor().as_ivec3().to_array()
}

/// In the order of their cubes.
fn huddles(sight: &Sight, eyes: &[Vec3]) -> Vec<Huddle> {
    let mut eyes = eyes.to_vec();
    eyes.sort_by_key(cube);
    let huddle = |own: &[Vec3]| Huddle {
        bounds: Aabb::around(own.iter().copied()),
        eyes: own.iter().map(|&eye| sight.eye(eye)).collect(),
    };
    eyes.chunk_by(|a, b| cube(a) == cube(b)).map(huddle).collect()
}

fn nearest_first<'a>(huddles: &'a [Huddle], brick: &Brick) -> Vec<&'a Huddle> {
    let reach = brick.bounds.grown_by(Vec3::splat(FURTHEST + 1.0));
    let ([west, south, _], [east, north, _]) = (cube(&reach.min), cube(&reach.max));
    let before = |x, y| huddles.partition_point(|huddle| cube(&huddle.bounds.min) < [x, y, i32::MIN]);
    let around = (west..=east).flat_map(|x| &huddles[before(x, south)..before(x, north + 1)]);
    let mut near: Vec<_> = around.filter(|huddle| in_range(huddle.bounds, brick.bounds)).collect();
    near.sort_by_cached_key(|huddle| huddle.bounds.centre().distance_squared(brick.bounds.centre()).to_bits());
    near
}

/// The angles that a sample gets from these eyes, counted no further than `enough`.
fn angles_from(sight: &Sight, sample: &Sample, huddles: &[&Huddle], enough: u8) -> u8 {
    let (mut seen, mut shadows) = (Seen::default(), Shadows::new(sample.point));
    for huddle in huddles {
        let foremost = Vec3::select(sample.normal.cmpgt(Vec3::ZERO), huddle.bounds.max, huddle.bounds.min);
        if sample.normal.dot(foremost - sample.point) <= 0.0 || shadows.hide_box(huddle.bounds) {
            continue;
        }
        for eye in &huddle.eyes {
            if !sample.faces(eye.point) || shadows.hide(eye.point) {
                continue;
            }
            let from = || Directions::towards(eye.point - sample.point);
            let is_news = seen.angles == 0 || seen.directions.with(from()) != seen.directions;
            if is_news && sight.is_clear(eye, sample.point, &mut shadows) {
                seen = seen.after(from());
                if seen.angles >= enough {
                    return seen.angles;
                }
            }
        }
    }
    seen.angles
}

impl Target {
    /// This target once `fresh` eyes are added to the `earlier` ones that it came from.
    pub(crate) fn widened(
        &self,
        surface: &Surface,
        sight: &Sight,
        [earlier, fresh]: [&[Vec3]; 2],
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        progress.begin("Finding what can be seen", surface.bricks.len())?;
        let (all, fresh) = (huddles(sight, &[earlier, fresh].concat()), huddles(sight, fresh));
        let of_brick = |brick: &Brick| {
            progress.advance(1)?;
            let (all, fresh) = (nearest_first(&all, brick), nearest_first(&fresh, brick));
            let attainable = |id| {
                let (known, sample) = (self.angles(id), surface.sample(id));
                let may_rise = earlier.is_empty() || (known < 3 && angles_from(sight, sample, &fresh, 1) > 0);
                if may_rise { angles_from(sight, sample, &all, 3) } else { known }
            };
            Ok(brick.cells().map(attainable).collect())
        };
        let angles = surface.bricks.par_iter().map(of_brick).collect::<Result<Vec<Vec<u8>>, _>>()?.concat();
        Ok(Self::from_bytes(angles.chunks(4).map(|four| four.iter().rfold(0, |byte, own| byte << 2 | own)).collect()))
    }

    pub(crate) fn from_bytes(bits: Vec<u8>) -> Self {
        let mut target = Self { bits, totals: [0; 3] };
        let ids = || (0..target.bits.len() as u32 * 4).map(CellId);
        target.totals = [1, 2, 3].map(|angles| ids().filter(|&id| target.angles(id) >= angles).count());
        target
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bits
    }

    /// The most angles that a cell can get; 0 outside the target.
    #[inline]
    pub fn angles(&self, id: CellId) -> u8 {
        self.bits.get(id.index() / 4).map_or(0, |byte| byte >> (id.0 % 4 * 2) & 3)
    }

    #[inline]
    pub fn contains(&self, id: CellId) -> bool {
        self.angles(id) > 0
    }

    pub fn cells(&self) -> usize {
        self.totals[0]
    }

    pub fn three_angle_cells(&self) -> usize {
        self.totals[2]
    }
}
