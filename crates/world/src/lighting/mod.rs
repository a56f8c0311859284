//! A level's lightmaps, packed into one picture for drawing.

mod traced;

use crate::{Face, LightSource, Lighting, World};
use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

/// The largest texture that every graphics adapter takes.
const MAX_SIDE: u32 = 8192;

#[derive(Debug, Clone, Default)]
pub struct LightAtlas {
    pub size: UVec2,
    /// Linear light, row by row. 1 shows a material in its own colour.
    pub texels: Vec<Vec3>,
    /// By model, then face: where its first luxel is.
    corners: Vec<Vec<Option<UVec2>>>,
}

impl LightAtlas {
    /// Faces without usable light are left out, and can be shaded by their normals.
    pub fn build(world: &World) -> Self {
        let level = &world.level;
        let faces: Vec<_> = level.models.iter().flat_map(|model| &model.faces).collect();
        let maps: Vec<Option<Vec<Vec3>>> = match &level.lighting {
            Lighting::None => vec![None; faces.len()],
            Lighting::Stored(lump) => {
                let bytes = lump.unpack().unwrap_or_default();
                // Faces of a damaged map could all claim the same samples, so the lump's size is their budget.
                let claimed: usize =
                    faces.iter().filter_map(|face| face.light).map(|own| luxel_count(own.luxels)).sum();
                faces.par_iter().map(|face| stored(face, &bytes).filter(|_| claimed <= bytes.len())).collect()
            }
            Lighting::Traced { towards_sun } => {
                let lights = traced::Lights::new(world, *towards_sun);
                faces.par_iter().with_max_len(1).map(|face| lights.shine_on(face)).collect()
            }
        };
        let sizes: Vec<_> =
            faces.iter().zip(&maps).map(|(face, map)| map.as_ref().and(face.light).map(|own| own.luxels)).collect();
        let (size, places) = pack(&sizes);

        let mut texels = vec![Vec3::ZERO; luxel_count(size)];
        for ((map, luxels), corner) in maps.iter().zip(&sizes).zip(&places) {
            let (Some(map), Some(luxels), Some(corner)) = (map, luxels, corner) else { continue };
            for (y, row) in (corner.y..).zip(map.chunks(luxels.x as usize)) {
                texels[(y * size.x + corner.x) as usize..][..row.len()].copy_from_slice(row);
            }
        }
        let mut places = places.into_iter();
        let corners = level.models.iter().map(|model| places.by_ref().take(model.faces.len()).collect()).collect();
        Self { size, texels, corners }
    }

    /// Where one of a face's luxels is in the picture, from 0 to 1.
    pub fn uv(&self, model: usize, face: usize, luxel: Vec2) -> Option<Vec2> {
        Some((self.corners[model][face]?.as_vec2() + luxel + 0.5) / self.size.as_vec2())
    }
}

fn luxel_count(size: UVec2) -> usize {
    size.element_product() as usize
}

fn stored(face: &Face, bytes: &[u8]) -> Option<Vec<Vec3>> {
    let light = face.light?;
    let LightSource::Stored(offset) = light.source else { return None };
    let samples = bytes.get(offset..)?.get(..luxel_count(light.luxels) * 4)?;
    let decode = |&[red, green, blue, exponent]: &[u8; 4]| {
        Vec3::new(red.into(), green.into(), blue.into())
            * (libm::ldexpf(1.0, exponent.cast_signed().min(16).into()) / 255.0)
    };
    Some(samples.as_chunks().0.iter().map(decode).collect())
}

/// Shelves rectangles, tallest first. Those that do not fit get no place.
fn pack(sizes: &[Option<UVec2>]) -> (UVec2, Vec<Option<UVec2>>) {
    let mut order: Vec<_> = sizes.iter().enumerate().filter_map(|(index, size)| Some((index, (*size)?))).collect();
    order.sort_by_key(|(_, size)| std::cmp::Reverse(size.y));
    let area: usize = order.iter().map(|&(_, size)| luxel_count(size)).sum();
    let widest = order.iter().map(|(_, size)| size.x).max().unwrap_or(1);
    let width = (area.isqrt() as u32).max(widest).next_power_of_two().min(MAX_SIDE);
    let (mut cursor, mut height) = (UVec2::ZERO, 0);
    let mut places = vec![None; sizes.len()];
    for (index, size) in order {
        if cursor.x + size.x > width {
            cursor = UVec2::new(0, height);
        }
        if (cursor + size).max_element() <= MAX_SIDE {
            places[index] = Some(cursor);
            height = height.max(cursor.y + size.y);
            cursor.x += size.x;
        }
    }
    (UVec2::new(width, height.max(1)), places)
}
