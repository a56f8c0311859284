//! Runs the estimator on a recording whose true poses are known.

use super::Estimation;
use crate::{CaptureError, Event, FileOptions, Result, Tap};
use mapscope_estimation::{Calibration, Comparison, Estimator, Tally, Truth};
use mapscope_map::Progress;
use serde::Serialize;
use std::path::Path;

#[derive(Debug, Clone, Serialize)]
pub struct Calibrated {
    pub calibration: Calibration,
    /// False where the recording has too little turning, or too little walking, and the figure is as it was.
    pub sensitivity_is_fitted: bool,
    pub speed_is_fitted: bool,
    /// The poses that the earlier error table would have recorded, against the bounds that it states.
    pub recorded: Option<Comparison>,
    /// Those too, and the ones at no confidence.
    pub all: Comparison,
    pub inputs_alone: Comparison,
    #[serde(flatten)]
    pub tally: Tally,
}

/// From a pose log or a demo, whose clock is `delay` seconds behind the input log's.
pub fn read_truth(path: &Path, delay: f64) -> Result<Truth> {
    let events = Tap::file(path, FileOptions::default())?.read_to_end()?;
    let delayed = |pose: mapscope_coverage::Pose| mapscope_coverage::Pose { seconds: pose.seconds + delay, ..pose };
    Ok(Truth::new(events.iter().filter_map(Event::pose).map(delayed).collect()))
}

impl Estimation {
    pub fn calibrate(mut self, truth: &Truth, progress: &Progress) -> Result<Calibrated> {
        let (first, last) = self.log.span();
        let too_short = || {
            CaptureError::Other(format!(
                "the true poses must cover the input log from its first row, at {first} s, for five seconds or more \
                 (it ends at {last} s); put both on one clock"
            ))
        };
        self.setup.start = Some(truth.start_of(&self.log).ok_or_else(too_short)?);
        let controls = &mut self.setup.calibration.controls;
        let (sensitivity, speed) = truth.fit(&self.log, *controls);
        controls.sensitivity = sensitivity.unwrap_or(controls.sensitivity);
        controls.speed = speed.unwrap_or(controls.speed);

        let (mut estimates, mut tell) = (Vec::new(), super::reporting_to(progress));
        let tally = self.run_on(self.frames()?, false, |done, more| {
            estimates.extend(more);
            Ok(tell(done))
        })?;
        let all = Comparison::new(&estimates, truth).ok_or_else(too_short)?;
        let errors = Some(all.error_table()).filter(|rows| !rows.is_empty()).ok_or_else(too_short)?;
        estimates.retain(|own| own.confidence() > 0.0);
        let (alone, _) = Estimator::new(&self.log, self.setup.clone()).finish();
        Ok(Calibrated {
            calibration: Calibration { errors, ..self.setup.calibration },
            sensitivity_is_fitted: sensitivity.is_some(),
            speed_is_fitted: speed.is_some(),
            recorded: Comparison::new(&estimates, truth),
            all,
            inputs_alone: Comparison::new(&alone, truth).ok_or_else(too_short)?,
            tally,
        })
    }
}
