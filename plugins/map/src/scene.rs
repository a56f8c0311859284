//! Turns a map's faces into meshes, off the main thread.

use crate::{categories::Category, exposure, layers, volumes};
use bevy::{ecs::system::RunSystemOnce, platform::collections::HashMap, prelude::*};
use mapscope_core::{CurrentMap, Jobs, LayerId, Layers};
use mapscope_viewer::{Batches, Look, MeshData, Pickable};
use mapscope_world::{
    Assets as Surfaces, Body, Contents, Face, FaceKind, Level, Placement, World as MapWorld,
    collision::{CollisionBuilder, Matter, Traits},
    lighting::LightAtlas,
};
use std::sync::Arc;

#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Lit,
    /// Without lightmaps.
    Flat,
    Translucent,
    Wireframe,
}

/// What one mesh of a layer holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Finish {
    Opaque,
    SeeThrough,
    /// A tinted volume that the game does not draw.
    Ghost,
    Lines,
}

#[derive(Default)]
pub(crate) struct Scene {
    meshes: HashMap<(LayerId, Finish), MeshData>,
    counts: HashMap<LayerId, usize>,
    pub pickable: CollisionBuilder,
}

impl Scene {
    pub fn mesh(&mut self, layer: LayerId, finish: Finish) -> &mut MeshData {
        self.meshes.entry((layer, finish)).or_default()
    }

    pub fn count(&mut self, layer: LayerId) {
        *self.counts.entry(layer).or_default() += 1;
    }
}

/// Kept while only entities change, since lighting a level takes far longer than meshing it.
#[derive(Resource, Clone)]
struct Lit {
    level: Arc<Level>,
    atlas: Arc<LightAtlas>,
    image: Handle<Image>,
}

pub(crate) fn rebuild(world: &mut World, mut drawn: Local<Option<(Arc<MapWorld>, Style)>>) {
    let (map, style) = (world.resource::<CurrentMap>().world.clone(), *world.resource::<Style>());
    if drawn.replace((map.clone(), style)).is_some_and(|(old, old_style)| Arc::ptr_eq(&old, &map) && old_style == style)
    {
        return;
    }
    let lit = world.get_resource::<Lit>().filter(|lit| Arc::ptr_eq(&lit.level, &map.level)).cloned();
    let work = move |progress: &mapscope_map::Progress| {
        _ = progress.begin("Drawing the map", 0);
        let atlas = lit.as_ref().map_or_else(|| Arc::new(LightAtlas::build(&map)), |lit| lit.atlas.clone());
        let image = lit.map(|lit| lit.image).ok_or_else(|| exposure::lightmap_image(&atlas, &map.level));
        let mut scene = build(&map, &atlas, style);
        let pickable = std::mem::take(&mut scene.pickable).build();
        (scene, pickable, map.level.clone(), atlas, image)
    };
    world.resource_mut::<Jobs>().start("Drawing", work, move |world, (scene, pickable, level, atlas, image)| {
        let image = image.unwrap_or_else(|new| world.resource_mut::<Assets<Image>>().add(new));
        world.insert_resource(Pickable(Some(Arc::new(pickable))));
        world.insert_resource(Lit { level, atlas, image });
        world.run_system_once_with(show, scene).expect("the viewer provides all that it needs");
    });
}

fn show(In(mut scene): In<Scene>, lit: Res<Lit>, mut layers: ResMut<Layers>, mut batches: Batches) {
    let surface = Look { shaded: true, is_map: true, lightmap: Some(lit.image.clone()), ..default() };
    let looks = [
        (Finish::Opaque, surface.clone()),
        (Finish::SeeThrough, Look { see_through: true, ..surface }),
        (Finish::Ghost, Look { shaded: true, ..Look::overlay() }),
        (Finish::Lines, Look::overlay()),
    ];
    for id in layers::all().map(|layer| layer.id) {
        Layers::set_count(&mut layers, id, scene.counts.get(&id).copied().unwrap_or(0));
        batches.set(
            id,
            looks.iter().filter_map(|(finish, look)| Some((look.clone(), scene.meshes.remove(&(id, *finish))?))),
        );
    }
}

