//! What a player bumps into, as avian's colliders. Doors are left out, since a player would open them.

use avian3d::prelude::Collider;
use bevy::prelude::*;
use mapscope_formats::bsp::PropSolidity;
use mapscope_map::Map;
use mapscope_world::{Filter, Placement, convex, solidity::is_door};

/// Shape casts lose their precision on long triangles.
const LONGEST_EDGE: f32 = 256.0;

pub(super) fn colliders(map: &Map) -> Vec<Collider> {
    let (world, mut triangles) = (&map.world, Vec::new());
    let mut add = |polygon: &[Vec3], placement: &Placement| {
        let fan = polygon.windows(2).skip(1).map(|pair| [polygon[0], pair[0], pair[1]]);
        triangles.extend(fan.map(|corners| corners.map(|corner| placement.point(corner))));
    };
    let entities = world.brush_entities.iter().filter(|own| own.solid && !is_door(world.entity(own.entity)));
    let entities = entities.map(|own| (&world.level.models[own.model], own.placement));
    for (model, placement) in
        world.level.models.first().map(|own| (own, Placement::IDENTITY)).into_iter().chain(entities)
    {
        for brush in model.brushes.iter().filter(|brush| brush.contents.intersects(Filter::WALKER.contents)) {
            convex::polygons(&convex::real_planes(brush)).iter().for_each(|polygon| add(polygon, &placement));
        }
        let terrain = model.faces.iter().filter(|face| face.terrain.is_some());
        terrain.flat_map(|face| face.corners()).for_each(|corners| add(&corners, &placement));
    }
    for prop in world.level.props.iter().filter(|prop| prop.solidity != PropSolidity::None) {
        let (shape, placement) = (world.assets.shape(&prop.model), Placement::of_prop(prop));
        shape.iter().flat_map(|shape| shape.pieces.iter().flatten()).for_each(|corners| add(corners, &placement));
    }
    if !world.level.has_geometry() {
        map.nav.areas().for_each(|(_, area)| add(&area.corners(), &Placement::IDENTITY));
    }

    // Only what is near enough to walk to is worth cutting up.
    let (near, mut corners) = (map.playable_bounds().grown(512.0), Vec::new());
    while let Some(mut own) = triangles.pop() {
        let length = |edge: &usize| own[*edge].distance(own[(edge + 1) % 3]);
        let longest = (0..3).max_by(|a, b| length(a).total_cmp(&length(b))).unwrap_or(0);
        own.rotate_left(longest);
        let [a, b, c] = own;
        if a.distance(b) > LONGEST_EDGE && mapscope_world::Aabb::around(own).touches(near) {
            triangles.extend([[a, a.midpoint(b), c], [a.midpoint(b), b, c]]);
        } else if convex::front_normal(own).is_some() {
            corners.extend(own);
        }
    }
    let indices = (0..corners.len() as u32 / 3).map(|number| [0, 1, 2].map(|corner| number * 3 + corner)).collect();
    Collider::try_trimesh(corners, indices).into_iter().collect()
}
