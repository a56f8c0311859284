//! What has no faces of its own: props, clips, triggers and blockers.

use crate::{
    categories::Category,
    layers,
    scene::{Finish, Scene},
    wardrobe::Wardrobe,
};
use bevy::prelude::*;
use mapscope_core::{LayerId, Rgb};
use mapscope_formats::SurfaceFlags;
use mapscope_viewer::{linear, theme};
use mapscope_world::{
    Aabb, Body, Brush, Contents, Placement, SurfaceId, World as MapWorld,
    collision::{ConvexSide, Matter, Traits},
    convex, solidity,
};

/// Stands in for a model of unknown size.
const GUESSED_SIZE: Aabb = Aabb { min: Vec3::new(-14.0, -14.0, 0.0), max: Vec3::new(14.0, 14.0, 28.0) };

pub(crate) fn add(scene: &mut Scene, world: &MapWorld, wardrobe: &Wardrobe) {
    let level = &world.level;
    for brush in level.models.iter().take(1).flat_map(|model| &model.brushes) {
        let (layer, colour) = match () {
            _ if brush.contents.contains(Contents::PLAYER_CLIP) => (layers::CLIPS, theme::PINK),
            _ if is_unseen(brush) => (layers::TOOLS, theme::YELLOW),
            _ => continue,
        };
        scene.count(layer);
        ghost(scene, layer, brush, &Placement::IDENTITY, colour);
    }
    for (index, prop) in (0..).zip(&level.props) {
        let layer = if level.skybox.contains(prop.origin) { layers::SKYBOX } else { layers::PROPS };
        scene.count(layer);
        model(scene, world, wardrobe, layer, &prop.model, &Placement::of_prop(prop), Body::Prop(index));
    }
    for (id, entity) in world.numbered_entities() {
        let Some(category) = Category::of(entity) else { continue };
        let (layer, colour) = (category.id(), category.colour());
        scene.count(layer);
        if let Some(placed) = world
            .brush_entities
            .binary_search_by_key(&id, |own| own.entity)
            .ok()
            .map(|found| &world.brush_entities[found])
        {
            for brush in level.models[placed.model].brushes.iter().filter(|_| category.is_volume()) {
                ghost(scene, layer, brush, &placed.placement, colour);
            }
        } else if let Some(local) = solidity::local_box(entity) {
            scene.mesh(layer, Finish::Ghost).cuboid(
                local,
                &Placement::of(entity),
                linear(colour, if world.is_on(id) { 0.14 } else { 0.04 }),
            );
            scene.mesh(layer, Finish::Lines).box_outline(local, &Placement::of(entity), linear(colour, 0.7));
        } else if let Some(name) =
            entity.get("model").filter(|name| !name.starts_with('*') && category.icon().is_none() && world.is_on(id))
        {
            model(scene, world, wardrobe, layer, name, &Placement::of(entity), Body::Entity(id));
        }
    }
}

pub(crate) fn is_sky(brush: &Brush) -> bool {
    brush.sides.iter().any(|side| side.flags.intersects(SurfaceFlags::SKY | SurfaceFlags::SKY_2D))
}

fn is_unseen(brush: &Brush) -> bool {
    let hidden = SurfaceFlags::NO_DRAW | SurfaceFlags::HINT | SurfaceFlags::SKIP | SurfaceFlags::TRIGGER;
    !is_sky(brush) && brush.sides.iter().all(|side| side.bevel || side.flags.intersects(hidden))
}

fn ghost(scene: &mut Scene, layer: LayerId, brush: &Brush, placement: &Placement, colour: Rgb) {
    // Grown a little, so that it does not flicker against the walls that it lies on.
    let grown =
        |plane| mapscope_world::Plane { distance: placement.plane(plane).distance + 0.5, ..placement.plane(plane) };
    for mut polygon in convex::polygons(&convex::real_planes(brush).into_iter().map(grown).collect::<Vec<_>>()) {
        polygon.reverse();
        scene.mesh(layer, Finish::Ghost).polygon(&polygon, linear(colour, 0.1));
        scene.mesh(layer, Finish::Lines).outline(&polygon, linear(colour, 0.5));
    }
}

/// A model as it looks; failing that its collision pieces, its box, or a fainter box of a guessed size.
fn model(
    scene: &mut Scene,
    world: &MapWorld,
    wardrobe: &Wardrobe,
    layer: LayerId,
    name: &str,
    placement: &Placement,
    body: Body,
) {
    let matter = |contents| Matter { body, contents, traits: Traits::empty() };
    let dressed = mapscope_formats::content_path(name).filter(|path| wardrobe.models.contains_key(path));
    let is_plain = dressed.is_none();
    dressed.into_iter().for_each(|path| scene.placed_models.entry(path).or_default().push((layer, *placement)));
    match world.assets.shape(name) {
        Some(shape) if !shape.pieces.is_empty() => {
            for triangle in shape.pieces.iter().flatten() {
                let [a, b, c] = triangle.map(|corner| placement.point(corner));
                if is_plain {
                    scene.mesh(layer, Finish::Opaque(None)).polygon(&[a, b, c], linear(layers::PROP_COLOUR, 1.0));
                }
                scene.pickable.triangle([a, c, b], shape.surface, matter(Contents::SOLID));
            }
        }
        shape => {
            let (bounds, alpha) = shape.map_or((GUESSED_SIZE, 0.09), |shape| (shape.hull, 0.22));
            if is_plain {
                scene.mesh(layer, Finish::Ghost).cuboid(bounds, placement, linear(layers::PROP_COLOUR, alpha));
            }
            // Only the small ones are picked: a tree's box would swallow every click near it.
            if bounds.size().max_element() <= 128.0 && layer != layers::SKYBOX {
                let side =
                    |plane| ConvexSide { plane: placement.plane(plane), surface: SurfaceId::default(), bevel: false };
                scene.pickable.convex(&convex::box_planes(bounds).map(side), matter(Contents::DETAIL));
            }
        }
    }
}
