//! Coverage with no map: depth images carve free space and leave cells where they end.

use crate::{
    Cell, DepthImage, Directions, EYE_HEIGHT, Facing, Figures, Keyframe, Mode, Pose, Sample, Seen, Sighting, Voxel,
    grid::VoxelSet,
    sight::{FURTHEST, NEAREST},
    worth,
};
use glam::{IVec3, Vec3};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

const SIDES: [IVec3; 4] = [IVec3::X, IVec3::Y, IVec3::NEG_X, IVec3::NEG_Y];

#[derive(Debug, Default)]
pub struct Carving {
    voxel: f32,
    pub(crate) cells: FxHashMap<Cell, (Vec3, Seen)>,
    crossed: VoxelSet,
    /// A hit wins over free space.
    hit: VoxelSet,
    trodden: VoxelSet,
    /// The seen floors that connect to the trail.
    floors: VoxelSet,
    /// The voxels up to two above those floors.
    headroom: VoxelSet,
    open_faces: FxHashMap<Voxel, u8>,
    ever_frontier: FxHashSet<Voxel>,
    figures: Figures,
}

impl Carving {
    pub(crate) fn new(voxel: f32) -> Self {
        Self { voxel, figures: Figures { mode: Mode::Depth, ..Figures::default() }, ..Self::default() }
    }

    pub(crate) fn look(&mut self, pose: Pose, image: &DepthImage) -> Keyframe {
        let mut keyframe = Keyframe::blank(pose);
        let (ends, mut changed) = (unproject(&pose, image), Vec::new());
        let (mut end_voxels, mut in_view) = (VoxelSet::default(), FxHashSet::default());
        for (pixel, end) in ends.iter().enumerate().filter_map(|(pixel, end)| Some((pixel, (*end)?))) {
            let mut point = end.point;
            if let Some(normal) = surface_normal(&ends, pixel, pose.eye) {
                point += normal;
                let cell = Cell { voxel: Voxel::at(point, self.voxel), facing: Facing::of(normal) };
                if point.distance(pose.eye) >= NEAREST && in_view.insert(cell) {
                    keyframe.sightings.push(self.sight(cell, point, pose.eye));
                    changed.extend(self.hit.insert(cell.voxel).then_some(cell.voxel));
                }
            }
            if end_voxels.insert(Voxel::at(point, self.voxel)) {
                self.carve(pose.eye, point, &mut changed);
            }
        }

        // The floor underfoot is never in the picture, so the trail stands in for it.
        let feet = Voxel::at(pose.eye - Vec3::Z * (EYE_HEIGHT - 1.0), self.voxel);
        let reach = (128.0 / self.voxel) as i32;
        let patch = (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| feet.moved(IVec3::new(x, y, 0))));
        let mut pending: Vec<_> = patch.flat_map(|own| [-1, 0, 1].map(|z| own.moved(IVec3::Z * z))).collect();
        pending.retain(|&voxel| self.trodden.insert(voxel));
        let fresh = keyframe.sightings.iter().filter(|own| own.angles_before == 0).map(|own| own.cell.voxel);
        pending
            .extend(fresh.filter(|&own| self.trodden.contains(own) || own.around().any(|by| self.floors.contains(by))));
        self.join_floors(pending, &mut changed);
        for voxel in changed.iter().flat_map(|&own| SIDES.map(|side| own.moved(side)).into_iter().chain([own])) {
            self.count_open_faces(voxel, &mut keyframe);
        }
        keyframe
    }

    fn sight(&mut self, cell: Cell, point: Vec3, eye: Vec3) -> Sighting {
        // Which pixel found the cell is chance, so only its depth along the facing is kept.
        let point = Vec3::select(cell.facing.normal().cmpeq(IVec3::ZERO), cell.voxel.centre(self.voxel), point);
        let (sample, seen) = self.cells.entry(cell).or_insert((point, Seen::default()));
        let (from, angles_before) = (Directions::towards(eye - *sample), seen.angles);
        *seen = seen.after(from);
        let Figures { two_angle_cells: two, three_angle_cells: three, points, .. } = &mut self.figures;
        *two = *two + usize::from(seen.angles == 2) - usize::from(angles_before == 2);
        *three = *three + usize::from(seen.angles == 3) - usize::from(angles_before == 3);
        *points += u64::from(worth(seen.angles) - worth(angles_before));
        let sample = Sample { point: *sample, normal: cell.facing.normal().as_vec3() };
        Sighting { cell, sample, from, seen: *seen, angles_before }
    }

    /// Marks every voxel that a segment crosses.
    fn carve(&mut self, from: Vec3, to: Vec3, changed: &mut Vec<Voxel>) {
        let (mut voxel, last) = (Voxel::at(from, self.voxel), Voxel::at(to, self.voxel));
        let (step, stride) = ((last.0 - voxel.0).signum(), (self.voxel / (to - from)).abs());
        let border = (voxel.0 + step.max(IVec3::ZERO)).as_vec3() * self.voxel;
        let mut next = Vec3::select(step.cmpeq(IVec3::ZERO), Vec3::INFINITY, (border - from) / (to - from));
        loop {
            changed.extend(self.crossed.insert(voxel).then_some(voxel));
            if voxel == last {
                return;
            }
            let axis = next.min_position();
            voxel.0[axis] += step[axis];
            next[axis] = if voxel.0[axis] == last.0[axis] { f32::INFINITY } else { next[axis] + stride[axis] };
        }
    }

    fn join_floors(&mut self, mut pending: Vec<Voxel>, changed: &mut Vec<Voxel>) {
        while let Some(voxel) = pending.pop() {
            if self.cells.contains_key(&Cell { voxel, facing: Facing::Up }) && self.floors.insert(voxel) {
                pending.extend(voxel.around());
                let above = [1, 2].map(|z| voxel.moved(IVec3::Z * z));
                changed.extend(above.into_iter().filter(|&own| self.headroom.insert(own)));
            }
        }
    }

    fn count_open_faces(&mut self, voxel: Voxel, keyframe: &mut Keyframe) {
        if !self.headroom.contains(voxel) {
            return;
        }
        let unknown = |own: Voxel| !self.crossed.contains(own) && !self.hit.contains(own);
        let free = self.crossed.contains(voxel) && !self.hit.contains(voxel);
        let open = SIDES.iter().filter(|&&side| free && unknown(voxel.moved(side))).count() as u8;
        let before = if open > 0 { self.open_faces.insert(voxel, open) } else { self.open_faces.remove(&voxel) };
        self.ever_frontier.extend((open > 0).then_some(voxel));
        if before.is_some() != (open > 0) {
            // It is shown on the floor under it.
            let floors =
                [1, 2].map(|z| voxel.moved(IVec3::NEG_Z * z)).into_iter().filter(|&own| self.floors.contains(own));
            let changes = floors.map(|voxel| (Cell { voxel, facing: Facing::Up }, self.is_under_frontier(voxel)));
            keyframe.frontier_changes.extend(changes);
        }
    }

    fn is_under_frontier(&self, floor: Voxel) -> bool {
        [1, 2].iter().any(|&z| self.open_faces.contains_key(&floor.moved(IVec3::Z * z)))
    }

    /// The shortest walk over seen floor to an open face, ignoring those at one's feet.
    pub(crate) fn way_to_frontier(&self, eye: Vec3) -> Option<Vec<Vec3>> {
        let start = Voxel::at(eye - Vec3::Z * (EYE_HEIGHT - 1.0), self.voxel);
        let underfoot = |voxel: Voxel| voxel.centre(self.voxel).distance(start.centre(self.voxel)) <= 128.0;
        let (mut came_from, mut queue) = (FxHashMap::from_iter([(start, start)]), VecDeque::from([start]));
        while let Some(voxel) = queue.pop_front() {
            if !underfoot(voxel) && self.is_under_frontier(voxel) {
                let back = std::iter::successors(Some(voxel), |own| Some(came_from[own]).filter(|via| via != own));
                let mut way: Vec<_> = back.map(|own| own.centre(self.voxel)).collect();
                way.reverse();
                return Some(way);
            }
            for next in voxel.around().filter(|&next| self.floors.contains(next) || underfoot(next)) {
                came_from.entry(next).or_insert_with(|| {
                    queue.push_back(next);
                    voxel
                });
            }
        }
        None
    }

    pub(crate) fn figures(&self) -> Figures {
        Figures {
            seen_cells: self.cells.len(),
            frontier_cells: self.open_faces.len(),
            ever_frontier_cells: self.ever_frontier.len(),
            open_faces: Some(self.open_faces.values().map(|&open| usize::from(open)).sum()),
            ..self.figures
        }
    }
}

