//! Takes a recording's pictures in order, and gives out poses once it is sure that no cut lies before them.

mod cuts;
mod passage;
mod size;

use crate::{
    Calibration, InputLog, Start,
    belief::Belief,
    cells::PictureId,
    confidence,
    flatness::Flatness,
    fragment::{Fragment, Step},
    grid::Grid,
    odometry::Player,
    picture::Picture,
    recognition::{Hunch, Sight},
    slip::Slip,
    tracking::{MEASURED, Outcome, Placement, Sighting},
};
use cuts::Suspicion;
use glam::Vec3;
use mapscope_coverage::{DepthImage, Pose, Settings};
use serde::Serialize;

/// Pictures that neither confirm nor contradict the earlier ones are believed once there are so many.
const PATIENCE: u32 = 12;
/// The latest poses wait, for a slip or a wrong size that may yet come to light.
const HELD: usize = 480;
const SHORTEST_PART: usize = 120;
/// In square degrees.
const UNKNOWN_VIEW: f32 = 25.0;
/// In seconds: a moment without a fix, as on turning a corner, leaves no mark.
const GRACE: f32 = 2.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Setup {
    pub calibration: Calibration,
    /// It overrides the log's. Without either, the player stands at the origin and looks level along +x.
    pub start: Option<Start>,
    /// As games state it.
    pub fov: f32,
    /// Nearness in the images has an unknown offset, as well as an unknown scale.
    pub has_offset: bool,
    /// Poses a second.
    pub rate: f64,
    /// With no map to draw false ground on, a fragment that is long and never joins is given out as a part of its own.
    pub has_parts: bool,
    /// Estimates come with their depth, which takes a quarter of the time.
    pub gives_depth: bool,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            calibration: Calibration::default(),
            start: None,
            fov: Pose::FOV,
            has_offset: false,
            has_parts: false,
            gives_depth: true,
            rate: Settings::default().rate,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Estimate {
    pub pose: Pose,
    /// Each has axes of its own. Those of part 0 are the start's.
    pub part: u32,
    /// Seconds of movement since a picture last lay on known cells.
    pub since_fix: f32,
    /// In units: 95% of positions are meant to be this near the truth.
    pub bound: f32,
    /// Straightened, and in units.
    pub depth: Option<DepthImage>,
}

impl Estimate {
    pub fn confidence(&self) -> f32 {
        confidence(self.bound)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub pictures: u32,
    pub fixes: u32,
    pub cuts: u32,
    pub joins: u32,
    /// Poses that were not given out, because they were near a cut or in a place that was never recognised.
    pub withheld: u32,
}

pub struct Estimator<'a> {
    setup: Setup,
    log: &'a InputLog,
    player: Player,
    belief: Belief,
    /// Seconds of movement since the last fix.
    blind: f32,
    /// What the cells of that fix carried.
    drift: f32,
    /// In units a second, while off the ground.
    climb: f32,
    fragment: Fragment,
    set_aside: Vec<Fragment>,
    hunch: Option<Hunch>,
    /// Placed pictures since the last confirmed one.
    unconfirmed: u32,
    suspicion: Suspicion,
    part: u32,
    tally: Tally,
}

impl<'a> Estimator<'a> {
    pub fn new(log: &'a InputLog, setup: Setup) -> Self {
        let start = setup.start.or(log.start);
        let Start { eye, view } =
            start.unwrap_or(Start { eye: Vec3::Z * setup.calibration.controls.eye_height, view: <_>::default() });
        let (view_variance, grid_votes) = if start.is_some() { (0.01, 3.0) } else { (UNKNOWN_VIEW, 0.0) };
        Self {
            player: Player::new(log.span().0, eye, view, log.rows()),
            belief: Belief::exactly(eye, view, view_variance, setup.calibration.controls.eye_height),
            blind: 0.0,
            drift: 0.0,
            climb: 0.0,
            fragment: Fragment { is_anchored: true, ..Fragment::new(PictureId(0), eye, Grid::axial(grid_votes)) },
            set_aside: Vec::new(),
            hunch: None,
            unconfirmed: 0,
            part: 0,
            suspicion: Suspicion::default(),
            tally: Tally::default(),
            setup,
            log,
        }
    }

    /// Takes a depth image of any scale. One that is earlier than the last, or outside the log's time, is passed over.
    pub fn see(&mut self, seconds: f64, image: &DepthImage) -> Vec<Estimate> {
        if !(self.player.seconds..=self.log.span().1).contains(&seconds) {
            return Vec::new();
        }
        let (picture, id) =
            (Picture::new(image, self.setup.fov, self.setup.has_offset), PictureId(self.tally.pictures));
        self.tally.pictures += 1;
        let mut passage = self.travel(seconds);
        let eye_height = self.setup.calibration.controls.eye_height_with(passage.end.keys);
        let eye = passage.end.eye + Vec3::Z * (eye_height - self.belief.eye_height);
        let mut belief = Belief { eye_height, ..self.belief.grown(eye, passage.end.view, &passage.stretch) };
        // A wall is seldom known exactly, or for its whole length.
        belief.eye_variance += ((passage.unhindered.eye - passage.end.eye).with_z(0.0) * 0.12).powf(2.0);
        let (flatness, way) = (Flatness::of(&picture), [self.player.eye, passage.unhindered.eye]);
        let sighting = Sighting::new(&picture, &flatness, id, &belief, self.fragment.grid.yaw);
        let mut outcome = sighting.place(belief, way, &self.fragment, PictureId::LAST);
        if let Some(slip) = Slip::find(&sighting, &outcome, belief, &self.fragment) {
            self.fragment.mend(&slip);
            (self.suspicion, outcome) = (Suspicion::default(), Outcome::Placed(slip.placement));
        }
        self.suspicion = self.suspicion.after(&outcome);
        if self.suspicion.is_certain() {
            self.suspicion = Suspicion::default();
            self.tally.withheld += std::mem::take(&mut passage.poses).len() as u32;
            outcome = self.cut(&picture, &flatness, id, belief);
        }
        let (belief, placement) = match outcome {
            Outcome::Placed(placement) if !self.suspicion.is_raised() => (placement.belief, Some(placement)),
            Outcome::Blank(belief) => (belief, None),
            // Whatever it shows may be somewhere else.
            Outcome::Placed(_) | Outcome::Conflict { .. } => (belief, None),
        };
        let measures = placement.as_ref().map(|own| self.measures(own, &passage)).unwrap_or_default();
        let is_first = self.fragment.views.0.is_empty();
        let fix = placement.as_ref().and_then(|own| own.fix().or(is_first.then_some(f32::INFINITY)));
        let depth =
            placement.as_ref().filter(|_| self.setup.gives_depth).map(|own| self.fragment.depth_of(&picture, &own.fit));
        self.belief = belief;
        self.arrive(passage, id, fix, depth);
        placement.into_iter().for_each(|placement| self.learn(&picture, *placement));
        measures.into_iter().for_each(|(measure, known, seen)| self.check_size(measure, known, seen));
        let mut estimates = self.begin_part(2 * HELD);
        estimates.extend(self.give_out(HELD));
        estimates
    }

    /// The poses that are still held, and those from the last picture to the end of the log.
    pub fn finish(mut self) -> (Vec<Estimate>, Tally) {
        let (id, end) = (PictureId(self.tally.pictures), self.log.span().1);
        if end > self.player.seconds {
            let passage = self.travel(end);
            (self.belief.eye, self.belief.view) = (passage.end.eye, passage.end.view);
            self.arrive(passage, id, None, None);
        }
        if !self.suspicion.is_raised() {
            self.fragment.confirmed = id;
        }
        let mut estimates = self.begin_part(SHORTEST_PART);
        self.swap_with_anchored();
        estimates.extend(self.give_out(0));
        let waiting = self.set_aside.iter().chain([&self.fragment]).map(|own| own.steps.len() as u32);
        (estimates, Tally { withheld: self.tally.withheld + waiting.sum::<u32>(), ..self.tally })
    }

    fn lasting_drift(&self) -> f32 {
        self.drift + (self.blind - GRACE).max(0.0)
    }

    fn learn(&mut self, picture: &Picture, placement: Placement) {
        let (confirms, Placement { fit, doubt, view, placed, .. }) = (placement.confirms(), placement);
        self.unconfirmed += 1;
        if confirms || self.unconfirmed > PATIENCE || self.fragment.views.0.is_empty() {
            (self.fragment.confirmed, self.unconfirmed) = (view.id, 0);
        }
        if self.belief.leeway.max_element() > MEASURED {
            self.fragment.seams.push((view.id, self.belief.leeway));
        }
        self.fragment.grid.vote(&placed);
        self.fragment.learn(picture, &fit, &doubt, view.clone(), self.lasting_drift());
        if self.unconfirmed == 0 && !self.set_aside.is_empty() {
            let sight =
                Sight { fragment: &self.fragment, view: &view, placed: &placed, eye_height: self.belief.eye_height };
            self.hunch = sight.reconsider(self.hunch, &self.set_aside);
        }
        if let Some(Hunch { other, shift, since, .. }) = self.hunch.take_if(|hunch| hunch.is_sure()) {
            if !self.fragment.is_anchored {
                self.tally.withheld += self.fragment.forget_before(since);
            }
            self.join(other, shift);
        }
    }

    /// Returns its place among those set aside, if it is not the present one.
    fn swap_with_anchored(&mut self) -> Option<usize> {
        let index = self.set_aside.iter().position(|own| own.is_anchored)?;
        std::mem::swap(&mut self.set_aside[index], &mut self.fragment);
        Some(index)
    }

    /// Takes the present fragment's axes from now on, if so many of its poses wait. Returns the rest of the last part.
    fn begin_part(&mut self, waiting: usize) -> Vec<Estimate> {
        let is_due = self.setup.has_parts && self.fragment.steps.len() >= waiting;
        let Some(index) = is_due.then(|| self.swap_with_anchored()).flatten() else { return Vec::new() };
        let rest = self.give_out(0);
        std::mem::swap(&mut self.set_aside[index], &mut self.fragment);
        (self.set_aside[index].is_anchored, self.fragment.is_anchored, self.part) = (false, true, self.part + 1);
        rest
    }

    /// All that is sure, but for the latest so many.
    fn give_out(&mut self, held: usize) -> Vec<Estimate> {
        let Fragment { is_anchored, steps, confirmed, .. } = &mut self.fragment;
        let sure = steps.iter().take_while(|step| *is_anchored && step.picture <= *confirmed).count();
        let sure = sure.min(steps.len().saturating_sub(held));
        let estimate = |Step { pose, since_fix, depth, .. }| Estimate {
            pose,
            part: self.part,
            since_fix,
            bound: self.setup.calibration.bound(since_fix),
            depth,
        };
        steps.drain(..sure).map(estimate).collect()
    }
}
