//! A stretch of a recording without cuts, and what it saw, in axes of its own.

use crate::{
    align::{Doubt, Fit, spread},
    cells::{Cell, Cells, PictureId},
    grid::Grid,
    movement::bearing,
    picture::Picture,
    slip::Slip,
    views::{View, Views},
    yardstick::Yardstick,
};
use glam::{Mat3, Vec3};
use mapscope_coverage::{DepthImage, Pose};
use mapscope_world::{ViewAngles, wrapped};
use std::collections::VecDeque;

/// The most poses that a fragment keeps while it waits to be joined: ten minutes' worth.
const MAX_WAITING: usize = 2400;
const RANGE: f32 = 2048.0;

/// A turn about the upright, and then a move.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Shift {
    pub yaw: f32,
    pub offset: Vec3,
}

impl Shift {
    pub fn taking(from: Vec3, to: Vec3, yaw: f32) -> Self {
        Self { yaw, offset: to - Self { yaw, offset: Vec3::ZERO }.point(from) }
    }

    pub fn inverse(self) -> Self {
        Self::taking(self.offset, Vec3::ZERO, -self.yaw)
    }

    pub fn turn(self) -> Mat3 {
        let along = bearing(self.yaw);
        Mat3::from_cols(along.extend(0.0), along.perp().extend(0.0), Vec3::Z)
    }

    pub fn point(self, point: Vec3) -> Vec3 {
        self.turn() * point + self.offset
    }

    pub fn angles(self, view: ViewAngles) -> ViewAngles {
        ViewAngles { yaw: wrapped(view.yaw + self.yaw), ..view }
    }

    pub fn view(self, view: &View) -> View {
        let mut moved = view.clone();
        (moved.eye, moved.basis) = (self.point(view.eye), self.turn() * view.basis);
        moved
    }
}

/// A pose that has yet to be given out.
#[derive(Debug, Clone)]
pub(crate) struct Step {
    pub pose: Pose,
    /// The picture that it leads up to.
    pub picture: PictureId,
    pub since_fix: f32,
    pub depth: Option<DepthImage>,
}

#[derive(Debug)]
pub(crate) struct Fragment {
    /// Its axes are those of the start.
    pub is_anchored: bool,
    pub cells: Cells,
    pub views: Views,
    pub grid: Grid,
    pub yardstick: Yardstick,
    /// Pictures that were placed without a hold on every axis, each with how far off it may be.
    pub seams: Vec<(PictureId, Vec3)>,
    /// Where it began.
    pub origin: Vec3,
    pub steps: VecDeque<Step>,
    /// The last picture that is known to have no cut before it.
    pub confirmed: PictureId,
}

impl Fragment {
    pub fn new(first: PictureId, origin: Vec3, grid: Grid) -> Self {
        let (cells, views, yardstick, steps, seams) = Default::default();
        Self { is_anchored: false, cells, views, grid, yardstick, seams, origin, steps, confirmed: first }
    }

    pub fn hold(&mut self, step: Step) {
        self.steps.push_back(step);
        if !self.is_anchored && self.steps.len() > MAX_WAITING {
            self.steps.pop_front();
            self.steps[0].pose.cut = true;
        }
    }

    pub fn learn(&mut self, picture: &Picture, fit: &Fit, doubt: &Doubt, view: View, drift: f32) {
        let (basis, size) = (fit.view.basis(), libm::expf(fit.scale));
        for patch in picture.patches_every(2) {
            let placed = picture.placed(&patch, &basis, size, &fit.warp);
            let (offset, normal) = (placed.offset, placed.normal());
            if offset.length_squared() < RANGE * RANGE {
                let own = doubt.tiles[patch.stencil.tile] * offset.dot(normal).powi(2) + spread(offset, normal);
                let variance = own + doubt.eye.min(Vec3::splat(100.0)).dot(normal * normal);
                self.cells.add(Cell {
                    point: fit.eye + offset,
                    normal,
                    variance,
                    weight: variance.recip(),
                    born: view.id,
                    drift,
                });
            }
        }
        self.views.add(view);
    }

