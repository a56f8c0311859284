//! Bringing the map, or a place in it, into view.

use super::WantsFraming;
use bevy::prelude::*;
use mapscope_core::{CameraMode, CurrentMap, Viewpoint};

/// Frames the playable part of the map.
pub fn frame_map(world: &mut World) {
    match world.get_resource().filter(|_| world.resource::<CurrentMap>().name.is_empty()) {
        Some(&FramedPart(part)) => frame_part(world, part),
        None => world.insert_resource(WantsFraming),
    }
}

/// What is framed while no map is open.
#[derive(Resource)]
struct FramedPart(mapscope_world::Aabb);

/// Frames a part of the map instead, even if the whole is yet to be framed.
pub fn frame_part(world: &mut World, part: mapscope_world::Aabb) {
    world.remove_resource::<WantsFraming>();
    world.insert_resource(FramedPart(part));
    let mut view = world.resource_mut::<Viewpoint>();
    (view.focus, view.distance) = (part.centre(), 2000.0 + part.size().length() * 1.2);
}

/// Looks at a point from nearby, cutting away whatever hides it.
pub fn look_at(world: &mut World, point: Vec3) {
    let map = world.resource::<CurrentMap>().0.clone();
    let mut view = world.resource_mut::<Viewpoint>();
    view.mode = if view.mode == CameraMode::Fly { CameraMode::Orbit } else { view.mode };
    (view.focus, view.distance, view.angles.pitch) = (point, 1300.0, 58.0);
    let is_hidden = !map.world.collision.is_clear(view.eye(), point + Vec3::Z * 24.0, drawn());
    let roof = roof_over(&map, point).or(is_hidden.then_some(f32::MAX));
    view.cutaway = roof.map(|roof| clearest_cut(&map, point, (roof - 8.0).clamp(point.z + 40.0, point.z + 110.0)));
}

/// The cut, up to `highest`, that goes through the least solid around a point. One inside a ceiling shows only a slab.
fn clearest_cut(map: &mapscope_map::Map, point: Vec3, highest: f32) -> f32 {
    let buried = |height: f32| {
        let around = (0..16_u8).map(|step| Vec2::from_angle(f32::from(step) * 2.4) * (60.0 + 20.0 * f32::from(step)));
        let places =
            around.map(|offset| mapscope_world::Aabb::centred((point.xy() + offset).extend(height), Vec3::ZERO));
        places.filter(|&place| map.world.collision.overlap(place, drawn()).is_some()).count() / 4
    };
    let heights = (0..5_u8).map(|step| highest - 16.0 * f32::from(step)).filter(|&height| height >= point.z + 40.0);
    heights.min_by_key(|&height| buried(height)).unwrap_or(highest)
}

fn drawn() -> mapscope_world::Filter {
    mapscope_world::Filter::SIGHT.skipping(mapscope_world::collision::Traits::SKY)
}

fn roof_over(map: &mapscope_map::Map, point: Vec3) -> Option<f32> {
    let [low, high] = [24.0, 1500.0].map(|height| point + Vec3::Z * height);
    let height_hit = |from: Vec3, to: Vec3| {
        let trace = map.world.collision.ray(from, to, drawn());
        trace.hit.map(|_| from.lerp(to, trace.fraction).z)
    };
    // A roof of displacements stops a ray only from above.
    height_hit(low, high).or_else(|| height_hit(high, low))
}

/// A height that lays an indoor map open. `None` if enough is under the sky, or if no one height shows most of it.
pub(super) fn opening_cutaway(map: &mapscope_map::Map) -> Option<f32> {
    let floors = map.nav.areas().step_by(map.nav.len() / 300 + 1).map(|(_, area)| area.centre);
    let rooms: Vec<_> = floors.map(|floor| floor.z..roof_over(map, floor).unwrap_or(f32::INFINITY)).collect();
    let share_shown = |cut: f32| rooms.iter().filter(|room| room.contains(&cut)).count() * 100 / rooms.len().max(1);
    let best = rooms.iter().map(|room| room.start + 110.0).max_by_key(|&cut| share_shown(cut))?;
    (share_shown(f32::MAX) < 25 && share_shown(best) > 70).then_some(best)
}

/// Points that outline the playable part. A few stray areas far from the rest are left out.
pub(crate) fn playable_points(map: &mapscope_map::Map) -> Vec<Vec3> {
    let on_route = map.flow.raw.iter().flatten().count() * 2 > map.nav.len();
    let areas = map.nav.areas().filter(|&(index, _)| !on_route || map.flow.raw[index].is_some());
    let points: Vec<_> =
        areas.flat_map(|(_, area)| area.corners()).flat_map(|corner| [corner, corner + Vec3::Z * 100.0]).collect();
    if points.is_empty() { map.playable_bounds().corners().to_vec() } else { points }
}
