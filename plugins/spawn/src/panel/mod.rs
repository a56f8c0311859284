//! The Spawns tab.

mod settings;
mod sweep;
mod team;

pub(crate) use settings::{open_cfg, show_cvar};

use crate::{
    SearchLog, SpawnCommand, SpawnDirector, Spawns,
    draw::{initial, reason_colour},
    next_candidate, next_wave,
};
use bevy::prelude::*;
use mapscope_core::{CurrentMap, FrameSystems, Playback, Timeline, Viewpoint};
use mapscope_spawn::{Class, Director, Rejections, clock::Phase};
use mapscope_viewer::{
    camera,
    egui::{self, Key, RichText, Ui},
    widgets::{self, fact, fold, hint, section},
};

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<settings::Controls>().init_resource::<sweep::Sweep>().add_systems(
        Update,
        (sweep::forget.run_if(resource_changed::<CurrentMap>), sweep::draw_heat).chain().in_set(FrameSystems::Draw),
    );
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    ui.heading("Special infected spawns");
    hint(ui, "The AnneHappy plugin's rules, not the stock Director's. Drag a survivor; click any floor to ask why.");
    let map = world.resource::<CurrentMap>();
    if map.kind == mapscope_map::MapKind::Sandbox {
        hint(ui, "Ctrl+drag builds and erases walls.");
    }
    if map.nav.is_empty() {
        return widgets::warning(ui, "This map has no nav, so nothing can spawn. Drop its .nav here.");
    } else if !map.world.level.has_geometry() {
        widgets::warning(ui, "Sight is estimated, since there is no geometry. Drop the .bsp here to trace it.");
    }
    section(ui, "Wave");
    steps(ui, world);
    let alive = crate::infected(world).len();
    counters(ui, world.resource::<SpawnDirector>(), alive);
    section(ui, "Team");
    team::show(ui, world);
    ui.add_space(4.0);
    fold(ui, "Refusals so far", false, |ui| rejection_bars(ui, &world.resource::<SpawnDirector>().totals.rejections));
    fold(ui, "Search for one class", false, |ui| one_class(ui, world));
    let is_called_for = std::mem::take(&mut world.resource_mut::<settings::Controls>().is_called_for);
    widgets::fold_on_call(ui, "Settings", is_called_for, |ui| settings::show(ui, world));
    fold(ui, "Sweep the route", false, |ui| sweep::show(ui, world));
    fold(ui, "Search log", false, |ui| log(ui, world.resource::<SearchLog>()));
    fold(ui, "What is a stand-in", false, |ui| {
        hint(ui, format!("Flow is {}.", world.resource::<CurrentMap>().flow.basis));
        hint(
            ui,
            "The engine's random point in an area, its own visibility test, its path finder and its fallback sampler are not public, \
             so each has a simple stand-in. So do SI movement and death, and how long a team waits out a held wave: \
             see the mapscope_ settings.",
        );
    });
}

fn look_at_team(world: &mut World) {
    let team = crate::survivors(world);
    if let Some(middle) = team.get(team.len() / 2) {
        camera::look_at(world, middle.position);
        world.resource_mut::<Viewpoint>().distance = 2600.0;
    }
}

fn steps(ui: &mut Ui, world: &mut World) {
    let steps: [(_, _, _, fn(&mut World)); 2] = [
        ("Next candidate", Key::C, "Inspect one more area (C)", next_candidate),
        ("Whole wave", Key::N, "Run until the wave is placed (N)", next_wave),
    ];
    ui.horizontal(|ui| {
        for (label, key, help, step) in steps {
            let pressed =
                !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(key) && input.modifiers.is_none());
            if ui.button(label).on_hover_text(help).clicked() || pressed {
                step(world);
            }
        }
        if ui.button("Look").on_hover_text("Bring the camera to the team").clicked() {
            look_at_team(world);
        }
    });
}

fn counters(ui: &mut Ui, director: &Director, alive: usize) {
    let phase = match director.clock.phase {
        Phase::Waiting if director.walking => "waiting for the team to set out".into(),
        Phase::Waiting => "not started".into(),
        Phase::Kill if director.has_work() => format!("placing, {} to go", director.pending()),
        Phase::Kill => "kill phase".into(),
        Phase::Countdown { ends } => format!("next in {:.0} s", ends.seconds_since(director.now).ceil()),
        Phase::Held { .. } => "held by anti-bait".into(),
    };
    let wave = format!("Wave {}{}", director.clock.wave, if director.breach { ", a breach" } else { "" });
    fact(ui, &wave, phase).on_hover_text(
        "A wave is placed, fought in the kill phase, and followed by a countdown. Anti-bait holds it back from a team \
         that stands waiting; a wave released on such a team is a breach, and leads with the control classes",
    );
    let queue: Vec<_> = director.queued().map(initial).collect();
    fact(ui, "Queue", if queue.is_empty() { "empty".into() } else { queue.join(" ") })
        .on_hover_text("The classes still to be placed");
    let search = director.search_state();
    let of_search = |text: &dyn Fn(mapscope_spawn::SearchState) -> String| search.map_or("–".into(), text);
    fact(
        ui,
        "Band",
        of_search(&|own| format!("{} {}, {:.0}–{:.0} units", own.class, own.band.number, own.band.lo, own.band.hi)),
    )
    .on_hover_text("The ring of path distance that is being searched, and for which class");
    fact(ui, "Inspected", of_search(&|own| format!("{} of {}", own.inspected, own.rows)));
    fact(ui, "Pool", of_search(&|own| format!("{} of {}", own.pool, director.settings().pool_size())))
        .on_hover_text("Places that have passed every filter. The best of them is taken");
    let totals = director.totals;
    fact(ui, "Spawned", format!("{}, {alive} alive", totals.spawned))
        .on_hover_text(format!("{} by the fallback, {} after a teleport", totals.by_fallback, totals.teleported));
}

fn rejection_bars(ui: &mut Ui, rejections: &Rejections) {
    let mut counts: Vec<_> = rejections.iter().filter(|&(_, count)| count > 0).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for &(counter, count) in &counts {
        widgets::bar(ui, counter.name(), count, count as f32 / rejections.total() as f32, reason_colour(counter));
    }
    if counts.is_empty() {
        hint(ui, "None yet.");
    }
}

fn one_class(ui: &mut Ui, world: &mut World) {
    let mut waves_run = world.resource::<SpawnDirector>().waves_run;
    if ui.checkbox(&mut waves_run, "Run waves too").on_hover_text("Off, SI come only when you ask for one").changed() {
        world.issue::<Spawns>(SpawnCommand::RunWaves(waves_run));
    }
    ui.horizontal_wrapped(|ui| {
        for class in Class::ALL {
            if ui.button(class.to_string()).clicked() {
                world.issue::<Spawns>(SpawnCommand::Request(class));
                // Paused, the search opens at its first row so that it can be stepped through.
                if !world.resource::<Playback>().playing {
                    next_candidate(world);
                }
            }
        }
    });
}

fn log(ui: &mut Ui, SearchLog(lines): &SearchLog) {
    if ui.button("Copy all").clicked() {
        ui.ctx().copy_text(lines.iter().map(|line| format!("{line}\n")).collect());
    }
    egui::ScrollArea::vertical().min_scrolled_height(240.0).max_height(240.0).stick_to_bottom(true).show(ui, |ui| {
        lines.iter().rev().take(60).rev().for_each(|line| _ = ui.label(RichText::new(line).monospace().size(10.5)));
    });
}
