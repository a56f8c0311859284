//! What taps give.

use mapscope_coverage::{DepthImage, Pose, Tier};
use serde::{Deserialize, Serialize};
use std::{path::PathBuf, sync::Arc};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TapKind {
    /// Mapscope's own.
    Camera,
    Walker,
    #[default]
    Log,
    Demo,
    Gsi,
    /// From an input log and pictures.
    Estimate,
}

impl TapKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Camera => "camera",
            Self::Walker => "walker",
            Self::Log => "log",
            Self::Demo => "demo",
            Self::Gsi => "gsi",
            Self::Estimate => "estimate",
        }
    }
}

/// A run of poses on one map.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stream {
    /// Empty where the source does not say.
    pub map: String,
    pub tap: TapKind,
    pub tier: Tier,
}

impl Stream {
    /// Of a map's path, only the name is kept.
    pub fn new(map: &str, tap: TapKind) -> Self {
        let name = map.trim().rsplit(['/', '\\']).next().unwrap_or_default();
        Self { map: name.strip_suffix(".bsp").unwrap_or(name).into(), tap, tier: Tier::Exact }
    }

    pub fn may_be_on(&self, map: &str) -> bool {
        self.map.is_empty() || self.map.to_lowercase() == map.to_lowercase()
    }

    /// Whether it carries on the session of the stream `before` it. One that names no map goes with any that is on the
    /// open one.
    pub fn carries_on(&self, before: &Self, is_on_open_map: impl Fn(&Self) -> bool) -> bool {
        let same_map = match (self.map.is_empty(), before.map.is_empty()) {
            (false, false) => self.may_be_on(&before.map),
            _ => is_on_open_map(self) && is_on_open_map(before),
        };
        same_map && self.tier == before.tier
    }
}

/// A pose with whatever came with it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "crate::pose_log::Line", try_from = "crate::pose_log::Line")]
pub struct Reading {
    pub pose: Pose,
    /// From 0 to 1, for an estimated pose.
    pub confidence: Option<f32>,
    pub depth: Option<Arc<(PathBuf, DepthImage)>>,
}

impl From<Pose> for Reading {
    fn from(pose: Pose) -> Self {
        Self { pose, confidence: None, depth: None }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// Comes before the first reading, and again when the map changes or a file starts over.
    Begin(Stream),
    Reading(Reading),
    /// Something that the user should know.
    Notice(String),
}

impl Event {
    pub fn pose(&self) -> Option<Pose> {
        if let Self::Reading(reading) = self { Some(reading.pose) } else { None }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_session_carries_on_while_the_map_is_the_same() {
        let cases = [
            ("", "Open", false, true),
            ("", "other", false, false),
            ("", "other", true, true),
            ("other", "OTHER", false, true),
            ("open", "other", true, false),
        ];
        for (one, other, is_forced, expected) in cases {
            let [one, other] = [one, other].map(|map| Stream::new(map, TapKind::Log));
            let is_on = |stream: &Stream| is_forced || stream.may_be_on("open");
            assert_eq!([one.carries_on(&other, is_on), other.carries_on(&one, is_on)], [expected; 2], "{other:?}");
        }
    }
}
