use bevy::prelude::*;
use mapscope_world::ViewAngles;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum CameraMode {
    #[default]
    Orbit,
    Fly,
    /// Straight down and without perspective.
    TopDown,
}

/// Where the user looks from, in Source units and angles.
#[derive(Resource, Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Viewpoint {
    pub mode: CameraMode,
    /// What the camera orbits.
    pub focus: Vec3,
    pub distance: f32,
    /// Kept, but not used, while top-down.
    pub angles: ViewAngles,
    /// Everything above this height is cut away.
    pub cutaway: Option<f32>,
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { mode: CameraMode::Orbit, focus: Vec3::ZERO, distance: 2048.0, angles: Self::OVERVIEW, cutaway: None }
    }
}

impl Viewpoint {
    /// From the south-south-west and well above.
    pub const OVERVIEW: ViewAngles = ViewAngles { pitch: 48.0, yaw: 72.0 };

    pub fn view_angles(&self) -> ViewAngles {
        if self.mode == CameraMode::TopDown { ViewAngles { pitch: 90.0, yaw: 90.0 } } else { self.angles }
    }

    pub fn eye(&self) -> Vec3 {
        self.focus - self.view_angles().forward() * self.distance
    }

    /// Stands the camera at `eye`, as a player would be.
    pub fn stand_at(&mut self, eye: Vec3, angles: ViewAngles) {
        (self.mode, self.angles, self.distance) = (CameraMode::Fly, angles, 400.0);
        self.focus = eye + angles.forward() * self.distance;
    }
}
