//! Many kills, added up.

use crate::{Arena, Judgement, Kill, Launch, Outcome, Support, Verdict, Victim, sites::Sites};
use glam::{IVec3, Vec3};
use mapscope_map::{Cancelled, Progress, Seed};
use mapscope_nav::{AreaIndex, PerArea};
use mapscope_world::{EntityId, collision::Nearby};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The side of the cubes in which places of rest are counted, in units.
pub const CELL_SIZE: f32 = 64.0;
/// Packs that are held at once, which bounds memory however many kills there are.
const BATCH_PACKS: usize = 32_768;

#[derive(Debug, Clone)]
pub struct Plan {
    pub sites: Sites,
    pub victim: Victim,
    /// In place of random launches.
    pub velocity: Option<Vec3>,
    pub kills: u64,
    pub seed: Seed,
}

/// Counts by [`Outcome`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally([u64; Outcome::ALL.len()]);

impl Tally {
    pub fn of(&self, outcome: Outcome) -> u64 {
        self.0[outcome as usize]
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    /// From 0 to 1.
    pub fn share(&self, test: impl Fn(Outcome) -> bool) -> f64 {
        Outcome::ALL.into_iter().filter(|&own| test(own)).map(|own| self.of(own)).sum::<u64>() as f64
            / self.total().max(1) as f64
    }

    /// A count as a share of the total, in words.
    pub fn percent_text(&self, count: u64) -> String {
        format!("{:.2} %", 100.0 * count as f64 / self.total().max(1) as f64)
    }

    pub fn add(&mut self, outcome: Outcome, count: u64) {
        self.0[outcome as usize] += count;
    }
}

impl serde::Serialize for Tally {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Outcome::ALL.map(|outcome| (outcome.name(), self.of(outcome))))
    }
}

/// The packs of one outcome that came to rest in one place.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spot {
    pub packs: u64,
    /// The first of them, whose launch can be played again.
    pub example: Verdict,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Analysis {
    pub kills: u64,
    pub packs: Tally,
    /// In credits.
    pub money: Tally,
    /// By [`Support`].
    pub by_support: [Tally; Support::ALL.len()],
    /// Packs paid for lack of nav, by [`crate::NavMiss::NAMES`].
    pub nav_misses: [u64; 3],
    /// Packs that each trigger paid, and how many of those were outside its brushes.
    pub by_trigger: BTreeMap<EntityId, (u64, u64)>,
    pub by_place_of_death: PerArea<Tally>,
    /// By cell. Collectable packs, which are most, are left out.
    pub by_place_of_rest: FxHashMap<(IVec3, Outcome), Spot>,
}

impl Plan {
    /// The packs of one kill. Each kill has its own random numbers, so any can be repeated alone.
    pub fn kill(&self, number: u64, arena: &Arena, mut each: impl FnMut(Launch, Option<AreaIndex>)) {
        let mut rng = self.seed.for_item(number).rng();
        let (feet, area) = self.sites.draw(&arena.map, &mut rng);
        let kill = Kill { victim: self.victim, feet, velocity: self.velocity };
        kill.launches(arena.tank_height, &mut rng).for_each(|launch| each(launch, area));
    }

    /// Gives every verdict to `each`, in an order that does not depend on the threads.
    pub fn run(
        &self,
        arena: &Arena,
        progress: &Progress,
        mut each: impl FnMut(&Verdict),
    ) -> Result<Analysis, Cancelled> {
        progress.begin("Dropping packs", self.kills as usize)?;
        let mut analysis = Analysis::empty(arena, self.kills);
        let mut packs_a_kill = 0;
        self.kill(0, arena, |_, _| packs_a_kill += 1);
        let kills_a_chunk = (256 / packs_a_kill.max(1)).max(1);
        let kills_a_batch = (BATCH_PACKS / packs_a_kill.max(1)).max(1);
        for first in (0..self.kills).step_by(kills_a_batch) {
            let numbers: Vec<_> = (first..self.kills).take(kills_a_batch).collect();
            let settle = |numbers: &[u64]| {
                let (mut nearby, mut verdicts) = (Nearby::default(), Vec::with_capacity(numbers.len() * packs_a_kill));
                for &number in numbers {
                    self.kill(number, arena, |launch, area| verdicts.push((arena.settle(launch, &mut nearby), area)));
                }
                verdicts
            };
            for (verdict, area) in numbers.par_chunks(kills_a_chunk).map(settle).collect::<Vec<_>>().iter().flatten() {
                analysis.add(verdict, *area);
                each(verdict);
            }
            progress.advance(numbers.len())?;
        }
        Ok(analysis)
    }
}

