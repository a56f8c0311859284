//! Dark lines along the folds of the map. Without textures, one wall cannot be told from the next.

use bevy::prelude::*;
use mapscope_viewer::MeshData;
use mapscope_world::{Collision, Face, Filter, Placement};

/// The edges around a flat face. Its inner edges come twice, once each way, and are left out.
pub(crate) fn rim(face: &Face) -> impl Iterator<Item = [usize; 2]> {
    let edges = face.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let all = edges.clone();
    edges
        .filter(move |&[a, b]| face.terrain.is_some() || !all.clone().any(|other| other == [b, a]))
        .map(|edge| edge.map(|own| own as usize))
}

/// Adds the edges of a face beyond which no drawn surface goes on in the same plane.
pub(crate) fn add(mesh: &mut MeshData, face: &Face, placement: &Placement, drawn: &Collision) {
    for edge in rim(face) {
        let ([from, to], normal) = (
            edge.map(|own| placement.point(face.vertices[own].position)),
            placement.rotation * face.vertices[edge[0]].normal,
        );
        let outwards = normal.cross(to - from).normalize_or_zero();
        let goes_on = |share: f32| {
            let beyond = from.lerp(to, share) + outwards;
            !drawn.is_clear(beyond + normal * 0.5, beyond - normal * 0.5, Filter::OPAQUE)
        };
        if from.distance(to) >= 16.0 && ![0.2, 0.5, 0.8].into_iter().any(goes_on) {
            // Lifted off both the face and the wall that may stand on its edge.
            let lift = (normal - outwards) * 0.5;
            mesh.line(from + lift, to + lift, Vec4::new(0.0, 0.0, 0.0, 0.42));
        }
    }
}
