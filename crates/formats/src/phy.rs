//! A model's collision shape: convex pieces.

use crate::{
    FormatError, METRES_PER_UNIT, Result,
    error::damaged,
    reader::{Budget, Reader},
};
use glam::Vec3;

const PART: &str = "the collision model";
/// Finding a piece's planes takes the square of this.
const MAX_PIECE_TRIANGLES: u16 = 4096;

#[derive(Debug, Clone)]
pub struct Phy {
    /// Equal to the `.mdl`'s.
    pub checksum: u32,
    /// A static prop has one; a jointed model has one for each bone.
    pub solids: Vec<Vec<Piece>>,
}

/// The triangles around a convex piece, in model space and map units.
pub type Piece = Vec<[Vec3; 3]>;

impl Phy {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let header = Reader::new(bytes, PART).record(16)?;
        let mut reader = Reader::at(bytes, header.i32(0), PART)?;
        let solids = (0..header.u32(8))
            .map(|_| reader.i32().and_then(|size| reader.take(size)).and_then(pieces))
            .collect::<Result<_>>()?;
        Ok(Self { checksum: header.u32(12), solids })
    }
}

fn pieces(solid: &[u8]) -> Result<Vec<Piece>> {
    let mut reader = Reader::new(solid, PART);
    if solid.starts_with(b"VPHY") && reader.record(28)?.u16(6) != 0 {
        return Err(FormatError::Unsupported("its collision model is not made of convex pieces".into()));
    }
    let surface = reader.rest();
    let mut budget = Budget::for_items(surface.len() / 16);
    let mut pieces = Vec::new();
    let mut pending = vec![i64::from(reader.record(48)?.i32(32))];
    while let Some(at) = pending.pop() {
        budget.spend(1, "collision nodes")?;
        let node = Reader::at(surface, at, PART)?.record(28)?;
        // An inner node's own piece is a hull around its children, which would fill in doorways.
        if node.i32(0) != 0 {
            pending.extend([at + i64::from(node.i32(0)), at + 28]);
            continue;
        }
        let piece = piece(surface, at + i64::from(node.i32(4)))?;
        budget.spend(piece.len(), "collision pieces")?;
        pieces.push(piece);
    }
    Ok(pieces)
}

fn piece(surface: &[u8], at: i64) -> Result<Piece> {
    let mut reader = Reader::at(surface, at, PART)?;
    let header = reader.record(16)?;
    let point = |index: u16| {
        let offset = at + i64::from(header.i32(0)) + i64::from(index) * 16;
        let metres = Reader::at(surface, offset, PART)?.point()?;
        let point = Vec3::new(metres.x, metres.z, -metres.y) / METRES_PER_UNIT;
        if crate::is_sane(point) { Ok(point) } else { Err(damaged("its collision model is larger than a map")) }
    };
    if header.u16(12) > MAX_PIECE_TRIANGLES {
        return Err(damaged("a piece of its collision model has too many triangles"));
    }
    let triangles = reader.records(header.u16(12), 16)?;
    triangles.map(|edges| Ok([point(edges.u16(4))?, point(edges.u16(8))?, point(edges.u16(12))?])).collect()
}
