//! Survivors, and what the rules read off them.

use crate::{Ground, Infected, Route, Settings, Tick};
use glam::Vec3;
use mapscope_nav::{AreaIndex, FieldSource};
use mapscope_world::ViewAngles;
use serde::{Deserialize, Serialize};

pub const EYE_HEIGHT: f32 = 62.0;
pub const MAX_SURVIVORS: usize = 16;

/// A survivor's number, from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Client(pub u8);

impl std::fmt::Display for Client {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Status {
    Alive,
    Pinned,
    Incapacitated,
    Dead,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Alive, Self::Pinned, Self::Incapacitated, Self::Dead];

    pub fn is_living(self) -> bool {
        self != Self::Dead
    }

    pub fn is_mobile(self) -> bool {
        matches!(self, Self::Alive | Self::Pinned)
    }

    /// May own a candidate.
    pub fn is_eligible(self) -> bool {
        self == Self::Alive
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Survivor {
    pub client: Client,
    /// The feet.
    pub position: Vec3,
    pub view: ViewAngles,
    pub status: Status,
    /// How far along the [`Route`] a walk goes on from.
    pub along: f32,
}

impl Survivor {
    pub fn eye(&self) -> Vec3 {
        self.position + Vec3::Z * EYE_HEIGHT
    }

    /// One tick along the route, stepping onto it first if need be.
    pub fn walk(&mut self, route: &Route, settings: &Settings) {
        if self.status.is_eligible() && !route.points.is_empty() {
            let step = settings.team_speed * Tick::SECONDS;
            // The file keeps its gaps at the goal.
            let stop = route.length() - 40.0 * f32::from(self.client.0 - 1);
            if self.position.distance(route.point_at(self.along)) <= 32.0 && self.along < stop {
                self.along += step;
            }
            self.position = self.position.move_towards(route.point_at(self.along), step * 1.2);
            self.view = route.view_at(self.along);
        }
    }
}

/// A survivor as the rules see them.
#[derive(Debug, Clone, Copy)]
pub struct Member {
    pub survivor: Survivor,
    pub eye: Vec3,
    pub forward: Vec3,
    pub right: Vec3,
    pub area: Option<AreaIndex>,
    pub flow: Option<f32>,
    pub bucket: Option<i32>,
    /// SI that have this survivor as their victim.
    pub load: usize,
    pub capacity: usize,
}

impl Member {
    pub fn new(survivor: Survivor) -> Self {
        let basis = survivor.view.basis();
        let (eye, forward, right) = (survivor.eye(), basis.x_axis, -basis.y_axis);
        Self { survivor, eye, forward, right, area: None, flow: None, bucket: None, load: 0, capacity: 0 }
    }

    pub fn client(&self) -> Client {
        self.survivor.client
    }

    pub fn is_full(&self) -> bool {
        self.load >= self.capacity
    }

    pub(crate) fn source(&self) -> Option<FieldSource> {
        Some(FieldSource { area: self.area?, owner: self.client().0 })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Team {
    /// In client order.
    pub members: Vec<Member>,
    /// The mobile survivor with the greatest flow.
    pub leader: Option<Client>,
    pub runner: Option<Client>,
}

impl Team {
    pub fn get(&self, client: Client) -> Option<&Member> {
        self.members.iter().find(|member| member.client() == client)
    }

    pub fn with_status(&self, test: fn(Status) -> bool) -> impl Iterator<Item = &Member> + Clone {
        self.members.iter().filter(move |member| test(member.survivor.status))
    }

    pub fn living(&self) -> impl Iterator<Item = &Member> + Clone {
        self.with_status(Status::is_living)
    }

    pub fn eligible(&self) -> impl Iterator<Item = &Member> + Clone {
        self.with_status(Status::is_eligible)
    }

    /// The distance from `point` to the nearest living survivor's eye.
    pub fn eye_distance(&self, point: Vec3) -> f32 {
        self.living().map(|member| member.eye.distance_squared(point)).fold(f32::INFINITY, f32::min).sqrt()
    }

    pub fn feet_distance(&self, point: Vec3) -> f32 {
        self.eye_distance(point + Vec3::Z * EYE_HEIGHT)
    }

    /// The sources of the team field: eligible survivors on the nav, less those who are full unless all are.
    pub fn sources(&self) -> impl Iterator<Item = FieldSource> {
        let participants = self.eligible().filter(|member| member.area.is_some()).take(MAX_SURVIVORS);
        let all_full = participants.clone().all(Member::is_full);
        participants.filter(move |member| all_full || !member.is_full()).filter_map(Member::source)
    }

    /// The lower median of the eligible survivors' buckets.
    pub fn median_bucket(&self) -> Option<i32> {
        let mut buckets: Vec<_> = self.eligible().filter_map(|member| member.bucket).collect();
        buckets.sort_unstable();
        buckets.get(buckets.len().saturating_sub(1) / 2).copied()
    }

    /// The first of those with the greatest flow.
    pub fn furthest(&self, test: fn(Status) -> bool) -> Option<&Member> {
        self.with_status(test).min_by(|a, b| b.flow.unwrap_or(-1.0).total_cmp(&a.flow.unwrap_or(-1.0)))
    }

    /// Takes the survivors' present state. Returns whether anyone joined, left or changed status.
    pub(crate) fn update(&mut self, survivors: &[Survivor]) -> bool {
        let role = |survivor: &Survivor| (survivor.client, survivor.status);
        let changed = !self.members.iter().map(|member| role(&member.survivor)).eq(survivors.iter().map(role));
        if changed {
            self.members = survivors.iter().copied().map(Member::new).collect();
        }
        for (member, survivor) in
            self.members.iter_mut().zip(survivors).filter(|(member, own)| member.survivor != **own)
        {
            *member = Member { area: member.area, flow: member.flow, bucket: member.bucket, ..Member::new(*survivor) };
        }
        changed
    }

    pub(crate) fn read_areas(&mut self, ground: &Ground) {
        for member in &mut self.members {
            member.area = ground.map.nav.area_at(member.survivor.position);
            member.flow = member.area.and_then(|area| ground.flow[area]);
            member.bucket = member.area.and_then(|area| ground.buckets[area]);
        }
    }

    pub(crate) fn choose_leader_and_runner(&mut self) {
        self.leader = self.furthest(Status::is_mobile).map(Member::client);
        let is_running = |front: &&Member| {
            let near = |other: &Member| other.client() != front.client() && other.eye.distance(front.eye) <= 1200.0;
            let ahead = front.bucket.zip(self.median_bucket()).is_some_and(|(own, median)| own - median >= 12);
            ahead && !self.with_status(Status::is_mobile).any(near)
        };
        self.runner = self.furthest(Status::is_eligible).filter(is_running).map(Member::client);
    }

    /// Stand-in: an SI keeps its owner as its victim until it dies.
    pub(crate) fn weigh(&mut self, infected: &[Infected], settings: &Settings) {
        let budget =
            if settings.count_all_load { settings.limit } else { settings.limit.min(settings.caps().control_total()) };
        let shared = budget / self.with_status(Status::is_mobile).count().max(1) + 1;
        let base = if settings.auto_capacity { shared } else { settings.manual_capacity };
        for member in &mut self.members {
            let client = Some(member.client());
            let raised = self.runner.is_some() && (self.runner == client || !settings.runner_only);
            member.capacity =
                (base * if self.leader == client { 2 } else { 1 }).max(if raised { settings.limit } else { 0 });
            let counts =
                |own: &&Infected| Some(own.victim) == client && (own.class().is_control() || settings.count_all_load);
            member.load = infected.iter().filter(counts).count();
        }
    }
}
