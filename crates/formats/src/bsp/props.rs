//! Static props, from the game lump.

use super::{LumpId, container::Container};
use crate::{
    Result,
    compress::valve_lzma,
    error::damaged,
    reader::{Reader, Record, lookup, padded_str},
};
use glam::Vec3;
use std::borrow::Cow;

#[derive(Debug, Clone)]
pub struct StaticProp {
    pub model: String,
    pub origin: Vec3,
    pub angles: Vec3,
    pub scale: f32,
    pub solidity: PropSolidity,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PropSolidity {
    None,
    BoundingBox,
    /// The convex pieces of the model's `.phy`.
    Hull,
}

impl PropSolidity {
    /// From a `solid` key or byte.
    pub fn from_code(code: i64) -> Self {
        match code {
            0 => Self::None,
            6 => Self::Hull,
            _ => Self::BoundingBox,
        }
    }
}

pub(super) fn static_props(container: &Container) -> Result<Vec<StaticProp>> {
    let lump = container.lump(LumpId::Game)?;
    if lump.is_empty() {
        return Ok(Vec::new());
    }
    let part = "the static props";
    let mut directory = Reader::new(&lump.stored, part);
    let count = directory.u32()?;
    let Some(entry) = directory.records(count, 16)?.find(|entry| entry.0.starts_with(b"prps")) else {
        return Ok(Vec::new());
    };
    let mut stored = Reader::at(container.file, entry.i32(8), part)?;
    let compressed = entry.u16(4) & 1 != 0;
    let bytes = if compressed { Cow::Owned(valve_lzma(stored.rest())?) } else { stored.take(entry.i32(12))?.into() };

    let mut reader = Reader::new(&bytes, part);
    let count = reader.u32()?;
    let models: Vec<_> = reader.records(count, 128)?.map(|record| padded_str(record.0)).collect();
    let leaf_count = reader.u32()?;
    reader.take(u64::from(leaf_count) * 2)?;
    let count = reader.u32()?;
    // Games reused version numbers for different records, so the size comes from the bytes.
    let size = match reader.rest().len().checked_div(count as usize) {
        None => return Ok(Vec::new()),
        Some(..56) => return Err(damaged("the static props' records are too short")),
        Some(size) => size,
    };
    let scaled = entry.u16(6) == 11 && size == 80 && container.version == 21;
    let prop = |record: Record| {
        Ok(StaticProp {
            model: lookup(&models, record.u16(24), "prop model")?.clone(),
            origin: record.point(0)?,
            angles: record.point(12)?,
            scale: scaled.then(|| record.f32(76)).filter(|scale| (0.001..=1000.0).contains(scale)).unwrap_or(1.0),
            solidity: PropSolidity::from_code(record.u8(30).into()),
        })
    };
    reader.records(count, size)?.map(prop).collect()
}
