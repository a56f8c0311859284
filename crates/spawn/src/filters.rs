//! The hard filters, in the plugin's order.

use crate::{
    Class, Ground, Infected, Inspection, Member, Purpose, Refusal, Rejections, Row, Settings, Team, Tick,
    bands::Band,
    fields::Fields,
    score::{Sample, Score, height_allowance},
};
use glam::{Vec2, Vec3};
use mapscope_map::Rng;
use mapscope_nav::{Area, AreaIndex, Reach};
use mapscope_world::{Aabb, Filter, Sweep, TriggerKind, collision::Suspects};
use rand::RngExt;

/// How far above the floor the engine's random points lie, as measured in server logs.
pub const POINT_HEIGHT: f32 = 10.0;

/// The box that must be free around a point, the same for every class.
pub fn hull_at(point: Vec3) -> Aabb {
    Aabb::new([-16.0, -16.0, 0.0], [16.0, 16.0, 71.0]).moved(point)
}

/// Stand-in for the engine's random point: a small area gives its centre, and a larger one keeps 25 off its edges.
pub(crate) fn random_point(area: &Area, rng: &mut Rng) -> Vec3 {
    let flat = if area.size().min_element() < 50.0 {
        area.centre.truncate()
    } else {
        area.min + 25.0 + (area.size() - 50.0) * Vec2::new(rng.random(), rng.random())
    };
    area.surface_point(flat) + Vec3::Z * POINT_HEIGHT
}

/// What earlier spawns leave behind.
#[derive(Debug, Clone, Default)]
pub(crate) struct Memory {
    /// Each with the tick at which it is forgotten.
    pub recent: Vec<(Vec3, Tick)>,
    pub cooling: Vec<(AreaIndex, Tick)>,
    /// The sources of crowding, frozen for the tick.
    pub crowd: Vec<(Vec3, f32)>,
}

impl Memory {
    pub fn remember(&mut self, position: Vec3, area: Option<AreaIndex>, now: Tick, settings: &Settings) {
        self.recent.push((position, now.after(settings.separation_memory)));
        self.recent.drain(..self.recent.len().saturating_sub(settings.limit.min(20)));
        self.cooling.extend(area.map(|area| (area, now.after(1.0))));
    }

    pub fn refresh(&mut self, now: Tick, infected: &[Infected], team: &Team) {
        self.recent.retain(|&(_, until)| now < until);
        self.cooling.retain(|&(_, until)| now < until);
        let distant =
            infected.iter().filter(|own| team.feet_distance(own.position) >= 400.0).map(|own| (own.position, 1.0));
        self.crowd.clear();
        self.crowd.extend(distant.chain(self.recent.iter().map(|&(position, _)| (position, 0.5))).take(64));
    }
}

/// What only saves work, and never changes a result.
#[derive(Debug, Clone, Default)]
pub(crate) struct Caches {
    pub fields: Fields,
    pub suspects: Suspects,
}

/// What a band has counted so far.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Tally {
    pub rejections: Rejections,
    /// Rows that reached the traces.
    pub traced: usize,
    /// Rows far behind the team that were let through near the end of the map.
    pub trailing: usize,
}

/// All that the filters look at.
pub(crate) struct Judge<'a> {
    pub ground: &'a Ground,
    pub settings: &'a Settings,
    pub team: &'a Team,
    pub infected: &'a [Infected],
    pub memory: &'a Memory,
    pub caches: &'a mut Caches,
    pub purpose: Purpose,
    pub breach: bool,
}

