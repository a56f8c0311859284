//! The layer list, which is also the legend.

use crate::{
    egui::{self, RichText, Ui},
    theme::{self, paint},
    widgets,
};
use bevy::prelude::*;
use mapscope_core::{Layer, Layers, MapEditing, Subsystem, Swatch};

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let layers = world.resource::<Layers>();
    let mut offered: Vec<_> = layers.offered().collect();
    let first_of = |group: &str| layers.offered().position(|layer| layer.group == group);

    offered.sort_by_cached_key(|layer| {
        (layer.group != layers.tool, layer.tool.is_none(), layer.group != "Nav", first_of(layer.group))
    });

    widgets::section(ui, "Layers");
    let mut toggled = None;
    for group in offered.chunk_by(|a, b| a.group == b.group) {
        let open = layers.tool == MapEditing::NAME || group[0].tool.is_some() || group[0].group == "Nav";
        egui::CollapsingHeader::new(group[0].group)
            .id_salt((layers.tool, group[0].group))
            .default_open(open)
            .show_unindented(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 2.0;
                for layer in group {
                    let mut shown = layers.is_shown(layer.id);
                    if entry(ui, layer, &mut shown) {
                        toggled = Some((layer.id, shown));
                    }
                }
            });
    }
    toggled.into_iter().for_each(|(id, shown)| world.resource_mut::<Layers>().show(id, shown));
}

/// Returns whether the layer was toggled.
fn entry(ui: &mut Ui, layer: &Layer, shown: &mut bool) -> bool {
    let key = |ui: &mut Ui| {
        match layer.swatch {
            Swatch::Colour(colour) => widgets::chip(ui, colour),
            Swatch::Icon(icon, colour) => _ = ui.label(RichText::new(icon).size(12.0).color(paint(colour))),
            Swatch::Ramp(..) | Swatch::Keys(_) => ui.add_space(17.0),
        }
        layer.count.into_iter().for_each(|count| _ = ui.label(RichText::new(count.to_string()).small().weak()));
    };
    let label = RichText::new(layer.label).color(paint(if *shown { theme::TEXT } else { theme::MUTED }));
    let toggle = |ui: &mut Ui| ui.checkbox(shown, label).on_hover_text(layer.help).changed();
    let toggled = egui::Sides::new().shrink_left().truncate().show(ui, toggle, key).0;
    if *shown {
        egui::Frame::new().inner_margin(egui::Margin { left: 19, ..default() }).show(ui, |ui| match &layer.swatch {
            Swatch::Ramp(stops, ends) => widgets::ramp(ui, stops, ends),
            Swatch::Keys(keys) => {
                ui.horizontal_wrapped(|ui| {
                    ui.spacing_mut().interact_size.y = 12.0;
                    for (colour, name) in keys {
                        let mut text = egui::text::LayoutJob::default();
                        for (part, colour) in [("■ ", *colour), (name, theme::MUTED)] {
                            text.append(
                                part,
                                0.0,
                                egui::TextFormat::simple(egui::FontId::proportional(11.5), paint(colour)),
                            );
                        }
                        ui.add(egui::Label::new(text).extend());
                    }
                });
            }
            Swatch::Colour(_) | Swatch::Icon(..) => {}
        });
    }
    toggled
}
