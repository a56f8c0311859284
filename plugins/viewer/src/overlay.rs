//! Lines, markers and labels painted over the scene, so that walls never hide an explanation.

use crate::{
    Pickable,
    camera::Lens,
    egui::{self, Align2, Color32, FontId, Pos2, Stroke},
    mesh_data::box_edges,
    theme::{self, paint},
};
use bevy::prelude::*;
use mapscope_core::Rgb;
use mapscope_world::{Aabb, Filter};

pub struct Overlay {
    pub painter: egui::Painter,
    pub lens: Lens,
    pub(crate) drawn: Pickable,
}

fn shadow() -> Color32 {
    Color32::from_black_alpha(170)
}

impl Overlay {
    /// Where a point is on the screen, if it is in view.
    pub fn place(&self, point: Vec3) -> Option<Pos2> {
        self.lens.project(point).filter(|&at| self.lens.scene.expand(40.0).contains(at))
    }

    pub fn is_cut_away(&self, point: Vec3) -> bool {
        self.lens.viewpoint.cutaway.is_some_and(|cut| point.z > cut)
    }

    /// Whether something drawn is in front of a point.
    pub fn is_hidden(&self, point: Vec3) -> bool {
        let [start, end] = self.lens.sight_line(point);
        self.drawn.0.as_ref().is_some_and(|drawn| !drawn.is_clear(start, end, Filter::SIGHT))
    }

    /// The part of a segment that is in front of the camera.
    fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let (start, end) = (self.lens.depth(from) - 1.0, self.lens.depth(to) - 1.0);
        let visible = |point: Vec3, depth: f32| {
            self.lens.project(if depth < 0.0 { from.lerp(to, start / (start - end)) } else { point })
        };
        (start >= 0.0 || end >= 0.0).then(|| Some([visible(from, start)?, visible(to, end)?]))?
    }

    pub fn line(&self, from: Vec3, to: Vec3, width: f32, colour: Color32) {
        self.segment(from, to)
            .into_iter()
            .for_each(|ends| _ = self.painter.line_segment(ends, Stroke::new(width, colour)));
    }

    /// A line through several points, with a dark edge that sets it off from any ground.
    pub fn path(&self, points: &[Vec3], width: f32, colour: Rgb) {
        for (width, colour) in [(width + 2.0, Color32::from_black_alpha(110)), (width, paint(colour))] {
            points.windows(2).for_each(|pair| self.line(pair[0], pair[1], width, colour));
        }
    }

    /// A level circle.
    pub fn ring(&self, centre: Vec3, radius: f32, width: f32, colour: Color32) {
        let at =
            |step: u8| centre + (Vec2::from_angle(f32::from(step) * std::f32::consts::TAU / 48.0) * radius).extend(0.0);
        (0..48).for_each(|step| self.line(at(step), at(step + 1), width, colour));
    }

    pub fn outline(&self, corners: &[Vec3], width: f32, colour: Rgb) {
        self.path(&[corners, corners.get(..1).unwrap_or_default()].concat(), width, colour);
    }

    pub fn wire_box(&self, bounds: Aabb, width: f32, colour: Rgb) {
        box_edges(bounds).for_each(|[from, to]| self.line(from, to, width, paint(colour)));
    }

    pub fn dot(&self, point: Vec3, radius: f32, colour: Rgb) {
        self.place(point)
            .into_iter()
            .for_each(|at| _ = self.painter.circle(at, radius, paint(colour), Stroke::new(1.0, shadow())));
    }

    /// A disc with a letter or icon in it, which is hollow while something hides the point.
    pub fn badge(&self, point: Vec3, text: impl ToString, radius: f32, colour: Rgb) {
        let Some(at) = self.place(point) else { return };
        let (solid, dark) = (paint(colour), paint(theme::BACKDROP));
        let (fill, ink) = if self.is_hidden(point) { (dark.gamma_multiply(0.85), solid) } else { (solid, dark) };
        self.painter.circle(at, radius, fill, Stroke::new(1.5, ink));
        let (text, font) = (text.to_string(), FontId::proportional(radius * 1.3));
        // Twice, since the font has no bold.
        [-0.25, 0.25].into_iter().for_each(|shift| {
            _ = self.painter.text(at + egui::vec2(shift, 0.0), Align2::CENTER_CENTER, &text, font.clone(), ink)
        });
    }

    /// Text on a dark plate, `lift` points above a place.
    pub fn label(&self, point: Vec3, lift: f32, text: impl ToString, colour: Rgb) {
        let Some(at) = self.place(point) else { return };
        let galley = self.painter.layout_no_wrap(text.to_string(), FontId::proportional(12.5), paint(colour));
        let rect = Align2::CENTER_BOTTOM.anchor_size(at - egui::vec2(0.0, lift), galley.size());
        self.painter.rect_filled(rect.expand2(egui::vec2(5.0, 2.0)), 4.0, paint(theme::BACKDROP).gamma_multiply(0.88));
        self.painter.galley(rect.min, galley, paint(colour));
    }
}
