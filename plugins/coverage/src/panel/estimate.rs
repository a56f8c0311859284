//! Choosing the files of a recording whose poses are to be estimated.

use super::Controls;
use crate::{estimate, own_camera, save_walk};
use bevy::prelude::*;
use mapscope_capture::estimate::Recording;
use mapscope_viewer::{
    egui::{Button, Ui},
    widgets::{self, FileDialog, ask_for},
};
use std::path::{Path, PathBuf};

/// For an input log that was dropped on the window.
pub(crate) fn open(world: &mut World, inputs: &Path) {
    choose_inputs(world, inputs.into());
    estimate(world, world.resource::<Controls>().recording.clone());
}

/// The model, and a calibration that the new log lacks, are likely to be wanted again.
fn choose_inputs(world: &mut World, inputs: PathBuf) {
    let recording = &mut world.resource_mut::<Controls>().into_inner().recording;
    let found = Recording { inputs, ..default() }.completed();
    let model = found.model.or(recording.model.take().filter(|_| !Recording::holds_depth(found.frames.as_deref())));
    *recording = Recording { model, calibration: found.calibration.or(recording.calibration.take()), ..found };
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    widgets::hint(
        ui,
        "For a game that reports no camera: positions are estimated from the mouse, the keys and the picture.",
    );
    let Recording { inputs, frames, model, calibration } = world.resource::<Controls>().recording.clone();
    let inputs = Some(inputs).filter(|own| !own.as_os_str().is_empty());
    let files =
        |name, extensions: &'static [&str]| move |dialog: FileDialog| dialog.add_filter(name, extensions).pick_files();
    let chosen = |put: fn(&mut Recording, Option<PathBuf>)| {
        move |world: &mut World, mut paths: Vec<PathBuf>| {
            put(&mut world.resource_mut::<Controls>().recording, paths.pop())
        }
    };
    if file_row(ui, "Input log", &inputs, "A CSV of time, mouse counts and keys") {
        ask_for(world, files("Input logs", &["csv"]), |world, paths| choose_inputs(world, paths[0].clone()));
    }
    if file_row(
        ui,
        "Video",
        &frames,
        "Read through ffmpeg. A folder named frames or depth beside the log is found by itself",
    ) {
        ask_for(world, files("Videos", &Recording::VIDEOS), chosen(|own, path| own.frames = path));
    }
    if file_row(ui, "Depth model", &model, "An ONNX file, such as Depth Anything V2 Small") {
        ask_for(world, files("ONNX models", &["onnx"]), chosen(|own, path| own.model = path));
    }
    if file_row(ui, "Calibration", &calibration, "The game's sensitivity and speed, from mapscope calibrate") {
        ask_for(world, files("Calibrations", &["json"]), chosen(|own, path| own.calibration = path));
    }
    ui.horizontal(|ui| {
        if ui.add_enabled(inputs.is_some(), Button::new("Estimate")).clicked() {
            estimate(world, world.resource::<Controls>().recording.clone());
        }
        let save = ui.add_enabled(own_camera::tape(world).is_some(), Button::new("Save my walk…"));
        let save = save.on_hover_text("Its input log, true poses and depth, to try an estimate on");
        if let Some(tape) = save
            .on_disabled_hover_text("Press Walk first")
            .clicked()
            .then(|| own_camera::tape(world).cloned())
            .flatten()
        {
            ask_for(world, |dialog| dialog.pick_folders(), |world, paths| save_walk(world, tape, paths[0].clone()));
        }
    });
}

/// True if another file is wanted.
fn file_row(ui: &mut Ui, name: &str, path: &Option<PathBuf>, help: &str) -> bool {
    let file =
        path.as_ref().and_then(|path| path.file_name()).map_or("Choose…".into(), |name| name.to_string_lossy());
    let mut clicked = false;
    widgets::row(ui, name, |ui| {
        ui.set_max_width(ui.available_width().min(150.0));
        clicked = ui.add(Button::new(file).truncate()).on_hover_text(help).clicked();
    });
    clicked
}
