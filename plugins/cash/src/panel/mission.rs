//! A mission's forecast.

use crate::{CashArena, Spread};
use bevy::prelude::*;
use mapscope_cash::{
    VictimKind,
    mission::{Mission, WaveMoney},
};
use mapscope_core::{Jobs, Notices, SceneSeed};
use mapscope_viewer::{
    egui::{self, Ui},
    widgets::{self, hint},
};
use std::path::Path;

const FORECAST: &str = "Mission forecast";

/// The mission's name, each wave's money, and any warnings.
#[derive(Resource, Default)]
pub(super) struct Forecast(Option<(String, Vec<WaveMoney>, Vec<String>)>);

pub(super) fn forget(mut forecast: ResMut<Forecast>, mut jobs: ResMut<Jobs>) {
    forecast.0 = None;
    jobs.cancel(FORECAST);
}

pub(crate) fn open_mission(world: &mut World, path: &Path) {
    let (arena, seed, path) =
        (world.resource::<CashArena>().clone(), world.resource::<SceneSeed>().0, path.to_path_buf());
    let work = move |progress: &_| {
        let mission = Mission::open(&path, &*arena.map.content).map_err(|error| error.to_string())?;
        let sites = Spread::Walked
            .sites(&arena.map, VictimKind::Robot)
            .ok_or("this map has no nav; drop its .nav on the window")?;
        let waves = mission.forecast(&arena, &sites, 20_000, seed, progress).map_err(|error| error.to_string())?;
        Ok::<_, String>((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), waves, mission.warnings))
    };
    world.resource_mut::<Jobs>().start(FORECAST, work, |world, result| match result {
        Ok(mission) => {
            world.resource_mut::<Notices>().say(format!("{} is under Mission, in the Cash tab", mission.0));
            world.resource_mut::<Forecast>().0 = Some(mission);
        }
        Err(problem) => world.resource_mut::<Notices>().error(problem),
    });
}

pub(super) fn show(ui: &mut Ui, world: &mut World) {
    if !widgets::job(ui, world, FORECAST) && ui.button("Open a .pop…").clicked() {
        let ask =
            |dialog: widgets::FileDialog| dialog.add_filter("Missions", &["pop"]).pick_file().map(|path| vec![path]);
        widgets::ask_for(world, ask, |world, paths| open_mission(world, &paths[0]));
    }
    let Some((name, waves, warnings)) = &world.resource::<Forecast>().0 else { return };
    hint(ui, name);
    egui::Grid::new("waves").striped(true).show(ui, |ui| {
        ["Wave", "Dropped", "Paid by rule", "Lost"].into_iter().for_each(|title| _ = ui.weak(title));
        for wave in waves {
            ui.end_row();
            ui.label(wave.wave.to_string());
            [wave.dropped, wave.paid_by_rule, wave.lost]
                .into_iter()
                .for_each(|credits| _ = ui.label(format!("${credits:.0}")));
        }
    });
    warnings.iter().for_each(|warning| widgets::warning(ui, warning));
}
