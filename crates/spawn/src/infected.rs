//! Live SI: the stand-in for how they move and die, and the plugin's watch for those left behind.

use crate::{Class, Client, Director, Event, Member, Purpose, Spawn, Tick};
use glam::Vec3;
use mapscope_nav::{AreaIndex, waypoints};

/// An SI this near its victim is fighting.
const ATTACK_RANGE: f32 = 80.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Infected {
    pub spawn: Spawn,
    /// The feet.
    pub position: Vec3,
    pub area: Option<AreaIndex>,
    pub victim: Client,
    pub fighting_since: Option<Tick>,
    pub unseen: UnseenClock,
    /// The points to pass on the way into the next area, last first.
    ahead: Vec<Vec3>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Lives,
    Dies,
    /// Removed, for a fresh one of its class to be placed nearer.
    Teleports,
}

/// How long an SI has been hidden, distant and behind the team.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct UnseenClock {
    pub seconds: f32,
    /// `None` after a reset or a pause, so that the next check adds nothing.
    last_counted: Option<Tick>,
}

impl UnseenClock {
    fn count(&mut self, now: Tick) {
        self.seconds += now.seconds_since(self.last_counted.replace(now).unwrap_or(now));
    }
}

impl Infected {
    pub fn new(spawn: Spawn) -> Self {
        let (position, area, victim) = (spawn.landing, spawn.area, spawn.owner);
        Self { spawn, position, area, victim, fighting_since: None, unseen: UnseenClock::default(), ahead: Vec::new() }
    }

    pub fn class(&self) -> Class {
        self.spawn.class
    }
}

impl Director {
    /// Stand-in: one tick of walking down the field to the victim, fighting there for a while, and dying.
    pub fn move_infected(&mut self, infected: &mut Infected) -> Fate {
        let (now, settings, nav) = (self.now, &self.settings, &self.ground.map.nav);
        let nearest =
            |a: &&Member, b: &&Member| a.eye.distance(infected.position).total_cmp(&b.eye.distance(infected.position));
        let victim = self
            .team
            .living()
            .find(|member| member.client() == infected.victim)
            .or_else(|| self.team.living().min_by(nearest));
        if let Some(victim) = victim {
            infected.victim = victim.client();
            let goal = victim.survivor.position;
            if infected.position.distance(goal) <= ATTACK_RANGE {
                infected.fighting_since.get_or_insert(now);
                self.queue.note_attack(infected.class());
            } else {
                if infected.ahead.is_empty()
                    && infected.area != victim.area
                    && let Some((area, source)) = infected.area.zip(victim.source())
                    && let Some(next) = self.caches.fields.get(nav, &[source], f32::INFINITY).path(area).nth(1)
                {
                    let points = waypoints(nav, &[area, next]);
                    infected.ahead =
                        points.get(1..points.len() - 1).unwrap_or_default().iter().rev().copied().collect();
                    infected.area = Some(next);
                }
                let next = infected.ahead.last().copied().or((infected.area == victim.area).then_some(goal));
                infected.position = infected
                    .position
                    .move_towards(next.unwrap_or(infected.position), settings.infected_speed * Tick::SECONDS);
                infected.ahead.pop_if(|point| *point == infected.position);
            }
        }
        let beaten = infected.fighting_since.is_some_and(|since| now.seconds_since(since) >= settings.fight_time);
        if beaten || (settings.lifetime > 0.0 && now.seconds_since(infected.spawn.tick) >= settings.lifetime) {
            self.queue.note_death(infected.class(), now, settings);
            return Fate::Dies;
        }
        Fate::Lives
    }

    /// The once-a-second check for an SI that has been left behind.
    pub fn supervise(&mut self, infected: &mut Infected) -> Fate {
        let now = self.now;
        if !self.is_supervising() {
            return Fate::Lives;
        }
        let age = now.seconds_since(infected.spawn.tick);
        let bucket = infected.area.and_then(|area| self.ground.buckets[area]);
        let front = self.team.living().filter_map(|member| member.bucket).max();
        let in_play = age < self.settings.teleport_grace
            || self.team.feet_distance(infected.position) < self.settings.distance_min
            || bucket.zip(front).is_some_and(|(own, front)| own >= front)
            || self.judge(Purpose::Teleport, &[]).0.seen_by(infected.position).is_some();
        let busy = infected.fighting_since.is_some() || (infected.class() == Class::Spitter && age < 2.0);
        if self.team.eligible().count() == 0 || (busy && !in_play) {
            infected.unseen.last_counted = None;
        } else if in_play {
            infected.unseen = UnseenClock::default();
        } else {
            infected.unseen.count(now);
            if infected.unseen.seconds >= self.teleport_threshold() {
                self.teleport_queue.push_back(infected.class());
                self.totals.teleported += 1;
                self.emit(|_| Event::Log(crate::log::teleport(infected)));
                return Fate::Teleports;
            }
        }
        Fate::Lives
    }

    /// Whether [`Self::supervise`] does anything in this tick.
    pub fn is_supervising(&self) -> bool {
        self.settings.teleport && self.second_fired
    }

    fn teleport_threshold(&self) -> f32 {
        let running = self.team.runner.is_some() && self.teleport_queue.is_empty();
        let pressing = self.antibait.pressure.is_some() && self.now.seconds_since(self.clock.wave_started) >= 16.0;
        if running || pressing { self.settings.teleport_after_runner } else { self.settings.teleport_after }.max(0.8)
    }
}
