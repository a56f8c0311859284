//! Places one picture in the fragment that it follows.

use crate::{
    align::{Alignment, Anchors, Doubt, Fit},
    belief::Belief,
    cells::{Known, PictureId},
    expected::Expected,
    flatness::Flatness,
    footing::Footing,
    fragment::Fragment,
    grid::Grid,
    picture::{Picture, Placed},
    search::{Search, probes},
    views::{Agreement, View},
};
use glam::{Vec2, Vec3, Vec4};
use mapscope_world::ViewAngles;

/// So many patches on known walls or slopes tie a picture to them.
const LANDMARKS: f32 = 25.0;
/// A picture with so many probes facing every way cannot slide along anything.
const RICH: f32 = 12.0;
/// Shares of probes in conflict: above the first a picture is from elsewhere, and above the second it is not learnt.
const CONFLICT: f32 = 0.15;
const MISFIT: f32 = 0.04;
/// The second rises with leeway, or one bad picture would keep out all that follow.
const MISFIT_A_UNIT: f32 = 0.0002;
/// A placement that costs up to so much more than the best may be the true one.
const RIVAL_COST: f32 = 2.0;
const SCALE_DOUBT: f32 = 0.05;
/// In units: with less leeway than this, an axis has been measured.
pub(crate) const MEASURED: f32 = 16.0;

pub(crate) enum Outcome {
    /// It shows too little to have a scale, but may have shown which way is up.
    Blank(Belief),
    Placed(Box<Placement>),
    /// It does not seem to have been taken near where the inputs lead.
    Conflict {
        is_plain: bool,
        view: View,
    },
}

pub(crate) struct Placement {
    pub belief: Belief,
    pub fit: Fit,
    pub doubt: Doubt,
    pub view: View,
    pub placed: Vec<Placed>,
    landmarks: Landmarks,
    /// The eye's height over level ground.
    pub height: Option<f32>,
    pub agreement: Agreement,
    has_scale: bool,
}

impl Placement {
    /// If it lies on cells that were seen before, the drift that those carry.
    pub fn fix(&self) -> Option<f32> {
        (self.landmarks.known >= LANDMARKS).then_some(self.landmarks.drift)
    }

    /// It lies on cells that are known to be on this side of any cut.
    pub fn confirms(&self) -> bool {
        self.landmarks.confirmed >= LANDMARKS && self.agreement.conflict() < 0.05
    }

    fn fits_well(&self) -> bool {
        self.confirms() && self.agreement.agreeing > 400.0 && self.agreement.conflict() < 0.03
    }

    /// It confirms so well that any suspicion of a cut is cleared.
    pub fn is_proof(&self) -> bool {
        self.fits_well() && self.belief.leeway.max_element() < 48.0
    }
}

/// Counts of patches that lie on walls or slopes that were seen before. Level ground looks the same everywhere.
#[derive(Debug, Clone, Copy)]
struct Landmarks {
    known: f32,
    confirmed: f32,
    /// That of the best few.
    drift: f32,
}

impl Landmarks {
    fn count(placed: &[Placed], eye: Vec3, cells: Known, last_confirmed: PictureId) -> Self {
        let (mut known, mut confirmed, mut drifts) = (0.0, 0.0, Vec::new());
        for own in placed.iter().filter(|own| own.normal().z.abs() < 0.97) {
            if let Some((cell, fit)) = cells.under(eye, own.offset, own.normal()) {
                drifts.extend((fit > 0.5).then_some(cell.drift));
                (known, confirmed) = (known + fit, confirmed + fit * f32::from(cell.born <= last_confirmed));
            }
        }
        drifts.sort_by(f32::total_cmp);
        Self { known, confirmed, drift: drifts.get(LANDMARKS as usize / 2).copied().unwrap_or(f32::INFINITY) }
    }
}

/// A picture whose view and warp are known, but not yet its eye or scale.
pub(crate) struct Sighting<'a> {
    alignment: Alignment<'a>,
    fit: Fit,
    placed: Vec<Placed>,
    view: View,
}

impl<'a> Sighting<'a> {
    pub fn new(picture: &'a Picture, flatness: &'a Flatness, id: PictureId, belief: &Belief, grid: f32) -> Self {
        let alignment =
            Alignment { picture, flatness, view: belief.view, view_variance: belief.view_variance, grid: Some(grid) };
        let fit = alignment.straighten();
        Self { alignment, placed: fit.placed(picture), view: View::new(id, picture, &fit.warp, fit.view.basis()), fit }
    }

