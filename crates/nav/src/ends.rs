//! Where the route starts and ends.

use crate::{
    AreaIndex, NavMesh, PerArea, SpawnAttributes,
    search::{Tree, clusters},
    walking::survivor_routes,
};
use glam::Vec3;
use mapscope_world::{World, solidity::is_player_spawn};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum EndBasis {
    Chosen,
    PlayerSpawn,
    StartFlag,
    SafeRoom,
    LevelChange,
    RescueVehicle,
    Finale,
    Guess,
}

impl std::fmt::Display for EndBasis {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Chosen => "the point you chose",
            Self::PlayerSpawn => "a player spawn",
            Self::StartFlag => "the PLAYER_START areas",
            Self::SafeRoom => "a safe room",
            Self::LevelChange => "the level change",
            Self::RescueVehicle => "the rescue vehicle",
            Self::Finale => "the finale",
            Self::Guess => "a far end (a guess)",
        })
    }
}

#[derive(Debug, Clone, Default)]
pub struct Ends {
    /// `None` only on a mesh without areas.
    pub start: Option<(AreaIndex, EndBasis)>,
    /// Sets of areas, likeliest first. The goal is the far side of the first set that the start leads to.
    goals: Vec<(Vec<AreaIndex>, EndBasis)>,
}

impl Ends {
    /// Finds the ends from flags and entities, except where they are chosen.
    pub fn find(mesh: &NavMesh, world: &World, start: Option<AreaIndex>, goal: Option<AreaIndex>) -> Self {
        let has = |area: AreaIndex, flags| mesh[area].spawn_attributes.intersects(flags);
        let flagged = |flags| mesh.indices().filter(|&area| has(area, flags)).collect::<Vec<_>>();
        let mut rooms = clusters(mesh, |area| has(area, SpawnAttributes::CHECKPOINT));

        let exits =
            world.numbered_entities().filter(|(_, own)| own.is_any(&["info_changelevel", "trigger_changelevel"]));
        let exits: Vec<_> =
            exits.filter_map(|(id, _)| world.entity_bounds(id)).flat_map(|own| mesh.touching(own.grown(8.0))).collect();
        let at_exits = std::collections::BTreeSet::from_iter(&exits);
        let exit_room = rooms.iter().position(|room| room.iter().any(|area| at_exits.contains(area)));
        let exits = exit_room.map_or(exits, |room| rooms.remove(room));

        let start = start.map(|area| (area, EndBasis::Chosen)).or_else(|| find_start(mesh, world, &rooms));
        let at_start = |room: &Vec<AreaIndex>| {
            start.is_some_and(|(area, _)| room.iter().any(|&own| mesh[own].centre.distance(mesh[area].centre) < 500.0))
        };
        rooms.retain(|room| !at_start(room));
        // Single areas are marked by mistake, so the largest room is tried first.
        rooms.sort_by_key(|room| std::cmp::Reverse(room.len()));

        let mut goals = vec![(Vec::from_iter(goal), EndBasis::Chosen), (exits, EndBasis::LevelChange)];
        goals.extend(rooms.into_iter().map(|room| (room, EndBasis::SafeRoom)));
        goals.push((flagged(SpawnAttributes::RESCUE_VEHICLE), EndBasis::RescueVehicle));
        goals.push((flagged(SpawnAttributes::FINALE), EndBasis::Finale));
        goals.push((mesh.indices().collect(), EndBasis::Guess));
        Self { start, goals }
    }

    /// The goals that the map marks, whether or not they can be reached.
    pub fn marked_goals(&self) -> impl Iterator<Item = (&[AreaIndex], EndBasis)> {
        let marked = self.goals.iter().filter(|(areas, basis)| !areas.is_empty() && *basis != EndBasis::Guess);
        marked.map(|(areas, basis)| (&areas[..], *basis))
    }

    pub(crate) fn choose_goal(&self, routes: &Tree, flow: &PerArea<Option<f32>>) -> (Option<AreaIndex>, EndBasis) {
        let far_side = |areas: &[AreaIndex]| {
            // Roofs that only the infected get to are no goal, so those with the fewest doubtful links come first.
            let doubt = |area: AreaIndex| Some(((routes.distance(area)? - flow[area]?) / 1000.0).round() as u32);
            let least = areas.iter().filter_map(|&area| doubt(area)).min()?;
            let plausible = areas.iter().filter(|&&area| doubt(area) == Some(least));
            plausible.max_by(|&&a, &&b| flow[a].unwrap_or(0.0).total_cmp(&flow[b].unwrap_or(0.0))).copied()
        };
        let found = self.goals.iter().find_map(|(areas, basis)| Some((far_side(areas)?, *basis)));
        found.map_or((None, EndBasis::Guess), |(area, basis)| (Some(area), basis))
    }
}

fn find_start(mesh: &NavMesh, world: &World, rooms: &[Vec<AreaIndex>]) -> Option<(AreaIndex, EndBasis)> {
    let has = |area: AreaIndex, flags| mesh[area].spawn_attributes.intersects(flags);
    let spawns = world.entities.iter().filter(|entity| is_player_spawn(entity));
    let spawns: Vec<_> = spawns.filter_map(|entity| mesh.area_of_spawn(entity.origin())).collect();
    let marked: Vec<_> = mesh.indices().filter(|&area| has(area, SpawnAttributes::PLAYER_START)).collect();
    let spawn_in = |flags| spawns.iter().copied().find(|&area| has(area, flags));

    let by_spawn = |area| (area, EndBasis::PlayerSpawn);
    (spawn_in(SpawnAttributes::PLAYER_START).map(by_spawn))
        .or_else(|| Some((most_central(mesh, &marked)?, EndBasis::StartFlag)))
        .or_else(|| spawn_in(SpawnAttributes::CHECKPOINT).or(spawns.first().copied()).map(by_spawn))
        .or_else(|| Some((first_room(mesh, rooms)?, EndBasis::SafeRoom)))
        .or_else(|| Some((far_end(mesh, rooms.first().map(|room| room[0]))?, EndBasis::Guess)))
}

fn most_central(mesh: &NavMesh, areas: &[AreaIndex]) -> Option<AreaIndex> {
    let middle = areas.iter().map(|&area| mesh[area].centre).sum::<Vec3>() / areas.len() as f32;
    areas.iter().copied().min_by(|&a, &b| mesh[a].centre.distance(middle).total_cmp(&mesh[b].centre.distance(middle)))
}

/// Of the two largest safe rooms, the one from which the other is easier to get to: routes have one-way drops.
fn first_room(mesh: &NavMesh, rooms: &[Vec<AreaIndex>]) -> Option<AreaIndex> {
    let mut rooms: Vec<_> = rooms.iter().collect();
    rooms.sort_by_key(|room| std::cmp::Reverse(room.len()));
    let (a, b) = (most_central(mesh, rooms.first()?)?, most_central(mesh, rooms.get(1)?)?);
    let effort = |from, to| survivor_routes(mesh, Some(from)).distance(to).unwrap_or(f32::INFINITY);
    Some(if effort(a, b) <= effort(b, a) { a } else { b })
}

/// The area furthest from `goal`, or one end of the largest part of the mesh.
fn far_end(mesh: &NavMesh, goal: Option<AreaIndex>) -> Option<AreaIndex> {
    let largest = || most_central(mesh, &clusters(mesh, |_| true).into_iter().max_by_key(Vec::len)?);
    let tree = crate::search::backward(mesh, [goal.or_else(largest)?]);
    let reached = mesh.indices().filter_map(|area| Some((tree.distance(area)?, area)));
    reached.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, area)| area)
}
