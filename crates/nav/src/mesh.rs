use crate::{Area, AreaId, SpawnAttributes, Teams, grid::Grid};
use glam::Vec3;
use mapscope_formats::nav::{Dialect, Ladder, NavFile};
use mapscope_world::Aabb;
use rustc_hash::FxHashMap;
use std::ops::{Deref, DerefMut, Index, IndexMut};

/// An area's place in a [`NavMesh`]. Users know areas by [`AreaId`] instead.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AreaIndex(pub u32);

/// One value for each area.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct PerArea<T>(pub Vec<T>);

impl<T> Index<AreaIndex> for PerArea<T> {
    type Output = T;

    #[inline]
    fn index(&self, area: AreaIndex) -> &T {
        &self.0[area.0 as usize]
    }
}

impl<T> IndexMut<AreaIndex> for PerArea<T> {
    #[inline]
    fn index_mut(&mut self, area: AreaIndex) -> &mut T {
        &mut self.0[area.0 as usize]
    }
}

impl<T> Deref for PerArea<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> DerefMut for PerArea<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

/// One directed edge, seen from one of its ends.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Link {
    /// The other end.
    pub area: AreaIndex,
    /// The distance between the two centres.
    pub cost: f32,
    pub ladder: bool,
}

#[derive(Debug, Clone)]
struct Links {
    starts: Vec<u32>,
    links: Vec<Link>,
}

impl Links {
    /// Of two edges between the same areas, the one without a ladder is kept.
    fn new(areas: &[Area], mut edges: Vec<(AreaIndex, AreaIndex, bool)>) -> Self {
        edges.sort_unstable();
        edges.dedup_by_key(|&mut (from, to, _)| (from, to));
        let centre = |area: AreaIndex| areas[area.0 as usize].centre;
        Self {
            starts: (0..=areas.len() as u32).map(|area| edges.partition_point(|edge| edge.0.0 < area) as u32).collect(),
            links: edges
                .iter()
                .map(|&(from, area, ladder)| Link { area, cost: centre(from).distance(centre(area)), ladder })
                .collect(),
        }
    }

    #[inline]
    fn of(&self, area: AreaIndex) -> &[Link] {
        &self.links[self.starts[area.0 as usize] as usize..self.starts[area.0 as usize + 1] as usize]
    }
}

#[derive(Debug, Clone)]
pub struct NavMesh {
    areas: PerArea<Area>,
    pub ladders: Vec<Ladder>,
    pub places: Vec<String>,
    pub dialect: Dialect,
    pub bounds: Aabb,
    outgoing: Links,
    incoming: Links,
    /// The mean cost of a link.
    pub(crate) typical_cost: f32,
    pub(crate) has_blocked_areas: bool,
    by_id: FxHashMap<AreaId, AreaIndex>,
    grid: Grid,
}

impl Index<AreaIndex> for NavMesh {
    type Output = Area;

    #[inline]
    fn index(&self, area: AreaIndex) -> &Area {
        &self.areas[area]
    }
}

impl NavMesh {
    /// How far from an area a player may be and still count as in it.
    pub const REACH: f32 = 120.0;

    /// Links to areas or ladders that do not exist are dropped.
    pub fn new(file: &NavFile) -> Self {
        let areas: Vec<_> = file.areas.iter().map(Area::new).collect();
        let numbered = || (0..).map(AreaIndex).zip(&file.areas);
        let by_id: FxHashMap<_, _> = numbered().map(|(index, area)| (area.id, index)).collect();
        let ladders: FxHashMap<_, _> = file.ladders.iter().map(|ladder| (ladder.id, ladder)).collect();
        let mut edges = Vec::new();
        for (from, area) in numbered() {
            let up = area.ladders_up.iter().filter_map(|id| ladders.get(id)).flat_map(|ladder| ladder.top_areas);
            let down = area.ladders_down.iter().filter_map(|id| ladders.get(id)).map(|ladder| ladder.bottom_area);
            // A ladder's unused ends hold 0.
            let climbs = up.chain(down).filter(|id| id.0 != 0).map(|id| (id, true));
            let targets = area.connections.iter().map(|&id| (id, false)).chain(climbs);
            edges.extend(
                targets.filter_map(|(id, ladder)| Some((from, *by_id.get(&id)?, ladder))).filter(|edge| edge.1 != from),
            );
        }
        let incoming = Links::new(&areas, edges.iter().map(|&(from, to, ladder)| (to, from, ladder)).collect());
        let total_cost: f64 = incoming.links.iter().map(|link| f64::from(link.cost)).sum();
        let bounds = areas.iter().map(Area::bounds).fold(Aabb::EMPTY, Aabb::union);
        Self {
            typical_cost: (total_cost / incoming.links.len().max(1) as f64) as f32,
            has_blocked_areas: false,
            outgoing: Links::new(&areas, edges),
            incoming,
            grid: Grid::new(&areas, bounds),
            areas: PerArea(areas),
            ladders: file.ladders.clone(),
            places: file.places.clone(),
            dialect: file.dialect,
            bounds,
            by_id,
        }
    }

