//! Figures, capture specs, and what is saved and sent.

use super::Controls;
use crate::{Capture, CoverageCommand, Keeping, Mapping, hud::palette};
use bevy::prelude::*;
use mapscope_capture::{Recorder, Telemetry, handoff, read_spec};
use mapscope_core::{Notices, Timeline};
use mapscope_coverage::{METRES_PER_UNIT, percent_text};
use mapscope_viewer::{
    egui::{Button, TextEdit, Ui},
    widgets::{self, ask_for},
};
use std::{path::PathBuf, sync::Arc};

pub(super) fn figures(ui: &mut Ui, world: &mut World) {
    let Some(recorder) = &world.resource::<Capture>().recorder else {
        widgets::hint(ui, "Nothing has been seen yet.");
        return;
    };
    let figures = recorder.session.figures();

    let facts = [
        ("Keyframes", format!("{} of {} poses", figures.keyframes, figures.poses)),
        ("Travelled", format!("{:.0} m", figures.travelled * f64::from(METRES_PER_UNIT))),
        ("Cells to map", figures.target_cells.map_or("unknown".into(), |cells| cells.to_string())),
        ("Seen", figures.seen_cells.to_string()),
        ("Seen besides those", figures.extra_cells.to_string()),
        ("3 angles possible for", percent_text(figures.attainable_three_angles())),
        ("Frontier cells", figures.frontier_cells.to_string()),
        ("Frontier closed", percent_text(figures.closure())),
        ("EXP this session", recorder.account.earned().total().to_string()),
        ("Season level", recorder.account.season().level().to_string()),
    ];
    facts.into_iter().for_each(|(name, value)| _ = widgets::fact(ui, name, value));
}

pub(super) fn spec(ui: &mut Ui, world: &mut World) {
    let Some(brief) = world.resource::<Capture>().session().and_then(|session| session.brief()) else {
        if ui
            .button("Open a capture spec…")
            .on_hover_text("A file that says which places are wanted, and how well")
            .clicked()
        {
            ask_for(
                world,
                |dialog| dialog.add_filter("Capture specs", &["json"]).pick_files(),
                |world, paths| match read_spec(&paths[0]) {
                    Ok(spec) => world.issue::<Mapping>(CoverageCommand::Spec(Some(spec))),
                    Err(error) => world.resource_mut::<Notices>().error(error),
                },
            );
        }
        return;
    };
    let (met, mut remove) = (brief.regions.iter().filter(|region| region.met).count(), false);
    widgets::row(ui, format!("{}: {met} of {} met", brief.spec.id, brief.regions.len()), |ui| {
        remove = ui.button("Remove").clicked()
    });
    for region in brief.regions.iter().filter(|region| !region.met).take(8) {
        let share = region.done_cells as f64 / region.target_cells as f64;
        let text = format!("{} of {}", percent_text(share), percent_text(brief.spec.min_ratio));
        widgets::bar(ui, &region.name, text, (share / brief.spec.min_ratio) as f32, palette::MUTED);
    }
    if remove {
        world.issue::<Mapping>(CoverageCommand::Spec(None));
    }
}

pub(super) fn outputs(ui: &mut Ui, world: &mut World) {
    let keeping = world.resource::<Keeping>();
    widgets::hint(
        ui,
        match &keeping.profile {
            Some(profile) => format!(
                "Stored on this computer, in {}: the cells that you have seen, for your EXP, scenes with their trails, and the depth of estimates that have no map.",
                profile.0.display()
            ),
            None => "Nothing is stored.".into(),
        },
    );
    let has_poses = world.resource::<Capture>().last_pose().is_some();
    ui.horizontal(|ui| {
        if ui.add_enabled(has_poses, Button::new("Save pose log…")).clicked() {
            let ask =
                |dialog: widgets::FileDialog| dialog.set_file_name("poses.jsonl").save_file().map(|path| vec![path]);
            ask_for(world, ask, |world, paths| {
                save(world, |recorder| recorder.save_log(&paths[0]).map(|()| paths[0].clone()))
            });
        }
        if ui
            .add_enabled(has_poses, Button::new("Hand off…"))
            .on_hover_text("A folder of cameras and cells for 3D reconstruction")
            .clicked()
        {
            ask_for(
                world,
                |dialog| dialog.pick_folders(),
                |world, paths| {
                    save(world, |recorder| handoff::write(&paths[0], recorder, &default()).map(|done| done.folder));
                },
            );
        }
    });
    metrics(ui, world);
}

fn save(world: &mut World, write: impl FnOnce(&Recorder) -> mapscope_capture::Result<PathBuf>) {
    match world.resource::<Capture>().recorder.as_ref().map(write) {
        Some(Ok(path)) => world.resource_mut::<Notices>().say(format!("Saved {}", path.display())),
        Some(Err(error)) => world.resource_mut::<Notices>().error(error),
        None => {}
    }
}

fn metrics(ui: &mut Ui, world: &mut World) {
    let mut sending = world.resource::<Keeping>().telemetry.is_some();
    let endpoint = &mut world.resource_mut::<Controls>().into_inner().endpoint;
    ui.add_enabled(!sending, TextEdit::singleline(endpoint).hint_text("http://localhost:4318"));
    if ui.checkbox(&mut sending, "Send progress there (OpenTelemetry)").changed() {
        let started = sending.then(|| Telemetry::new(endpoint)).transpose();
        let started = started.map_err(|error| world.resource_mut::<Notices>().error(error)).unwrap_or_default();
        let stopped = std::mem::replace(&mut world.resource_mut::<Keeping>().telemetry, started.map(Arc::new));
        // The last figures may take seconds to send.
        stopped.map(|telemetry| std::thread::spawn(move || telemetry.finish()));
    }
    widgets::hint(
        ui,
        match sending {
            true => {
                "Sent every 10 seconds: the map's name, the kind of source, shares and counts. Never who or where you are."
            }
            false => "Nothing is sent.",
        },
    );
}
