use super::cvars::Cvars;
use super::{Common, Opened, Report, Rows, Table, nav::given_survivors, with_progress};
use anyhow::{Result, ensure};
use mapscope_formats::setpos::{SetPos, setpos};
use mapscope_map::Map;
use mapscope_spawn::{
    Cvar, Director, Event, Ground, Rejections, Round, Settings, Situation, Spawn,
    sweep::{Spread, SweepPlan},
};
use mapscope_spawn_plugin::{DEFAULT_PROGRESS, SpawnDirector};
use serde_json::{Value, json};
use std::{path::PathBuf, sync::Arc};

const COLUMNS: [&str; 11] = ["wave", "tick", "class", "mode", "x", "y", "z", "area", "owner", "path_distance", "score"];
/// More spawns than this are left to `--csv`.
const MOST_LISTED: u32 = 24;

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// A survivor's feet, or a pasted setpos line; once for each survivor
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, group = "team")]
    at: Vec<SetPos>,
    /// Stand four survivors at this share of the route [default: 25]
    #[arg(long, value_name = "PCT", value_parser = percent, group = "team")]
    progress: Option<f32>,
    /// Run waves at every 5 % of the route
    #[arg(long, group = "team")]
    sweep: bool,
    /// The team walks the route instead of standing
    #[arg(long, conflicts_with = "sweep")]
    walk: bool,
    /// Waves to play [default: 1; with --sweep, 20 at each stop]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    waves: Option<u32>,
    #[command(flatten)]
    cvars: Cvars,
    /// List every cvar with its value, and stop
    #[arg(long)]
    list_cvars: bool,
    /// Print the search log on standard error
    #[arg(long, conflicts_with = "sweep")]
    log: bool,
    /// Write a row for each SI
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

fn percent(text: &str) -> Result<f32, &'static str> {
    text.trim()
        .trim_end_matches('%')
        .trim()
        .parse()
        .ok()
        .filter(|own| (0.0..=100.0).contains(own))
        .ok_or("give a number from 0 to 100")
}

pub fn run(mut arguments: Arguments) -> Result<Report> {
    arguments.cvars.cfg.extend(arguments.common.take_files("cfg"));
    let mut opened = arguments.common.open()?;
    let saved = opened.scene.as_ref().map(|scene| scene.world().resource::<SpawnDirector>().settings().clone());
    let (settings, ignored) = arguments.cvars.apply(saved.unwrap_or_default())?;
    if arguments.list_cvars {
        let mut table = Table::default();
        Cvar::ALL.iter().for_each(|cvar| table.row([cvar.name, &cvar.get(&settings), cvar.help]));
        return Ok(arguments
            .common
            .report(Cvar::ALL.iter().map(|cvar| (cvar.name, cvar.get(&settings))).collect(), table));
    }
    let map = opened.map.clone();
    ensure!(!map.nav.is_empty(), "{} has no nav, so nothing can spawn; open its .nav with it", map.name);
    let ground = Arc::new(Ground::new(map.clone(), &settings));
    let changed: Value = settings.changed().into_iter().collect();
    let (mut json, text) = if arguments.sweep {
        sweep(&arguments, &ground, &settings, &opened)?
    } else {
        play(&arguments, ground, settings, &mut opened)?
    };

    let sight = if map.world.level.has_geometry() { "traced" } else { "estimated" };
    for (key, value) in [
        ("map", json!(map.name)),
        ("sight", json!(sight)),
        ("flow_basis", json!(map.flow.basis.to_string())),
        ("cvars", changed),
        ("ignored_cvars", json!(ignored)),
    ] {
        json[key] = value;
    }
    Ok(arguments.common.report(
        json,
        format!(
            "{}, by the AnneHappy plugin's rules. Sight is {sight}; flow is {}.\n\n{text}",
            map.name, map.flow.basis
        ),
    ))
}

fn row(map: &Map, spawn: &Spawn) -> impl serde::Serialize + use<> {
    let (area, score) = (spawn.area.map(|area| map.nav[area].id), spawn.score.map(|score| score.total));
    (
        spawn.wave,
        spawn.tick,
        spawn.class.name(),
        spawn.mode.name(),
        spawn.point.to_array(),
        area,
        spawn.owner,
        spawn.path_distance,
        score,
    )
}

fn figure(value: Option<f32>, decimals: usize) -> String {
    value.map_or("-".into(), |value| format!("{value:.decimals$}"))
}

fn totals(spawned: u32, by_fallback: u32, rejections: &Rejections) -> (Value, Table) {
    let mut counts: Vec<_> = rejections.iter().filter(|&(_, count)| count > 0).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    let counts: Vec<_> = counts.iter().map(|(counter, count)| format!("{} {count}", counter.name())).collect();
    let mut table = Table::default();
    table.fact("Spawned", format!("{spawned}, {by_fallback} of them by the fallback"));
    table.fact("Refused", if counts.is_empty() { "none".into() } else { counts.join(", ") });
    (json!({"spawned": spawned, "by_fallback": by_fallback, "rejections": rejections}), table)
}

