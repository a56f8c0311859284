//! The Map tab: the load report, search and the ruler.

use crate::{EntityInspector, Style, ruler};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, MapEditing, Timeline};
use mapscope_map::{Edit, Map, MapKind, NavOrigin};
use mapscope_viewer::{
    Selection, camera,
    egui::{self, Ui},
    widgets::{self, fact, hint, section},
};

use mapscope_world::EntityId;
use std::sync::{Arc, Weak};

const MOST_RESULTS: usize = 12;

#[derive(Resource, Default)]
pub(crate) struct Search {
    text: String,
    found: Vec<EntityId>,
    /// The world that they were found in.
    found_in: Weak<mapscope_world::World>,
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    let map = world.resource::<CurrentMap>().0.clone();
    if map.name.is_empty() {
        hint(ui, "No map is open. Drop a .bsp, .nav or add-on here.");
        return;
    }
    ui.add(egui::Label::new(egui::RichText::new(&map.name).heading()).truncate());
    match map.kind {
        MapKind::Demo => {
            _ = hint(
                ui,
                "The demo map. Drop a .bsp, .nav or add-on here to open your own, or try the other tabs on this one.",
            )
        }
        MapKind::Sandbox => {
            hint(
                ui,
                "Drag on the floor to build walls, and on a wall to erase. Then watch the distances in the Spawns tab.",
            );
            if ui.button("Clear all walls").clicked() {
                world.issue::<MapEditing>(Edit::ClearWalls);
            }
        }
        MapKind::Opened => {}
    }
    section(ui, "Load report");
    for (name, value) in map.facts() {
        // A file's folder would push its name out of sight.
        let is_file = name == "Nav" && matches!(map.report.nav, NavOrigin::File(_)) || name == "Lump patch";
        fact(ui, name, value.rsplit(['/', '\\']).next().filter(|_| is_file).unwrap_or(&value)).on_hover_text(&value);
    }
    map.caveats().into_iter().for_each(|caveat| widgets::warning(ui, widgets::sentence(&caveat)));

    section(ui, "Style");
    let mut style = *world.resource::<Style>();
    let styles = [
        (Style::Lit, "Lit"),
        (Style::Flat, "Flat"),
        (Style::Translucent, "Translucent"),
        (Style::Wireframe, "Wireframe"),
    ];
    if widgets::choice(ui, &mut style, &styles) {
        world.insert_resource(style);
    }
    section(ui, "Find");
    search(ui, world, &map);
    section(ui, "Ruler");
    ruler::panel(ui, world);
}

fn search(ui: &mut Ui, world: &mut World, map: &Map) {
    let Search { text, found, found_in } = world.resource_mut::<Search>().into_inner();
    let field = ui.add(
        egui::TextEdit::singleline(text)
            .hint_text("Entity class, name or Hammer id; area id")
            .desired_width(f32::INFINITY),
    );
    let wanted = text.trim().trim_start_matches('#').to_lowercase();
    if wanted.is_empty() {
        return;
    }
    let matches = |entity: &mapscope_world::Entity| {
        ["classname", "targetname", "hammerid", "model"]
            .iter()
            .filter_map(|key| entity.get(key))
            .any(|value| value.to_lowercase().contains(&wanted))
    };
    if field.changed() || !found_in.ptr_eq(&Arc::downgrade(&map.world)) {
        *found = map.world.numbered_entities().filter(|(_, entity)| matches(entity)).map(|(id, _)| id).collect();
        *found_in = Arc::downgrade(&map.world);
    }
    let found = found.clone();
    let mut takes_first = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    let mut result = |ui: &mut Ui, text: String| {
        ui.add(egui::Button::new(text).frame_when_inactive(false).truncate()).clicked()
            || std::mem::take(&mut takes_first)
    };
    let area = wanted.parse().ok().and_then(|id| map.nav.index_of(mapscope_nav::AreaId(id)));
    if let Some(area) = area.filter(|_| result(ui, format!("Nav area {wanted}"))) {
        camera::look_at(world, map.nav[area].middle());
        world.insert_resource(Selection::of(mapscope_nav_plugin::AreaInspector(area)));
    }
    for &id in found.iter().take(MOST_RESULTS) {
        if result(ui, map.world.describe_entity(id)) {
            camera::look_at(world, map.world.entity_position(id));
            world.insert_resource(Selection::of(EntityInspector(id)));
        }
    }
    if found.len() > MOST_RESULTS {
        hint(ui, format!("and {} more", found.len() - MOST_RESULTS));
    } else if found.is_empty() && area.is_none() {
        hint(ui, "Nothing matches.");
    }
}
