//! Paints the top-down map, with north up.

use super::{
    palette::{self, paint as colour},
    plan::{Plan, REACH, STOREY},
};
use bevy::prelude::*;
use mapscope_coverage::{Advice, Pose, Session};
use mapscope_viewer::egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, vec2};

/// The width of the rim in which the map fades out, in points.
const RIM: f32 = 26.0;
/// In points.
const ROOMY: f32 = 360.0;
const TRAIL_LENGTH: usize = 600;

struct View {
    rect: Rect,
    centre: Vec2,
    /// Points on the screen for one unit.
    scale: f32,
}

impl View {
    fn place(&self, point: Vec2) -> Pos2 {
        let offset = (point - self.centre) * self.scale;
        self.rect.center() + vec2(offset.x, -offset.y)
    }

    /// Shows as much of the plan as it can without losing sight of the centre that it had.
    fn slide_over(&mut self, plan: &Plan) {
        let reach = (Vec2::new(self.rect.width(), self.rect.height()) / 2.0 - 1.5 * RIM) / self.scale;
        let seen = plan.tiles.iter().map(|tile| tile.centre);
        let [low, high] = [Vec2::min, Vec2::max].map(|pick| seen.clone().fold(self.centre, pick));
        let middle = low.midpoint(high);
        self.centre = self.centre.clamp((low + reach).min(middle), (high - reach).max(middle));
    }

    /// 1 in the middle, and 0 at the edge and beyond.
    fn strength(&self, at: Pos2) -> f32 {
        let inside =
            ((self.rect.size() / 2.0 - (at - self.rect.center()).abs()) / RIM).clamp(vec2(0.0, 0.0), vec2(1.0, 1.0));
        inside.x * inside.y
    }
}

pub(super) fn paint(painter: &Painter, rect: Rect, plan: &Plan, session: &Session, shows_guidance: bool) {
    let Some(pose) = session.poses().last() else { return };
    let scale = (rect.size().min_elem() / 1900.0).clamp(0.14, 0.26).max(rect.size().max_elem() / (REACH * 2.0));
    // A map with room to spare shows all that it can, and a small one keeps the player in the middle.
    let mut view = View { rect, centre: pose.eye.xy(), scale };
    if rect.height() > ROOMY {
        view.slide_over(plan);
    }
    ground(painter, &view, plan);
    trail(painter, &view, session.keyframes(), pose.eye.z);
    let dot = (plan.voxel * scale * 0.22).max(1.1);
    for at in plan.frontier.iter().map(|&point| view.place(point)).filter(|&at| rect.contains(at)) {
        painter.circle_filled(at, dot, colour(palette::GREEN).gamma_multiply(view.strength(at)));
    }
    if let (true, Advice::Go(suggestion)) = (shows_guidance, session.advice()) {
        let mut end = rect.center();
        for leg in suggestion.way.chunk_by(|_, next| !next.teleported) {
            let points: Vec<_> = leg.iter().map(|point| view.place(point.feet.xy())).collect();
            painter.extend(Shape::dashed_line(&points, Stroke::new(1.6, colour(palette::INK)), 4.0, 4.0));
            end = points[points.len() - 1];
        }
        painter.circle(end, 5.0, colour(palette::FOG).gamma_multiply(0.6), Stroke::new(1.6, colour(palette::INK)));
    }
    player(painter, &view, pose);
}

fn ground(painter: &Painter, view: &View, plan: &Plan) {
    let (mut mesh, half) = (Mesh::default(), plan.voxel / 2.0);
    let fog = Vec3::from(palette::FOG.map(f32::from));
    for tile in plan.tiles.iter().filter(|tile| view.rect.expand(half * view.scale).contains(view.place(tile.centre))) {
        let first = mesh.vertices.len() as u32;
        for (offset, rgb) in
            [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0), (0.0, 0.0)].into_iter().zip(tile.colours)
        {
            let at = view.place(tile.centre + Vec2::from(offset) * half);
            mesh.colored_vertex(at, colour(fog.lerp(rgb, view.strength(at)).round().to_array().map(|own| own as u8)));
        }
        (0..4).for_each(|side| mesh.add_triangle(first + side, first + (side + 1) % 4, first + 4));
    }
    painter.add(mesh);
    for (ends, angles) in plan.walls.iter().map(|(ends, angles)| (ends.map(|end| view.place(end)), angles)) {
        let strength = view.strength(ends[0].lerp(ends[1], 0.5));
        if strength > 0.0 {
            let ink = colour(palette::FOG).lerp_to_gamma(colour(palette::WALL[usize::from(*angles) - 1]), strength);
            painter.line_segment(ends, Stroke::new(1.4, ink));
        }
    }
}

fn trail(painter: &Painter, view: &View, keyframes: &[Pose], height: f32) {
    let is_shown = |pair: &[Pose]| !pair[1].cut && (pair[1].eye.z - height).abs() < STOREY;
    for (age, pair) in keyframes.windows(2).rev().take(TRAIL_LENGTH).enumerate().filter(|(_, pair)| is_shown(pair)) {
        let ends = [view.place(pair[0].eye.xy()), view.place(pair[1].eye.xy())];
        let strength = view.strength(ends[1]) * (0.1 + 0.6 * (1.0 - age as f32 / TRAIL_LENGTH as f32).powi(6));
        if strength > 0.0 {
            painter.line_segment(ends, Stroke::new(1.2, colour(palette::TRAIL).gamma_multiply(strength)));
        }
    }
}

/// The direction on the screen for a yaw in radians.
pub(super) fn along(yaw: f32) -> mapscope_viewer::egui::Vec2 {
    vec2(yaw.cos(), -yaw.sin())
}

pub(super) fn arrow(painter: &Painter, at: Pos2, yaw: f32, size: f32, ink: Color32) {
    let mut mesh = Mesh::default();
    let corners = [(0.0, 1.0), (2.5, 0.95), (std::f32::consts::PI, 0.35), (-2.5, 0.95)];
    let corners = corners.map(|(turn, length)| at + along(yaw + turn) * size * length);
    corners.iter().for_each(|&corner| mesh.colored_vertex(corner, ink));
    mesh.add_triangle(0, 1, 2);
    mesh.add_triangle(0, 2, 3);
    painter.add(mesh);
    painter.add(Shape::closed_line(corners.to_vec(), Stroke::new(1.0, ink)));
}

fn player(painter: &Painter, view: &View, pose: &Pose) {
    const SLICES: u32 = 20;
    let (at, yaw, spread) = (view.place(pose.eye.xy()), pose.view.yaw.to_radians(), pose.frustum().spread.x.atan());
    let mut cone = Mesh::default();
    cone.colored_vertex(at, Color32::from_white_alpha(70));
    for slice in 0..=SLICES {
        let direction = along(yaw + spread * (slice as f32 / SLICES as f32 * 2.0 - 1.0));
        cone.colored_vertex(at + direction * view.scale * 460.0, Color32::TRANSPARENT);
        (slice > 0).then(|| cone.add_triangle(0, slice, slice + 1));
    }
    painter.add(cone);
    painter.circle_filled(at, 10.0, colour(palette::FOG).gamma_multiply(0.7));
    arrow(painter, at, yaw, 7.0, colour(palette::INK));
}
