//! What the mouse and the keys do to a player in the open.

use crate::Keys;
use glam::Vec2;
use mapscope_coverage::{EYE_HEIGHT, WALKING_SPEED};
use mapscope_world::{ViewAngles, wrapped};
use serde::{Deserialize, Serialize};

const DEGREES_PER_COUNT: f32 = 0.022;
const MAX_PITCH: f32 = 89.0;
/// Below this speed friction is as strong as at it, so that a player comes to a stop.
const STOP_SPEED: f32 = 100.0;
const DUCKED_SHARE: f32 = 0.34;
const WALKING_SHARE: f32 = 0.52;

/// A game's settings, as its console names them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Controls {
    pub sensitivity: f32,
    /// The top speed, in units a second.
    pub speed: f32,
    /// `sv_accelerate`: top speeds gained in a second.
    pub accelerate: f32,
    /// `sv_friction`: speeds lost in a second.
    pub friction: f32,
    /// Above the feet, in units.
    pub eye_height: f32,
    pub ducked_eye_height: f32,
}

impl Default for Controls {
    fn default() -> Self {
        Self {
            sensitivity: 2.0,
            speed: WALKING_SPEED,
            accelerate: 10.0,
            friction: 4.0,
            eye_height: EYE_HEIGHT,
            ducked_eye_height: 28.0,
        }
    }
}

impl Controls {
    pub fn is_in_range(&self) -> bool {
        let is_rate = |rate: f32| (0.1..=50.0).contains(&rate);
        let are_heights = [self.eye_height, self.ducked_eye_height].iter().all(|own| (16.0..=256.0).contains(own));
        let are_rates = is_rate(self.accelerate) && is_rate(self.friction);
        (0.01..=100.0).contains(&self.sensitivity) && (10.0..=1000.0).contains(&self.speed) && are_rates && are_heights
    }

    pub fn degrees_per_count(&self) -> f32 {
        DEGREES_PER_COUNT * self.sensitivity
    }

    pub fn eye_height_with(&self, keys: Keys) -> f32 {
        if keys.contains(Keys::DUCK) { self.ducked_eye_height } else { self.eye_height }
    }

    pub fn turned(&self, view: ViewAngles, mouse: Vec2) -> ViewAngles {
        let turn = mouse * self.degrees_per_count();
        ViewAngles { pitch: (view.pitch + turn.y).clamp(-MAX_PITCH, MAX_PITCH), yaw: wrapped(view.yaw - turn.x) }
    }

    /// The whole counts that come nearest to turning one view into another.
    pub fn counts(&self, from: ViewAngles, to: ViewAngles) -> Vec2 {
        (Vec2::new(wrapped(from.yaw - to.yaw), to.pitch - from.pitch) / self.degrees_per_count()).round() + 0.0
    }

    /// The velocity after a short step on the ground: friction, and then a push the way that the keys point.
    pub fn pushed(&self, velocity: Vec2, keys: Keys, yaw: f32, seconds: f32) -> Vec2 {
        let slowed = velocity.move_towards(Vec2::ZERO, velocity.length().max(STOP_SPEED) * self.friction * seconds);
        let share = match keys {
            _ if keys.contains(Keys::DUCK) => DUCKED_SHARE,
            _ if keys.contains(Keys::WALK) => WALKING_SHARE,
            _ => 1.0,
        };
        let (way, wanted) = (bearing(yaw).rotate(keys.heading().normalize_or_zero()), self.speed * share);
        let push = (wanted - slowed.dot(way)).clamp(0.0, self.accelerate * wanted * seconds);
        (slowed + way * push).clamp_length_max(self.speed)
    }
}

pub(crate) fn bearing(yaw: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(yaw.to_radians());
    Vec2::new(cos, sin)
}
