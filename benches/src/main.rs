//! Runs Mapscope and its peers on the same work in one run, checks that their answers agree, and prints the ratios.
//!
//! `cargo run --release --manifest-path benches/Cargo.toml -- [MAP]...`; with no map it uses the demo map.

mod field;
mod jobs;
mod traces;

use mapscope_map::{GameFolder, Map, MapSource, OpenOptions, Progress};
use std::{
    hint::black_box,
    process::ExitCode,
    time::{Duration, Instant},
};

/// The best of five runs, and the last one's answer.
fn best_time<T>(mut work: impl FnMut() -> T) -> (Duration, T) {
    let mut run = || {
        let began = Instant::now();
        let answer = black_box(work());
        (began.elapsed(), answer)
    };
    (1..5).fold(run(), |(best, _), _| {
        let (time, answer) = run();
        (best.min(time), answer)
    })
}

/// Times both on every item, on one thread. Returns whether enough of their answers agree.
fn compare<I, A>(
    (work, peer): (&str, &str),
    items: &[I],
    ours: impl Fn(&I) -> A,
    theirs: impl Fn(&I) -> A,
    agree: impl Fn(&I, &A, &A) -> bool,
) -> bool {
    let (our_time, our_answers) = best_time(|| items.iter().map(&ours).collect::<Vec<_>>());
    let (their_time, their_answers) = best_time(|| items.iter().map(&theirs).collect::<Vec<_>>());
    let agreeing =
        items.iter().zip(&our_answers).zip(&their_answers).filter(|((item, a), b)| agree(item, a, b)).count();
    let share = agreeing as f64 / items.len() as f64;
    let [ours, theirs] = [our_time, their_time].map(|time| time.as_secs_f64() * 1e6 / items.len() as f64);
    println!("| {work} | {ours:.3} µs | {peer} {theirs:.3} µs | {:.1}× | {:.2} % |", theirs / ours, 100.0 * share);
    share >= 0.99
}

fn run(map: &Map) -> bool {
    println!("\n{}: {} obstacles, {} nav areas\n", map.name, map.world.collision.obstacle_count(), map.nav.len());
    println!("| Work | Mapscope | Peer | Ratio | Answers agree |\n|---|---|---|---|---|");
    let agreed = (!map.world.level.has_geometry() || traces::run(map)) & field::run(map);
    jobs::run(map);
    agreed
}

fn main() -> ExitCode {
    let options = OpenOptions { game: GameFolder::None, no_props: true, ..OpenOptions::default() };
    let mut sources: Vec<_> = std::env::args_os().skip(1).map(|path| MapSource::Files(vec![path.into()])).collect();
    sources.extend(sources.is_empty().then_some(MapSource::Demo));
    let mut agreed = true;
    for source in sources {
        match source.open(&options, &Progress::default()) {
            Ok(map) if map.nav.is_empty() => eprintln!("{} has no nav to draw places from", map.name),
            Ok(map) => agreed &= run(&map),
            Err(error) => {
                eprintln!("{error}");
                return ExitCode::from(2);
            }
        }
    }
    if !agreed {
        eprintln!("fewer than 99 % of some answers agree, so those ratios compare different work");
    }
    ExitCode::from(u8::from(!agreed))
}
