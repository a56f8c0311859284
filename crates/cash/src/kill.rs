//! What a death drops.

use glam::Vec3;
use mapscope_map::Rng;
use rand::RngExt;
use serde::{Deserialize, Serialize};

const LAUNCH_SPEED: f32 = 250.0;
pub(crate) const STANDING_HALF_HEIGHT: f32 = 41.0;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum VictimKind {
    #[default]
    Robot,
    Giant,
    Tank,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Victim {
    pub kind: VictimKind,
    /// A mission's `Scale`, in place of the kind's own.
    pub scale: Option<f32>,
    pub crouched: bool,
    /// A Sniper's kill: paid at once, though the pack still drops. Never true of a tank.
    pub red: bool,
    /// In credits. Without one, a robot is worth 25, a giant 100 and a tank 125.
    pub value: Option<u32>,
    /// The height of a tank's hull, in place of the game's.
    pub tank_height: Option<f32>,
}

impl Victim {
    /// A tank worth this much drops 4000 packs.
    pub const MAX_VALUE: u32 = 100_000;

    pub fn of(kind: VictimKind) -> Self {
        Self { kind, ..Self::default() }
    }

    pub fn value(&self) -> u32 {
        self.value.unwrap_or([25, 100, 125][self.kind as usize])
    }

    /// How far above the feet the packs start: the middle of the collision box.
    pub fn start_height(&self, tank_height: f32) -> f32 {
        let half_height = if self.crouched { 31.0 } else { STANDING_HALF_HEIGHT };
        match self.kind {
            VictimKind::Robot => half_height * self.scale.unwrap_or(1.0),
            VictimKind::Giant => half_height * self.scale.unwrap_or(1.75),
            VictimKind::Tank => self.tank_height.unwrap_or(tank_height) / 2.0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Kill {
    pub victim: Victim,
    pub feet: Vec3,
    /// In place of a random launch.
    pub velocity: Option<Vec3>,
}

/// All that decides a pack's flight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub start: Vec3,
    pub velocity: Vec3,
    pub value: u32,
    pub red: bool,
}

impl Launch {
    /// `a` and `b` run from -1 to 1: a square, so diagonals are favoured.
    pub fn robot_velocity(a: f32, b: f32) -> Vec3 {
        Vec3::new(a, b, 1.0).normalize() * LAUNCH_SPEED
    }

    /// `c` runs from 5 to 20 and `m` from 1 to 4.
    pub fn tank_velocity(a: f32, b: f32, c: f32, m: f32) -> Vec3 {
        Vec3::new(a, b, c).normalize() * LAUNCH_SPEED * m
    }
}

impl Kill {
    /// One pack for a robot and several for a tank; none for a death that is worth nothing.
    pub fn launches<'a>(&'a self, tank_height: f32, rng: &'a mut Rng) -> impl Iterator<Item = Launch> + 'a {
        let (is_tank, value) = (self.victim.kind == VictimKind::Tank, self.victim.value());
        let start = self.feet + Vec3::Z * self.victim.start_height(tank_height);
        let values = tank_pack_values(if is_tank { value } else { 0 }).chain((!is_tank && value > 0).then_some(value));
        values.map(move |value| {
            let mut draw = |from: f32, to: f32| from + (to - from) * rng.random::<f32>();
            let (a, b) = (draw(-1.0, 1.0), draw(-1.0, 1.0));
            let random = if is_tank {
                Launch::tank_velocity(a, b, draw(5.0, 20.0), draw(1.0, 4.0))
            } else {
                Launch::robot_velocity(a, b)
            };
            Launch { start, velocity: self.velocity.unwrap_or(random), value, red: self.victim.red && !is_tank }
        })
    }
}

/// How a tank's money is split.
pub fn tank_pack_values(mut left: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let value = match left {
            100.. => 25,
            40.. => 10,
            5.. => 5,
            _ => left,
        };
        left -= value;
        (value > 0).then_some(value)
    })
}
