//! One pack, one tick at a time. All is in 32-bit floats, in the game's order of operations.

use crate::{Arena, Judgement, Launch};
use glam::Vec3;
use mapscope_world::{
    Aabb, Filter, Hit, Sweep,
    collision::{Nearby, Traits},
};

pub const TICK_SECONDS: f32 = 0.015;
pub const LIFE_TICKS: u32 = 2000;
pub const HALF_SIZE: Vec3 = Vec3::splat(10.0);
/// Solid, window, grate, moveable and player clip. A pack is not solid itself, so it meets no model entity.
pub const STOPS_CASH: Filter = Filter::mask(0x1_400B).skipping(Traits::MODEL_ENTITY);
const WATER: Filter = Filter::mask(0x4030).skipping(Traits::MODEL_ENTITY);
const MAX_COMPONENT: Vec3 = Vec3::splat(3500.0);
const FLOOR_SLOPE: f32 = 0.7;
const STOP_SPEED: f32 = 30.0;
const CHECK_TICKS: u32 = 7;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pack {
    pub launch: Launch,
    /// The centre.
    pub position: Vec3,
    pub velocity: Vec3,
    /// Ticks since the drop.
    pub age: u32,
    pub grounded: bool,
    /// Found at a standstill off the ground, and held there for good.
    pub frozen: bool,
    pub wet: bool,
    /// The age at which a Scout claimed it.
    pub claimed: Option<u32>,
    judged_at: Option<u32>,
    pub judgement: Option<Judgement>,
    /// Set once it has left the world.
    pub end: Option<End>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Paid,
    Collected,
    Expired,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Impact {
    pub age: u32,
    pub position: Vec3,
    pub fraction: f32,
    pub hit: Hit,
    pub elasticity: f32,
    pub speed_before: f32,
    pub speed_after: f32,
}

impl Pack {
    pub fn new(launch: Launch, arena: &Arena, nearby: &mut Nearby) -> Self {
        survey(launch.start, launch.velocity, arena, nearby);
        Self {
            launch,
            position: launch.start,
            velocity: launch.velocity,
            age: 0,
            grounded: false,
            frozen: false,
            wet: is_wet(launch.start, arena, nearby),
            claimed: None,
            judged_at: None,
            judgement: None,
            end: None,
        }
    }

    /// `nearby` only saves work. It may be shared by packs in one arena, but works best with one.
    #[inline(always)]
    pub fn step(&mut self, arena: &Arena, nearby: &mut Nearby) -> Option<Impact> {
        self.age += 1;
        self.run_timers(arena);
        if self.end.is_some() || self.frozen {
            return None;
        }
        self.grounded &= self.velocity.z <= 0.0;
        if self.grounded && self.velocity == Vec3::ZERO { None } else { self.fly(arena, nearby) }
    }

    /// Whether the pack is dimmed in this tick. `jitter` is its own draw from 0 to 1, which moves the first blink.
    pub fn is_dimmed(&self, jitter: f32) -> bool {
        let first = (0.5 + (25.0 - 0.25 * jitter) / TICK_SECONDS) as u32;
        self.claimed.is_none() && self.age.checked_sub(first).is_some_and(|ticks| (ticks / 17).is_multiple_of(2))
    }

    #[inline(always)]
    fn run_timers(&mut self, arena: &Arena) {
        let clock = self.age.saturating_add_signed(-arena.rules.timer_shift);
        if self.judged_at == Some(clock) {
            let judgement = *self.judgement.insert(Judgement::of(self, arena));
            self.end = (judgement.payments() > 0).then_some(End::Paid);
        } else if self.judged_at.is_none() && clock > 0 && clock.is_multiple_of(CHECK_TICKS) {
            if self.grounded {
                self.judged_at = Some(clock + CHECK_TICKS);
            } else if self.velocity == Vec3::ZERO {
                (self.frozen, self.grounded) = (true, true);
            }
        }
        if clock >= LIFE_TICKS {
            self.end.get_or_insert(End::Expired);
        }
    }

    #[inline(always)]
    fn fly(&mut self, arena: &Arena, nearby: &mut Nearby) -> Option<Impact> {
        let pull = arena.rules.gravity * TICK_SECONDS;
        let before = self.velocity.clamp(-MAX_COMPONENT, MAX_COMPONENT);
        let fallen = before.z - pull;
        let movement = before.with_z((before.z + fallen) / 2.0) * TICK_SECONDS;
        self.velocity = before.with_z(fallen.clamp(-MAX_COMPONENT.z, MAX_COMPONENT.z));

        let sweep = Sweep { start: self.position, end: self.position + movement, half: HALF_SIZE };
        if nearby.is_open(&sweep) {
            (self.position, self.wet) = (sweep.at(1.0), false);
            return None;
        }
        self.collide(sweep, before, arena, nearby)
    }

    /// The rest of a tick in which the pack may touch something.
    #[inline(never)]
    fn collide(&mut self, sweep: Sweep, velocity: Vec3, arena: &Arena, nearby: &mut Nearby) -> Option<Impact> {
        if !nearby.covers(&sweep) {
            survey(self.position, velocity, arena, nearby);
        }
        let trace = nearby.trace(arena.collision(), &sweep, STOPS_CASH);
        self.position = sweep.at(trace.fraction);
        if trace.all_solid {
            self.velocity = Vec3::ZERO;
            return None;
        }
        let impact = trace.hit.map(|hit| self.bounce(hit, trace.fraction, arena, nearby));

        let wet = is_wet(self.position, arena, nearby);
        if wet && !self.wet {
            self.velocity.z *= 0.5;
        }
        self.wet = wet;
        impact
    }

    /// The whole reflected velocity is scaled, so nothing slides.
    fn bounce(&mut self, hit: Hit, fraction: f32, arena: &Arena, nearby: &Nearby) -> Impact {
        let (position, speed_before, elasticity) =
            (self.position, self.velocity.length(), arena.elasticity(hit.surface));
        let mirrored = self.velocity - hit.normal * (2.0 * self.velocity.dot(hit.normal));
        let mut rebound = mirrored.map(|component| if component.abs() < 0.1 { 0.0 } else { component }) * elasticity;
        let on_floor = hit.normal.z > FLOOR_SLOPE;
        if on_floor && rebound.z < arena.rules.gravity * TICK_SECONDS {
            rebound.z = 0.0;
        }
        if rebound.length_squared() < STOP_SPEED * STOP_SPEED {
            self.velocity = Vec3::ZERO;
            self.grounded |= on_floor;
        } else {
            self.velocity = rebound;
            if on_floor {
                let rest = Sweep {
                    start: position,
                    end: position + rebound * ((1.0 - fraction) * TICK_SECONDS),
                    half: HALF_SIZE,
                };
                self.position = rest.at(nearby.trace(arena.collision(), &rest, STOPS_CASH).fraction);
            }
        }
        Impact { age: self.age, position, fraction, hit, elasticity, speed_before, speed_after: self.velocity.length() }
    }
}

#[inline]
fn is_wet(centre: Vec3, arena: &Arena, nearby: &Nearby) -> bool {
    nearby.contains(arena.collision(), centre - Vec3::Z * HALF_SIZE.z, WATER)
}

/// Gathers what is around the flight to come. From a robot's chest to the floor, and the hops there, is one region.
fn survey(position: Vec3, velocity: Vec3, arena: &Arena, nearby: &mut Nearby) {
    const DROP: f32 = 40.0;
    let (gravity, up) = (arena.rules.gravity.max(1.0), velocity.z);
    let seconds = ((up + (up * up + 2.0 * gravity * DROP).sqrt()) / gravity).clamp(12.0 * TICK_SECONDS, 1.0);
    let at = |time: f32| position + velocity * time - Vec3::Z * (0.5 * gravity * time * time);
    let arc = Aabb::around([position, at((up / gravity).clamp(0.0, seconds)), at(seconds)]);
    let contents = STOPS_CASH.contents | WATER.contents;
    nearby.gather(arena.collision(), arc.grown_by(HALF_SIZE + 1.0), position.z - HALF_SIZE.z - 8.0, contents);
}
