//! Places to stand on a lattice, and the ways between them.

mod crossing;
mod parts;
mod routes;

use crate::{
    EYE_HEIGHT,
    sight::{Sight, area_under},
};
use glam::{IVec2, IVec3, Vec2, Vec3};
use mapscope_map::Map;
use mapscope_nav::{Area, AreaIndex, NavMesh, PerArea, lift_links};
use mapscope_world::{Aabb, Filter, Teleport, solidity::is_player_spawn};
use rustc_hash::FxHashSet;
use std::{
    ops::{Index, Range},
    sync::Arc,
};

pub use routes::{Routes, Waypoint};

const SPACING: f32 = 64.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StandpointId(pub u32);

impl StandpointId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Standpoint {
    pub feet: Vec3,
    /// `None` where the nav runs through something solid: one can pass, but not look.
    pub eye: Option<Vec3>,
    pub area: AreaIndex,
    /// It stands for the cube of 64 · 2^rank units around it, where fewer standpoints will do.
    pub(crate) rank: u8,
    /// Standpoints of one part can all be walked to from each other.
    pub(crate) part: u32,
}

#[derive(Debug, Clone)]
struct Edge {
    to: StandpointId,
    length: f32,
    via: Box<[Waypoint]>,
}

#[derive(Debug)]
pub struct Standpoints {
    nav: Arc<NavMesh>,
    points: Vec<Standpoint>,
    of_area: PerArea<Range<u32>>,
    edges: Vec<Vec<Edge>>,
    /// For each part, the most standpoints that one walk from it can visit.
    ahead: Vec<u32>,
    pub spawns: Vec<StandpointId>,
}

impl Index<StandpointId> for Standpoints {
    type Output = Standpoint;

    fn index(&self, id: StandpointId) -> &Standpoint {
        &self.points[id.index()]
    }
}

/// The first lattice point of an area, and how many there are along each axis.
fn lattice(area: &Area) -> (IVec2, IVec2) {
    let [first, end] = [area.min, area.max].map(|corner| (corner / SPACING - 0.5).ceil().as_ivec2());
    (first, end - first)
}

/// At standing height, or ducked under a low ceiling.
pub(crate) fn eye_above(sight: &Sight, feet: Vec3) -> Vec3 {
    const KNEE: f32 = 20.0;
    const CROWN: f32 = 8.0;
    let ceiling = sight.first_hit(feet + Vec3::Z * KNEE, feet + Vec3::Z * (EYE_HEIGHT + CROWN));
    feet.with_z(ceiling.map_or(feet.z + EYE_HEIGHT, |ceiling| (ceiling.z - CROWN).max(feet.z + KNEE - 1.0)))
}

impl Standpoints {
    pub(crate) fn estimate(nav: &NavMesh) -> f64 {
        nav.areas().map(|(_, area)| lattice(area).1.as_dvec2().element_product().max(1.0)).sum()
    }

    pub(crate) fn new(map: &Map, sight: &Sight) -> Self {
        let mut points = Vec::new();
        let of_area = map.nav.per_area(|area| {
            let start = points.len() as u32;
            let (first, count) = lattice(&map.nav[area]);
            let steps = (0..count.y).flat_map(|y| (0..count.x).map(move |x| first + IVec2::new(x, y)));
            let mut places: Vec<Vec2> = steps.map(|step| (step.as_vec2() + 0.5) * SPACING).collect();
            places.extend(places.is_empty().then(|| map.nav[area].centre.truncate()));
            points.extend(places.into_iter().map(|place| {
                let feet = map.nav[area].surface_point(place);
                let head = Aabb::centred(eye_above(sight, feet), Vec3::splat(2.0));
                let open = map.world.collision.overlap(head, Filter::WALKER).is_none();
                Standpoint { feet, eye: open.then(|| head.centre()), area, rank: 0, part: 0 }
            }));
            start..points.len() as u32
        });
        let edges = vec![Vec::new(); points.len()];
        let mut own = Self { nav: map.nav.clone(), points, of_area, edges, ahead: Vec::new(), spawns: Vec::new() };
        own.rank();
        map.nav.indices().for_each(|area| own.link_area(map, area));
        own.link_teleports(map);
        own.find_parts();
        let spawns = map.world.entities.iter().filter(|entity| is_player_spawn(entity));
        own.spawns = spawns.filter_map(|spawn| own.under(spawn.origin() + Vec3::Z * 32.0)).collect();
        own
    }

