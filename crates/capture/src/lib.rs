//! What coverage needs of the outside: pose taps, saved progress, telemetry and the hand-off.
//!
//! A [`Tap`] gives [`Event`]s. A [`Recorder`] puts their poses through a session, and sees to EXP, the log and metrics.
//! No tap reads a game's memory or changes a game's files, apart from the settings file that [`gsi::write_cfg`] adds.

mod depth_png;
mod error;
pub mod estimate;
mod files;
pub mod gsi;
pub mod handoff;
mod pose_log;
mod profile;
mod recorder;
mod stream;
mod tap;
mod telemetry;

pub use error::{CaptureError, Result};
pub use files::{FileOptions, Player, is_unfinished_demo};
pub use pose_log::PoseLog;
pub use profile::{Profile, today};
pub use recorder::{Outputs, Recorder, read_spec};
pub use stream::{Event, Reading, Stream, TapKind};
pub use tap::{Next, Tap, TapReport, TapState, stop_on_interrupt};
pub use telemetry::Telemetry;
