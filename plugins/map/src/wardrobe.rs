//! Textures and prop models, from the pakfile or the installed game. What is missing is drawn plain.

use bevy::{
    asset::RenderAssetUsages,
    image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor},
    platform::collections::HashMap,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use mapscope_formats::{content_path, studio::parse_meshes, vtf::Picture};
use mapscope_map::Map;
use mapscope_viewer::{MeshData, linear};
use mapscope_world::{Files, MaterialKeys};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Enough up close, and about 0.35 MB a texture.
const LARGEST_SIDE: u32 = 256;

/// A material's texture.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Cloth {
    /// A place in the pictures that [`Wardrobe::load`] gives.
    pub picture: usize,
    /// Its alpha is opacity, and not a mask for shine.
    pub has_holes: bool,
}

#[derive(Default)]
pub(crate) struct Wardrobe {
    /// By the level's materials.
    pub materials: Vec<Option<Cloth>>,
    /// By content path.
    pub models: HashMap<String, Vec<(Option<Cloth>, MeshData)>>,
}

/// A material's base texture, and whether that has holes.
fn base_texture(files: &dyn Files, material: &str) -> Option<(String, bool)> {
    let keys = MaterialKeys::load(files, material)?;
    let is_on = |key| keys.get(key).is_some_and(|value| value.trim() != "0");
    let path = content_path(&format!("materials/{}", keys.get("$basetexture")?))?;
    Some((format!("{}.vtf", path.trim_end_matches(".vtf")), is_on("$alphatest") || is_on("$translucent")))
}

fn image(Picture { size, levels }: Picture) -> Image {
    let extent = Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 };
    let mut image =
        Image::new_uninit(extent, TextureDimension::D2, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    (image.texture_descriptor.mip_level_count, image.data) = (levels.len() as u32, Some(levels.concat()));
    let (address_mode_u, address_mode_v) = (ImageAddressMode::Repeat, ImageAddressMode::Repeat);
    Image {
        sampler: ImageSampler::Descriptor(ImageSamplerDescriptor {
            address_mode_u,
            address_mode_v,
            ..ImageSamplerDescriptor::linear()
        }),
        ..image
    }
}

impl Wardrobe {
    pub fn load(map: &Map) -> (Self, Vec<Image>) {
        let (files, level) = (&*map.content, &map.world.level);
        let entity_models = map
            .world
            .entities
            .iter()
            .filter(|entity| entity.class().starts_with("prop_"))
            .filter_map(|entity| entity.get("model"));
        let names: BTreeSet<_> =
            level.props.iter().map(|prop| prop.model.as_str()).chain(entity_models).filter_map(content_path).collect();
        let read_model = |name: String| {
            let part = |extension: &str| files.read(&format!("{}.{extension}", name.strip_suffix(".mdl")?));
            let meshes = parse_meshes(&part("mdl")?, &part("vvd")?, &part("dx90.vtx").or_else(|| part("vtx"))?).ok()?;
            let textured = meshes
                .into_iter()
                .map(|mesh| (mesh.materials.iter().find_map(|material| base_texture(files, material)), mesh));
            Some((name, textured.collect::<Vec<_>>()))
        };
        let models: Vec<_> = names.into_par_iter().filter_map(read_model).collect();
        let materials: Vec<_> =
            level.materials.par_iter().map(|material| base_texture(files, &material.name)).collect();

        let on_models = models.iter().flat_map(|(_, meshes)| meshes).map(|(texture, _)| texture);
        let paths: BTreeSet<_> = materials.iter().chain(on_models).flatten().map(|(path, _)| path).collect();
        let read_picture =
            |path: &String| Some((path.clone(), image(Picture::parse(&files.read(path)?, LARGEST_SIDE).ok()?)));
        let (paths, pictures): (Vec<_>, Vec<_>) = paths.into_par_iter().filter_map(read_picture).unzip();
        let cloth = |texture: &Option<(String, bool)>| {
            let (path, has_holes) = texture.as_ref()?;
            Some(Cloth { picture: paths.binary_search(path).ok()?, has_holes: *has_holes })
        };

        let dress = |(texture, mesh): (_, mapscope_formats::studio::StudioMesh)| {
            let (cloth, mut data) = (cloth(&texture), MeshData::default());
            let colour = if cloth.is_some() { Vec4::ONE } else { linear(crate::layers::PROP_COLOUR, 1.0) };
            mesh.vertices.into_iter().for_each(|(position, normal, uv)| {
                _ = data.vertex(position, normal.normalize_or(Vec3::Z), colour, uv, None)
            });
            mesh.triangles.into_iter().for_each(|[a, b, c]| data.triangle([a, c, b]));
            (cloth, data)
        };
        let models = models
            .into_iter()
            .map(|(name, meshes)| (name, meshes.into_iter().map(dress).filter(|(_, data)| !data.is_empty()).collect()))
            .collect();
        (Self { materials: materials.iter().map(cloth).collect(), models }, pictures)
    }
}
