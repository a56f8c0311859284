//! Sight on a nav alone: it holds where a straight walk across linked areas gets there.

use glam::{Vec2, Vec3};
use mapscope_nav::{Area, AreaIndex, NavMesh, search::both_ways};

/// Linked areas do not always quite touch.
const GAP: f32 = 2.0;
/// How far a sample may be from a floor's height and still be on it.
const SAME_FLOOR: f32 = 24.0;

/// The highest floor under a point, or else one just beside it.
pub(crate) fn area_under(nav: &NavMesh, point: Vec3) -> Option<AreaIndex> {
    let below = nav.column(point).filter(|&(_, height)| height <= point.z + 4.0);
    let highest = below.max_by(|a, b| a.1.total_cmp(&b.1));
    match highest {
        Some((area, height)) if point.z - height <= NavMesh::REACH => Some(area),
        _ => nav.nearest(point - Vec3::Z * 48.0, 64.0).or(highest.map(|(area, _)| area)),
    }
}

pub(super) fn walks_straight(nav: &NavMesh, mut area: AreaIndex, eye: Vec3, goal: Vec3) -> bool {
    let (start, end) = (nav[area].surface_point(eye.truncate()).truncate(), goal.truncate());
    let inverse = (end - start).recip().clamp(Vec2::splat(-1e30), Vec2::splat(1e30));
    // The shares of the way at which the walk enters and leaves an area.
    let span = |area: &Area| {
        let (a, b) = ((area.min - GAP - start) * inverse, (area.max + GAP - start) * inverse);
        (a.min(b).max_element(), a.max(b).min_element())
    };
    let holds_goal = |area: AreaIndex| nav[area].surface_point(end).distance(goal) <= SAME_FLOOR;
    let mut reached = span(&nav[area]).1;
    while reached < 1.0 {
        let onward = both_ways(nav, area).map(|link| (link.area, span(&nav[link.area])));
        let onward = onward.filter(|&(_, (enter, leave))| enter <= reached && leave > reached);
        let Some((next, (_, leave))) = onward.max_by(|a, b| a.1.1.total_cmp(&b.1.1)) else { return false };
        (area, reached) = (next, leave);
    }
    holds_goal(area) || both_ways(nav, area).any(|link| holds_goal(link.area))
}
