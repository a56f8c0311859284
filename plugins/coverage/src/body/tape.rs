//! A walk as a recorder would have logged it, with the poses that it really had.

use super::TICK;
use bevy::prelude::*;
use mapscope_coverage::Pose;
use mapscope_estimation::{Controls, Input, InputLog, Keys, Start};
use mapscope_map::Map;
use mapscope_world::ViewAngles;

/// Two hours.
const MOST_TICKS: usize = 480_000;

#[derive(Debug, Clone)]
pub struct Tape {
    pub log: InputLog,
    pub poses: Vec<Pose>,
    /// Where the whole counts so far lead. What they leave over goes into later rows.
    logged_view: ViewAngles,
}

impl Tape {
    pub(super) fn new(map: &Map) -> Self {
        let mut log = InputLog::default();
        log.map.clone_from(&map.name);
        Self { log, poses: Vec::new(), logged_view: default() }
    }

    pub fn seconds(&self) -> f64 {
        self.log.span().1
    }

    pub(super) fn note(&mut self, eye: Vec3, view: ViewAngles, keys: Keys) {
        if self.poses.is_empty() {
            (self.log.start, self.logged_view) = (Some(Start { eye, view }), view);
        } else if self.poses.len() == MOST_TICKS {
            return;
        }
        let (controls, seconds) = (Controls::default(), (TICK * self.poses.len() as u32).as_secs_f64());
        let mouse = controls.counts(self.logged_view, view);
        self.logged_view = controls.turned(self.logged_view, mouse);
        self.log.push(Input { seconds, mouse, keys });
        self.poses.push(Pose::new(seconds, eye, view));
    }
}
