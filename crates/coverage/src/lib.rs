//! What a camera has seen of a map, from how many angles, and where to look next.
//!
//! An [`Atlas`] is all that can be worked out from the map alone. A [`Session`] takes poses, one at a time, and keeps
//! what they saw. Nothing here reads a clock or a file, so the same poses always give the same result.

mod atlas;
mod carving;
mod coverage;
mod depth;
mod digest;
mod directions;
mod figures;
mod geometry;
mod grid;
mod guide;
mod keyframes;
pub mod ledger;
mod pose;
pub mod regions;
mod session;
mod settings;
mod sight;
pub mod spec;
pub mod standpoints;
mod surface;
mod target;
mod walker;

pub use atlas::{Atlas, AtlasError, NoCache, TargetCache};
pub use coverage::Coverage;
pub use depth::DepthImage;
pub use digest::Digest;
pub use directions::{Directions, Seen, worth};
pub use figures::{Figures, Mode, percent_text, whole_percent};
pub use geometry::Geometry;
pub use grid::{Cell, Facing, Voxel};
pub use guide::{Advice, Effort, Idle, Need, Strategy, Suggestion, Turn, score, takes_over};
pub use keyframes::{Keyframe, Sighting, is_cut};
pub use mapscope_formats::METRES_PER_UNIT;
pub use pose::{EYE_HEIGHT, Frustum, Pose, Tier};
pub use session::{Ground, Session};
pub use settings::Settings;
pub use sight::FURTHEST;
pub use surface::{CellId, Sample, Surface};
pub use target::Target;
pub use walker::{WALKING_SPEED, Walker};