fn play(
    arguments: &Arguments,
    ground: Arc<Ground>,
    settings: Settings,
    opened: &mut Opened,
) -> Result<(Value, String)> {
    let given = given_survivors(&arguments.at, opened)?.filter(|_| arguments.progress.is_none());
    let map = &opened.map;
    let survivors = given
        .unwrap_or_else(|| ground.route.team(map, arguments.progress.unwrap_or(DEFAULT_PROGRESS), Situation::Together));
    let saved_walk = opened.scene.as_ref().is_some_and(|scene| scene.world().resource::<SpawnDirector>().walking);
    let mut director = Director::new(ground, settings, opened.seed);
    (director.walking, director.recording) = (arguments.walk || (saved_walk && arguments.at.is_empty()), arguments.log);
    let team: Vec<_> = survivors.iter().map(|own| own.position).collect();

    let mut rows = Rows::create(arguments.csv.as_deref(), &COLUMNS)?;
    let mut list = Table::with_heading(&["wave", "tick", "class", "mode", "owner", "path", "score", "place"]);
    let (mut round, wanted) = (Round::new(director, survivors), arguments.waves.unwrap_or(1));
    let each_tick = |director: &mut Director, spawn: Option<Spawn>| {
        director.events.drain(..).for_each(|event| {
            if let Event::Log(line) = event {
                eprintln!("{line}")
            }
        });
        let Some(spawn) = spawn else { return };
        rows.write(row(map, &spawn));
        if spawn.number <= MOST_LISTED {
            let (path, score) = (figure(spawn.path_distance, 0), figure(spawn.score.map(|own| own.total), 1));
            let (wave, tick, owner) = (spawn.wave.to_string(), spawn.tick.0.to_string(), spawn.owner.to_string());
            list.row([
                wave,
                tick,
                spawn.class.to_string(),
                spawn.mode.name().into(),
                owner,
                path,
                score,
                setpos(spawn.point),
            ]);
        }
    };
    let waves = with_progress(|progress| {
        progress.begin("Playing waves", wanted as usize).and_then(|()| round.play(wanted, progress, each_tick))
    })?;
    rows.finish()?;
    if waves.len() < wanted as usize {
        eprintln!(
            "warning: only {} of {wanted} waves came; the next was held for good, or the team never set out",
            waves.len()
        );
    }

    let sums = round.director.totals;
    let (mut json, mut table) = totals(sums.spawned, sums.by_fallback, &sums.rejections);
    table.fact(
        "Waves",
        format!("{} of {} filled", waves.iter().filter(|wave| wave.seconds_to_fill.is_some()).count(), waves.len()),
    );
    (json["teleported"], json["survivors"], json["waves"]) = (json!(sums.teleported), json!(team), json!(waves));
    let more = if sums.spawned > MOST_LISTED {
        format!("and {} more; --csv writes them all\n", sums.spawned - MOST_LISTED)
    } else {
        String::new()
    };
    Ok((json, format!("{list}{more}\n{table}")))
}

fn sweep(arguments: &Arguments, ground: &Arc<Ground>, settings: &Settings, opened: &Opened) -> Result<(Value, String)> {
    let map = &opened.map;
    let plan = SweepPlan { ground, settings, waves_per_stop: arguments.waves.unwrap_or(20), seed: opened.seed };
    let mut rows = Rows::create(arguments.csv.as_deref(), &[&COLUMNS[..], &["progress"]].concat())?;
    let mut each = |percent, spawn: &Spawn| rows.write((row(map, spawn), percent));
    let result = with_progress(|progress| plan.run(progress, arguments.csv.is_some().then_some(&mut each)))?;
    rows.finish()?;

    let mut list =
        Table::with_heading(&["route", "fill s", "p95 s", "stalled", "fallback", "behind", "path", "straight"]);
    let mut rejections = Rejections::default();
    for stop in &result.stops {
        let (median, share) =
            (|own: Option<Spread>| own.map(|own| own.median), |count| format!("{:.0} %", 100.0 * stop.share(count)));
        let fill = [median(stop.seconds_to_fill), stop.seconds_to_fill.map(|own| own.p95)].map(|own| figure(own, 2));
        let counts = [stop.stalled_waves.to_string(), share(stop.by_fallback), share(stop.behind)];
        let distances = [stop.path_distance, stop.straight_distance].map(|own| figure(median(own), 0));
        list.row([format!("{} %", stop.percent)].into_iter().chain(fill).chain(counts).chain(distances));
        rejections += stop.rejections;
    }
    let stops = result.stops.iter();
    let (mut json, table) =
        totals(stops.clone().map(|stop| stop.spawned).sum(), stops.map(|stop| stop.by_fallback).sum(), &rejections);
    let heat = map
        .nav
        .areas()
        .filter(|&(index, _)| result.heat[index] > 0)
        .map(|(index, area)| (area.id.to_string(), result.heat[index]));
    (json["stops"], json["spawns_by_area"]) = (json!(result.stops), heat.collect());
    Ok((json, format!("{list}\n{table}")))
}