    /// In units, and laid exactly on the surfaces that it nearly meets. Otherwise each picture of a wall would put it in
    /// other voxels, and those would count as new ground.
    pub fn depth_of(&self, picture: &Picture, fit: &Fit) -> DepthImage {
        let (basis, size, cells) = (fit.view.basis(), libm::expf(fit.scale), self.cells.until(PictureId::LAST));
        let settled = |(pixel, depth): (_, f32)| {
            let on_surface = || {
                let own = picture.placed(&picture.patch(pixel)?, &basis, size, &fit.warp);
                let (cell, height) = cells.nearest(fit.eye + own.offset, own.normal())?;
                let change = -height / own.offset.dot(cell.normal);
                (height.abs() < 8.0 + 0.03 * depth && change.abs() < 0.2).then_some(depth * (1.0 + change))
            };
            on_surface().unwrap_or(depth)
        };
        let depths = DepthImage::pixels(1).zip(picture.depths_every(1, size, &fit.warp)).map(settled).collect();
        DepthImage::new(DepthImage::SIZE, depths).expect("there is a depth for each pixel")
    }

    /// A cut has come to light, and may have been at any time since the last confirmed picture.
    pub fn break_off(&mut self) {
        self.forget_after(self.confirmed);
        self.steps.retain(|step| step.picture <= self.confirmed);
    }

    fn forget_after(&mut self, last: PictureId) {
        self.cells.keep(PictureId(0)..=last);
        self.views.0.retain(|view| view.id <= last);
        self.seams.retain(|&(picture, _)| picture <= last);
    }

    /// Returns how many poses went with it.
    pub fn forget_before(&mut self, first: PictureId) -> u32 {
        self.cells.keep(first..=PictureId::LAST);
        self.views.0.retain(|view| view.id >= first);
        let dropped = self.steps.drain(..self.steps.partition_point(|step| step.picture < first)).count();
        self.steps.iter_mut().take(1).for_each(|step| step.pose.cut = true);
        dropped as u32
    }

    /// Forgets what may have been put in the wrong place, and moves the poses that most likely were.
    pub fn mend(&mut self, slip: &Slip) {
        let later = || self.seams.iter().filter(|&&(picture, _)| picture > slip.last_sound);
        let could_explain = |&&(_, leeway): &&(PictureId, Vec3)| (slip.error.abs() * 0.4 - 12.0).cmple(leeway).all();
        let suspects: Vec<_> = later().filter(could_explain).map(|own| own.0).collect();
        let last_sound = suspects.first().map_or(slip.last_sound, |own| PictureId(own.0 - 1));
        let last_suspect = suspects.last().copied().unwrap_or(PictureId::LAST);
        self.steps.iter_mut().filter(|step| step.picture >= last_suspect).for_each(|step| step.pose.eye -= slip.error);
        self.forget_after(last_sound);
    }

    pub fn resized(&self, point: Vec3, factor: f32) -> Vec3 {
        self.origin + (point - self.origin) * factor
    }

    pub fn resize(&mut self, factor: f32) {
        let origin = self.origin;
        let resized = |point: Vec3| origin + (point - origin) * factor;
        for cell in std::mem::take(&mut self.cells).into_sorted() {
            self.cells.add(Cell { point: resized(cell.point), ..cell });
        }
        self.views.0.iter_mut().for_each(|view| (view.eye, view.size) = (resized(view.eye), view.size * factor));
        for Step { pose, depth, .. } in &mut self.steps {
            let depths = depth.take().map(|image| image.depths().iter().map(|own| own * factor).collect());
            (pose.eye, *depth) = (resized(pose.eye), depths.and_then(|own| DepthImage::new(DepthImage::SIZE, own)));
        }
    }

    pub fn absorb(&mut self, other: Self, shift: Shift) {
        let turn = shift.turn();
        for cell in other.cells.into_sorted() {
            self.cells.add(Cell { point: turn * cell.point + shift.offset, normal: turn * cell.normal, ..cell });
        }
        self.views.0.extend(other.views.0.iter().map(|view| shift.view(view)));
        self.views.0.sort_by_key(|view| view.id);
        let (own_steps, is_earlier) = (self.steps.len(), other.confirmed < self.confirmed);
        self.steps.extend(other.steps.into_iter().map(|step| {
            let pose = Pose { eye: shift.point(step.pose.eye), view: shift.angles(step.pose.view), ..step.pose };
            Step { pose, ..step }
        }));
        if is_earlier {
            self.steps.rotate_left(own_steps);
        }
        self.confirmed = self.confirmed.max(other.confirmed);
    }
}
