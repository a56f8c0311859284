//! Runs Mapscope and its peers on the same work in one run, checks that their answers agree, and prints the ratios.

mod coverage;
mod field;
mod growth;
mod jobs;
mod packs;
mod peers;
mod reading;
mod scenes;
mod table;
mod town;
mod traces;
mod verdicts;

use clap::{Parser, ValueEnum};
use mapscope_map::{GameFolder, Map, MapSource, OpenOptions, Progress};
use std::{error::Error, path::PathBuf, process::ExitCode};
use table::Table;

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum Work {
    Traces,
    Verdicts,
    Packs,
    Field,
    Coverage,
    Reading,
    Jobs,
    Growth,
}

#[derive(Parser)]
struct Arguments {
    /// Maps or navs. With none, the demo map.
    files: Vec<PathBuf>,
    /// Leave out all other work.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Work>,
}

impl Arguments {
    fn wants(&self, work: Work) -> bool {
        self.only.is_empty() || self.only.contains(&work)
    }
}

/// Every comparison is made on one thread.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started").install(work)
}

fn run(map: &Map, arguments: &Arguments, table: &mut Table) {
    let solid = map.world.level.has_geometry();
    type Row = fn(&Map, &mut Table);
    let rows: [(Work, bool, Row); 6] = [
        (Work::Traces, solid, traces::run),
        (Work::Verdicts, solid, verdicts::run),
        (Work::Packs, solid, packs::run),
        (Work::Field, true, field::run),
        (Work::Coverage, solid, coverage::on_map),
        (Work::Jobs, true, jobs::run),
    ];
    rows.into_iter().filter(|&(work, suits, _)| suits && arguments.wants(work)).for_each(|(.., row)| row(map, table));
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (arguments, mut table) = (Arguments::parse(), Table::default());
    let options = OpenOptions { game: GameFolder::None, no_props: true, ..OpenOptions::default() };
    // First, while the process holds nothing else.
    if arguments.wants(Work::Growth) {
        growth::run()?;
    }
    let files = arguments.files.iter().map(Some);
    for file in files.chain(arguments.files.is_empty().then_some(None)) {
        let source = file.map_or(MapSource::Demo, |file| MapSource::Files(vec![file.clone()]));
        let map = source.open(&options, &Progress::default())?;
        let obstacles = map.world.collision.obstacle_count();
        table.begin(&format!("{}: {obstacles} obstacles, {} nav areas", map.name, map.nav.len()));
        if let Some(file) = file.filter(|_| arguments.wants(Work::Reading)) {
            reading::run(&std::fs::read(file)?, &mut table);
        }
        if !map.nav.is_empty() {
            run(&map, &arguments, &mut table);
        }
    }
    if arguments.wants(Work::Coverage) {
        for scene in [scenes::rooms(), scenes::hall()] {
            table.begin(&scene.name);
            coverage::in_scene(&scene, &mut table);
        }
    }
    if table.disagreed {
        eprintln!("some answers differ too often, so those ratios compare different work");
    }
    Ok(ExitCode::from(u8::from(table.disagreed)))
}
