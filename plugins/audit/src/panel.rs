//! The Audit tab.

use crate::{Findings, NAME, colour_of, show, start};
use bevy::prelude::*;
use mapscope_audit::{Chapter, html};
use mapscope_core::{CurrentMap, Jobs, Notices};
use mapscope_spawn_plugin::SpawnDirector;
use mapscope_viewer::{
    egui::{self, Ui},
    theme,
    widgets::{self, hint},
};

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    ui.heading("Audit");
    hint(ui, "Checks the nav, spawns, cash and coverage for faults that would otherwise be found by playing.");
    let changed = world.get_resource::<SpawnDirector>().map_or(0, |director| director.settings().changed().len());
    if changed > 0 {
        hint(ui, format!("It takes the Spawns tab's cvars, of which you have changed {changed}."));
    }
    let findings = world.get_resource::<Findings>().cloned();
    if !widgets::job(ui, world, NAME) {
        ui.horizontal(|ui| {
            if ui.button(if findings.is_some() { "Audit again" } else { "Audit this map" }).clicked() {
                start(world);
            }
            if let Some(findings) = findings.clone().filter(|_| ui.button("Save as a page…").clicked()) {
                save_page(world, findings);
            }
        });
    }
    let Some(audit) = findings else { return };
    widgets::section(ui, &audit.summary());
    for (number, finding) in (1..).zip(&audit.findings) {
        ui.colored_label(theme::paint(colour_of(finding.severity)), format!("{number}. {}", finding.severity.noun()));
        if ui.add(egui::Button::new(&finding.message).wrap().min_size(egui::vec2(ui.available_width(), 0.0))).clicked()
        {
            show::finding(world, finding);
        }
    }
    audit
        .few_angles
        .into_iter()
        .for_each(|share| _ = widgets::fact(ui, "Never seen from three angles", format!("{:.1} %", 100.0 * share)));
    if !audit.skipped.is_empty() {
        widgets::section(ui, "Not checked");
        audit.skipped.iter().for_each(|skipped| _ = hint(ui, skipped));
    }
}

fn save_page(world: &mut World, findings: Findings) {
    let map = world.resource::<CurrentMap>().0.clone();
    let name = format!("{}.html", map.name);
    let ask = |dialog: widgets::FileDialog| {
        dialog.add_filter("Page", &["html"]).set_file_name(name).save_file().map(|path| vec![path])
    };
    widgets::ask_for(world, ask, move |world, paths| {
        let write = move |_: &_| {
            (std::fs::write(&paths[0], html(&[Chapter::new(&map, &findings, None)])), paths[0].display().to_string())
        };
        world.resource_mut::<Jobs>().start("Saving the page", write, |world, (result, path)| match result {
            Ok(()) => world.resource_mut::<Notices>().say(format!("Saved {path}")),
            Err(error) => world
                .resource_mut::<Notices>()
                .error(format!("cannot save {path}: {error}; choose a folder that you can write to")),
        });
    });
}