    fn rank(&mut self) {
        let mut taken: FxHashSet<(u8, IVec3)> = FxHashSet::default();
        for point in self.points.iter_mut().filter(|point| point.eye.is_some()) {
            let cube = |rank: u8| (point.feet / (SPACING * f32::from(1_u8 << rank))).floor().as_ivec3();
            point.rank = (1..=3).take_while(|&rank| taken.insert((rank, cube(rank)))).last().unwrap_or(0);
        }
    }

    fn link_area(&mut self, map: &Map, area: AreaIndex) {
        let nav = &map.nav;
        let (start, count) = (self.of_area[area].start as i32, lattice(&nav[area]).1);
        let id = |step: IVec2| StandpointId((start + step.y * count.x + step.x) as u32);
        for step in (0..count.y).flat_map(|y| (0..count.x).map(move |x| IVec2::new(x, y))) {
            let around = (0..9).map(|index| step + IVec2::new(index % 3, index / 3) - 1);
            for next in around.filter(|&next| next != step && next.min_element() >= 0 && next.cmplt(count).all()) {
                self.link(id(step), id(next), Vec::new());
            }
        }
        for link in nav.links_from(area).iter().copied().chain(lift_links(nav, area)) {
            let beyond = &nav[link.area];
            let nearest = self.nearest_in(area, nav[area].crossing(beyond).0);
            for from in self.in_area(area) {
                let feet = self[from].feet;
                if from == nearest || (!link.ladder && beyond.surface_point(feet.truncate()).distance(feet) <= SPACING)
                {
                    let to = self.nearest_in(link.area, feet);
                    self.link(from, to, crossing::between(map, &self[from], &self[to], link.ladder));
                }
            }
        }
    }

    fn link_teleports(&mut self, map: &Map) {
        for Teleport { bounds, exit, .. } in map.world.teleports().filter(|own| own.enabled) {
            let Some(exit) = self.under(exit + Vec3::Z * 32.0) else { continue };
            for area in map.nav.touching(bounds.grown_by(Vec3::new(16.0, 16.0, 36.0))) {
                let (from, arrival) = (self.nearest_in(area, bounds.centre()), self[exit].feet);
                self.link(
                    from,
                    exit,
                    vec![Waypoint::walked(self[from].feet), Waypoint { feet: arrival, teleported: true }],
                );
            }
        }
    }

    fn link(&mut self, from: StandpointId, to: StandpointId, via: Vec<Waypoint>) {
        let way = [&[Waypoint::walked(self[from].feet)], &via[..], &[Waypoint::walked(self[to].feet)]].concat();
        self.edges[from.index()].push(Edge { to, length: Waypoint::length(&way), via: via.into() });
    }

    pub fn ids(&self) -> impl ExactSizeIterator<Item = StandpointId> + Clone + use<> {
        (0..self.points.len() as u32).map(StandpointId)
    }

    fn in_area(&self, area: AreaIndex) -> impl Iterator<Item = StandpointId> + use<> {
        self.of_area[area].clone().map(StandpointId)
    }

    fn nearest_of(&self, ids: impl Iterator<Item = StandpointId>, point: Vec3) -> Option<StandpointId> {
        ids.min_by(|&a, &b| self[a].feet.distance_squared(point).total_cmp(&self[b].feet.distance_squared(point)))
    }

    fn nearest_in(&self, area: AreaIndex, point: Vec3) -> StandpointId {
        self.nearest_of(self.in_area(area), point).expect("every area has a standpoint")
    }

    /// The nearest standpoint on the floor under an eye.
    pub fn under(&self, eye: Vec3) -> Option<StandpointId> {
        area_under(&self.nav, eye).map(|area| self.nearest_in(area, eye))
    }

    /// Where a walk from an eye would start, even if that is over no floor.
    pub fn locate(&self, eye: Vec3) -> Option<StandpointId> {
        self.under(eye).or_else(|| self.nearest_of(self.ids(), eye - Vec3::Z * EYE_HEIGHT))
    }

    /// How much of the map is still open to someone who stands here. One-way steps only ever lower it.
    pub(crate) fn prospects_from(&self, id: StandpointId) -> u32 {
        self.ahead[self[id].part as usize]
    }
}