    pub fn len(&self) -> usize {
        self.areas.len()
    }

    pub fn is_empty(&self) -> bool {
        self.areas.is_empty()
    }

    pub fn indices(&self) -> impl DoubleEndedIterator<Item = AreaIndex> + ExactSizeIterator + Clone + use<> {
        (0..self.len() as u32).map(AreaIndex)
    }

    pub fn areas(&self) -> impl Iterator<Item = (AreaIndex, &Area)> + Clone {
        self.indices().zip(self.areas.iter())
    }

    pub fn per_area<T>(&self, value: impl FnMut(AreaIndex) -> T) -> PerArea<T> {
        PerArea(self.indices().map(value).collect())
    }

    pub fn index_of(&self, id: AreaId) -> Option<AreaIndex> {
        self.by_id.get(&id).copied()
    }

    #[inline]
    pub fn links_from(&self, area: AreaIndex) -> &[Link] {
        self.outgoing.of(area)
    }

    #[inline]
    pub fn links_into(&self, area: AreaIndex) -> &[Link] {
        self.incoming.of(area)
    }

    pub fn link_count(&self) -> usize {
        self.outgoing.links.len()
    }

    pub fn is_linked(&self, from: AreaIndex, to: AreaIndex) -> bool {
        self.links_from(from).binary_search_by_key(&to, |link| link.area).is_ok()
    }

    pub fn block(&mut self, area: AreaIndex, teams: Teams) {
        self.areas[area].blocked |= teams;
        self.has_blocked_areas = true;
    }

    pub fn set_spawn_attributes(&mut self, area: AreaIndex, attributes: SpawnAttributes, value: bool) {
        self.areas[area].spawn_attributes.set(attributes, value);
    }

    /// Each area over or under `point`, with its height there.
    pub fn column(&self, point: Vec3) -> impl Iterator<Item = (AreaIndex, f32)> {
        let flat = point.truncate();
        let covering = self.grid.near(flat, flat).filter(move |&area| self[area].covers(flat));
        covering.map(move |area| (area, self[area].surface_point(flat).z))
    }

    /// The engine's lookup: the highest area from 5 above `point` to 120 below it, with no sideways tolerance.
    pub fn area_beneath(&self, point: Vec3) -> Option<AreaIndex> {
        let within = self.column(point).filter(|&(_, z)| point.z - Self::REACH <= z && z <= point.z + 5.0);
        within.min_by(|a, b| b.1.total_cmp(&a.1)).map(|(area, _)| area)
    }

    /// Mappers sink spawn points a little into the floor.
    pub fn area_of_spawn(&self, origin: Vec3) -> Option<AreaIndex> {
        self.area_at(origin + Vec3::Z * 16.0)
    }

    /// The area under `point`, otherwise the nearest within [`Self::REACH`].
    pub fn area_at(&self, point: Vec3) -> Option<AreaIndex> {
        self.area_beneath(point).or_else(|| self.nearest(point, Self::REACH))
    }

    pub fn nearest(&self, point: Vec3, radius: f32) -> Option<AreaIndex> {
        let flat = point.truncate();
        let measured = self
            .grid
            .near(flat - radius, flat + radius)
            .map(|area| (self[area].surface_point(flat).distance(point), area));
        let within = measured.filter(|&(distance, _)| distance <= radius);
        within.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))).map(|(_, area)| area)
    }

    /// The areas that touch a box, in order.
    pub fn touching(&self, bounds: Aabb) -> Vec<AreaIndex> {
        let near = self.grid.near(bounds.min.truncate(), bounds.max.truncate());
        let mut areas: Vec<_> = near.filter(|&area| self[area].bounds().touches(bounds)).collect();
        areas.sort_unstable();
        areas.dedup();
        areas
    }

    /// The first area that a segment meets, and where.
    pub fn pick(&self, start: Vec3, end: Vec3) -> Option<(AreaIndex, Vec3)> {
        let crossing = |(index, area): (AreaIndex, &Area)| {
            let bounds = area.bounds().grown_by(Vec3::Z * 0.5);
            let (near, far) = (start.lerp(end, bounds.entry(start, end)?), end.lerp(start, bounds.entry(end, start)?));
            let [before, after] = [near, far].map(|point| point.z - area.surface_point(point.truncate()).z);
            let point = near.lerp(far, if before == after { 0.0 } else { before / (before - after) });
            (before * after <= 0.0).then(|| (index, area.surface_point(point.truncate())))
        };
        self.areas()
            .filter_map(crossing)
            .min_by(|a, b| a.1.distance_squared(start).total_cmp(&b.1.distance_squared(start)))
    }
}
