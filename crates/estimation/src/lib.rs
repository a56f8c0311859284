//! Works out where a camera was from its input log and depth.
//!
//! The [`InputLog`] says how the player meant to move. An [`Estimator`] corrects that with each depth image, whose
//! scale it need not know, and gives [`Estimate`]s. It is given no map, and nothing here reads a clock or a file.

mod align;
mod belief;
mod calibration;
mod cells;
mod comparison;
mod equations;
mod estimator;
mod expected;
mod flatness;
mod footing;
mod fragment;
mod grid;
mod inputs;
mod movement;
mod odometry;
mod picture;
mod recognition;
pub mod rehearsal;
mod search;
mod slip;
mod tracking;
mod views;
mod warp;
mod yardstick;

pub use calibration::{Calibration, CalibrationError, ErrorBound, confidence};
pub use comparison::{Comparison, Truth};
pub use estimator::{Estimate, Estimator, Setup, Tally};
pub use inputs::{Input, InputError, InputLog, Keys, Start};
pub use movement::Controls;
