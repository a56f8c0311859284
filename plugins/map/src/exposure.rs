//! Evens out brightness between maps, as the game's own exposure would.

use bevy::{
    asset::RenderAssetUsages,
    image::ImageSampler,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use mapscope_viewer::LIGHTMAP_RANGE;
use mapscope_world::{Level, Lighting, lighting::LightAtlas};

fn brightness(colour: Vec3) -> f32 {
    colour.dot(Vec3::new(0.2126, 0.7152, 0.0722))
}

/// The value that `share` of the non-black ones lie below.
fn percentile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<_> = values.filter(|&value| value > 0.004).collect();
    let rank = (values.len().checked_sub(1)? as f32 * share) as usize;
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// What to multiply material colours by. A night map's textures average nearly black.
pub(crate) fn colour_gain(level: &Level) -> f32 {
    let faces =
        level.models.iter().flat_map(|model| &model.faces).filter(|face| face.kind == mapscope_world::FaceKind::Opaque);
    percentile(faces.map(|face| brightness(level.materials[face.material].reflectivity)), 0.6)
        .map_or(1.0, |own| (0.3 / own).clamp(1.0, 12.0))
}

pub(crate) fn lightmap_image(atlas: &LightAtlas, level: &Level) -> Image {
    let typical = percentile(atlas.texels.iter().step_by(7).copied().map(brightness), 0.8);
    let compiled = matches!(level.lighting, Lighting::Stored(_));
    let gain = typical.filter(|_| compiled).map_or(1.0, |own| (1.05 / own).clamp(0.2, 14.0));
    let srgb: Vec<u8> =
        (0..4096_u16).map(|step| Srgba::from(LinearRgba::gray(f32::from(step) / 4095.0)).to_u8_array()[0]).collect();
    let encode = |&texel: &Vec3| {
        // A compiled map's shadows are opened up a little, since one looks into them from far above.
        let light = texel * gain;
        let light =
            if compiled { (light + 0.05) * brightness(light + 0.05).powf(-0.35) } else { light } / LIGHTMAP_RANGE;
        (light / light.max_element().max(1.0))
            .extend(1.0)
            .to_array()
            .map(|channel| srgb[(channel * 4095.0) as usize & 4095])
    };
    let size = Extent3d { width: atlas.size.x, height: atlas.size.y, depth_or_array_layers: 1 };
    let texels = atlas.texels.iter().flat_map(encode).collect();
    let image =
        Image::new(size, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD);
    Image { sampler: ImageSampler::linear(), ..image }
}