    /// `way` is the last eye, and where the inputs lead if nothing is in the way. What came after `last` is not used.
    pub fn place(&self, belief: Belief, way: [Vec3; 2], fragment: &Fragment, last: PictureId) -> Outcome {
        let (expected, cells) = (belief.expected(way), fragment.cells.until(last));
        let footing = Footing::find(&self.placed, belief.eye_height);
        let others = fragment.views.near(&self.view.at(belief.eye, 0.0), 2, last);
        let search = Search {
            view: &self.view,
            cells,
            others: &others,
            expected: &expected,
            probes: &probes(&self.placed),
            footing: footing.map(|footing| (footing, self.placed[footing.patch].offset)),
            scale: None,
        };
        let Some(placement) = self.best(&search, belief, fragment.confirmed) else { return Outcome::Blank(belief) };
        let Placement { agreement, fit, has_scale, .. } = placement;
        let (conflict, is_rich, is_on_the_way) =
            (agreement.conflict(), search.richness() >= RICH, expected.strayed(fit.eye) < 0.2);

        // Some scale or some far place can be found for any picture, so one that fails where the inputs lead must fit well.
        let clashes = |eye| {
            search.by_floor().is_some_and(|scale| self.view.at(eye, scale).agreement(&others, 1).is_plain_conflict())
        };
        let is_excused = placement.fits_well() || (is_on_the_way && agreement.agreeing > 150.0 && conflict < 0.1);
        if is_rich && !is_excused && clashes(belief.eye) && clashes(way[0]) {
            Outcome::Conflict { view: placement.view, is_plain: true }
        } else if !is_rich && (self.alignment.is_turned_too_far(&fit) || (conflict > CONFLICT && !has_scale)) {
            Outcome::Blank(belief)
        } else if conflict > CONFLICT {
            Outcome::Conflict { view: placement.view, is_plain: is_rich && agreement.is_plain_conflict() }
        } else if !has_scale || conflict > MISFIT + MISFIT_A_UNIT * belief.leeway.max_element() {
            let eye = if conflict < MISFIT && (has_scale || is_on_the_way) { fit.eye } else { belief.eye };
            Outcome::Blank(Belief { eye, view: fit.view, view_variance: placement.belief.view_variance, ..belief })
        } else {
            Outcome::Placed(Box::new(placement))
        }
    }

    /// The likeliest placement, however bad. `None` if nothing gives the picture a scale.
    fn best(&self, search: &Search, belief: Belief, confirmed: PictureId) -> Option<Placement> {
        let (picture, way, cells, mut all) = (self.alignment.picture, search.expected.way, search.cells, Vec::new());
        search.run(&belief.near_starts(way), 32.0, &mut all);
        if all.first().is_some_and(|best| best.agreement.conflict() > 0.015) || belief.leeway.max_element() > 240.0 {
            search.run(&belief.far_starts(way[0]), 48.0, &mut all);
        }
        let mut found = *all.first()?;
        let outlined = search.polish(&mut found);
        let rivals = all.iter().take_while(|own| own.cost < found.cost + RIVAL_COST);
        let rivalry =
            rivals.map(|own| (own.eye - found.eye).extend(own.scale - found.scale).abs()).fold(Vec4::ZERO, Vec4::max);

        let (mut fit, footing) =
            (Fit { eye: found.eye, scale: found.scale, ..self.fit }, search.footing.map(|own| own.0));
        let expected = Expected { rest: found.eye, grip: Vec3::splat(12.0 * 12.0), ..*search.expected };
        let mut doubt = self.alignment.refine(&mut fit, &Anchors { cells, expected: &expected, footing })?;
        let (view, placed) =
            (View::new(self.view.id, picture, &fit.warp, fit.view.basis()).at(fit.eye, fit.scale), fit.placed(picture));

        let unheld = (expected.unaided(fit.eye, doubt.eye).map(f32::sqrt) * 2.0).min(outlined * 0.7);
        let leeway = belief.leeway.min(unheld).max(rivalry.truncate());
        let footing = footing.map(|own| (own, placed[own.patch].offset));
        let clearances = [
            cells.clearance(fit.eye - Vec3::Z * belief.eye_height).map(|own| own.1),
            footing.map(|(own, offset)| own.wish(offset).0),
        ];
        let belief = Belief {
            eye: fit.eye,
            view: fit.view,
            eye_variance: doubt.eye,
            view_variance: doubt.view,
            leeway,
            measured: Vec3::select(leeway.cmplt(Vec3::splat(MEASURED)), fit.eye, belief.measured),
            is_standing: clearances.into_iter().flatten().any(|own| own.abs() < 24.0),
            ..belief
        };
        let has_scale = doubt.tiles.into_iter().any(|own| own < SCALE_DOUBT * SCALE_DOUBT) && rivalry.w < 0.06;
        doubt.eye += leeway.powf(2.0) * 0.01;
        Some(Placement {
            landmarks: Landmarks::count(&placed, fit.eye, cells, confirmed),
            height: footing.filter(|(own, _)| own.normal.length() < 1.002).map(|(own, offset)| -offset.dot(own.normal)),
            agreement: view.agreement(search.others, 1),
            belief,
            fit,
            doubt,
            view,
            placed,
            has_scale,
        })
    }
}

/// The view of the first picture after a cut, with its yaw counted from the grid. Games set the view when they move a
/// player, so the mouse says nothing of it.
pub(crate) fn first_view(picture: &Picture, flatness: &Flatness, last_pitch: f32) -> ViewAngles {
    let tried = [last_pitch, 0.0, -25.0, 25.0].map(|pitch| {
        let view = ViewAngles { pitch, yaw: 0.0 };
        let alignment = Alignment { picture, flatness, view, view_variance: Vec2::new(1.0, 100.0), grid: None };
        let fit = alignment.straighten();
        (alignment.squareness(&fit), fit)
    });
    let fit = tried.into_iter().reduce(|best, own| if own.0 > best.0 * 1.2 { own } else { best }).map(|own| own.1);
    let (fit, mut grid) = (fit.expect("four were tried"), Grid::axial(0.0));
    grid.vote(&fit.placed(picture));
    ViewAngles { pitch: fit.view.pitch.clamp(-89.0, 89.0), yaw: fit.view.yaw - grid.yaw }
}
