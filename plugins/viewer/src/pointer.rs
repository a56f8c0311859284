//! What the mouse does in the scene.

use crate::{
    Selection,
    camera::{self, Lens},
    egui::{self, PointerButton, Pos2},
    registry::Registry,
};
use bevy::prelude::*;
use mapscope_core::{CameraMode, CurrentMap, Layers, Viewpoint};
use mapscope_nav::AreaIndex;
use mapscope_world::{Collision, Filter, Hit};
use std::sync::Arc;

/// The triangles that are drawn, as they are seen: from the front only.
#[derive(Resource, Default, Clone)]
pub struct Pickable(pub Option<Arc<Collision>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gesture {
    Click,
    /// At the point where the button went down. The rest of the drag follows only if this was taken.
    DragStart,
    Drag,
}

/// A gesture of the primary button, and what is under it.
#[derive(Debug, Clone, Copy)]
pub struct Pointer {
    pub gesture: Gesture,
    pub at: Pos2,
    pub modifiers: egui::Modifiers,
    pub lens: Lens,
    pub surface: Option<(Vec3, Hit)>,
    /// The nav area that is there, or just by, and the point on it.
    pub floor: Option<(AreaIndex, Vec3)>,
}

impl Pointer {
    fn new(world: &World, lens: Lens, at: Pos2, gesture: Gesture, modifiers: egui::Modifiers) -> Self {
        let ([start, end], nav) = (lens.ray(at), &world.resource::<CurrentMap>().nav);
        let trace = world.resource::<Pickable>().0.as_ref().map(|drawn| drawn.ray(start, end, Filter::EVERYTHING));
        let surface = trace.and_then(|trace| Some((start.lerp(end, trace.fraction), trace.hit?)));
        let near_surface = || {
            let point = surface?.0;
            nav.nearest(point, 40.0).map(|area| (area, nav[area].surface_point(point.truncate())))
        };
        let floor =
            nav.pick(start, surface.map_or(end, |(point, _)| point.move_towards(end, 4.0))).or_else(near_surface);
        Self { gesture, at, modifiers, lens, surface, floor }
    }

    /// What the same gesture would meet a little way off on the screen.
    pub fn shifted(&self, world: &World, by: egui::Vec2) -> Self {
        Self::new(world, self.lens, self.at + by, self.gesture, self.modifiers)
    }

    /// The surface that is there, or else the nav.
    pub fn point(&self) -> Option<Vec3> {
        self.surface.map(|(point, _)| point).or(self.floor.map(|(_, point)| point))
    }

    /// Of some things with positions, the one nearest to the pointer, if it is within `reach` points on the screen.
    pub fn nearest<T>(&self, things: impl IntoIterator<Item = (T, Vec3)>, reach: f32) -> Option<T> {
        let measured =
            things.into_iter().filter_map(|(thing, point)| Some((self.lens.project(point)?.distance(self.at), thing)));
        measured.filter(|(distance, _)| *distance <= reach).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, thing)| thing)
    }
}

#[derive(Resource, Default)]
pub(crate) struct Drag {
    taken_by_tool: bool,
}

pub(crate) fn respond(world: &mut World, response: &egui::Response, lens: Lens) {
    let input =
        response.ctx.input(|input| (input.modifiers, input.pointer.press_origin(), input.smooth_scroll_delta.y));
    let (modifiers, press, wheel) = input;
    let Some(at) = response.interact_pointer_pos().or(response.hover_pos()) else { return };
    let (registry, open_tool) = (world.resource::<Registry>().clone(), world.resource::<Layers>().tool);
    let offer = |world: &mut World, gesture, at| {
        let pointer = Pointer::new(world, lens, at, gesture, modifiers);
        (registry.tools.iter().any(|tool| tool.name == open_tool && (tool.pointer)(world, &pointer)), pointer)
    };

    if response.drag_started() {
        let taken =
            response.dragged_by(PointerButton::Primary) && offer(world, Gesture::DragStart, press.unwrap_or(at)).0;
        world.resource_mut::<Drag>().taken_by_tool = taken;
    }
    let delta = if response.drag_started() { at - press.unwrap_or(at) } else { response.drag_delta() };
    if response.dragged() && delta != egui::Vec2::ZERO {
        if world.resource::<Drag>().taken_by_tool {
            offer(world, Gesture::Drag, at);
        } else {
            let orbiting = lens.viewpoint.mode == CameraMode::Orbit;
            let pans = response.dragged_by(PointerButton::Middle)
                || (orbiting && (modifiers.shift || response.dragged_by(PointerButton::Secondary)));
            camera::drag(&mut world.resource_mut(), &lens, delta, pans);
        }
    }
    if response.double_clicked() && lens.viewpoint.mode == CameraMode::TopDown {
        camera::frame_map(world);
    } else if response.clicked()
        && let (false, pointer) = offer(world, Gesture::Click, at)
    {
        let picked = registry.pickers.iter().find_map(|(_, pick)| pick(world, &pointer));
        world.insert_resource::<Selection>(picked.unwrap_or_default());
    }
    if wheel != 0.0 && response.hovered() {
        let under_pointer = Pointer::new(world, lens, at, Gesture::Click, modifiers).point();
        camera::zoom(&mut world.resource_mut::<Viewpoint>(), &lens, at, under_pointer, wheel);
    }
}
