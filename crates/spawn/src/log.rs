//! Log lines with the plugin's prefixes and field names.

use crate::{
    Class, Client, Counter, Director, Infected, Rejections, Settings, Spawn, Team, bands::Band, fallback::Fallback,
    search::Slice,
};
use glam::Vec3;

fn vector(point: Vec3) -> String {
    format!("({:.1} {:.1} {:.1})", point.x, point.y, point.z)
}

fn or_na(value: Option<impl ToString>) -> String {
    value.map_or("N/A".into(), |value| value.to_string())
}

pub(crate) fn wave_start(director: &Director) -> String {
    let (wave, pending, target) = (director.clock.wave, director.pending(), or_na(director.target));
    format!("[SpawnWave][Start] wave={wave} pending={pending} target={target} breach={}", u8::from(director.breach))
}

pub(crate) fn exhausted(class: Class, band: Band, inspected: usize, rejections: &Rejections, team: &Team) -> String {
    if team.sources().next().is_none() {
        return format!("[FIND EARLY-EXHAUSTED] class={} no participants", class.name());
    }
    let filters = Counter::ALL.map(|(counter, name, _)| format!("{name}={}", rejections[counter])).join(",");
    format!(
        "[FIND FAIL] class={} navRange={:.0}..{:.0} inspected={inspected}. Filters: {filters}",
        class.name(),
        band.lo,
        band.hi
    )
}

pub(crate) fn timeout(class: Class) -> String {
    format!("[SPAWN TIMEOUT] class={} band timeout, going to the fallback", class.name())
}

pub(crate) fn slice(slice: &Slice, settings: &Settings) -> String {
    let [near, mid, far] = slice.pool_by_third;
    let thirds = format!(
        "near={near}/{} mid={mid}/{} far={far}/{} ",
        settings.near_quota, settings.middle_quota, settings.far_quota
    );
    let thirds = if settings.team_field { "" } else { &thirds };
    let (accepted, budget) = (slice.pool, settings.pool_size());
    format!(
        "[SCORE BUDGET] {thirds}accepted={accepted} budget={budget} inspected={} expensive={}",
        slice.read, slice.traced
    )
}

pub(crate) fn fallback(class: Class, target: Client, tries: usize, result: Fallback, team: &Team) -> String {
    let (result, point) = match result {
        Fallback::Hit(point) => ("hit", Some(point)),
        Fallback::Miss => ("miss", None),
        Fallback::TooFar(point) => ("cap_reject", Some(point)),
        Fallback::Unsafe(point) => ("safety_reject", Some(point)),
    };
    let distance = or_na(point.map(|point| format!("{:.1}", team.eye_distance(point))));
    let (class, point) = (class.name(), or_na(point.map(vector)));
    format!(
        "[FALLBACK API] class={class} target={target} tries={tries} result={result} teamMinDistance={distance} cap=2000 pos={point}"
    )
}

pub(crate) fn teleport(infected: &Infected) -> String {
    format!(
        "[TELEPORT] class={} unseen={:.1} pos={}",
        infected.class().name(),
        infected.unseen.seconds,
        vector(infected.position)
    )
}

pub(crate) fn spawn(spawn: &Spawn, director: &Director) -> String {
    let head = format!(
        "[SpawnWave][Spawn] wave={} seq={} mode={} class={} waveElapsedMs={:.1} request={} actual={} teamMinDistance={:.1}",
        spawn.wave,
        spawn.number,
        spawn.mode.name(),
        spawn.class.name(),
        spawn.tick.seconds_since(director.clock.wave_started) * 1000.0,
        vector(spawn.point),
        vector(spawn.landing),
        director.team.eye_distance(spawn.landing),
    );
    let search = match (spawn.path_distance, spawn.band, spawn.score) {
        (Some(distance), Some(band), Some(score)) => {
            let terms = [
                ("score", score.total),
                ("quality", score.quality),
                ("dist", score.distance),
                ("height", score.height),
                ("flow", score.flow),
                ("dispersion", score.dispersion),
                ("tactical", score.tactical),
                ("highBonus", score.high_bonus),
                ("behindPen", score.trail_penalty),
                ("lowHeightPen", score.low_penalty),
            ];
            let terms = terms.map(|(name, value)| format!("{name}={value:.1}")).join(" ");
            let (effective, delta) = (score.effective_distance, score.buckets_ahead);
            format!(
                "navDistance={distance:.1} navEffective={effective:.1} navRange={:.0}..{:.0} {terms} deltaFlow={delta}",
                band.lo, band.hi
            )
        }
        _ => "navDistance=N/A score=N/A".into(),
    };
    let area = or_na(spawn.area.map(|area| director.ground.map.nav[area].id));
    let bucket = or_na(spawn.area.and_then(|area| director.ground.buckets[area]));
    let target_bucket = or_na(director.team.get(spawn.owner).and_then(|owner| owner.bucket));
    format!("{head} {search} area={area} bucket={bucket} targetBucket={target_bucket} target={}", spawn.owner)
}
