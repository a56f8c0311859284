//! The think: attempts, slices and rows, as a state machine that can stop after any row.

mod cursor;

pub(crate) use cursor::Slice;

use crate::{
    CandidateList, Class, Client, Director, Event, Infected, Member, Pace, PerClass, Row, Spawn, SpawnMode, Tick,
    bands::{BAND_COUNT, Band},
    director::moment,
    fallback::{Fallback, TRIES},
    filters::{Tally, hull_at, random_point},
    log,
    queue::rotate_past,
    score::Score,
};
use cursor::{Cursor, Reading};
use glam::Vec3;
use mapscope_nav::FieldSource;
use mapscope_world::{Filter, Sweep};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Wave,
    /// One class, asked for by the user.
    Request,
    /// To replace an SI that was left behind.
    Teleport,
}

#[derive(Debug, Clone, Copy)]
struct Job {
    class: Class,
    purpose: Purpose,
}

/// The slice in progress, or else the last one.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct SearchState {
    pub class: Class,
    pub band: Band,
    pub rows: usize,
    pub inspected: usize,
    pub pool: usize,
    pub best: Option<(Vec3, Score)>,
    pub in_progress: bool,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Search {
    /// For normal spawns, then for teleports.
    cursors: [PerClass<Cursor>; 2],
    slice: Option<(Job, Slice)>,
    attempts_left: usize,
    next_think: Tick,
    /// The team's sources as of the last think.
    sources: Vec<FieldSource>,
    /// The latest candidate list, and the sources and eyes that it was built for.
    list: Option<(Vec<FieldSource>, Vec<Vec3>, CandidateList)>,
    shown: Option<SearchState>,
}

impl Search {
    pub fn reset_bands(&mut self) {
        (self.cursors, self.slice, self.list) = Default::default();
    }

    fn cursor(&mut self, job: Job) -> &mut Cursor {
        &mut self.cursors[usize::from(job.purpose == Purpose::Teleport)][job.class]
    }
}

/// What an attempt came to.
enum Outcome {
    Searching,
    Failed,
    Placed(Spawn),
}

impl Director {
    pub fn search_state(&self) -> Option<SearchState> {
        self.search.shown.map(|state| SearchState { in_progress: self.search.slice.is_some(), ..state })
    }

    /// Searches for a place for the next SI. The caller creates the SI that is returned.
    ///
    /// Stand-in: no wall-clock limits, and at most one spawn in a think.
    pub fn think(&mut self, infected: &[Infected], pace: Pace) -> Option<Spawn> {
        if self.search.attempts_left == 0 && self.search.slice.is_none() && !self.begin_think(infected) {
            return None;
        }
        self.follow_sources();
        let inspected_before = self.totals.inspected;
        loop {
            let (job, outcome) = match self.search.slice.take() {
                Some((job, slice)) => {
                    let rows_allowed = if pace == Pace::OneRow {
                        usize::from(self.totals.inspected == inspected_before)
                    } else {
                        usize::MAX
                    };
                    let (outcome, rows_left) = self.run_slice(job, slice, rows_allowed, infected);
                    if !rows_left && matches!(outcome, Outcome::Searching) {
                        return None;
                    }
                    (job, outcome)
                }
                None => {
                    let job = (self.search.attempts_left > 0).then(|| self.next_job(infected)).flatten();
                    self.search.attempts_left = if job.is_some() { self.search.attempts_left - 1 } else { 0 };
                    (job?, self.attempt(job?, infected))
                }
            };
            match outcome {
                Outcome::Searching => {}
                Outcome::Failed => rotate_past(self.queue_of(job.purpose), job.class),
                Outcome::Placed(spawn) => return Some(spawn),
            }
        }
    }

    fn begin_think(&mut self, infected: &[Infected]) -> bool {
        let room = infected.len() < self.settings.limit || !self.requests.is_empty();
        if self.now < self.search.next_think || !room || !self.has_work() {
            return false;
        }
        self.search.next_think = self.now.after(self.settings.think_step.clamp(Tick::SECONDS, 0.01));
        self.search.attempts_left = self.settings.attempts_per_think;
        self.memory.refresh(self.now, infected, &self.team);
        self.queue.fill(moment(self.now, infected, &self.settings), &mut self.rng);
        if self.target.is_none() {
            self.choose_target(None);
        }
        true
    }

    /// Any change in who takes part, or where, restarts each band from its first row.
    fn follow_sources(&mut self) {
        if !self.team.sources().eq(self.search.sources.iter().copied()) {
            self.search.sources = self.team.sources().collect();
            self.search.slice = None;
            self.search.cursors.iter_mut().flat_map(|cursors| &mut cursors.0).for_each(|cursor| cursor.reading = None);
        }
    }

