//! A mission's money, wave by wave, and how much of it the map will swallow.

mod population;

use crate::{
    Arena, Outcome, Victim, VictimKind,
    analysis::{Plan, Tally},
    sites::Sites,
};
use mapscope_map::{Cancelled, Progress, Seed};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Mission {
    pub waves: Vec<Vec<Purse>>,
    pub warnings: Vec<String>,
}

/// The money that one kind of victim carries in a wave spawn.
#[derive(Debug, Clone, PartialEq)]
pub struct Purse {
    pub victim: Victim,
    /// Where a tank starts.
    pub track: Option<String>,
    pub credits: f64,
}

/// In credits. All but `dropped` are expectations.
#[derive(Debug, Clone, Copy, Default, PartialEq, serde::Serialize)]
pub struct WaveMoney {
    pub wave: usize,
    pub dropped: f64,
    pub collectable: f64,
    pub scout_only: f64,
    pub paid_by_rule: f64,
    pub lost: f64,
}

impl Mission {
    /// Drops `kills` of each kind of victim over `sites`, or a tank's along its track.
    pub fn forecast(
        &self,
        arena: &Arena,
        sites: &Sites,
        kills: u64,
        seed: Seed,
        progress: &Progress,
    ) -> Result<Vec<WaveMoney>, Cancelled> {
        let mut known: Vec<(&Purse, Tally)> = Vec::new();
        let mut waves = Vec::new();
        for (wave, purses) in (1..).zip(&self.waves) {
            let mut money = WaveMoney { wave, ..WaveMoney::default() };
            for purse in purses {
                money.dropped += purse.credits;
                if purse.victim.red {
                    money.paid_by_rule += purse.credits;
                    continue;
                }
                let same = known.iter().find(|(other, _)| other.victim == purse.victim && other.track == purse.track);
                let tally = match same {
                    Some(&(_, tally)) => tally,
                    None => {
                        let tally = purse.plan(arena, sites, kills, seed).run(arena, progress, |_| ())?.money;
                        known.push((purse, tally));
                        tally
                    }
                };
                money.collectable += purse.credits * tally.share(|own| own == Outcome::Collectable);
                money.scout_only += purse.credits * tally.share(|own| own == Outcome::ScoutOnly);
                money.paid_by_rule += purse.credits * tally.share(Outcome::is_paid);
                money.lost += purse.credits * tally.share(Outcome::is_lost);
            }
            waves.push(money);
        }
        Ok(waves)
    }
}

impl Purse {
    fn plan(&self, arena: &Arena, sites: &Sites, kills: u64, seed: Seed) -> Plan {
        let is_tank = self.victim.kind == VictimKind::Tank;
        let track =
            || Sites::tank_track(&arena.map, self.track.as_deref()).or_else(|| Sites::tank_track(&arena.map, None));
        let sites = is_tank.then(track).flatten().unwrap_or_else(|| sites.clone());
        // A tank drops a dozen packs, so fewer kills give as many.
        Plan {
            sites,
            victim: self.victim,
            velocity: None,
            kills: if is_tank { kills.div_ceil(8) } else { kills },
            seed,
        }
    }
}
