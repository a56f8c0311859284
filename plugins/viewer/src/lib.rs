//! The window: cameras, theme, panel frame and picking. It knows no subsystem; they join it through [`ViewerApp`].
//!
//! The scene is kept in Source's own units and axes. Only the camera knows that z is up.

mod batches;
pub mod camera;
mod files;
mod frame;
mod idle;
mod material;
mod mesh_data;
mod overlay;
mod pointer;
mod registry;
mod shortcuts;
pub mod theme;
mod veil;
mod watch;
pub mod widgets;

pub use batches::{Batch, Batches, ShownBy};
pub use bevy_egui::egui;
pub use files::{UserFolder, open_paths};
pub use idle::{KeepAwake, alarm};
pub use material::{LIGHTMAP_RANGE, Look, SceneMaterial, Scenery};
pub use mesh_data::{MeshData, linear};
pub use overlay::Overlay;
pub use pointer::{Gesture, Pickable, Pointer};
pub use registry::{Inspect, Selection, Tool, ViewerApp};
pub use veil::Veil;

use bevy::{camera::CameraUpdateSystems, prelude::*};
use bevy_egui::{EguiGlobalSettings, EguiPlugin, EguiPostUpdateSet, EguiPrimaryContextPass};
use mapscope_core::FrameSystems;

/// With this resource the scene is drawn bare, without panels.
#[derive(Resource)]
pub struct HidePanels;

pub fn plugin(app: &mut App) {
    app.add_plugins((
        EguiPlugin::default(),
        material::plugin,
        camera::plugin,
        files::plugin,
        watch::plugin,
        idle::plugin,
    ))
    .init_resource::<registry::Registry>()
    .init_resource::<Selection>()
    .init_resource::<registry::SelectedOn>()
    .init_resource::<Pickable>()
    .init_resource::<pointer::Drag>()
    // The panels move the camera, and the scene must be drawn from where their overlay was.
    .configure_sets(
        PostUpdate,
        EguiPostUpdateSet::EndPass.before(CameraUpdateSystems).before(TransformSystems::Propagate),
    )
    .add_systems(Update, batches::follow_layers.after(FrameSystems::Draw))
    .add_systems(EguiPrimaryContextPass, (frame::draw, camera::place).chain());
    app.world_mut().resource_mut::<EguiGlobalSettings>().auto_create_primary_context = false;
}
