//! Plays an input log forward.

use crate::{
    Controls, Input, Keys,
    cells::{Cells, stopped},
};
use glam::{Vec2, Vec3};
use mapscope_world::ViewAngles;

/// The longest step, in seconds.
const TICK: f64 = 0.015;

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Player {
    pub seconds: f64,
    pub eye: Vec3,
    pub view: ViewAngles,
    pub velocity: Vec2,
    /// A wall that stopped the player just now, though it may never have been seen: a point and its normal.
    pub contact: Option<(Vec2, Vec2)>,
    pub keys: Keys,
    next_row: usize,
}

/// How much happened between two pictures, and so how much may have gone wrong.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Stretch {
    /// In units, had nothing been in the way.
    pub path: f32,
    pub seconds: f32,
    pub moving_seconds: f32,
    /// The sums of each row's squared turn, in yaw and pitch.
    pub squared_turns: Vec2,
    pub largest_turn: Vec2,
    pub turn: Vec2,
}

impl Player {
    pub fn new(seconds: f64, eye: Vec3, view: ViewAngles, rows: &[Input]) -> Self {
        let next_row = rows.partition_point(|row| row.seconds <= seconds);
        let keys = rows[..next_row].last().map_or(Keys::empty(), |row| row.keys);
        Self { seconds, eye, view, velocity: Vec2::ZERO, contact: None, keys, next_row }
    }

    pub fn put_at(self, eye: Vec3, view: ViewAngles) -> Self {
        Self { eye, view, ..self }
    }

    pub fn play(&mut self, until: f64, rows: &[Input], controls: &Controls, walls: Option<&Cells>, sum: &mut Stretch) {
        while self.seconds < until {
            let is_at_rest = self.velocity == Vec2::ZERO && self.keys.heading() == Vec2::ZERO;
            let next = rows.get(self.next_row).map_or(until, |row| row.seconds.min(until));
            let end = if is_at_rest { next } else { next.min(self.seconds + TICK) };
            let seconds = (end - self.seconds) as f32;
            self.velocity = controls.pushed(self.velocity, self.keys, self.view.yaw, seconds);
            sum.path += self.velocity.length() * seconds;
            sum.seconds += seconds;
            sum.moving_seconds += if is_at_rest { 0.0 } else { seconds };
            self.velocity = walls.map_or(self.velocity, |walls| walls.slide(self.eye, self.velocity, seconds));
            if let Some((point, normal)) = self.contact.filter(|_| walls.is_some()) {
                self.velocity = stopped(self.velocity, normal, (self.eye.truncate() - point).dot(normal), seconds);
            }
            self.eye += (self.velocity * seconds).extend(0.0);
            self.seconds = end;
            while let Some(row) = rows.get(self.next_row).filter(|row| row.seconds <= end) {
                (self.view, self.keys) = (controls.turned(self.view, row.mouse), row.keys);
                let turn = row.mouse * controls.degrees_per_count();
                (sum.squared_turns, sum.turn) = (sum.squared_turns + turn * turn, sum.turn + turn);
                sum.largest_turn = sum.largest_turn.max(turn.abs());
                self.next_row += 1;
            }
        }
    }
}
