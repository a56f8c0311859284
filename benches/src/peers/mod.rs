//! What the peers need: glue to the C++ ones, and a map as triangles.

mod embree;
mod octomap;

pub use embree::Embree;
pub use octomap::OctoMap;

use glam::Vec3;
use mapscope_map::Map;
use mapscope_world::{Filter, Placement, convex};

/// The brushes and displacements that a filter meets.
pub fn triangles(map: &Map, filter: Filter) -> Vec<[Vec3; 3]> {
    let (world, level) = (&map.world, &map.world.level);
    let entities = world.brush_entities.iter().filter(|own| own.solid).map(|own| (own.model, own.placement));
    let mut triangles = Vec::new();
    for (model, placement) in [(0, Placement::IDENTITY)].into_iter().chain(entities) {
        let brushes = level.models[model].brushes.iter().filter(|brush| brush.contents.intersects(filter.contents));
        for polygon in brushes.flat_map(|brush| convex::polygons(&convex::real_planes(brush))) {
            triangles.extend(
                (2..polygon.len()).map(|last| [0, last - 1, last].map(|corner| placement.point(polygon[corner]))),
            );
        }
    }
    let terrain = level.models[0]
        .faces
        .iter()
        .filter(|face| face.terrain.is_some_and(|own| own.contents.intersects(filter.contents)));
    triangles.into_iter().chain(terrain.flat_map(|face| face.corners())).collect()
}
