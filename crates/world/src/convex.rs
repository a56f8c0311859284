//! Convex solids: from planes to polygons, and the bevels that box sweeps need.

use crate::{Aabb, Brush, Plane};
use glam::{DVec3, Vec3};

/// Compilers allow 128 sides. Building polygons takes the square of the count, so more are not looked at.
const MAX_SIDES: usize = 256;

/// The unit normal on the side from which a triangle runs clockwise; `None` if it has no area.
pub fn front_normal([a, b, c]: [Vec3; 3]) -> Option<Vec3> {
    (c - a).cross(b - a).try_normalize()
}

/// The part of a convex polygon where `height` is not positive.
pub fn clip(polygon: &[DVec3], height: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (start, end) = (height(from), height(to));
        if start <= 0.0 {
            kept.push(from);
        }
        if start * end < 0.0 {
            kept.push(from.lerp(to, start / (start - end)));
        }
    }
    if kept.len() < 3 {
        kept.clear();
    }
    kept
}

pub(crate) fn height_over(plane: Plane) -> impl Fn(DVec3) -> f64 {
    move |point| plane.normal.as_dvec3().dot(point) - f64::from(plane.distance)
}

/// The part of `plane` that is behind all of `others`, clockwise from its front.
pub fn section(plane: Plane, others: impl IntoIterator<Item = Plane>) -> Vec<Vec3> {
    let Some(normal) = plane.normal.as_dvec3().try_normalize() else { return Vec::new() };
    let (u, v) = normal.any_orthonormal_pair();
    let centre = normal * f64::from(plane.distance);
    let reach = f64::from(mapscope_formats::MAX_COORDINATE) * 2.0;
    let sheet = [u + v, u - v, -u - v, v - u].map(|corner| centre + corner * reach).to_vec();
    let others = others.into_iter().take(MAX_SIDES).filter(|&other| other != plane);
    others.fold(sheet, |polygon, other| clip(&polygon, height_over(other))).into_iter().map(DVec3::as_vec3).collect()
}

/// The polygon of each plane of a convex solid; empty where the plane does not touch it.
pub fn polygons(planes: &[Plane]) -> Vec<Vec<Vec3>> {
    planes.iter().take(MAX_SIDES).map(|&plane| section(plane, planes.iter().copied())).collect()
}

/// A brush's planes without its bevels.
pub fn real_planes(brush: &Brush) -> Vec<Plane> {
    brush.sides.iter().filter(|side| !side.bevel).map(|side| side.plane).collect()
}

pub fn box_planes(bounds: Aabb) -> [Plane; 6] {
    std::array::from_fn(|side| {
        let axis = Vec3::AXES[side / 2];
        if side % 2 == 0 { Plane::through(bounds.min, Vec3::ZERO - axis) } else { Plane::through(bounds.max, axis) }
    })
}

/// The box around a convex solid.
pub fn bounds(planes: &[Plane]) -> Aabb {
    // A compiled brush has all six axial planes, which saves building its polygons.
    let mut bounds = Aabb { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };
    for (plane, axis) in planes.iter().flat_map(|plane| (0..3).map(move |axis| (plane, axis))) {
        if plane.normal == Vec3::AXES[axis] {
            bounds.max[axis] = bounds.max[axis].min(plane.distance);
        } else if plane.normal == -Vec3::AXES[axis] {
            bounds.min[axis] = bounds.min[axis].max(-plane.distance);
        }
    }
    if bounds.size().is_finite() { bounds } else { Aabb::around(polygons(planes).into_iter().flatten()) }
}

/// The planes to add to `faces` so that a swept box meets the solid's true edges and corners.
pub fn bevels(faces: &[Plane], polygons: &[Vec<Vec3>]) -> Vec<Plane> {
    const TOLERANCE: f32 = 0.02;
    let mut corners: Vec<_> = polygons.iter().flatten().copied().collect();
    corners.sort_unstable_by_key(|corner| corner.to_array().map(f32::to_bits));
    corners.dedup();
    let mut bevels: Vec<Plane> = Vec::new();
    let is_new =
        |bevels: &[Plane], normal: Vec3| !faces.iter().chain(bevels).any(|own| own.normal.abs_diff_eq(normal, 1e-4));
    if !corners.is_empty() {
        // Only an exactly axial face stands in for one of these, because they also give the bounds.
        let axial = box_planes(Aabb::around(corners.iter().copied()));
        bevels.extend(axial.into_iter().filter(|plane| faces.iter().all(|face| face.normal != plane.normal)));
    }
    for polygon in polygons {
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            // The neighbouring polygon has the same edge reversed, and so tries the opposite normal.
            for normal in Vec3::AXES.iter().map(|&axis| (to - from).cross(axis)).filter(|n| n.length_squared() > 0.01) {
                let plane = Plane::through(from, normal.normalize());
                if corners.iter().all(|&corner| plane.height_of(corner) < TOLERANCE) && is_new(&bevels, plane.normal) {
                    bevels.push(plane);
                }
            }
        }
    }
    bevels
}

/// The outward planes of a convex piece given as triangles, without repeats.
pub fn planes_of_triangles(triangles: &[[Vec3; 3]]) -> Vec<Plane> {
    let corners = || triangles.iter().flatten().copied();
    let centroid = corners().sum::<Vec3>() / (triangles.len() * 3) as f32;
    let mut planes: Vec<Plane> = Vec::new();
    for &triangle in triangles {
        let Some(normal) = front_normal(triangle) else { continue };
        // Slivers are not reliably wound, so the centroid says which way is out.
        let normal = if normal.dot(triangle[0] - centroid) < 0.0 { -normal } else { normal };
        if !planes.iter().any(|plane| plane.normal.abs_diff_eq(normal, 1e-4)) {
            planes
                .push(Plane { normal, distance: corners().map(|corner| normal.dot(corner)).fold(f32::MIN, f32::max) });
        }
    }
    planes
}