    fn next_job(&mut self, infected: &[Infected]) -> Option<Job> {
        let job = |purpose| move |class| Job { class, purpose };
        let room = infected.len() < self.settings.limit;
        (self.teleport_queue.front().copied().filter(|_| room).map(job(Purpose::Teleport)))
            .or(self.requests.front().copied().map(job(Purpose::Request)))
            .or_else(|| {
                self.queue.head(moment(self.now, infected, &self.settings)).filter(|_| room).map(job(Purpose::Wave))
            })
    }

    fn queue_of(&mut self, purpose: Purpose) -> &mut std::collections::VecDeque<Class> {
        match purpose {
            Purpose::Wave => &mut self.queue.entries,
            Purpose::Request => &mut self.requests,
            Purpose::Teleport => &mut self.teleport_queue,
        }
    }

    /// Opens a slice, or tries the fallback if the class is past its bands.
    fn attempt(&mut self, job: Job, infected: &[Infected]) -> Outcome {
        let (now, timeout) = (self.now, self.settings.band_timeout);
        let cursor = self.search.cursor(job);
        if now < cursor.waits_until {
            return Outcome::Failed;
        }
        let timed_out = timeout > 0.0 && now.seconds_since(*cursor.cycle_started.get_or_insert(now)) > timeout;
        if timed_out && cursor.band_number < BAND_COUNT {
            (cursor.band_number, cursor.reading) = (BAND_COUNT, None);
            self.emit(|_| Event::Log(log::timeout(job.class)));
        }
        if self.search.cursor(job).reading.is_none() {
            let mut band = Band::from(job.class, self.search.cursor(job).band_number, &self.settings).next();
            if band.is_none() && !timed_out && self.search.cursor(job).fallback_attempts == 0 && self.switch_target(job)
            {
                band = Band::from(job.class, 0, &self.settings).next();
            }
            let Some(band) = band else { return self.try_fallback(job, infected) };
            let rows = self.rows(job, band);
            let cursor = self.search.cursor(job);
            (cursor.band_number, cursor.reading) =
                (band.number, Some(Reading { band, rows, next: 0, tally: Tally::default() }));
        }
        if let Some(Reading { band, rows, next, .. }) =
            self.search.cursor(job).reading.as_ref().filter(|_| self.recording)
        {
            self.events.push(Event::Slice { class: job.class, band: *band, rows: rows.clone(), next: *next });
        }
        self.search.slice = Some((job, Slice::default()));
        Outcome::Searching
    }

    fn target_of(&mut self, job: Job) -> Option<Member> {
        self.team.get(self.search.cursor(job).targets.last().copied().or(self.target)?).copied()
    }

    fn candidates(&mut self, sources: Vec<FieldSource>) -> &CandidateList {
        let eyes: Vec<_> = self.team.living().map(|member| member.eye).collect();
        self.search.list.take_if(|(own_sources, own_eyes, _)| *own_sources != sources || *own_eyes != eyes);
        let build = || {
            let field = self.caches.fields.get(&self.ground.map.nav, &sources, self.settings.field_cutoff());
            let list = CandidateList::new(&self.ground, field, &self.team, &self.settings);
            (sources, eyes, list)
        };
        &self.search.list.get_or_insert_with(build).2
    }

    fn rows(&mut self, job: Job, band: Band) -> Vec<Row> {
        if self.settings.team_field {
            return self.candidates(self.search.sources.clone()).band(band);
        }
        let Some(target) = self.target_of(job) else { return Vec::new() };
        let list = self.candidates(Vec::from_iter(target.source())).clone();
        list.stage(job.class, band, target.eye, &self.ground, &self.settings, &mut self.rng)
    }

    /// Single-target mode: moves to the untried survivor with the most candidates, up to three times.
    fn switch_target(&mut self, job: Job) -> bool {
        let tried = self.search.cursor(job).targets.clone();
        if self.settings.team_field || tried.len() >= 3 {
            return false;
        }
        let untried = |member: &&Member| {
            !member.is_full() && !tried.contains(&member.client()) && Some(member.client()) != self.target
        };
        let others: Vec<_> = self.team.eligible().filter(untried).filter_map(Member::source).collect();
        let best = others.into_iter().min_by_key(|&source| std::cmp::Reverse(self.candidates(vec![source]).0.len()));
        self.search.cursor(job).targets.extend(best.map(|source| Client(source.owner)));
        best.is_some()
    }

