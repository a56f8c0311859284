//! Builds a map's meshes off the main thread, and puts them on show.

use crate::{
    exposure, faces, layers, volumes,
    wardrobe::{Cloth, Wardrobe},
};
use bevy::{ecs::system::RunSystemOnce, platform::collections::HashMap, prelude::*};
use mapscope_core::{CurrentMap, Jobs, LayerId, Layers};
use mapscope_map::Progress;
use mapscope_viewer::{Batch, Batches, Look, MeshData, Pickable, ShownBy};
use mapscope_world::{Level, Placement, World as MapWorld, collision::CollisionBuilder, lighting::LightAtlas};
use std::sync::Arc;

#[derive(Resource, Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    #[default]
    Lit,
    /// Without lightmaps or textures.
    Flat,
    Translucent,
    Wireframe,
}

/// What one mesh of a layer holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Finish {
    Opaque(Option<Cloth>),
    SeeThrough(Option<Cloth>),
    /// A tinted volume that the game does not draw.
    Ghost,
    Lines,
}

/// What takes far longer to load than to mesh, and so is kept while only entities or the style change.
pub(crate) struct Supplies {
    level: Arc<Level>,
    pub atlas: LightAtlas,
    pub wardrobe: Wardrobe,
}

#[derive(Resource, Clone)]
struct Loaded {
    supplies: Arc<Supplies>,
    lightmap: Handle<Image>,
    pictures: Vec<Handle<Image>>,
}

#[derive(Default)]
pub(crate) struct Scene {
    meshes: HashMap<(LayerId, Finish), MeshData>,
    counts: HashMap<LayerId, usize>,
    /// Where each of the wardrobe's models stands.
    pub placed_models: HashMap<String, Vec<(LayerId, Placement)>>,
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

pub(crate) fn rebuild(world: &mut World, mut drawn: Local<Option<(Arc<MapWorld>, Style)>>) {
    let (map, style) = (world.resource::<CurrentMap>(), *world.resource::<Style>());
    let old = drawn.replace((map.world.clone(), style));
    if old.as_ref().is_some_and(|(old, old_style)| Arc::ptr_eq(old, &map.world) && *old_style == style) {
        return;
    }
    let map = map.0.clone();
    // The last map's meshes stay on screen until these are ready, but what they name is gone.
    if !old.is_some_and(|(old, _)| Arc::ptr_eq(&old.level, &map.world.level)) {
        world.insert_resource(Pickable::default());
    }
    let kept = world
        .get_resource::<Loaded>()
        .map(|own| own.supplies.clone())
        .filter(|own| Arc::ptr_eq(&own.level, &map.world.level));
    let work = move |progress: &Progress| {
        _ = progress.begin("Drawing the map", 0);
        let mut images = None;
        let supplies = kept.unwrap_or_else(|| {
            let (atlas, (wardrobe, pictures)) = (LightAtlas::build(&map.world), Wardrobe::load(&map));
            images = Some((exposure::lightmap_image(&atlas, &map.world.level), pictures));
            Arc::new(Supplies { level: map.world.level.clone(), atlas, wardrobe })
        });
        let mut scene = Scene::default();
        let flat_faces = faces::add(&mut scene, &map.world, &supplies, style);
        volumes::add(&mut scene, &map.world, &supplies.wardrobe);
        let pickable = std::mem::take(&mut scene.pickable).build();
        for (layer, face, placement) in flat_faces {
            crate::creases::add(scene.mesh(layer, Finish::Lines), face, placement, &pickable);
        }
        (scene, pickable, supplies, images)
    };
    world.resource_mut::<Jobs>().start("Drawing", work, move |world, (scene, pickable, supplies, images)| {
        if let Some((lightmap, pictures)) = images {
            let mut assets = world.resource_mut::<Assets<Image>>();
            let (lightmap, pictures) =
                (assets.add(lightmap), pictures.into_iter().map(|picture| assets.add(picture)).collect());
            world.insert_resource(Loaded { supplies, lightmap, pictures });
        }
        world.insert_resource(Pickable(Some(Arc::new(pickable))));
        world.run_system_once_with(show, scene).expect("the viewer provides all that it needs");
    });
}

fn show(
    In(mut scene): In<Scene>,
    loaded: Res<Loaded>,
    mut layers: ResMut<Layers>,
    mut batches: Batches,
    mut commands: Commands,
) {
    let surface = |cloth: Option<Cloth>, see_through: bool| Look {
        shaded: true,
        is_map: true,
        see_through,
        lightmap: Some(loaded.lightmap.clone()),
        picture: cloth.map(|own| loaded.pictures[own.picture].clone()),
        cut_out: !see_through && cloth.is_some_and(|own| own.has_holes),
        ..default()
    };
    let look = |finish| match finish {
        Finish::Opaque(cloth) => surface(cloth, false),
        Finish::SeeThrough(cloth) => surface(cloth, true),
        Finish::Ghost => Look { shaded: true, rank: 0.0, ..Look::overlay() },
        Finish::Lines => Look::overlay(),
    };
    for id in layers::all().map(|layer| layer.id) {
        Layers::set_count(&mut layers, id, scene.counts.get(&id).copied().unwrap_or(0));
        batches.set(
            id,
            scene.meshes.extract_if(|(layer, _), _| *layer == id).map(|((_, finish), mesh)| (look(finish), mesh)),
        );
    }
    for (name, places) in &scene.placed_models {
        for (cloth, mesh) in &loaded.supplies.wardrobe.models[name] {
            let parts = batches.parts(&surface(*cloth, false), mesh.clone());
            let instance = |&(layer, Placement { origin, rotation, scale }): &(LayerId, Placement)| {
                (
                    Batch,
                    ShownBy(layer),
                    parts.clone(),
                    Transform { translation: origin, rotation: Quat::from_mat3(&rotation), scale: Vec3::splat(scale) },
                )
            };
            commands.spawn_batch(places.iter().map(instance).collect::<Vec<_>>());
        }
    }
}
