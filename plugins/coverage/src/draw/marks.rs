//! The trail, the player and the suggested way, over the scene.

use super::{GUIDANCE, TRAIL};
use crate::{Capture, Mapping, hud::palette};
use bevy::prelude::*;
use mapscope_core::{CameraMode, Layers, Subsystem};
use mapscope_coverage::{Advice, EYE_HEIGHT, Pose};
use mapscope_viewer::{
    Overlay,
    egui::{Pos2, vec2},
    theme::paint as colour,
};
use mapscope_world::{ViewAngles, wrapped};

/// In keyframes. Older ones would only hide the map.
const TRAIL_LENGTH: usize = 240;

pub(super) fn paint(overlay: &Overlay, world: &mut World) {
    let layers = world.resource::<Layers>();
    let Some(session) = world.resource::<Capture>().session().filter(|_| layers.shows_tool(Mapping::NAME)) else {
        return;
    };
    let first_person = overlay.lens.viewpoint.mode == CameraMode::Fly;
    if layers.is_shown(TRAIL) && !first_person {
        for (age, pair) in
            session.keyframes().windows(2).rev().take(TRAIL_LENGTH).enumerate().filter(|(_, pair)| !pair[1].cut)
        {
            let fade = 1.0 - age as f32 / TRAIL_LENGTH as f32;
            overlay.line(pair[0].eye, pair[1].eye, 1.5, colour(palette::TRAIL).gamma_multiply(fade));
        }
    }
    if let (true, Advice::Go(suggestion)) = (layers.is_shown(GUIDANCE), session.advice()) {
        let (goal, ink) = (suggestion.goal(), colour(palette::INK));
        // A dark edge sets it off from ground that has been seen, which is light.
        let (width, edge) = (if first_person { 4.0 } else { 2.0 }, colour(palette::FOG));
        for pair in suggestion.way.windows(2).filter(|pair| !pair[1].teleported) {
            let strength = if overlay.is_hidden(pair[1].feet + Vec3::Z * 8.0) { 0.25 } else { 0.8 };
            overlay.line(pair[0].feet, pair[1].feet, width + 3.0, edge.gamma_multiply(strength));
            overlay.line(pair[0].feet, pair[1].feet, width, ink.gamma_multiply(strength));
        }
        [(width + 3.0, edge), (width, ink)].into_iter().for_each(|(width, ink)| overlay.ring(goal, 20.0, width, ink));
        if !first_person {
            let eye = goal + Vec3::Z * EYE_HEIGHT;
            overlay.path(&[goal, eye, eye + suggestion.view.forward() * 64.0], 1.5, palette::INK);
        } else if !suggestion.has_arrived {
            overlay.path(
                &[20.0, 44.0].map(|out| goal + ViewAngles { pitch: 0.0, ..suggestion.view }.forward() * out),
                width,
                palette::INK,
            );
        } else {
            let aim = place_to_look(overlay, suggestion.view);
            [(5.0, edge), (2.0, ink)]
                .into_iter()
                .for_each(|stroke| _ = overlay.painter.circle_stroke(aim, 22.0, stroke));
        }
    }
    if let Some(pose) = session.poses().last().filter(|_| !first_person) {
        view_cone(overlay, pose);
    }
}

/// Where a view's middle is on the screen, or else the place on the edge that it lies beyond.
fn place_to_look(overlay: &Overlay, view: ViewAngles) -> Pos2 {
    let (camera, inside) = (overlay.lens.viewpoint, overlay.lens.scene.shrink(40.0));
    let beyond =
        || inside.center() + vec2(wrapped(camera.angles.yaw - view.yaw), view.pitch - camera.angles.pitch) * 12.0;
    inside.clamp(overlay.place(camera.eye() + view.forward() * 64.0).unwrap_or_else(beyond))
}

fn view_cone(overlay: &Overlay, pose: &Pose) {
    let (frustum, depth) = (pose.frustum(), (26.0 / overlay.lens.scale_at(pose.eye)).clamp(24.0, 400.0));
    let corners = [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|place| pose.eye + frustum.ray(place) * depth);
    corners.iter().for_each(|&corner| overlay.path(&[pose.eye, corner], 1.0, palette::INK));
    overlay.outline(&corners, 1.0, palette::INK);
    overlay.dot(pose.eye, 5.0, palette::INK);
}
