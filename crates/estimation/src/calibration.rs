//! A game's controls, and how far off estimates are with them.

use crate::Controls;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
/// In units: at this error bound nothing is recorded any more.
const HOPELESS: f32 = 128.0;

/// From 1 for an exact position to 0 for one that is of no use.
pub fn confidence(bound: f32) -> f32 {
    (1.0 - bound / HOPELESS).clamp(0.0, 1.0)
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ErrorBound {
    /// It holds for up to so many seconds of movement since the last fix.
    pub seconds: f32,
    /// In units, for 95% of poses.
    pub bound: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Calibration {
    #[serde(flatten)]
    pub controls: Controls,
    /// In order of time. Past the last, the bound grows at the player's speed.
    pub errors: Vec<ErrorBound>,
}

impl Default for Calibration {
    fn default() -> Self {
        // Rehearsals on ten maps gave 33 and 112, and then 159 up to a second.
        let errors = [(0.25, 48.0), (0.5, 112.0)].map(|(seconds, bound)| ErrorBound { seconds, bound });
        Self { controls: Controls::default(), errors: errors.into() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CalibrationError {
    #[error("it is no calibration ({0}); make one with mapscope calibrate")]
    Unreadable(String),
    #[error("it is a version {0} calibration; open it with a newer Mapscope")]
    Version(u32),
    #[error(
        "sensitivity runs from 0.01 to 100, speed from 10 to 1000, accelerate and friction from 0.1 to 50, and eye heights from 16 to 256"
    )]
    Controls,
    #[error("its errors must hold a row, with seconds that rise and no figure below 0; calibrate again")]
    Errors,
}

#[derive(Serialize)]
struct Saved<'a> {
    version: u32,
    #[serde(flatten)]
    calibration: &'a Calibration,
}

impl Calibration {
    pub fn bound(&self, since_fix: f32) -> f32 {
        match (self.errors.iter().find(|row| since_fix <= row.seconds), self.errors.last()) {
            (Some(row), _) => row.bound,
            (None, Some(last)) => last.bound + (since_fix - last.seconds) * self.controls.speed,
            (None, None) => HOPELESS,
        }
    }

    pub fn parse(text: &str) -> Result<Self, CalibrationError> {
        let unreadable = |error: serde_json::Error| CalibrationError::Unreadable(error.to_string());
        let version = mapscope_formats::json::version(text).map_err(unreadable)?;
        if version != VERSION {
            return Err(CalibrationError::Version(version));
        }
        let own: Self = serde_json::from_str(text).map_err(unreadable)?;
        let is_fit = |row: &ErrorBound| [row.seconds, row.bound].iter().all(|own| own.is_finite() && *own >= 0.0);
        let are_rows_fit = own.errors.iter().all(is_fit) && own.errors.is_sorted_by(|a, b| a.seconds < b.seconds);
        match () {
            () if !own.controls.is_in_range() => Err(CalibrationError::Controls),
            () if own.errors.is_empty() || !are_rows_fit => Err(CalibrationError::Errors),
            () => Ok(own),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&Saved { version: VERSION, calibration: self }).expect("it is plain numbers")
            + "\n"
    }
}
