//! Painting walls in the sandbox.

use bevy::prelude::*;
use mapscope_core::{CurrentMap, MapEditing, Timeline};
use mapscope_map::{Edit, MapKind, sandbox::Cell};
use mapscope_viewer::{Gesture, Pointer};

/// A stroke in the sandbox: whether it builds or erases, and where it last was.
#[derive(Resource, Default)]
pub(crate) struct Brush {
    wall: bool,
    last: Vec3,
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
    let mut cells: Vec<_> = cells.filter(|&cell| world.resource::<CurrentMap>().edits.is_wall(cell) != wall).collect();
    cells.dedup();
    world.issue_all::<MapEditing>(cells.into_iter().map(|cell| Edit::Paint { cell, wall }));
    world.resource_mut::<Brush>().last = point;
    true
}
