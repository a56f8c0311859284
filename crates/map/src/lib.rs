//! Opens files as one [`Map`]: geometry, nav, flow and a report of what was found.
//!
//! This is the only crate below the application that reads map files from disk.

mod content;
mod demo;
mod edits;
mod error;
pub mod game;
mod inputs;
mod map;
mod nav_marks;
mod open;
mod progress;
mod report;
mod round_start;
pub mod sandbox;
mod seed;
mod size;
mod stripping;
mod summary;

pub use content::{Content, find_under, has_extension};
pub use edits::{Edit, Edits};
pub use error::{OpenError, read_file};
pub use map::{Map, MapKind};
pub use open::{GameFolder, MapSource, OpenOptions};
pub use progress::{Cancelled, Progress};
pub use report::{BspFacts, NavOrigin, Report};
pub use seed::{Rng, Seed};
