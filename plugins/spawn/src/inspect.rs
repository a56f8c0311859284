//! Why an SI did or did not spawn somewhere.

use crate::{SpawnDirector, WaveRecord, infected};
use bevy::prelude::*;
use mapscope_core::CurrentMap;
use mapscope_formats::setpos::setpos;
use mapscope_nav::AreaIndex;
use mapscope_nav_plugin::{area_facts, outline_area};
use mapscope_spawn::{Class, Explanation, Refusal, Settings, Spawn, bands::Band, filters::hull_at, score::Score};
use mapscope_viewer::{
    Inspect, Overlay,
    egui::{RichText, Ui},
    theme,
    widgets::{self, bar, fact, section},
};

fn explain(world: &mut World, area: AreaIndex, point: Vec3) -> Explanation {
    let infected = infected(world);
    world.resource::<SpawnDirector>().explain(area, point, &infected)
}

pub struct PlaceInspector {
    pub area: AreaIndex,
    pub point: Vec3,
}

impl Inspect for PlaceInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        let explanation = explain(world, self.area, self.point);
        let director = world.resource::<SpawnDirector>();
        let map = &director.ground().map;
        ui.strong(format!("Nav area {}", map.nav[self.area].id));
        let summary = explanation.summary(&map.world);
        ui.label(&summary);
        let then = world.resource::<WaveRecord>().inspected.get(&self.area).and_then(|own| own.verdict.err());
        if let Some(reason) = then.map(|own| own.describe(&map.world)).filter(|own| !summary.contains(own)) {
            widgets::hint(ui, format!("That is as things stand now. When this wave's search came here, {reason}."));
        }
        for (class, judged) in explanation.classes.iter().filter(|_| explanation.unlisted.is_none()) {
            match judged.map(|(band, inspection)| (band, inspection.verdict)) {
                Some((band, verdict @ (Ok(score) | Err(Refusal::Score(score))))) => {
                    let low = if verdict.is_ok() { "" } else { ", too low" };
                    let title = format!("{class}: scores {:.0} in band {}{low}", score.total, band.number);
                    widgets::fold_as(ui, class.name(), &title, |ui| {
                        score_terms(ui, &score, *class, director.settings())
                    });
                }
                Some((_, Err(refusal))) => {
                    _ = fact(ui, &class.to_string(), refusal.label())
                        .on_hover_text(widgets::sentence(&refusal.describe(&map.world)))
                }
                None => {
                    let ends = Band::from(*class, 0, director.settings()).map(|band| (band.lo, band.hi));
                    let (near, far) = ends.reduce(|first, last| (first.0, last.1)).unwrap_or_default();
                    fact(ui, &class.to_string(), format!("only at {near:.0}–{far:.0} units")).on_hover_text(format!(
                        "Of path, which is {:.0} units from here",
                        explanation.row.map_or(0.0, |row| row.distance)
                    ));
                }
            }
        }
        let mut wanted = None;
        for (index, name) in explanation.cvars().into_iter().enumerate() {
            if index == 0 {
                section(ui, "Cvars that bear on it");
            }
            wanted = wanted.or(ui.link(name).on_hover_text("Show it under Settings").clicked().then_some(name));
        }
        sight_facts(ui, &explanation, &map.world);
        section(ui, "Area");
        let owner = explanation.row.and_then(|row| director.team.get(row.owner)?.bucket);
        let beside = owner.map_or(String::new(), |bucket| format!(", and its owner's {bucket}"));
        fact(
            ui,
            "Bucket",
            director.ground().buckets[self.area].map_or("unknown".into(), |bucket| format!("{bucket}{beside}")),
        )
        .on_hover_text("Progress in whole per cent, after 2200 units are added to the flow");
        area_facts(ui, world, self.area);
        wanted.into_iter().for_each(|name| crate::panel::show_cvar(world, name));
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        let explanation = explain(world, self.area, self.point);
        let map = world.resource::<CurrentMap>();
        outline_area(overlay, &map.nav[self.area], theme::WHITE);
        overlay.path(&explanation.path, 2.5, theme::numbered(explanation.row.map_or(0, |row| row.owner.0)));
        for line in &explanation.sight_lines {
            let (end, colour) = line.blocked.map_or((line.ray.end, theme::ORANGE), |(stop, _)| (stop, theme::TEXT));
            overlay.line(line.ray.start, end, 1.0, theme::paint(colour));
            line.blocked.into_iter().for_each(|(stop, _)| overlay.dot(stop, 2.5, theme::TEXT));
        }
        let refusals = explanation.classes.iter().filter_map(|(_, judged)| judged.as_ref()?.1.verdict.err());
        let stuck_in = refusals
            .into_iter()
            .find_map(|refusal| if let Refusal::Stuck(obstacle) = refusal { Some(obstacle) } else { None });
        overlay.wire_box(hull_at(explanation.point), 1.5, if stuck_in.is_some() { theme::PINK } else { theme::WHITE });
        stuck_in
            .into_iter()
            .for_each(|obstacle| overlay.wire_box(map.world.collision.bounds_of(obstacle), 1.0, theme::PINK));
    }
}

