//! The whole-map analysis.

use super::Controls;
use crate::{
    CashArena, Spread,
    draw::{BY_DEATH, BY_REST, colour_of},
    replay,
};
use bevy::prelude::*;
use mapscope_cash::{
    NavMiss, Outcome, Support, Victim, VictimKind,
    analysis::{Analysis, CELL_SIZE, Plan, Spot, Tally},
};
use mapscope_core::{CurrentMap, Jobs, Layers, Notices, SceneSeed};
use mapscope_formats::setpos::setpos;
use mapscope_nav_plugin::area_mesh;
use mapscope_viewer::{
    Batches, Look, MeshData, Overlay, camera,
    egui::{Button, Ui},
    linear, theme,
    widgets::{self, fact, hint},
};

use mapscope_world::{Aabb, Placement};

const ANALYSIS: &str = "Cash analysis";
const PACKS: u64 = 200_000;

const MOST_SPOTS: usize = 12;

#[derive(Resource, Default)]
pub(super) struct Results {
    /// What the user last asked to have analysed on this map.
    asked: Option<(Victim, Spread)>,
    is_outdated: bool,
    analysis: Option<(Analysis, Vec<Spot>, &'static str)>,
    /// From before the map, the rules or the seed last changed.
    earlier: Option<Tally>,
    chosen: Option<usize>,
}

pub(super) fn forget(mut results: ResMut<Results>, mut jobs: ResMut<Jobs>) {
    *results = Results::default();
    jobs.cancel(ANALYSIS);
}

/// It is run again when the panel is next shown.
pub(super) fn outdate(mut results: ResMut<Results>, mut jobs: ResMut<Jobs>) {
    let earlier = results.analysis.take().map(|(analysis, ..)| analysis.packs).or(results.earlier);
    *results = Results { asked: results.asked, is_outdated: true, earlier, ..default() };
    jobs.cancel(ANALYSIS);
}

pub(super) fn number_spots(overlay: &Overlay, world: &mut World) {
    let results = world.resource::<Results>();
    let Some((_, spots, _)) = results.analysis.as_ref().filter(|_| world.resource::<Layers>().is_shown(BY_REST)) else {
        return;
    };
    for (index, Spot { example, .. }) in spots.iter().enumerate().take(MOST_SPOTS).rev() {
        // The chosen one has its pack and that pack's label.
        if results.chosen != Some(index) {
            overlay.badge(example.place() + Vec3::Z * 72.0, index + 1, 9.0, colour_of(example.outcome));
        }
    }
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
        let foot = ((cell.as_vec3() + 0.5) * CELL_SIZE).with_z(spot.example.place().z - 8.0);
        let half = Vec2::splat(CELL_SIZE * (0.1 + 0.3 * heat)).extend(2.0 + 30.0 * heat * heat);
        let column = Aabb::centred(foot + Vec3::Z * half.z, half);
        mesh.cuboid(column, &Placement::IDENTITY, linear(colour_of(spot.example.outcome), 1.0));
    }
    batches.set(BY_REST, [(Look::solid(), mesh)]);
    Layers::set_count(&mut layers, BY_DEATH, map.nav.indices().filter_map(astray).count());
    Layers::set_count(&mut layers, BY_REST, cells().count());
}

fn kills_for(victim: Victim) -> u64 {
    if victim.kind == VictimKind::Tank { PACKS / 16 } else { PACKS }
}

fn start(world: &mut World, victim: Victim, spread: Spread) {
    let arena = world.resource::<CashArena>().clone();
    let Some(sites) = spread.sites(&arena.map, victim.kind) else {
        return world
            .resource_mut::<Notices>()
            .error("this map has no nav to spread kills over; drop its .nav on the window");
    };
    let plan = Plan { sites, victim, velocity: None, kills: kills_for(victim), seed: world.resource::<SceneSeed>().0 };
    let work = move |progress: &_| {
        plan.run(&arena, progress, |_| ()).ok().map(|own| (own.hot_spots(), own, plan.sites.description))
    };
    world.resource_mut::<Jobs>().start(ANALYSIS, work, |world, result| {
        world.resource_mut::<Results>().analysis = result.map(|(spots, analysis, place)| (analysis, spots, place));
    });
}

