use crate::obstacles::{add_brush, add_point_entity, add_props, add_terrain};
use crate::{
    Aabb, Assets, Body, Collision, Contents, Entity, Face, Level, Placement, Plane,
    collision::{CollisionBuilder, ObstacleId, Traits},
    convex, solidity,
};
use glam::Vec3;
use mapscope_formats::bsp::StaticProp;
use std::{collections::BTreeSet, sync::Arc};

/// A place in [`World::entities`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(transparent)]
pub struct EntityId(pub u32);

/// A level with its entities placed, each in a chosen state.
#[derive(Debug)]
pub struct World {
    pub level: Arc<Level>,
    pub assets: Arc<Assets>,
    /// As a server has them, which may differ from the level's own.
    pub entities: Arc<[Entity]>,
    /// The entities that are not in the state they start in.
    pub switched: BTreeSet<EntityId>,
    pub collision: Collision,
    pub brush_entities: Vec<BrushEntity>,
    pub triggers: Vec<Trigger>,
}

#[derive(Debug, Clone)]
pub struct BrushEntity {
    pub entity: EntityId,
    /// An index into [`Level::models`].
    pub model: usize,
    pub placement: Placement,
    pub drawn: bool,
    pub solid: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TriggerKind {
    Hurt,
    /// Hurts only infected that have yet to spawn.
    HurtGhost,
    RespawnRoom,
}

/// A volume that the game's rules ask about.
#[derive(Debug, Clone)]
pub struct Trigger {
    pub entity: EntityId,
    pub kind: TriggerKind,
    pub enabled: bool,
    /// What the engine tests: one box around all its brushes, a unit larger on every side.
    pub bounds: Aabb,
    /// Its true shape.
    pub brushes: Vec<Vec<Plane>>,
}

impl Trigger {
    pub fn shape_contains(&self, point: Vec3) -> bool {
        self.brushes.iter().any(|planes| planes.iter().all(|plane| plane.height_of(point) <= 0.0))
    }
}

/// A `trigger_teleport` that leads somewhere.
#[derive(Debug, Clone, Copy)]
pub struct Teleport {
    pub enabled: bool,
    pub bounds: Aabb,
    pub exit: Vec3,
}

impl World {
    /// A level as it starts, with no game files.
    pub fn of(level: Level) -> Self {
        let assets = Assets::load(&level, &level.entities, &crate::NoFiles, true);
        let entities = level.entities.as_slice().into();
        Self::new(Arc::new(level), Arc::new(assets), entities, BTreeSet::new())
    }

    pub fn new(level: Arc<Level>, assets: Arc<Assets>, entities: Arc<[Entity]>, switched: BTreeSet<EntityId>) -> Self {
        let mut builder = CollisionBuilder::default();
        for model in level.models.iter().take(1) {
            for (index, brush) in (0..).zip(&model.brushes) {
                add_brush(&mut builder, brush, &Placement::IDENTITY, Body::Brush(index), Traits::empty());
            }
            (0..).zip(&model.faces).for_each(|(index, face)| add_terrain(&mut builder, face, Body::Terrain(index)));
        }
        add_props(&mut builder, &level.props, &assets);

        let (mut brush_entities, mut triggers) = (Vec::new(), Vec::new());
        for (id, entity) in (0..).map(EntityId).zip(entities.iter()) {
            let on = solidity::starts_on(entity) != switched.contains(&id);
            let Some(model) = entity.brush_model().filter(|model| (1..level.models.len()).contains(model)) else {
                triggers.extend(scripted_trigger(id, entity, on));
                add_point_entity(&mut builder, id, entity, on, &assets);
                continue;
            };
            let shape = &level.models[model];
            let placement = solidity::brush_placement(entity, shape.bounds, on);
            let traits = solidity::brush_traits(entity, on);
            for (brush, traits) in shape.brushes.iter().zip(traits.into_iter().cycle()) {
                add_brush(&mut builder, brush, &placement, Body::Entity(id), traits);
            }
            let placed = |brush| convex::real_planes(brush).into_iter().map(|plane| placement.plane(plane)).collect();
            triggers.extend(trigger_kind(entity).map(|kind| Trigger {
                entity: id,
                kind,
                enabled: on,
                bounds: placement.bounds(shape.bounds.grown(1.0)),
                brushes: shape.brushes.iter().map(placed).collect(),
            }));
            let drawn = solidity::is_drawn(entity, on);
            brush_entities.push(BrushEntity { entity: id, model, placement, drawn, solid: traits.is_some() });
        }
        Self { collision: builder.build(), level, assets, entities, switched, brush_entities, triggers }
    }

