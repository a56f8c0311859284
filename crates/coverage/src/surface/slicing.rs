//! Cuts triangles along the voxel grid and gathers the pieces into cells.

use super::Sample;
use crate::{Cell, Facing, Voxel, geometry::Triangle};
use glam::{DVec3, IVec3, Vec3};
use mapscope_world::convex::{clip, front_normal};
use rayon::prelude::*;
use std::collections::BTreeMap;

/// Lifting a surface off its plane puts the two sides of a wall in different places, and clear of the wall itself.
const LIFT: f32 = 1.0;
const LEAST_AREA: f64 = 16.0;

struct Piece {
    cell: Cell,
    normal: Vec3,
    polygon: Vec<DVec3>,
}

/// Roughly how many pieces the triangles make.
pub(crate) fn piece_estimate(fronts: &[Triangle], voxel: f32) -> f64 {
    let pieces = |&[a, b, c]: &Triangle| {
        let (first, second) = ((b - a) / voxel, (c - a) / voxel);
        f64::from(first.cross(second).length() / 2.0 + first.length() + second.length() + 1.0)
    };
    fronts.iter().map(pieces).sum()
}

/// In [`Cell::order`].
pub(super) fn cells(fronts: &[Triangle], voxel: f32) -> (Vec<Cell>, Vec<Sample>) {
    let size = f64::from(voxel);
    // Each slab, one brick thick, is cut by itself, which bounds the pieces held at once.
    let mut slabs: BTreeMap<i32, Vec<(Vec<DVec3>, Vec3)>> = BTreeMap::new();
    for (corners, normal) in fronts.iter().filter_map(|&corners| Some((corners, front_normal(corners)?))) {
        let lifted = corners.map(|corner| (corner + normal * LIFT).as_dvec3()).to_vec();
        cut(lifted, 0, size * 8.0, |slab, part| slabs.entry(slab).or_default().push((part, normal)));
    }
    let (mut slabs, mut cells) = (slabs.into_iter().peekable(), (Vec::new(), Vec::new()));
    // A few at a time, so that the whole result is never held twice.
    while slabs.peek().is_some() {
        let some: Vec<_> = slabs.by_ref().take(4 * rayon::current_num_threads()).collect();
        let cut: Vec<_> = some.into_par_iter().map(|(slab, polygons)| cells_of_slab(slab, polygons, size)).collect();
        cells.extend(cut.into_iter().flatten());
    }
    cells
}

fn cells_of_slab(slab: i32, polygons: Vec<(Vec<DVec3>, Vec3)>, size: f64) -> Vec<(Cell, Sample)> {
    let mut pieces = Vec::new();
    for (polygon, normal) in polygons {
        let facing = Facing::of(normal);
        cut(polygon, 0, size, |x, strip| {
            // Rounding can leave a corner just outside the slab.
            let x = x.clamp(slab * 8, slab * 8 + 7);
            cut(strip, 1, size, |y, column| {
                cut(column, 2, size, |z, polygon| {
                    pieces.push(Piece { cell: Cell { voxel: Voxel(IVec3::new(x, y, z)), facing }, normal, polygon });
                });
            });
        });
    }
    pieces.sort_by_cached_key(|piece| piece.cell.order());
    pieces.chunk_by(|a, b| a.cell == b.cell).filter_map(|own| Some((own[0].cell, sample(own)?))).collect()
}

/// Hands over the part of a convex polygon in each step of `size` along an axis.
fn cut(mut polygon: Vec<DVec3>, axis: usize, size: f64, mut part: impl FnMut(i32, Vec<DVec3>)) {
    let steps = polygon.iter().map(|corner| (corner[axis] / size).floor() as i32);
    let (first, last) = steps.fold((i32::MAX, i32::MIN), |(least, most), step| (least.min(step), most.max(step)));
    for step in first..last {
        let border = f64::from(step + 1) * size;
        let below = clip(&polygon, |corner| corner[axis] - border);
        polygon = clip(&polygon, |corner| border - corner[axis]);
        if !below.is_empty() {
            part(step, below);
        }
    }
    if !polygon.is_empty() {
        part(last, polygon);
    }
}

/// The point on the pieces that is nearest their centroid, if they are large enough to be a cell.
fn sample(pieces: &[Piece]) -> Option<Sample> {
    let (mut area, mut moment) = (0.0, DVec3::ZERO);
    for polygon in pieces.iter().map(|piece| &piece.polygon) {
        for pair in polygon[1..].windows(2) {
            let own = (pair[0] - polygon[0]).cross(pair[1] - polygon[0]).length() / 2.0;
            (area, moment) = (area + own, moment + (polygon[0] + pair[0] + pair[1]) * (own / 3.0));
        }
    }
    let centroid = (area >= LEAST_AREA - 1e-6).then(|| moment / area)?;
    let nearest = pieces.iter().map(|piece| (nearest_point(piece, centroid), piece.normal));
    let (point, normal) = nearest.min_by(|a, b| a.0.distance(centroid).total_cmp(&b.0.distance(centroid)))?;
    Some(Sample { point: point.as_vec3(), normal })
}

fn nearest_point(piece: &Piece, point: DVec3) -> DVec3 {
    let (normal, corners) = (piece.normal.as_dvec3(), &piece.polygon);
    let edges = || corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&from, &to)| (from, to - from));
    if edges().all(|(from, along)| (point - from).cross(along).dot(normal) > 0.0) {
        return point - normal * normal.dot(point - corners[0]);
    }
    let on_edge = |(from, along): (DVec3, DVec3)| {
        from + along * ((point - from).dot(along) / along.length_squared().max(1e-18)).clamp(0.0, 1.0)
    };
    edges().map(on_edge).min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))).unwrap_or(corners[0])
}
