//! Draws the map and its entities, and is the window's first tab.

mod caps;
mod categories;
mod creases;
mod exposure;
mod faces;
mod inspect;
pub mod layers;
mod markers;
mod panel;
mod ruler;
mod sandbox;
mod scene;
mod volumes;
mod wardrobe;

pub use inspect::EntityInspector;
pub use sandbox::paint_walls;

use bevy::prelude::*;
use mapscope_core::{FrameSystems, MapEditing, Subsystem};
use mapscope_viewer::{Pointer, Tool, ViewerApp};
use scene::Style;

pub fn drawing(app: &mut App) {
    app.init_resource::<Style>()
        .init_resource::<markers::Markers>()
        .init_resource::<panel::Search>()
        .init_resource::<ruler::Ruler>()
        .init_resource::<sandbox::Brush>()
        .add_layers(layers::all())
        .add_tool(Tool { name: MapEditing::NAME, panel: panel::show, pointer })
        .add_overlay(markers::paint)
        .add_overlay(ruler::paint)
        .add_picker(20, markers::pick)
        .add_picker(0, inspect::pick_surface)
        .add_systems(Update, (scene::rebuild, caps::rebuild, markers::gather).in_set(FrameSystems::Draw));
}

fn pointer(world: &mut World, pointer: &Pointer) -> bool {
    ruler::click(world, pointer) || paint_walls(world, pointer)
}