#[derive(Clone, Copy)]
struct End {
    point: Vec3,
    /// False for a ray that ran out of range.
    hit: bool,
}

fn unproject(pose: &Pose, image: &DepthImage) -> Vec<Option<End>> {
    let frustum = pose.frustum();
    let end = |place| {
        let (place, depth) = image.at(place);
        let ray = frustum.ray(place);
        let limit = FURTHEST / ray.length();
        (depth > 0.0).then(|| End { point: pose.eye + ray * depth.min(limit), hit: depth <= limit })
    };
    DepthImage::places().map(end).collect()
}

/// From the neighbouring depths. At a crease or a silhouette they are on no one plane, and there is none.
fn surface_normal(ends: &[Option<End>], pixel: usize, eye: Vec3) -> Option<Vec3> {
    let hit = |pixel: Option<usize>| (*ends.get(pixel?)?).filter(|end| end.hit).map(|end| end.point);
    let (point, width) = (hit(Some(pixel))?, DepthImage::SIZE.x as usize);
    let tangent = |stride: usize| {
        let (before, after) = (point - hit(pixel.checked_sub(stride))?, hit(Some(pixel + stride))? - point);
        (before.try_normalize()?.dot(after.try_normalize()?) > 0.9).then_some(before + after)
    };
    let inside = (1..width - 1).contains(&(pixel % width));
    let normal = tangent(1).filter(|_| inside)?.cross(tangent(width)?).try_normalize()?;
    Some(normal * normal.dot(eye - point).signum())
}
