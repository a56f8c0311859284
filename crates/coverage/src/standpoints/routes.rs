//! Shortest walks between standpoints, and the points that they pass.

use super::{StandpointId, Standpoints};
use glam::Vec3;
use std::{cmp::Reverse, collections::BinaryHeap};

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
    pub fn step(&self, from: StandpointId, to: StandpointId) -> &[Waypoint] {
        let edges = self.edges[from.index()].iter().filter(|edge| edge.to == to);
        edges.min_by(|a, b| a.length.total_cmp(&b.length)).map_or(&[], |edge| &edge.via)
    }
}