    pub fn entity(&self, id: EntityId) -> &Entity {
        &self.entities[id.0 as usize]
    }

    pub fn numbered_entities(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        (0..).map(EntityId).zip(self.entities.iter())
    }

    /// Whether an entity is in the second of its [`solidity::state_names`].
    pub fn is_on(&self, id: EntityId) -> bool {
        solidity::starts_on(self.entity(id)) != self.switched.contains(&id)
    }

    /// The box around an entity that has a volume.
    pub fn entity_bounds(&self, id: EntityId) -> Option<Aabb> {
        let entity = self.entity(id);
        if let Ok(found) = self.brush_entities.binary_search_by_key(&id, |own| own.entity) {
            let own = &self.brush_entities[found];
            return Some(own.placement.bounds(self.level.models[own.model].bounds));
        }
        let model_hull = || Some(self.assets.shape(entity.get("model")?)?.hull);
        solidity::local_box(entity).or_else(model_hull).map(|local| Placement::of(entity).bounds(local))
    }

    /// The middle of an entity's volume, or else its origin.
    pub fn entity_position(&self, id: EntityId) -> Vec3 {
        self.entity_bounds(id).map_or_else(|| self.entity(id).origin(), Aabb::centre)
    }

    pub fn triggers_touching(&self, bounds: Aabb) -> impl Iterator<Item = &Trigger> {
        self.triggers.iter().filter(move |trigger| trigger.bounds.touches(bounds))
    }

    pub fn teleports(&self) -> impl Iterator<Item = Teleport> {
        self.numbered_entities().filter(|(_, entity)| entity.is("trigger_teleport")).filter_map(|(id, trigger)| {
            let (bounds, target) = (self.entity_bounds(id)?, trigger.get("target")?);
            let exit = self.entities.iter().find(|entity| entity.answers_to(target))?.origin();
            Some(Teleport { enabled: self.is_on(id), bounds, exit })
        })
    }

    /// Every face that the game draws, with where it stands.
    pub fn drawn_faces(&self) -> impl Iterator<Item = (&Face, &Placement)> {
        let world = self.level.models.first().map(|model| (model, &Placement::IDENTITY));
        let entities = self.brush_entities.iter().filter(|own| own.drawn);
        let models = world.into_iter().chain(entities.map(|own| (&self.level.models[own.model], &own.placement)));
        models.flat_map(|(model, placement)| model.faces.iter().map(move |face| (face, placement)))
    }

    /// An entity as Hammer would help one find it: class, name and Hammer id.
    pub fn describe_entity(&self, id: EntityId) -> String {
        let entity = self.entity(id);
        let name = entity.name().map(|name| format!(" \"{name}\"")).unwrap_or_default();
        let number =
            entity.get("hammerid").map_or_else(|| format!("entity {}", id.0), |own| format!("Hammer id {own}"));
        format!("{}{name} ({number})", entity.class())
    }

    pub fn describe_obstacle(&self, obstacle: ObstacleId) -> String {
        let matter = self.collision.matter(obstacle);
        match matter.body {
            Body::Brush(_) if matter.traits.contains(Traits::SKY) => "a sky brush".into(),
            Body::Brush(_) if matter.contents.contains(Contents::PLAYER_CLIP) => "a player clip".into(),
            Body::Brush(_) => "a world brush".into(),
            Body::Terrain(_) => "a displacement".into(),
            Body::Prop(index) => format!("the static prop {}", self.level.props[index as usize].model),
            Body::Entity(id) => self.describe_entity(id),
        }
    }
}

impl Placement {
    pub fn of_prop(prop: &StaticProp) -> Self {
        Self { scale: prop.scale, ..Self::new(prop.origin, prop.angles) }
    }
}

fn trigger_kind(entity: &Entity) -> Option<TriggerKind> {
    match entity.class().to_ascii_lowercase().as_str() {
        "trigger_hurt" | "script_trigger_hurt" => Some(TriggerKind::Hurt),
        "trigger_hurt_ghost" => Some(TriggerKind::HurtGhost),
        "func_respawnroom" => Some(TriggerKind::RespawnRoom),
        _ => None,
    }
}

/// A trigger that a server adds, which has a box for lack of a model.
fn scripted_trigger(id: EntityId, entity: &Entity, enabled: bool) -> Option<Trigger> {
    let kind = trigger_kind(entity)?;
    let bounds = Placement::of(entity).bounds(solidity::local_box(entity)?);
    Some(Trigger { entity: id, kind, enabled, bounds, brushes: vec![convex::box_planes(bounds).to_vec()] })
}
