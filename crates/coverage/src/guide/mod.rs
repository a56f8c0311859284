//! One gentle suggestion at a time: where to stand next, and which way to look.

mod advice;
mod plan;
mod prospects;

pub use advice::{Advice, Idle, Need, Suggestion, Turn};

use crate::{
    Coverage, Pose,
    spec::Brief,
    standpoints::{Routes, StandpointId},
};
use plan::{Choice, Planner};
use prospects::{Prospects, Unfinished, VIEWS};
use rustc_hash::FxHashSet;

/// Seconds for which a suggestion stands before a rival may take over.
const PATIENCE: f64 = 3.0;
/// Seconds at a suggested standpoint without gain, after which it is not suggested again.
const FRUITLESS: f64 = 5.0;
/// The same for someone who looks the suggested way there. Nobody stands and looks as exactly as the plan does.
const FRUITLESS_FACING: f64 = 1.0;
const ARRIVED: f32 = 48.0;
/// In degrees.
const FACING: f32 = 20.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Strategy {
    #[default]
    Nearest,
    NextBestView,
}

/// How many standpoints one call may look round from. A search that needs more goes on in the next call.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Effort(pub usize);

impl Effort {
    pub const UNLIMITED: Self = Self(usize::MAX);
}

/// What a view is worth to someone who has to walk there.
pub fn score(gain: f32, path_length: f32) -> f32 {
    gain / (1.0 + path_length / 1024.0)
}

/// Whether a rival view's score is enough to change course for.
pub fn takes_over(rival: f32, current: f32) -> bool {
    rival > current * 1.25
}

#[derive(Debug)]
struct Course {
    choice: Choice,
    /// The standpoints ahead, each with the length left from it.
    path: Vec<(StandpointId, f32)>,
    reviewed_at: f64,
    /// Since when someone has stood at the standpoint with nothing changing: the session's points, and whether they face the view.
    waiting: Option<(f64, (u64, bool))>,
}

#[derive(Debug, Default)]
pub(crate) struct Guide {
    pub strategy: Strategy,
    /// Rather than for the walker.
    pub is_for_person: bool,
    course: Option<Course>,
    shelved: FxHashSet<StandpointId>,
    prospects: Prospects,
    routes: Option<(StandpointId, Routes)>,
    /// The part of the map in which a search found nothing.
    exhausted: Option<u32>,
}

impl Guide {
    pub fn start_over(&mut self) {
        *self = Self { strategy: self.strategy, ..Self::default() };
    }

    /// The advice, and whether the search behind it is finished.
    pub fn advise(
        &mut self,
        coverage: &Coverage,
        brief: Option<&Brief>,
        pose: &Pose,
        from: StandpointId,
        effort: Effort,
    ) -> (Advice, bool) {
        self.course = self.course.take().and_then(|course| self.follow(course, coverage, brief, pose, from));
        let part = coverage.atlas.standpoints[from].part;
        let settled = |course: &Course| (0.0..PATIENCE).contains(&(pose.seconds - course.reviewed_at));
        let finished = self.course.as_ref().is_some_and(settled)
            || self.exhausted == Some(part)
            || self.review(coverage, brief, pose, from, effort).is_ok();
        let advice = match &self.course {
            Some(course) => Advice::Go(Suggestion::new(coverage, &course.choice, &course.path, pose)),
            None if !finished => Advice::Idle(Idle::Searching),
            None => {
                self.exhausted = Some(part);
                let figures = coverage.figures();
                let complete = Some(figures.seen_cells) == figures.target_cells && brief.is_none();
                Advice::Idle(if complete { Idle::Complete } else { Idle::OutOfReach })
            }
        };
        (advice, finished)
    }

    fn routes_from(&mut self, coverage: &Coverage, from: StandpointId) -> &Routes {
        self.routes.take_if(|(source, _)| *source != from);
        &self.routes.get_or_insert_with(|| (from, coverage.atlas.standpoints.routes([from]))).1
    }

    /// The course from where the player is now, unless it is spent, fruitless or out of reach.
    fn follow(
        &mut self,
        mut course: Course,
        coverage: &Coverage,
        brief: Option<&Brief>,
        pose: &Pose,
        from: StandpointId,
    ) -> Option<Course> {
        course.choice.refresh(coverage, brief).filter(|()| !(self.is_for_person && course.choice.has_dwindled()))?;
        let goal = course.choice.standpoint;
        let arrived = course.choice.is_at_hand(coverage, pose);
        let is_facing = self.is_for_person
            && course.choice.is_reached(coverage, pose)
            && Turn::between(pose.view, VIEWS[course.choice.view]).is_none();
        let state = (coverage.points(), is_facing);
        course.waiting = arrived.then(|| course.waiting.filter(|own| own.1 == state).unwrap_or((pose.seconds, state)));
        let patience = if is_facing { FRUITLESS_FACING } else { FRUITLESS };
        if course.waiting.is_some_and(|(since, _)| pose.seconds - since >= patience) {
            self.shelved.insert(goal);
            self.prospects.passed_over.extend(course.choice.cells().filter(|_| self.is_for_person));
            return None;
        }
        match course.path.iter().position(|&(id, _)| id == from) {
            Some(passed) => _ = course.path.drain(..passed),
            None => course.path = self.routes_from(coverage, from).path(goal),
        }
        course.choice.distance = course.path.first()?.1;
        Some(course)
    }

    fn review(
        &mut self,
        coverage: &Coverage,
        brief: Option<&Brief>,
        pose: &Pose,
        from: StandpointId,
        effort: Effort,
    ) -> Result<(), Unfinished> {
        self.routes_from(coverage, from);
        let Self { strategy, is_for_person, course, shelved, prospects, routes: Some((_, routes)), .. } = self else {
            return Ok(());
        };
        let strategy = if brief.is_some() { Strategy::NextBestView } else { *strategy };
        let rival = Planner { coverage, brief, routes, shelved, prospects, effort, is_for_person: *is_for_person }
            .choose(strategy)?;
        match (course.as_mut(), rival) {
            (Some(current), rival)
                if rival.as_ref().is_none_or(|rival| !rival.beats(&current.choice, *is_for_person)) =>
            {
                current.reviewed_at = pose.seconds;
            }
            (_, rival) => {
                let path = |choice: &Choice| routes.path(choice.standpoint);
                *course = rival.map(|choice| Course {
                    path: path(&choice),
                    choice,
                    reviewed_at: pose.seconds,
                    waiting: None,
                });
            }
        }
        Ok(())
    }
}
