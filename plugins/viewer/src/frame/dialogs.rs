use crate::{
    egui::{self, Ui},
    shortcuts::Action,
    widgets,
};
use bevy::prelude::*;
use mapscope_core::{MapChoice, Notices};

#[derive(Resource)]
pub(super) struct ShowingHelp;

pub(super) fn show(context: &egui::Context, world: &mut World) {
    if let Some(error) = world.resource::<Notices>().error.clone() {
        if dialog(context, "That did not work", |ui| _ = ui.label(widgets::sentence(&error))) {
            world.resource_mut::<Notices>().error = None;
        }
    } else if let Some(choice) = world.get_resource::<MapChoice>().cloned() {
        let mut chosen = None;
        let list = |ui: &mut Ui| chosen = choice.names.iter().filter(|name| ui.button(*name).clicked()).last().cloned();
        if dialog(context, "Which map?", list) || chosen.is_some() {
            world.remove_resource::<MapChoice>();
        }
        if let Some(name) = chosen {
            choice.open(world, name);
        }
    } else if world.contains_resource::<ShowingHelp>() && dialog(context, "Mouse and keys", help) {
        world.remove_resource::<ShowingHelp>();
    }
}

/// Returns whether the user has closed it.
fn dialog(context: &egui::Context, title: &str, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = egui::Frame::popup(&context.global_style()).inner_margin(16);
    let modal = egui::Modal::new(title.to_owned().into()).frame(frame).show(context, |ui| {
        ui.set_width(440.0);
        ui.heading(title);
        egui::ScrollArea::vertical().max_height(context.viewport_rect().height() - 160.0).show(ui, contents);
        ui.add_space(6.0);
        ui.button("Close").clicked()
    });
    modal.inner || modal.should_close()
}

fn help(ui: &mut Ui) {
    const CONTROLS: [(&str, &str); 14] = [
        ("Orbit, look around, or pan when top-down", "Drag"),
        ("Pan", "Right or middle drag"),
        ("Zoom towards the pointer", "Wheel"),
        ("Frame the map, when top-down", "Double click"),
        ("Move, faster with Shift", "W A S D, Q E"),
        ("Change tab", "1, 2, 3 …"),
        ("Copy the camera as a setpos line", "Ctrl+C"),
        ("Go to a setpos line", "Ctrl+V"),
        ("Spawns: next candidate, whole wave", "C, N"),
        ("Spawns: move the whole team", "Shift+drag"),
        ("Spawns: block an area, or build in the sandbox", "Ctrl+click, Ctrl+drag"),
        ("Cash: inspect without a kill", "Shift+click"),
        ("Walking: jump or swim", "Space"),
        ("Walking: crouch", "C"),
    ];
    CONTROLS.into_iter().for_each(|(what, how)| _ = widgets::fact(ui, what, how));
    for (label, keys) in Action::ALL.map(Action::describe) {
        widgets::fact(ui, label.trim_end_matches('…'), ui.ctx().format_shortcut(&keys));
    }
    widgets::hint(
        ui,
        concat!(
            "Mapscope ",
            env!("CARGO_PKG_VERSION"),
            ". Drop a map, nav, archive or scenario on the window to open it."
        ),
    );
}
