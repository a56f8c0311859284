//! One pack's story.

use crate::replay;
use crate::{Flight, PackNumber, PackState, PackVerdict, draw::colour_of, panel::Controls};
use bevy::prelude::*;
use mapscope_cash::{EYE_HEIGHT, End, HALF_SIZE, Judgement, NavMiss, Pack, Verdict};
use mapscope_core::{CurrentMap, Playback, Viewpoint};
use mapscope_formats::setpos::setpos;
use mapscope_map_plugin::EntityInspector;
use mapscope_nav_plugin::outline_area;
use mapscope_viewer::{
    Inspect, Overlay, Selection,
    egui::{RichText, Ui},
    theme,
    widgets::{self, fact},
};
use mapscope_world::Aabb;

pub(crate) struct PackInspector(pub PackNumber);

impl PackInspector {
    fn find(&self, world: &mut World) -> Option<(Pack, Flight, Option<Verdict>)> {
        let mut packs = world.query::<(&PackNumber, &PackState, &Flight, Option<&PackVerdict>)>();
        packs
            .iter(world)
            .find(|(number, ..)| **number == self.0)
            .map(|(_, pack, flight, verdict)| (pack.0, flight.clone(), verdict.map(|own| own.0)))
    }
}

impl Inspect for PackInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        let Some((pack, flight, verdict)) = self.find(world) else {
            widgets::hint(ui, "This pack is not in the scene at this tick.");
            return;
        };
        let map = world.resource::<CurrentMap>().0.clone();
        let state = match pack.end {
            Some(End::Collected) => "collected",
            Some(End::Expired) => "expired",
            Some(End::Paid) => "paid",
            None if pack.claimed.is_some() => "claimed by the Scout",
            None if pack.frozen => "frozen",
            None if pack.grounded => "at rest",
            None if pack.wet => "sinking",
            None => "in flight",
        };
        ui.strong(format!("{}${} pack, {state}", if pack.launch.red { "Red " } else { "" }, pack.launch.value));
        if let Some(verdict) = verdict {
            ui.colored_label(theme::paint(colour_of(verdict.outcome)), verdict.outcome.label());
            ui.label(verdict.explain(&map));
            if let Some(Judgement::InTrigger { entity, .. }) = verdict.judgement
                && ui.link("Inspect that entity").clicked()
            {
                world.insert_resource(Selection::of(EntityInspector(entity)));
            }
        }
        fact(ui, "Age", format!("{} ticks", pack.age));
        fact(ui, "Velocity", format!("{:.0} {:.0} {:.0}", pack.velocity.x, pack.velocity.y, pack.velocity.z));
        widgets::copyable(ui, setpos(pack.position));
        ui.horizontal(|ui| {
            if ui.button("Replay slowly").clicked() {
                replay(world, pack.launch);
                world.resource_mut::<Playback>().speed = 0.1;
                world.resource_mut::<Controls>().follow = true;
            }
            ui.checkbox(&mut world.resource_mut::<Controls>().follow, "Follow");
        });
        if world.resource::<Controls>().follow && pack.velocity != Vec3::ZERO && pack.end.is_none() {
            let mut view = world.resource_mut::<Viewpoint>();
            (view.focus, view.distance) = (pack.position, view.distance.min(700.0));
        }
        for (number, impact) in (1..).zip(&flight.impacts).take(24) {
            let (surface, normal) = (map.world.assets.surface(impact.hit.surface), impact.hit.normal);
            ui.label(RichText::new(format!(
                "{number}. Tick {}: {:.0} → {:.0} units/s",
                impact.age, impact.speed_before, impact.speed_after
            )));
            let guess = if surface.guessed { " (by name)" } else { "" };
            let text = format!(
                "{}{guess}, elasticity {}, normal {:.2} {:.2} {:.2}",
                surface.property, impact.elasticity, normal.x, normal.y, normal.z
            );
            widgets::hint(ui, text).on_hover_text(&surface.source);
        }
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let Some((pack, flight, verdict)) = self.find(world) else { return };
        overlay.path(
            &[&flight.trail[..], &[pack.position]].concat(),
            2.0,
            verdict.map_or(theme::WHITE, |own| colour_of(own.outcome)),
        );
        overlay.wire_box(Aabb::centred(pack.position, HALF_SIZE), 1.0, theme::WHITE);
        flight
            .impacts
            .iter()
            .for_each(|own| overlay.path(&[own.position, own.position + own.hit.normal * 28.0], 1.5, theme::SKY));
        let nav = world.resource::<CurrentMap>().nav.clone();
        match verdict.and_then(|own| own.judgement) {
            Some(Judgement::InTrigger { entity, .. }) => EntityInspector(entity).overlay(overlay, world),
            Some(Judgement::NoNav(miss)) => {
                let missed = match miss {
                    NavMiss::Sunk(area, _) | NavMiss::Stranded(area, _) => Some(area),
                    NavMiss::OffMesh => nav.nearest(pack.position, 600.0),
                };
                for area in missed.into_iter().map(|area| &nav[area]) {
                    outline_area(overlay, area, theme::SKY);
                    overlay.path(&[pack.position, area.surface_point(pack.position.truncate())], 1.5, theme::ORANGE);
                }
            }
            _ => {
                let from = verdict
                    .and_then(|own| own.collect_from)
                    .filter(|feet| feet.distance(pack.position) > 40.0 && pack.end.is_none());
                from.into_iter().for_each(|feet| {
                    overlay.path(&[feet, feet + Vec3::Z * EYE_HEIGHT, pack.position], 1.0, theme::TEXT)
                });
            }
        }
    }
}
