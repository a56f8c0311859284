//! Plays and draws special-infected spawns. Survivors, SI and the current band's candidates are entities.

mod actions;
mod commands;
mod draw;
mod inspect;
mod panel;
mod pointer;
mod state;
mod step;

pub use actions::{next_candidate, next_wave, place_team};
pub use commands::{DEFAULT_PROGRESS, SpawnCommand, Spawns};
pub use state::{Candidate, InfectedState, SearchLog, SpawnDirector, SurvivorState, WaveRecord, infected, survivors};
pub use step::{SpawnSystems, simulation};

use bevy::prelude::*;
use mapscope_core::Subsystem;
use mapscope_viewer::{Tool, ViewerApp};

pub fn drawing(app: &mut App) {
    app.add_plugins((draw::plugin, panel::plugin))
        .add_tool(Tool { name: Spawns::NAME, panel: panel::show, pointer: pointer::pointer })
        .add_opener("cfg", panel::open_cfg);
}
