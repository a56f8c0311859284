//! What every subsystem shares: the open map, play control, replay, background jobs, layers and saved scenes.
//!
//! Nothing here draws, so it all runs in an `App` without a window.

mod jobs;
mod kept;
mod layers;
mod map;
mod notices;
mod overrides;
mod playback;
pub mod scenario;
mod timeline;
mod viewpoint;

pub use jobs::Jobs;
pub use kept::{KeptScenes, keep_and_restart, keep_scene};
pub use layers::{Layer, LayerId, Layers, Rgb, Swatch};
pub use map::{CurrentMap, MapChoice, MapEditing, MapOpened, is_opening, open_map, reload_map, set_map};
pub use notices::Notices;
pub use overrides::Overrides;
pub use playback::Playback;
pub use timeline::{SceneSeed, Step, Subsystem, SubsystemApp, Timeline, Track, Tracks};
pub use viewpoint::{CameraMode, Viewpoint};

use bevy::prelude::*;
use mapscope_map::Map;

/// The name of a tab of the window, and of the subsystem that it plays.
pub type ToolName = &'static str;

/// The order of a frame's work in [`Update`].
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FrameSystems {
    /// Finished jobs and outside events are taken in.
    Receive,
    Simulate,
    /// What follows from the state, such as the distance field.
    Derive,
    Draw,
}

/// Add this before any subsystem.
pub struct CorePlugin(pub Map);

impl Plugin for CorePlugin {
    fn build(&self, app: &mut App) {
        use FrameSystems::*;
        app.insert_resource(CurrentMap(self.0.clone()))
            .init_resource::<MapOpened>()
            .init_resource::<Jobs>()
            .init_resource::<Layers>()
            .init_resource::<Notices>()
            .init_resource::<Playback>()
            .init_resource::<SceneSeed>()
            .init_resource::<Tracks>()
            .init_resource::<Viewpoint>()
            .configure_sets(Update, (Receive, Simulate, Derive, Draw).chain())
            .add_systems(Update, (jobs::finish.in_set(Receive), playback::play.in_set(Simulate)))
            .add_subsystem::<MapEditing>();
    }
}

/// Despawns every entity that has `C`.
pub fn despawn_all<C: Component>(world: &mut World) {
    let entities: Vec<_> = world.query_filtered::<Entity, With<C>>().iter(world).collect();
    entities.into_iter().for_each(|entity| _ = world.despawn(entity));
}
