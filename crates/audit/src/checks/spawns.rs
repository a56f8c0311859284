//! Whether waves can come everywhere along the route.

use super::{
    count_areas, floor_space, join_near,
    nav::{leading_to, walked_by_survivors},
};
use crate::{Audit, AuditPlan, Finding, Kind, Scene, Severity};
use glam::Vec3;
use mapscope_map::{Cancelled, Map, NavOrigin, Progress};
use mapscope_nav::{
    NavMesh, SpawnAttributes, Teams,
    generate::generate_while,
    search::{clusters, forward, spread_fully},
};
use mapscope_spawn::{
    Counter, Ground,
    sweep::{STALL_SECONDS, Stop, SweepPlan},
};
use mapscope_world::Aabb;
use std::sync::Arc;

const WAVES_A_STOP: u32 = 40;
const FORBIDDEN: &str =
    "Spawn attributes forbid most places: clear CHECKPOINT, RESCUE_CLOSET and RESCUE_VEHICLE where they do not belong.";

pub(crate) fn check(map: &Map, plan: &AuditPlan, audit: &mut Audit, progress: &Progress) -> Result<(), Cancelled> {
    if map.nav.is_empty()
        || audit.findings.iter().any(|finding| [Kind::NoStart, Kind::NoGoal, Kind::FlowBreak].contains(&finding.kind))
    {
        audit.skipped.push("The spawn checks, since there is no route to stand a team on.".into());
        return Ok(());
    }
    let ground = Arc::new(Ground::new(map.clone(), &plan.settings));
    let sweep = SweepPlan { ground: &ground, settings: &plan.settings, waves_per_stop: WAVES_A_STOP, seed: plan.seed }
        .run(progress, None)?;
    stretches(map, &sweep.stops, audit);
    audit.sweep = Some(sweep);
    if map.report.nav != NavOrigin::Generated {
        audit.checked.extend([Kind::SpawnPocket, Kind::SafeSpot]);
        pockets(map, audit);
        sealed_spots(map, audit);
        spots_without_nav(map, audit, progress);
        progress.advance(0)?;
    }
    Ok(())
}

fn stretches(map: &Map, stops: &[Stop], audit: &mut Audit) {
    let stalls = format!("of waves are not complete after {STALL_SECONDS} s");
    // The share from which it is noted, and from which it is a warning.
    let symptoms: [(Kind, fn(&Stop) -> f32, [f32; 2], &str); 3] = [
        (Kind::WaveStall, |stop| stop.stalled_waves as f32 / stop.waves as f32, [0.1, 0.25], &stalls),
        (Kind::FallbackSpawns, |stop| stop.share(stop.by_fallback), [0.15, 0.3], "of SI need the Director's fallback"),
        (Kind::SpawnsBehind, |stop| stop.share(stop.behind), [0.6, 0.75], "of SI come from behind the team"),
    ];
    let traced = map.world.level.has_geometry();
    // No wave is due while the team is where it starts, or in a safe room.
    let sheltered = |stop: &Stop| {
        let shelter = SpawnAttributes::CHECKPOINT | SpawnAttributes::PLAYER_START;
        map.nav.area_at(stop.position).is_some_and(|area| map.nav[area].spawn_attributes.intersects(shelter))
    };
    for (kind, share, [noted, warned], words) in symptoms {
        // By estimated sight these are only notes, which would make every warning look fixed.
        audit.checked.extend(traced.then_some(kind));
        // Near the end nothing is ahead, and the plugin allows for that.
        let counts =
            |stop: &Stop| share(stop) >= noted && !sheltered(stop) && (kind != Kind::SpawnsBehind || stop.percent < 85);
        for run in stops.chunk_by(|a, b| counts(a) == counts(b)).filter(|run| counts(&run[0])) {
            let worst = run.iter().fold(&run[0], |worst, stop| if share(stop) > share(worst) { stop } else { worst });
            let place = match (run[0].percent, run[run.len() - 1].percent) {
                (first, last) if first == last => format!("At {first} % of the route,"),
                (first, last) => format!("From {first} to {last} % of the route, up to"),
            };
            let commonest = worst.rejections.iter().max_by_key(|&(_, count)| count).filter(|own| own.1 > 0);
            let commonest = commonest.map(|(counter, _)| counter).filter(|_| kind != Kind::SpawnsBehind);
            let none =
                if stops.iter().all(|stop| stop.spawned == 0) { " No SI spawns anywhere on the route." } else { "" };
            let cause = commonest.map_or(String::new(), |own| format!(" The commonest refusal is {}.", own.name()));
            let message = format!(
                "{place} {:.0} % {words}{}.{none}{cause}",
                100.0 * share(worst),
                if traced { "" } else { ", by estimated sight" }
            );
            let severity = if traced && share(worst) >= warned { Severity::Warning } else { Severity::Info };
            let finding =
                Finding::new(kind, severity, message).in_areas(map, &Vec::from_iter(map.nav.area_at(worst.position)));
            let finding = finding.at(worst.position).with_share(share(worst), worst.waves as f32);
            let fix = if commonest == Some(Counter::Flags) { FORBIDDEN.into() } else { finding.fix.clone() };
            audit.findings.push(Finding { scene: Scene::Team(worst.percent as f32), stops: run.len(), fix, ..finding });
        }
    }
}

