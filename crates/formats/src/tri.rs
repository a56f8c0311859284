//! `.tri` meshes: nine floats a triangle and nothing else.

use crate::{FormatError, Result, error::damaged, reader::records};
use glam::Vec3;

const MAX_TRIANGLES: usize = 20_000_000;

pub(crate) fn check_triangle_count(count: usize) -> Result<()> {
    let problem = || format!("it has over {MAX_TRIANGLES} triangles; export only the map's collision mesh");
    if count > MAX_TRIANGLES { Err(FormatError::Unsupported(problem())) } else { Ok(()) }
}

pub fn parse_tri(bytes: &[u8]) -> Result<Vec<[Vec3; 3]>> {
    if bytes.is_empty() || !bytes.len().is_multiple_of(36) {
        return Err(damaged(format!("its {} bytes are not a whole number of 36-byte triangles", bytes.len())));
    }
    check_triangle_count(bytes.len() / 36)?;
    records(bytes, 36).map(|record| Ok([record.point(0)?, record.point(12)?, record.point(24)?])).collect()
}
