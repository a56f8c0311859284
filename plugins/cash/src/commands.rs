//! What the user can do to the cash.

use crate::{CashArena, CashLedger, DefenderState, PackNumber, PackState};
use bevy::prelude::*;
use mapscope_cash::{Arena, Defender, Launch, Pack, Rules, Victim, VictimKind, analysis::Plan, sites::Sites};
use mapscope_core::{CurrentMap, SceneSeed, Subsystem, ToolName, despawn_all};
use mapscope_formats::is_sane;
use mapscope_map::Map;
use mapscope_world::collision::Nearby;
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};

/// The most packs in the scene. The marks of old ones make room for new ones.
pub const MAX_PACKS: usize = 30_000;

/// Where kills happen.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Spread {
    At(Vec3),
    /// Where robots walk, or for a tank along its track.
    Walked,
    Everywhere,
}

impl Spread {
    /// `None` on a map without a nav. A tank with no track is killed where robots walk.
    pub fn sites(self, map: &Map, kind: VictimKind) -> Option<Sites> {
        match self {
            Self::At(feet) => is_sane(feet).then(|| Sites::at(feet)),
            Self::Walked => (kind == VictimKind::Tank)
                .then(|| Sites::tank_track(map, None))
                .flatten()
                .or_else(|| Sites::walked(map)),
            Self::Everywhere => Sites::everywhere(map),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CashCommand {
    Kill {
        victim: Victim,
        spread: Spread,
        count: u32,
    },
    /// One pack, exactly so.
    Launch(Launch),
    Rules(Rules),
    Defender(Option<Defender>),
}

pub struct Cash;

impl Subsystem for Cash {
    const NAME: ToolName = "Cash";
    const STEP: Duration = Duration::from_millis(15);
    type Command = CashCommand;

    fn reset(world: &mut World) {
        despawn_all::<PackState>(world);
        despawn_all::<DefenderState>(world);
        world.insert_resource(CashLedger::default());
        Self::apply(world, &CashCommand::Rules(Rules::default()));
    }

    fn apply(world: &mut World, command: &CashCommand) {
        match *command {
            CashCommand::Kill { victim, spread, count } => {
                let (arena, first) = (world.resource::<CashArena>(), world.resource::<CashLedger>().kills);
                let Some(sites) = spread.sites(&arena.map, victim.kind) else { return };
                let victim = Victim { value: victim.value.map(|value| value.min(Victim::MAX_VALUE)), ..victim };
                let plan =
                    Plan { sites, victim, velocity: None, kills: count.into(), seed: world.resource::<SceneSeed>().0 };
                let mut launches = Vec::new();
                for number in first..first + plan.kills.min(MAX_PACKS as u64) {
                    if launches.len() < MAX_PACKS {
                        plan.kill(number, arena, |launch, _| launches.push(launch));
                    }
                }
                world.resource_mut::<CashLedger>().kills += plan.kills;
                drop_packs(world, launches);
            }
            CashCommand::Launch(launch) => drop_packs(world, vec![launch]),
            CashCommand::Rules(rules) => {
                let map = world.resource::<CurrentMap>();
                let kept = world.get_resource::<CashArena>().filter(|arena| Arc::ptr_eq(&arena.map.nav, &map.nav));
                let arena = kept
                    .map_or_else(|| Arena::new(map.0.clone(), rules), |arena| Arena { rules, ..Arena::clone(arena) });
                world.insert_resource(CashArena(Arc::new(arena)));
            }
            CashCommand::Defender(defender) => {
                despawn_all::<DefenderState>(world);
                world.spawn_batch(defender.filter(|own| is_sane(own.feet)).map(DefenderState));
            }
        }
    }

    fn is_busy(world: &World) -> bool {
        world.resource::<CashLedger>().live > 0
    }

    fn arrangement(world: &mut World) -> Vec<CashCommand> {
        let defender = world.query::<&DefenderState>().iter(world).next().map(|own| own.0);
        vec![CashCommand::Rules(world.resource::<CashArena>().rules), CashCommand::Defender(defender)]
    }

    fn supersedes(new: &CashCommand, old: &CashCommand) -> bool {
        matches!(
            (new, old),
            (CashCommand::Rules(_), CashCommand::Rules(_)) | (CashCommand::Defender(_), CashCommand::Defender(_))
        )
    }
}

fn drop_packs(world: &mut World, mut launches: Vec<Launch>) {
    launches.retain(|launch| is_sane(launch.start) && is_sane(launch.velocity));
    launches.truncate(MAX_PACKS - world.resource::<CashLedger>().live);
    let mut packs = world.query::<(Entity, &PackState, &PackNumber)>();
    let excess = (packs.iter(world).len() + launches.len()).saturating_sub(MAX_PACKS);
    let gone = packs.iter(world).sort::<&PackNumber>().filter(|(_, pack, _)| pack.end.is_some());
    gone.take(excess)
        .map(|(entity, ..)| entity)
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|entity| _ = world.despawn(entity));

    let (arena, mut nearby) = (world.resource::<CashArena>().clone(), Nearby::default());
    let ledger = world.resource_mut::<CashLedger>().into_inner();
    let first = ledger.packs;
    launches.iter().for_each(|launch| ledger.money.note_drop(launch));
    (ledger.packs, ledger.live) = (first + launches.len() as u64, ledger.live + launches.len());
    world.spawn_batch(
        (first..)
            .zip(launches)
            .map(|(number, launch)| (PackState(Pack::new(launch, &arena, &mut nearby)), PackNumber(number))),
    );
}
