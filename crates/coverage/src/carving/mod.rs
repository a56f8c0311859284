//! Coverage with no map: depth images carve free space and leave cells where they end.

mod ends;
mod slate;
mod space;
mod voxel_set;

use crate::{Cell, DepthImage, Directions, Figures, Keyframe, Mode, Pose, Sample, Seen, Sighting, Voxel, worth};
use ends::End;
use fearless_simd::{Level, Simd, dispatch};
use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;
use slate::Slate;
use space::Space;

#[derive(Debug, Default)]
pub struct Carving {
    voxel: f32,
    pub(crate) cells: FxHashMap<Cell, (Vec3, Seen)>,
    space: Space,
    figures: Figures,
    /// Kept only to save allocating them for each keyframe.
    ends: Vec<End>,
    slate: Slate,
}

impl Carving {
    pub(crate) fn new(voxel: f32) -> Self {
        Self { voxel, figures: Figures { mode: Mode::Depth, ..Figures::default() }, ..Self::default() }
    }

    pub(crate) fn look(&mut self, pose: Pose, image: &DepthImage) -> Keyframe {
        dispatch!(Level::new(), simd => self.look_with(simd, pose, image))
    }

    #[inline(always)]
    fn look_with<S: Simd>(&mut self, simd: S, pose: Pose, image: &DepthImage) -> Keyframe {
        let (mut keyframe, mut ends) = (Keyframe::blank(pose), std::mem::take(&mut self.ends));
        ends.clear();
        ends::find(simd, &pose, image, self.voxel, &mut ends);
        self.space.tread(pose.eye, self.voxel);
        self.slate.fit(Voxel::at(pose.eye, self.voxel), &ends);
        keyframe.sightings.reserve(ends.len());
        // Only the first end in each voxel is walked to.
        ends.retain(|end| {
            let (is_first, facing) = self.slate.note(end);
            let cell = facing.map(|facing| Cell { voxel: end.voxel, facing });
            keyframe.sightings.extend(cell.map(|cell| self.sight(cell, end.point, pose.eye)));
            is_first
        });
        for ends in ends.chunks(16) {
            self.slate.walk(simd, pose.eye, ends, self.voxel);
        }
        self.slate.crossed(|brick, bits| self.space.add_crossed(brick, bits));
        (self.ends, keyframe.frontier_changes) = (ends, self.space.settle());
        keyframe
    }

    #[inline(always)]
    fn sight(&mut self, cell: Cell, point: Vec3, eye: Vec3) -> Sighting {
        // Which pixel found the cell is chance, so only its depth along the facing is kept.
        let point = || Vec3::select(cell.facing.normal().cmpeq(IVec3::ZERO), cell.voxel.centre(self.voxel), point);
        let (sample, seen) = self.cells.entry(cell).or_insert_with(|| (point(), Seen::default()));
        let (from, angles_before) = (Directions::towards(eye - *sample), seen.angles);
        *seen = seen.after(from);
        if angles_before == 0 {
            self.space.add_cell(cell);
        }
        let Figures { two_angle_cells: two, three_angle_cells: three, points, .. } = &mut self.figures;
        *two = *two + usize::from(seen.angles == 2) - usize::from(angles_before == 2);
        *three = *three + usize::from(seen.angles == 3) - usize::from(angles_before == 3);
        *points += u64::from(worth(seen.angles) - worth(angles_before));
        let sample = Sample { point: *sample, normal: cell.facing.normal().as_vec3() };
        Sighting { cell, sample, from, seen: *seen, angles_before }
    }

    pub(crate) fn way_to_frontier(&self, eye: Vec3) -> Option<Vec<Vec3>> {
        self.space.way_to_frontier(eye, self.voxel)
    }

    pub(crate) fn figures(&self) -> Figures {
        self.space.figures(Figures { seen_cells: self.cells.len(), ..self.figures })
    }
}