fn build(world: &MapWorld, atlas: &LightAtlas, style: Style) -> Scene {
    let mut scene = Scene::default();
    let painter = Painter { level: &world.level, atlas, style, gain: exposure::colour_gain(&world.level) };
    for (index, face) in world.level.models.iter().take(1).flat_map(|model| &model.faces).enumerate() {
        let layer = match face.kind {
            FaceKind::Sky | FaceKind::Tool => continue,
            _ if face.in_skybox => layers::SKYBOX,
            FaceKind::SeeThrough | FaceKind::Water => layers::GLASS,
            FaceKind::Opaque if face.terrain.is_some_and(|terrain| !terrain.two_sided) => layers::TERRAIN,
            FaceKind::Opaque => layers::WORLD,
        };
        scene.count(layer);
        painter.add(&mut scene, layer, (0, index), &Placement::IDENTITY, Body::Terrain(index as u32));
    }
    for placed in world.brush_entities.iter().filter(|placed| placed.drawn) {
        let category =
            Category::of(world.entity(placed.entity)).filter(|own| own.icon().is_none()).unwrap_or(Category::Solid);
        let faces = world.level.models[placed.model].faces.iter().enumerate();
        for (index, _) in faces.filter(|(_, face)| !matches!(face.kind, FaceKind::Sky | FaceKind::Tool)) {
            painter.add(
                &mut scene,
                category.id(),
                (placed.model, index),
                &placed.placement,
                Body::Entity(placed.entity),
            );
        }
    }
    volumes::add(&mut scene, world);
    scene
}

struct Painter<'a> {
    level: &'a Level,
    atlas: &'a LightAtlas,
    style: Style,
    gain: f32,
}

impl Painter<'_> {
    fn colour(&self, face: &Face) -> Vec4 {
        let own = self.level.materials[face.material].reflectivity * self.gain;
        let (colour, alpha) = match face.kind {
            // Water's texture is a normal map or nothing, so its average says little.
            FaceKind::Water => (Vec3::new(0.05, 0.19, 0.27), 0.7),
            FaceKind::SeeThrough => (own.lerp(Vec3::new(0.3, 0.42, 0.48), 0.4), 0.38),
            _ => (own.max(Vec3::splat(0.02)), 1.0),
        };
        colour.min(Vec3::ONE).extend(if self.style == Style::Translucent { alpha * 0.3 } else { alpha })
    }

    fn add(
        &self,
        scene: &mut Scene,
        layer: LayerId,
        (model, index): (usize, usize),
        placement: &Placement,
        body: Body,
    ) {
        let face = &self.level.models[model].faces[index];
        let (colour, two_sided) = (self.colour(face), face.terrain.is_some_and(|terrain| terrain.two_sided));
        if self.style == Style::Wireframe {
            let (mesh, colour) = (scene.mesh(layer, Finish::Lines), (colour * 0.8 + 0.1).with_w(0.55));
            let edges = face.triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            // A flat face's inner edges come twice, once each way.
            let inner = |&[a, b]: &[u32; 2]| face.terrain.is_none() && edges.clone().any(|other| other == [b, a]);
            for [a, b] in edges.clone().filter(|edge| !inner(edge)) {
                mesh.line(
                    placement.point(face.vertices[a as usize].position),
                    placement.point(face.vertices[b as usize].position),
                    colour,
                );
            }
        } else {
            let mesh = scene.mesh(layer, if colour.w < 1.0 { Finish::SeeThrough } else { Finish::Opaque });
            for side in [1.0, -1.0].into_iter().take(1 + usize::from(two_sided)) {
                let vertex = |own: &mapscope_world::Vertex| {
                    let light = self.atlas.uv(model, index, own.luxel).filter(|_| self.style == Style::Lit);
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
        }
        if !face.in_skybox {
            let contents = if face.kind == FaceKind::Opaque { Contents::SOLID } else { Contents::WINDOW };
            let matter = Matter { body, contents, traits: if two_sided { Traits::TWO_SIDED } else { Traits::empty() } };
            let surface = Surfaces::material_surface(Some(face.material), false);
            face.corners().for_each(|corners| {
                scene.pickable.triangle(corners.map(|corner| placement.point(corner)), surface, matter)
            });
        }
    }
}
