//! Timing, and the rows that it prints.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

/// Below this share of agreeing answers, a ratio would compare different work.
const AGREEMENT: f64 = 0.99;
const RUNS: usize = 5;

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let began = Instant::now();
    let answer = black_box(work());
    (began.elapsed(), answer)
}

/// Each side's best time and last answer. They take turns, so that a busy spell slows both.
pub fn race<A, B>(
    mut ours: impl FnMut() -> (Duration, A),
    mut theirs: impl FnMut() -> (Duration, B),
) -> ([Duration; 2], A, B) {
    let mut round = |best: [Duration; 2]| {
        let (ours, theirs) = (ours(), theirs());
        ([best[0].min(ours.0), best[1].min(theirs.0)], ours.1, theirs.1)
    };
    (1..RUNS).fold(round([Duration::MAX; 2]), |(best, ..), _| round(best))
}

/// The share of `answers` that are true.
pub fn share(answers: impl Iterator<Item = bool>) -> f64 {
    let (agreeing, all) = answers.fold((0_u32, 0_u32), |(agreeing, all), own| (agreeing + u32::from(own), all + 1));
    f64::from(agreeing) / f64::from(all)
}

#[derive(Default)]
pub struct Table {
    pub disagreed: bool,
}

impl Table {
    pub fn begin(&self, title: &str) {
        println!("\n{title}\n\n| Work | Mapscope | Peer | Ratio | Answers agree |\n|---|---|---|---|---|");
    }

    /// `times` are for `count` pieces of work.
    pub fn row(&mut self, (work, peer): (&str, &str), times: [Duration; 2], count: usize, agreement: f64) {
        let ratio = times[1].div_duration_f64(times[0]);
        let [ours, theirs] = times.map(|time| time / count as u32);
        println!("| {work} | {ours:.1?} | {peer} {theirs:.1?} | {ratio:.1}× | {:.2} % |", 100.0 * agreement);
        self.disagreed |= agreement.is_nan() || agreement < AGREEMENT;
    }

    /// Times both on every item.
    pub fn compare<I, A>(
        &mut self,
        names: (&str, &str),
        items: &[I],
        mut ours: impl FnMut(&I) -> A,
        mut theirs: impl FnMut(&I) -> A,
        agree: impl Fn(&I, &A, &A) -> bool,
    ) {
        let (times, ours, theirs) = race(
            || timed(|| items.iter().map(&mut ours).collect::<Vec<_>>()),
            || timed(|| items.iter().map(&mut theirs).collect::<Vec<_>>()),
        );
        let answers = items.iter().zip(&ours).zip(&theirs).map(|((item, a), b)| agree(item, a, b));
        self.row(names, times, items.len(), share(answers));
    }
}
