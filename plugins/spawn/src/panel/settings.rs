use crate::{SpawnCommand, SpawnDirector, Spawns};
use bevy::prelude::*;
use mapscope_core::{Notices, Timeline};
use mapscope_spawn::{Cvar, Settings, config::CfgReport, presets::Preset};
use mapscope_viewer::{
    egui::{self, RichText, Ui},
    theme, widgets,
};
use std::path::Path;

#[derive(Resource, Default)]
pub(super) struct Controls {
    filter: String,
    /// The cvar being typed into, and the text so far.
    typing: Option<(&'static str, String)>,
    /// The cvar whose last value was refused, and why.
    problem: Option<(&'static str, String)>,
    /// The fold is to open and come into view.
    pub is_called_for: bool,
}

pub(crate) fn show_cvar(world: &mut World, name: &str) {
    world.insert_resource(Controls { filter: name.into(), is_called_for: true, ..default() });
}

pub(crate) fn open_cfg(world: &mut World, path: &Path) {
    let (mut settings, mut report) = (world.resource::<SpawnDirector>().settings().clone(), CfgReport::default());
    match report.run_file(path, &mut settings) {
        Ok(()) => {
            world.issue::<Spawns>(SpawnCommand::Settings(settings.changed()));
            let summary =
                format!("Set {} cvars and ignored {} that do not bear on spawns", report.applied, report.ignored.len());
            world.resource_mut::<Notices>().say([vec![summary], report.warnings].concat().join("; "));
        }
        Err(error) => world.resource_mut::<Notices>().error(error),
    }
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let before = world.resource::<SpawnDirector>().settings().clone();
    let mut settings = before.clone();
    ui.horizontal(|ui| {
        let current =
            Preset::ALL.iter().find(|preset| preset.settings() == before).map_or("your own", |preset| preset.name);
        egui::ComboBox::from_id_salt("preset").selected_text(format!("Preset: {current}")).show_ui(ui, |ui| {
            for preset in Preset::ALL {
                if ui
                    .selectable_label(current == preset.name, preset.name)
                    .on_hover_text(preset.description())
                    .clicked()
                {
                    settings = preset.settings();
                }
            }
        });
        if ui.button("Run .cfg…").clicked() {
            let ask = |dialog: widgets::FileDialog| dialog.add_filter("Server configs", &["cfg"]).pick_files();
            widgets::ask_for(world, ask, |world, paths| paths.iter().for_each(|path| open_cfg(world, path)));
        }
    });
    let editor = world.resource_mut::<Controls>().into_inner();
    ui.add(egui::TextEdit::singleline(&mut editor.filter).hint_text("Find a cvar").desired_width(f32::INFINITY));
    let wanted = editor.filter.trim().to_lowercase();
    for group in Cvar::ALL.chunk_by(|a, b| a.group == b.group) {
        let matching =
            group.iter().filter(|cvar| format!("{} {}", cvar.name, cvar.help).to_lowercase().contains(&wanted));
        let rows = |ui: &mut Ui| matching.for_each(|cvar| row(ui, cvar, &mut settings, editor));
        if wanted.is_empty() { widgets::fold(ui, group[0].group, false, rows) } else { rows(ui) }
    }
    if settings != before {
        world.issue::<Spawns>(SpawnCommand::Settings(settings.changed()));
    }
}

fn row(ui: &mut Ui, cvar: &'static Cvar, settings: &mut Settings, editor: &mut Controls) {
    let (value, default) = (cvar.get(settings), cvar.get(&Settings::default()));
    let name = RichText::new(cvar.name).size(12.0).color(theme::paint(if value == default {
        theme::TEXT
    } else {
        theme::YELLOW
    }));
    let mut entered = None;
    let field = |ui: &mut Ui| {
        if cvar.is_switch {
            let mut on = value == "1";
            entered = ui.checkbox(&mut on, "").changed().then(|| u8::from(on).to_string());
            return;
        }
        let mut text =
            editor.typing.as_ref().filter(|(own, _)| *own == cvar.name).map_or(value.clone(), |(_, text)| text.clone());
        let response =
            ui.add(egui::TextEdit::singleline(&mut text).id_salt(cvar.name).desired_width(if value.contains(' ') {
                110.0
            } else {
                44.0
            }));
        if response.lost_focus() {
            (editor.typing, entered) = (None, Some(text));
        } else if response.changed() {
            editor.typing = Some((cvar.name, text));
        }
    };
    widgets::row(ui, name, field).on_hover_text(format!("{}\n{}. Default {default}.", cvar.name, cvar.help));
    entered.into_iter().for_each(|text| editor.problem = cvar.set(settings, &text).err().map(|own| (cvar.name, own)));
    editor.problem.iter().filter(|own| own.0 == cvar.name).for_each(|(_, problem)| widgets::warning(ui, problem));
}