impl Judge<'_> {
    /// Takes a row through every filter, drawing up to three points from `draw`.
    pub fn inspect(
        &mut self,
        class: Class,
        band: Band,
        row: Row,
        tally: &mut Tally,
        mut draw: impl FnMut(&Area) -> Vec3,
    ) -> Inspection {
        let mut last_point = None;
        let mut run = || {
            let owner =
                self.team.eligible().find(|member| member.client() == row.owner).ok_or(Refusal::OwnerInvalid)?;
            let buckets_ahead = self.ground.buckets[row.area].zip(owner.bucket).map_or(0, |(own, owners)| own - owners);
            self.check_area(class, row.area, owner, buckets_ahead, tally)?;

            let mut draws_left = 3;
            let (point, allowance) = loop {
                let point = *last_point.insert(draw(&self.ground.map.nav[row.area]));
                let allowance = height_allowance(class, point.z - owner.eye.z, self.settings);
                let in_band = row.distance >= band.lo && row.distance - allowance <= band.hi;
                draws_left -= 1;
                match self.check_spacing(point).and(in_band.then_some(()).ok_or(Refusal::OutsideBand)) {
                    Ok(()) => break (point, allowance),
                    Err(refusal) if draws_left == 0 => return Err(refusal),
                    Err(refusal) => tally.rejections[refusal.counter()] += 1,
                }
            };
            tally.traced += 1;
            self.check_safety(point)?;
            self.check_path(point, row, owner, band.hi + allowance)?;

            let sample = Sample {
                class,
                band,
                point,
                path_distance: row.distance,
                buckets_ahead,
                flow_is_valid: self.ground.map.flow.valid(row.area).is_some(),
                drop_quality: class.habits().high_ground.and_then(|_| self.drop_quality(point)).unwrap_or(0.0),
                crowd: &self.memory.crowd,
                owner,
                team: self.team,
                breach: self.breach,
            };
            let score = Score::of(&sample, self.settings);
            if score.total > 0.0 && score.total >= self.settings.score_floor {
                Ok(score)
            } else {
                Err(Refusal::Score(score))
            }
        };
        let verdict = run();
        if let Err(refusal) = verdict {
            tally.rejections[refusal.counter()] += 1;
        }
        Inspection { row, point: last_point, verdict }
    }

    fn check_area(
        &self,
        class: Class,
        area: AreaIndex,
        owner: &Member,
        ahead: i32,
        tally: &mut Tally,
    ) -> Result<(), Refusal> {
        let settings = self.settings;
        let exceeded_gap = settings.trailing_gap(class).filter(|&gap| ahead < -gap);
        let near_the_end = owner.bucket.is_some_and(|bucket| bucket >= settings.behind_soft_bucket);
        if exceeded_gap.is_some() && near_the_end {
            if settings.behind_budget > 0 && tally.trailing >= settings.behind_budget {
                return Err(Refusal::BehindBudget);
            }
            tally.trailing += 1;
        }
        if !Ground::allows(self.ground.map.nav[area].spawn_attributes, settings.finale) {
            Err(Refusal::Flags)
        } else if let Some(allowed) = exceeded_gap.filter(|_| !near_the_end) {
            Err(Refusal::Behind { buckets: -ahead, allowed })
        } else if self.memory.cooling.iter().any(|&(own, _)| own == area) {
            Err(Refusal::Cooldown)
        } else if settings.bucket_ratio > 0.0 && self.bucket_is_full(area) {
            Err(Refusal::BucketFull)
        } else {
            Ok(())
        }
    }

    fn bucket_is_full(&self, area: AreaIndex) -> bool {
        let Some(bucket) = self.ground.buckets[area] else { return false };
        let here =
            self.infected.iter().filter(|own| own.area.and_then(|area| self.ground.buckets[area]) == Some(bucket));
        here.count() as f32 >= (self.settings.limit as f32 * self.settings.bucket_ratio).ceil()
    }

    pub fn check_spacing(&self, point: Vec3) -> Result<(), Refusal> {
        if self.memory.recent.iter().any(|(recent, _)| recent.distance(point) < self.settings.separation) {
            return Err(Refusal::Separation);
        }
        let (distance, least) = (self.team.eye_distance(point), self.settings.point_exclusion(self.purpose));
        if distance < least { Err(Refusal::TooNear { distance, least }) } else { Ok(()) }
    }

    /// Stuck, visible, or in harm's way.
    pub fn check_safety(&mut self, point: Vec3) -> Result<(), Refusal> {
        let (world, hull) = (&self.ground.map.world, hull_at(point));
        world
            .collision
            .overlap(hull, Filter::INFECTED_SOLID)
            .map_or(Ok(()), |obstacle| Err(Refusal::Stuck(obstacle)))?;
        self.spawn_seen_by(point).map_or(Ok(()), |client| Err(Refusal::Visible(client)))?;
        let with_fall = hull.union(hull.moved(Vec3::Z * -40.0));
        world
            .triggers_touching(with_fall)
            .find(|own| own.enabled && own.kind != TriggerKind::RespawnRoom)
            .map_or(Ok(()), |own| Err(Refusal::Hurt(own.entity)))
    }

    /// Stand-in: the field also answers where the plugin would ask the engine's path finder.
    fn check_path(&mut self, point: Vec3, row: Row, owner: &Member, reach: f32) -> Result<(), Refusal> {
        let area = self.ground.map.nav.area_at(point).ok_or(Refusal::Path)?;
        let distance =
            if area == row.area { row.distance } else { self.reach(area, owner).ok_or(Refusal::Path)?.distance };
        (distance <= (reach + 128.0).min(2.0 * self.settings.distance_max + 1128.0)).then_some(()).ok_or(Refusal::Path)
    }

    /// The route from an area to one survivor.
    pub fn reach(&mut self, area: AreaIndex, member: &Member) -> Option<Reach> {
        self.caches.fields.get(&self.ground.map.nav, &[member.source()?], f32::INFINITY).get(area)
    }

    fn drop_quality(&self, point: Vec3) -> Option<f32> {
        let map = &self.ground.map;
        let ray = Sweep::ray(point + Vec3::Z, point - Vec3::Z * 480.0);
        let trace = map.world.collision.trace(&ray, Filter::SOLID);
        // Without geometry the nav is the floor.
        let on_nav = (!map.world.level.has_geometry()).then_some(point - Vec3::Z * POINT_HEIGHT);
        let landing = trace.hit.map(|_| ray.at(trace.fraction)).or(on_nav)?;
        map.nav.area_at(landing).map(|_| (1.0 - self.team.feet_distance(landing) / 450.0).max(0.0))
    }
}
