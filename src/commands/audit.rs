use super::{
    Common, Report, Rows, Table,
    cvars::Cvars,
    output::{Text, refuse_to_overwrite_a_map, unwritable},
    with_progress,
};
use anyhow::Result;
use mapscope_audit::{
    Audit, AuditPlan, Chapter, Severity,
    baseline::{Baseline, Changes, VERSION},
    html,
};
use mapscope_map::{MapSource, Progress};
use rayon::prelude::*;
use serde_json::{Value, json};
use std::{collections::BTreeMap, path::PathBuf};

#[derive(clap::Args, Default)]
pub struct Arguments {
    /// Write one self-contained page with pictures and plots
    #[arg(long, value_name = "OUT")]
    html: Option<PathBuf>,
    /// An earlier audit's --json; then only what got worse fails
    #[arg(long, value_name = "REPORT_JSON")]
    baseline: Option<PathBuf>,
    /// Leave out the coverage check, which is the slowest
    #[arg(long)]
    quick: bool,
    /// Write a row for each finding
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    #[command(flatten)]
    cvars: Cvars,
    #[command(flatten)]
    common: Common,
}

impl From<Common> for Arguments {
    fn from(common: Common) -> Self {
        Self { common, ..Self::default() }
    }
}

struct Audited {
    name: String,
    result: Result<(Audit, Option<Changes>, Vec<String>), String>,
    chapter: Option<Chapter>,
}

/// One set of arguments for each map in the files. A file that cannot be read counts as a map, and fails by itself.
fn split_into_maps(common: &Common) -> Vec<(String, Common)> {
    let together = MapSource::Files(common.files.clone()).map_names();
    let has_scenario = common.files.iter().any(|path| mapscope_core::scenario::is_scenario(path));
    let is_one_map = together.map_or(common.files.len() <= 1, |names| names.len() <= 1);
    if common.map.is_some() || has_scenario || is_one_map {
        return vec![(String::new(), common.clone())];
    }
    let mut maps = BTreeMap::<String, Common>::new();
    for path in &common.files {
        let names = MapSource::Files(vec![path.clone()]).map_names().ok().filter(|names| !names.is_empty());
        for name in names.unwrap_or_else(|| vec![path.display().to_string()]) {
            let alone = || Common { files: Vec::new(), map: Some(name.clone()), ..common.clone() };
            maps.entry(name.to_lowercase()).or_insert_with(alone).files.push(path.clone());
        }
    }
    maps.into_values().map(|own| (own.map.clone().unwrap_or_default(), own)).collect()
}

pub fn run(mut arguments: Arguments) -> Result<Report> {
    arguments.cvars.cfg.extend(arguments.common.take_files("cfg"));
    arguments.html.as_deref().map(refuse_to_overwrite_a_map).transpose()?;
    let baseline = arguments.baseline.as_deref().map(Baseline::read).transpose()?;
    arguments.common.seed = arguments.common.seed.or(baseline.as_ref().map(|own| own.seed.0));
    arguments.common.use_threads();
    let (maps, settings) = (split_into_maps(&arguments.common), arguments.cvars.apply(Default::default())?.0);
    let (alone, mut seed) = (maps.len() == 1, mapscope_map::Seed(arguments.common.seed.unwrap_or(1)));

    let audit = |opened: super::Opened, progress: &Progress| {
        let saved = opened
            .scene
            .as_ref()
            .map(|scene| scene.world().resource::<mapscope_spawn_plugin::SpawnDirector>().settings().clone());
        let settings =
            saved.map_or_else(|| Ok(settings.clone()), |saved| arguments.cvars.apply(saved).map(|own| own.0))?;
        let (map, plan) = (opened.map, AuditPlan { seed: opened.seed, settings, quick: arguments.quick });
        let audit = plan.run(&map, progress)?;
        let changes = baseline.as_ref().map(|own| Changes::between(own.findings_for(&map.name, alone), &audit));
        let chapter = arguments.html.as_ref().map(|_| Chapter::new(&map, &audit, changes.as_ref()));
        anyhow::Ok(Audited {
            result: Ok((Audit { sweep: None, cash: None, ..audit }, changes, map.caveats())),
            name: map.name,
            chapter,
        })
    };
    let audited: Vec<_> = if alone {
        let opened = maps[0].1.open_quietly()?;
        seed = opened.seed;
        vec![with_progress(|progress| audit(opened, progress))?]
    } else {
        with_progress(|overall| {
            _ = overall.begin("Auditing maps", maps.len());
            let one = |(name, common): &(String, Common)| {
                let quiet = Progress::default();
                let result = common
                    .open_with(&quiet)
                    .and_then(|opened| audit(opened, &quiet))
                    .map_err(|error| format!("{error:#}"));
                _ = overall.advance(1);
                result.unwrap_or_else(|error| Audited {
                    chapter: Some(Chapter::unopened(name, &error)),
                    name: name.clone(),
                    result: Err(error),
                })
            };
            // A batch at a time: a thread that waits inside one map would otherwise open another, and another.
            maps.chunks(rayon::current_num_threads())
                .flat_map(|batch| batch.par_iter().map(one).collect::<Vec<_>>())
                .collect()
        })
    };

    write_rows(&arguments, &audited)?;
    let json = json!({"version": VERSION, "seed": seed, "maps": Vec::from_iter(audited.iter().map(describe))});
    let report = arguments.common.report(json, audited.iter().map(text).collect::<Vec<_>>().join("\n"));
    let exit_code = audited.iter().map(exit_code).max().unwrap_or(0);
    audited.iter().filter_map(|own| own.result.as_ref().err()).for_each(|error| eprintln!("mapscope: {error}"));
    if let Some(path) = &arguments.html {
        let chapters: Vec<_> = audited.into_iter().filter_map(|own| own.chapter).collect();
        std::fs::write(path, html(&chapters)).map_err(|error| unwritable(path, error))?;
    }
    Ok(Report { exit_code, ..report })
}

