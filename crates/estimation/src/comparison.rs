//! Estimates against true poses.

use crate::{
    Controls, ErrorBound, Estimate, InputLog, Start,
    odometry::{Player, Stretch},
    picture::median,
};
use glam::{FloatExt, Vec3};
use mapscope_coverage::{Pose, is_cut};
use mapscope_world::{ViewAngles, wrapped};
use serde::Serialize;

/// The rows of an error table, in seconds since the last fix.
const AGES: [f32; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
/// A 95th percentile needs so many poses.
const FEWEST: usize = 20;
/// In seconds: controls are fitted to stretches this long.
const WINDOW: f64 = 0.5;

/// True poses, on the input log's clock.
#[derive(Debug, Clone)]
pub struct Truth(Vec<Pose>);

impl Truth {
    pub fn new(mut poses: Vec<Pose>) -> Self {
        poses.retain(Pose::is_usable);
        poses.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Self(poses)
    }

    pub fn poses(&self) -> &[Pose] {
        &self.0
    }

    /// `None` outside its time, and within a cut.
    pub fn at(&self, seconds: f64) -> Option<Pose> {
        let next = self.0.partition_point(|pose| pose.seconds < seconds);
        let after = *self.0.get(next)?;
        if after.seconds == seconds {
            return Some(after);
        }
        let before = *self.0.get(next.checked_sub(1)?).filter(|before| !is_cut(before, &after))?;
        let share = ((seconds - before.seconds) / (after.seconds - before.seconds)) as f32;
        let yaw = wrapped(before.view.yaw + wrapped(after.view.yaw - before.view.yaw) * share);
        let view = ViewAngles { pitch: before.view.pitch.lerp(after.view.pitch, share), yaw };
        Some(Pose { seconds, eye: before.eye.lerp(after.eye, share), view, cut: false, ..before })
    }

    /// So many a second, at round times.
    pub fn sampled(&self, rate: f64) -> impl Iterator<Item = Pose> {
        let [first, last] = [self.0.first(), self.0.last()].map(|pose| pose.map_or(0.0, |pose| pose.seconds * rate));
        (first.ceil() as i64..=last.floor() as i64).filter_map(move |step| self.at(step as f64 / rate))
    }

    pub fn start_of(&self, log: &InputLog) -> Option<Start> {
        self.at(log.span().0).map(|Pose { eye, view, .. }| Start { eye, view })
    }

    /// The sensitivity and the speed that explain these poses; `None` for one that the recording does not show.
    pub fn fit(&self, log: &InputLog, guess: Controls) -> (Option<f32>, Option<f32>) {
        let (first, last) = log.span();
        let times: Vec<_> =
            (0..=((last - first) / WINDOW) as u32).map(|step| first + f64::from(step) * WINDOW).collect();
        // The turn and the way of each window, as the inputs tell them and as they were.
        let windows = |controls: Controls| {
            let (mut player, mut found) = (Player::new(first, Vec3::ZERO, <_>::default(), log.rows()), Vec::new());
            for pair in times.windows(2) {
                let (from, mut stretch) = (self.at(pair[0]), Stretch::default());
                (player.eye, player.view) = (Vec3::ZERO, from.map_or(player.view, |pose| pose.view));
                player.play(pair[1], log.rows(), &controls, None, &mut stretch);
                found.extend(self.change(pair[0], pair[1]).map(|real| ((-stretch.turn.x, player.eye.length()), real)));
            }
            found
        };
        let ratios = |pairs: &mut dyn Iterator<Item = (f32, f32)>, least: f32| {
            let ratios: Vec<_> = pairs.filter(|(told, _)| told.abs() > least).map(|(told, real)| real / told).collect();
            Some(ratios).filter(|ratios| ratios.len() >= 4)
        };
        let least_turn = 50.0 * guess.degrees_per_count();
        let turns = ratios(&mut windows(guess).into_iter().map(|(told, real)| (told.0, real.0)), least_turn);
        let sensitivity = turns.and_then(commonest).map(|ratio| ratio * guess.sensitivity);
        let mut fitted = Controls { sensitivity: sensitivity.unwrap_or(guess.sensitivity), ..guess };
        let speed = (0..3).try_fold(guess.speed, |_, _| {
            let mut ratios =
                ratios(&mut windows(fitted).into_iter().map(|(told, real)| (told.1, real.1)), fitted.speed / 8.0)?;
            ratios.sort_by(f32::total_cmp);
            let unhindered = ratios.len() / 2;
            fitted.speed *= median(&mut ratios[unhindered..])?;
            Some(fitted.speed).filter(|_| fitted.is_in_range())
        });
        (sensitivity.filter(|&sensitivity| Controls { sensitivity, ..guess }.is_in_range()), speed)
    }

    /// The turn and the level distance between two times that have no cut between them.
    fn change(&self, from: f64, to: f64) -> Option<(f32, f32)> {
        let index = |seconds| self.0.partition_point(|pose| pose.seconds <= seconds);
        let (first, last) = (self.at(from)?, self.at(to)?);
        let poses = [&[first], &self.0[index(from)..index(to)], &[last]].concat();
        let turns =
            poses.windows(2).map(|own| (!is_cut(&own[0], &own[1])).then(|| wrapped(own[1].view.yaw - own[0].view.yaw)));
        Some((turns.sum::<Option<f32>>()?, (last.eye - first.eye).truncate().length()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
struct Miss {
    since_fix: f32,
    bound: f32,
    error: f32,
}

/// Position errors, in units.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub poses: usize,
    pub median_error: f32,
    pub error_95: f32,
    pub worst_error: f32,
    /// The share of poses whose stated bound held.
    pub within_bound: f32,
    #[serde(skip)]
    misses: Vec<Miss>,
}

impl Comparison {
    /// `None` if the two have no time in common.
    pub fn new(estimates: &[Estimate], truth: &Truth) -> Option<Self> {
        let miss = |&Estimate { pose, since_fix, bound, .. }: &Estimate| {
            Some(Miss { since_fix, bound, error: truth.at(pose.seconds)?.eye.distance(pose.eye) })
        };
        let mut misses: Vec<_> = estimates.iter().filter_map(miss).collect();
        misses.sort_by(|a, b| a.error.total_cmp(&b.error));
        Some(Self {
            poses: misses.len(),
            worst_error: misses.last()?.error,
            median_error: percentile(&misses, 50),
            error_95: percentile(&misses, 95),
            within_bound: misses.iter().filter(|own| own.error <= own.bound).count() as f32 / misses.len() as f32,
            misses,
        })
    }

    /// The 95th-percentile error by time since the last fix. It never falls with time, and a row with too few poses is
    /// taken together with the next.
    pub fn error_table(&self) -> Vec<ErrorBound> {
        let (mut table, mut covered) = (Vec::<ErrorBound>::new(), -1.0);
        for seconds in AGES {
            let is_in_row = |own: &Miss| own.since_fix > covered && own.since_fix <= seconds;
            let misses: Vec<_> = self.misses.iter().copied().filter(is_in_row).collect();
            if misses.len() >= FEWEST {
                let bound = percentile(&misses, 95).ceil().max(table.last().map_or(1.0, |row| row.bound));
                table.push(ErrorBound { seconds, bound });
                covered = seconds;
            }
        }
        table
    }
}

/// The middle of the tightest quarter. Nearly half of all windows may have lost a count, which would move a median.
fn commonest(mut values: Vec<f32>) -> Option<f32> {
    values.sort_by(f32::total_cmp);
    let width = |run: &[f32]| run[run.len() - 1] - run[0];
    values.windows(values.len() / 4 + 2).min_by(|a, b| width(a).total_cmp(&width(b))).map(|run| run[run.len() / 2])
}

/// Of errors that are in order.
fn percentile(misses: &[Miss], percent: usize) -> f32 {
    misses[(misses.len() * percent).div_ceil(100) - 1].error
}
