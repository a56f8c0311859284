//! How survivors get about: which links they use, and the line that they walk.

use crate::{
    AreaIndex, Attributes, Link, NavMesh, Teams,
    search::{Tree, spread_fully},
};
use glam::Vec3;
use mapscope_formats::nav::Dialect;

/// Survivors get onto a ledge this high with a crouch jump.
const JUMP_HEIGHT: f32 = 66.0;
/// A longer fall incapacitates.
const SAFE_DROP: f32 = 400.0;
/// What a link that survivors probably cannot use costs on top. A ban would cut many maps in two, because the nav
/// does not record which ladders and climbs are theirs.
const DOUBTFUL: f32 = 30_000.0;

/// The points one walks through along `areas`, from the middle of the first to the middle of the last.
pub fn waypoints(mesh: &NavMesh, areas: &[AreaIndex]) -> Vec<Vec3> {
    let crossings = areas.windows(2).flat_map(|pair| {
        let (leave, arrive) = mesh[pair[0]].crossing(&mesh[pair[1]]);
        // Up a wall or ladder first and over its edge then; the other way round going down.
        [leave, if arrive.z > leave.z { leave.with_z(arrive.z) } else { arrive.with_z(leave.z) }, arrive]
    });
    let [first, last] = [areas.first(), areas.last()].map(|area| area.map(|&area| mesh[area].middle()));
    let mut points: Vec<_> = first.into_iter().chain(crossings).chain(last).collect();
    points.dedup();
    points
}

/// What survivors pay for a link on top of its length: nothing if they can be expected to use it.
fn doubt(mesh: &NavMesh, from: AreaIndex, link: &Link) -> f32 {
    let (own, next) = (&mesh[from], &mesh[link.area]);
    let (leave, arrive) = own.crossing(next);
    let rise = if link.ladder { 0.0 } else { arrive.z - leave.z };
    // Most of that game's ladders are for the infected alone.
    let for_infected = mesh.dialect == Dialect::Left4Dead
        && (link.ladder
            || next.attributes.intersects(Attributes::TANK_ONLY | Attributes::MOB_ONLY | Attributes::PLAYERCLIP));
    if rise < -SAFE_DROP {
        DOUBTFUL * 3.0
    } else if for_infected || rise > JUMP_HEIGHT || next.blocked.contains(Teams::SURVIVORS) {
        DOUBTFUL
    } else {
        0.0
    }
}

/// Whether survivors can be expected to use a link.
pub fn plausible_for_survivors(mesh: &NavMesh, from: AreaIndex, link: &Link) -> bool {
    doubt(mesh, from, link) == 0.0
}

/// The areas that a lift joins `area` to. The nav marks a lift's floor at each stop, but links none of them.
pub fn lift_links(mesh: &NavMesh, area: AreaIndex) -> Vec<Link> {
    let in_lift = |area: AreaIndex| {
        mesh.dialect == Dialect::Left4Dead && mesh[area].attributes.contains(Attributes::HAS_ELEVATOR)
    };
    let shaft = || mesh.touching(mesh[area].bounds().grown_by(Vec3::new(-1.0, -1.0, mesh.bounds.size().z)));
    let stops = if in_lift(area) { shaft() } else { Vec::new() };
    let link =
        |stop: AreaIndex| Link { area: stop, cost: mesh[area].centre.distance(mesh[stop].centre), ladder: false };
    stops.into_iter().filter(|&stop| stop != area && in_lift(stop)).map(link).collect()
}

/// The survivors' routes from `start`. The distances include the price of doubtful links.
pub(crate) fn survivor_routes(mesh: &NavMesh, start: Option<AreaIndex>) -> Tree {
    spread_fully(mesh, start, |area| {
        let priced = move |link: &Link| Link { cost: link.cost + doubt(mesh, area, link), ..*link };
        mesh.links_from(area).iter().map(priced).chain(lift_links(mesh, area))
    })
}
