//! A wrong step goes unnoticed while each picture is laid on the one before. It shows on coming back to earlier ground.

use crate::{
    belief::{Belief, MOST_LEEWAY},
    cells::PictureId,
    fragment::Fragment,
    tracking::{Outcome, Placement, Sighting},
};
use glam::Vec3;

pub(crate) struct Slip {
    /// The picture, laid on the earlier ground alone.
    pub placement: Box<Placement>,
    /// How far off the eye was.
    pub error: Vec3,
    /// The last picture of that ground.
    pub last_sound: PictureId,
}

impl Slip {
    /// `outcome` is what came of placing the picture on all that has been seen, from `belief`.
    pub fn find(sighting: &Sighting, outcome: &Outcome, belief: Belief, fragment: &Fragment) -> Option<Self> {
        let view = match outcome {
            Outcome::Placed(placement) => &placement.view,
            Outcome::Conflict { view, .. } => view,
            Outcome::Blank(_) => return None,
        };
        let earliest = fragment.views.earliest_like(view);
        let last_sound = earliest.last()?.id;
        if last_sound == fragment.views.0.last()?.id || view.agreement(&earliest, 1).conflict() < 0.08 {
            return None;
        }
        let eye = if matches!(outcome, Outcome::Placed(_)) { view.eye } else { belief.eye };
        let unsure =
            Belief { eye, measured: eye, eye_variance: Vec3::splat(400.0), leeway: Vec3::splat(MOST_LEEWAY), ..belief };
        let Outcome::Placed(placement) = sighting.place(unsure, [eye; 2], fragment, last_sound) else { return None };
        let (error, agreement) = (eye - placement.fit.eye, placement.agreement);
        let is_pinned = (placement.belief.leeway * error.normalize_or_zero()).length() < 16.0
            && placement.belief.leeway.max_element() < 40.0;
        let is_clear = agreement.agreeing > 300.0 && agreement.conflict() < 0.02;
        (is_pinned && is_clear && placement.fix().is_some() && error.length() > 12.0).then_some(Self {
            placement,
            error,
            last_sound,
        })
    }
}