pub(super) fn show(ui: &mut Ui, world: &mut World, controls: &Controls) {
    let kills = kills_for(controls.victim);
    if !widgets::job(ui, world, ANALYSIS)
        && ui.button(format!("Analyse {},{:03} kills", kills / 1000, kills % 1000)).clicked()
    {
        world.insert_resource(Results {
            asked: Some((controls.victim, controls.spread())),
            is_outdated: true,
            ..default()
        });
    }
    if let Results { asked: Some((victim, spread)), is_outdated: true, .. } = *world.resource() {
        world.resource_mut::<Results>().is_outdated = false;
        start(world, victim, spread);
    }
    // While it is run again it keeps its room, so that what is below stays under the pointer.
    let (id, is_running) = (ui.id().with("results"), world.resource::<Jobs>().progress_of(ANALYSIS).is_some());
    let kept = ui.data(|data| data.get_temp(id)).filter(|_| is_running).unwrap_or(0.0);
    let height = ui
        .scope(|ui| {
            ui.set_min_height(kept);
            results(ui, world);
        })
        .response
        .rect
        .height();
    ui.data_mut(|data| data.insert_temp(id, height));
}

fn results(ui: &mut Ui, world: &mut World) {
    let Results { analysis: Some((analysis, spots, place)), earlier, chosen, .. } = world.resource() else { return };
    hint(ui, format!("Kills {place}, with 95 % intervals."));
    for outcome in
        Outcome::ALL.into_iter().filter(|&own| analysis.packs.of(own) + earlier.map_or(0, |tally| tally.of(own)) > 0)
    {
        let share = analysis.packs.share(|own| own == outcome);
        let [low, high] = analysis.interval(share);
        let moved = earlier.filter(|own| !(low..=high).contains(&own.share(|own| own == outcome)));
        let was = moved.map_or(String::new(), |own| format!(", was {}", own.percent_text(own.of(outcome))));
        widgets::bar(
            ui,
            &format!("{}{was}", outcome.label()),
            format!("{:.2} ± {:.2} %", 100.0 * share, 50.0 * (high - low)),
            share as f32,
            colour_of(outcome),
        );
    }
    widgets::fold(ui, "Causes", false, |ui| causes(ui, analysis, world.resource::<CurrentMap>()));
    let mut clicked = None;
    widgets::fold(ui, "Hot spots", true, |ui| {
        for (index, Spot { packs, example }) in spots.iter().enumerate().take(MOST_SPOTS) {
            ui.horizontal(|ui| {
                widgets::chip(ui, colour_of(example.outcome));
                let text =
                    format!("{}.  {}  {}", index + 1, analysis.packs.percent_text(*packs), example.outcome.label());
                let help = format!("{}\nClick to go there and replay a drop", setpos(example.place()));
                if ui.add(Button::selectable(*chosen == Some(index), text).small()).on_hover_text(help).clicked() {
                    clicked = Some((index, *example));
                }
            });
        }
    });
    if let Some((index, example)) = clicked {
        // The heat has not changed.
        world.resource_mut::<Results>().bypass_change_detection().chosen = Some(index);
        camera::look_at(world, example.place());
        replay(world, example.launch);
    }
}

fn causes(ui: &mut Ui, analysis: &Analysis, map: &CurrentMap) {
    let misses = NavMiss::NAMES.iter().map(|name| name.replace('_', " ")).zip(analysis.nav_misses);
    let supports =
        Support::ALL.iter().zip(analysis.by_support).map(|(own, tally)| (own.name().into(), tally.of(Outcome::NoNav)));
    let triggers = analysis.by_trigger.iter().map(|(&entity, &(count, _))| {
        let entity = map.world.entity(entity);
        (entity.name().unwrap_or(entity.class()).into(), count)
    });
    let groups: [(_, Vec<(String, u64)>); 3] = [
        ("No nav, by reason", misses.collect()),
        ("No nav, by what it rests on", supports.collect()),
        ("In a box, by entity", triggers.collect()),
    ];
    for (title, lines) in groups.iter().filter(|(_, lines)| lines.iter().any(|line| line.1 > 0)) {
        ui.label(*title);
        lines
            .iter()
            .filter(|line| line.1 > 0)
            .for_each(|(name, count)| _ = fact(ui, name, analysis.packs.percent_text(*count)));
    }
}
