//! Whether the nav hangs together.

use super::{count_areas, fit, floor_space, join_near};
use crate::{Audit, Finding, Kind, Severity};
use glam::Vec3;
use mapscope_map::{Map, MapKind, NavOrigin};
use mapscope_nav::{
    AreaIndex, FlowBasis, PerArea,
    ends::EndBasis,
    lift_links, plausible_for_survivors,
    search::{Tree, clusters, spread_fully},
};
use mapscope_world::{TriggerKind, solidity::is_player_spawn};
use std::collections::BTreeSet;

/// Smaller scraps of nav than this, in square units, are in every map.
const NOTABLE_SPACE: f32 = 100.0 * 100.0;

pub(crate) fn check(map: &Map, audit: &mut Audit) {
    let needs_nav = audit.scope.spawns || audit.scope.cash;
    audit.checked.insert(Kind::NoNav);
    if map.report.nav == NavOrigin::Generated && map.kind == MapKind::Opened {
        let severity = if needs_nav { Severity::Error } else { Severity::Info };
        audit.findings.push(Finding::new(
            Kind::NoNav,
            severity,
            "No nav was found, so bots and infected cannot move on this map.",
        ));
        audit.skipped.push("The nav checks, since the nav is Mapscope's own. The other results rest on it.".into());
        return;
    } else if map.nav.is_empty() {
        return audit.skipped.push("The nav checks, since there is no nav.".into());
    }
    fit::check(map, audit);
    let route_is_sound = !audit.scope.spawns || ends(map, audit);
    islands(map, audit);
    if route_is_sound && audit.scope.spawns {
        traps(map, audit);
    }
}

/// The areas from which one of `targets` can be got to, by lift if need be.
pub(super) fn leading_to(map: &Map, targets: impl IntoIterator<Item = AreaIndex>) -> Tree {
    let links = |area| map.nav.links_into(area).iter().copied().chain(lift_links(&map.nav, area));
    spread_fully(&map.nav, targets, links)
}

/// The areas that survivors can surely walk to from somewhere on their route.
pub(super) fn walked_by_survivors(map: &Map) -> PerArea<bool> {
    let links = |area| {
        map.nav.links_from(area).iter().copied().filter(move |link| plausible_for_survivors(&map.nav, area, link))
    };
    spread_fully(&map.nav, map.flow.route.iter().copied(), links).reached()
}

/// Returns whether there is a route from a marked start to a marked goal.
fn ends(map: &Map, audit: &mut Audit) -> bool {
    audit.checked.extend([Kind::NoStart, Kind::NoGoal, Kind::FlowBreak]);
    let FlowBasis::Computed { start, goal } = map.flow.basis else { return true };
    let marked = map.ends.marked_goals().next();
    let finding = if start == EndBasis::Guess {
        audit.checked.retain(|kind| ![Kind::NoGoal, Kind::FlowBreak].contains(kind));
        Finding::new(Kind::NoStart, Severity::Error, "Nothing marks where the survivors start, so there is no flow.")
    } else if let Some((areas, basis)) =
        marked.filter(|(areas, basis)| *basis != goal && areas.iter().all(|&area| map.flow.raw[area].is_none()))
    {
        let far_side = leading_to(map, areas.iter().copied());
        let far: Vec<_> = map.nav.indices().filter(|&area| far_side.get(area).is_some()).collect();
        let gap = |&(near, far): &(AreaIndex, AreaIndex)| {
            let (leave, arrive) = map.nav[near].crossing(&map.nav[far]);
            leave.distance(arrive)
        };
        let pairs = far.iter().flat_map(|&far| {
            let near = map
                .nav
                .touching(map.nav[far].bounds().grown(1000.0))
                .into_iter()
                .filter(|&near| map.flow.raw[near].is_some());
            near.map(move |near| (near, far))
        });
        let nearest = pairs.min_by(|a, b| gap(a).total_cmp(&gap(b)));
        let (near, far) = nearest.unwrap_or((*map.flow.route.last().unwrap_or(&areas[0]), areas[0]));
        let sides = nearest.map_or("stay over 1000 units apart".into(), |own| {
            format!("come nearest here, {:.0} units apart", gap(&own))
        });
        let message = format!("No path leads from the start to {basis}. The two sides {sides}.");
        Finding::new(Kind::FlowBreak, Severity::Error, message)
            .in_areas(map, &[near, far])
            .at(map.nav[near].crossing(&map.nav[far]).0)
    } else if goal == EndBasis::Guess {
        audit.checked.remove(&Kind::FlowBreak);
        Finding::new(Kind::NoGoal, Severity::Error, "Nothing marks where the route ends, so there is no flow.")
    } else {
        return true;
    };
    audit.findings.push(finding);
    false
}

fn islands(map: &Map, audit: &mut Audit) {
    audit.checked.insert(Kind::Island);
    let mut parts = clusters(&map.nav, |_| true);
    parts.sort_by_key(|part| std::cmp::Reverse(part.len()));
    let spawns = map
        .world
        .entities
        .iter() // Survivors are also posed for intros and outros, on sets that are meant to stand apart.
        .filter(|entity| is_player_spawn(entity) && !entity.is("info_survivor_position"));
    let spawns: BTreeSet<_> = spawns.filter_map(|entity| map.nav.area_of_spawn(entity.origin())).collect();
    let goals: BTreeSet<_> = map.ends.marked_goals().flat_map(|(areas, _)| areas).copied().collect();
    // The far side of a break in the flow has a finding already.
    let teleports: BTreeSet<_> = map.teleports().into_iter().flat_map(|(from, to)| [from, to]).collect();
    let in_play = |area: &AreaIndex| map.flow.raw[*area].is_some() || goals.contains(area) || teleports.contains(area);
    let islands = parts.into_iter().skip(1).filter(|part| !part.iter().any(in_play)).collect();
    for island in join_near(map, islands, 400.0).into_iter().filter(|island| floor_space(map, island) >= NOTABLE_SPACE)
    {
        let spawned_on = island.iter().any(|area| spawns.contains(area));
        let (severity, whose) =
            if spawned_on { (Severity::Warning, ", though players spawn there") } else { (Severity::Info, "") };
        let message = format!("No link joins {} here to the rest of the nav{whose}.", count_areas(&island));
        audit.findings.push(Finding::new(Kind::Island, severity, message).in_areas(map, &island));
    }
}

fn traps(map: &Map, audit: &mut Audit) {
    audit.checked.insert(Kind::OneWayTrap);
    let (walked, onwards) = (walked_by_survivors(map), leading_to(map, map.flow.route.iter().copied()));
    let hurts = |area: &AreaIndex| {
        let body = map.nav[*area].bounds().grown_by(Vec3::Z * 72.0);
        map.world.triggers_touching(body).any(|trigger| trigger.kind == TriggerKind::Hurt)
    };
    let traps = clusters(&map.nav, |area| walked[area] && onwards.get(area).is_none());
    for trap in join_near(map, traps.into_iter().filter(|trap| !trap.iter().any(hurts)).collect(), 200.0) {
        // Without the map, a pit that kills looks just the same.
        let sure = map.world.level.has_geometry() && floor_space(map, &trap) >= 48.0 * 48.0;
        let message =
            format!("Survivors can get into {} here, but no link leads out to the route.", count_areas(&trap));
        audit.findings.push(
            Finding::new(Kind::OneWayTrap, if sure { Severity::Warning } else { Severity::Info }, message)
                .in_areas(map, &trap),
        );
    }
}
