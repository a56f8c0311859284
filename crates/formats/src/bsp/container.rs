//! The lump directory, and `.lmp` files that replace a lump.

use crate::{
    FormatError, Result,
    compress::valve_lzma,
    error::damaged,
    reader::{Reader, Record},
};
use std::borrow::Cow;

const LUMP_COUNT: usize = 64;

/// The lumps that Mapscope reads, by their place in the directory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LumpId {
    Entities = 0,
    Planes = 1,
    TexData = 2,
    Vertices = 3,
    Nodes = 5,
    TexInfo = 6,
    Faces = 7,
    Lighting = 8,
    Leaves = 10,
    Edges = 12,
    SurfEdges = 13,
    Models = 14,
    LeafBrushes = 17,
    Brushes = 18,
    BrushSides = 19,
    DispInfo = 26,
    DispVertices = 33,
    Game = 35,
    Pakfile = 40,
    MaterialNames = 43,
    MaterialNameOffsets = 44,
    HdrLighting = 53,
    HdrFaces = 58,
}

/// A lump as stored, unpacked only when asked for.
#[derive(Debug, Clone, Default)]
pub struct Lump<'a> {
    pub(super) version: i32,
    pub(super) stored: Cow<'a, [u8]>,
    compressed: bool,
}

impl<'a> Lump<'a> {
    pub fn unpack(&self) -> Result<Cow<'a, [u8]>> {
        if self.compressed { valve_lzma(&self.stored).map(Cow::Owned) } else { Ok(self.stored.clone()) }
    }

    /// As its header claims, which unpacking checks.
    pub(super) fn unpacked_bytes(&self) -> u64 {
        let claimed = self.stored.get(4..).and_then(<[u8]>::first_chunk).filter(|_| self.compressed);
        claimed.map_or(self.stored.len() as u64, |&size| u32::from_le_bytes(size).into())
    }

    pub fn is_empty(&self) -> bool {
        self.stored.is_empty()
    }

    pub(super) fn into_owned(self) -> Lump<'static> {
        Lump { stored: Cow::Owned(self.stored.into_owned()), version: self.version, compressed: self.compressed }
    }
}

/// A `.lmp` file.
#[derive(Debug, Clone)]
pub struct LumpPatch {
    pub lump: usize,
    pub map_revision: i32,
    version: i32,
    pub bytes: Vec<u8>,
}

impl LumpPatch {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        // Some tools save an entity lump as bare text under the same extension.
        if crate::text(&bytes[..bytes.len().min(64)]).trim_start().starts_with('{') {
            return Ok(Self { lump: LumpId::Entities as usize, map_revision: 0, version: 0, bytes: bytes.to_vec() });
        }
        let header = Reader::new(bytes, "the patch's header").record(20)?;
        let lump = header.u32(4) as usize;
        if lump >= LUMP_COUNT {
            return Err(damaged(format!("it patches lump {lump} of {LUMP_COUNT}")));
        }
        let bytes = Reader::at(bytes, header.i32(0), "the patch's data")?.take(header.i32(12))?.to_vec();
        Ok(Self { lump, map_revision: header.i32(16), version: header.i32(8), bytes })
    }
}

pub(super) struct Container<'a> {
    pub file: &'a [u8],
    pub version: u32,
    pub revision: i32,
    directory: Record<'a>,
    pub patches: Vec<&'a LumpPatch>,
}

impl<'a> Container<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        let mut reader = Reader::new(file, "the map's header");
        if reader.take(4)? != b"VBSP" {
            return Err(FormatError::Unsupported("it is not a Source map; open a .bsp file".into()));
        }
        let version = reader.u32()?;
        if !(19..=21).contains(&version) {
            return Err(FormatError::Unsupported(format!(
                "it is a version {version} BSP, from another branch of the engine; \
                 Mapscope reads versions 19 to 21, so compile the map for a game such as TF2 or Left 4 Dead 2"
            )));
        }
        let directory = reader.record(LUMP_COUNT * 16)?;
        Ok(Self { file, version, revision: reader.i32()?, directory, patches: Vec::new() })
    }

    /// Left 4 Dead 2 puts the lump version first, where no entity lump's offset could be 0.
    fn has_l4d2_order(&self) -> bool {
        self.version == 21 && self.directory.i32(0) == 0
    }

    pub fn lump(&self, id: LumpId) -> Result<Lump<'a>> {
        if let Some(patch) = self.patches.iter().rfind(|patch| patch.lump == id as usize) {
            return Ok(Lump { version: patch.version, stored: Cow::Borrowed(&patch.bytes), compressed: false });
        }
        let [a, b, c, unpacked_size] = std::array::from_fn(|field| self.directory.i32(id as usize * 16 + field * 4));
        let (offset, length, version) = if self.has_l4d2_order() { (b, c, a) } else { (a, b, c) };
        if length == 0 {
            return Ok(Lump::default());
        }
        let stored = Reader::at(self.file, offset, "the map's data")?.take(length)?;
        Ok(Lump { version, stored: Cow::Borrowed(stored), compressed: unpacked_size != 0 })
    }
}
