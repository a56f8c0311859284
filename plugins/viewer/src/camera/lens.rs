//! From the scene to the screen and back.

use super::{DEPTH, NEAR};
use crate::egui::{self, Pos2};
use bevy::prelude::*;
use mapscope_core::{CameraMode, Viewpoint};
use mapscope_world::Aabb;

/// Turns points in the map into points on the screen, and back.
#[derive(Resource, Debug, Clone, Copy)]
pub struct Lens {
    pub viewpoint: Viewpoint,
    /// The whole window.
    pub screen: egui::Rect,
    /// The part of it that panels leave free.
    pub scene: egui::Rect,
    pub(super) eye: Vec3,
    pub(super) basis: Mat3,
}

/// The tangent of half the vertical field of view. Flying has the game's, which is 90° across at 4:3.
pub(super) fn half_height(mode: CameraMode) -> f32 {
    if mode == CameraMode::Fly { 0.75 } else { 0.4 }
}

impl Lens {
    pub fn new(viewpoint: Viewpoint, screen: egui::Rect, scene: egui::Rect) -> Self {
        Self { viewpoint, screen, scene, eye: viewpoint.eye(), basis: viewpoint.view_angles().basis() }
    }

    fn is_flat(&self) -> bool {
        self.viewpoint.mode == CameraMode::TopDown
    }

    /// How far in front of the near plane a point is.
    pub(crate) fn depth(&self, point: Vec3) -> f32 {
        if self.is_flat() { self.viewpoint.distance } else { (point - self.eye).dot(self.basis.x_axis) - NEAR }
    }

    /// The size on the screen of one unit at `point`.
    pub fn scale_at(&self, point: Vec3) -> f32 {
        let depth = if self.is_flat() { self.viewpoint.distance } else { self.depth(point) + NEAR };
        self.screen.height() / (2.0 * half_height(self.viewpoint.mode) * depth)
    }

    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let local = self.basis.transpose() * (point - self.eye);
        (self.depth(point) >= 0.0).then(|| self.screen.center() - egui::vec2(local.y, local.z) * self.scale_at(point))
    }

    /// The segment through a point on the screen, from where the cutaway lets it begin.
    pub fn ray(&self, at: Pos2) -> [Vec3; 2] {
        let offset = (self.screen.center() - at) / self.scale_at(self.viewpoint.focus);
        let aim = self.viewpoint.focus + self.basis * Vec3::new(0.0, offset.x, offset.y);
        let start = if self.is_flat() { aim + Vec3::Z * DEPTH / 2.0 } else { self.eye };
        self.below_cutaway(start, start + (aim - start).normalize() * (DEPTH + self.viewpoint.distance))
    }

    /// The segment along which `point` is seen.
    pub(crate) fn sight_line(&self, point: Vec3) -> [Vec3; 2] {
        self.below_cutaway(if self.is_flat() { point + Vec3::Z * DEPTH / 2.0 } else { self.eye }, point)
    }

    fn below_cutaway(&self, start: Vec3, end: Vec3) -> [Vec3; 2] {
        match self.viewpoint.cutaway.filter(|&cut| start.z > cut) {
            Some(cut) if end.z < cut => [start.lerp(end, (start.z - cut) / (start.z - end.z)), end],
            Some(_) => [end, end],
            None => [start, end],
        }
    }

    /// The viewpoint from which `points` fill the scene.
    pub fn framing(&self, points: &[Vec3]) -> Viewpoint {
        let mode = if self.is_flat() { CameraMode::TopDown } else { CameraMode::Orbit };
        let bounds = Aabb::around(points.iter().copied());
        let distance = bounds.size().length().max(256.0) * 2.0;
        let mut view =
            Viewpoint { mode, focus: bounds.centre(), distance, angles: Viewpoint::OVERVIEW, ..self.viewpoint };
        // Perspective makes the fit depend on the distance, so it is found in a few rounds.
        for _ in 0..8 {
            let lens = Self::new(view, self.screen, self.scene);
            let seen =
                egui::Rect::from_points(&points.iter().filter_map(|&point| lens.project(point)).collect::<Vec<_>>());
            let shift = (self.scene.center() - seen.center()) / lens.scale_at(view.focus);
            view.focus += lens.basis * Vec3::new(0.0, shift.x, shift.y);
            view.distance =
                (view.distance * ((seen.size() / self.scene.size()).max_elem() / 0.92).powf(0.7)).max(500.0);
        }
        if view.eye().is_finite() { view } else { self.viewpoint }
    }
}
