//! Which entities are solid, where they stand, and what switching one does.

use crate::{Aabb, Entity, Placement, ViewAngles, collision::Traits};
use glam::Vec3;
use mapscope_formats::bsp::PropSolidity;

const DOORS: &[&str] = &["func_door", "func_door_rotating"];
const BLOCKERS: &[&str] = &["env_physics_blocker", "env_player_blocker"];

pub fn is_player_spawn(entity: &Entity) -> bool {
    let class = entity.class().to_ascii_lowercase();
    class.starts_with("info_player_") || class == "info_survivor_position"
}

pub fn is_door(entity: &Entity) -> bool {
    entity.is_any(DOORS) || entity.class().to_ascii_lowercase().starts_with("prop_door_rotating")
}

pub fn is_blocker(entity: &Entity) -> bool {
    entity.is_any(BLOCKERS)
}

pub fn is_nav_blocker(entity: &Entity) -> bool {
    entity.is_any(&["func_nav_blocker", "script_nav_blocker"])
}

/// The names of an entity's two states, off then on, if it can be switched.
pub fn state_names(entity: &Entity) -> Option<[&'static str; 2]> {
    let class = entity.class().to_ascii_lowercase();
    if is_door(entity) {
        Some(["open", "closed"])
    } else if class.starts_with("func_breakable") {
        Some(["broken", "whole"])
    } else {
        let switchable = class.starts_with("trigger_")
            || is_nav_blocker(entity)
            || is_blocker(entity)
            || entity.is_any(&["func_brush", "func_wall_toggle"]);
        switchable.then_some(["disabled", "enabled"])
    }
}

/// Whether the entity starts in the second of its [`state_names`].
pub fn starts_on(entity: &Entity) -> bool {
    if is_door(entity) {
        // Older maps say "starts open" with spawnflag 1.
        entity.integer("spawnpos") == 0 && !entity.has_spawnflag(1)
    } else if is_blocker(entity) {
        entity.integer("initialstate") != 0
    } else if is_nav_blocker(entity) {
        // Only a `BlockNav` input switches one on.
        false
    } else if entity.is("func_wall_toggle") {
        !entity.has_spawnflag(1)
    } else {
        entity.integer("StartDisabled") == 0
    }
}

/// How a brush entity collides in a given state; `None` if it does not.
pub fn brush_traits(entity: &Entity, on: bool) -> Option<Traits> {
    let solid = match entity.class().to_ascii_lowercase().as_str() {
        "func_brush" => match entity.integer("Solidity") {
            1 => false,
            2 => true,
            _ => on,
        },
        "func_door" | "func_door_rotating" => {
            let passable = if entity.has_spawnflag(4) {
                Traits::PASSES_SURVIVORS | Traits::PASSES_INFECTED
            } else {
                Traits::empty()
            };
            return (!entity.has_spawnflag(8)).then_some(Traits::DOOR | passable);
        }
        "func_movelinear" | "func_tracktrain" | "func_train" => !entity.has_spawnflag(8),
        "func_rotating" => !entity.has_spawnflag(64),
        "func_conveyor" => !entity.has_spawnflag(2),
        "func_lod" => entity.integer("Solid") == 0,
        "func_wall_toggle" | "func_breakable" | "func_breakable_surf" => on,
        "func_wall"
        | "func_button"
        | "func_elevator"
        | "func_physbox"
        | "func_physbox_multiplayer"
        | "func_platrot"
        | "func_simpleladder"
        | "func_water"
        | "func_water_analog"
        | "func_reflective_glass"
        | "func_monitor" => true,
        _ => false,
    };
    solid.then_some(Traits::empty())
}

/// Whether the game draws a brush entity in a given state.
pub fn is_drawn(entity: &Entity, on: bool) -> bool {
    const RENDER_NONE: i64 = 10;
    let class = entity.class().to_ascii_lowercase();
    let unseen = ["trigger_", "func_respawnroom", "func_forcefield", "func_areaportal", "func_occluder", "func_precip"];
    (on || is_door(entity))
        && entity.integer("rendermode") != RENDER_NONE
        && !unseen.iter().any(|start| class.starts_with(start))
}

/// Where a brush entity's model stands in a given state.
pub fn brush_placement(entity: &Entity, model: Aabb, on: bool) -> Placement {
    let (mut origin, mut angles) = (entity.origin(), entity.angles());
    if !on && entity.is("func_door") {
        let [pitch, yaw, _] = entity.vector("movedir").unwrap_or_default().to_array();
        let direction = ViewAngles { pitch, yaw }.forward();
        origin += direction * (direction.abs().dot(model.size()) - entity.number("lip").unwrap_or(0.0));
    } else if !on && entity.is("func_door_rotating") {
        let axis = [(64, Vec3::Z), (128, Vec3::X)].into_iter().find(|&(flag, _)| entity.has_spawnflag(flag));
        let sign = if entity.has_spawnflag(2) { -1.0 } else { 1.0 };
        angles += axis.map_or(Vec3::Y, |(_, axis)| axis) * sign * entity.number("distance").unwrap_or(90.0);
    }
    Placement::new(origin, angles)
}

/// The model of a solid prop entity, and how it collides.
pub fn solid_model(entity: &Entity) -> Option<(&str, PropSolidity)> {
    let class = entity.class().to_ascii_lowercase();
    let physical = ["prop_physics", "prop_door_rotating", "prop_car_alarm", "prop_wall_breakable"];
    let solidity = if physical.iter().any(|start| class.starts_with(start)) {
        PropSolidity::Hull
    } else if class.starts_with("prop_dynamic") {
        PropSolidity::from_code(entity.integer("solid"))
    } else {
        PropSolidity::None
    };
    Some((entity.get("model")?, solidity)).filter(|_| solidity != PropSolidity::None)
}

/// An entity's own box, before it is placed: a blocker's, a region's or one from a server export.
pub fn local_box(entity: &Entity) -> Option<Aabb> {
    let between =
        |min, max| Some(Aabb::new(entity.vector(min)?, entity.vector(max)?)).filter(|own| own.size() != Vec3::ZERO);
    let turned = between("boxmins", "boxmaxs").filter(|_| entity.angles() != Vec3::ZERO);
    turned.or_else(|| between("mins", "maxs")).or_else(|| entity.vector("extent").map(|half| Aabb::new(-half, half)))
}

/// Whom a blocker lets through, by its `BlockType`. Type 2 stops only infected played by people.
pub fn blocker_traits(entity: &Entity) -> Traits {
    Traits::MODEL_ENTITY
        | Traits::BLOCKER
        | match entity.integer("BlockType") {
            1 => Traits::PASSES_INFECTED,
            2 => Traits::PASSES_INFECTED | Traits::PASSES_SURVIVORS,
            3 => Traits::PASSES_SURVIVORS,
            _ => Traits::empty(),
        }
}
