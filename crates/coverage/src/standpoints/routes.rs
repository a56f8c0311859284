//! Shortest walks between standpoints, and the points that they pass.

use super::{Passage, StandpointId, Standpoints};
use glam::{Vec2, Vec3};
use std::{cmp::Reverse, collections::BinaryHeap};

const STEP_HEIGHT: f32 = 18.0;

/// The nearest point that is a shoulder's width inside a rectangle, or as near to that as its size allows.
fn inside(point: Vec2, low: Vec2, high: Vec2) -> Vec2 {
    let (middle, room) = ((low + high) / 2.0, ((high - low) / 2.0 - 16.0).max(Vec2::ZERO));
    point.clamp(middle - room, middle + room)
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Waypoint {
    pub feet: Vec3,
    /// Arrived at through a teleport.
    pub teleported: bool,
}

impl Waypoint {
    pub fn walked(feet: Vec3) -> Self {
        Self { feet, teleported: false }
    }

    pub fn length(way: &[Self]) -> f32 {
        way.windows(2).filter(|pair| !pair[1].teleported).map(|pair| pair[0].feet.distance(pair[1].feet)).sum()
    }
}

/// The shortest walks from some standpoints to all others.
#[derive(Debug)]
pub struct Routes {
    /// Nearest first, and of two as near the lower.
    pub order: Vec<StandpointId>,
    labels: Vec<(f32, StandpointId)>,
}

impl Routes {
    pub fn distance(&self, to: StandpointId) -> Option<f32> {
        Some(self.labels[to.index()].0).filter(|distance| distance.is_finite())
    }

    /// From a source to `to`, both included, each with the length still to walk. Empty if there is no way.
    pub fn path(&self, to: StandpointId) -> Vec<(StandpointId, f32)> {
        let Some(total) = self.distance(to) else { return Vec::new() };
        let before = |&id: &StandpointId| Some(self.labels[id.index()].1).filter(|&via| via != id);
        let backwards = std::iter::successors(Some(to), before).map(|id| (id, total - self.labels[id.index()].0));
        let mut path: Vec<_> = backwards.collect();
        path.reverse();
        path
    }
}

impl Standpoints {
    pub fn routes(&self, sources: impl IntoIterator<Item = StandpointId>) -> Routes {
        let mut routes = Routes { order: Vec::new(), labels: self.ids().map(|id| (f32::INFINITY, id)).collect() };
        // Lengths are never negative, so their bits sort as they do.
        let mut queue = BinaryHeap::new();
        for source in sources {
            if std::mem::replace(&mut routes.labels[source.index()].0, 0.0) != 0.0 {
                queue.push(Reverse((0, source)));
            }
        }
        while let Some(Reverse((bits, id))) = queue.pop() {
            let distance = f32::from_bits(bits);
            if distance > routes.labels[id.index()].0 {
                continue;
            }
            routes.order.push(id);
            for edge in &self.edges[id.index()] {
                let further = distance + edge.length;
                if further < routes.labels[edge.to.index()].0 {
                    routes.labels[edge.to.index()] = (further, id);
                    queue.push(Reverse((further.to_bits(), edge.to)));
                }
            }
        }
        routes
    }

    /// The points at which a step between two linked standpoints changes area. Areas are convex, so a straight walk
    /// joins anywhere in the first to these, and these to anywhere in the second.
    pub fn step(&self, from: StandpointId, to: StandpointId) -> Vec<Waypoint> {
        let edges = self.edges[from.index()].iter().filter(|edge| edge.to == to);
        let shortest = edges.min_by(|a, b| a.length.total_cmp(&b.length));
        shortest.map(|edge| self.crossing(from, to, edge.passage)).unwrap_or_default()
    }

    pub(super) fn crossing(&self, from: StandpointId, to: StandpointId, passage: Passage) -> Vec<Waypoint> {
        let (from, to) = (self[from], self[to]);
        if passage == Passage::Teleport {
            return vec![Waypoint::walked(from.feet), Waypoint { feet: to.feet, teleported: true }];
        } else if from.area == to.area {
            return Vec::new();
        }
        let (here, there) = (&self.nav[from.area], &self.nav[to.area]);
        // As straight as the shared edge allows.
        let straight = from.feet.midpoint(to.feet).truncate();
        let mut between = inside(straight, here.min.max(there.min), here.max.min(there.max));
        if passage == Passage::Ladder {
            let joins = |bottom, top, ladder: &mapscope_formats::nav::Ladder| {
                ladder.bottom_area == bottom && ladder.top_areas.contains(top)
            };
            let mut ladders = self.nav.ladders.iter();
            let ladder = ladders.find(|own| joins(here.id, &there.id, own) || joins(there.id, &here.id, own));
            between = ladder.map_or(between, |ladder| ladder.bottom.truncate());
        }
        let (mut leave, mut arrive) = (here.surface_point(between), there.surface_point(between));
        if (arrive.z - leave.z).abs() > STEP_HEIGHT {
            // A ledge is climbed or dropped from clear of its face.
            [leave, arrive] = [here, there].map(|area| area.surface_point(inside(between, area.min, area.max)));
        }
        // Up first and then over the edge; over the edge and then down.
        let corner = if arrive.z > leave.z { leave.with_z(arrive.z) } else { arrive.with_z(leave.z) };
        let mut points = vec![leave, corner, arrive];
        points.dedup();
        points.into_iter().map(Waypoint::walked).collect()
    }
}
