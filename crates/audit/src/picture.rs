//! A map from above, drawn with rays instead of a graphics adapter.

use glam::{UVec2, Vec2, Vec3};
use mapscope_map::Map;
use mapscope_world::{
    Aabb, Body, Contents, FaceKind, Filter, SurfaceId,
    collision::{CollisionBuilder, Matter, Traits},
};
use rayon::prelude::*;

const LONGEST_SIDE: f32 = 1100.0;
const BACKDROP: [u8; 3] = [19, 19, 18];

/// Where the map's points fall on its picture.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Frame {
    bounds: Aabb,
    /// Pixels in one unit.
    pub scale: f32,
    pub size: UVec2,
}

impl Frame {
    pub fn around(map: &Map) -> Self {
        let bounds = map.playable_bounds().grown(160.0);
        let scale = LONGEST_SIDE / bounds.size().truncate().max_element();
        Self { bounds, scale, size: (bounds.size().truncate() * scale).ceil().as_uvec2() }
    }

    pub fn pixel(&self, point: Vec3) -> Vec2 {
        Vec2::new(point.x - self.bounds.min.x, self.bounds.max.y - point.y) * self.scale
    }

    fn point(&self, pixel: Vec2) -> Vec3 {
        Vec3::new(
            self.bounds.min.x + pixel.x / self.scale,
            self.bounds.max.y - pixel.y / self.scale,
            self.bounds.max.z + 512.0,
        )
    }
}

/// A PNG file. Roofs over the nav are left off, and the nav alone is drawn where there is no geometry.
pub(crate) fn top_down(map: &Map, frame: &Frame) -> Vec<u8> {
    let mut builder = CollisionBuilder::default();
    let drawn = map
        .world
        .drawn_faces()
        .filter(|(face, _)| !face.in_skybox && !matches!(face.kind, FaceKind::Sky | FaceKind::Tool));
    for (face, placement) in drawn {
        let traits = if face.terrain.is_some_and(|own| own.two_sided) { Traits::TWO_SIDED } else { Traits::empty() };
        let matter = Matter { body: Body::Terrain(0), contents: Contents::SOLID, traits };
        face.corners().for_each(|corners| {
            builder.triangle(corners.map(|own| placement.point(own)), SurfaceId(face.material as u32), matter)
        });
    }
    let (faces, width) = (builder.build(), frame.size.x as usize);
    let look_down = |index: usize| {
        let above = frame.point(Vec2::new((index % width) as f32, (index / width) as f32) + 0.5);
        let floor = map.nav.column(above).map(|(_, z)| z).reduce(f32::max);
        let (start, end) =
            (above.with_z(floor.map_or(above.z, |z| z + 48.0)), above.with_z(frame.bounds.min.z - 512.0));
        let trace = faces.ray(start, end, Filter::SOLID);
        let surface = trace.hit.map(|hit| {
            let colour = map.world.level.materials[hit.surface.0 as usize].reflectivity.max(Vec3::splat(0.02));
            let evened = colour * (0.2 / colour.max_element()).powf(0.6);
            (start.lerp(end, trace.fraction).z, evened * (0.75 + 0.45 * hit.normal.dot(Vec3::new(-0.6, 0.6, 0.53))))
        });
        let (z, colour) = surface.or(floor.map(|z| (z, Vec3::new(0.13, 0.15, 0.19))))?;
        let height = ((z - frame.bounds.min.z) / frame.bounds.size().z).clamp(0.0, 1.0);
        Some((z, colour * (0.7 + 0.7 * height) * if floor.is_some() { 1.0 } else { 0.4 }))
    };
    let samples: Vec<_> = (0..width * frame.size.y as usize).into_par_iter().map(look_down).collect();
    let shade = |(index, sample): (usize, &Option<(f32, Vec3)>)| {
        let Some((z, colour)) = *sample else { return BACKDROP };
        // A dark line at each step in height, which is what makes walls readable.
        let mut before = [1, width].into_iter().filter_map(|back| samples[index.checked_sub(back)?]);
        let colour =
            if before.any(|(other, _)| (other - z).abs() > 20.0 + 1.5 / frame.scale) { colour * 0.2 } else { colour };
        colour.to_array().map(|channel| (channel.min(1.0).powf(1.0 / 2.2) * 63.0) as u8 * 4)
    };

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, frame.size.x, frame.size.y);
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> = samples.iter().enumerate().flat_map(shade).collect();
    encoder.write_header().and_then(|mut writer| writer.write_image_data(&pixels)).expect("the pixels fill the frame");
    file
}
