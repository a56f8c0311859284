//! Source 2 navigation meshes, whose areas are convex polygons.

mod strips;

use super::AreaId;
use crate::{
    FormatError, Result,
    error::damaged,
    reader::{Reader, lookup},
};
use glam::Vec3;
use std::ops::RangeInclusive;

pub const VERSIONS: RangeInclusive<u32> = 30..=36;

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
