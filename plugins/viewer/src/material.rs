//! The one material that everything is drawn with.

use crate::Veil;
use bevy::{
    asset::uuid_handle,
    mesh::MeshVertexBufferLayoutRef,
    pbr::{MaterialPipeline, MaterialPipelineKey},
    prelude::*,
    render::{
        render_resource::{AsBindGroup, RenderPipelineDescriptor, ShaderType, SpecializedMeshPipelineError},
        storage::ShaderBuffer,
    },
    shader::ShaderRef,
};
use mapscope_core::{FrameSystems, Viewpoint};

const SHADER: Handle<Shader> = uuid_handle!("7d1c6f0e-5a43-4b6d-9a52-0c1e8f3b2a71");
/// The light that a white lightmap texel stands for. The shader has the same number.
pub const LIGHTMAP_RANGE: f32 = 3.0;

/// How a mesh is drawn. Its colours come from its vertices.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Look {
    /// Blended by its alpha, and seen from both sides.
    pub see_through: bool,
    /// Shaded by its normals where it has no lightmap.
    pub shaded: bool,
    /// Part of the map itself, and so under the [`Veil`].
    pub is_map: bool,
    /// Not cut away.
    pub uncut: bool,
    /// Of two that are see-through, the higher is drawn over the lower from wherever they are seen.
    pub rank: f32,

    pub lightmap: Option<Handle<Image>>,
    pub picture: Option<Handle<Image>>,
    /// The picture's alpha punches holes.
    pub cut_out: bool,
}

impl Look {
    /// Flat colour that lies on the map.
    pub fn overlay() -> Self {
        Self { see_through: true, rank: 8.0, ..Self::default() }
    }

    /// A thing in the scene.
    pub fn solid() -> Self {
        Self { shaded: true, ..Self::default() }
    }
}

#[derive(Debug, Clone, Copy, ShaderType)]
struct Uniform {
    cutaway: f32,
    is_map: f32,
    shading: f32,
    alpha_cutoff: f32,
}

#[derive(Asset, TypePath, AsBindGroup, Debug, Clone)]
#[bind_group_data(Sides)]
pub struct SceneMaterial {
    #[uniform(0)]
    uniform: Uniform,
    #[texture(1)]
    #[sampler(2)]
    lightmap: Option<Handle<Image>>,
    #[texture(3)]
    #[sampler(4)]
    picture: Option<Handle<Image>>,
    #[storage(5, read_only)]
    veil: Handle<ShaderBuffer>,
    see_through: bool,
    uncut: bool,
    rank: f32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Sides {
    both: bool,
}

impl From<&SceneMaterial> for Sides {
    fn from(material: &SceneMaterial) -> Self {
        Self { both: material.see_through && material.uniform.is_map == 0.0 }
    }
}

impl Material for SceneMaterial {
    fn fragment_shader() -> ShaderRef {
        SHADER.into()
    }

    fn alpha_mode(&self) -> AlphaMode {
        if self.see_through { AlphaMode::Blend } else { AlphaMode::Opaque }
    }

    /// Bevy adds this to the distance that it sorts by.
    fn depth_bias(&self) -> f32 {
        self.rank * 200_000.0
    }

    fn enable_prepass() -> bool {
        false
    }

    fn enable_shadows() -> bool {
        false
    }

    fn specialize(
        _: &MaterialPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        _: &MeshVertexBufferLayoutRef,
        key: MaterialPipelineKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        descriptor.primitive.cull_mode = descriptor.primitive.cull_mode.filter(|_| !key.bind_group_data.both);
        Ok(())
    }
}

/// What all materials have in common.
#[derive(Resource)]
pub struct Scenery {
    veil: Handle<ShaderBuffer>,
    cutaway: f32,
}

impl Scenery {
    pub fn material(&self, look: &Look) -> SceneMaterial {
        let uniform = Uniform {
            cutaway: if look.uncut { f32::MAX } else { self.cutaway },
            // A picture has detail of its own, and needs no grid.
            is_map: f32::from(look.is_map) * if look.picture.is_some() { 2.0 } else { 1.0 },
            shading: look.shaded.into(),
            alpha_cutoff: if look.cut_out { 0.5 } else { -1.0 },
        };
        let Look { lightmap, picture, see_through, uncut, rank, .. } = look.clone();
        SceneMaterial { uniform, lightmap, picture, veil: self.veil.clone(), see_through, uncut, rank }
    }
}

pub(crate) fn plugin(app: &mut App) {
    let world = app.add_plugins(MaterialPlugin::<SceneMaterial>::default()).init_resource::<Veil>().world_mut();
    let shader = Shader::from_wgsl(include_str!("../../../assets/shaders/scene.wgsl"), "scene.wgsl");
    world.resource_mut::<Assets<Shader>>().insert(&SHADER, shader).expect("a fixed id is always free");
    let veil = world.resource_mut::<Assets<ShaderBuffer>>().add(Veil::default().buffer());
    app.insert_resource(Scenery { veil, cutaway: f32::MAX }).add_systems(Update, share.after(FrameSystems::Draw));
}

fn share(
    viewpoint: Res<Viewpoint>,
    veil: Res<Veil>,
    mut scenery: ResMut<Scenery>,
    mut buffers: ResMut<Assets<ShaderBuffer>>,
    mut materials: ResMut<Assets<SceneMaterial>>,
) {
    let cutaway = viewpoint.cutaway.unwrap_or(f32::MAX);
    if veil.is_changed() {
        scenery.veil = buffers.add(veil.buffer());
    } else if cutaway == scenery.cutaway {
        return;
    }
    scenery.cutaway = cutaway;
    for (_, material) in materials.iter_mut() {
        material.veil = scenery.veil.clone();
        material.uniform.cutaway = if material.uncut { f32::MAX } else { cutaway };
    }
}
