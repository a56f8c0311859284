//! The few pieces that every panel is made of.

use crate::{
    egui::{self, Response, RichText, Sense, Ui, WidgetText},
    theme::{self, paint},
};
use bevy::prelude::*;
use mapscope_core::{Jobs, Notices, Rgb, Subsystem, Timeline};
pub use rfd::FileDialog;

/// A small heading.
pub fn section(ui: &mut Ui, title: &str) {
    ui.add_space(7.0);
    ui.label(RichText::new(title.to_uppercase()).size(11.0).extra_letter_spacing(0.8).color(paint(theme::SKY)));
}

/// A heading that folds its contents away.
pub fn fold(ui: &mut Ui, title: &str, open: bool, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title).default_open(open).show(ui, contents);
}

/// A closed fold that something elsewhere can open and bring into view.
pub fn fold_on_call(ui: &mut Ui, title: &str, is_called_for: bool, contents: impl FnOnce(&mut Ui)) {
    let fold = egui::CollapsingHeader::new(title).open(is_called_for.then_some(true)).show(ui, contents);
    if is_called_for {
        fold.header_response.scroll_to_me(Some(egui::Align::TOP));
    }
}

/// A closed fold whose title changes, and so cannot be its id.
pub fn fold_as(ui: &mut Ui, id: &str, title: &str, contents: impl FnOnce(&mut Ui)) {
    egui::CollapsingHeader::new(title).id_salt(id).show(ui, contents);
}

pub fn hint(ui: &mut Ui, text: impl Into<String>) -> Response {
    ui.add(egui::Label::new(RichText::new(text).size(12.5).weak()).wrap())
}

/// A phrase made into a sentence.
pub fn sentence(phrase: &str) -> String {
    let mut letters = phrase.trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).chain(['.']).collect()
}

pub fn warning(ui: &mut Ui, text: impl Into<String>) {
    ui.add(egui::Label::new(RichText::new(text).size(12.5).color(paint(theme::ORANGE))).wrap());
}

/// A name on the left, and widgets from the right.
pub fn row(ui: &mut Ui, name: impl Into<WidgetText>, value: impl FnOnce(&mut Ui)) -> Response {
    let name = |ui: &mut Ui| ui.add(egui::Label::new(name).truncate());
    egui::Sides::new().shrink_left().show(ui, name, value).0
}

/// A name and a value on one line, or where that would cut it off, the value beneath.
pub fn fact(ui: &mut Ui, name: &str, value: impl ToString) -> Response {
    let (value, font) = (value.to_string(), egui::TextStyle::Body.resolve(ui.style()));
    if ui.painter().layout_no_wrap(format!("{name}  {value}"), font, paint(theme::TEXT)).size().x > ui.available_width()
    {
        return ui.weak(name) | ui.indent(name, |ui| ui.add(egui::Label::new(value).wrap())).inner;
    }
    let name = |ui: &mut Ui| ui.weak(name);
    let value = |ui: &mut Ui| ui.add(egui::Label::new(value).truncate());
    let (name, value) = egui::Sides::new().shrink_right().height(15.0).show(ui, name, value);
    name | value
}

pub fn chip(ui: &mut Ui, colour: Rgb) {
    let (rect, _) = ui.allocate_exact_size(egui::Vec2::splat(11.0), Sense::hover());
    ui.painter().rect_filled(rect, 2.5, paint(colour));
}

/// A name and a value over a bar that is `share` full.
pub fn bar(ui: &mut Ui, name: &str, value: impl ToString, share: f32, colour: Rgb) -> Response {
    let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 19.0), Sense::hover());
    let track = rect.with_min_y(rect.max.y - 3.0);
    ui.painter().rect_filled(track, 1.5, paint(theme::RAISED));
    ui.painter().rect_filled(track.with_max_x(track.min.x + track.width() * share.clamp(0.0, 1.0)), 1.5, paint(colour));
    for (at, anchor, text) in [
        (rect.left_top(), egui::Align2::LEFT_TOP, name.into()),
        (rect.right_top(), egui::Align2::RIGHT_TOP, value.to_string()),
    ] {
        ui.painter().text(at, anchor, text, egui::FontId::proportional(12.5), paint(theme::TEXT));
    }
    response
}

