//! What tells one map from another, whatever they are called.

use glam::Vec3;
use mapscope_map::Map;
use sha2::{Digest as _, Sha256};

/// A SHA-256 hash, shown in hexadecimal.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Digest(pub [u8; 32]);

impl Digest {
    pub fn of_bytes(bytes: &[u8]) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Names a map by its shape: renaming it, repacking it or installing its props leaves this as it is.
    pub fn of_map(map: &Map) -> Self {
        match map.world.level.models.first() {
            Some(model) => Self::of_points(model.faces.iter().flat_map(|face| face.corners()).flatten()),
            None => Self::of_points(map.nav.areas().flat_map(|(_, area)| area.corners())),
        }
    }

    pub(crate) fn of_points(points: impl IntoIterator<Item = Vec3>) -> Self {
        let mut hasher = Sha256::new();
        points.into_iter().for_each(|point| hasher.update(point.to_array().map(f32::to_le_bytes).as_flattened()));
        Self(hasher.finalize().into())
    }
}

impl std::fmt::Display for Digest {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}