fn sight_facts(ui: &mut Ui, explanation: &Explanation, world: &mapscope_world::World) {
    for (index, lines) in explanation.sight_lines.chunk_by(|a, b| a.client == b.client).enumerate() {
        if index == 0 {
            section(ui, "Sight lines");
        }
        let blockers: Option<Vec<_>> = lines.iter().map(|line| line.blocked).collect();
        let text = blockers.map_or("sees it".into(), |all| format!("blocked by {}", world.describe_obstacle(all[0].1)));
        fact(ui, &format!("Survivor {}", lines[0].client), text);
    }
}

fn score_terms(ui: &mut Ui, score: &Score, class: Class, settings: &Settings) {
    let terms = [
        (
            "Distance",
            score.distance,
            settings.distance_weights,
            format!("{:.0} units, where {:.0} is best", score.effective_distance, score.sweet_spot),
        ),
        (
            "Height",
            score.height,
            settings.height_weights,
            "Height over the owner's eye, and a drop near the team".into(),
        ),
        ("Flow", score.flow, settings.flow_weights, format!("{:+} buckets from the owner", score.buckets_ahead)),
        ("Dispersion", score.dispersion, settings.dispersion_weights, "Lower near other SI and recent spawns".into()),
    ];
    for (name, value, weights, help) in terms {
        bar(ui, &format!("{name}, weight {}", weights[class]), format!("{value:.0}"), value / 100.0, theme::SKY)
            .on_hover_text(help);
    }
    let bearing = score.bearing;
    let parts = [
        ("Their mean", 1.0 - score.tactical_share, score.quality, "The four terms, by their weights".into()),
        (
            "Tactical",
            score.tactical_share,
            score.tactical,
            format!("Rear {:.0}, flank {:.0}, edge {:.0}", bearing.rear, bearing.flank, bearing.edge),
        ),
    ];
    for (name, share, value, help) in parts {
        let help: String = help;
        bar(ui, &format!("{name}, × {share:.2}"), format!("{value:.0}"), value / 100.0, theme::GREEN)
            .on_hover_text(help);
    }
    let adjustments =
        [("High ground", score.high_bonus), ("Trailing", -score.trail_penalty), ("Low ground", -score.low_penalty)];
    adjustments
        .into_iter()
        .filter(|&(_, points)| points != 0.0)
        .for_each(|(name, points)| _ = fact(ui, name, format!("{points:+.1}")));
    fact(ui, "Total", format!("{:.1}", score.total));
}

pub(crate) struct SpawnInspector(pub Spawn);

impl SpawnInspector {
    fn place(&self) -> Option<PlaceInspector> {
        Some(PlaceInspector { area: self.0.area?, point: self.0.point })
    }
}

impl Inspect for SpawnInspector {
    fn panel(&self, ui: &mut Ui, world: &mut World) {
        let spawn = &self.0;
        ui.label(RichText::new(format!("{}, wave {}, tick {}", spawn.class, spawn.wave, spawn.tick.0)).strong());
        fact(ui, "Mode", spawn.mode.name());
        fact(ui, "Owner", format!("survivor {}", spawn.owner));
        if let (Some(band), Some(distance), Some(score)) = (spawn.band, spawn.path_distance, spawn.score) {
            fact(ui, "Path", format!("{distance:.0} units, in band {:.0}–{:.0}", band.lo, band.hi));
            widgets::hint(ui, "The best of its pool, in the nearest band that had a place.");
            score_terms(ui, &score, spawn.class, world.resource::<SpawnDirector>().settings());
        } else {
            widgets::hint(
                ui,
                "No band had a place, so the engine was asked for a random one (a stand-in). It has no score.",
            );
        }
        if let Some(live) = infected(world).iter().find(|own| own.spawn.number == spawn.number) {
            fact(ui, "Unseen and behind for", format!("{:.0} s", live.unseen.seconds));
        }
        widgets::copyable(ui, setpos(spawn.point));
        self.place().into_iter().for_each(|place| {
            sight_facts(ui, &explain(world, place.area, place.point), &world.resource::<CurrentMap>().world)
        });
    }

    fn overlay(&self, overlay: &Overlay, world: &mut World) {
        self.place().into_iter().for_each(|place| place.overlay(overlay, world));
    }
}