/// A colour scale with a label at each end.
pub fn ramp(ui: &mut Ui, stops: &[Rgb], [low, high]: &[String; 2]) {
    let (rect, _) = ui.allocate_exact_size(egui::vec2(ui.available_width(), 21.0), Sense::hover());
    let mut mesh = egui::Mesh::default();
    for (index, &stop) in (0..).zip(stops) {
        let x = rect.min.x + rect.width() * index as f32 / (stops.len() - 1) as f32;
        [0.0, 7.0].into_iter().for_each(|down| mesh.colored_vertex(egui::pos2(x, rect.min.y + down), paint(stop)));
        (2 * index..2 * index + 2)
            .filter(|&last| last >= 2)
            .for_each(|last| mesh.add_triangle(last - 2, last - 1, last));
    }
    ui.painter().add(mesh);
    for (at, anchor, text) in
        [(rect.left_bottom(), egui::Align2::LEFT_BOTTOM, low), (rect.right_bottom(), egui::Align2::RIGHT_BOTTOM, high)]
    {
        ui.painter().text(at, anchor, text, egui::FontId::proportional(11.0), paint(theme::MUTED));
    }
}

/// Buttons of which one is pressed. Returns whether the choice changed.
pub fn choice<T: PartialEq + Copy>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> bool {
    let before = *value;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for &(option, label) in options {
            if ui.add(egui::Button::new(label).selected(*value == option)).clicked() {
                *value = option;
            }
        }
    });
    *value != before
}

/// A drag of a widget is one gesture to undo.
pub fn issue_from<S: Subsystem>(world: &mut World, context: &egui::Context, command: S::Command) {
    let continues = context.dragged_id().is_some() && context.input(|input| !input.pointer.any_pressed());
    let began = context.input(|input| input.pointer.press_start_time());
    let is_same =
        context.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default("drag".into()), began) == began);
    if continues && is_same { world.issue_more::<S>(command) } else { world.issue::<S>(command) }
}

/// A console command that copies itself when clicked.
pub fn copyable(ui: &mut Ui, command: String) {
    let label = egui::Label::new(RichText::new(&command).monospace().color(paint(theme::SKY))).sense(Sense::click());
    if ui
        .add(label)
        .on_hover_text("Click to copy, then paste into the game's console")
        .on_hover_cursor(egui::CursorIcon::Copy)
        .clicked()
    {
        ui.ctx().copy_text(command);
    }
}

/// A running job's progress with a button to cancel it. Returns false, and shows nothing, if it is not running.
pub fn job(ui: &mut Ui, world: &mut World, name: &str) -> bool {
    let Some(progress) = world.resource::<Jobs>().progress_of(name) else { return false };
    let bar = egui::ProgressBar::new(progress.share().unwrap_or(0.0))
        .animate(progress.share().is_none())
        .text(progress.stage());
    let cancelled = ui.horizontal(|ui| (ui.add(bar.desired_width(170.0)), ui.button("Cancel").clicked()).1).inner;
    if cancelled {
        world.resource_mut::<Jobs>().cancel(name);
    }
    true
}

/// Asks for files without stopping the window, then hands them over unless the user backs out.
pub fn ask_for(
    world: &mut World,
    ask: impl FnOnce(rfd::FileDialog) -> Option<Vec<std::path::PathBuf>> + Send + 'static,
    then: impl FnOnce(&mut World, Vec<std::path::PathBuf>) + Send + 'static,
) {
    /// The library answers alike when the user backs out and when there is no dialog to show.
    const NOTHING: &str = if cfg!(target_os = "linux") {
        "No file was chosen. Dialogs need xdg-desktop-portal or zenity"
    } else {
        "No file was chosen"
    };
    let work = |progress: &mapscope_map::Progress| {
        progress.begin("Choosing a file", 0).ok().and_then(|()| ask(rfd::FileDialog::new()))
    };
    world.resource_mut::<Jobs>().start("Dialog", work, |world, paths| match paths.filter(|own| !own.is_empty()) {
        Some(paths) => then(world, paths),
        None => world.resource_mut::<Notices>().say(NOTHING),
    });
}
