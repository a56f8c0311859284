//! Going to a finding.

use crate::colour_of;
use bevy::prelude::*;
use mapscope_audit::{Finding, Scene};
use mapscope_cash_plugin::Cash;
use mapscope_core::{CurrentMap, Layers, Subsystem, Timeline, Tracks, Viewpoint};
use mapscope_map_plugin::EntityInspector;
use mapscope_nav_plugin::outline_area;
use mapscope_spawn::Situation;
use mapscope_spawn_plugin::{Spawns, next_wave, place_team};
use mapscope_viewer::{Inspect, Overlay, Selection, camera, egui::Ui, theme, widgets};

pub(crate) fn finding(world: &mut World, finding: &Finding) {
    finding.position.into_iter().for_each(|point| camera::look_at(world, point));
    world.insert_resource(Selection::of(FindingInspector(finding.clone())));
    // A scene that belongs to a subsystem which was left out is skipped.
    let open_tab = |world: &mut World, name| {
        Tracks::named(world, name).map(|_| world.resource_mut::<Layers>().tool = name).is_some()
    };
    match finding.scene {
        Scene::Team(percent) if open_tab(world, Spawns::NAME) => {
            mapscope_core::keep_and_restart(world, world.track::<Spawns>());
            world.issue::<Spawns>(place_team(world, percent, Situation::Together));
            next_wave(world);
            world.resource_mut::<Viewpoint>().distance = 3200.0;
        }
        Scene::Drop(launch) if open_tab(world, Cash::NAME) => mapscope_cash_plugin::replay(world, launch),
        _ => {}
    }
}

struct FindingInspector(Finding);

impl Inspect for FindingInspector {
    fn panel(&self, ui: &mut Ui, _: &mut World) {
        let finding = &self.0;
        ui.colored_label(
            theme::paint(colour_of(finding.severity)),
            format!("{}: {}", finding.severity.noun(), finding.kind.name().replace('_', " ")),
        );
        ui.label(&finding.message);
        if !finding.cause().is_empty() {
            widgets::hint(ui, format!("Look at {}.", finding.cause()));
        }
        finding.setpos.clone().into_iter().for_each(|command| widgets::copyable(ui, command));
        widgets::section(ui, "What usually fixes it");
        ui.label(&finding.fix);
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let map = world.resource::<CurrentMap>().0.clone();
        let areas = self.0.areas.iter().take(2000).filter_map(|&id| map.nav.index_of(id));
        areas.for_each(|area| outline_area(overlay, &map.nav[area], colour_of(self.0.severity)));
        // The map may have been reloaded with fewer entities since the audit.
        if let Scene::Entity(entity) = self.0.scene
            && (entity.0 as usize) < map.world.entities.len()
        {
            EntityInspector(entity).overlay(overlay, world);
        }
    }
}
