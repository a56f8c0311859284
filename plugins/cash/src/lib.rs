//! Plays and draws currency packs. Packs and the defender are entities.

mod actions;
mod commands;
mod draw;
mod inspect;
mod panel;
mod pointer;
mod state;
mod step;

pub use actions::replay;
pub use commands::{Cash, CashCommand, MAX_PACKS, Spread};
pub use state::{CashArena, CashLedger, DefenderState, Flight, PackNumber, PackState, PackVerdict};
pub use step::{CashSystems, simulation};

use bevy::prelude::*;
use mapscope_core::Subsystem;
use mapscope_viewer::{Tool, ViewerApp};

pub fn drawing(app: &mut App) {
    app.add_plugins((draw::plugin, panel::plugin))
        .add_tool(Tool { name: Cash::NAME, panel: panel::show, pointer: pointer::pointer })
        .add_opener("pop", panel::open_mission);
}
