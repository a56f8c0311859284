//! Whether a survivor can see a point. There is no range limit and no field of view.

use crate::{Client, EYE_HEIGHT, MAX_SURVIVORS, Member, Purpose, Status, filters::Judge};
use glam::Vec3;
use mapscope_world::{Filter, Sweep, collision::ObstacleId};

/// A ray that gets this far counts as clear.
pub const CLEAR_ENOUGH: f32 = 0.99;

/// The last two things that hid a point from each survivor. The next rays mostly meet one of them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Suspects([[Option<ObstacleId>; 2]; MAX_SURVIVORS]);

/// The rays from one survivor to an SI whose feet are at `point`.
pub fn rays(member: &Member, point: Vec3, three_rays: bool) -> impl Iterator<Item = Sweep> {
    let head = point + Vec3::Z * EYE_HEIGHT;
    let side = member.right * 16.0;
    // The second is the stand-in for the engine's own visibility test.
    let all = [
        (member.eye, head),
        (member.eye, point + Vec3::Z * 32.0),
        (member.eye - side, head),
        (member.eye + side, head),
    ];
    all.into_iter().take(if three_rays { 4 } else { 2 }).map(|(start, end)| Sweep::ray(start, end))
}

impl<'a> Judge<'a> {
    pub(crate) fn uses_three_rays(&self) -> bool {
        self.settings.eye_ray_mode == 1 || (self.settings.eye_ray_mode == 2 && self.team.living().count() <= 4)
    }

    pub(crate) fn viewers(&self) -> impl Iterator<Item = &'a Member> + use<'a> {
        let spared = self.purpose == Purpose::Teleport && self.settings.ignore_incapacitated_sight;
        self.team.with_status(if spared { Status::is_mobile } else { Status::is_living }).take(MAX_SURVIVORS)
    }

    /// Someone who sees `point` or a place where an SI created there may land.
    pub(crate) fn spawn_seen_by(&mut self, point: Vec3) -> Option<Client> {
        let seen = self.seen_by(point);
        if seen.is_some() || !self.ground.map.world.level.has_geometry() {
            return seen;
        }
        let lowered = |depth: f32| point - Vec3::Z * depth;
        self.seen_by(lowered(10.0)).or_else(|| {
            let probe = Sweep::ray(lowered(-4.0), lowered(32.0));
            let floor = self.ground.map.world.collision.trace(&probe, Filter::INFECTED_SOLID);
            match floor.hit.filter(|_| !floor.start_solid) {
                Some(_) => self.seen_by(probe.at(floor.fraction)),
                None => [2.0, 4.0, 6.0].into_iter().find_map(|depth| self.seen_by(lowered(depth))),
            }
        })
    }

    pub(crate) fn seen_by(&mut self, point: Vec3) -> Option<Client> {
        let world = &self.ground.map.world;
        if !world.level.has_geometry() {
            return self.viewers().find(|member| self.probably_sees(member, point)).map(Member::client);
        }
        let three_rays = self.uses_three_rays();
        let sees = |(member, suspects): &mut (&Member, &mut [Option<ObstacleId>; 2])| {
            rays(member, point, three_rays).enumerate().any(|(number, ray)| {
                let suspect = &mut suspects[usize::from(number == 1)];
                let blocker = world.collision.blocker(&ray, CLEAR_ENOUGH, Filter::SIGHT, *suspect);
                *suspect = blocker.or(*suspect);
                blocker.is_none()
            })
        };
        self.viewers().zip(&mut self.caches.suspects.0).find_map(|mut own| sees(&mut own).then(|| own.0.client()))
    }

    /// Stand-in for a map without geometry: near, level, and with a path not much longer than the straight line.
    fn probably_sees(&mut self, member: &Member, point: Vec3) -> bool {
        let offset = point - member.survivor.position;
        let path = |judge: &mut Self| judge.reach(judge.ground.map.nav.area_at(point)?, member);
        offset.length() <= 1500.0
            && offset.z.abs() <= 120.0
            && path(self).is_some_and(|own| own.distance <= 1.6 * offset.length())
    }
}
