//! One tick of the cash: the rules' own steps, as systems over entities.

use crate::{Cash, CashArena, CashLedger, DefenderState, Flight, PackState, PackVerdict};
use bevy::prelude::*;
use mapscope_cash::{End, Verdict};
use mapscope_core::{Step, Subsystem, SubsystemApp};

/// An arc looks smooth with a point for every so many ticks.
const TRAIL_TICKS: u64 = 4;

#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum CashSystems {
    /// Timers, flight and pickup.
    Move,
    Judge,
}

pub fn simulation(app: &mut App) {
    app.add_subsystem::<Cash>()
        .add_systems(Step(Cash::NAME), (fly.in_set(CashSystems::Move), judge.in_set(CashSystems::Judge)).chain());
}

fn fly(
    arena: Res<CashArena>,
    mut ledger: ResMut<CashLedger>,
    mut packs: Query<(&mut PackState, &mut Flight)>,
    defenders: Query<&DefenderState>,
) {
    ledger.tick += 1;
    for (mut pack, flight) in packs.iter_mut().filter(|(pack, _)| pack.end.is_none()) {
        let (Flight { trail, impacts, nearby }, before) = (flight.into_inner(), pack.position);
        let impact = pack.step(&arena, nearby);
        if pack.position != before && (ledger.tick.is_multiple_of(TRAIL_TICKS) || trail.is_empty() || impact.is_some())
        {
            trail.push(before);
            trail.extend(impact.map(|own| own.position));
        }
        // A pack stuck on a steep slope hits it again in every tick.
        impacts.extend(impact.filter(|own| impacts.last().is_none_or(|last| last.position != own.position)));
        defenders.iter().for_each(|defender| defender.act(&mut pack, ledger.tick, &arena));
        if pack.end.is_some() {
            ledger.money.note_end(&pack);
            ledger.live -= 1;
        }
    }
}

fn judge(
    arena: Res<CashArena>,
    packs: Query<(Entity, &PackState, &Flight), Without<PackVerdict>>,
    mut commands: Commands,
) {
    for (entity, pack, flight) in packs {
        if pack.judgement.is_some() || pack.end == Some(End::Expired) {
            commands.entity(entity).insert(PackVerdict(Verdict::of(pack, &arena, &flight.nearby)));
        }
    }
}
