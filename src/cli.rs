use crate::{
    app,
    commands::{self, Common},
    window::{self, Surface},
};
use anyhow::Result;
use bevy::prelude::*;
use clap::{Parser, Subcommand};

use mapscope_map::{Map, has_extension};
use std::process::ExitCode;

/// Opens a Source-engine map and plays the game's hidden rules on it. Without a command it opens the window.
#[derive(Parser)]
#[command(name = "mapscope", version, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

#[derive(Subcommand)]
enum Command {
    /// What was found in a map's files, and what was skipped
    Info(commands::info::Arguments),
    /// Flow, and path distances to survivors
    Nav(commands::nav::Arguments),
    /// Where special infected spawn, by the AnneHappy plugin's rules
    Spawn(commands::spawn::Arguments),
    /// Where Mann vs. Machine cash lands, and where it vanishes
    Cash(commands::cash::Arguments),
    /// How much of a world a camera has seen
    Coverage(commands::coverage::Arguments),
    /// Compares estimated poses with true ones, and fits the controls and the error table
    Calibrate(commands::calibrate::Arguments),
    /// Makes a recording with known poses from the walker's route, for trying out estimates
    Rehearse(commands::rehearse::Arguments),
    /// Checks maps for faults; exits with 1 on errors, or with --baseline when a map got worse
    Audit(commands::audit::Arguments),
    /// Draws a map or a scenario to a PNG file
    Shot(commands::shot::Arguments),
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        use commands::*;
        let report = match self.command {
            Some(Command::Info(arguments)) => info::run(arguments),
            Some(Command::Nav(arguments)) => nav::run(arguments),
            Some(Command::Spawn(arguments)) => spawn::run(arguments),
            Some(Command::Cash(arguments)) => cash::run(arguments),
            Some(Command::Coverage(arguments)) => coverage::run(arguments),
            Some(Command::Calibrate(arguments)) => calibrate::run(arguments),
            Some(Command::Rehearse(arguments)) => rehearse::run(arguments),
            Some(Command::Audit(arguments)) => audit::run(arguments),
            Some(Command::Shot(arguments)) => shot::run(arguments),
            None => return open_window(self.common),
        };
        report?.print()
    }
}

fn open_window(common: Common) -> Result<ExitCode> {
    let names_a_map = !common.files.iter().all(|path| has_extension(path, &["cfg", "pop"]));
    let first = if names_a_map {
        // Whatever is opened next takes its options from the open map, even if these files fail.
        let mut stand_in = Map::none();
        stand_in.options = common.overrides().options;
        stand_in
    } else {
        Common { files: Vec::new(), ..common.clone() }.open()?.map
    };
    let surface = Surface::Window { size: UVec2::new(1280, 720), user_folder: window::user_folder() };
    let mut app = match window::build(first, &app::ALL, surface) {
        Ok(app) => app,
        Err(reason) => {
            eprintln!("mapscope: {reason}, so here is the audit in place of the window");
            return commands::audit::run(common.into())?.print();
        }
    };
    let world = app.world_mut();
    if names_a_map {
        world.insert_resource(common.overrides())
    } else {
        common.overrides().apply(world)
    }
    mapscope_viewer::open_paths(world, common.files);

    Ok(if app.run().is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
