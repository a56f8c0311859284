use crate::{NavField, draw, outline_area};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, Layers, MapEditing, Timeline};
use mapscope_formats::setpos::setpos;
use mapscope_map::Edit;
use mapscope_nav::AreaIndex;
use mapscope_nav::{Flow, search::clusters};
use mapscope_viewer::{
    Inspect, Overlay, Pointer, Selection,
    egui::Ui,
    theme,
    widgets::{self, fact},
};
use std::sync::Arc;

pub struct AreaInspector(pub AreaIndex);

/// Areas are picked while they are on show, or are all that there is.
pub(crate) fn pick(world: &mut World, pointer: &Pointer) -> Option<Selection> {
    let shown = [draw::AREAS, draw::FLOW, draw::DISTANCE, draw::OWNER]
        .into_iter()
        .any(|id| world.resource::<Layers>().is_shown(id));
    pointer.floor.filter(|_| shown || pointer.surface.is_none()).map(|(area, _)| Selection::of(AreaInspector(area)))
}

impl Inspect for AreaInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        ui.strong(format!("Nav area {}", world.resource::<CurrentMap>().nav[self.0].id));
        area_facts(ui, world, self.0);
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let nav = &world.resource::<CurrentMap>().nav;
        outline_area(overlay, &nav[self.0], theme::WHITE);
        for link in nav.links_from(self.0) {
            let colour = if nav.is_linked(link.area, self.0) { theme::TEXT } else { theme::ORANGE };
            overlay.path(&[nav[self.0].middle(), nav[link.area].middle()], 1.0, colour);
        }
    }
}

fn names(flags: &impl bitflags::Flags) -> String {
    let names: Vec<_> = flags.iter_names().map(|(name, _)| name).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}

/// An area's flow and flags, and the buttons that edit it.
pub fn area_facts(ui: &mut Ui, world: &mut World, index: AreaIndex) {
    let map = world.resource::<CurrentMap>().0.clone();
    let area = &map.nav[index];
    let flow = map.flow.raw[index].map(|flow| {
        if flow > map.flow.max {
            format!("{flow:.0} units, past the goal")
        } else {
            format!("{flow:.0} units, {:.0} %", map.flow.percent(flow))
        }
    });
    fact(ui, "Flow", flow.unwrap_or("cut off from the start".into()));
    if let Some(reach) = world.resource::<NavField>().field.as_ref().and_then(|field| field.get(index)) {
        fact(
            ui,
            &format!("Path to survivor {}", reach.owner),
            format!("{:.0} units{}", reach.distance, if reach.uses_ladder { ", by ladder" } else { "" }),
        );
    }
    fact(ui, "Size", format!("{:.0} × {:.0}", area.size().x, area.size().y));
    fact(ui, "Attributes", names(&area.attributes));
    fact(ui, "Spawn attributes", names(&area.spawn_attributes));
    fact(ui, "Blocked for", names(&area.blocked).to_lowercase());
    area.place.and_then(|place| map.nav.places.get(place)).into_iter().for_each(|place| _ = fact(ui, "Place", place));
    widgets::copyable(ui, setpos(area.middle()));
    ui.horizontal_wrapped(|ui| {
        let block = if map.edits.blocked.contains(&area.id) { "Unblock" } else { "Block" };
        let edits = [
            (block, Edit::ToggleBlocked(area.id)),
            ("Start here", Edit::Start(Some(area.middle()))),
            ("Goal here", Edit::Goal(Some(area.middle()))),
        ];
        for (label, edit) in edits {
            if ui.button(label).clicked() {
                world.issue::<MapEditing>(edit);
            }
        }
    });
}

#[derive(Resource)]
struct Islands {
    of: Arc<Flow>,
    groups: Arc<[Vec<AreaIndex>]>,
}

pub(crate) fn route_section(ui: &mut Ui, world: &mut World) {
    let map = world.resource::<CurrentMap>().0.clone();
    widgets::section(ui, "Route");
    widgets::hint(ui, format!("Flow is {}. To move an end, show the nav areas and click one.", map.flow.basis));
    if (map.edits.start.is_some() || map.edits.goal.is_some()) && ui.button("Use the map's own ends").clicked() {
        world.issue::<MapEditing>(Edit::Start(None));
        world.issue_more::<MapEditing>(Edit::Goal(None));
    }
    if world.get_resource::<Islands>().is_none_or(|own| !Arc::ptr_eq(&own.of, &map.flow)) {
        let groups = clusters(&map.nav, |area| map.flow.raw[area].is_none()).into();
        world.insert_resource(Islands { of: map.flow.clone(), groups });
    }
    let islands = world.resource::<Islands>().groups.clone();
    if !islands.is_empty() {
        widgets::fold(ui, &format!("Cut off from the start: {} groups", islands.len()), false, |ui| {
            for island in islands.iter().take(200) {
                if ui.link(format!("Area {} and {} more", map.nav[island[0]].id, island.len() - 1)).clicked() {
                    mapscope_viewer::camera::look_at(world, map.nav[island[0]].middle());
                    world.insert_resource(Selection::of(AreaInspector(island[0])));
                }
            }
        });
    }
}
