//! The state of a round, and the steps that advance it.
//!
//! A tick is: [`Director::observe`], [`Director::run_clock`], [`Director::supervise`] for each SI,
//! [`Director::think`], movement, and [`Director::end_tick`]. All before movement may be repeated within a tick.

use crate::{
    Class, Client, Ground, Infected, Inspection, Member, PerClass, Purpose, Rejections, Row, Settings, Status,
    Survivor, Team, Tick,
    antibait::AntiBait,
    bands::Band,
    clock::{Phase, Reading, WaveClock},
    filters::{Caches, Judge, Memory},
    queue::{ClassQueue, Moment},
    score::Score,
    search::Search,
};
use glam::Vec3;
use mapscope_map::{Rng, Seed};
use mapscope_nav::{AreaIndex, SpawnAttributes};
use rand::seq::IndexedRandom;
use std::{collections::VecDeque, sync::Arc};

/// How an SI was placed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SpawnMode {
    pub purpose: Purpose,
    pub fallback: bool,
}

impl SpawnMode {
    /// As in the plugin's log.
    pub fn name(self) -> &'static str {
        match (self.purpose == Purpose::Teleport, self.fallback) {
            (false, false) => "normal_nav",
            (false, true) => "normal_director_range",
            (true, false) => "teleport_nav",
            (true, true) => "teleport_director_range",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Spawn {
    /// Counts the round's spawns from 1.
    pub number: u32,
    pub wave: u32,
    pub tick: Tick,
    pub class: Class,
    pub mode: SpawnMode,
    /// The point asked for.
    pub point: Vec3,
    /// Where the game then sets the SI down.
    pub landing: Vec3,
    pub area: Option<AreaIndex>,
    pub owner: Client,
    /// The rest is `None` for a fallback.
    pub band: Option<Band>,
    pub path_distance: Option<f32>,
    pub score: Option<Score>,
}

/// What the search did, for those who show it. Only recorded while [`Director::recording`] is set.
#[derive(Debug, Clone)]
pub enum Event {
    WaveStarted,
    /// A slice begins, at row `next`.
    Slice {
        class: Class,
        band: Band,
        rows: Vec<Row>,
        next: usize,
    },
    Inspected {
        index: usize,
        inspection: Inspection,
    },
    Log(String),
}

/// How far one call of [`Director::think`] goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    WholeThink,
    /// Stop after one row. The rest of the think is done by later calls in the same tick.
    OneRow,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Totals {
    pub inspected: u64,
    pub spawned: u32,
    pub by_fallback: u32,
    pub teleported: u32,
    pub rejections: Rejections,
}

#[derive(Debug, Clone)]
pub struct Director {
    pub(crate) ground: Arc<Ground>,
    pub(crate) settings: Settings,
    pub now: Tick,
    pub team: Team,
    /// The team walks the route by itself.
    pub walking: bool,
    /// Off, SI come only on request.
    pub waves_run: bool,
    pub clock: WaveClock,
    pub antibait: AntiBait,
    /// This wave was released under anti-bait pressure.
    pub breach: bool,
    pub target: Option<Client>,
    pub totals: Totals,
    pub recording: bool,
    pub events: Vec<Event>,
    pub(crate) queue: ClassQueue,
    pub(crate) teleport_queue: VecDeque<Class>,
    pub(crate) requests: VecDeque<Class>,
    pub(crate) search: Search,
    pub(crate) memory: Memory,
    pub(crate) caches: Caches,
    pub(crate) rng: Rng,
    pub(crate) second_fired: bool,
    clock_has_run: bool,
    areas_due: Tick,
    leader_due: Tick,
    first_wave_due: Option<Tick>,
}

impl Director {
    pub fn new(ground: Arc<Ground>, settings: Settings, seed: Seed) -> Self {
        Self {
            ground: if ground.suits(&settings) { ground } else { Arc::new(Ground::new(ground.map.clone(), &settings)) },
            settings,
            now: Tick(0),
            team: Team::default(),
            walking: false,
            waves_run: true,
            clock: WaveClock::default(),
            antibait: AntiBait::default(),
            breach: false,
            target: None,
            totals: Totals::default(),
            recording: false,
            events: Vec::new(),
            queue: ClassQueue::default(),
            teleport_queue: VecDeque::new(),
            requests: VecDeque::new(),
            search: Search::default(),
            memory: Memory::default(),
            caches: Caches::default(),
            rng: seed.rng(),
            second_fired: false,
            clock_has_run: false,
            areas_due: Tick(0),
            leader_due: Tick(0),
            first_wave_due: None,
        }
    }

    /// A new round on the same ground, which keeps the fields that this one has built.
    pub fn restarted(self, seed: Seed) -> Self {
        Self { caches: self.caches, ..Self::new(self.ground, self.settings, seed) }
    }

    pub fn ground(&self) -> &Arc<Ground> {
        &self.ground
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn set_settings(&mut self, settings: Settings) {
        if !self.ground.suits(&settings) {
            self.ground = Arc::new(Ground::new(self.ground.map.clone(), &settings));
        }
        self.settings = settings;
        self.search.reset_bands();
        self.notice_change();
    }

    /// Makes the next [`Self::observe`] read everything afresh, after someone has been picked up and put down.
    pub fn notice_change(&mut self) {
        (self.areas_due, self.leader_due) = (self.now, self.now);
    }

    /// Asks for one SI of a class, outside any wave and its caps.
    pub fn request(&mut self, class: Class) {
        self.requests.push_back(class);
    }

    /// SI that the wave has yet to spawn.
    pub fn pending(&self) -> usize {
        self.queue.pending
    }

    /// The classes waiting to be placed, next first.
    pub fn queued(&self) -> impl Iterator<Item = Class> {
        self.teleport_queue.iter().chain(&self.requests).chain(&self.queue.entries).copied()
    }

    /// Whether anything is still to be placed.
    pub fn has_work(&self) -> bool {
        !self.teleport_queue.is_empty() || !self.requests.is_empty() || self.queue.has_work(&self.settings)
    }

    /// Takes in the survivors, in client order, and who is after them.
    pub fn observe(&mut self, survivors: &[Survivor], infected: &[Infected]) {
        if self.team.update(survivors) {
            self.notice_change();
        }
        if self.now >= self.areas_due {
            self.team.read_areas(&self.ground);
            self.areas_due = self.now.after(0.2);
        }
        if self.now >= self.leader_due {
            self.team.choose_leader_and_runner();
            self.leader_due = self.now.after(1.0);
        }
        self.team.weigh(infected, &self.settings);
    }

    pub fn run_clock(&mut self, infected: &[Infected]) {
        let now = self.now;
        self.second_fired = false;
        if std::mem::replace(&mut self.clock_has_run, true) || !self.waves_run {
            return;
        }
        if self.clock.phase == Phase::Waiting {
            let outside = |member: &Member| {
                member.area.is_some_and(|area| {
                    !self.ground.map.nav[area].spawn_attributes.contains(SpawnAttributes::CHECKPOINT)
                })
            };
            // Stand-in: a team that has been stood somewhere gets its wave at once.
            let due = if self.walking {
                self.team.living().any(outside).then(|| now.after(0.1).max(Tick(0).after(2.0)))
            } else {
                Some(now)
            };
            self.first_wave_due = self.first_wave_due.or(due.filter(|_| !self.team.members.is_empty()));
            if self.first_wave_due.is_some_and(|due| now >= due) {
                self.start_wave(infected);
            }
        } else if self.clock.fires(now) {
            self.second_fired = true;
            self.antibait.second(now, &self.clock, &self.team, &self.settings);
            let reading = Reading {
                pending: self.queue.pending,
                live: infected.len(),
                team: &self.team,
                hold: self.antibait.holds,
            };
            if self.clock.second(now, &reading, &self.settings) {
                self.start_wave(infected);
            } else {
                let kept = self
                    .target
                    .and_then(|client| self.team.get(client))
                    .filter(|own| own.survivor.status.is_eligible() && !own.is_full());
                self.choose_target(kept.map(Member::client));
            }
        }
    }

    pub fn end_tick(&mut self) {
        self.now.0 += 1;
        self.clock_has_run = false;
    }

    fn start_wave(&mut self, infected: &[Infected]) {
        self.breach = self.antibait.pressure.is_some();
        self.choose_target(None);
        self.antibait = AntiBait::starting(self.now, &self.team);
        self.clock.start_wave(self.now);
        self.search.reset_bands();
        self.queue.start_wave(self.breach, moment(self.now, infected, &self.settings), &mut self.rng);
        self.emit(|_| Event::WaveStarted);
        self.emit(|director| Event::Log(crate::log::wave_start(director)));
    }

    /// A change of target sends every class back to its first band.
    pub(crate) fn choose_target(&mut self, kept: Option<Client>) {
        let team = &self.team;
        let free: Vec<_> = team.eligible().filter(|member| !member.is_full()).map(Member::client).collect();
        let target = (team.runner.or_else(|| self.antibait.target(team)).or(kept))
            .or_else(|| free.choose(&mut self.rng).copied())
            .or_else(|| team.furthest(Status::is_eligible).map(Member::client));
        if std::mem::replace(&mut self.target, target) != target {
            self.search.reset_bands();
        }
    }

    /// The filters' view of the round, with the parts that a search changes as it goes.
    pub(crate) fn judge<'a>(&'a mut self, purpose: Purpose, infected: &'a [Infected]) -> (Judge<'a>, &'a mut Rng) {
        let Self { ground, settings, team, memory, caches, rng, .. } = self;
        (Judge { ground, settings, team, infected, memory, caches, purpose, breach: self.breach }, rng)
    }

    pub(crate) fn emit(&mut self, event: impl FnOnce(&Self) -> Event) {
        if self.recording {
            let event = event(self);
            self.events.push(event);
        }
    }
}

pub(crate) fn moment<'a>(now: Tick, infected: &[Infected], settings: &'a Settings) -> Moment<'a> {
    Moment { now, live: PerClass::count(infected.iter().map(Infected::class)), settings }
}
