//! Turns a map's faces into meshes.

use crate::{
    categories::Category,
    creases, exposure, layers,
    scene::{Finish, Scene, Style, Supplies},
};
use bevy::prelude::*;
use mapscope_core::LayerId;
use mapscope_world::{
    Assets as Surfaces, Body, Contents, Face, FaceKind, Level, Placement, World as MapWorld,
    collision::{Matter, Traits},
};

/// Returns the plain, flat faces, which may get creases.
pub(crate) fn add<'a>(
    scene: &mut Scene,
    world: &'a MapWorld,
    supplies: &Supplies,
    style: Style,
) -> Vec<(LayerId, &'a Face, &'a Placement)> {
    let painter = Painter { level: &world.level, supplies, style, gain: exposure::colour_gain(&world.level) };
    let entities =
        world.brush_entities.iter().filter(|own| own.drawn).map(|own| (own.model, &own.placement, Some(own.entity)));
    let mut flat_faces = Vec::new();
    for (model, placement, entity) in
        world.level.has_geometry().then_some((0, &Placement::IDENTITY, None)).into_iter().chain(entities)
    {
        let category = entity
            .map(|id| Category::of(world.entity(id)).filter(|own| own.icon().is_none()).unwrap_or(Category::Solid));
        for (index, face) in world.level.models[model].faces.iter().enumerate() {
            let layer = match (face.kind, category) {
                (FaceKind::Sky | FaceKind::Tool, _) => continue,
                (_, Some(category)) => category.id(),
                _ if face.in_skybox => layers::SKYBOX,
                (FaceKind::SeeThrough | FaceKind::Water, _) => layers::GLASS,
                _ if face.terrain.is_some_and(|terrain| !terrain.two_sided) => layers::TERRAIN,
                _ => layers::WORLD,
            };
            if entity.is_none() {
                scene.count(layer);
            }
            if painter.draw(scene, layer, (model, index), placement) == Finish::Opaque(None)
                && face.terrain.is_none()
                && !face.in_skybox
            {
                flat_faces.push((layer, face, placement));
            }
            if !face.in_skybox {
                make_pickable(scene, face, placement, entity.map_or(Body::Terrain(index as u32), Body::Entity));
            }
        }
    }
    flat_faces
}

fn is_two_sided(face: &Face) -> bool {
    face.terrain.is_some_and(|terrain| terrain.two_sided)
}

fn make_pickable(scene: &mut Scene, face: &Face, placement: &Placement, body: Body) {
    let contents = if face.kind == FaceKind::Opaque { Contents::SOLID } else { Contents::WINDOW };
    let matter =
        Matter { body, contents, traits: if is_two_sided(face) { Traits::TWO_SIDED } else { Traits::empty() } };
    let surface = Surfaces::material_surface(Some(face.material), false);
    face.corners()
        .for_each(|corners| scene.pickable.triangle(corners.map(|corner| placement.point(corner)), surface, matter));
}

struct Painter<'a> {
    level: &'a Level,
    supplies: &'a Supplies,
    style: Style,
    gain: f32,
}

impl Painter<'_> {
    /// What a face looks like without its texture.
    fn plain_colour(&self, face: &Face) -> Vec4 {
        let own = self.level.materials[face.material].reflectivity * self.gain;
        let own = own.max(Vec3::splat(0.02)) / (own.max_element() / 0.85).max(1.0);
        let (colour, alpha) = match face.kind {
            // Water's texture is a normal map or nothing, so its average says little.
            FaceKind::Water => (Vec3::new(0.05, 0.19, 0.27), 0.7),
            FaceKind::SeeThrough => (own.lerp(Vec3::new(0.3, 0.42, 0.48), 0.4), 0.38),
            _ => (own, 1.0),
        };
        colour.extend(if self.style == Style::Translucent { alpha * 0.3 } else { alpha })
    }

    fn draw(&self, scene: &mut Scene, layer: LayerId, (model, index): (usize, usize), placement: &Placement) -> Finish {
        let (face, lit) = (&self.level.models[model].faces[index], self.style == Style::Lit);
        let cloth = self.supplies.wardrobe.materials[face.material].filter(|_| lit && face.kind != FaceKind::Water);
        let plain = self.plain_colour(face);
        let finish = match self.style {
            Style::Wireframe => Finish::Lines,
            _ if plain.w < 1.0 => Finish::SeeThrough(cloth),
            _ => Finish::Opaque(cloth),
        };
        let mesh = scene.mesh(layer, finish);
        if finish == Finish::Lines {
            for ends in creases::rim(face) {
                let [from, to] = ends.map(|own| placement.point(face.vertices[own].position));
                mesh.line(from, to, (plain * 0.8 + 0.1).with_w(0.55));
            }
            return finish;
        }
        let colour = cloth
            .map_or(plain, |own| Vec3::splat(self.gain.min(2.5)).extend(if own.has_holes { 1.0 } else { plain.w }));
        for side in [1.0, -1.0].into_iter().take(1 + usize::from(is_two_sided(face))) {
            let vertex = |own: &mapscope_world::Vertex| {
                let light = self.supplies.atlas.uv(model, index, own.luxel).filter(|_| lit);
                mesh.vertex(
                    placement.point(own.position),
                    placement.rotation * own.normal * side,
                    colour,
                    own.uv,
                    light,
                )
            };
            let vertices: Vec<_> = face.vertices.iter().map(vertex).collect();
            let wound = |&[a, b, c]: &[u32; 3]| if side > 0.0 { [a, c, b] } else { [a, b, c] };
            face.triangles
                .iter()
                .map(wound)
                .for_each(|triangle| mesh.triangle(triangle.map(|own| vertices[own as usize])));
        }
        finish
    }
}
