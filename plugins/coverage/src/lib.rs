//! Coverage in the window. [`simulation`] runs without one; [`drawing`] adds the fog, the cloud, the HUD and the panel.

mod atlases;
mod body;
mod capture;
mod draw;
mod hud;
mod own_camera;
mod panel;
mod subsystem;
mod taps;
mod voxels;

pub use body::{Body, Wish};
pub use capture::{Capture, Keeping};
pub use hud::{Compact, HudState, RecorderState};
pub use own_camera::Walking;
pub use subsystem::{Command, Mapping};
pub use taps::{LiveTap, follow_file, listen, play_file};
pub use voxels::{Angles, Frontier, SeenVoxel, Views};

use bevy::prelude::*;
use mapscope_core::{FrameSystems, Step, Subsystem, SubsystemApp};
use mapscope_viewer::{Tool, UserFolder, ViewerApp};

/// The order of one keyframe's work.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CoverageSystems {
    /// The walker, or a recording that is being played, moves on.
    Advance,
    Observe,
    /// What was seen goes onto the voxels' entities.
    Mark,
}

pub fn simulation(app: &mut App) {
    use CoverageSystems::*;
    let take_in = || (capture::observe.in_set(Observe), voxels::mark.in_set(Mark)).chain();
    app.init_resource::<atlases::Atlases>()
        .init_resource::<Capture>()
        .init_resource::<Keeping>()
        .init_resource::<voxels::VoxelIndex>()
        .add_subsystem::<Mapping>()
        .add_systems(Step(Mapping::NAME), (capture::advance.in_set(Advance), take_in()).chain())
        .add_systems(Update, (taps::poll, own_camera::record).chain().in_set(FrameSystems::Receive))
        // Live poses, and those that had to wait for the map, do not wait for a tick.
        .add_systems(Update, (atlases::prepare, take_in(), capture::tend).chain().in_set(FrameSystems::Derive))
        .add_systems(Last, capture::close.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
}

pub fn drawing(app: &mut App) {
    let profile = app.world().get_resource::<UserFolder>().map(|folder| mapscope_capture::Profile(folder.0.clone()));
    app.world_mut().resource_mut::<Keeping>().profile = profile;
    app.add_plugins((draw::plugin, hud::plugin))
        .init_resource::<panel::Form>()
        .add_tool(Tool { name: Mapping::NAME, panel: panel::show, pointer: |_, _| false })
        .add_opener("dem", taps::open_demo)
        .add_opener("jsonl", play_file)
        .add_overlay(own_camera::steer);
}