    /// Reads up to `allowed` rows. Also returns whether more would have been allowed.
    fn run_slice(&mut self, job: Job, mut slice: Slice, mut allowed: usize, infected: &[Infected]) -> (Outcome, bool) {
        let Some(mut reading) = self.search.cursor(job).reading.take() else { return (Outcome::Failed, true) };
        let (rejections_before, traced_before) =
            (std::mem::take(&mut reading.tally.rejections), reading.tally.traced - slice.traced);
        while allowed > 0 && !slice.is_over(&reading, &self.settings) {
            let (index, skipped) = (reading.next, slice.skips(&reading, &self.settings));
            (reading.next, slice.read) = (index + 1, slice.read + 1);
            if !skipped {
                let (mut judge, rng) = self.judge(job.purpose, infected);
                let inspection =
                    judge.inspect(job.class, reading.band, reading.rows[index], &mut reading.tally, |area| {
                        random_point(area, rng)
                    });
                slice.traced = reading.tally.traced - traced_before;
                slice.note(inspection);
                (self.totals.inspected, allowed) = (self.totals.inspected + 1, allowed - 1);
                self.emit(|_| Event::Inspected { index, inspection });
            }
        }
        self.totals.rejections += reading.tally.rejections;
        reading.tally.rejections += rejections_before;
        let (band, best) = (reading.band, slice.best.map(|(_, point, score)| (point, score)));
        if !reading.rows.is_empty() {
            let (rows, inspected) = (reading.rows.len(), reading.next);
            self.search.shown = Some(SearchState {
                class: job.class,
                band,
                rows,
                inspected,
                pool: slice.pool,
                best,
                in_progress: true,
            });
        }

        // Going row by row, the last row stays on show until the next call makes the pick.
        let outcome = if allowed == 0 {
            self.search.slice = Some((job, slice));
            Outcome::Searching
        } else if let Some((row, point, score)) = slice.best {
            self.emit(|director| Event::Log(log::slice(&slice, &director.settings)));
            return (Outcome::Placed(self.commit(job, point, row.owner, Some((row, band, score)))), true);
        } else if reading.next == reading.rows.len() {
            self.emit(|director| {
                Event::Log(log::exhausted(job.class, band, reading.next, &reading.tally.rejections, &director.team))
            });
            self.search.cursor(job).band_number = band.number + 1;
            return (Outcome::Failed, true);
        } else {
            Outcome::Failed
        };
        self.search.cursor(job).reading = Some(reading);
        (outcome, allowed > 0)
    }

    fn try_fallback(&mut self, job: Job, infected: &[Infected]) -> Outcome {
        let tries = TRIES[self.search.cursor(job).fallback_attempts];
        if let Some(target) = self.target_of(job) {
            let (mut judge, rng) = self.judge(job.purpose, infected);
            let result = judge.fallback(&target, tries, rng);
            self.emit(|director| Event::Log(log::fallback(job.class, target.client(), tries, result, &director.team)));
            if let Fallback::Hit(point) = result {
                return Outcome::Placed(self.commit(job, point, target.client(), None));
            }
        }
        let waits_until = self.now.after(self.settings.cycle_retry);
        let cursor = self.search.cursor(job);
        cursor.fallback_attempts += 1;
        if cursor.fallback_attempts == TRIES.len() {
            *cursor = Cursor { waits_until, ..Cursor::default() };
            self.switch_target(job);
        }
        Outcome::Failed
    }

    fn commit(&mut self, job: Job, point: Vec3, owner: Client, found: Option<(Row, Band, Score)>) -> Spawn {
        let map = &self.ground.map;
        let area = found.map(|(row, ..)| row.area).or_else(|| map.nav.area_at(point));
        let hull = hull_at(point);
        let fall = Sweep { start: hull.centre(), end: hull.centre() - Vec3::Z * 32.0, half: hull.size() / 2.0 };
        let floor = map.world.collision.trace(&fall, Filter::INFECTED_SOLID);
        let landing = point - Vec3::Z * floor.hit.map_or(crate::filters::POINT_HEIGHT, |_| 32.0 * floor.fraction);

        self.memory.remember(landing, area, self.now, &self.settings);
        *self.search.cursor(job) = Cursor::default();
        self.search.attempts_left = 0;
        match job.purpose {
            Purpose::Wave => self.queue.note_spawn(job.class, self.now),
            other => _ = self.queue_of(other).pop_front(),
        }
        self.totals.spawned += 1;
        self.totals.by_fallback += u32::from(found.is_none());
        let spawn = Spawn {
            number: self.totals.spawned,
            wave: self.clock.wave,
            tick: self.now,
            class: job.class,
            mode: SpawnMode { purpose: job.purpose, fallback: found.is_none() },
            point,
            landing,
            area,
            owner,
            band: found.map(|(_, band, _)| band),
            path_distance: found.map(|(row, ..)| row.distance),
            score: found.map(|(_, _, score)| score),
        };
        self.emit(|director| Event::Log(log::spawn(&spawn, director)));
        spawn
    }
}
