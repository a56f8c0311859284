//! `.tri` meshes: nine floats a triangle and nothing else.

use crate::{Result, error::damaged, reader::records};
use glam::Vec3;

pub fn parse_tri(bytes: &[u8]) -> Result<Vec<[Vec3; 3]>> {
    if bytes.is_empty() || !bytes.len().is_multiple_of(36) {
        return Err(damaged(format!("its {} bytes are not a whole number of 36-byte triangles", bytes.len())));
    }
    records(bytes, 36).map(|record| Ok([record.point(0)?, record.point(12)?, record.point(24)?])).collect()
}
