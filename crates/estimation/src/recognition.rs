//! Finds where one fragment lies in another.

use crate::{
    cells::PictureId,
    expected::Expected,
    fragment::{Fragment, Shift},
    picture::Placed,
    search::{Search, probes},
    views::View,
};
use glam::Vec3;

/// So many pictures, each a stride from the last, must put the fragment in the same place. Maps repeat their rooms.
const WITNESSES: u32 = 12;
/// It takes fewer if that is where the inputs led.
const WITNESSES_TO_NO_CUT: u32 = 4;
const CHECKED_VIEWS: usize = 12;
const STRIDE: f32 = 48.0;
const TRIES: usize = 2;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Hunch {
    /// An index into the fragments that were set aside.
    pub other: usize,
    /// From the present fragment to that one.
    pub shift: Shift,
    /// The first picture that it was checked against. The fragment may have slipped before that.
    pub since: PictureId,
    witnesses: u32,
    needed: u32,
    /// How many more pictures may speak against it.
    chances: u32,
    /// The eye of the last witness, in the present fragment.
    witnessed_at: Vec3,
}

impl Hunch {
    pub fn no_cut(other: usize, shift: Shift) -> Self {
        Self {
            other,
            shift,
            since: PictureId(0),
            witnesses: 0,
            needed: WITNESSES_TO_NO_CUT,
            chances: 12,
            witnessed_at: Vec3::INFINITY,
        }
    }

    pub fn is_sure(&self) -> bool {
        self.witnesses >= self.needed
    }
}

/// A picture as it lies in the present fragment.
pub(crate) struct Sight<'a> {
    pub fragment: &'a Fragment,
    pub view: &'a View,
    pub placed: &'a [Placed],
    pub eye_height: f32,
}

enum Verdict {
    Fits(Shift),
    Unproven,
    Wrong,
}

impl Sight<'_> {
    /// What is believed once this picture has been seen.
    pub fn reconsider(&self, hunch: Option<Hunch>, others: &[Fragment]) -> Option<Hunch> {
        let kept = hunch.and_then(|hunch| match self.try_at(&others[hunch.other], hunch.shift, hunch.witnesses == 0) {
            Verdict::Fits(shift) => {
                let is_same = shift.point(self.view.eye).distance(hunch.shift.point(self.view.eye)) < 24.0;
                let witnesses = if is_same { hunch.witnesses + 1 } else { 1 };
                let is_new = self.view.eye.distance(hunch.witnessed_at) > STRIDE;
                Some(if is_new {
                    Hunch {
                        shift,
                        witnesses,
                        chances: hunch.chances.max(witnesses / 3),
                        witnessed_at: self.view.eye,
                        ..hunch
                    }
                } else {
                    Hunch { shift, ..hunch }
                })
            }
            Verdict::Unproven => Some(hunch),
            // One picture may be at fault, and a cut that was none is worth trying for a while.
            Verdict::Wrong => {
                Some(Hunch { witnesses: hunch.witnesses / 2, chances: hunch.chances.checked_sub(1)?, ..hunch })
            }
        });
        if kept.is_some_and(|own| own.witnesses > hunch.map_or(0, |before| before.witnesses)) {
            return kept;
        }
        let fresh = self.lookalikes(others).into_iter().find_map(|(other, shift)| {
            let Verdict::Fits(shift) = self.try_at(&others[other], shift, true) else { return None };
            Some(Hunch {
                other,
                shift,
                since: self.fragment.views.0.iter().rev().take(CHECKED_VIEWS).next_back()?.id,
                witnesses: 1,
                needed: WITNESSES,
                chances: 0,
                witnessed_at: self.view.eye,
            })
        });
        kept.filter(|own| own.witnesses > 1 || own.chances > 0 && own.witnesses > 0).or(fresh).or(kept)
    }

    /// Grids must line up, which leaves four ways to turn.
    fn lookalikes(&self, others: &[Fragment]) -> Vec<(usize, Shift)> {
        let mut found = Vec::new();
        for (index, other) in others.iter().enumerate() {
            for quarter in [0.0, 90.0, 180.0, 270.0] {
                let yaw = other.grid.yaw - self.fragment.grid.yaw + quarter;
                let turned = Shift { yaw, offset: Vec3::ZERO }.view(self.view);
                for known in other.views.0.iter().filter(|known| known.basis.x_axis.dot(turned.basis.x_axis) > 0.7) {
                    found.push((turned.unlikeness(known), index, Shift::taking(self.view.eye, known.eye, yaw)));
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found.into_iter().take(TRIES).map(|(_, index, shift)| (index, shift)).collect()
    }

    fn try_at(&self, other: &Fragment, shift: Shift, is_rough: bool) -> Verdict {
        let (turn, view) = (shift.turn(), shift.view(self.view));
        let unit = |own: &Placed| Placed { offset: turn * own.offset / view.size, inward: turn * own.inward, ..*own };
        let probes = probes(&self.placed.iter().map(unit).collect::<Vec<_>>());
        let wide = Vec3::splat(if is_rough { 128.0_f32 } else { 32.0 }.powi(2));
        let (expected, others) = (
            Expected {
                eye: view.eye,
                narrow: wide,
                wide,
                eye_height: self.eye_height,
                way: [view.eye; 2],
                rest: view.eye,
                grip: wide,
            },
            other.views.near(&view, 0, PictureId::LAST),
        );
        let (cells, scale) = (other.cells.until(PictureId::LAST), Some(libm::logf(view.size)));
        let search =
            Search { view: &view, cells, others: &others, expected: &expected, probes: &probes, footing: None, scale };
        let around = [Vec3::ZERO, Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y].map(|way| view.eye + way * 96.0);
        let mut found = Vec::new();
        search.run(&around[..if is_rough { 5 } else { 1 }], if is_rough { 64.0 } else { 16.0 }, &mut found);
        let Some(&found) = found.first() else { return Verdict::Unproven };
        let shift = Shift::taking(self.view.eye, found.eye, shift.yaw);
        // One picture may fit a place that only looks the same; all that was seen of late is less likely to.
        let views = &self.fragment.views.0;
        let conflicts = views.iter().rev().take(CHECKED_VIEWS).map(|own| {
            let own = shift.view(own);
            own.agreement(&other.views.near(&own, 0, PictureId::LAST), 2).conflict()
        });
        let is_pinned = search.least_hold(&found) >= 6.0 && found.agreement.agreeing >= 200.0;
        if found.agreement.conflict() > 0.04
            || conflicts.filter(|&own| own > 0.1).count() > views.len().min(CHECKED_VIEWS) / 6
        {
            Verdict::Wrong
        } else if is_pinned {
            Verdict::Fits(shift)
        } else {
            Verdict::Unproven
        }
    }
}
