//! Entities and props share their models, so a small file can stand for a world that no memory holds.

use mapscope_formats::bsp::PropSolidity;
use mapscope_world::{Assets, Entity, Level, Model, solidity};
use std::collections::BTreeMap;

const MAX_ENTITIES: usize = 50_000;
const MAX_PLACED_SIDES: usize = 50_000_000;

/// Refuses a world that is too large, before any of it is placed.
pub(crate) fn check(level: &Level, entities: &[Entity], assets: &Assets) -> Result<(), String> {
    if entities.len() > MAX_ENTITIES {
        return Err(format!("it has {} entities, and the limit is {MAX_ENTITIES}; remove some", entities.len()));
    }
    let sides = |model: &Model| -> usize {
        model
            .brushes
            .iter()
            .map(|brush| brush.sides.len() + 1)
            .chain(model.faces.iter().map(|face| face.triangles.len()))
            .sum()
    };
    let model_sides: Vec<_> = level.models.iter().map(sides).collect();
    let of_brushes =
        entities.iter().filter_map(Entity::brush_model).filter_map(|model| model_sides.get(model).copied());

    let props = level.props.iter().map(|prop| (prop.model.as_str(), prop.solidity));
    let hulls =
        props.chain(entities.iter().filter_map(solidity::solid_model)).filter(|own| own.1 == PropSolidity::Hull);
    let mut copies = BTreeMap::<_, usize>::new();
    hulls.for_each(|(model, _)| *copies.entry(model).or_default() += 1);
    let of_props = copies.into_iter().filter_map(|(model, count)| {
        Some(count * assets.shape(model)?.pieces.iter().map(|piece| piece.len() + 1).sum::<usize>())
    });
    if of_brushes.chain(of_props).sum::<usize>() > MAX_PLACED_SIDES {
        return Err(format!("its entities and props have over {MAX_PLACED_SIDES} sides in all; remove some"));
    }
    Ok(())
}
