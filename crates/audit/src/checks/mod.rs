//! Each check adds its findings to an [`crate::Audit`]. People stop reading a noisy checker, so one that cannot tell a
//! fault from a missing model says nothing.

pub mod cash;
pub mod coverage;
pub mod fit;
pub mod nav;
pub mod spawns;

use glam::Vec3;
use mapscope_formats::bsp::PropSolidity;
use mapscope_map::Map;
use mapscope_nav::AreaIndex;
use mapscope_world::{Aabb, solidity::solid_model};
use rstar::{
    AABB, RTree,
    primitives::{GeomWithData, Rectangle},
};

/// Where solid models stand whose shape is not known.
pub(crate) fn unknown_models(map: &Map) -> Vec<Vec3> {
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
    let envelope = |bounds: Aabb| AABB::from_corners(bounds.min.to_array(), bounds.max.to_array());
    let mut placed = RTree::<GeomWithData<Rectangle<_>, usize>>::new();
    let mut joined: Vec<(Aabb, Vec<AreaIndex>)> = Vec::new();
    for mut group in groups {
        let mut bounds = Aabb::around(group.iter().flat_map(|&area| map.nav[area].corners()));
        for near in placed.drain_in_envelope_intersecting(envelope(bounds.grown(reach))) {
            let (other_bounds, mut other) = std::mem::take(&mut joined[near.data]);
            // The smaller is copied, so that one growing group costs no more than its size.
            if other.len() > group.len() {
                std::mem::swap(&mut group, &mut other);
            }
            group.append(&mut other);
            bounds = bounds.union(other_bounds);
        }
        placed.insert(GeomWithData::new(envelope(bounds).into(), joined.len()));
        joined.push((bounds, group));
    }
    joined.into_iter().map(|(_, group)| group).filter(|group| !group.is_empty()).collect()
}
