//! A mission's forecast.

use crate::{Cash, CashArena, Spread};
use bevy::prelude::*;
use mapscope_cash::{
    VictimKind,
    mission::{Mission, WaveMoney},
};
use mapscope_core::{Jobs, Layers, Notices, SceneSeed, Subsystem};
use mapscope_viewer::{
    egui::{self, Ui},
    widgets::{self, hint},
};
use std::path::{Path, PathBuf};

const FORECAST: &str = "Mission forecast";

#[derive(Resource, Default)]
pub(super) struct Forecast {
    mission: Option<PathBuf>,
    is_outdated: bool,
    /// The fold is to open and come into view.
    is_called_for: bool,
    /// Each wave's money, and any warnings.
    result: Option<(Vec<WaveMoney>, Vec<String>)>,
}

pub(super) fn forget(mut forecast: ResMut<Forecast>) {
    // A mission that was named together with the map has been asked for already.
    if !forecast.is_called_for {
        forecast.mission = None;
    }
}

/// It is made again when it is next shown.
pub(super) fn outdate(mut forecast: ResMut<Forecast>, mut jobs: ResMut<Jobs>) {
    (forecast.result, forecast.is_outdated) = (None, true);
    jobs.cancel(FORECAST);
}

pub(crate) fn open_mission(world: &mut World, path: &Path) {
    world.insert_resource(Forecast {
        mission: Some(path.into()),
        is_outdated: true,
        is_called_for: true,
        result: None,
    });
    world.resource_mut::<Layers>().tool = Cash::NAME;
}

fn start(world: &mut World, path: PathBuf) {
    let (arena, seed) = (world.resource::<CashArena>().clone(), world.resource::<SceneSeed>().0);
    let work = move |progress: &_| {
        let mission = Mission::open(&path, &*arena.map.content).map_err(|error| error.to_string())?;
        let sites = Spread::Walked
            .sites(&arena.map, VictimKind::Robot)
            .ok_or("this map has no nav; drop its .nav on the window")?;
        let waves = mission.forecast(&arena, &sites, 20_000, seed, progress).map_err(|error| error.to_string())?;
        Ok::<_, String>((waves, mission.warnings))
    };
    world.resource_mut::<Jobs>().start(FORECAST, work, |world, result| match result {
        Ok(result) => world.resource_mut::<Forecast>().result = Some(result),
        Err(problem) => {
            world.insert_resource(Forecast::default());
            world.resource_mut::<Notices>().error(problem);
        }
    });
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    let forecast = world.resource_mut::<Forecast>().into_inner();
    // Only once the table is there can it be scrolled to.
    let is_called_for = forecast.result.is_some() && std::mem::take(&mut forecast.is_called_for);
    if let Some(path) = forecast.mission.clone().filter(|_| std::mem::take(&mut forecast.is_outdated)) {
        start(world, path);
    }
    widgets::fold_on_call(ui, "Mission", is_called_for, |ui| table(ui, world));
}

fn table(ui: &mut Ui, world: &mut World) {
    if !widgets::job(ui, world, FORECAST) && ui.button("Open a .pop…").clicked() {
        let ask =
            |dialog: widgets::FileDialog| dialog.add_filter("Missions", &["pop"]).pick_file().map(|path| vec![path]);
        widgets::ask_for(world, ask, |world, paths| open_mission(world, &paths[0]));
    }
    let Forecast { mission: Some(path), result: Some((waves, warnings)), .. } = world.resource() else { return };
    hint(ui, path.file_name().unwrap_or_default().to_string_lossy());
    let columns = |wave: &WaveMoney| [wave.dropped, wave.paid_by_rule, wave.lost];
    let sums = [0, 1, 2].map(|column| waves.iter().map(|wave| columns(wave)[column]).sum());
    egui::Grid::new("waves").striped(true).spacing([14.0, 4.0]).show(ui, |ui| {
        ["Wave", "Dropped", "Paid by rule", "Lost"].into_iter().for_each(|title| _ = ui.weak(title));
        for (name, credits) in
            waves.iter().map(|wave| (wave.wave.to_string(), columns(wave))).chain([("All".into(), sums)])
        {
            ui.end_row();
            ui.label(name);
            credits.into_iter().for_each(|credits| _ = ui.label(format!("${credits:.0}")));
        }
    });
    warnings.iter().for_each(|warning| widgets::warning(ui, warning));
}
