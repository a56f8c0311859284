//! Checks the size of a fragment. Its first picture sets that, and may have been taken from a crate or in a jump.

use std::collections::VecDeque;

const MEMORY: usize = 48;
/// Logarithms of size within this of each other agree.
const AGREEMENT: f32 = 0.04;
/// After so many measurements the size is as good as it will get.
const PLENTY: u32 = 200;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Measure {
    /// The eye's height over level ground.
    Height,
    /// The length of a walk that went the way the keys pointed.
    Stride,
}

#[derive(Debug, Default)]
pub(crate) struct Yardstick {
    /// Each with the logarithm of the factor that it asks for.
    recent: VecDeque<(Measure, f32)>,
    count: u32,
    pub is_settled: bool,
}

impl Yardstick {
    /// Returns a factor to apply to the fragment, once enough measurements agree on one.
    pub fn note(&mut self, measure: Measure, known: f32, seen: f32) -> Option<f32> {
        let asked = Some(libm::logf(known / seen)).filter(|own| own.abs() < 1.5 && !self.is_settled)?;
        self.recent.push_back((measure, asked));
        self.recent.drain(..self.recent.len().saturating_sub(MEMORY));
        self.count += 1;
        let near = |middle: f32| self.recent.iter().filter(move |own| (own.1 - middle).abs() < AGREEMENT);
        let strides = |middle: f32| near(middle).filter(|own| own.0 == Measure::Stride).count();
        // Either measure alone can be wrong for a long while: on a raised walk, or with the wrong speed.
        let support =
            |middle: f32| 3 * strides(middle).min(near(middle).count() - strides(middle)) + near(middle).count();
        let best = self.recent.iter().map(|own| own.1).max_by_key(|&own| support(own))?;
        let mean = near(best).map(|own| own.1).sum::<f32>() / near(best).count() as f32;
        let (for_best, for_none) = (support(best), support(0.0));
        self.is_settled = for_none >= 40 || self.count >= PLENTY;
        if self.is_settled || mean.abs() < AGREEMENT || for_best < 16 + 2 * for_none {
            return None;
        }
        self.recent.iter_mut().for_each(|own| own.1 -= mean);
        Some(libm::expf(mean))
    }
}
