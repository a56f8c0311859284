//! Anti-bait: pressure on a team that waits for the wave instead of moving on.

use crate::{Client, Member, Settings, Status, Team, Tick, clock::WaveClock};
use glam::Vec3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Formation {
    Huddled,
    Spread,
}

impl Formation {
    pub fn of(team: &Team) -> Self {
        let eyes: Vec<_> = team.eligible().map(|member| member.eye).collect();
        let mut joined = Vec::from_iter(eyes.first().copied());
        let mut rest = eyes.get(1..).unwrap_or_default().to_vec();
        while let Some(near) = rest.iter().position(|eye| joined.iter().any(|other| other.distance(*eye) <= 800.0)) {
            joined.push(rest.swap_remove(near));
        }
        let compact = eyes.iter().all(|a| eyes.iter().all(|b| a.distance(*b) <= 1500.0));
        if eyes.len() >= 2 && rest.is_empty() && compact { Self::Huddled } else { Self::Spread }
    }
}

#[derive(Debug, Clone, Default)]
pub struct AntiBait {
    /// The median bucket and centroid at the last progress, and when that was.
    baseline: Option<(Option<i32>, Vec3, Tick)>,
    /// Its kind, and since when.
    pub pressure: Option<(Formation, Tick)>,
    spread_since: Option<Tick>,
    recovering_until: Tick,
    /// The next wave should wait.
    pub holds: bool,
}

fn centroid(team: &Team) -> Vec3 {
    team.eligible().map(|member| member.eye).sum::<Vec3>() / team.eligible().count().max(1) as f32
}

impl AntiBait {
    /// The state at the start of a wave.
    pub(crate) fn starting(now: Tick, team: &Team) -> Self {
        Self { baseline: Some((team.median_bucket(), centroid(team), now)), ..Self::default() }
    }

    /// Runs once a second.
    pub(crate) fn second(&mut self, now: Tick, clock: &WaveClock, team: &Team, settings: &Settings) {
        if !(settings.antibait_enabled && settings.antibait_mode) || settings.finale || settings.panic_event {
            return *self = Self::starting(now, team);
        }
        let down = team.members.len() - team.with_status(Status::is_mobile).count();
        if down * 2 >= team.members.len() || team.eligible().count() == 0 {
            return self.holds = false;
        }
        let (bucket, centre) = (team.median_bucket(), centroid(team));
        let (old_bucket, old_centre, since) = *self.baseline.get_or_insert((bucket, centre, now));
        let progressed =
            bucket.zip(old_bucket).is_some_and(|(new, old)| new - old >= 4) || centre.distance(old_centre) >= 1000.0;
        if progressed {
            self.baseline = Some((bucket, centre, now));
        }
        let stalled = !progressed && now.seconds_since(since) >= 12.0;
        let formation = Formation::of(team);
        self.spread_since = (formation == Formation::Spread).then(|| self.spread_since.unwrap_or(now));

        match self.pressure {
            Some((kind, _)) => {
                let dispersed =
                    kind == Formation::Huddled && self.spread_since.is_some_and(|at| now.seconds_since(at) >= 3.0);
                if progressed || dispersed {
                    (self.pressure, self.recovering_until) = (None, now.after(4.0));
                }
            }
            None => {
                let rested = now >= self.recovering_until || formation == Formation::Huddled;
                let due = now.seconds_since(clock.wave_started) >= 8.0 && clock.is_about_to_spawn(now);
                self.pressure = (stalled && rested && due).then_some((formation, now));
            }
        }
        let huddled =
            self.pressure.is_some_and(|(kind, since)| kind == Formation::Huddled && now.seconds_since(since) >= 2.0);
        self.holds = huddled && stalled && team.eligible().count() == team.members.len();
    }

    /// Whom a breach wave goes for: in a huddled team, the survivor furthest from its middle.
    pub(crate) fn target(&self, team: &Team) -> Option<Client> {
        self.pressure.filter(|&(kind, _)| kind == Formation::Huddled)?;
        let centre = centroid(team);
        team.eligible().min_by(|a, b| b.eye.distance(centre).total_cmp(&a.eye.distance(centre))).map(Member::client)
    }
}
