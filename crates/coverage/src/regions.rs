//! Cubes of the map, and whether each has been seen well enough to rebuild.

use crate::{Coverage, Keyframe, Voxel};
use glam::{IVec3, Vec3};
use mapscope_world::Aabb;
use serde::Serialize;
use std::collections::BTreeMap;

pub const SIDE: f32 = 512.0;
/// Looks at a region this many seconds apart are in one time range.
const PAUSE: f64 = 2.0;

type Key = [i32; 3];

fn key(point: Vec3) -> Key {
    Voxel::at(point, SIDE).0.to_array()
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Region {
    #[serde(rename = "box")]
    pub bounds: Aabb,
    pub target_cells: usize,
    pub seen_cells: usize,
    pub three_angle_cells: usize,
    pub attainable_three_angle_cells: usize,
    /// When it was in view: first and last second.
    pub time_ranges: Vec<[f64; 2]>,
}

impl Region {
    pub const SEEN_RATIO: f64 = 0.8;
    pub const THREE_ANGLE_RATIO: f64 = 0.5;

    pub fn is_large(&self) -> bool {
        self.target_cells >= 64
    }

    pub(crate) fn has(&self, cells: usize, ratio: f64) -> bool {
        cells as f64 / self.target_cells as f64 >= ratio
    }

    pub fn is_strong(&self) -> bool {
        self.is_large()
            && self.has(self.seen_cells, Self::SEEN_RATIO)
            && self.has(self.three_angle_cells, Self::THREE_ANGLE_RATIO)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Visits(BTreeMap<Key, Vec<[f64; 2]>>);

impl Visits {
    pub fn note(&mut self, keyframe: &Keyframe) {
        let now = keyframe.pose.seconds;
        let mut recent = [None; 4];
        for key in keyframe.sightings.iter().map(|sighting| key(sighting.sample.point)) {
            if recent.contains(&Some(key)) {
                continue;
            }
            recent = [Some(key), recent[0], recent[1], recent[2]];
            let ranges = self.0.entry(key).or_default();
            match ranges.last_mut() {
                Some([_, last]) if (0.0..=PAUSE).contains(&(now - *last)) => *last = now,
                _ => ranges.push([now, now]),
            }
        }
    }

    pub fn regions(&self, coverage: &Coverage) -> Vec<Region> {
        let (atlas, mut regions) = (&coverage.atlas, BTreeMap::<Key, Region>::new());
        for id in atlas.surface.ids().filter(|&id| atlas.target.contains(id)) {
            let region = regions.entry(key(atlas.surface.sample(id).point)).or_default();
            region.target_cells += 1;
            region.seen_cells += usize::from(coverage.seen(id).angles > 0);
            region.three_angle_cells += usize::from(coverage.seen(id).angles == 3);
            region.attainable_three_angle_cells += usize::from(atlas.target.angles(id) == 3);
        }
        let finish = |(key, region): (Key, Region)| {
            let min = IVec3::from(key).as_vec3() * SIDE;
            let time_ranges = self.0.get(&key).cloned().unwrap_or_default();
            Region { bounds: Aabb::new(min, min + SIDE), time_ranges, ..region }
        };
        regions.into_iter().map(finish).collect()
    }
}
