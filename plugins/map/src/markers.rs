//! Icons for items and other point entities.

use crate::{EntityInspector, categories::Category};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, Layers};
use mapscope_viewer::{Overlay, Pointer, Selection};
use mapscope_world::{EntityId, Sweep};

#[derive(Resource, Default)]
pub(crate) struct Markers(Vec<(EntityId, Category, Vec3)>);

pub(crate) fn gather(map: Res<CurrentMap>, mut markers: ResMut<Markers>) {
    if map.is_changed() {
        let placed = map
            .world
            .numbered_entities()
            .filter(|&(id, entity)| entity.get("origin").is_some() || map.world.entity_bounds(id).is_some());
        markers.0 = placed
            .filter_map(|(id, entity)| Some((id, Category::of(entity)?, map.world.entity_position(id) + Vec3::Z * 8.0)))
            .collect();
    }
}

fn shown(world: &World) -> impl Iterator<Item = (EntityId, Category, Vec3)> {
    let (layers, cutaway) = (world.resource::<Layers>(), world.resource::<mapscope_core::Viewpoint>().cutaway);
    let on = Category::ALL.map(|category| layers.is_shown(category.id()));
    world
        .resource::<Markers>()
        .0
        .iter()
        .copied()
        .filter(move |&(_, own, point)| on[own as usize] && cutaway.is_none_or(|cut| point.z <= cut))
}

pub(crate) fn paint(overlay: &Overlay, world: &mut World) {
    for (_, category, point) in shown(world) {
        if let Some(icon) = category.icon() {
            overlay.badge(point, icon, (overlay.lens.scale_at(point) * 22.0).clamp(7.5, 12.0), category.colour());
        }
    }
}

/// An icon, or else the nearest volume on show that the click passes through.
pub(crate) fn pick(world: &mut World, pointer: &Pointer) -> Option<Selection> {
    let map = world.resource::<CurrentMap>();
    let icons = shown(world).filter(|(_, category, _)| category.icon().is_some()).map(|(id, _, point)| (id, point));
    let volume = || {
        let [start, end] = pointer.lens.ray(pointer.at);
        let ray = Sweep::ray(start, pointer.point().unwrap_or(end));
        let boxed = |id| map.world.entity_bounds(id).filter(|_| map.world.entity(id).get("model").is_none());
        let volumes = shown(world).filter_map(|(id, own, _)| {
            Some((id, if own.is_volume() { map.world.entity_bounds(id) } else { boxed(id) }?))
        });
        let entered = volumes
            .filter_map(|(id, bounds)| Some((bounds.entry(ray.start, ray.end).filter(|&share| share > 0.0)?, id)));
        entered.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
    };
    pointer.nearest(icons, 11.0).or_else(volume).map(|id| Selection::of(EntityInspector(id)))
}
