//! The arguments that every command takes, and opening what they name.

use super::{Report, with_progress};
use crate::app;
use anyhow::{Error, Result, ensure};
use bevy::prelude::*;
use mapscope_core::{
    CurrentMap, Overrides,
    scenario::{Scenario, is_scenario},
};
use mapscope_formats::setpos::SetPos;
use mapscope_map::{GameFolder, Map, OpenError, OpenOptions, Progress, Seed, has_extension};
use std::path::PathBuf;

#[derive(clap::Args, Clone, Default)]
pub struct Common {
    /// A map, nav, lump patch, server export, archive, folder or scenario; with none, the demo map
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,
    /// Which map to open, where the files hold several
    #[arg(long, value_name = "NAME", help_heading = "Opening")]
    pub map: Option<String>,
    /// The game's folder, for props and surfaces [default: found through Steam]
    #[arg(long, value_name = "DIR", help_heading = "Opening")]
    pub game: Option<PathBuf>,
    /// Do not look for an installed game
    #[arg(long, conflicts_with = "game", help_heading = "Opening")]
    pub no_game: bool,
    /// A server's Stripper folder
    #[arg(long, value_name = "DIR", help_heading = "Opening")]
    pub stripper: Option<PathBuf>,
    /// Props do not collide
    #[arg(long, help_heading = "Opening")]
    pub no_props: bool,
    /// Where the route starts [default: from the map]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = "Opening")]
    pub start: Option<SetPos>,
    /// Where the route ends [default: from the map]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, help_heading = "Opening")]
    pub goal: Option<SetPos>,
    /// Print one JSON object and nothing else
    #[arg(long, help_heading = "Running")]
    pub json: bool,
    /// Decides every random draw [default: 1]
    #[arg(long, value_name = "N", help_heading = "Running")]
    pub seed: Option<u64>,
    /// How many threads to use [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024), help_heading = "Running")]
    pub threads: Option<u16>,
}

pub struct Opened {
    pub map: Map,
    pub seed: Seed,
    /// A scenario's scene, played to its saved tick.
    pub scene: Option<App>,
}

impl Common {
    pub fn overrides(&self) -> Overrides {
        let game = self.game.clone().map(GameFolder::At).or(self.no_game.then_some(GameFolder::None));
        Overrides {
            options: OpenOptions {
                map: self.map.clone(),
                game: game.unwrap_or_default(),
                stripper: self.stripper.clone(),
                no_props: self.no_props,
            },
            seed: self.seed.map(Seed),
            start: self.start.map(|own| own.position),
            goal: self.goal.map(|own| own.position),
        }
    }

    /// Takes the files with an extension out of [`Self::files`], for a command that reads those itself.
    pub fn take_files(&mut self, extension: &str) -> Vec<PathBuf> {
        self.files.extract_if(.., |path| has_extension(path, &[extension])).collect()
    }

    pub fn use_threads(&self) {
        // This fails only if the pool has been set up already, by an earlier call.
        _ = rayon::ThreadPoolBuilder::new().num_threads(self.threads.unwrap_or(0).into()).build_global();
    }

    /// Opens the map, and says on standard error what its results rest on.
    pub fn open(&self) -> Result<Opened> {
        let opened = self.open_quietly()?;
        opened.map.caveats().iter().for_each(|caveat| eprintln!("warning: {caveat}"));
        Ok(opened)
    }

    pub fn open_quietly(&self) -> Result<Opened> {
        with_progress(|progress| self.open_with(progress))
    }

    pub fn open_with(&self, progress: &Progress) -> Result<Opened> {
        self.use_threads();
        let (scenarios, files): (Vec<_>, Vec<_>) = self.files.iter().cloned().partition(|path| is_scenario(path));
        ensure!(
            scenarios.len() <= 1,
            "{} and {} are both scenarios; give one at a time",
            scenarios[0].display(),
            scenarios[1].display()
        );
        let scenario = scenarios.first().map(|path| Scenario::read(path)).transpose()?;
        let saved = scenario.clone().unwrap_or_default();
        let source = saved.source(files).map_err(|problem| OpenError::new(scenarios[0].display(), problem))?;
        let overrides = self.overrides();
        let mut map = source.open(&overrides.options.clone().over(saved.options), progress)?;

        let mut scene = None;
        if let Some(scenario) = scenario {
            let app = scene.insert(app::windowless(map.clone(), &app::ALL));
            scenario
                .restore(app.world_mut(), map)
                .map_err(|problem| OpenError::new(scenarios[0].display(), problem))?;
            map = app.world().resource::<CurrentMap>().0.clone();
        }
        let mut edits = map.edits.clone();
        overrides.edits(&map).map_err(Error::msg)?.iter().for_each(|edit| edits.apply(edit));
        if edits != map.edits {
            map = map.with_edits(edits);
        }
        Ok(Opened { map, seed: overrides.seed.unwrap_or(saved.seed), scene })
    }

    pub fn report(&self, json: serde_json::Value, text: impl ToString) -> Report {
        Report::new(self.json, json, text)
    }
}