/// Nav that infected may be placed on, joined to the rest, but with no way to the route.
fn pockets(map: &Map, audit: &mut Audit) {
    let (onwards, walked) = (leading_to(map, map.flow.route.iter().copied()), walked_by_survivors(map));
    let spawnable = |area| {
        !map.nav[area]
            .spawn_attributes
            .intersects(Ground::NEVER_SPAWNS | SpawnAttributes::EMPTY | SpawnAttributes::NO_MOBS)
    };
    // Those that survivors get into are one-way traps, and those that nobody gets into are islands.
    let pockets = clusters(&map.nav, |area| {
        onwards.get(area).is_none() && map.flow.raw[area].is_some() && !walked[area] && spawnable(area)
    });
    for pocket in join_near(map, pockets, 400.0).into_iter().filter(|pocket| floor_space(map, pocket) >= 150.0 * 150.0)
    {
        let message =
            format!("Infected may be placed on {} here, from which no link leads to the route.", count_areas(&pocket));
        audit.findings.push(Finding::new(Kind::SpawnPocket, Severity::Info, message).in_areas(map, &pocket));
    }
}

/// Nav that survivors get to and the infected are blocked from.
fn sealed_spots(map: &Map, audit: &mut Audit) {
    let (nav, walked) = (&map.nav, walked_by_survivors(map));
    let open = |area| !nav[area].blocked.contains(Teams::INFECTED);
    let sources = map.flow.route.iter().copied().filter(|&area| open(area));
    let infected =
        spread_fully(nav, sources, |area| nav.links_from(area).iter().copied().filter(|link| open(link.area)));
    let is_refuge = |area| {
        nav[area].spawn_attributes.intersects(Ground::NEVER_SPAWNS) || nav[area].blocked.contains(Teams::SURVIVORS)
    };
    for spot in
        join_near(map, clusters(nav, |area| walked[area] && infected.get(area).is_none() && !is_refuge(area)), 200.0)
    {
        let message =
            format!("Survivors can stand on {} here that nav blockers keep the infected from.", count_areas(&spot));
        audit.findings.push(Finding::new(Kind::SafeSpot, Severity::Warning, message).in_areas(map, &spot));
    }
}

/// Floor that survivors can walk or jump to, with no nav near enough for the infected to find them.
fn spots_without_nav(map: &Map, audit: &mut Audit, progress: &Progress) {
    if !map.world.level.has_geometry() || !audit.unknown_models.is_empty() {
        return audit
            .skipped
            .push("Places to stand that have no nav, since that needs the map and all its models.".into());
    }
    audit.checked_bare_floor = true;
    let floors = Map::of_level("", Default::default(), Some(generate_while(&map.world, &|| progress.is_wanted()).nav));
    let starts = map.flow.route.iter().filter_map(|&area| floors.nav.area_at(map.nav[area].middle() + Vec3::Z * 16.0));
    let reached = forward(&floors.nav, starts);
    let is_off_limits = |point| map.world.triggers_touching(Aabb::centred(point, Vec3::splat(64.0))).next().is_some();
    let bare = |point: Vec3| map.nav.nearest(point, NavMesh::REACH).is_none() && !is_off_limits(point);
    for spot in join_near(
        &floors,
        clusters(&floors.nav, |area| reached.get(area).is_some() && bare(floors.nav[area].middle())),
        200.0,
    ) {
        let message =
            "Survivors can get onto floor here that has no nav within 120 units, where the infected cannot follow.";
        let finding = Finding::new(Kind::SafeSpot, Severity::Warning, message).in_areas(&floors, &spot);
        audit.findings.push(Finding { areas: Vec::new(), ..finding });
    }
}
