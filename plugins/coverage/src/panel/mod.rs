//! The tool's panel: the HUD, and under it where poses come from and what becomes of them.

pub(crate) mod estimate;
mod game;
mod results;
mod sources;

use crate::{
    Capture, Compact, CoverageCommand, Mapping,
    atlases::{self, Atlases},
    hud,
};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, Timeline};
use mapscope_coverage::{AtlasError, Settings, Strategy};
use mapscope_viewer::{
    egui::{self, Sense, Ui},
    widgets,
};

const STATES: &str = "Live, Paused or Waiting: whether poses are coming in.\n\
    Full, floor only, depth or trail: how much of the world is known.\n\
    Exact or Estimated: whether the source reports its camera.\n\
    Preview: these poses lift the fog but earn no EXP.";

/// What has been typed or chosen but not yet put to use.
#[derive(Resource)]
pub(crate) struct Controls {
    port: u16,
    endpoint: String,
    recording: mapscope_capture::estimate::Recording,
}

impl Default for Controls {
    fn default() -> Self {
        let endpoint = mapscope_capture::Telemetry::endpoint_from_environment().unwrap_or_default();
        Self { port: mapscope_capture::gsi::USUAL_PORT, endpoint, recording: default() }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Controls>();
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    ui.add_space(4.0);
    let size = egui::vec2(ui.available_width(), (ui.available_width() + 110.0).min(ui.clip_rect().height() * 0.62));
    let (rect, _) = ui.allocate_exact_size(size.max(egui::vec2(0.0, 280.0)), Sense::hover());
    ui.interact(rect.with_max_y(rect.min.y + 36.0), ui.id().with("states"), Sense::hover()).on_hover_text(STATES);
    hud::paint(ui.painter(), rect, world);
    ui.add_space(2.0);
    sources::show(ui, world);
    preparation(ui, world);
    widgets::job(ui, world, crate::estimates::JOB);
    game::status(ui, world);
    let capture = world.resource::<Capture>();
    let elsewhere = |name| format!("These positions are from {name}. Open that map to see more than a trail.");
    let notices =
        [capture.notice().map(String::from), capture.missing_map(world.resource::<CurrentMap>()).map(elsewhere)];
    notices.into_iter().flatten().for_each(|notice| widgets::warning(ui, notice));
    widgets::fold(ui, "From a game", false, |ui| game::show(ui, world));
    widgets::fold(ui, "From inputs and video", false, |ui| estimate::show(ui, world));
    widgets::fold(ui, "Guidance", false, |ui| guidance(ui, world));
    widgets::fold(ui, "Figures", false, |ui| results::figures(ui, world));
    widgets::fold(ui, "Saving and sending", false, |ui| results::outputs(ui, world));
    widgets::fold(ui, "Settings", false, |ui| settings(ui, world));
}

fn preparation(ui: &mut Ui, world: &mut World) {
    widgets::job(ui, world, atlases::JOB);
    match world.resource::<Atlases>().get(world.resource::<CurrentMap>(), world.resource::<Capture>().settings) {
        Some(Err(AtlasError::Cancelled(_))) if ui.button("Prepare the map").clicked() => {
            world.resource_mut::<Atlases>().try_again()
        }
        // Poses that were opened alone have a nameless stand-in for a map.
        Some(Err(AtlasError::Empty(name))) if name.is_empty() => {}
        Some(Err(error @ (AtlasError::Empty(_) | AtlasError::TooLarge(_)))) => widgets::warning(ui, error.to_string()),
        _ => {}
    }
}

fn guidance(ui: &mut Ui, world: &mut World) {
    let mut strategy = world.resource::<Capture>().strategy;
    if widgets::choice(
        ui,
        &mut strategy,
        &[(Strategy::Nearest, "Nearest gap"), (Strategy::NextBestView, "Next best view")],
    ) {
        world.issue::<Mapping>(CoverageCommand::Strategy(strategy));
    }
    widgets::hint(
        ui,
        match strategy {
            Strategy::Nearest => "The closest place that shows something unmapped, large gaps first.",
            Strategy::NextBestView => "Whatever adds most for the walk that it takes, further angles included.",
        },
    );
    results::spec(ui, world);
}

fn settings(ui: &mut Ui, world: &mut World) {
    let Capture { mut settings, mut force, .. } = *world.resource::<Capture>();
    ui.label("Voxel size, in units");
    if widgets::choice(ui, &mut settings.voxel, &[(16.0, "16"), (24.0, "24"), (32.0, "32"), (48.0, "48"), (64.0, "64")])
    {
        world.issue::<Mapping>(CoverageCommand::Settings(settings));
    }
    if settings != Settings::default() {
        widgets::hint(ui, "EXP is counted only at 32.");
    }
    if ui.checkbox(&mut force, "Use this map whatever a demo names").changed() {
        world.issue::<Mapping>(CoverageCommand::Force(force));
    }
    widgets::hint(ui, "Changing either starts a new session. Undo brings the old one back.");
}

fn compact_toggle(ui: &mut Ui, world: &mut World) {
    let window = Compact::find(world);
    if ui
        .checkbox(&mut window.is_some(), "Small window, always on top")
        .on_hover_text("The HUD alone, for a second screen")
        .changed()
    {
        match window {
            Some(window) => _ = world.despawn(window),
            None => Compact::open(world),
        }
    }
}
