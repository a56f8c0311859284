//! Where kills happen, for an analysis of a whole map.

use crate::{
    HALF_SIZE,
    kill::STANDING_HALF_HEIGHT,
    reach::{DEFENDERS, ROBOTS, in_respawn_room, walkable},
};
use glam::{Vec2, Vec3};
use mapscope_map::{Map, Rng};
use mapscope_nav::AreaIndex;
use mapscope_world::{Aabb, Entity, Filter, Sweep};
use rand::RngExt;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Debug, Clone, Copy)]
enum Site {
    Point(Vec3),
    Area(AreaIndex),
    Track(Vec3, Vec3),
}

/// Places to draw kills from, each by its size.
#[derive(Debug, Clone)]
pub struct Sites {
    /// Each with the running total of the weights.
    sites: Vec<(f64, Site)>,
    /// Ends the phrase "kills ...".
    pub description: &'static str,
    /// Whether to draw again where a stale nav runs through a wall, in which no robot can die.
    in_the_open: bool,
}

impl Sites {
    fn new(weighted: impl IntoIterator<Item = (f32, Site)>, description: &'static str) -> Option<Self> {
        let running = |total: &mut f64, (weight, site): (f32, Site)| {
            *total += f64::from(weight);
            Some((*total, site))
        };
        let sites: Vec<_> = weighted.into_iter().filter(|&(weight, _)| weight > 0.0).scan(0.0, running).collect();
        (!sites.is_empty()).then_some(Self { sites, description, in_the_open: false })
    }

    fn areas(map: &Map, keep: impl Fn(AreaIndex) -> bool, description: &'static str) -> Option<Self> {
        let kept = map.nav.areas().filter(|&(index, _)| keep(index));
        Self::new(kept.map(|(index, area)| (area.size().element_product(), Site::Area(index))), description)
    }

    pub fn at(feet: Vec3) -> Self {
        Self { sites: vec![(1.0, Site::Point(feet))], description: "at one point", in_the_open: false }
    }

    pub fn everywhere(map: &Map) -> Option<Self> {
        Self::areas(map, |_| true, "over the whole nav")
    }

    /// The nav that robots can walk, outside every respawn room.
    pub fn walked(map: &Map) -> Option<Self> {
        let reached = walkable(map, ROBOTS, DEFENDERS);
        let outside = |area| !in_respawn_room(map, map.nav[area].middle(), None);
        Self::areas(map, |area| reached[area] && outside(area), "over the nav that robots walk, outside spawn rooms")
            .or_else(|| Self::areas(map, outside, "over the nav outside spawn rooms"))
            .map(|sites| Self { in_the_open: true, ..sites })
    }

    /// Along the `path_track` chain from `start`. Without one: the chains named for tanks, or else all that run over nav.
    pub fn tank_track(map: &Map, start: Option<&str>) -> Option<Self> {
        let nodes = map.world.entities.iter().filter(|entity| entity.is("path_track"));
        let nodes: BTreeMap<_, _> = nodes.filter_map(|entity| Some((entity.name()?.to_lowercase(), entity))).collect();
        let next = |node: &Entity| nodes.get_key_value(&node.get("target")?.to_lowercase());
        let for_tanks = |name: &&String| name.contains("tank") || name.contains("boss");
        let chosen: BTreeSet<_> = match start {
            Some(start) => {
                let chain = std::iter::successors(nodes.get_key_value(&start.to_lowercase()), |(_, node)| next(node));
                chain.take(nodes.len()).map(|(name, _)| name).collect()
            }
            None if nodes.keys().any(|name| for_tanks(&name)) => nodes.keys().filter(for_tanks).collect(),
            None => nodes.keys().collect(),
        };
        let segments =
            chosen.into_iter().filter_map(|name| Some((nodes[name].origin(), next(nodes[name])?.1.origin())));
        // A tank cannot be hurt before it is on the field.
        let on_field = segments.filter(|(from, to)| map.nav.nearest(from.midpoint(*to), 200.0).is_some());
        Self::new(on_field.map(|(from, to)| (from.distance(to), Site::Track(from, to))), "along the tank track")
    }

    /// The victim's feet, and the area that they are in.
    pub fn draw(&self, map: &Map, rng: &mut Rng) -> (Vec3, Option<AreaIndex>) {
        const MOST_DRAWS: usize = 16;
        let is_buried = |feet: Vec3| {
            let chest = Aabb::centred(feet + Vec3::Z * STANDING_HALF_HEIGHT, HALF_SIZE);
            self.in_the_open && map.world.collision.overlap(chest, Filter::SOLID).is_some()
        };
        let open = (1..MOST_DRAWS).map(|_| self.draw_once(map, rng)).find(|&(feet, _)| !is_buried(feet));
        open.unwrap_or_else(|| self.draw_once(map, rng))
    }

    fn draw_once(&self, map: &Map, rng: &mut Rng) -> (Vec3, Option<AreaIndex>) {
        let pick = rng.random::<f64>() * self.sites[self.sites.len() - 1].0;
        match self.sites[self.sites.partition_point(|&(total, _)| total <= pick).min(self.sites.len() - 1)].1 {
            Site::Point(feet) => (feet, map.nav.area_beneath(feet)),
            Site::Area(index) => {
                let area = &map.nav[index];
                (area.surface_point(area.min + area.size() * Vec2::new(rng.random(), rng.random())), Some(index))
            }
            Site::Track(from, to) => {
                // A tank drives on the ground, wherever its nodes hang.
                let point = from.lerp(to, rng.random());
                let down = Sweep::ray(point + Vec3::Z * 64.0, point - Vec3::Z * 512.0);
                let ground = map.world.collision.trace(&down, Filter::SOLID);
                let feet = ground.hit.filter(|_| !ground.start_solid).map_or(point, |_| down.at(ground.fraction));
                (feet, map.nav.area_at(feet))
            }
        }
    }
}
