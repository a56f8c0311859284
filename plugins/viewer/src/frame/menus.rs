use super::dialogs::ShowingHelp;
use crate::{
    Selection, Tool, UserFolder,
    egui::{self, Key, Ui},
    open_paths,
    shortcuts::Action,
    widgets::ask_for,
};
use bevy::prelude::*;
use mapscope_core::{CameraMode, CurrentMap, Layers, open_map, reload_map};
use mapscope_map::{
    GameFolder, MapSource, OpenOptions,
    game::{Game, maps_in},
};
use std::path::{Path, PathBuf};

pub(super) fn show(ui: &mut Ui, world: &mut World, tools: &[Tool]) {
    egui::MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding = egui::vec2(9.0, 3.0);
        ui.menu_button("File", |ui| file_menu(ui, world));
        ui.menu_button("Edit", |ui| {
            [Action::Undo, Action::Redo].into_iter().for_each(|action| action.menu_item(ui, world))
        });
        ui.menu_button("View", |ui| view_menu(ui, world));
        if ui.button("Help").clicked() {
            world.insert_resource(ShowingHelp);
        }
        tabs(ui, world, tools);
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            ui.add(egui::Label::new(&world.resource::<CurrentMap>().name).truncate());
        });
    });
}

fn tabs(ui: &mut Ui, world: &mut World, tools: &[Tool]) {
    const WIDTH: f32 = 88.0;
    let start = ui.ctx().viewport_rect().center().x - (WIDTH + ui.spacing().item_spacing.x) * tools.len() as f32 / 2.0;
    ui.add_space((start - ui.cursor().min.x).max(0.0));
    for (tool, key) in tools.iter().zip([Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7]) {
        let button = egui::Button::selectable(world.resource::<Layers>().tool == tool.name, tool.name);
        let clicked = ui.add_sized([WIDTH, 22.0], button).on_hover_text(format!("Key {}", key.name())).clicked();
        if clicked || (!ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(key))) {
            world.resource_mut::<Layers>().tool = tool.name;
            world.insert_resource(Selection::default());
        }
    }
}

fn file_menu(ui: &mut Ui, world: &mut World) {
    let folder = |dialog: rfd::FileDialog| dialog.pick_folder().map(|path| vec![path]);
    Action::Open.menu_item(ui, world);
    if ui.button("Open a folder…").clicked() {
        ask_for(world, folder, open_paths);
    }
    let user = world.get_resource::<UserFolder>().cloned();
    file_list(ui, world, "Recent files", || user.iter().flat_map(UserFolder::recent).collect());
    ui.menu_button("Installed games", |ui| {
        let games = remembered(ui, "games", || {
            Game::ALL.into_iter().filter_map(|game| Some((game.title(), game.folder()?))).collect::<Vec<_>>()
        });
        games.iter().for_each(|(title, folder)| file_list(ui, world, title, || maps_in(folder)));
        if games.is_empty() {
            ui.weak("No Source game was found in Steam");
        }
    });
    for (label, source) in [("Demo map", MapSource::Demo), ("Sandbox", MapSource::Sandbox)] {
        if ui.button(label).clicked() {
            open_map(world, source, OpenOptions::default());
        }
    }
    ui.separator();
    Action::SaveScenario.menu_item(ui, world);
    file_list(ui, world, "Saved scenarios", || user.iter().flat_map(|own| newest_first(&own.scenarios())).collect());
    file_list(ui, world, "Scenes left unsaved", || {
        user.iter().flat_map(|own| newest_first(&own.kept_scenes())).collect()
    });
    ui.separator();
    if ui
        .button("Game folder…")
        .on_hover_text("The folder that holds gameinfo.txt, for textures, props and surfaces")
        .clicked()
    {
        ask_for(world, folder, |world, mut paths| {
            reopen(world, |options| options.game = GameFolder::At(paths.remove(0)))
        });
    }
    if ui.button("Stripper folder…").on_hover_text("A server's folder with global_filters.cfg").clicked() {
        ask_for(world, folder, |world, mut paths| reopen(world, |options| options.stripper = paths.pop()));
    }
    let mut props = !world.resource::<CurrentMap>().options.no_props;
    if ui.checkbox(&mut props, "Props collide").changed() {
        reopen(world, |options| options.no_props = !props);
    }
    ui.separator();
    if ui.button("Quit").clicked() {
        world.write_message(AppExit::Success);
    }
}

fn reopen(world: &mut World, change: impl FnOnce(&mut OpenOptions)) {
    let map = world.resource::<CurrentMap>();
    let (source, mut options) = (map.source.clone(), map.options.clone());
    change(&mut options);
    reload_map(world, source, options);
}

fn newest_first(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    files.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|own| own.modified()).ok()));
    files
}

/// Looks at the disk once when a menu opens, not in every frame that it is open.
fn remembered<T: Clone + Send + Sync + 'static>(ui: &Ui, name: &str, find: impl FnOnce() -> T) -> T {
    let (id, pass) = (egui::Id::new(name), ui.ctx().cumulative_pass_nr());
    let value = ui
        .data(|data| data.get_temp::<(u64, T)>(id))
        .filter(|(last, _)| last + 1 >= pass)
        .map_or_else(find, |(_, value)| value);
    ui.data_mut(|data| data.insert_temp(id, (pass, value.clone())));
    value
}

fn folder_name(path: &Path) -> Option<String> {
    Some(path.parent()?.file_name()?.to_string_lossy().into())
}

/// What tells one scene of a map from another.
fn age_and_size(path: &Path) -> Option<String> {
    let file = path.metadata().ok().filter(|_| mapscope_core::scenario::is_scenario(path))?;
    let age = match file.modified().ok()?.elapsed().ok()?.as_secs() / 60 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} h", minutes / 60),
        minutes => format!("{} days", minutes / 1440),
    };
    Some(format!("{age} ago, {} kB", file.len().div_ceil(1000)))
}

fn file_list(ui: &mut Ui, world: &mut World, title: &str, find: impl FnOnce() -> Vec<PathBuf>) {
    ui.menu_button(title, |ui| {
        let paths = remembered(ui, title, || {
            Vec::from_iter(find().into_iter().map(|path| (age_and_size(&path).or_else(|| folder_name(&path)), path)))
        });
        if paths.is_empty() {
            ui.weak("None yet");
        }
        egui::ScrollArea::vertical().max_height(480.0).show(ui, |ui| {
            for (note, path) in paths {
                if ui
                    .add(
                        egui::Button::new(path.file_name().unwrap_or_default().to_string_lossy())
                            .shortcut_text(note.unwrap_or_default()),
                    )
                    .on_hover_text(path.display().to_string())
                    .clicked()
                {
                    open_paths(world, vec![path]);
                }
            }
        });
    });
}

fn view_menu(ui: &mut Ui, world: &mut World) {
    let cameras = [CameraMode::Orbit, CameraMode::Fly, CameraMode::TopDown].map(Action::Camera);
    cameras
        .into_iter()
        .chain([Action::FrameMap, Action::LowerCutaway, Action::RaiseCutaway])
        .for_each(|action| action.menu_item(ui, world));
    ui.separator();
    let mut all_tools = world.resource::<Layers>().all_tools;
    if ui
        .checkbox(&mut all_tools, "Run all tools at once")
        .on_hover_text("Otherwise only the open tab plays and draws")
        .changed()
    {
        world.resource_mut::<Layers>().all_tools = all_tools;
    }
}
