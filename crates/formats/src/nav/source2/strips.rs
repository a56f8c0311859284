//! Turns polygons into rectangles.

use super::Source2Nav;
use crate::{
    Result,
    error::damaged,
    nav::{Area, AreaId, NavFile, check_area_count},
    reader::Budget,
};
use glam::{Vec2, Vec3};
use std::collections::BTreeMap;

/// The depth of the strips that stand for a polygon with slanted sides.
const STRIP: f32 = 24.0;
/// A polygon that would need more gets deeper ones, so that a few bytes cannot ask for a million areas.
const MAX_STRIPS: f32 = 256.0;

impl Source2Nav {
    /// The players' areas as the rectangles that Source 1 has. Any other shape becomes a run of linked strips, the
    /// first of which keeps its id.
    pub fn rectangles(&self) -> Result<NavFile> {
        let own: Vec<_> = self.areas.iter().filter(|area| area.hull == 0).collect();
        let mut last_id =
            own.iter().map(|area| area.id.0).max().ok_or_else(|| damaged("it has no areas for players"))?;
        let (mut areas, mut runs) = (Vec::<Area>::new(), BTreeMap::new());
        for polygon in &own {
            let first = areas.len();
            for mut strip in strips(&polygon.corners) {
                strip.id = polygon.id;
                if let Some(before) = areas[first..].last_mut() {
                    last_id = last_id.wrapping_add(1);
                    strip.id = AreaId(last_id);
                    before.connections.push(strip.id);
                    strip.connections.push(before.id);
                }
                areas.push(strip);
            }
            runs.insert(polygon.id, first..areas.len());
            check_area_count(areas.len())?;
        }
        // Each link is tried from every strip of its polygon.
        let links: usize = own.iter().map(|polygon| polygon.connections.len()).sum();
        let mut budget = Budget::for_items((areas.len() + links) * 32);
        for polygon in &own {
            for beyond in polygon.connections.iter().filter_map(|id| runs.get(id)) {
                // Strips are in order of y, so only the few at the same y can touch.
                let level_with = |from: usize| {
                    let before = areas[beyond.clone()].partition_point(|to| to.south_east.y < areas[from].north_west.y);
                    let first = (beyond.start + before).min(beyond.end - 1);
                    let end =
                        areas[first..beyond.end].partition_point(|to| to.north_west.y <= areas[from].south_east.y);
                    (first..first + end.max(1)).map(move |to| (from, to))
                };
                let pairs = runs[&polygon.id].clone().flat_map(level_with);
                let pairs: Vec<_> = pairs.map(|(from, to)| (gap(&areas[from], &areas[to]), from, to)).collect();
                budget.spend(pairs.len(), "polygons")?;
                let least = pairs.iter().map(|pair| pair.0).fold(f32::INFINITY, f32::min);
                for (_, from, to) in pairs.into_iter().filter(|pair| pair.0 <= least + 1.0) {
                    let id = areas[to].id;
                    areas[from].connections.push(id);
                }
            }
        }
        Ok(NavFile { version: self.version, areas, ..NavFile::default() })
    }
}

fn gap(a: &Area, b: &Area) -> f32 {
    (a.north_west - b.south_east).max(b.north_west - a.south_east).truncate().max(Vec2::ZERO).length()
}

fn strips(corners: &[Vec3]) -> impl Iterator<Item = Area> {
    let edges = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
    let [min, max] = [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().fold(corners[0], pick));
    let middle = corners.iter().sum::<Vec3>() / corners.len() as f32;
    let normal = edges().map(|(from, to)| (from - middle).cross(to - middle)).sum::<Vec3>();
    let slope = Some(-normal.truncate() / normal.z).filter(|slope| slope.is_finite()).unwrap_or_default();
    let on_plane = move |x: f32, y: f32| {
        Vec3::new(x, y, (middle.z + slope.dot(Vec2::new(x, y) - middle.truncate())).clamp(min.z, max.z))
    };
    let is_rectangle = (normal.z.abs() / 2.0) >= (max.x - min.x) * (max.y - min.y) * 0.99;
    let count = if is_rectangle { 1 } else { ((max.y - min.y) / STRIP).ceil().clamp(1.0, MAX_STRIPS) as u32 };
    (0..count).map(move |number| {
        let [low, high] = [number, number + 1].map(|step| min.y + (max.y - min.y) * step as f32 / count as f32);
        let crossings = edges().filter(|(from, to)| from.y.max(to.y) >= low && from.y.min(to.y) <= high);
        let reach = crossings.flat_map(|(from, to)| {
            let at = |end: Vec3| match end.y.clamp(low, high) {
                y if y == end.y => end.x,
                y => from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y),
            };
            [at(from), at(to)]
        });
        let (left, right) = reach.fold((max.x, min.x), |(left, right), x| (left.min(x), right.max(x)));
        Area {
            north_west: on_plane(left, low),
            south_east: on_plane(right, high),
            north_east_z: on_plane(right, low).z,
            south_west_z: on_plane(left, high).z,
            ..Area::default()
        }
    })
}
