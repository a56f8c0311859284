//! Source 2 navigation meshes, whose areas are convex polygons.

use super::{Area, AreaId, NavFile, check_area_count};
use crate::{
    FormatError, Result,
    error::damaged,
    reader::{Budget, Reader, lookup},
};
use glam::{Vec2, Vec3};
use std::{collections::BTreeMap, ops::RangeInclusive};

pub const VERSIONS: RangeInclusive<u32> = 30..=36;
/// The depth of the strips that stand for a polygon with slanted sides.
const STRIP: f32 = 24.0;
/// A polygon that would need more gets deeper ones, so that a few bytes cannot ask for a million areas.
const MAX_STRIPS: f32 = 256.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Polygon {
    pub id: AreaId,
    /// The size of agent that it is for. Players are 0.
    pub hull: u8,
    pub corners: Vec<Vec3>,
    pub connections: Vec<AreaId>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Source2Nav {
    pub version: u32,
    pub subversion: u32,
    pub areas: Vec<Polygon>,
}

impl Source2Nav {
    /// Ladders, which follow the areas, are not read.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, "the nav's header");
        let header = reader.record(16)?;
        let (version, subversion) = (header.u32(4), header.u32(8));
        if version >= 36 {
            skip_key_values(&mut reader, bytes.len())?;
        }
        reader.part = "the nav's polygons";
        let polygons = if version >= 31 { shared_polygons(&mut reader, version)? } else { Vec::new() };
        reader.take(if version >= 32 { 4 } else { 0 })?;
        for _ in 0..if version >= 35 { reader.u32()? } else { 0 } {
            reader.cstr()?;
            reader.take(48)?;
        }
        if version >= 36 {
            skip_key_values(&mut reader, bytes.len())?;
        }
        reader.part = "the nav's areas";
        let areas = (0..reader.u32()?).map(|_| area(&mut reader, version, &polygons)).collect::<Result<_>>()?;
        Ok(Self { version, subversion, areas })
    }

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

/// A binary KeyValues 3 block, of which only the size matters.
fn skip_key_values(reader: &mut Reader, file_length: usize) -> Result<()> {
    let position = file_length - reader.rest().len();
    reader.take(position.next_multiple_of(8) - position)?;
    let header = reader.record(64)?;
    let (compressed, has_blobs) = (header.u32(20) != 0, header.u32(56) != 0);
    let more_header = match header.0[..4] {
        [2 | 3, b'3', b'V', b'K'] if !has_blobs => 0,
        [4, b'3', b'V', b'K'] if !has_blobs => 8,
        [5, b'3', b'V', b'K'] if !has_blobs => 56,
        _ => {
            let problem = "it has a data block that Mapscope cannot step over; open the map's exported mesh instead";
            return Err(FormatError::Unsupported(problem.into()));
        }
    };
    reader.take(more_header + u64::from(header.u32(if compressed { 52 } else { 48 }))).map(|_| ())
}

fn shared_polygons(reader: &mut Reader, version: u32) -> Result<Vec<Vec<Vec3>>> {
    let corners = (0..reader.u32()?).map(|_| reader.point()).collect::<Result<Vec<_>>>()?;
    let count = reader.u32()?;
    let polygon = |_| {
        let own = (0..reader.u8()?).map(|_| lookup(&corners, reader.u32()?, "corner").copied()).collect();
        reader.take(if version >= 35 { 4 } else { 0 })?;
        own
    };
    (0..count).map(polygon).collect()
}

fn area(reader: &mut Reader, version: u32, polygons: &[Vec<Vec3>]) -> Result<Polygon> {
    let head = reader.record(17)?;
    let corners = match head.u32(13) {
        polygon if version >= 31 => lookup(polygons, polygon, "polygon")?.clone(),
        count => (0..count).map(|_| reader.point()).collect::<Result<_>>()?,
    };
    if !(3..=255).contains(&corners.len()) {
        return Err(damaged(format!("an area has {} corners", corners.len())));
    }
    reader.take(4)?;
    let mut connections = Vec::new();
    for _edge in &corners {
        let count = reader.u32()?;
        connections.extend(reader.records(count, 8)?.map(|link| AreaId(link.u32(0))));
    }
    reader.take(5)?;
    for _ladders in 0..2 {
        let count = reader.u32()?;
        let _ids = reader.records(count, 4)?;
    }
    Ok(Polygon { id: AreaId(head.u32(0)), hull: head.u8(12), corners, connections })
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
