//! `.tri` meshes: nine floats a triangle and nothing else.

use crate::{FormatError, Result, error::damaged, gltf::MAX_TRIANGLES, reader::records};
use glam::Vec3;

pub fn parse_tri(bytes: &[u8]) -> Result<Vec<[Vec3; 3]>> {
    if bytes.is_empty() || !bytes.len().is_multiple_of(36) {
        return Err(damaged(format!("its {} bytes are not a whole number of 36-byte triangles", bytes.len())));
    } else if bytes.len() / 36 > MAX_TRIANGLES {
        return Err(FormatError::Unsupported(format!(
            "it has over {MAX_TRIANGLES} triangles; export only the map's collision mesh"
        )));
    }
    records(bytes, 36).map(|record| Ok([record.point(0)?, record.point(12)?, record.point(24)?])).collect()
}
