//! What the inspector says of entities, props and surfaces.

use bevy::prelude::*;
use mapscope_core::{CurrentMap, MapEditing, Timeline};
use mapscope_formats::setpos::setpos;
use mapscope_map::Edit;
use mapscope_viewer::{
    Inspect, Overlay, Pointer, Selection,
    egui::{RichText, Ui},
    theme,
    widgets::{self, fact},
};
use mapscope_world::{Body, EntityId, Placement, Surface, SurfaceId, convex, solidity};

pub struct EntityInspector(pub EntityId);

impl Inspect for EntityInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        let map = world.resource::<CurrentMap>().world.clone();
        let entity = map.entity(self.0);
        ui.strong(map.describe_entity(self.0));
        widgets::copyable(ui, setpos(map.entity_position(self.0)));
        if let Some([off, on]) = solidity::state_names(entity)
            && widgets::choice(ui, &mut map.is_on(self.0), &[(true, on), (false, off)])
        {
            world.issue::<MapEditing>(Edit::Switch(self.0));
        }
        let outputs: Vec<_> = entity.outputs().collect();
        widgets::section(ui, "Keys");
        for (key, value) in entity.pairs.iter().filter(|(key, _)| outputs.iter().all(|output| output.event != key)) {
            fact(ui, key, value);
        }
        if !outputs.is_empty() {
            widgets::section(ui, "Outputs");
        }
        for output in outputs {
            let delay = if output.delay > 0.0 { format!(" after {} s", output.delay) } else { String::new() };
            ui.label(
                RichText::new(format!(
                    "{} → {}.{}({}){delay}",
                    output.event, output.target, output.input, output.parameter
                ))
                .size(12.0),
            );
        }
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let map = &world.resource::<CurrentMap>().world;
        if let Some(trigger) = map.triggers.iter().find(|trigger| trigger.entity == self.0) {
            // The game tests the box, though the mapper drew the brushes.
            overlay.wire_box(trigger.bounds, 2.0, theme::ORANGE);
            trigger
                .brushes
                .iter()
                .flat_map(|planes| convex::polygons(planes))
                .for_each(|polygon| overlay.outline(&polygon, 1.0, theme::WHITE));
        } else if let Some(bounds) = map.entity_bounds(self.0) {
            overlay.wire_box(bounds, 1.5, theme::WHITE);
        }
        overlay.label(map.entity_position(self.0), 18.0, map.entity(self.0).class(), theme::WHITE);
    }
}

struct SurfaceInspector {
    point: Vec3,
    body: Body,
    surface: SurfaceId,
}

pub(crate) fn pick_surface(world: &mut World, pointer: &Pointer) -> Option<Selection> {
    let (point, hit) = pointer.surface?;
    Some(match world.resource::<mapscope_viewer::Pickable>().0.as_ref()?.matter(hit.obstacle).body {
        Body::Entity(id) => Selection::of(EntityInspector(id)),
        body => Selection::of(SurfaceInspector { point, body, surface: hit.surface }),
    })
}

impl Inspect for SurfaceInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        let map = &world.resource::<CurrentMap>().world;
        let Surface { source, property, elasticity, guessed } = map.assets.surface(self.surface);
        if let Body::Prop(index) = self.body {
            let prop = &map.level.props[index as usize];
            ui.strong("Static prop");
            ui.label(&prop.model);
            fact(ui, "Collides by", format!("{:?}", prop.solidity));
            if map.assets.shape(&prop.model).is_none() {
                return widgets::warning(ui, "Its model was not found, so it stops nothing and its size is a guess.");
            }
        } else {
            ui.strong("Surface");
            ui.label(source);
        }
        fact(ui, "Surface property", if *guessed { format!("{property} (by its name)") } else { property.clone() });
        fact(ui, "Elasticity", elasticity);
        widgets::copyable(ui, setpos(self.point));
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let map = &world.resource::<CurrentMap>().world;
        overlay.dot(self.point, 4.0, theme::WHITE);
        match self.body {
            Body::Prop(index) => {
                let prop = &map.level.props[index as usize];
                let bounds = map.assets.shape(&prop.model).map(|shape| Placement::of_prop(prop).bounds(shape.hull));
                bounds.into_iter().for_each(|bounds| overlay.wire_box(bounds, 1.5, theme::WHITE));
            }
            Body::Terrain(index) => {
                let face = &map.level.models[0].faces[index as usize];
                overlay.wire_box(
                    mapscope_world::Aabb::around(face.vertices.iter().map(|own| own.position)),
                    1.0,
                    theme::WHITE,
                );
            }
            Body::Brush(_) | Body::Entity(_) => {}
        }
    }
}
