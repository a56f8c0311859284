//! Holds the fragment against what is known of the player: eye height and speed.

use super::{Estimator, passage::Passage};
use crate::{tracking::Placement, yardstick::Measure};

impl Estimator<'_> {
    /// Lengths as they should be, and as the fragment has them. Only a player who moves brings anything new.
    pub(super) fn measures(&self, placement: &Placement, passage: &Passage) -> Vec<(Measure, f32, f32)> {
        let [told, seen] = [passage.unhindered.eye, placement.fit.eye].map(|own| (own - self.player.eye).truncate());
        let is_measured = [self.belief, placement.belief].iter().all(|own| own.leeway.truncate().max_element() < 24.0);
        let is_stride = is_measured && told.length() > 48.0 && told.normalize().dot(seen.normalize_or_zero()) > 0.995;
        let height = placement
            .height
            .filter(|_| told.length() > 24.0)
            .map(|own| (Measure::Height, placement.belief.eye_height, own));
        height.into_iter().chain(is_stride.then(|| (Measure::Stride, told.length(), seen.length()))).collect()
    }

    pub(super) fn check_size(&mut self, measure: Measure, known: f32, seen: f32) {
        if let Some(factor) = self.fragment.yardstick.note(measure, known, seen) {
            self.fragment.resize(factor);
            let [eye, measured] = [self.belief.eye, self.belief.measured].map(|own| self.fragment.resized(own, factor));
            (self.belief.eye, self.belief.measured, self.player.eye) = (eye, measured, eye);
            (self.player.contact, self.hunch) = (None, None);
        }
    }
}
