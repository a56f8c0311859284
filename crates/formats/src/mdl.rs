//! The part of a model's header that collision needs.

use crate::{Contents, Result, error::damaged, reader::Reader};
use glam::Vec3;

#[derive(Debug, Clone)]
pub struct MdlHeader {
    pub version: u32,
    pub checksum: u32,
    pub hull_min: Vec3,
    pub hull_max: Vec3,
    pub surface: String,
    pub contents: Contents,
}

impl MdlHeader {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let part = "the model's header";
        let header = Reader::new(bytes, part).record(336)?;
        if !header.0.starts_with(b"IDST") {
            return Err(damaged("it is not a Source model"));
        }
        Ok(Self {
            version: header.u32(4),
            checksum: header.u32(8),
            hull_min: header.point(104)?,
            hull_max: header.point(116)?,
            surface: Reader::at(bytes, header.i32(308), part)?.cstr()?,
            contents: Contents::from_bits_retain(header.u32(332)),
        })
    }
}
