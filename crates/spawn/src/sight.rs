//! Whether a survivor can see a point. There is no range limit and no field of view.

use crate::{Client, EYE_HEIGHT, MAX_SURVIVORS, Member, Purpose, Status, filters::Judge};
use glam::Vec3;
use mapscope_world::{
    Collision, Filter, Sweep,
    collision::{FAN_RAYS, Suspects},
};

/// A ray that gets this far counts as clear.
pub const CLEAR_ENOUGH: f32 = 0.99;

/// The rays from one survivor to an SI whose feet are at `point`.
pub fn rays(member: &Member, point: Vec3, three_rays: bool) -> impl Iterator<Item = Sweep> {
    (0..ray_count(three_rays)).map(move |number| ray(member, point, number))
}

fn ray_count(three_rays: bool) -> usize {
    if three_rays { 4 } else { 2 }
}

#[inline]
fn ray(member: &Member, point: Vec3, number: usize) -> Sweep {
    // The second is the stand-in for the engine's own visibility test.
    let (aside, height) = [(0.0, EYE_HEIGHT), (0.0, 32.0), (-16.0, EYE_HEIGHT), (16.0, EYE_HEIGHT)][number];
    Sweep::ray(member.eye + member.right * aside, point + Vec3::Z * height)
}

/// `point`, and then the places where an SI created there may land.
pub fn landings(collision: &Collision, point: Vec3) -> impl Iterator<Item = Vec3> {
    let lowered = move |depth: f32| point - Vec3::Z * depth;
    let settled = move || {
        let probe = Sweep::ray(lowered(-4.0), lowered(32.0));
        let floor = collision.trace(&probe, Filter::INFECTED_SOLID);
        match floor.hit.filter(|_| !floor.start_solid) {
            Some(_) => [Some(probe.at(floor.fraction)), None, None],
            None => [2.0, 4.0, 6.0].map(|depth| Some(lowered(depth))),
        }
    };
    [point, lowered(10.0)].into_iter().chain(std::iter::once_with(settled).flatten().flatten())
}

/// The first of `viewers` with a clear ray to an SI whose feet are at `point`.
pub fn first_to_see<'a>(
    mut viewers: impl Iterator<Item = &'a Member>,
    point: Vec3,
    three_rays: bool,
    collision: &Collision,
    suspects: &mut Suspects,
) -> Option<Client> {
    let each = ray_count(three_rays);
    loop {
        let (mut group, mut size) = ([viewers.next()?; FAN_RAYS / 4], 1);
        for (place, member) in group[1..].iter_mut().zip(viewers.by_ref()) {
            (*place, size) = (member, size + 1);
        }
        let owner = |number: usize| group[number >> each.ilog2()];
        let numbered = |number: usize| ray(owner(number), point, number & (each - 1));
        if let Some(number) = collision.first_clear(size * each, numbered, CLEAR_ENOUGH, Filter::SIGHT, suspects) {
            return Some(owner(number).client());
        }
    }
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
        let world = &self.ground.map.world;
        let places = if world.level.has_geometry() { usize::MAX } else { 1 };
        landings(&world.collision, point).take(places).find_map(|place| self.seen_by(place))
    }

    pub(crate) fn seen_by(&mut self, point: Vec3) -> Option<Client> {
        let world = &self.ground.map.world;
        if !world.level.has_geometry() {
            return self.viewers().find(|member| self.probably_sees(member, point)).map(Member::client);
        }
        first_to_see(self.viewers(), point, self.uses_three_rays(), &world.collision, &mut self.caches.suspects)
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
