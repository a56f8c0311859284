//! The visible skin of a heap of solids: what a map compiler would keep of their sides.

use crate::{Aabb, Contents, Face, FaceKind, FaceLight, LightSource, Plane, Terrain, Vertex, convex};
use glam::{DVec3, UVec2, Vec2, Vec3};

const LUXEL_SIZE: f32 = 12.5;
const MAX_LUXELS_A_SIDE: f32 = 255.0;

pub(super) struct Solid {
    pub planes: Vec<Plane>,
    pub polygons: Vec<Vec<Vec3>>,
    pub bounds: Aabb,
    pub material: usize,
    pub kind: FaceKind,
}

impl Solid {
    pub fn new(planes: Vec<Plane>, material: usize, kind: FaceKind) -> Self {
        let polygons = convex::polygons(&planes);
        Self { bounds: Aabb::around(polygons.iter().flatten().copied()), planes, polygons, material, kind }
    }
}

pub(super) fn faces(solids: &[Solid]) -> Vec<Face> {
    let mut faces = Vec::new();
    for (index, solid) in solids.iter().enumerate().filter(|(_, solid)| solid.kind != FaceKind::Tool) {
        let hides = |other: &Solid| other.kind == FaceKind::Opaque || other.kind == solid.kind;
        let near = |&(position, other): &(usize, &Solid)| {
            position != index && other.bounds.grown(0.1).touches(solid.bounds) && hides(other)
        };
        let neighbours: Vec<_> = solids.iter().enumerate().filter(near).collect();
        for (&plane, polygon) in solid.planes.iter().zip(&solid.polygons) {
            let mut pieces = vec![polygon.iter().map(|corner| corner.as_dvec3()).collect()];
            for &(position, other) in &neighbours {
                // Where two sides lie in one place, the later solid's is drawn.
                let flush = other.planes.iter().any(|&own| coincide(own, plane));
                if !flush || position > index {
                    pieces = pieces.into_iter().flat_map(|piece| outside(piece, plane, other)).collect();
                }
            }
            faces.extend(flat(&pieces, plane.normal, solid));
        }
    }
    faces
}

fn coincide(a: Plane, b: Plane) -> bool {
    a.normal.abs_diff_eq(b.normal, 1e-5) && (a.distance - b.distance).abs() < 0.01
}

/// The parts of a polygon in `plane` that `solid` does not cover.
fn outside(polygon: Vec<DVec3>, plane: Plane, solid: &Solid) -> Vec<Vec<DVec3>> {
    let opposite = Plane { normal: -plane.normal, distance: -plane.distance };
    let (mut pieces, mut inside) = (Vec::new(), polygon.clone());
    for &side in solid.planes.iter().filter(|&&side| !coincide(side, plane) && !coincide(side, opposite)) {
        let height = convex::height_over(side);
        if inside.iter().all(|&corner| height(corner) > -0.01) {
            return vec![polygon];
        } else if inside.iter().any(|&corner| height(corner) > 0.01) {
            pieces.push(convex::clip(&inside, |corner| -height(corner)));
            inside = convex::clip(&inside, height);
        }
    }
    pieces
}

fn flat(pieces: &[Vec<DVec3>], normal: Vec3, solid: &Solid) -> Option<Face> {
    let across = Vec3::Z.cross(normal).normalize_or(Vec3::X);
    let axes = [across, normal.cross(across)];
    let local = |point: Vec3| Vec2::from_array(axes.map(|axis| axis.dot(point)));
    let corners = || pieces.iter().flatten().map(|corner| corner.as_vec3());
    let anchor = corners().next()?;
    let extent = Aabb::around(corners().map(|corner| local(corner).extend(0.0)));
    let (first, size) = (extent.min.truncate(), extent.size().truncate().max(Vec2::splat(0.01)));
    let spans = (size / LUXEL_SIZE).ceil().min(Vec2::splat(MAX_LUXELS_A_SIDE));
    let step = size / spans;

    let mut face = Face::new(solid.material, solid.kind);
    for piece in pieces {
        face.push_polygon(piece.iter().map(|corner| corner.as_vec3()).map(|position| Vertex {
            position,
            normal,
            luxel: (local(position) - first) / step,
            ..Vertex::default()
        }));
    }
    let shift = first - local(anchor);
    let origin = anchor + axes[0] * shift.x + axes[1] * shift.y;
    let source = LightSource::Plane { origin, steps: [axes[0] * step.x, axes[1] * step.y] };
    face.light = (solid.kind != FaceKind::Sky).then_some(FaceLight { luxels: spans.as_uvec2() + 1, source });
    Some(face)
}

pub(super) fn ground(rows: &[Vec<Vec3>], material: usize) -> Face {
    let width = rows[0].len();
    let vertex = |(k, &position): (usize, &Vec3)| Vertex {
        position,
        luxel: Vec2::new((k % width) as f32, (k / width) as f32),
        ..Vertex::default()
    };
    let cells = (0..rows.len() - 1).flat_map(|y| (0..width - 1).map(move |x| y * width + x));
    let mut face = Face::new(material, FaceKind::Opaque);
    face.set_grid(
        rows.iter().flatten().enumerate().map(vertex).collect(),
        cells.flat_map(|k| [[k, k + width, k + width + 1], [k, k + width + 1, k + 1]]),
    );
    face.light = Some(FaceLight { luxels: UVec2::new(width as u32, rows.len() as u32), source: LightSource::Vertices });
    face.terrain = Some(Terrain { contents: Contents::SOLID, flags: Default::default(), two_sided: false });
    face
}
