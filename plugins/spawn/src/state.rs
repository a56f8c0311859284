use bevy::{platform::collections::HashMap, prelude::*};
use mapscope_nav::AreaIndex;
use mapscope_spawn::{Director, Infected, Inspection, Row, Spawn, Survivor};
use std::collections::VecDeque;

#[derive(Component, Debug, Clone, Copy, PartialEq, Deref, DerefMut)]
pub struct SurvivorState(pub Survivor);

#[derive(Component, Debug, Clone, Deref, DerefMut)]
pub struct InfectedState(pub Infected);

/// A row of the band that is being searched.
#[derive(Component, Debug, Clone, Copy)]
pub struct Candidate {
    /// Its place in the band's reading order.
    pub index: usize,
    pub row: Row,
    /// `None` until its turn comes.
    pub inspection: Option<Inspection>,
}

#[derive(Resource, Deref, DerefMut)]
pub struct SpawnDirector(pub Director);

/// The newest line last.
#[derive(Resource, Default)]
pub struct SearchLog(pub VecDeque<String>);

/// What the search has done in the present wave.
#[derive(Resource, Default)]
pub struct WaveRecord {
    pub spawns: Vec<Spawn>,
    /// The last word on each area.
    pub inspected: HashMap<AreaIndex, Inspection>,
    pub latest: Option<Inspection>,
}

/// In client order: the rules depend on order, and a query promises none.
pub(crate) fn sorted_survivors<'a>(all: impl Iterator<Item = &'a SurvivorState>) -> Vec<Survivor> {
    let mut all: Vec<_> = all.map(|state| state.0).collect();
    all.sort_by_key(|survivor| survivor.client);
    all
}

/// Oldest first.
pub(crate) fn sorted_infected<'a>(all: impl Iterator<Item = &'a InfectedState>) -> Vec<Infected> {
    let mut all: Vec<_> = all.map(|state| state.0.clone()).collect();
    all.sort_by_key(|infected| infected.spawn.number);
    all
}

/// In client order.
pub fn survivors(world: &mut World) -> Vec<Survivor> {
    sorted_survivors(world.query::<&SurvivorState>().iter(world))
}

/// Oldest first.
pub fn infected(world: &mut World) -> Vec<Infected> {
    sorted_infected(world.query::<&InfectedState>().iter(world))
}
