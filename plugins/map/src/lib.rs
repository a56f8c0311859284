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
mod scene;
mod volumes;
mod wardrobe;

pub use inspect::EntityInspector;
pub use scene::Style;

use bevy::prelude::*;
use mapscope_core::{CurrentMap, FrameSystems, MapEditing, Subsystem, Timeline};
use mapscope_map::{Edit, MapKind, sandbox::Cell};
use mapscope_viewer::{Gesture, Pointer, Tool, ViewerApp};

pub fn drawing(app: &mut App) {
    app.init_resource::<Style>()
        .init_resource::<markers::Markers>()
        .init_resource::<panel::Search>()
        .init_resource::<ruler::Ruler>()
        .init_resource::<Brush>()
        .add_layers(layers::all())
        .add_tool(Tool { name: MapEditing::NAME, panel: panel::show, pointer })
        .add_overlay(markers::paint)
        .add_overlay(ruler::paint)
        .add_picker(20, markers::pick)
        .add_picker(0, inspect::pick_surface)
        .add_systems(Update, (scene::rebuild, caps::rebuild, markers::gather).in_set(FrameSystems::Draw));
}

/// A stroke in the sandbox: whether it builds or erases, and where it last was.
#[derive(Resource, Default)]
struct Brush {
    wall: bool,
    last: Vec3,
}

fn pointer(world: &mut World, pointer: &Pointer) -> bool {
    ruler::click(world, pointer) || paint_walls(world, pointer)
}

/// In the sandbox, a stroke that starts on floor builds walls and one that starts on a wall erases them.
pub fn paint_walls(world: &mut World, pointer: &Pointer) -> bool {
    let map = world.resource::<CurrentMap>();
    if map.kind != MapKind::Sandbox || pointer.modifiers.shift {
        return false;
    }
    let inside = pointer.surface.map(|(point, hit)| point - hit.normal);
    let begins = pointer.gesture != Gesture::Drag;
    if begins {
        let Some((point, cell)) = inside.zip(inside.and_then(Cell::at)) else { return false };
        let wall = !map.edits.is_wall(cell);
        world.insert_resource(Brush { wall, last: point });
        world.issue::<MapEditing>(Edit::Paint { cell, wall });
        return true;
    }
    // A stroke stays at the height that it began at, or it would climb the walls that it has just built.
    let (Brush { wall, last }, [start, end]) = (world.resource::<Brush>(), pointer.lens.ray(pointer.at));
    let (wall, last) = (*wall, *last);
    let point = start.lerp(end, ((start.z - last.z) / (start.z - end.z)).clamp(0.0, 1.0));
    let steps = (point.distance(last) / 20.0).ceil().clamp(1.0, 400.0);
    let cells = (1..=steps as u32).filter_map(|step| Cell::at(last.lerp(point, step as f32 / steps)));
    for cell in cells {
        if world.resource::<CurrentMap>().edits.is_wall(cell) != wall {
            world.issue_more::<MapEditing>(Edit::Paint { cell, wall });
        }
    }
    world.resource_mut::<Brush>().last = point;
    true
}