fn exit_code(audited: &Audited) -> u8 {
    match &audited.result {
        Err(_) => 2,
        Ok((_, Some(changes), _)) => u8::from(!changes.broken.is_empty()),
        Ok((audit, None, _)) => u8::from(audit.count(Severity::Error) > 0),
    }
}

fn write_rows(arguments: &Arguments, audited: &[Audited]) -> Result<()> {
    let mut rows =
        Rows::create(arguments.csv.as_deref(), &["map", "kind", "severity", "message", "x", "y", "z", "cause", "fix"])?;
    for Audited { name, result, .. } in audited {
        for own in result.iter().flat_map(|(audit, ..)| &audit.findings) {
            let position = [0, 1, 2].map(|axis| own.position.map(|point| point[axis]));
            rows.write((
                Text(name),
                own.kind,
                own.severity,
                Text(&own.message),
                position,
                Text(&own.cause()),
                Text(&own.fix),
            ));
        }
    }
    rows.finish()
}

fn describe(Audited { name, result, .. }: &Audited) -> Value {
    match result {
        Err(error) => json!({"name": name, "findings": [], "error": error}),
        Ok((audit, changes, caveats)) => json!({
            "name": name,
            "game": audit.scope.game.map(|game| game.title()),
            "findings": audit.findings,
            "never_three_angles": audit.few_angles,
            "not_checked": audit.skipped,
            "warnings": caveats,
            "since_baseline": changes,
        }),
    }
}

fn text(Audited { name, result, .. }: &Audited) -> String {
    let Ok((audit, changes, caveats)) = result else { return format!("{name}: not opened\n") };
    let mut table = Table::default();
    let mut list = |label: Option<&str>, findings: &[mapscope_audit::Finding]| {
        for finding in findings {
            table.fact(label.unwrap_or(finding.severity.name()), &finding.message);
            let place: Vec<_> =
                finding.setpos.clone().into_iter().chain([finding.cause()]).filter(|own| !own.is_empty()).collect();
            table.fact(
                "",
                format!("{} {}", place.iter().map(|own| format!("[{own}]")).collect::<String>(), finding.fix)
                    .trim_start(),
            );
        }
    };
    list(None, &audit.findings);
    if let Some(changes) = changes {
        list(Some("fixed"), &changes.fixed);
        list(Some("BROKE"), &changes.broken);
    }
    audit.few_angles.into_iter().for_each(|share| {
        table.fact("coverage", format!("{:.1} % of surfaces can never be seen from three angles.", 100.0 * share))
    });
    caveats.iter().for_each(|caveat| table.fact("rests on", caveat));
    audit.skipped.iter().for_each(|skipped| table.fact("not checked", skipped));
    let since = changes
        .as_ref()
        .map(|own| format!("; since the baseline {} fixed, {} broke", own.fixed.len(), own.broken.len()));
    format!("{name}: {}{}\n{table}", audit.summary(), since.unwrap_or_default())
}
