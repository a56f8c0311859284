//! Where each class has got to in its bands.

use crate::{Client, Inspection, Row, Settings, Tick, bands::Band, candidates::PAGE, filters::Tally, score::Score};
use glam::Vec3;

#[derive(Debug, Clone, Default)]
pub(super) struct Cursor {
    /// Past the last band, the class is at the fallback.
    pub band_number: usize,
    pub reading: Option<Reading>,
    pub cycle_started: Option<Tick>,
    pub fallback_attempts: usize,
    pub waits_until: Tick,
    /// In single-target mode: the survivors that the class has switched to, the present one last.
    pub targets: Vec<Client>,
}

/// A band that is being read.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    pub band: Band,
    pub rows: Vec<Row>,
    pub next: usize,
    pub tally: Tally,
}

/// One attempt's run through part of a band. Its pool is never carried over to another.
#[derive(Debug, Clone, Default)]
pub(crate) struct Slice {
    pub read: usize,
    pub traced: usize,
    pub pool: usize,
    pub pool_by_third: [usize; 3],
    pub best: Option<(Row, Vec3, Score)>,
}

impl Slice {
    pub(super) fn note(&mut self, inspection: Inspection) {
        let (Ok(score), Some(point)) = (inspection.verdict, inspection.point) else { return };
        self.pool += 1;
        inspection.row.third.into_iter().for_each(|third| self.pool_by_third[usize::from(third)] += 1);
        if self.best.is_none_or(|(_, _, best)| score.beats(&best)) {
            self.best = Some((inspection.row, point, score));
        }
    }

    pub(super) fn is_over(&self, reading: &Reading, settings: &Settings) -> bool {
        let spent = self.read >= settings.rows_per_slice || self.traced >= settings.traced_per_slice;
        let good_enough =
            settings.first_fit && self.best.is_some_and(|(_, _, best)| best.total >= settings.score_floor.max(80.0));
        reading.next == reading.rows.len()
            || self.pool >= settings.pool_size()
            || good_enough
            || (spent && !settings.fill_pool)
    }

    /// A third that has its quota gives way while another that lacks its own has rows left on the page.
    pub(super) fn skips(&self, reading: &Reading, settings: &Settings) -> bool {
        let quotas = [settings.near_quota, settings.middle_quota, settings.far_quota];
        let has_quota = |row: &Row| {
            row.third.is_some_and(|third| self.pool_by_third[usize::from(third)] >= quotas[usize::from(third)])
        };
        let mut rest_of_page = reading.rows[reading.next..].iter().take(PAGE - reading.next % PAGE);
        has_quota(&reading.rows[reading.next]) && !rest_of_page.all(has_quota)
    }
}
