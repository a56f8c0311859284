//! Follows a route with whole mouse counts and eight key directions, in a box that walls stop.

use crate::{Controls, Input, Keys, Truth, movement::bearing};
use glam::{Vec2, Vec3};
use mapscope_coverage::{Atlas, EYE_HEIGHT, Pose};
use mapscope_world::{Filter, Sweep, ViewAngles};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;

const TICK: f32 = 1.0 / 128.0;
/// Fingers change keys no more often than this, in ticks.
const REACTION: u32 = 10;
/// In seconds of the route: how far ahead it aims.
const LEAD: f64 = 0.2;
/// In seconds: how often it runs into a wall on purpose, and for how long it then holds the key.
const BUMP_EVERY: f32 = 8.0;
const BUMP: f32 = 1.5;
/// The route takes a nav's links on trust, so after so many seconds against a wall the box goes through it.
const STUCK: f32 = 0.75;
const HALF: Vec3 = Vec3::new(15.5, 15.5, 20.0);

const WAYS: [Keys; 8] = [
    Keys::FORWARD,
    Keys::FORWARD.union(Keys::LEFT),
    Keys::LEFT,
    Keys::LEFT.union(Keys::BACK),
    Keys::BACK,
    Keys::BACK.union(Keys::RIGHT),
    Keys::RIGHT,
    Keys::RIGHT.union(Keys::FORWARD),
];

pub(super) struct Performer<'a> {
    atlas: &'a Atlas,
    controls: Controls,
    route: Truth,
    /// The route's keyframes. The corners between them repeat a view, which would make turns jerky.
    views: Truth,
    /// How far along the route it is, on the route's clock.
    progress: f64,
    ticks: u32,
    eye: Vec3,
    view: ViewAngles,
    velocity: Vec2,
    keys: Keys,
    /// Seconds without progress.
    stuck: f32,
    /// Seconds until the next bump, and below zero during one.
    until_bump: f32,
    pub blocked_seconds: f32,
}

impl<'a> Performer<'a> {
    pub fn new(atlas: &'a Atlas, route: &[Pose], controls: Controls) -> Option<Self> {
        let &Pose { seconds: progress, eye, view, .. } = route.first()?;
        let slot = |pose: &Pose| (pose.seconds * atlas.settings.rate).floor();
        let views = route.chunk_by(|a, b| slot(a) == slot(b)).map(|own| Pose { cut: false, eye, ..own[0] });
        let performer = Self {
            atlas,
            controls,
            route: Truth::new(route.to_vec()),
            views: Truth::new(views.collect()),
            progress,
            ticks: 0,
            eye,
            view,
            velocity: Vec2::ZERO,
            keys: Keys::empty(),
            stuck: 0.0,
            until_bump: BUMP_EVERY,
            blocked_seconds: 0.0,
        };
        Some(Self { eye: eye.with_z(performer.grounded(eye)), ..performer })
    }

    /// `None` at the end of the route.
    pub fn tick(&mut self, rng: &mut Pcg64Mcg) -> Option<(Pose, Input)> {
        let (mut mouse, mut cut) = (Vec2::ZERO, false);
        if self.ticks > 0 {
            self.slide();
            cut = self.until_bump >= 0.0 && self.advance()?;
            mouse = self.views.at(self.progress).map_or(mouse, |aim| self.controls.counts(self.view, aim.view));
            self.view = self.controls.turned(self.view, mouse);
        }
        if self.ticks.is_multiple_of(REACTION) {
            self.choose_keys(rng);
        }
        let seconds = f64::from(self.ticks) * f64::from(TICK);
        self.ticks += 1;
        let pose = Pose { cut, preview: true, ..Pose::new(seconds, self.eye, self.view) };
        Some((pose, Input { seconds, mouse, keys: self.keys }))
    }

    /// Moves on along the route if the box has kept up. True if that was through a teleport.
    fn advance(&mut self) -> Option<bool> {
        let here = self.route.at(self.progress)?;
        let Some(next) = self.route.at(self.progress + f64::from(TICK)).filter(|next| !next.cut) else {
            let exit = self.route.poses().iter().find(|pose| pose.seconds > self.progress && pose.cut)?;
            (self.progress, self.eye, self.velocity) = (exit.seconds, exit.eye, Vec2::ZERO);
            self.view = self.views.at(exit.seconds).map_or(exit.view, |aim| aim.view);
            return Some(true);
        };
        let off = (self.eye - here.eye).truncate();
        if off.length() < 12.0 || (off.length() < 64.0 && off.dot((next.eye - here.eye).truncate()) >= 0.0) {
            self.progress = next.seconds;
            self.stuck = (self.stuck - 3.0 * TICK).max(0.0);
        } else {
            // Once it goes through walls, it does so until it is well on its way again.
            self.stuck = if self.stuck + TICK > STUCK { 2.0 * STUCK } else { self.stuck + TICK };
        }
        self.eye.z = self.grounded(self.eye.with_z(next.eye.z));
        Some(false)
    }

