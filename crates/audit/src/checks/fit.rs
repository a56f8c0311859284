//! Whether the nav lies on the map's floors.

use super::{count_areas, join_near};
use crate::{Audit, Finding, Kind, Severity};
use glam::{Vec2, Vec3};
use mapscope_map::Map;
use mapscope_nav::{Area, search::clusters};
use mapscope_world::{Aabb, Body, Contents, Filter};

/// A model this near an area may well be what the area lies on.
pub(crate) const MODEL_REACH: f32 = 512.0;

#[derive(Clone, Copy, PartialEq)]
enum Misfit {
    InSolid,
    InAir,
}

pub(super) fn check(map: &Map, audit: &mut Audit) {
    if !map.world.level.has_geometry() {
        return audit.skipped.push("Whether the nav fits the geometry, since the map itself was not opened.".into());
    }
    let movers =
        map.world.brush_entities.iter().filter(|own| own.solid).filter_map(|own| map.world.entity_bounds(own.entity));
    let doubtful: std::collections::BTreeSet<_> = audit
        .unknown_models
        .iter()
        .map(|&at| Aabb::centred(at, Vec3::splat(MODEL_REACH)))
        .chain(movers.map(|own| own.grown(64.0)))
        .flat_map(|zone| map.nav.touching(zone))
        .collect();
    let misfits = map.nav.per_area(|index| {
        let area = &map.nav[index];
        misfit(map, area).filter(|&own| own == Misfit::InSolid || !doubtful.contains(&index))
    });
    let share = misfits.iter().flatten().count() as f32 / map.nav.len() as f32;
    audit.checked.insert(Kind::NavMismatch);
    if share >= 0.25 {
        let message = format!(
            "The nav was built for another map or another version: {:.0} % of its areas are not on a floor.",
            100.0 * share
        );
        return audit
            .findings
            .push(Finding { size: share, ..Finding::new(Kind::NavMismatch, Severity::Error, message) });
    } else if map.report.nav_size_differs {
        let message = "The nav's header names another size of map. It still fits, so the map was probably only repacked or touched up.";
        audit.findings.push(Finding { size: 0.0, ..Finding::new(Kind::NavMismatch, Severity::Info, message) });
    }
    for (wanted, kind, state) in
        [(Misfit::InSolid, Kind::AreaInSolid, "buried in solid"), (Misfit::InAir, Kind::AreaInAir, "in mid-air")]
    {
        audit.checked.insert(kind);
        for group in join_near(map, clusters(&map.nav, |area| misfits[area] == Some(wanted)), 256.0) {
            let in_use = group.iter().any(|&area| map.flow.raw[area].is_some());
            let message = format!("The nav is {state} here, over {}.", count_areas(&group));
            audit.findings.push(
                Finding::new(kind, if in_use { Severity::Warning } else { Severity::Info }, message)
                    .in_areas(map, &group),
            );
        }
    }
}

/// Only an area that is wrong all over counts: areas are flat, and floors are not.
fn misfit(map: &Map, area: &Area) -> Option<Misfit> {
    let collision = &map.world.collision;
    let shares = [[0.5, 0.5], [0.1, 0.1], [0.9, 0.1], [0.1, 0.9], [0.9, 0.9]];
    let points = shares.map(|share| area.surface_point(area.min + area.size() * Vec2::from(share)));
    let buried = |point: &Vec3| {
        [24.0, 48.0].into_iter().all(|height| {
            let inside = collision.overlap(Aabb::centred(*point + Vec3::Z * height, Vec3::ZERO), Filter::SIGHT);
            // Doors open and walls break, and the nav rightly runs through them.
            inside.is_some_and(|obstacle| matches!(collision.matter(obstacle).body, Body::Brush(_)))
        })
    };
    // Water counts: one swims or wades along the nav on its surface.
    let floor = Filter::mask((Filter::WALKER.contents | Contents::WATER | Contents::SLIME).bits());
    // Drawn in from the walls at its sides, and reaching up to terrain that it may be sunk in.
    let inset = (area.size() / 2.0 - 1.0).clamp(Vec2::ZERO, Vec2::splat(4.0));
    let floats = collision.overlap(area.bounds().grown_by((-inset).extend(64.0)), floor).is_none();
    if points.iter().all(buried) { Some(Misfit::InSolid) } else { floats.then_some(Misfit::InAir) }
}
