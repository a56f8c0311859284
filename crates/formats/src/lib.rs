//! Readers for Source-engine files: bytes in, plain data out.
//!
//! No reader touches the file system, trusts a count or panics on bad input.

pub mod bsp;
pub mod cfg;
pub mod compress;
mod contents;
pub mod demo;
pub mod entity;
mod error;
pub mod export;
pub mod gltf;
pub mod json;
pub mod keyvalues;
mod kind;
pub mod mdl;
pub mod nav;
pub mod phy;
mod reader;
pub mod setpos;
pub mod seven_zip;
pub mod stripper;
pub mod studio;
mod tokens;
pub mod tri;
pub mod vpk;
pub mod vtf;
pub mod zip;

pub use contents::{Contents, SurfaceFlags};
pub use error::{FormatError, Result};
pub use kind::FileKind;
pub use tokens::numbered_lines;

/// A Source unit is an inch.
pub const METRES_PER_UNIT: f32 = 0.0254;

use std::borrow::Cow;

/// The most that one file may hold once unpacked.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// The largest coordinate accepted, in units. Source maps end at 32,768.
pub const MAX_COORDINATE: f32 = 1_000_000.0;

/// Decodes a text file.
pub fn text(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The same, for a parser that takes only `\n` for the end of a line.
pub fn unix_text(bytes: &[u8]) -> Cow<'_, str> {
    let text = text(bytes);
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// Whether a point is finite and within [`MAX_COORDINATE`].
pub fn is_sane(point: glam::Vec3) -> bool {
    point.abs().cmple(glam::Vec3::splat(MAX_COORDINATE)).all()
}

/// The form in which content paths are compared, or `None` for a path that climbs out of its folder.
pub fn content_path(path: &str) -> Option<String> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !part.is_empty() && *part != ".").collect();
    let escapes = parts.iter().any(|part| *part == ".." || part.contains(':'));
    (!escapes).then(|| parts.join("/").to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_paths_are_evened_out_and_cannot_climb() {
        assert_eq!(content_path(r"Materials\\Brick//./A.VMT").unwrap(), "materials/brick/a.vmt");
        assert_eq!(content_path("maps/../../secret"), None);
        assert_eq!(content_path(r"C:\secret"), None);
    }
}
