//! EXP. Everything that pays is a set, so merging two copies or counting something twice adds nothing.

use crate::{Cell, Digest, Directions, Keyframe, Pose, Settings, Tier, worth};
use glam::Vec3;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const POINTS_PER_EXP: u64 = 10;
const EXP_PER_LEVEL: u64 = 500;
const KEYFRAMES_PER_PAID_MINUTE: usize = 60;
const MINUTES_A_DAY: u64 = 30;
/// Drift invents cells, so estimated poses pay only this much.
const ESTIMATED_POINTS_A_DAY: u64 = 200 * POINTS_PER_EXP;

/// Days since 1 January 1970, in UTC.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Day(pub u32);

impl Day {
    /// The quarter of the year, such as `2027-Q1`.
    pub fn season(self) -> String {
        let (mut year, mut day) = (1970, self.0);
        loop {
            let leap = u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
            match [90, 181, 273, 365].iter().position(|end| day < end + leap) {
                Some(quarter) => return format!("{year}-Q{}", quarter + 1),
                None => (year, day) = (year + 1, day - 365 - leap),
            }
        }
    }
}

/// What a season's total needs to know of a ledger.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Totals {
    pub points: u64,
    /// A fingerprint of each recorded minute, with the day on which it first came.
    pub minutes: BTreeMap<String, Day>,
    pub estimated_points: BTreeMap<Day, u64>,
}

impl Totals {
    fn add_minutes(&mut self, other: &Self) {
        for (minute, &day) in &other.minutes {
            self.minutes.entry(minute.clone()).and_modify(|own| *own = day.min(*own)).or_insert(day);
        }
    }

    /// Adds the totals of another map.
    pub fn add(&mut self, other: &Self) {
        self.points += other.points;
        self.add_minutes(other);
        other
            .estimated_points
            .iter()
            .for_each(|(&day, points)| *self.estimated_points.entry(day).or_default() += points);
    }

    pub fn exp(&self) -> Exp {
        let mut by_day = BTreeMap::<Day, u64>::new();
        self.minutes.values().for_each(|&day| *by_day.entry(day).or_default() += 1);
        let recording = by_day.values().map(|&minutes| minutes.min(MINUTES_A_DAY)).sum();
        Exp { cells: self.points / POINTS_PER_EXP, recording }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Exp {
    pub cells: u64,
    pub recording: u64,
}

impl Exp {
    pub fn total(self) -> u64 {
        self.cells + self.recording
    }

    pub fn level(self) -> u64 {
        1 + self.total() / EXP_PER_LEVEL
    }
}

/// What one profile has been paid for on one map in one season.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Ledger {
    pub cells: FxHashMap<Cell, Directions>,
    pub totals: Totals,
}

impl Ledger {
    /// Returns the points that this adds, or `None` if the cell had the directions already.
    #[inline]
    pub fn enter(&mut self, cell: Cell, from: Directions) -> Option<u32> {
        let before = self.cells.get(&cell).copied();
        let after = Some(before.unwrap_or_default().with(from)).filter(|&after| Some(after) != before)?;
        self.cells.insert(cell, after);
        let points = worth(after.angles()) - worth(before.map_or(0, Directions::angles));
        self.totals.points += u64::from(points);
        Some(points)
    }

    /// Adds what another copy of the same ledger has.
    pub fn merge(&mut self, other: &Self) {
        other.cells.iter().for_each(|(&cell, &from)| _ = self.enter(cell, from));
        self.totals.add_minutes(&other.totals);
        for (&day, &points) in &other.totals.estimated_points {
            let own = self.totals.estimated_points.entry(day).or_default();
            *own = points.max(*own);
        }
    }
}

/// Pays keyframes into a ledger.
#[derive(Debug, Default)]
pub struct Account {
    pub ledger: Ledger,
    /// The season's other maps.
    elsewhere: Totals,
    unsaved: Ledger,
    at_start: Exp,
    season: Exp,
    /// The minute of the source's clock that is being filled, and its keyframes so far.
    minute: (i64, Vec<Pose>),
}

impl Account {
    pub fn new(ledger: Ledger, elsewhere: Totals) -> Self {
        let mut account = Self { ledger, elsewhere, ..Self::default() };
        account.count();
        Self { at_start: account.season, ..account }
    }

    pub fn pay(&mut self, keyframe: &Keyframe, settings: Settings, tier: Tier, today: Day) {
        if keyframe.pose.preview || !settings.pays() {
            return;
        }
        let estimated = |totals: &Totals| totals.estimated_points.get(&today).copied().unwrap_or(0);
        let allowance = match tier {
            Tier::Exact => u64::MAX,
            Tier::Estimated => {
                ESTIMATED_POINTS_A_DAY.saturating_sub(estimated(&self.ledger.totals) + estimated(&self.elsewhere))
            }
        };
        let mut paid = 0;
        for sighting in &keyframe.sightings {
            if paid >= allowance {
                break;
            } else if let Some(points) = self.ledger.enter(sighting.cell, sighting.from) {
                self.unsaved.enter(sighting.cell, sighting.from);
                paid += u64::from(points);
            }
        }
        if tier == Tier::Estimated && paid > 0 {
            *self.ledger.totals.estimated_points.entry(today).or_default() += paid;
            self.unsaved.totals.estimated_points.clone_from(&self.ledger.totals.estimated_points);
        }
        self.season.cells = (self.ledger.totals.points + self.elsewhere.points) / POINTS_PER_EXP;
        self.pay_for_recording(keyframe.pose, today);
    }

    fn pay_for_recording(&mut self, pose: Pose, today: Day) {
        let minute = (pose.seconds / 60.0).floor() as i64;
        if minute != self.minute.0 {
            self.minute = (minute, Vec::new());
        }
        self.minute.1.push(pose);
        if self.minute.1.len() == KEYFRAMES_PER_PAID_MINUTE {
            let views = self.minute.1.iter().flat_map(|own| [own.eye, Vec3::new(own.view.pitch, own.view.yaw, 0.0)]);
            let fingerprint = Digest::of_points(views).to_string()[..16].to_owned();
            let day = *self.ledger.totals.minutes.entry(fingerprint.clone()).or_insert(today);
            self.unsaved.totals.minutes.insert(fingerprint, day);
            self.count();
        }
    }

    fn count(&mut self) {
        let mut season = self.elsewhere.clone();
        season.add(&self.ledger.totals);
        self.season = season.exp();
    }

    pub fn season(&self) -> Exp {
        self.season
    }

    /// Since this account was opened.
    pub fn earned(&self) -> Exp {
        let (now, before) = (self.season, self.at_start);
        Exp { cells: now.cells - before.cells, recording: now.recording.saturating_sub(before.recording) }
    }

    /// What has been entered since the last call, if anything.
    pub fn take_unsaved(&mut self) -> Option<Ledger> {
        Some(std::mem::take(&mut self.unsaved)).filter(|unsaved| *unsaved != Ledger::default())
    }
}
