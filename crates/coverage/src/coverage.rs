//! What has been seen of a known map.

use crate::{Atlas, Cell, CellId, Directions, Figures, Keyframe, Pose, Seen, Sighting, worth};
use glam::Vec3;
use mapscope_world::Aabb;

#[derive(Debug, Clone, Copy, Default)]
struct Border {
    /// The unseen target cells beside a seen one.
    unseen_neighbours: u8,
    was_frontier: bool,
}

#[derive(Debug, Clone)]
pub struct Coverage {
    pub atlas: Atlas,
    seen: Vec<Seen>,
    borders: Vec<Border>,
    /// Target cells by their angles, from 1.
    by_angles: [usize; 3],
    extras: usize,
    frontier: usize,
    ever_frontier: usize,
    points: u64,
}

impl Coverage {
    pub fn new(atlas: Atlas) -> Self {
        let cells = atlas.surface.ids().len();
        let (seen, borders) = (vec![Seen::default(); cells], vec![Border::default(); cells]);
        Self { atlas, seen, borders, by_angles: [0; 3], extras: 0, frontier: 0, ever_frontier: 0, points: 0 }
    }

    #[inline]
    pub fn seen(&self, id: CellId) -> Seen {
        self.seen[id.index()]
    }

    #[inline]
    pub fn is_frontier(&self, id: CellId) -> bool {
        self.borders[id.index()].unseen_neighbours > 0
    }

    /// The cells that keep one on the frontier.
    pub fn unseen_beside(&self, id: CellId) -> impl Iterator<Item = CellId> {
        let counts = move |&other: &CellId| self.seen(other).angles == 0 && self.leads_on(id, other);
        self.atlas.surface.touching(id).filter(counts)
    }

    /// Whether a touching cell keeps one on the frontier while it is unseen.
    #[inline]
    fn leads_on(&self, id: CellId, other: CellId) -> bool {
        self.atlas.target.contains(other) && self.atlas.joins(id, other)
    }

    /// Boxes that hold every cell beside a frontier cell.
    pub(crate) fn around_frontier(&self) -> Vec<Aabb> {
        let bricks = self.atlas.surface.bricks.iter().filter(|brick| brick.cells().any(|id| self.is_frontier(id)));
        bricks.map(|brick| brick.bounds.grown_by(Vec3::splat(2.0 * self.atlas.settings.voxel))).collect()
    }

    pub fn points(&self) -> u64 {
        self.points
    }

    /// The points that a view would add now.
    pub fn gain(&self, pose: &Pose) -> u32 {
        let mut gain = 0;
        let add = |id| gain += self.seen(id).gain(Directions::towards(pose.eye - self.atlas.surface.sample(id).point));
        self.atlas.look(pose.eye, Some(&pose.frustum()), |id| self.seen(id).angles < 3, add);
        gain
    }

    pub fn look(&mut self, pose: Pose) -> Keyframe {
        let (mut keyframe, mut in_view) = (Keyframe::blank(pose), Vec::new());
        self.atlas.look(pose.eye, Some(&pose.frustum()), |_| true, |id| in_view.push(id));
        let mut fresh = Vec::new();
        keyframe.sightings.reserve(in_view.len());
        for id in in_view {
            let sample = *self.atlas.surface.sample(id);
            let (from, before) = (Directions::towards(pose.eye - sample.point), self.seen(id));
            let seen = before.after(from);
            self.seen[id.index()] = seen;
            if seen.angles != before.angles {
                self.tally(id, before.angles);
                fresh.extend((before.angles == 0).then_some(id));
            }
            let cell = self.atlas.surface.cell(id);
            keyframe.sightings.push(Sighting { cell, sample, from, seen, angles_before: before.angles });
        }
        keyframe.frontier_changes = self.move_frontier(&fresh);
        keyframe
    }

    fn tally(&mut self, id: CellId, angles_before: u8) {
        let angles = self.seen(id).angles;
        self.points += u64::from(worth(angles) - worth(angles_before));
        if !self.atlas.target.contains(id) {
            self.extras += usize::from(angles_before == 0);
            return;
        }
        self.by_angles[usize::from(angles) - 1] += 1;
        if angles_before > 0 {
            self.by_angles[usize::from(angles_before) - 1] -= 1;
        }
    }

    /// Only cells just seen, which come sorted, and their neighbours can change.
    fn move_frontier(&mut self, fresh: &[CellId]) -> Vec<(Cell, bool)> {
        let atlas = &self.atlas;
        let mut changes = Vec::new();
        for &id in fresh {
            for other in atlas.surface.touching(id) {
                if self.seen[other.index()].angles == 0 {
                    let counts = self.leads_on(id, other);
                    self.borders[id.index()].unseen_neighbours += u8::from(counts);
                } else if self.borders[other.index()].unseen_neighbours > 0
                    && atlas.target.contains(id)
                    && fresh.binary_search(&other).is_err()
                    && atlas.joins(id, other)
                {
                    self.borders[other.index()].unseen_neighbours -= 1;
                    changes.extend((self.borders[other.index()].unseen_neighbours == 0).then_some(other));
                }
            }
            changes.extend((self.borders[id.index()].unseen_neighbours > 0).then_some(id));
        }
        for &id in &changes {
            let is_frontier = self.is_frontier(id);
            self.frontier = if is_frontier { self.frontier + 1 } else { self.frontier - 1 };
            self.ever_frontier += usize::from(!std::mem::replace(&mut self.borders[id.index()].was_frontier, true));
        }
        changes.into_iter().map(|id| (self.atlas.surface.cell(id), self.is_frontier(id))).collect()
    }

    /// Counts again, against the same map with a wider target. Returns the frontier as it is then.
    pub(crate) fn adopt(&mut self, atlas: Atlas) -> Vec<(Cell, bool)> {
        let seen: Vec<_> = atlas.surface.ids().filter(|&id| self.seen(id).angles > 0).collect();
        (self.atlas, self.by_angles, self.extras, self.frontier, self.points) = (atlas, [0; 3], 0, 0, 0);
        for &id in &seen {
            self.tally(id, 0);
            self.borders[id.index()].unseen_neighbours = 0;
        }
        self.move_frontier(&seen)
    }

    pub(crate) fn figures(&self) -> Figures {
        Figures {
            mode: self.atlas.mode(),
            target_cells: Some(self.atlas.target.cells()),
            attainable_three_angle_cells: Some(self.atlas.target.three_angle_cells()),
            seen_cells: self.by_angles.iter().sum(),
            two_angle_cells: self.by_angles[1],
            three_angle_cells: self.by_angles[2],
            extra_cells: self.extras,
            frontier_cells: self.frontier,
            ever_frontier_cells: self.ever_frontier,
            points: self.points,
            ..Figures::default()
        }
    }
}