impl Analysis {
    fn empty(arena: &Arena, kills: u64) -> Self {
        Self {
            kills,
            packs: Tally::default(),
            money: Tally::default(),
            by_support: Default::default(),
            nav_misses: [0; 3],
            by_trigger: BTreeMap::new(),
            by_place_of_death: arena.map.nav.per_area(|_| Tally::default()),
            by_place_of_rest: FxHashMap::default(),
        }
    }

    fn add(&mut self, verdict: &Verdict, death: Option<AreaIndex>) {
        let outcome = verdict.outcome;
        self.packs.add(outcome, 1);
        self.money.add(outcome, verdict.launch.value.into());
        self.by_support[verdict.support as usize].add(outcome, 1);
        death.into_iter().for_each(|area| self.by_place_of_death[area].add(outcome, 1));
        match verdict.judgement {
            Some(Judgement::NoNav(miss)) => self.nav_misses[miss.index()] += 1,
            Some(Judgement::InTrigger { entity, outside_shape, .. }) => {
                let (all, outside) = self.by_trigger.entry(entity).or_default();
                (*all, *outside) = (*all + 1, *outside + u64::from(outside_shape));
            }
            Some(Judgement::Stays) | None => {}
        }
        if outcome != Outcome::Collectable {
            let cell = (verdict.place() / CELL_SIZE).floor().as_ivec3();
            self.by_place_of_rest.entry((cell, outcome)).or_insert(Spot { packs: 0, example: *verdict }).packs += 1;
        }
    }

    /// The 95 % Wilson interval around a share. It counts kills, since a tank's packs all start from one point.
    pub fn interval(&self, share: f64) -> [f64; 2] {
        let (trials, z) = (self.kills.max(1) as f64, 1.96_f64);
        let spread = z * (share * (1.0 - share) / trials + z * z / (4.0 * trials * trials)).sqrt();
        [-spread, spread].map(|side| ((share + z * z / (2.0 * trials) + side) / (1.0 + z * z / trials)).clamp(0.0, 1.0))
    }

    /// Places where packs go astray, worst first. Each takes in the cells of its outcome within about 200 units.
    pub fn hot_spots(&self) -> Vec<Spot> {
        let mut ranked: Vec<_> = self.by_place_of_rest.iter().map(|(&key, spot)| (key, spot.packs)).collect();
        ranked.sort_unstable_by_key(|&((cell, outcome), packs)| (std::cmp::Reverse(packs), cell.to_array(), outcome));
        let mut left = self.by_place_of_rest.clone();
        let mut spots = Vec::new();
        for ((cell, outcome), _) in ranked {
            let Some(mut spot) = left.remove(&(cell, outcome)) else { continue };
            let around =
                (-3..=3).flat_map(|x| (-3..=3).flat_map(move |y| (-1..=1).map(move |z| cell + IVec3::new(x, y, z))));
            spot.packs +=
                around.filter_map(|other| left.remove(&(other, outcome))).map(|other| other.packs).sum::<u64>();
            spots.push(spot);
        }
        spots.sort_by_key(|spot| std::cmp::Reverse(spot.packs));
        spots
    }
}

impl Verdict {
    /// Where to look: the place of rest, or for a pack that never lands, where it started.
    pub fn place(&self) -> Vec3 {
        if self.outcome == Outcome::Expired { self.launch.start } else { self.rest }
    }
}
