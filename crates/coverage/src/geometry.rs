//! The triangles of a map that matter to sight.

use glam::Vec3;
use mapscope_map::Map;
use mapscope_world::{Contents, FaceKind, Placement, World, convex::front_normal, solidity::is_door};

/// Clockwise, seen from the front.
pub type Triangle = [Vec3; 3];

#[derive(Debug, Default)]
pub struct Geometry {
    /// Each side that can be mapped.
    pub fronts: Vec<Triangle>,
    pub blockers: Vec<Triangle>,
}

impl Geometry {
    pub fn of(map: &Map) -> Self {
        let mut geometry = Self::default();
        if map.world.level.has_geometry() {
            geometry.add_faces(&map.world);
            geometry.add_props(&map.world);
        } else {
            let halves = |[a, b, c, d]: [Vec3; 4]| [[a, c, b], [a, d, c]];
            geometry.fronts.extend(map.nav.areas().flat_map(|(_, area)| halves(area.corners())));
        }
        geometry
    }

    fn add_faces(&mut self, world: &World) {
        let entities = world.brush_entities.iter().filter(|own| own.drawn && !is_door(world.entity(own.entity)));
        let models = std::iter::once((0, Placement::IDENTITY)).chain(entities.map(|own| (own.model, own.placement)));
        for (model, placement) in models {
            let faces = world.level.models[model].faces.iter();
            for face in faces.filter(|face| !face.in_skybox && matches!(face.kind, FaceKind::Opaque | FaceKind::Sky)) {
                for [a, b, c] in face.corners().map(|corners| corners.map(|corner| placement.point(corner))) {
                    self.blockers.push([a, b, c]);
                    self.fronts.extend((face.kind == FaceKind::Opaque).then_some([a, b, c]));
                    self.fronts.extend(face.terrain.is_some_and(|terrain| terrain.two_sided).then_some([a, c, b]));
                }
            }
        }
    }

    /// A prop's collision shape stands in for what is drawn.
    fn add_props(&mut self, world: &World) {
        for prop in world.level.props.iter().filter(|prop| !world.level.skybox.contains(prop.origin)) {
            let shape = world.assets.shape(&prop.model).filter(|shape| shape.contents.contains(Contents::SOLID));
            let placement = Placement::of_prop(prop);
            for piece in shape.iter().flat_map(|shape| &shape.pieces) {
                let middle = placement.point(piece.iter().flatten().sum::<Vec3>() / (piece.len() * 3) as f32);
                for [a, b, c] in piece.iter().map(|corners| corners.map(|corner| placement.point(corner))) {
                    let inwards = front_normal([a, b, c]).is_some_and(|normal| normal.dot(a - middle) < 0.0);
                    self.fronts.push(if inwards { [a, c, b] } else { [a, b, c] });
                    self.blockers.push([a, b, c]);
                }
            }
        }
    }
}
