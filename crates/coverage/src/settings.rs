use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The side of a voxel, in units.
    pub voxel: f32,
    /// Keyframes a second. Infinity makes every pose one, which is the yardstick for the others.
    pub rate: f64,
}

impl Settings {
    pub const VOXELS: RangeInclusive<f32> = 16.0..=64.0;
    pub const RATES: RangeInclusive<f64> = 2.0..=5.0;

    pub fn is_in_range(self) -> bool {
        Self::VOXELS.contains(&self.voxel) && Self::RATES.contains(&self.rate)
    }

    /// Ledgers are kept at the default settings, so that changing them cannot pay for a place twice.
    pub fn pays(self) -> bool {
        self == Self::default()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { voxel: 32.0, rate: 4.0 }
    }
}