    /// A nav may float over rough ground, but a player stands on it.
    fn grounded(&self, eye: Vec3) -> f32 {
        let start = eye - Vec3::Z * (EYE_HEIGHT - 24.0);
        let sweep = Sweep { start, end: start - Vec3::Z * 64.0, half: Vec3::new(8.0, 8.0, 0.0) };
        let trace = self.atlas.map.world.collision.trace(&sweep, Filter::WALKER);
        if trace.hit.is_none() || trace.start_solid { eye.z } else { self.atlas.eye_above(sweep.at(trace.fraction)).z }
    }

    fn choose_keys(&mut self, rng: &mut Pcg64Mcg) {
        let way = |keys: Keys| bearing(self.view.yaw).rotate(keys.heading().normalize());
        let was_bumping = self.until_bump < 0.0;
        self.until_bump -= REACTION as f32 * TICK;
        if self.until_bump < -BUMP {
            self.until_bump = BUMP_EVERY;
        } else if was_bumping {
            return;
        } else if self.until_bump < 0.0 {
            let keys = WAYS[rng.random_range(0..WAYS.len())];
            if self.meets_wall(way(keys)) {
                self.keys = keys;
                return;
            }
            self.until_bump = 0.0;
        }
        let aim = [LEAD, LEAD / 2.0, 0.0].into_iter().find_map(|lead| self.route.at(self.progress + lead));
        let aim = aim.filter(|aim| aim.eye.distance(self.eye) < 128.0 && self.stuck < STUCK);
        let aim = aim.or(self.route.at(self.progress + 0.02)).map_or(self.eye, |aim| aim.eye);
        let wish = (aim - self.eye).truncate() - self.velocity * 0.1;
        let best = WAYS.into_iter().max_by(|&a, &b| way(a).dot(wish).total_cmp(&way(b).dot(wish)));
        self.keys = best.filter(|_| wish.length() > 8.0).unwrap_or_default();
    }

    /// Whether a wall is near, nearly square on, and has the same floor before it.
    fn meets_wall(&self, way: Vec2) -> bool {
        let (collision, start) = (&self.atlas.map.world.collision, self.eye - Vec3::Z * HALF.z);
        let sweep = Sweep { start, end: start + way.extend(0.0) * 128.0, half: HALF };
        let trace = collision.trace(&sweep, Filter::WALKER);
        let foot = sweep.at(trace.fraction).with_z(self.eye.z - EYE_HEIGHT);
        let has_floor = !collision.is_clear(foot + Vec3::Z * 8.0, foot - Vec3::Z * 8.0, Filter::WALKER);
        has_floor && !trace.start_solid && trace.hit.is_some_and(|hit| hit.normal.truncate().dot(way) < -0.9)
    }

    fn slide(&mut self) {
        self.velocity = self.controls.pushed(self.velocity, self.keys, self.view.yaw, TICK);
        let (collision, unhindered) = (&self.atlas.map.world.collision, self.velocity);
        let (start, is_solid) = (self.eye - Vec3::Z * HALF.z, self.stuck < STUCK || self.until_bump < 0.0);
        for bounce in (0..3).filter(|_| is_solid) {
            let end = start + (self.velocity * TICK).extend(0.0);
            let traces =
                [HALF, Vec3::splat(4.0)].map(|half| collision.trace(&Sweep { start, end, half }, Filter::WALKER));
            let Some(hit) = traces.iter().find(|trace| !trace.start_solid).and_then(|trace| trace.hit) else { break };
            let normal = hit.normal.truncate().normalize_or_zero();
            self.velocity =
                if bounce < 2 { self.velocity - normal * self.velocity.dot(normal) * 1.001 } else { Vec2::ZERO };
        }
        self.blocked_seconds += TICK * f32::from(self.velocity != unhindered && !self.keys.is_empty());
        self.eye += (self.velocity * TICK).extend(0.0);
    }
}
