//! What guidance says.

use super::{ARRIVED, FACING, plan::Choice, prospects::VIEWS};
use crate::{
    Coverage, EYE_HEIGHT, Pose,
    standpoints::{StandpointId, Waypoint},
};
use glam::Vec3;
use mapscope_world::{ViewAngles, wrapped};

#[derive(Debug, Clone, PartialEq)]
pub enum Advice {
    Go(Suggestion),
    Idle(Idle),
}

/// Why there is no suggestion.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Idle {
    NoPose,
    NoMap,
    NoFloor,
    NoOpening,
    Searching,
    OutOfReach,
    Complete,
    SpecMet,
}

impl std::fmt::Display for Idle {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NoPose => "Waiting for a position",
            Self::NoMap => "No map to guide you on",
            Self::NoFloor => "No floor to walk on",
            Self::NoOpening => "No way onward found yet",
            Self::Searching => "Looking for gaps",
            Self::OutOfReach => "Nothing more on foot from here",
            Self::Complete => "Everything is mapped",
            Self::SpecMet => "The requested places are mapped",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    NewGround,
    AnotherAngle,
}

impl std::fmt::Display for Need {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::NewGround => "Unmapped ground",
            Self::AnotherAngle => "Another angle",
        })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Suggestion {
    pub need: Need,
    /// From the player's feet to the place to stand.
    pub way: Vec<Waypoint>,
    /// Which way to look from there.
    pub view: ViewAngles,
    pub has_arrived: bool,
    pub(crate) path: Vec<StandpointId>,
}

impl Suggestion {
    pub(super) fn new(coverage: &Coverage, choice: &Choice, path: &[(StandpointId, f32)], pose: &Pose) -> Self {
        let points = &coverage.atlas.standpoints;
        let path: Vec<_> = path.iter().map(|&(id, _)| id).collect();
        let mut way = vec![Waypoint::walked(pose.eye - Vec3::Z * EYE_HEIGHT)];
        way.extend(path.windows(2).flat_map(|pair| points.step(pair[0], pair[1])));
        way.push(Waypoint::walked(points[choice.standpoint].feet));
        Self { need: choice.need, way, view: VIEWS[choice.view], has_arrived: choice.is_reached(coverage, pose), path }
    }

    pub(crate) fn along(feet: &[Vec3]) -> Self {
        let last_step = feet.last_chunk().map_or(Vec3::X, |[from, to]| (*to - *from).with_z(0.0));
        let way = feet.iter().copied().map(Waypoint::walked).collect();
        let has_arrived = feet.iter().all(|point| (*point - feet[0]).truncate().length() <= ARRIVED);
        Self { need: Need::NewGround, way, view: ViewAngles::towards(last_step), has_arrived, path: Vec::new() }
    }

    /// The place to stand.
    pub fn goal(&self) -> Vec3 {
        self.way[self.way.len() - 1].feet
    }

    /// In units.
    pub fn length(&self) -> f32 {
        Waypoint::length(&self.way)
    }

    /// Which way to walk: to the first point that is not underfoot, or on a ladder or stairs to the last.
    pub fn heading(&self) -> ViewAngles {
        let on_foot = self.way.iter().take_while(|point| !point.teleported);
        let offsets = on_foot.map(|point| (point.feet - self.way[0].feet).with_z(0.0));
        let ahead = offsets.clone().find(|offset| offset.length() > ARRIVED);
        ahead.or(offsets.last().filter(|offset| offset.length() > 1.0)).map_or(self.view, ViewAngles::towards)
    }
}

/// The first thing to do to look another way.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Left,
    Right,
    Round,
    Up,
    Down,
}

impl Turn {
    /// `None` if the two are much the same.
    pub fn between(from: ViewAngles, to: ViewAngles) -> Option<Self> {
        let (left, down) = (wrapped(to.yaw - from.yaw), to.pitch - from.pitch);
        match () {
            () if left.abs() > 135.0 => Some(Self::Round),
            () if left.abs() > FACING => Some(if left > 0.0 { Self::Left } else { Self::Right }),
            () => (down.abs() > FACING).then_some(if down > 0.0 { Self::Down } else { Self::Up }),
        }
    }
}

impl std::fmt::Display for Turn {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(["turn left", "turn right", "turn round", "look up", "look down"][*self as usize])
    }
}
