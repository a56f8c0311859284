//! Closes the walls that the cutaway slices through, as on a floor plan.

use crate::{layers, volumes::is_sky};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, Viewpoint};
use mapscope_viewer::{Batches, Look, MeshData, ShownBy, linear};
use mapscope_world::{Aabb, Contents, Plane, convex};

#[derive(Component)]
pub(crate) struct Caps;

pub(crate) fn rebuild(
    map: Res<CurrentMap>,
    view: Res<Viewpoint>,
    old: Query<Entity, With<Caps>>,
    mut height: Local<Option<f32>>,
    mut batches: Batches,
    mut commands: Commands,
) {
    if std::mem::replace(&mut *height, view.cutaway) == view.cutaway && !map.is_changed() {
        return;
    }
    old.iter().for_each(|entity| commands.entity(entity).despawn());
    let Some(distance) = view.cutaway else { return };
    let (level, mut mesh) = (&map.world.level, MeshData::default());
    for brush in level.models.iter().take(1).flat_map(|model| &model.brushes) {
        if brush.contents.contains(Contents::SOLID) && !is_sky(brush) {
            let mut polygon = convex::section(Plane { normal: Vec3::Z, distance }, convex::real_planes(brush));
            polygon.reverse();
            if !Aabb::around(polygon.iter().copied()).touches(level.skybox) {
                mesh.polygon(&polygon, linear([52, 54, 60], 1.0));
            }
        }
    }
    if !mesh.is_empty() {
        commands.spawn((Caps, ShownBy(layers::WORLD), batches.parts(&Look { uncut: true, ..default() }, mesh)));
    }
}
