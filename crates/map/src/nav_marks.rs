//! Entities that alter the nav.

use mapscope_nav::{NavMesh, SpawnAttributes, Teams};
use mapscope_world::{World, solidity};

/// Blocks the areas under nav blockers, and sets the attributes of those under attribute regions.
pub(crate) fn mark_nav(world: &World, nav: &mut NavMesh) {
    for (id, entity) in world.numbered_entities() {
        let is_region =
            entity.is_any(&["point_nav_attribute_region", "script_nav_attribute_region", "func_nav_attribute_region"]);
        let applies = is_region || (solidity::is_nav_blocker(entity) && world.is_on(id));
        let Some(bounds) = applies.then(|| world.entity_bounds(id)).flatten() else { continue };
        // An area that only shares an edge with the box is not in it.
        for area in nav.touching(bounds.grown_by(glam::Vec3::new(-0.01, -0.01, 1.0))) {
            if is_region {
                let attributes = SpawnAttributes::from_bits_retain(entity.integer("spawnflags") as u32);
                nav.set_spawn_attributes(area, attributes, entity.integer("remove_attributes") == 0);
            } else {
                let teams = match entity.integer("teamToBlock") {
                    2 => Teams::SURVIVORS,
                    3 => Teams::INFECTED,
                    _ => Teams::all(),
                };
                nav.block(area, teams);
            }
        }
    }
}
