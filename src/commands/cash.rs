use super::{Common, Report, Rows, Table, with_progress};
use anyhow::{Context, Result, ensure};
use bevy::math::Vec3;
use mapscope_cash::{
    Arena, NavMiss, Outcome, RuleVersion, Rules, Support, Verdict, Victim, VictimKind,
    analysis::{Analysis, Plan, Spot},
    mission::{Mission, WaveMoney},
};
use mapscope_cash_plugin::{CashArena, Spread};
use mapscope_formats::setpos::{SetPos, setpos};
use mapscope_map::Map;
use serde_json::{Value, json};
use std::{ops::RangeInclusive, path::PathBuf};

const COLUMNS: [&str; 12] = [
    "start_x", "start_y", "start_z", "vel_x", "vel_y", "vel_z", "rest_x", "rest_y", "rest_z", "value", "outcome",
    "rests_on",
];

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// The victim's feet, or a pasted setpos line [default: all over where robots walk]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true)]
    at: Option<SetPos>,
    /// The launch velocity in units a second, in place of a random one
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, requires = "at")]
    velocity: Option<SetPos>,
    /// Kills to simulate [default: 1 with --at, otherwise 20000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..=1_000_000_000))]
    drops: Option<u64>,
    /// What dies [default: robot]
    #[arg(long, value_name = "robot|giant|tank", value_parser = kind)]
    kind: Option<VictimKind>,
    /// Credits for each kill [default: robot 25, giant 100, tank 125]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Victim::MAX_VALUE)))]
    value: Option<u32>,
    /// The robot's scale, as in a mission
    #[arg(long, value_name = "S", value_parser = within(0.01..=100.0))]
    scale: Option<f32>,
    /// The robot is crouching
    #[arg(long)]
    crouched: bool,
    /// Red cash, from a Sniper's kill
    #[arg(long)]
    red: bool,
    /// The height of a tank's hull in units [default: from the game, else 160]
    #[arg(long, value_name = "H", value_parser = within(1.0..=4096.0))]
    tank_height: Option<f32>,
    /// One elasticity for every surface; the game caps it at 0.9
    #[arg(long, value_name = "E", value_parser = within(0.0..=1e6), allow_negative_numbers = true)]
    elasticity: Option<f32>,
    /// Spread kills over the whole nav, spawn rooms too
    #[arg(long, conflicts_with = "at")]
    everywhere: bool,
    /// feb2025, pr618, pr1799 or true-shape [default: pr1799]
    #[arg(long, value_name = "VERSION")]
    rules: Option<RuleVersion>,
    /// A population file, to forecast each wave's money
    #[arg(long, value_name = "POP")]
    mission: Option<PathBuf>,
    /// Write a row for each pack
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    common: Common,
}

fn kind(text: &str) -> Result<VictimKind, &'static str> {
    let kinds = [VictimKind::Robot, VictimKind::Giant, VictimKind::Tank];
    kinds.into_iter().find(|kind| format!("{kind:?}").eq_ignore_ascii_case(text)).ok_or("pick robot, giant or tank")
}

fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        text.parse().ok().filter(|own| range.contains(own)).ok_or(format!(
            "give a number from {} to {}",
            range.start(),
            range.end()
        ))
    }
}

