//! Meshes that stand for a whole layer.

use crate::{Look, MeshData, SceneMaterial, Scenery};
use bevy::{camera::visibility::NoFrustumCulling, ecs::system::SystemParam, prelude::*};
use mapscope_core::{LayerId, Layers};

/// Visible only while its layer is shown.
#[derive(Component, Debug, Clone, Copy, PartialEq)]
#[require(Visibility)]
pub struct ShownBy(pub LayerId);

/// One of the meshes that [`Batches::set`] has given a layer.
#[derive(Component)]
pub struct Batch;

#[derive(SystemParam)]
pub struct Batches<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<SceneMaterial>>,
    scenery: Res<'w, Scenery>,
    existing: Query<'w, 's, (Entity, &'static ShownBy), With<Batch>>,
}

impl Batches<'_, '_> {
    /// Replaces a layer's meshes.
    pub fn set(&mut self, layer: LayerId, parts: impl IntoIterator<Item = (Look, MeshData)>) {
        for (entity, _) in self.existing.iter().filter(|(_, own)| own.0 == layer) {
            self.commands.entity(entity).despawn();
        }
        for (look, data) in parts.into_iter().filter(|(_, data)| !data.is_empty()) {
            let parts = self.parts(&look, data);
            self.commands.spawn((Batch, ShownBy(layer), NoFrustumCulling, parts));
        }
    }

    /// The components that draw a mesh, for entities that move or are managed one by one. Clones share the mesh.
    pub fn parts(&mut self, look: &Look, data: MeshData) -> (Mesh3d, MeshMaterial3d<SceneMaterial>) {
        (Mesh3d(self.meshes.add(data)), MeshMaterial3d(self.materials.add(self.scenery.material(look))))
    }
}

pub(crate) fn follow_layers(layers: Res<Layers>, mut shown: Query<(Ref<ShownBy>, &mut Visibility)>) {
    let mut last = None;
    for (by, mut visibility) in shown.iter_mut().filter(|(by, _)| layers.is_changed() || by.is_changed()) {
        let (_, on) = *last.insert(last.filter(|&(id, _)| id == by.0).unwrap_or_else(|| (by.0, layers.is_shown(by.0))));
        visibility.set_if_neq(if on { Visibility::Inherited } else { Visibility::Hidden });
    }
}
