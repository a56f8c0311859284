//! Picks the poses that are worth looking through.

use crate::{Cell, Directions, Pose, Sample, Seen};

/// One cell in one keyframe.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sighting {
    pub cell: Cell,
    pub sample: Sample,
    /// The direction of this view alone.
    pub from: Directions,
    /// With this view counted.
    pub seen: Seen,
    pub angles_before: u8,
}

/// A pose that was looked through, and what that changed.
#[derive(Debug, Clone, PartialEq)]
pub struct Keyframe {
    pub pose: Pose,
    pub sightings: Vec<Sighting>,
    /// The cells that became frontier (true) or stopped being so.
    pub frontier_changes: Vec<(Cell, bool)>,
}

impl Keyframe {
    pub(crate) fn blank(pose: Pose) -> Self {
        Self { pose, sightings: Vec::new(), frontier_changes: Vec::new() }
    }

    pub fn new_cells(&self) -> usize {
        self.sightings.iter().filter(|sighting| sighting.angles_before == 0).count()
    }
}

/// Whether nothing may be filled in between two poses: they are too far apart, in space or in time.
pub fn is_cut(from: &Pose, to: &Pose) -> bool {
    let elapsed = to.seconds - from.seconds;
    to.cut || !(0.0..=2.0).contains(&elapsed) || f64::from(from.eye.distance(to.eye)) > 64.0 + 3500.0 * elapsed
}

#[derive(Debug, Default)]
pub(crate) struct Keyframer {
    previous: Option<Pose>,
    last_keyframe: Option<Pose>,
    cut_since: bool,
}

impl Keyframer {
    /// The pose, if it is a keyframe, marked with any cut since the last one.
    pub fn admit(&mut self, pose: Pose, rate: f64) -> Option<Pose> {
        let previous = self.previous.replace(pose);
        self.cut_since |= previous.is_some_and(|previous| is_cut(&previous, &pose));
        if rate.is_finite() {
            let slot = |pose: Pose| (pose.seconds * rate).floor();
            let is_still = self.last_keyframe.is_some_and(|last| last.is_much_like(&pose));
            if previous.map(slot) == Some(slot(pose)) || is_still {
                return None;
            }
        }
        self.last_keyframe = Some(Pose { cut: std::mem::take(&mut self.cut_since), ..pose });
        self.last_keyframe
    }
}
