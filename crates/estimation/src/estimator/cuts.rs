//! Teleports, respawns and loading screens end a fragment, and recognition joins two.

use super::{Estimator, UNKNOWN_VIEW};
use crate::{
    belief::Belief,
    cells::PictureId,
    flatness::Flatness,
    fragment::{Fragment, Shift},
    grid::Grid,
    picture::Picture,
    recognition::Hunch,
    tracking::{self, Outcome, Sighting},
};

const MAX_SET_ASIDE: usize = 8;

/// Grows with each picture that does not fit, until one does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Suspicion(u32);

impl Suspicion {
    const PLAIN: u32 = 4;
    const CERTAIN: u32 = 10;

    pub fn after(self, outcome: &Outcome) -> Self {
        Self(match outcome {
            Outcome::Placed(own) if own.is_proof() || (own.confirms() && self.0 < Self::PLAIN) => 0,
            Outcome::Placed(_) => self.0 + u32::from(self.is_raised()),
            Outcome::Conflict { is_plain: true, .. } => self.0 + Self::PLAIN,
            Outcome::Conflict { is_plain: false, .. } => self.0 + Self::PLAIN / 2,
            Outcome::Blank(_) => self.0,
        })
    }

    pub fn is_raised(self) -> bool {
        self.0 > 0
    }

    pub fn is_certain(self) -> bool {
        self.0 >= Self::CERTAIN
    }
}

impl Estimator<'_> {
    pub(super) fn cut(&mut self, picture: &Picture, flatness: &Flatness, id: PictureId, expected: Belief) -> Outcome {
        let mut ended = std::mem::replace(&mut self.fragment, Fragment::new(id, expected.eye, Grid::axial(0.0)));
        let held = ended.steps.len();
        ended.break_off();
        let is_kept = ended.is_anchored || ended.views.0.len() > 2;
        self.tally.withheld += (held - if is_kept { ended.steps.len() } else { 0 }) as u32;
        self.tally.cuts += u32::from(is_kept);
        if is_kept && self.set_aside.len() == MAX_SET_ASIDE {
            let oldest = usize::from(self.set_aside[0].is_anchored);
            self.tally.withheld += self.set_aside.remove(oldest).steps.len() as u32;
        }
        let view = tracking::first_view(picture, flatness, expected.view.pitch);
        // It may have been no cut after all, so the first hunch is that the player is where the inputs led.
        let quarters = ((expected.view.yaw - view.yaw - ended.grid.yaw) / 90.0).round();
        let shift = Shift::taking(expected.eye, expected.eye, ended.grid.yaw + quarters * 90.0);
        self.hunch = is_kept.then_some(Hunch::no_cut(self.set_aside.len(), shift));
        self.set_aside.extend(is_kept.then_some(ended));
        (self.unconfirmed, self.drift, self.blind) = (0, 0.0, 0.0);
        let belief = Belief::exactly(expected.eye, view, UNKNOWN_VIEW, expected.eye_height);
        Sighting::new(picture, flatness, id, &belief, self.fragment.grid.yaw).place(
            belief,
            [belief.eye; 2],
            &self.fragment,
            PictureId::LAST,
        )
    }

    pub(super) fn join(&mut self, other: usize, shift: Shift) {
        let other = self.set_aside.remove(other);
        self.tally.joins += 1;
        if self.fragment.is_anchored {
            let had_steps = !other.steps.is_empty();
            self.fragment.absorb(other, shift.inverse());
            // The trail picks up again after the poses that were put in before it.
            let latest = self.fragment.steps.iter_mut().rev().take_while(|own| own.picture == self.fragment.confirmed);
            return latest.last().into_iter().for_each(|step| step.pose.cut |= had_steps);
        }
        let present = std::mem::replace(&mut self.fragment, other);
        self.fragment.absorb(present, shift);
        (self.belief.eye, self.belief.view) = (shift.point(self.belief.eye), shift.angles(self.belief.view));
        self.player.contact = None;
        self.belief.measured = shift.point(self.belief.measured);
        (self.player.eye, self.player.view) = (self.belief.eye, self.belief.view);
        self.player.velocity = (shift.turn() * self.player.velocity.extend(0.0)).truncate();
    }
}
