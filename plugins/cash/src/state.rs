use bevy::prelude::*;
use mapscope_cash::{Arena, Defender, Impact, Ledger, Pack, Verdict};
use mapscope_world::collision::Nearby;
use std::sync::Arc;

/// Stays on after the pack has left the world, to mark where that was.
#[derive(Component, Debug, Clone, Copy, Deref, DerefMut)]
#[require(Flight)]
pub struct PackState(pub Pack);

/// Counts the scene's packs from 0. Unlike an entity, it is the same after a replay.
#[derive(Component, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackNumber(pub u64);

/// Where a pack has been.
#[derive(Component, Debug, Clone, Default)]
pub struct Flight {
    pub trail: Vec<Vec3>,
    pub impacts: Vec<Impact>,
    pub(crate) nearby: Nearby,
}

/// Added when a pack is judged, or expires without landing.
#[derive(Component, Debug, Clone, Copy, Deref)]
pub struct PackVerdict(pub Verdict);

#[derive(Component, Debug, Clone, Copy, Deref)]
pub struct DefenderState(pub Defender);

#[derive(Resource, Clone, Deref)]
pub struct CashArena(pub Arc<Arena>);

#[derive(Resource, Debug, Default)]
pub struct CashLedger {
    pub money: Ledger,
    pub kills: u64,
    pub packs: u64,
    /// Packs that are still in the world.
    pub live: usize,
    pub tick: u64,
}
