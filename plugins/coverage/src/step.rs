//! One keyframe of coverage: the engine's own steps, as systems.

use crate::{Capture, Keeping, Mapping, atlases, capture, own_camera, state, taps};
use bevy::prelude::*;
use mapscope_core::{FrameSystems, Step, Subsystem, SubsystemApp};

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
    let take_in = || (capture::observe.in_set(Observe), state::mark.in_set(Mark)).chain();
    app.init_resource::<atlases::Atlases>()
        .init_resource::<Capture>()
        .init_resource::<Keeping>()
        .init_resource::<state::VoxelIndex>()
        .add_subsystem::<Mapping>()
        .add_systems(Step(Mapping::NAME), (capture::advance.in_set(Advance), take_in()).chain())
        .add_systems(Update, (taps::poll, own_camera::record).chain().in_set(FrameSystems::Receive))
        // Live poses, and those that had to wait for the map, do not wait for a tick.
        .add_systems(Update, (atlases::prepare, take_in(), capture::tend).chain().in_set(FrameSystems::Derive))
        .add_systems(Last, capture::close.run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
}
