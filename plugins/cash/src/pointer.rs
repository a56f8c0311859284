//! Clicks and drags in the scene.

use crate::{
    Cash, CashArena, CashCommand, DefenderState, PackNumber, PackState, Spread,
    panel::{ClickAction, Controls},
};
use crate::{actions::issue_and_select, inspect::PackInspector};
use bevy::prelude::*;
use mapscope_cash::{Defender, EYE_HEIGHT};
use mapscope_core::{Notices, Timeline};
use mapscope_viewer::{Gesture, Pointer, Selection};

pub(crate) fn pointer(world: &mut World, pointer: &Pointer) -> bool {
    let defender = world.query::<&DefenderState>().iter(world).next().map(|own| own.0);
    // A kill on a wall happens on the floor by it, if there is one.
    let standing = pointer.surface.filter(|(_, hit)| hit.normal.z > 0.3).map(|(point, _)| point);
    let off_wall = pointer.surface.map(|(point, hit)| point + hit.normal * 24.0);
    let feet = standing.or(pointer.floor.map(|(_, point)| point)).or(off_wall);
    match (pointer.gesture, defender) {
        (Gesture::DragStart, Some(defender)) => {
            let grabbed =
                pointer.nearest([((), defender.feet), ((), defender.feet + Vec3::Z * EYE_HEIGHT)], 16.0).is_some();
            grabbed.then(|| world.issue::<Cash>(CashCommand::Defender(Some(defender)))).is_some()
        }
        (Gesture::Drag, Some(defender)) => {
            let moved = pointer.floor.map(|(_, feet)| CashCommand::Defender(Some(Defender { feet, ..defender })));
            moved.map(|command| world.issue_more::<Cash>(command)).is_some()
        }
        (Gesture::Click, _) if !pointer.modifiers.shift => click(world, pointer, feet),
        _ => false,
    }
}

fn click(world: &mut World, pointer: &Pointer, feet: Option<Vec3>) -> bool {
    let mut packs = world.query::<(&PackNumber, &PackState)>();
    if let Some(number) = pointer.nearest(packs.iter(world).map(|(number, pack)| (*number, pack.position)), 6.0) {
        world.insert_resource(Selection::of(PackInspector(number)));
        return true;
    }
    let (&Controls { action, victim, .. }, Some(feet)) = (world.resource(), feet) else { return false };
    match action {
        ClickAction::Kill => match world.resource::<CashArena>().room_near(feet, &victim) {
            Some(feet) => issue_and_select(world, CashCommand::Kill { victim, spread: Spread::At(feet), count: 1 }),
            None => world.resource_mut::<Notices>().say("There is no room for a robot there"),
        },
        ClickAction::Place(class) => world.issue::<Cash>(CashCommand::Defender(Some(Defender { class, feet }))),
        ClickAction::Inspect => return false,
    }
    true
}
