//! The batch commands. Each gives a [`Report`]: a short table for people, or one JSON object.

pub mod audit;
pub mod calibrate;
pub mod cash;
mod common;
pub mod coverage;
mod cvars;
mod estimating;
pub mod info;
pub mod nav;
mod output;
pub mod rehearse;
pub mod shot;
pub mod spawn;

pub use common::{Common, Opened};
pub use output::{Report, Rows, Table, with_progress};
