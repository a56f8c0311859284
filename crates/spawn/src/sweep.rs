//! Many first waves at every 5 % of the route.

use crate::{Director, Ground, Rejections, Round, Settings, Situation, Spawn};
use glam::Vec3;
use mapscope_map::{Cancelled, Progress, Seed};
use mapscope_nav::PerArea;
use rayon::prelude::*;
use std::sync::Arc;

/// A wave that has not filled by then has stalled. The slowest measured on a server took 8 s.
pub const STALL_SECONDS: f32 = 10.0;

/// The waves at one point of the route.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Stop {
    pub percent: u32,
    /// The middle of the team.
    pub position: Vec3,
    pub waves: u32,
    pub stalled_waves: u32,
    pub spawned: u32,
    pub by_fallback: u32,
    /// In a lower bucket than their owner.
    pub behind: u32,
    /// Of the waves that filled.
    pub seconds_to_fill: Option<Spread>,
    pub path_distance: Option<Spread>,
    /// To the nearest eye.
    pub straight_distance: Option<Spread>,
    pub rejections: Rejections,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Spread {
    pub median: f32,
    pub p95: f32,
}

impl Spread {
    /// By nearest rank.
    fn of(mut values: Vec<f32>) -> Option<Self> {
        values.sort_unstable_by(f32::total_cmp);
        let rank = |percent: usize| values.get((values.len() * percent).div_ceil(100).checked_sub(1)?).copied();
        Some(Self { median: rank(50)?, p95: rank(95)? })
    }
}

/// A line in a plot along the route: its name, and its value at a stop.
pub type Series = (&'static str, fn(&Stop) -> Option<f32>);

impl Stop {
    /// Each plot's title, the step in which its scale grows, and its lines.
    pub const PLOTS: [(&str, f32, &[Series]); 3] = [
        (
            "Time to fill the wave, s",
            1.0,
            &[
                ("median", |own| Some(own.seconds_to_fill?.median)),
                ("95th percentile", |own| Some(own.seconds_to_fill?.p95)),
            ],
        ),
        (
            "Shares, %",
            50.0,
            &[
                ("behind", |own| Some(100.0 * own.share(own.behind))),
                ("fallback", |own| Some(100.0 * own.share(own.by_fallback))),
                ("stalled", |own| Some(100.0 * own.stalled_waves as f32 / own.waves as f32)),
            ],
        ),
        (
            "Median distance, units",
            500.0,
            &[("path", |own| Some(own.path_distance?.median)), ("straight", |own| Some(own.straight_distance?.median))],
        ),
    ];
    /// A count of spawns as a share of all, 0 to 1.
    pub fn share(&self, count: u32) -> f32 {
        count as f32 / self.spawned.max(1) as f32
    }
}

#[derive(Debug, Clone)]
pub struct RouteSweep {
    pub stops: Vec<Stop>,
    /// SI placed in each area.
    pub heat: PerArea<u32>,
}

pub struct SweepPlan<'a> {
    pub ground: &'a Arc<Ground>,
    pub settings: &'a Settings,
    pub waves_per_stop: u32,
    pub seed: Seed,
}

impl SweepPlan<'_> {
    pub fn percents() -> impl Iterator<Item = u32> {
        (5..100).step_by(5)
    }

    /// Gives each spawn and its stop's per cent to `each`, if there is one, in an order that no thread changes.
    pub fn run(
        &self,
        progress: &Progress,
        mut each: Option<&mut dyn FnMut(u32, &Spawn)>,
    ) -> Result<RouteSweep, Cancelled> {
        let percents: Vec<_> = Self::percents().filter(|_| !self.ground.map.flow.route.is_empty()).collect();
        progress.begin("Sweeping the route", percents.len() * self.waves_per_stop as usize)?;
        let no_heat = || self.ground.map.nav.per_area(|_| 0);
        let mut sweep = RouteSweep { stops: Vec::new(), heat: no_heat() };
        if let Some(each) = &mut each {
            // One thread, so that spawns can be handed on as they come instead of being held.
            for percent in percents {
                sweep.stops.push(self.stop(percent, progress, &mut sweep.heat, |spawn| each(percent, &spawn))?);
            }
            return Ok(sweep);
        }
        let stop = |percent| {
            let mut heat = no_heat();
            Ok((self.stop(percent, progress, &mut heat, |_| ())?, heat))
        };
        for (stop, heat) in percents.into_par_iter().with_max_len(1).map(stop).collect::<Result<Vec<_>, _>>()? {
            sweep.stops.push(stop);
            sweep.heat.iter_mut().zip(heat.iter()).for_each(|(total, more)| *total += more);
        }
        Ok(sweep)
    }

    /// The seed of one wave, with which it can be played again. Waves count from 0.
    pub fn seed_of(&self, percent: u32, wave: u32) -> Seed {
        self.seed.for_item(u64::from(percent) << 32 | u64::from(wave))
    }

    /// Plays one stop's waves, each in a fresh round. The spawns' wave numbers count them.
    fn stop(
        &self,
        percent: u32,
        progress: &Progress,
        heat: &mut PerArea<u32>,
        mut spawned: impl FnMut(Spawn),
    ) -> Result<Stop, Cancelled> {
        let survivors = self.ground.route.team(&self.ground.map, percent as f32, Situation::Together);
        let position = survivors.get(1).map(|own| own.position).unwrap_or_default();
        let mut director = Director::new(self.ground.clone(), self.settings.clone(), self.seed);
        let (mut fills, mut paths, mut straights) = (Vec::new(), Vec::new(), Vec::new());
        let (mut rejections, mut by_fallback, mut behind) = (Rejections::default(), 0, 0);
        for wave in 0..self.waves_per_stop {
            let mut round = Round::new(director.restarted(self.seed_of(percent, wave)), survivors.clone());
            let seconds = |round: &Round| round.director.now.seconds_since(crate::Tick(0));
            while (round.director.clock.wave == 0 || round.director.has_work()) && seconds(&round) < STALL_SECONDS {
                let Some(spawn) = round.tick() else { continue };
                let bucket = spawn.area.and_then(|area| round.director.ground().buckets[area]);
                let owners = round.director.team.get(spawn.owner).and_then(|owner| owner.bucket);
                behind += u32::from(bucket.zip(owners).is_some_and(|(own, owners)| own < owners));
                paths.extend(spawn.path_distance);
                spawn.area.into_iter().for_each(|area| heat[area] += 1);
                straights.push(round.director.team.eye_distance(spawn.point));
                spawned(Spawn { wave: wave + 1, ..spawn });
            }
            fills.extend((!round.director.has_work()).then(|| seconds(&round) - crate::Tick::SECONDS));
            director = round.director;
            rejections += director.totals.rejections;
            by_fallback += director.totals.by_fallback;
            progress.advance(1)?;
        }
        Ok(Stop {
            percent,
            position,
            waves: self.waves_per_stop,
            stalled_waves: self.waves_per_stop - fills.len() as u32,
            spawned: straights.len() as u32,
            by_fallback,
            behind,
            seconds_to_fill: Spread::of(fills),
            path_distance: Spread::of(paths),
            straight_distance: Spread::of(straights),
            rejections,
        })
    }
}
