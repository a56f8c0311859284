//! When waves start.

use crate::{Settings, Status, Team, Tick};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// For someone to leave the safe room.
    #[default]
    Waiting,
    Kill,
    Countdown {
        ends: Tick,
    },
    /// By anti-bait. `release` is set once its condition has lapsed.
    Held {
        since: Tick,
        release: Option<Tick>,
    },
}

#[derive(Debug, Clone, Default)]
pub struct WaveClock {
    pub phase: Phase,
    /// From 1; 0 before the first.
    pub wave: u32,
    pub wave_started: Tick,
}

/// What the clock looks at each second.
pub struct Reading<'a> {
    pub pending: usize,
    pub live: usize,
    pub team: &'a Team,
    /// Anti-bait wants the next wave held.
    pub hold: bool,
}

impl WaveClock {
    pub fn start_wave(&mut self, now: Tick) {
        (self.phase, self.wave, self.wave_started) = (Phase::Kill, self.wave + 1, now);
    }

    /// Whether the 1 Hz timer, which starts with the first wave, fires in this tick.
    pub fn fires(&self, now: Tick) -> bool {
        self.wave > 0 && now > self.wave_started && (now.0 - self.wave_started.0).is_multiple_of(Tick::PER_SECOND)
    }

    /// Runs the timer. Returns whether the next wave is due.
    pub fn second(&mut self, now: Tick, reading: &Reading, settings: &Settings) -> bool {
        match &mut self.phase {
            Phase::Kill
                if now.seconds_since(self.wave_started) >= settings.kill_window() || is_calm(reading, settings) =>
            {
                self.phase = Phase::Countdown { ends: now.after(settings.respawn_interval) };
                settings.respawn_interval == 0.0
            }
            Phase::Countdown { ends } if now >= *ends && reading.hold => {
                self.phase = Phase::Held { since: now, release: None };
                false
            }
            Phase::Countdown { ends } => now >= *ends,
            Phase::Held { since, release } => {
                *release = (!reading.hold).then(|| release.unwrap_or(now.after(2.0)));
                // Stand-in: a team that stands still would otherwise never see another wave.
                let gave_up = settings.hold_limit > 0.0 && now.seconds_since(*since) >= settings.hold_limit;
                gave_up || settings.finale || settings.panic_event || release.is_some_and(|at| now >= at)
            }
            Phase::Waiting | Phase::Kill => false,
        }
    }

    /// Whether anti-bait may step in: in the countdown's last 4 s, and during a hold.
    pub(crate) fn is_about_to_spawn(&self, now: Tick) -> bool {
        matches!(self.phase, Phase::Held { .. })
            || matches!(self.phase, Phase::Countdown { ends } if now.after(4.0) >= ends)
    }
}

/// Stand-in: there is no Tank, and whoever stands free is healthy.
fn is_calm(reading: &Reading, settings: &Settings) -> bool {
    let team = reading.team;
    let few_left = reading.live <= ((settings.at_level(settings.low_pressure) * settings.limit as f32) as usize).max(1);
    let down = team.members.len() - team.with_status(Status::is_mobile).count();
    reading.pending == 0
        && few_left
        && down < settings.survivor_limit.div_ceil(2)
        && team.eligible().count() * 2 >= team.living().count()
}
