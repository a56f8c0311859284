//! The HUD: a fog-of-war map with a few quiet things around it.

mod chrome;
mod compact;
mod map;
pub(crate) mod palette;
mod plan;
mod state;

pub use compact::Compact;
pub use state::{HudState, RecorderState};

use crate::{
    Capture,
    draw::{GUIDANCE, LARGE_HUD},
};
use bevy::prelude::*;
use mapscope_core::{CameraMode, FrameSystems, Layers};
use mapscope_viewer::{
    Overlay, ViewerApp,
    egui::{self, Painter, Rect},
};

/// Where Apple's font is, on the systems that have it.
const SF_MONO: &[&str] = &[
    "/System/Library/Fonts/SFNSMono.ttf",
    "/Library/Fonts/SF-Mono-Regular.otf",
    r"C:\Windows\Fonts\SF-Mono-Regular.otf",
    r"C:\Windows\Fonts\SFMono-Regular.otf",
];

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<plan::Plan>()
        .init_resource::<state::Toast>()
        .add_plugins(compact::plugin)
        .add_overlay(over_the_scene)
        .add_systems(Update, (plan::update, state::gather).in_set(FrameSystems::Draw));
}

fn over_the_scene(overlay: &Overlay, world: &mut World) {
    if world.resource::<Layers>().is_shown(LARGE_HUD) {
        overlay.painter.rect_filled(overlay.lens.scene, 0.0, palette::paint(palette::FOG));
        // The camera controls lie over the top of the scene.
        paint(&overlay.painter, overlay.lens.scene.with_min_y(overlay.lens.scene.min.y + 40.0), world);
    } else if world.resource::<Layers>().is_shown(GUIDANCE) && overlay.lens.viewpoint.mode == CameraMode::Fly {
        // Someone who is walking does not look at the panel.
        let state = HudState::of(world);
        if state.figures.poses > 0 && !world.resource::<Capture>().is_moving() {
            chrome::chip(&overlay.painter, overlay.lens.scene.center_bottom() - egui::vec2(0.0, 28.0), 15.0, &state);
        }
    }
}

pub(crate) fn paint(painter: &Painter, rect: Rect, world: &World) {
    use_sf_mono(painter.ctx());
    let (painter, state) = (painter.with_clip_rect(rect), HudState::of(world));
    painter.rect_filled(rect, 8.0, palette::paint(palette::FOG));
    let map_rect = chrome::map_part(rect);
    if let Some(session) = world.resource::<Capture>().session() {
        map::paint(&painter.with_clip_rect(map_rect), map_rect, world.resource(), session, state.shows_guidance);
    }
    chrome::paint(&painter, rect, &state, world.resource::<state::Toast>().showing());
}

fn use_sf_mono(context: &egui::Context) {
    use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
    let is_first = context.data_mut(|data| !std::mem::replace(data.get_temp_mut_or_default("sf mono".into()), true));
    if let Some(bytes) = SF_MONO.iter().filter(|_| is_first).find_map(|path| std::fs::read(path).ok()) {
        let family = InsertFontFamily { family: egui::FontFamily::Monospace, priority: FontPriority::Highest };
        context.add_font(FontInsert::new("SF Mono", egui::FontData::from_owned(bytes), vec![family]));
    }
}
