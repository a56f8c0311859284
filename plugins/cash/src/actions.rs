//! What other tabs, and several panels, do to the cash.

use crate::inspect::PackInspector;
use crate::{Cash, CashCommand, CashLedger, PackNumber};
use bevy::prelude::*;
use mapscope_cash::Launch;
use mapscope_core::{Playback, Timeline};
use mapscope_viewer::Selection;

pub(crate) fn issue_and_select(world: &mut World, command: CashCommand) {
    world.issue::<Cash>(command);
    let newest = world.resource::<CashLedger>().packs.checked_sub(1);
    world.insert_resource(newest.map(|number| Selection::of(PackInspector(PackNumber(number)))).unwrap_or_default());
}

/// Drops a pack again, exactly as it flew before, and selects it.
pub fn replay(world: &mut World, launch: Launch) {
    issue_and_select(world, CashCommand::Launch(launch));
    world.resource_mut::<Playback>().playing = true;
}
