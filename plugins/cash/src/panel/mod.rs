//! The Cash tab.

mod analysis;
mod mission;

pub(crate) use mission::open_mission;

use crate::{Cash, CashArena, CashCommand, CashLedger, Spread};
use bevy::prelude::*;
use mapscope_cash::{DefenderClass, RuleVersion, Rules, Victim, VictimKind};
use mapscope_core::{CurrentMap, FrameSystems, MapOpened, Playback, SceneSeed, Timeline};
use mapscope_map::Seed;
use mapscope_viewer::{
    ViewerApp,
    egui::{self, Ui},
    widgets::{self, choice, fact, fold, hint, section},
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) enum ClickAction {
    #[default]
    Kill,
    Place(DefenderClass),
    Inspect,
}

#[derive(Resource, Debug, Clone, Copy, Default)]
pub(crate) struct Controls {
    pub action: ClickAction,
    pub victim: Victim,
    pub everywhere: bool,
    /// The camera stays with the selected pack.
    pub follow: bool,
}

impl Controls {
    fn spread(&self) -> Spread {
        if self.everywhere { Spread::Everywhere } else { Spread::Walked }
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Controls>()
        .init_resource::<analysis::Results>()
        .init_resource::<mission::Forecast>()
        .add_overlay(analysis::number_spots)
        .add_systems(
            Update,
            (
                (analysis::outdate, mission::outdate).run_if(inputs_have_changed),
                (analysis::forget, mission::forget).run_if(resource_changed::<MapOpened>),
                analysis::draw_heat,
            )
                .chain()
                .in_set(FrameSystems::Draw),
        );
}

fn inputs_have_changed(
    map: Res<CurrentMap>,
    arena: Res<CashArena>,
    seed: Res<SceneSeed>,
    mut last: Local<(Rules, Seed)>,
) -> bool {
    let now = (arena.rules, seed.0);
    (std::mem::replace(&mut *last, now) != now) | map.is_changed()
}

pub(crate) fn show(ui: &mut Ui, world: &mut World) {
    ui.heading("Mann vs. Machine cash");
    if !world.resource::<Playback>().playing && world.track::<Cash>().is_running(world) {
        widgets::warning(ui, "Paused. Press P to let the packs fly, or the period key to move them on by one tick.");
    } else {
        hint(ui, "Click the map to kill a robot there. Click a pack for its story, and anything else with Shift.");
    }
    let map = world.resource::<CurrentMap>();
    if !map.world.level.has_geometry() {
        widgets::warning(ui, "There is no geometry for cash to land on. Drop the .bsp here.");
    } else if map.world.assets.missing_props > 0 {
        widgets::warning(ui, format!("{} solid props are left out: see the Map tab.", map.world.assets.missing_props));
    }
    let mut controls = *world.resource::<Controls>();
    section(ui, "Kill");
    victim(ui, &mut controls.victim);
    ui.horizontal(|ui| {
        for count in [100, 2000] {
            let count = if controls.victim.kind == VictimKind::Tank { count / 10 } else { count };
            if ui.button(format!("{count} at once")).on_hover_text("Spread over where they walk").clicked() {
                world.issue::<Cash>(CashCommand::Kill { victim: controls.victim, spread: controls.spread(), count });
                world.resource_mut::<Playback>().playing = true;
            }
        }
        ui.checkbox(&mut controls.everywhere, "Anywhere").on_hover_text("Over the whole nav, spawn rooms too");
    });
    section(ui, "Money");
    let money = world.resource::<CashLedger>().money;
    fact(ui, "Dropped", format!("${}, of which ${} still lies", money.dropped, money.in_play()));
    fact(ui, "Paid by the game", format!("${}", money.paid + money.paid_again));
    fact(ui, "Collected, lost", format!("${}, ${}", money.collected, money.lost));
    section(ui, "Whole map");
    analysis::show(ui, world, &controls);
    ui.add_space(4.0);
    fold(ui, "A defender", false, |ui| {
        let place = ClickAction::Place;
        hint(ui, "What a click does. Drag a defender to move him.");
        let actions = [
            (ClickAction::Kill, "Kill"),
            (place(DefenderClass::Scout), "Scout"),
            (place(DefenderClass::Other), "Other class"),
            (ClickAction::Inspect, "Inspect"),
        ];
        choice(ui, &mut controls.action, &actions);
        if ui.button("Remove the defender").clicked() {
            world.issue::<Cash>(CashCommand::Defender(None));
        }
    });
    fold(ui, "Rules", false, |ui| rules(ui, world));
    mission::show(ui, world);
    world.insert_resource(Controls { follow: world.resource::<Controls>().follow, ..controls });
}

fn victim(ui: &mut Ui, victim: &mut Victim) {
    ui.horizontal(|ui| {
        if choice(
            ui,
            &mut victim.kind,
            &[(VictimKind::Robot, "Robot"), (VictimKind::Giant, "Giant"), (VictimKind::Tank, "Tank")],
        ) {
            victim.value = None;
        }
    });
    ui.horizontal(|ui| {
        let mut value = victim.value();
        ui.add(egui::DragValue::new(&mut value).range(1..=Victim::MAX_VALUE).prefix("$"))
            .on_hover_text("What the kill is worth");
        victim.value = Some(value);
        ui.add_enabled_ui(victim.kind != VictimKind::Tank, |ui| {
            ui.checkbox(&mut victim.crouched, "Crouched");
            ui.checkbox(&mut victim.red, "Red cash").on_hover_text("A Sniper's kill: paid at once, and never judged");
        });
    });
}

fn rules(ui: &mut Ui, world: &mut World) {
    let before = world.resource::<CashArena>().rules;
    let mut rules = before;
    choice(ui, &mut rules.version, &RuleVersion::ALL.map(|version| (version, version.name())));
    hint(ui, rules.version.description());
    ui.horizontal(|ui| {
        let (mut forced, mut elasticity) = (rules.elasticity.is_some(), rules.elasticity.unwrap_or(0.25));
        ui.checkbox(&mut forced, "One elasticity").on_hover_text("In place of each surface's own");
        ui.add_enabled(forced, egui::DragValue::new(&mut elasticity).range(0.0..=0.9).speed(0.005));
        rules.elasticity = forced.then_some(elasticity);
    });
    widgets::row(ui, "Gravity, units/s²", |ui| {
        _ = ui.add(egui::DragValue::new(&mut rules.gravity).range(1.0..=4000.0))
    });
    widgets::row(ui, "Timer shift, ticks", |ui| {
        _ = ui.add(egui::DragValue::new(&mut rules.timer_shift).range(-6..=6).speed(0.05))
    })
    .on_hover_text("A shot runs on the shooter's clock, which may shift a pack's timers against its flight");
    if rules != before {
        widgets::issue_from::<Cash>(world, ui.ctx(), CashCommand::Rules(rules));
    }
}
