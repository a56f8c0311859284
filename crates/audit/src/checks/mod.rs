//! Each check adds its findings to an [`crate::Audit`]. People stop reading a noisy checker, so one that cannot tell a
//! fault from a missing model says nothing.

pub mod cash;
pub mod coverage;
mod fit;
pub mod nav;
pub mod spawns;

use glam::Vec3;
use mapscope_formats::bsp::PropSolidity;
use mapscope_map::Map;
use mapscope_nav::AreaIndex;
use mapscope_world::solidity::solid_model;

/// Where solid models stand whose shape is not known.
fn unknown_models(map: &Map) -> Vec<Vec3> {
    let world = &map.world;
    let props = world
        .level
        .props
        .iter()
        .filter(|prop| prop.solidity != PropSolidity::None)
        .map(|prop| (prop.model.as_str(), prop.origin));
    let entities = world.entities.iter().filter_map(|entity| Some((solid_model(entity)?.0, entity.origin())));
    props.chain(entities).filter(|(model, _)| world.assets.shape(model).is_none()).map(|(_, origin)| origin).collect()
}

/// In square units.
fn floor_space(map: &Map, areas: &[AreaIndex]) -> f32 {
    areas.iter().map(|&area| map.nav[area].size().element_product()).sum()
}

fn count_areas(areas: &[AreaIndex]) -> String {
    if areas.len() == 1 { "1 area".into() } else { format!("{} areas", areas.len()) }
}

/// Joins groups that come within `reach` of each other, since neighbouring cases are one finding.
fn join_near(map: &Map, groups: Vec<Vec<AreaIndex>>, reach: f32) -> Vec<Vec<AreaIndex>> {
    let mut joined: Vec<(mapscope_world::Aabb, Vec<AreaIndex>)> = Vec::new();
    for mut group in groups {
        let mut bounds = mapscope_world::Aabb::around(group.iter().flat_map(|&area| map.nav[area].corners()));
        let reached = bounds.grown(reach);
        for (other_bounds, other) in joined.extract_if(.., |(other, _)| other.touches(reached)) {
            bounds = bounds.union(other_bounds);
            group.extend(other);
        }
        joined.push((bounds, group));
    }
    joined.into_iter().map(|(_, group)| group).collect()
}
