//! How a body gets from one nav area to the next.

use super::{Standpoint, Waypoint};
use glam::{Vec2, Vec3};
use mapscope_formats::nav::Ladder;
use mapscope_map::Map;
use mapscope_nav::Area;
use mapscope_world::{Filter, STEP_HEIGHT};

const SHOULDER: f32 = 16.0;

/// The nearest point that is a shoulder's width inside a rectangle, or as near to that as its size allows.
fn inside(point: Vec2, low: Vec2, high: Vec2) -> Vec2 {
    let (middle, room) = ((low + high) / 2.0, ((high - low) / 2.0 - SHOULDER).max(Vec2::ZERO));
    point.clamp(middle - room, middle + room)
}

fn standing(area: &Area, point: Vec2) -> Vec3 {
    area.surface_point(inside(point, area.min, area.max))
}

pub(super) fn between(map: &Map, from: &Standpoint, to: &Standpoint, by_ladder: bool) -> Vec<Waypoint> {
    let (here, there) = (&map.nav[from.area], &map.nav[to.area]);
    let joins = |ladder: &&Ladder| {
        [(here.id, there.id), (there.id, here.id)]
            .iter()
            .any(|(foot, head)| ladder.bottom_area == *foot && ladder.top_areas.contains(head))
    };
    let ladder = by_ladder.then(|| map.nav.ladders.iter().find(joins)).flatten();
    // As straight as the shared edge allows.
    let straight = inside(from.feet.midpoint(to.feet).truncate(), here.min.max(there.min), here.max.min(there.max));
    let aim = ladder.map_or(straight, |ladder| ladder.bottom.truncate());
    let rise = there.surface_point(aim).z - here.surface_point(aim).z;
    let mut points = if rise.abs() <= STEP_HEIGHT {
        vec![standing(here, aim), standing(there, aim)]
    } else {
        let (upper, lower) = if rise < 0.0 { (here, there) } else { (there, here) };
        let mut descent = descent(map, upper, lower, aim).to_vec();
        if rise > 0.0 {
            descent.reverse();
        }
        descent
    };
    points.dedup();
    points.into_iter().map(Waypoint::walked).collect()
}

/// The top of a ledge, the air beyond its edge, and the floor under that. The lower area may run on beneath the upper,
/// and a link does not say over which side it goes, so the nearest side with a clear way down is taken.
fn descent(map: &Map, upper: &Area, lower: &Area, aim: Vec2) -> [Vec3; 3] {
    let down_to = |point: Vec2| {
        let bottom = standing(lower, point);
        let top = standing(upper, bottom.truncate());
        [top, bottom.with_z(top.z), bottom]
    };
    let is_open = |way: &[Vec3; 3]| {
        let heights = [Vec3::Z * (STEP_HEIGHT + 2.0), Vec3::Z * 48.0];
        let is_clear =
            |pair: &[Vec3], lift: Vec3| map.world.collision.is_clear(pair[0] + lift, pair[1] + lift, Filter::WALKER);
        !upper.covers(way[2].truncate()) && way.windows(2).all(|pair| heights.iter().all(|&lift| is_clear(pair, lift)))
    };
    let direct = down_to(aim);
    if is_open(&direct) {
        return direct;
    }
    let (low, high) = (upper.min - SHOULDER, upper.max + SHOULDER);
    let along =
        (0..=8).map(|step| upper.min.max(lower.min).lerp(upper.max.min(lower.max), step as f32 / 8.0)).chain([aim]);
    let around = along.flat_map(|at| [at.with_x(low.x), at.with_x(high.x), at.with_y(low.y), at.with_y(high.y)]);
    let mut ways: Vec<_> = around.map(down_to).collect();
    ways.sort_by(|a, b| a[2].truncate().distance(aim).total_cmp(&b[2].truncate().distance(aim)));
    ways.into_iter().find(is_open).unwrap_or(direct)
}
