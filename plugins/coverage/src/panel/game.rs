//! Taking poses from a running game.

use super::Controls;
use crate::{Keeping, LiveTap, follow_file, listen};
use bevy::prelude::*;
use mapscope_capture::gsi::{self, Token};
use mapscope_core::Notices;
use mapscope_viewer::{
    egui::{DragValue, Ui},
    widgets::{self, ask_for},
};
use std::path::Path;

pub(super) fn status(ui: &mut Ui, world: &mut World) {
    if let Some((label, report)) = world.get_resource::<LiveTap>().map(|live| (live.label.clone(), live.tap.report())) {
        widgets::row(ui, label, |ui| _ = ui.button("Stop").clicked().then(|| world.remove_resource::<LiveTap>()));
        let or_dash = |text: Option<String>| text.unwrap_or("–".into());
        widgets::fact(ui, "State", report.state);
        widgets::fact(ui, "Rate", or_dash(report.poses_per_second.map(|rate| format!("{rate:.1} poses a second"))));
        widgets::fact(ui, "Lag", or_dash(report.lag.map(|lag| format!("{lag:.2} s"))));
        widgets::fact(ui, "With a pose", format!("{} of {}", report.poses, report.messages));
    }
    super::compact_toggle(ui, world);
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    widgets::hint(ui, "While you play: type record NAME in the game's console, then follow NAME.dem.");
    if ui.button("Follow a demo…").clicked() {
        ask_for(
            world,
            |dialog| dialog.add_filter("Demos and pose logs", &["dem", "jsonl"]).pick_files(),
            |world, paths| follow_file(world, &paths[0]),
        );
    }
    widgets::hint(ui, "While you spectate in CS2: write its settings file once, restart the game, and listen.");
    ui.horizontal(|ui| {
        let port = &mut world.resource_mut::<Controls>().into_inner().port;
        ui.add(DragValue::new(port).range(1024..=65535).prefix("port "));
        let port = *port;
        if ui
            .button("Write settings")
            .on_hover_text("Adds gamestate_integration_mapscope.cfg to the game's cfg folder")
            .clicked()
        {
            match gsi::game_folder() {
                Some(folder) => write_cfg(world, &folder, port),
                None => {
                    let ask = |dialog: widgets::FileDialog| dialog.set_title("The game's folder").pick_folders();
                    ask_for(world, ask, move |world, paths| write_cfg(world, &paths[0], port));
                }
            }
        }
        let is_free =
            !world.get_resource::<LiveTap>().is_some_and(|live| live.tap.kind == mapscope_capture::TapKind::Gsi);
        if ui.add_enabled(is_free, mapscope_viewer::egui::Button::new("Listen")).clicked() {
            token(world).and_then(|token| listen(world, port, token));
        }
    });
}

fn token(world: &mut World) -> Option<Token> {
    let profile = world.resource::<Keeping>().profile.clone();
    let token = profile
        .ok_or("there is no folder to keep a token in".into())
        .and_then(|own| own.token().map_err(|error| error.to_string()));
    token.map_err(|problem| world.resource_mut::<Notices>().error(problem)).ok()
}

fn write_cfg(world: &mut World, folder: &Path, port: u16) {
    match token(world).map(|token| gsi::write_cfg(folder, port, &token)) {
        Some(Ok(path)) => world.resource_mut::<Notices>().say(format!("Wrote {}. Restart the game.", path.display())),
        Some(Err(error)) => world.resource_mut::<Notices>().error(error),
        None => {}
    }
}