pub fn run(mut arguments: Arguments) -> Result<Report> {
    let mission_file = arguments.mission.take().or(arguments.common.take_files("pop").pop());
    let Arguments { at, scale, crouched, red, value, tank_height, ref common, .. } = arguments;
    let opened = common.open()?;
    let map = &opened.map;
    let mission = mission_file.map(|path| Mission::open(&path, &*map.content)).transpose()?;
    mission.iter().flat_map(|own| &own.warnings).for_each(|warning| eprintln!("warning: {warning}"));
    if !map.world.level.has_geometry() {
        let mission = mission
            .with_context(|| format!("{} has no geometry for cash to land on; open its .bsp with it", map.name))?;
        return Ok(money_alone(&mission, common));
    }

    let saved = opened.scene.as_ref().map(|scene| scene.world().resource::<CashArena>().rules).unwrap_or_default();
    let rules = Rules {
        version: arguments.rules.unwrap_or(saved.version),
        elasticity: arguments.elasticity.or(saved.elasticity),
        ..saved
    };
    let arena = Arena::new(map.clone(), rules);
    let victim = Victim { kind: arguments.kind.unwrap_or_default(), scale, crouched, red, value, tank_height };
    let spread = at
        .map_or(if arguments.everywhere { Spread::Everywhere } else { Spread::Walked }, |own| Spread::At(own.position));
    let sites = |kind| {
        spread
            .sites(map, kind)
            .with_context(|| format!("{} has no nav to spread kills over; open its .nav, or use --at", map.name))
    };
    let kills = arguments.drops.unwrap_or(if at.is_some() { 1 } else { 20_000 });
    let plan = Plan {
        sites: sites(victim.kind)?,
        victim,
        velocity: arguments.velocity.map(|own| own.position),
        kills,
        seed: opened.seed,
    };

    let (mut rows, mut first) = (Rows::create(arguments.csv.as_deref(), &COLUMNS)?, None);
    let each = |verdict: &Verdict| {
        first.get_or_insert(*verdict);
        let vectors = [verdict.launch.start, verdict.launch.velocity, verdict.rest].map(|own| own.to_array());
        rows.write((vectors, verdict.launch.value, verdict.outcome.name(), verdict.support.name()));
    };
    let analysis = with_progress(|progress| plan.run(&arena, progress, each))?;
    rows.finish()?;
    ensure!(analysis.packs.total() > 0, "those kills drop no packs; give them a --value");

    let spots = analysis.hot_spots();
    let height = victim.start_height(arena.tank_height);
    let mut json = describe(&analysis, &spots, &arena, height);
    json["kills_placed"] = json!(plan.sites.description);
    let mut text =
        format!("{}: {} packs from {kills} kills {}\n\n", map.name, analysis.packs.total(), plan.sites.description);
    text += &match first.filter(|_| analysis.packs.total() == 1) {
        Some(only) => format!(
            "{} after {} ticks, at {}\n{}\n",
            only.outcome.name(),
            only.age,
            setpos(only.rest),
            only.explain(map)
        ),
        None => tables(&analysis, &spots, map, height),
    };
    if let Some(mission) = mission {
        let (sites, kills) = (sites(VictimKind::Robot)?, arguments.drops.unwrap_or(20_000));
        let waves = with_progress(|progress| mission.forecast(&arena, &sites, kills, opened.seed, progress))?;
        text += &format!("\n{}", wave_table(&waves));
        json["waves"] = json!(waves);
    }
    Ok(common.report(json, text))
}

/// Without the map, a mission still says what each wave drops.
fn money_alone(mission: &Mission, common: &Common) -> Report {
    let dropped = (1..)
        .zip(&mission.waves)
        .map(|(wave, purses)| (wave, purses.iter().map(|purse| purse.credits).sum::<f64>().round()));
    let mut table = Table::with_heading(&["wave", "dropped"]);
    dropped.clone().for_each(|(wave, credits)| table.row([wave.to_string(), credits.to_string()]));
    let waves: Vec<_> = dropped
        .map(|(wave, credits)| json!({"wave": wave, "dropped": credits, "paid_by_rule": null, "lost": null}))
        .collect();
    common.report(json!({"packs": 0, "outcomes": mapscope_cash::analysis::Tally::default(), "waves": waves}), table)
}

/// The flags that repeat a drop, for the same kind of victim.
fn replay_flags(verdict: &Verdict, start_height: f32) -> String {
    let written = |own: Vec3| format!("{},{},{}", own.x, own.y, own.z);
    format!(
        "--at={} --velocity={}",
        written(verdict.launch.start - Vec3::Z * start_height),
        written(verdict.launch.velocity)
    )
}

