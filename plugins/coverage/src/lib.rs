//! Coverage in the window. [`simulation`] runs without one; [`drawing`] adds the fog, the cloud, the HUD and the panel.

mod atlases;
mod body;
mod capture;
mod commands;
mod draw;
mod estimates;
mod hud;
mod inspect;
mod own_camera;
mod panel;
mod state;
mod step;
mod taps;

pub use body::{Body, Tape, Wish};
pub use capture::{Capture, Keeping};
pub use commands::{CoverageCommand, Mapping};
pub use estimates::{estimate, save_walk};
pub use hud::{Compact, HudState, RecorderState};
pub use own_camera::Walking;
pub use state::{Angles, Frontier, SeenVoxel, Views};
pub use step::{CoverageSystems, simulation};
pub use taps::{LiveTap, follow_file, listen, play_file};

use bevy::prelude::*;
use mapscope_core::Subsystem;
use mapscope_viewer::{Tool, UserFolder, ViewerApp};

pub fn drawing(app: &mut App) {
    let profile = app.world().get_resource::<UserFolder>().map(|folder| mapscope_capture::Profile(folder.0.clone()));
    app.world_mut().resource_mut::<Keeping>().profile = profile;
    app.add_plugins((draw::plugin, hud::plugin, panel::plugin))
        .add_tool(Tool { name: Mapping::NAME, panel: panel::show, pointer: |_, _| false })
        .add_opener("dem", taps::open_demo)
        .add_opener("jsonl", play_file)
        .add_opener("csv", panel::estimate::open)
        .add_overlay(own_camera::steer);
}
