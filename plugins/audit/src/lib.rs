//! The audit's findings as a list. Clicking one flies there and sets up the scene that shows it.

mod show;

use bevy::prelude::*;
use mapscope_audit::{Audit, AuditPlan, Chapter, Finding, Severity, html};
use mapscope_core::{CurrentMap, FrameSystems, Jobs, Layers, MapOpened, Notices, Rgb, SceneSeed, ToolName};
use mapscope_spawn_plugin::SpawnDirector;
use mapscope_viewer::{
    Gesture, Overlay, Pointer, Tool, ViewerApp,
    egui::{self, Ui},
    theme,
    widgets::{self, hint},
};
use std::sync::Arc;

pub const NAME: ToolName = "Audit";

/// The last audit of the open map.
#[derive(Resource, Clone, Deref)]
pub struct Findings(pub Arc<Audit>);

pub fn simulation(app: &mut App) {
    let forget = |mut jobs: ResMut<Jobs>, mut commands: Commands| {
        jobs.cancel(NAME);
        commands.remove_resource::<Findings>();
    };
    app.add_systems(Update, forget.run_if(resource_changed::<MapOpened>).in_set(FrameSystems::Derive));
}

pub fn drawing(app: &mut App) {
    app.add_tool(Tool { name: NAME, panel, pointer }).add_overlay(paint);
}

/// Audits the map as it is now, with its edits and the Spawns tab's settings.
pub fn start(world: &mut World) {
    let settings =
        world.get_resource::<SpawnDirector>().map(|director| director.settings().clone()).unwrap_or_default();
    let (plan, map) = (
        AuditPlan { seed: world.resource::<SceneSeed>().0, settings, quick: false },
        world.resource::<CurrentMap>().0.clone(),
    );
    let finish = |world: &mut World, audit: Result<Audit, _>| {
        audit.into_iter().for_each(|audit| world.insert_resource(Findings(Arc::new(audit))))
    };
    world.resource_mut::<Jobs>().start(NAME, move |progress| plan.run(&map, progress), finish);
}

fn colour_of(severity: Severity) -> Rgb {
    [theme::SKY, theme::YELLOW, theme::RED][severity as usize]
}

fn panel(ui: &mut Ui, world: &mut World) {
    ui.heading("Audit");
    hint(ui, "Checks the nav, spawns, cash and coverage for faults that would otherwise be found by playing.");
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
        ui.colored_label(theme::paint(colour_of(finding.severity)), format!("{number}. {}", finding.severity.name()));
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

fn placed(audit: &Audit) -> impl DoubleEndedIterator<Item = (usize, &Finding, Vec3)> {
    audit.findings.iter().enumerate().filter_map(|(index, finding)| Some((index + 1, finding, finding.position?)))
}

fn paint(overlay: &Overlay, world: &mut World) {
    if let Some(audit) = world.get_resource::<Findings>().filter(|_| world.resource::<Layers>().tool == NAME) {
        placed(audit).rev().for_each(|(number, finding, point)| {
            overlay.badge(point + Vec3::Z * 16.0, number, 10.0, colour_of(finding.severity))
        });
    }
}

fn pointer(world: &mut World, pointer: &Pointer) -> bool {
    let Some(audit) = world.get_resource::<Findings>().cloned().filter(|_| pointer.gesture == Gesture::Click) else {
        return false;
    };
    let pins = placed(&audit).map(|(_, finding, point)| (finding, point + Vec3::Z * 16.0));
    pointer.nearest(pins, 12.0).map(|finding| show::finding(world, finding)).is_some()
}
