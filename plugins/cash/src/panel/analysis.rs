//! The whole-map analysis.

use super::Controls;
use crate::{
    CashArena,
    draw::{BY_DEATH, BY_REST, colour_of},
    replay,
};
use bevy::prelude::*;
use mapscope_cash::{
    NavMiss, Outcome, Support, VictimKind,
    analysis::{Analysis, CELL_SIZE, Plan, Spot},
};
use mapscope_core::{CurrentMap, Jobs, Layers, Notices, SceneSeed};
use mapscope_formats::setpos::setpos;
use mapscope_nav_plugin::area_mesh;
use mapscope_viewer::{
    Batches, Look, MeshData, camera,
    egui::Ui,
    linear, theme,
    widgets::{self, fact, hint},
};

const ANALYSIS: &str = "Cash analysis";
const PACKS: u64 = 200_000;

#[derive(Resource, Default)]
pub(super) struct Results {
    analysis: Option<(Analysis, Vec<Spot>, &'static str)>,
}

pub(super) fn forget(mut results: ResMut<Results>, mut jobs: ResMut<Jobs>) {
    *results = Results::default();
    jobs.cancel(ANALYSIS);
}

pub(super) fn draw_heat(results: Res<Results>, map: Res<CurrentMap>, mut layers: ResMut<Layers>, mut batches: Batches) {
    if !results.is_changed() {
        return;
    }
    let analysis = results.analysis.as_ref().map(|(analysis, ..)| analysis);
    let astray = |area| {
        Some(&analysis?.by_place_of_death[area])
            .filter(|own| own.total() > 0)
            .map(|own| own.share(|own| own != Outcome::Collectable))
    };
    batches.set(
        BY_DEATH,
        area_mesh(&map.nav, 5.0, |area, _| Some(linear(theme::sample(theme::HEAT, astray(area)? as f32), 0.85))),
    );
    let cells = || analysis.into_iter().flat_map(|own| &own.by_place_of_rest);
    let (most, mut mesh) = (cells().map(|(_, spot)| spot.packs).max().unwrap_or(1), MeshData::default());
    for ((cell, _), spot) in cells() {
        let heat = (spot.packs as f32 / most as f32).sqrt();
        let centre = ((cell.as_vec3() + 0.5) * CELL_SIZE).with_z(spot.example.place().z - 4.0);
        let half = Vec2::splat(CELL_SIZE * (0.2 + 0.28 * heat)).extend(3.0);
        mesh.cuboid(
            mapscope_world::Aabb::centred(centre, half),
            &mapscope_world::Placement::IDENTITY,
            linear(theme::sample(theme::HEAT, 0.12 + 0.88 * heat), 1.0),
        );
    }
    batches.set(BY_REST, [(Look::default(), mesh)]);
    Layers::set_count(&mut layers, BY_DEATH, map.nav.indices().filter_map(astray).count());
    Layers::set_count(&mut layers, BY_REST, cells().count());
}

pub(super) fn show(ui: &mut Ui, world: &mut World, controls: &Controls) {
    let kills = if controls.victim.kind == VictimKind::Tank { PACKS / 16 } else { PACKS };
    if !widgets::job(ui, world, ANALYSIS)
        && ui.button(format!("Analyse {},{:03} kills", kills / 1000, kills % 1000)).clicked()
    {
        let arena = world.resource::<CashArena>().clone();
        let Some(sites) = controls.spread().sites(&arena.map, controls.victim.kind) else {
            return world
                .resource_mut::<Notices>()
                .error("this map has no nav to spread kills over; drop its .nav on the window");
        };
        let plan =
            Plan { sites, victim: controls.victim, velocity: None, kills, seed: world.resource::<SceneSeed>().0 };
        let work = move |progress: &_| {
            plan.run(&arena, progress, |_| ()).ok().map(|own| (own.hot_spots(), own, plan.sites.description))
        };
        world.resource_mut::<Jobs>().start(ANALYSIS, work, |world, result| {
            world.resource_mut::<Results>().analysis = result.map(|(spots, analysis, place)| (analysis, spots, place));
        });
    }
    let Some((analysis, spots, place)) = &world.resource::<Results>().analysis else { return };
    hint(ui, format!("Kills {place}, with 95 % intervals."));
    for outcome in Outcome::ALL.into_iter().filter(|&own| analysis.packs.of(own) > 0) {
        let share = analysis.packs.share(|own| own == outcome);
        let [low, high] = analysis.interval(share);
        widgets::bar(
            ui,
            outcome.label(),
            format!("{:.2} ± {:.2} %", 100.0 * share, 50.0 * (high - low)),
            share as f32,
            colour_of(outcome),
        );
    }
    widgets::fold(ui, "Causes", false, |ui| causes(ui, analysis, world.resource::<CurrentMap>()));
    let mut chosen = None;
    widgets::fold(ui, "Hot spots", true, |ui| {
        for spot in spots.iter().take(12) {
            ui.horizontal(|ui| {
                widgets::chip(ui, colour_of(spot.example.outcome));
                let text = format!("{}  {}", analysis.packs.percent_text(spot.packs), spot.example.outcome.label());
                if ui
                    .link(text)
                    .on_hover_text(format!("{}\nClick to go there and replay a drop", setpos(spot.example.place())))
                    .clicked()
                {
                    chosen = Some(spot.example);
                }
            });
        }
    });
    if let Some(example) = chosen {
        camera::look_at(world, example.place());
        replay(world, example.launch);
    }
}

fn causes(ui: &mut Ui, analysis: &Analysis, map: &CurrentMap) {
    let mut line = |name: String, count: u64| {
        if count > 0 {
            fact(ui, &name, analysis.packs.percent_text(count));
        }
    };
    NavMiss::NAMES
        .iter()
        .zip(analysis.nav_misses)
        .for_each(|(name, count)| line(format!("No nav: {}", name.replace('_', " ")), count));
    for (support, tally) in Support::ALL.into_iter().zip(analysis.by_support) {
        line(format!("No nav, on {}", support.name()), tally.of(Outcome::NoNav));
    }
    for (&entity, &(count, _)) in &analysis.by_trigger {
        let entity = map.world.entity(entity);
        line(format!("In {}", entity.name().unwrap_or(entity.class())), count);
    }
}
