//! Makes a recording with known true poses: someone plays the walker's route with a mouse and keys, and the recorder and
//! the depth model are as flawed as asked. The estimator shares only [`Controls`] with this.

mod camera;
mod depth_errors;
mod performer;

use crate::{Controls, Input, InputLog, Truth};
use glam::Vec2;
use mapscope_coverage::{Atlas, DepthImage, Pose, Session, Walker};
use performer::Performer;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub use camera::DepthCamera;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Flaws {
    /// The root mean square of a smooth error in the logarithm of depth, which is drawn afresh for each picture.
    pub depth_error: f32,
    /// The chance that a row of the log loses all its mouse counts.
    pub mouse_loss: f64,
    pub seed: u64,
}

impl Default for Flaws {
    fn default() -> Self {
        Self { depth_error: 0.05, mouse_loss: 0.01, seed: 1 }
    }
}

/// The walker's poses, until it is done or so many seconds have passed.
pub fn explored_route(atlas: &Atlas, seconds: f64) -> Vec<Pose> {
    let (mut session, mut walker) = (Session::new(atlas.clone()), Walker::new(atlas));
    while session.poses().last().is_none_or(|last| last.seconds < seconds) {
        let poses = walker.as_mut().map(|walker| walker.step(&mut session)).unwrap_or_default();
        if poses.is_empty() {
            break;
        }
        poses.into_iter().for_each(|pose| _ = session.observe(pose, None));
    }
    session.poses().to_vec()
}

pub struct Rehearsal<'a> {
    pub camera: DepthCamera<'a>,
    flaws: Flaws,
    pub log: InputLog,
    pub truth: Truth,
    /// The seconds for which keys were held and a wall was in the way.
    pub blocked_seconds: f32,
}

impl<'a> Rehearsal<'a> {
    pub fn new(atlas: &'a Atlas, route: &[Pose], controls: Controls, flaws: Flaws) -> Self {
        let (mut rng, mut log, mut poses) = (Pcg64Mcg::seed_from_u64(flaws.seed), InputLog::default(), Vec::new());
        let mut performer = Performer::new(atlas, route, controls);
        while let Some((pose, input)) = performer.as_mut().and_then(|performer| performer.tick(&mut rng)) {
            log.push(if rng.random_bool(flaws.mouse_loss) { Input { mouse: Vec2::ZERO, ..input } } else { input });
            poses.push(pose);
        }
        let blocked_seconds = performer.map_or(0.0, |performer| performer.blocked_seconds);
        let truth = Truth::new(poses);
        (log.map, log.start) = (atlas.map.name.clone(), truth.start_of(&log));
        Self { camera: DepthCamera::new(atlas), flaws, log, truth, blocked_seconds }
    }

    /// What a depth model makes of the picture from a pose: a scale from a quarter to four times, and smooth errors.
    pub fn depth(&self, pose: &Pose) -> DepthImage {
        let mut rng = Pcg64Mcg::seed_from_u64(self.flaws.seed ^ pose.seconds.to_bits());
        depth_errors::spoiled(&self.camera.depth(pose), self.flaws.depth_error, &mut rng)
    }
}
