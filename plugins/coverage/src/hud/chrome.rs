//! The few things around the map.

use super::{
    HudState, RecorderState,
    map::arrow,
    palette::{self, GREEN, INK, LIME, MUTED, PLATE, paint as colour},
};
use mapscope_core::Rgb;
use mapscope_coverage::{Mode, percent_text};
use mapscope_viewer::egui::{Align2, FontId, Painter, Pos2, Rect, Stroke, pos2, vec2};

const MARGIN: f32 = 13.0;
const TOP: f32 = 36.0;
const BOTTOM: f32 = 104.0;
const WIDEST: f32 = 460.0;

pub(super) fn map_part(rect: Rect) -> Rect {
    Rect::from_min_max(rect.min + vec2(0.0, TOP), rect.max - vec2(0.0, BOTTOM))
}

fn label(painter: &Painter, at: Pos2, anchor: Align2, text: impl ToString, size: f32, ink: Rgb) -> Rect {
    painter.text(at, anchor, text, FontId::monospace(size), colour(ink))
}

/// Text on a rounded plate, with `room` left free at its start. Returns the plate.
fn pill(painter: &Painter, at: Pos2, anchor: Align2, text: String, size: f32, ink: Rgb, room: f32) -> Rect {
    let galley = painter.layout_no_wrap(text, FontId::monospace(size), colour(ink));
    let plate = anchor.anchor_size(at, galley.size() + vec2(18.0 + room, 9.0));
    painter.rect_filled(plate, plate.height() / 2.0, colour(PLATE).gamma_multiply(0.95));
    painter.galley(plate.min + vec2(9.0 + room, 4.5), galley, colour(ink));
    plate
}

fn meter(painter: &Painter, track: Rect, share: f64, ink: Rgb) {
    painter.rect_filled(track, 2.0, colour(palette::GROUND[0]).gamma_multiply(0.7));
    painter.rect_filled(track.with_max_x(track.min.x + track.width() * share.clamp(0.0, 1.0) as f32), 2.0, colour(ink));
}

fn with_commas(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", with_commas(number / 1000), number % 1000) }
}

pub(super) fn paint(painter: &Painter, rect: Rect, state: &HudState, toast: Option<usize>) {
    let (map, inner) = (map_part(rect), rect.shrink2(vec2(MARGIN, 0.0)));
    top_row(painter, inner.with_max_y(map.min.y), state);
    if let Some(cells) = toast {
        let text = format!("New ground +{}", with_commas(cells as u64));
        pill(painter, map.center_top() + vec2(0.0, 6.0), Align2::CENTER_TOP, text, 13.0, LIME, 0.0);
    }
    if state.figures.poses == 0 {
        label(painter, map.center(), Align2::CENTER_CENTER, &state.chip.0, 12.0, MUTED);
    } else if state.shows_guidance {
        chip(painter, map.center_bottom() - vec2(0.0, 2.0), 11.5, state);
    }
    let foot = inner.with_min_y(map.max.y).shrink2(vec2(((inner.width() - WIDEST) / 2.0).max(0.0), 0.0));
    figures(painter, foot, state, toast.is_none());
}

pub(super) fn chip(painter: &Painter, bottom: Pos2, size: f32, state: &HudState) {
    let (text, turn) = state.chip.clone();
    let plate = pill(painter, bottom, Align2::CENTER_BOTTOM, text, size, INK, turn.map_or(0.0, |_| size * 1.5));
    // Straight up is straight ahead.
    if let Some(turn) = turn {
        arrow(
            painter,
            plate.left_center() + vec2(size * 1.2, 0.0),
            (turn + 90.0).to_radians(),
            size / 2.0,
            colour(INK),
        );
    }
}

fn top_row(painter: &Painter, row: Rect, state: &HudState) {
    let dot = row.left_center() + vec2(4.0, 0.0);
    match state.recorder {
        RecorderState::Live => painter.circle_filled(dot, 4.0, colour(GREEN)),
        RecorderState::Paused => painter.circle_filled(dot, 4.0, colour(MUTED)),
        RecorderState::Waiting => painter.circle_stroke(dot, 3.5, Stroke::new(1.2, colour(MUTED))),
    };
    let word = label(painter, dot + vec2(10.0, 0.0), Align2::LEFT_CENTER, format!("{:?}", state.recorder), 12.0, INK);
    if let Some(mode) = state.mode {
        label(painter, word.right_center(), Align2::LEFT_CENTER, format!(" · {mode}"), 10.5, MUTED);
    }
    let (source, room) = if state.confidence.is_some() { ("Estimated", 30.0) } else { ("Exact", 0.0) };
    let plate = pill(painter, row.right_center(), Align2::RIGHT_CENTER, source.into(), 10.5, MUTED, room);
    if let Some(confidence) = state.confidence {
        meter(
            painter,
            Rect::from_center_size(plate.left_center() + vec2(21.0, 0.0), vec2(24.0, 4.0)),
            confidence.into(),
            INK,
        );
    } else if state.preview {
        pill(painter, plate.left_center() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, "Preview".into(), 10.5, MUTED, 0.0);
    }
}

fn figures(painter: &Painter, foot: Rect, state: &HudState, exp_leads: bool) {
    let first = if state.mode == Some(Mode::Depth) { "Mapped, of what you've found" } else { "Mapped" };
    let bars = [(first, state.figures.mapped(), INK), ("Seen from 3+ angles", state.figures.three_angles(), MUTED)];
    for (top, (name, share, ink)) in [9.0, 39.0].map(|down| foot.min.y + down).into_iter().zip(bars) {
        let percent = percent_text(share);
        label(painter, pos2(foot.min.x, top), Align2::LEFT_TOP, name, 11.5, MUTED);
        label(painter, pos2(foot.max.x, top), Align2::RIGHT_TOP, percent, 11.5, INK);
        meter(painter, Rect::from_x_y_ranges(foot.x_range(), top + 17.0..=top + 21.0), share.unwrap_or(0.0), ink);
    }
    let parts = [
        ("New cells ".into(), MUTED),
        (with_commas(state.new_cells() as u64), INK),
        (" · Season EXP ".into(), MUTED),
        (with_commas(state.exp.total()), if exp_leads { LIME } else { INK }),
    ];
    let letters: usize = parts.iter().map(|(text, _)| text.chars().count()).sum();
    let size = (foot.width() / letters as f32 / 0.62 * 2.0).floor().min(25.0) / 2.0;
    let mut at = pos2(foot.min.x, foot.max.y - 22.0);
    for (text, ink) in parts {
        at = label(painter, at, Align2::LEFT_CENTER, text, size, ink).right_center();
    }
}
