//! Who can collect a pack that stays.

use crate::{Arena, Defender, DefenderClass, Outcome, defender::EYE_HEIGHT};
use glam::{Vec2, Vec3};
use mapscope_map::Map;
use mapscope_nav::{AreaIndex, Link, PerArea, search::spread_fully};
use mapscope_world::{Aabb, Filter, TriggerKind, solidity::is_player_spawn};

pub(crate) const DEFENDERS: i64 = 2;
pub(crate) const ROBOTS: i64 = 3;
/// How far apart the places are from which a defender is tried.
const STRIDE: f32 = 48.0;
const ELBOW_ROOM: f32 = 8.0;

/// The areas under a team's spawn points; failing that, under any that belong to no team.
pub(crate) fn spawn_areas(map: &Map, team: i64) -> Vec<AreaIndex> {
    let of_team = |team| {
        let spawns =
            map.world.entities.iter().filter(|entity| is_player_spawn(entity) && entity.integer("TeamNum") == team);
        spawns.filter_map(|entity| map.nav.area_of_spawn(entity.origin())).collect::<Vec<_>>()
    };
    Some(of_team(team)).filter(|areas| !areas.is_empty()).unwrap_or_else(|| of_team(0))
}

/// Whether someone standing at `feet` is in a respawn room, of `team` if one is given.
pub(crate) fn in_respawn_room(map: &Map, feet: Vec3, team: Option<i64>) -> bool {
    let rooms = map.world.triggers.iter().filter(|trigger| trigger.kind == TriggerKind::RespawnRoom);
    let mut rooms =
        rooms.filter(|room| team.is_none_or(|team| map.world.entity(room.entity).integer("TeamNum") == team));
    rooms.any(|room| room.shape_contains(feet + Vec3::Z * 24.0))
}

/// The areas that `team` can walk to without entering the `other` team's rooms. All of them, if it has no spawn.
pub(crate) fn walkable(map: &Map, team: i64, other: i64) -> PerArea<bool> {
    let (nav, spawns) = (&map.nav, spawn_areas(map, team));
    let open = nav.per_area(|area| !in_respawn_room(map, nav[area].middle(), Some(other)));
    if spawns.is_empty() {
        return open;
    }
    let mut teleports = map.teleports();
    teleports.sort_unstable();
    let links = |area| {
        let leaps = teleports[teleports.partition_point(|own| own.0 < area)..]
            .iter()
            .take_while(move |own| own.0 == area)
            .map(|&(_, area)| Link { area, cost: 0.0, ladder: false });
        nav.links_from(area).iter().copied().chain(leaps).filter(|link| open[link.area])
    };
    spread_fully(nav, spawns, links).reached()
}

pub(crate) fn defended_areas(map: &Map) -> PerArea<bool> {
    walkable(map, DEFENDERS, ROBOTS)
}

impl Arena {
    /// The outcome for a pack that stays at `point`, and where someone can stand to collect it.
    pub fn reach(&self, point: Vec3) -> (Outcome, Option<Vec3>) {
        let nav = &self.map.nav;
        let collects = |class, feet| Defender { class, feet }.can_collect(point, self);
        let beneath = nav.area_beneath(point).filter(|&area| self.defended[area]);
        if let Some(feet) = beneath
            .map(|area| nav[area].surface_point(point.truncate()))
            .filter(|&feet| collects(DefenderClass::Other, feet))
        {
            return (Outcome::Collectable, Some(feet));
        }
        // The nav runs right up to walls and into them, and from there one would see through.
        let has_room = |feet: Vec3| {
            let head = Aabb::centred(feet + Vec3::Z * EYE_HEIGHT, Vec3::new(ELBOW_ROOM, ELBOW_ROOM, 1.0));
            self.collision().overlap(head, Filter::SOLID).is_none()
        };
        // Touch reaches a little further up than the radius does.
        let searches =
            [(DefenderClass::Other, 96.0, Outcome::Collectable), (DefenderClass::Scout, 288.0, Outcome::ScoutOnly)];
        let found = searches.into_iter().find_map(|(class, radius, outcome)| {
            let areas =
                nav.touching(Aabb::centred(point, Vec3::splat(radius))).into_iter().filter(|&area| self.defended[area]);
            let mut places = areas.flat_map(|area| {
                let area = &nav[area];
                let (min, max) = (area.min.max(point.truncate() - radius), area.max.min(point.truncate() + radius));
                let steps = ((max - min) / STRIDE).ceil().max(Vec2::ONE);
                let lattice = (0..steps.y as u32)
                    .flat_map(move |y| (0..steps.x as u32).map(move |x| Vec2::new(x as f32, y as f32)));
                let lattice = lattice.map(move |step| min + (max - min) * (step + 0.5) / steps);
                let inset = (area.size() / 2.0).min(Vec2::splat(ELBOW_ROOM + 1.0));
                [point.truncate().max(area.min + inset).min(area.max - inset)]
                    .into_iter()
                    .chain(lattice)
                    .map(|flat| area.surface_point(flat))
            });
            Some((outcome, Some(places.find(|&feet| collects(class, feet) && has_room(feet))?)))
        });
        found.unwrap_or((Outcome::Unreachable, None))
    }
}
