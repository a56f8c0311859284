//! The play controls under the scene, and the camera controls over it.

use crate::{
    egui::{self, RichText, Ui},
    shortcuts::{Action, cutaway_range, open_track},
    theme::{self, paint},
    widgets,
};
use bevy::prelude::*;
use mapscope_core::{CameraMode, Jobs, Notices, Playback, SceneSeed, Timeline, Viewpoint};
use mapscope_formats::setpos::SetPos;

const SPEEDS: [f32; 10] = [0.01, 0.05, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 32.0];

/// The console line that puts a player's view where the camera is.
pub(super) fn setpos(world: &World) -> String {
    let view = world.resource::<Viewpoint>();
    let angles = view.view_angles();
    SetPos { position: view.eye(), angles: Some(Vec3::new(angles.pitch, angles.yaw, 0.0)) }.to_string()
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    ui.horizontal(|ui| {
        if let Some(track) = open_track(world) {
            let Playback { playing, mut speed, .. } = *world.resource::<Playback>();
            Action::Reset.button(ui, world, "⟲", false);
            Action::StepBack.button(ui, world, "⏮", false);
            Action::PlayPause.button(ui, world, if playing { "⏸" } else { "⏵" }, playing);
            Action::Step.button(ui, world, "⏭", false);
            let tick = track.tick(world);
            ui.monospace(format!("tick {tick:<6}{:>7.2} s", track.step_length().as_secs_f64() * tick as f64));
            ui.menu_button(format!("speed {speed}×"), |ui| {
                SPEEDS.into_iter().for_each(|option| _ = ui.selectable_value(&mut speed, option, format!("{option}×")));
            });
            world.resource_mut::<Playback>().speed = speed;
            let mut seed = world.resource::<SceneSeed>().0;
            let field = egui::DragValue::new(&mut seed.0).prefix("seed ").speed(0.05).update_while_editing(false);
            if ui.add(field).on_hover_text("Decides every random draw; the same as --seed").changed() {
                world.set_seed(seed);
            }
            ui.separator();
        }
        let first_job = world.resource::<Jobs>().running().map(|(name, _)| name).next();
        let busy = first_job.is_some_and(|name| widgets::job(ui, world, name));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            widgets::copyable(ui, setpos(world));
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                let text = if busy { "" } else { &world.resource::<Notices>().latest };
                ui.add(egui::Label::new(RichText::new(text).weak()).truncate());
            });
        });
    });
}

pub(super) fn camera_bar(ui: &mut Ui, world: &mut World, scene: egui::Rect) {
    let plate = egui::Frame::new().fill(paint(theme::PANEL).gamma_multiply(0.92)).corner_radius(6).inner_margin(4);
    let area = egui::Area::new("camera".into())
        .pivot(egui::Align2::CENTER_TOP)
        .fixed_pos(scene.center_top() + egui::vec2(0.0, 8.0));
    area.fade_in(false)
        .show(ui.ctx(), |ui| plate.show(ui, |ui| ui.horizontal(|ui| camera_controls(ui, world, scene.width()))));
}

fn camera_controls(ui: &mut Ui, world: &mut World, room: f32) {
    ui.spacing_mut().item_spacing.x = 3.0;
    let view = *world.resource::<Viewpoint>();
    for action in [CameraMode::Orbit, CameraMode::Fly, CameraMode::TopDown].map(Action::Camera) {
        let is_walking =
            action == Action::Camera(CameraMode::Fly) && world.contains_resource::<crate::camera::KeysTaken>();
        action.button(
            ui,
            world,
            if is_walking { "Walk" } else { action.describe().0 },
            action == Action::Camera(view.mode),
        );
    }
    Action::FrameMap.button(ui, world, "Frame", false);
    ui.add_space(8.0);
    ui.weak(if room < 520.0 { "Cut" } else { "Cutaway" });
    let range = cutaway_range(world);
    let mut height = view.cutaway.unwrap_or(*range.end());
    ui.spacing_mut().slider_width = (room - 370.0).clamp(50.0, 150.0);
    let slider = egui::Slider::new(&mut height, range.clone())
        .show_value(false)
        .smart_aim(false)
        .clamping(egui::SliderClamping::Edits);
    if ui.add(slider).on_hover_text("Hides everything above a height, to open roofs (Page Up, Page Down)").changed() {
        world.resource_mut::<Viewpoint>().cutaway = Some(height).filter(|height| height < range.end());
    }
    ui.monospace(view.cutaway.map_or("  off  ".into(), |height| format!(" z {height:<4.0}")));
}
