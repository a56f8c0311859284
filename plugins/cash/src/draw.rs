//! Packs, their trails and verdicts, and the volumes that pay them.

use crate::{Cash, CashArena, CashLedger, DefenderState, Flight, PackNumber, PackState, PackVerdict};
use bevy::prelude::*;
use mapscope_cash::{DefenderClass, EYE_HEIGHT, End, HALF_SIZE, Outcome};
use mapscope_core::{FrameSystems, Layer, LayerId, Layers, Rgb, Subsystem, Swatch};
use mapscope_nav_plugin::area_mesh;
use mapscope_viewer::{Batches, Look, MeshData, Overlay, ViewerApp, egui, linear, theme};
use mapscope_world::{Aabb, Placement, TriggerKind};
use std::cell::LazyCell;

const PACKS: LayerId = LayerId("packs");
const TRAILS: LayerId = LayerId("trails");
const BOXES: LayerId = LayerId("paying boxes");
const DEFENDED: LayerId = LayerId("defended nav");
pub(crate) const BY_DEATH: LayerId = LayerId("cash by death");
pub(crate) const BY_REST: LayerId = LayerId("cash by rest");

const IN_FLIGHT: Rgb = theme::WHITE;
/// Only the newest packs get trails and labels; more would be a thicket.
const TRAILED: u64 = 400;
/// Among more than so many, dark edges would hide the dots beside them.
const EDGED: u64 = 3000;
const LABELLED: u64 = 4;

pub(crate) fn colour_of(outcome: Outcome) -> Rgb {
    [[40, 220, 150], theme::YELLOW, theme::RED, theme::ORANGE, theme::PINK, theme::SKY, theme::GREY][outcome as usize]
}

pub(crate) fn plugin(app: &mut App) {
    let layer = |id, label, swatch, help| Layer::of_tool(Cash::NAME, id, label, swatch, help);
    let key = |outcome: Outcome| (colour_of(outcome), outcome.label().to_owned());
    let verdicts = [(IN_FLIGHT, "In flight".into())].into_iter().chain(Outcome::ALL.map(key)).collect();
    let boxes = [(Outcome::TriggerHurt, "trigger_hurt"), (Outcome::RespawnRoom, "Respawn room")]
        .map(|(own, name)| (colour_of(own), name.into()));
    let share = Swatch::Ramp(theme::HEAT, ["0".into(), "100 % not collectable".into()]);
    app.add_layers([
        layer(
            PACKS,
            "Packs",
            Swatch::Keys(verdicts),
            "Coloured by verdict. A mark stays where a pack was paid or expired",
        ),
        layer(TRAILS, "Trails", Swatch::Colour(theme::TEXT), "The flights of the newest packs"),
        layer(
            BOXES,
            "Boxes that pay",
            Swatch::Keys(boxes.into()),
            "The game tests one box around each entity, not its brushes",
        ),
        layer(
            DEFENDED,
            "Nav that defenders reach",
            Swatch::Colour(theme::GREEN),
            "Where a defender can stand to collect",
        )
        .off(),
        layer(
            BY_DEATH,
            "By place of death",
            share,
            "Of the kills in each area, the share that is not simply collectable",
        )
        .off(),
        layer(
            BY_REST,
            "By place of rest",
            Swatch::Colour(colour_of(Outcome::NoNav)),
            "Where packs that are not simply collectable end up. A column has its verdict's colour, \
             and grows with their number",
        ),
    ])
    .add_overlay(paint)
    .add_systems(Update, (draw_trails, draw_boxes.run_if(resource_changed::<CashArena>)).in_set(FrameSystems::Draw));
}

fn draw_boxes(arena: Res<CashArena>, mut layers: ResMut<Layers>, mut batches: Batches) {
    let (mut faces, mut edges) = (MeshData::default(), MeshData::default());
    let paying = || arena.map.world.triggers.iter().filter(|trigger| arena.rules.version.pays_in(trigger));
    for trigger in paying() {
        let colour =
            colour_of(if trigger.kind == TriggerKind::Hurt { Outcome::TriggerHurt } else { Outcome::RespawnRoom });
        faces.cuboid(trigger.bounds, &Placement::IDENTITY, linear(colour, 0.06));
        edges.box_outline(trigger.bounds, &Placement::IDENTITY, linear(colour, 1.0));
    }
    batches.set(BOXES, [(Look::overlay(), faces), (Look::overlay(), edges)]);
    batches.set(
        DEFENDED,
        area_mesh(&arena.map.nav, 3.5, |area, _| arena.defended[area].then(|| linear(theme::GREEN, 0.4))),
    );
    Layers::set_count(&mut layers, BOXES, paying().count());
    Layers::set_count(&mut layers, DEFENDED, arena.defended.iter().filter(|&&own| own).count());
}

