//! The panels around the scene.

mod dialogs;
mod legend;
mod menus;
mod transport;

use crate::{
    HidePanels, KeepAwake, Overlay, Pickable,
    camera::{self, Lens, SceneCamera, WantsFraming},
    egui::{self, Panel, ScrollArea, Sense, Ui},
    pointer,
    registry::{Registry, selected},
    shortcuts::Action,
    theme, widgets,
};
use bevy::prelude::*;
use bevy_egui::EguiContext;
use mapscope_core::{CurrentMap, Layers, Notices, Viewpoint};
use mapscope_formats::setpos::SetPos;
use mapscope_world::ViewAngles;

pub(crate) fn draw(world: &mut World, mut themed: Local<bool>) {
    let Ok(mut context) = world.query_filtered::<&mut EguiContext, With<SceneCamera>>().single_mut(world) else {
        return;
    };
    let context = context.get_mut().clone();
    if !std::mem::replace(&mut *themed, true) {
        return theme::apply(&context);
    }
    let builder = egui::UiBuilder::new().layer_id(egui::LayerId::background()).max_rect(context.viewport_rect());
    let ui = &mut Ui::new(context.clone(), "window".into(), builder);
    let registry = world.resource::<Registry>().clone();
    // A dialog or a menu has the keys, and Escape closes it.
    let is_covered = context.memory(|memory| memory.top_modal_layer().is_some()) || egui::Popup::is_any_open(&context);
    if !context.text_edit_focused() && !is_covered {
        take_keys(&context, world);
    }
    if !world.contains_resource::<HidePanels>() {
        panels(ui, world, &registry);
    }
    scene(ui, world, &registry);
    dialogs::show(&context, world);
    if context.input(|input| !input.events.is_empty() || input.is_scrolling()) || context.has_requested_repaint() {
        world.resource_mut::<KeepAwake>().nudge();
    }
}

fn take_keys(context: &egui::Context, world: &mut World) {
    Action::run_pressed(context, world);
    let input = context.input(Clone::clone);
    camera::steer(world, &input);
    for event in &input.events {
        match event {
            egui::Event::Copy => context.copy_text(transport::setpos(world)),
            egui::Event::Paste(text) => go_to(world, text),
            _ => {}
        }
    }
}

/// Goes where a pasted `setpos` says.
fn go_to(world: &mut World, text: &str) {
    match text.parse::<SetPos>() {
        Ok(SetPos { position, angles: Some(angles) }) => {
            world
                .resource_mut::<Viewpoint>()
                .stand_at(position, ViewAngles { pitch: angles.x.clamp(-89.0, 89.0), yaw: angles.y });
        }
        Ok(SetPos { position, angles: None }) => camera::look_at(world, position),
        Err(_) => world.resource_mut::<Notices>().say("The clipboard holds no position; copy a setpos line"),
    }
}

fn panels(ui: &mut Ui, world: &mut World, registry: &Registry) {
    let margin = |x, y| egui::Frame::new().fill(theme::paint(theme::PANEL)).inner_margin(egui::Margin::symmetric(x, y));
    Panel::top("menus").frame(margin(8, 5)).show_inside(ui, |ui| menus::show(ui, world, &registry.tools));
    Panel::bottom("transport").frame(margin(8, 5)).show_inside(ui, |ui| transport::show(ui, world));
    let open = world.resource::<Layers>().tool;
    Panel::left("tool").frame(margin(11, 6)).default_size(300.0).size_range(280.0..=520.0).show_inside(ui, |ui| {
        scrolling(ui, open, |ui| {
            registry.tools.iter().filter(|tool| tool.name == open).for_each(|tool| (tool.panel)(ui, world));
            registry.sections.iter().filter(|(tool, _)| *tool == open).for_each(|(_, section)| section(ui, world));
        });
    });
    Panel::right("layers").frame(margin(11, 6)).default_size(272.0).size_range(250.0..=520.0).show_inside(ui, |ui| {
        let selection = selected(world);
        let height = if selection.is_some() { ui.available_height() * 0.58 } else { 56.0 };
        Panel::bottom("inspector").frame(margin(0, 0)).resizable(false).exact_size(height).show_inside(ui, |ui| {
            widgets::section(ui, "Inspector");
            match selection {
                Some(thing) => scrolling(ui, std::sync::Arc::as_ptr(&thing).cast::<()>(), |ui| thing.panel(ui, world)),
                None => _ = widgets::hint(ui, "Click anything to see what it is, and why."),
            }
        });
        scrolling(ui, "layers", |ui| legend::show(ui, world));
    });
}

/// Each `name` has a scroll position of its own.
fn scrolling(ui: &mut Ui, name: impl std::hash::Hash, contents: impl FnOnce(&mut Ui)) {
    ScrollArea::vertical().id_salt(name).auto_shrink(false).show(ui, contents);
}

fn scene(ui: &mut Ui, world: &mut World, registry: &Registry) {
    let (screen, rect) = (ui.ctx().viewport_rect(), ui.available_rect_before_wrap());
    let lens = |world: &World| Lens::new(*world.resource::<Viewpoint>(), screen, rect);
    let response = ui.allocate_rect(rect, Sense::click_and_drag());
    pointer::respond(world, &response, lens(world));
    if rect.is_positive() && world.remove_resource::<WantsFraming>().is_some() {
        let framed = lens(world).framing(&camera::playable_points(world.resource::<CurrentMap>()));
        world.insert_resource(framed);
    }
    world.insert_resource(lens(world));

    let overlay =
        Overlay { painter: ui.painter_at(rect), lens: lens(world), drawn: world.resource::<Pickable>().clone() };
    registry.overlays.iter().for_each(|paint| paint(&overlay, world));
    selected(world).into_iter().for_each(|thing| thing.overlay(&overlay, world));
    if !world.contains_resource::<HidePanels>() {
        transport::camera_bar(ui, world, rect);
    }
}