fn describe(analysis: &Analysis, spots: &[Spot], arena: &Arena, start_height: f32) -> Value {
    let (map, assets) = (&arena.map, &arena.map.world.assets);
    let share = |outcome: Outcome| {
        let share = analysis.packs.share(|own| own == outcome);
        (outcome.name(), json!({"share": share, "interval_95": analysis.interval(share)}))
    };
    let spot = |Spot { packs, example }: &Spot| {
        json!({
            "packs": packs,
            "outcome": example.outcome,
            "position": example.place(),
            "setpos": setpos(example.place()),
            "why": example.explain(map),
            "replay": replay_flags(example, start_height),
        })
    };
    let trigger = |(&entity, &(packs, outside))| json!({"entity": map.world.describe_entity(entity), "packs": packs, "outside_its_brushes": outside});
    json!({
        "map": map.name,
        "rules": arena.rules.version.name(),
        "kills": analysis.kills,
        "packs": analysis.packs.total(),
        "outcomes": analysis.packs,
        "money": analysis.money,
        "shares": Value::from_iter(Outcome::ALL.map(share)),
        "no_nav_causes": Value::from_iter(NavMiss::NAMES.into_iter().zip(analysis.nav_misses)),
        "by_support": Value::from_iter(Support::ALL.map(|own| (own.name(), json!(analysis.by_support[own as usize])))),
        "by_trigger": Vec::from_iter(analysis.by_trigger.iter().map(trigger)),
        "hot_spots": Vec::from_iter(spots.iter().take(20).map(spot)),
        "missing_props": assets.missing_props,
        "missing_materials": assets.missing_materials,
    })
}

fn tables(analysis: &Analysis, spots: &[Spot], map: &Map, start_height: f32) -> String {
    let percent = |count| analysis.packs.percent_text(count);
    let mut outcomes = Table::with_heading(
        &[&["outcome", "packs", "share", "95 % interval"][..], &Support::ALL.map(Support::name)].concat(),
    );
    for outcome in Outcome::ALL {
        let (count, [low, high]) =
            (analysis.packs.of(outcome), analysis.interval(analysis.packs.share(|own| own == outcome)));
        let cells = [
            outcome.name().into(),
            count.to_string(),
            percent(count),
            format!("{:.2} to {:.2}", 100.0 * low, 100.0 * high),
        ];
        outcomes.row(cells.into_iter().chain(analysis.by_support.map(|tally| tally.of(outcome).to_string())));
    }
    let mut causes = Table::default();
    for (name, count) in NavMiss::NAMES.into_iter().zip(analysis.nav_misses).filter(|&(_, count)| count > 0) {
        causes.fact(&percent(count), format!("no nav: {}", name.replace('_', " ")));
    }
    analysis
        .by_trigger
        .iter()
        .for_each(|(&entity, &(count, _))| causes.fact(&percent(count), map.world.describe_entity(entity)));
    let mut worst = Table::with_heading(&["hot spot", "share", "place", "replay with"]);
    for Spot { packs, example } in spots.iter().take(5) {
        worst.row([
            example.outcome.name().into(),
            percent(*packs),
            setpos(example.place()),
            replay_flags(example, start_height),
        ]);
    }
    if spots.is_empty() { outcomes.to_string() } else { format!("{outcomes}\n{causes}\n{worst}") }
}

fn wave_table(waves: &[WaveMoney]) -> Table {
    let mut table = Table::with_heading(&["wave", "dropped", "collectable", "scout only", "paid by rule", "lost"]);
    for own in waves {
        table.row(
            [own.wave as f64, own.dropped, own.collectable, own.scout_only, own.paid_by_rule, own.lost]
                .map(|credits| format!("{credits:.0}")),
        );
    }
    table
}