/// Trails, and the newest packs at their true size. The rest are dots in the overlay.
fn draw_trails(
    ledger: Res<CashLedger>,
    packs: Query<(&PackState, &PackNumber, &Flight, Option<&PackVerdict>)>,
    mut batches: Batches,
) {
    if !ledger.is_changed() {
        return;
    }
    let (mut trails, mut cubes) = (MeshData::default(), MeshData::default());
    for (pack, _, flight, verdict) in packs.iter().filter(|(_, number, ..)| number.0 + TRAILED >= ledger.packs) {
        let colour = verdict.map_or(IN_FLIGHT, |own| colour_of(own.outcome));
        let (points, ink) = (flight.trail.iter().copied().chain([pack.position]), linear(colour, 0.85));
        points.clone().zip(points.skip(1)).take(120).for_each(|(from, to)| trails.line(from, to, ink));
        if pack.end.is_none() {
            let colour = if pack.launch.red { theme::RED } else { colour };
            cubes.cuboid(
                Aabb::centred(pack.position, HALF_SIZE),
                &Placement::IDENTITY,
                linear(colour, 1.0) * if pack.is_dimmed(0.5) { 0.1 } else { 1.0 },
            );
        }
    }
    batches.set(TRAILS, [(Look::overlay(), trails)]);
    batches.set(PACKS, [(Look::solid(), cubes)]);
}

fn paint(overlay: &Overlay, world: &mut World) {
    if !world.resource::<Layers>().is_shown(PACKS) {
        return;
    }
    let total = world.resource::<CashLedger>().packs;
    let (mut dots, mut labels) = (egui::Mesh::default(), Vec::new());
    let (mut packs, layers) =
        (world.query::<(&PackState, &PackNumber, Option<&PackVerdict>)>(), if total > EDGED { 1 } else { 2 });
    let squares = packs.iter(world).len() * layers;
    dots.reserve_vertices(squares * 4);
    dots.reserve_triangles(squares * 2);
    for (pack, number, verdict) in packs.iter(world) {
        let Some(at) = overlay.place(pack.position).filter(|_| !overlay.is_cut_away(pack.position - HALF_SIZE)) else {
            continue;
        };
        let colour = verdict.map_or(IN_FLIGHT, |own| colour_of(own.outcome));
        let (newest, size) = (number.0 + TRAILED >= total, overlay.lens.scale_at(pack.position) * 16.0);
        let is_hidden = LazyCell::new(|| overlay.is_hidden(pack.position));
        let shows_as_cube = newest && size > 9.0 && pack.end.is_none() && !*is_hidden;
        if pack.end != Some(End::Collected) && !shows_as_cube {
            let size = size.clamp(if total > TRAILED { 3.0 } else { 6.0 }, 9.0);
            // One under a roof would seem to lie on it.
            let dimmed = (total <= EDGED && *is_hidden)
                || pack.end == Some(End::Expired)
                || (pack.end.is_none() && pack.is_dimmed(0.5));
            let edge_and_dot = [(size + 2.0, egui::Color32::from_black_alpha(160)), (size, theme::paint(colour))];
            for &(size, colour) in &edge_and_dot[2 - layers..] {
                dots.add_colored_rect(
                    egui::Rect::from_center_size(at, egui::Vec2::splat(size)),
                    colour.gamma_multiply(if dimmed { 0.4 } else { 1.0 }),
                );
            }
        }
        let text =
            if pack.end == Some(End::Collected) { Some("Collected") } else { verdict.map(|own| own.outcome.label()) };
        labels.extend(
            text.filter(|_| number.0 + LABELLED >= total)
                .map(|text| (at, pack.position, format!("${} {text}", pack.launch.value), colour)),
        );
    }
    overlay.painter.add(dots);
    for (index, (at, point, text, colour)) in labels.iter().enumerate() {
        let crowded = labels[index + 1..]
            .iter()
            .any(|(other, ..)| (other.x - at.x).abs() < 130.0 && (other.y - at.y).abs() < 22.0);
        if !crowded {
            overlay.label(*point, 10.0 + overlay.lens.scale_at(*point).min(4.0) * 14.0, text, *colour);
        }
    }
    for defender in world.query::<&DefenderState>().iter(world) {
        overlay.ring(defender.feet + Vec3::Z * 4.0, defender.class.radius(), 1.5, theme::paint(theme::RED));
        overlay.path(&[defender.feet, defender.feet + Vec3::Z * EYE_HEIGHT], 3.0, theme::RED);
        overlay.badge(
            defender.feet + Vec3::Z * EYE_HEIGHT,
            if defender.class == DefenderClass::Scout { "S" } else { "D" },
            10.0,
            theme::RED,
        );
    }
}
