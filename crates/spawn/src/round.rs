//! A round over plain lists, for batch work.

use crate::{Director, Fate, Infected, Pace, Purpose, Spawn, Survivor};
use mapscope_map::{Cancelled, Progress};

/// A round that gets no new wave for this long is given up.
const PATIENCE_SECONDS: f32 = 1800.0;

#[derive(Debug, Clone)]
pub struct Round {
    pub director: Director,
    /// In client order.
    pub survivors: Vec<Survivor>,
    pub infected: Vec<Infected>,
}

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct WaveSummary {
    pub wave: u32,
    pub start_tick: crate::Tick,
    pub spawned: usize,
    /// `None` if the wave never filled.
    pub seconds_to_fill: Option<f32>,
    pub breach: bool,
}

impl Round {
    pub fn new(director: Director, survivors: Vec<Survivor>) -> Self {
        Self { director, survivors, infected: Vec::new() }
    }

    pub fn tick(&mut self) -> Option<Spawn> {
        let Self { director, survivors, infected } = self;
        director.observe(survivors, infected);
        director.run_clock(infected);
        if director.is_supervising() {
            infected.retain_mut(|own| director.supervise(own) == Fate::Lives);
            director.observe(survivors, infected);
        }
        let spawn = director.think(infected, Pace::WholeThink);
        infected.extend(spawn.map(Infected::new));
        infected.retain_mut(|own| director.move_infected(own) == Fate::Lives);
        if director.walking {
            survivors.iter_mut().for_each(|survivor| survivor.walk(&director.ground().route, director.settings()));
        }
        director.end_tick();
        spawn
    }

    /// Plays until wave number `last` has filled or run out of time, calling `each_tick` on the way.
    pub fn play(
        &mut self,
        last: u32,
        progress: &Progress,
        mut each_tick: impl FnMut(&mut Director, Option<Spawn>),
    ) -> Result<Vec<WaveSummary>, Cancelled> {
        let mut waves: Vec<WaveSummary> = Vec::new();
        loop {
            let before = self.director.totals;
            let spawn = self.tick();
            let director = &mut self.director;
            let (wave, started) = (director.clock.wave, director.clock.wave_started);
            if wave > last {
                director.totals = before;
                return Ok(waves);
            } else if wave > waves.last().map_or(0, |own| own.wave) {
                waves.push(WaveSummary {
                    wave,
                    start_tick: started,
                    spawned: 0,
                    seconds_to_fill: None,
                    breach: director.breach,
                });
                progress.advance(1)?;
            }
            each_tick(director, spawn);
            if let Some((summary, spawn)) = waves.last_mut().zip(spawn.filter(|own| own.mode.purpose == Purpose::Wave))
            {
                summary.spawned += 1;
                summary.seconds_to_fill =
                    (summary.spawned == director.settings().wave_size()).then(|| spawn.tick.seconds_since(started));
            }
            if (wave == last && !director.has_work()) || director.now.seconds_since(started) > PATIENCE_SECONDS {
                return Ok(waves);
            }
        }
    }
}
