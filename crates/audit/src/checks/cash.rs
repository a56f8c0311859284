//! Where money goes astray.

use super::floor_space;
use crate::{Audit, Finding, Kind, Scene, Severity};
use glam::Vec3;
use mapscope_cash::{
    Arena, EYE_HEIGHT, Judgement, NavMiss, Outcome, Rules, Victim,
    analysis::{Plan, Spot},
    sites::Sites,
};
use mapscope_map::{Cancelled, Map, Progress, Seed};
use mapscope_world::{Filter, convex};
use std::collections::BTreeSet;

const KILLS: u64 = 60_000;
/// The most hot spots of one kind that are reported.
const MOST: usize = 5;
/// Cash that comes to rest this near a model that was not found may well have bounced off it.
pub(crate) const MODEL_REACH: f32 = 256.0;

pub(crate) fn check(map: &Map, seed: Seed, audit: &mut Audit, progress: &Progress) -> Result<(), Cancelled> {
    let Some(sites) = Sites::walked(map) else {
        audit.skipped.push("The cash checks, since there is no nav to spread kills over.".into());
        return Ok(());
    };
    let arena = Arena::new(map.clone(), Rules::default());
    let analysis =
        Plan { sites, victim: Victim::default(), velocity: None, kills: KILLS, seed }.run(&arena, progress, |_| ())?;
    // The nav has a hole wherever a prop stands, and without the prop, packs roll into it.
    let unknown = audit.unknown_models.clone();
    let is_sure = |spot: &&Spot| {
        spot.example.outcome.is_paid() && spot.example.outcome != Outcome::NoNav
            || unknown.iter().all(|model| model.distance(spot.example.place()) > MODEL_REACH)
    };
    // No robot dies where no defender can shoot it, as in a sealed room that robots teleport from.
    let posts = map.nav.areas().filter(|&(index, _)| arena.defended[index]);
    let eyes: Vec<_> = posts.map(|(_, area)| area.middle() + Vec3::Z * EYE_HEIGHT).collect();
    let in_line_of_fire = |spot: &Spot| {
        !spot.example.outcome.is_lost()
            || eyes.iter().any(|&eye| map.world.collision.is_clear(eye, spot.example.launch.start, Filter::SIGHT))
    };
    let spots = analysis.hot_spots();
    let mut findings: Vec<_> =
        spots.iter().filter(is_sure).filter_map(|spot| hot_spot(map, spot).filter(|_| in_line_of_fire(spot))).collect();
    // One trigger is one fault, however many places it pays at.
    trigger_boxes(&arena, audit);
    let mut blamed: BTreeSet<_> =
        audit.findings.iter().filter(|own| own.kind == Kind::TriggerBox).map(|own| own.entities.clone()).collect();
    findings.retain(|own| own.kind != Kind::TriggerBox || blamed.insert(own.entities.clone()));
    for kind in [Kind::CashLost, Kind::CashPaid, Kind::TriggerBox] {
        audit.checked.insert(kind);
        audit.findings.extend(findings.iter().filter(|finding| finding.kind == kind).take(MOST).cloned());
    }
    if !unknown.is_empty() {
        let left_out =
            analysis.packs.percent_text(spots.iter().filter(|spot| !is_sure(spot)).map(|spot| spot.packs).sum());
        audit.skipped.push(format!(
            "The {left_out} of cash that goes astray within {MODEL_REACH} units of the {} models that were not found. \
             A trap there may be worse than it is listed.",
            unknown.len()
        ));
    }
    audit.cash = Some(analysis);
    Ok(())
}

fn hot_spot(map: &Map, Spot { packs, example }: &Spot) -> Option<Finding> {
    let share = *packs as f32 / KILLS as f32;
    let (kind, [noted, warned], fate) = match example.judgement {
        _ if example.outcome.is_lost() => (Kind::CashLost, [0.0005, 0.002], "is lost"),
        Some(Judgement::NoNav(_)) => (Kind::CashPaid, [0.002, 0.01], "is paid out by itself"),
        // Paying for what lands in the room or the pit itself is what the rule is for.
        Some(Judgement::InTrigger { outside_shape: true, .. }) => {
            (Kind::TriggerBox, [0.002, 0.01], "is paid out by itself")
        }
        _ => return None,
    };
    let severity = if share >= warned { Severity::Warning } else { Severity::Info };
    let message = format!("{:.2} % of all cash {fate} here. {}", 100.0 * share, example.explain(map));
    let (areas, entities) = match example.judgement {
        Some(Judgement::InTrigger { entity, .. }) => (None, vec![map.world.describe_entity(entity)]),
        Some(Judgement::NoNav(NavMiss::Sunk(area, _) | NavMiss::Stranded(area, _))) => (Some(area), Vec::new()),
        _ => (map.nav.nearest(example.place(), 512.0), Vec::new()),
    };
    let finding = Finding::new(kind, severity, message)
        .in_areas(map, &Vec::from_iter(areas))
        .at(example.place())
        .with_share(share, KILLS as f32);
    (share >= noted).then_some(Finding { entities, scene: Scene::Drop(example.launch), ..finding })
}

fn trigger_boxes(arena: &Arena, audit: &mut Audit) {
    const FAR: f32 = 96.0;
    let map = &arena.map;
    let paying = || map.world.triggers.iter().filter(|trigger| arena.rules.version.pays_in(trigger));
    for trigger in paying() {
        let is_near = |point: Vec3| {
            let own_brush = |planes: &Vec<_>| {
                convex::bounds(planes).grown(FAR).contains(point)
                    && planes.iter().all(|plane| plane.height_of(point) <= FAR)
            };
            // Floor in another room of the same kind is paid for anyway.
            trigger.brushes.iter().any(own_brush) || paying().any(|other| other.shape_contains(point))
        };
        let covered = |point: Vec3| trigger.bounds.contains(point) && !is_near(point);
        let mut areas = map.nav.touching(trigger.bounds.grown(10.0));
        areas.retain(|&area| arena.defended[area] && covered(map.nav[area].middle() + Vec3::Z * 10.0));
        let space = floor_space(map, &areas);
        if space >= 128.0 * 128.0 {
            let name = map.world.describe_entity(trigger.entity);
            let message = format!(
                "The box of {name} covers {0:.0} × {0:.0} units of playable floor far outside its brushes, and pays the cash there.",
                space.sqrt()
            );
            let finding = Finding::new(
                Kind::TriggerBox,
                if space >= 256.0 * 256.0 { Severity::Warning } else { Severity::Info },
                message,
            );
            audit.findings.push(Finding {
                entities: vec![name],
                scene: Scene::Entity(trigger.entity),
                ..finding.in_areas(map, &areas)
            });
        }
    }
}
