use crate::{Aabb, Face, FaceKind, FaceLight, Level, LightSource, Lighting, Model, Terrain, Vertex};
use glam::{Vec2, Vec3, Vec4};
use mapscope_formats::{
    SurfaceFlags,
    bsp::{self, Bsp, Displacement, TexInfo},
};

impl From<Bsp> for Level {
    fn from(bsp: Bsp) -> Self {
        let mut models: Vec<_> = bsp.models.iter().map(|model| convert_model(&bsp, model)).collect();
        models[0].faces.extend(bsp.displacements.iter().filter_map(|displacement| terrain(&bsp, displacement)));
        bsp.entities.iter().for_each(|entity| mark_see_through(entity, &mut models));
        let skybox = mark_skybox(&bsp, &mut models[0].faces);
        Self {
            lighting: if bsp.lighting.is_empty() { Lighting::None } else { Lighting::Stored(bsp.lighting) },
            materials: bsp.textures,
            props: bsp.props,
            entities: bsp.entities,
            models,
            skybox,
        }
    }
}

fn convert_model(bsp: &Bsp, model: &bsp::BrushModel) -> Model {
    let flat = bsp.faces[model.faces.clone()].iter().filter(|face| !face.displaced);
    Model {
        bounds: Aabb::new(model.mins, model.maxs),
        brushes: model.brushes.iter().map(|&brush| bsp.brushes[brush].clone()).collect(),
        faces: flat.filter_map(|face| flat_face(bsp, face)).collect(),
    }
}

fn blank_face(bsp: &Bsp, source: &bsp::Face, info: TexInfo) -> Face {
    let tool = SurfaceFlags::TRIGGER | SurfaceFlags::NO_DRAW | SurfaceFlags::HINT | SurfaceFlags::SKIP;
    let name = bsp.textures[info.texture].name.to_ascii_lowercase();
    let kind = if info.flags.intersects(SurfaceFlags::SKY | SurfaceFlags::SKY_2D) {
        FaceKind::Sky
    } else if info.flags.intersects(tool)
        || (name.starts_with("tools/") && !name.contains("black") && !name.contains("white"))
    {
        FaceKind::Tool
    } else if info.flags.contains(SurfaceFlags::WARP) {
        FaceKind::Water
    } else if info.flags.contains(SurfaceFlags::TRANSLUCENT) {
        FaceKind::SeeThrough
    } else {
        FaceKind::Opaque
    };
    let light = source.lightmap.map(|map| FaceLight { luxels: map.luxels, source: LightSource::Stored(map.offset) });
    Face { light, ..Face::new(info.texture, kind) }
}

/// An entity can make water or glass of any material, as maps from GoldSrc do.
fn mark_see_through(entity: &crate::Entity, models: &mut [Model]) {
    let is_blended = entity.integer("rendermode") != 0 && entity.number("renderamt").is_some_and(|alpha| alpha < 255.0);
    let kind = match entity.class().to_ascii_lowercase().starts_with("func_water") {
        true => FaceKind::Water,
        false if is_blended => FaceKind::SeeThrough,
        false => return,
    };
    let model = entity.brush_model().filter(|&model| model > 0).and_then(|model| models.get_mut(model));
    let faces = model.into_iter().flat_map(|model| &mut model.faces);
    faces.filter(|face| face.kind == FaceKind::Opaque).for_each(|face| face.kind = kind);
}

fn project(point: Vec3, axes: [Vec4; 2]) -> Vec2 {
    Vec2::from_array(axes.map(|axis| point.extend(1.0).dot(axis)))
}

fn flat_face(bsp: &Bsp, source: &bsp::Face) -> Option<Face> {
    let info = source.info?;
    let first_luxel = source.lightmap.map(|map| map.first_luxel.as_vec2()).unwrap_or_default();
    let mut face = blank_face(bsp, source, info);
    face.push_polygon(source.corners.iter().map(|&position| Vertex {
        position,
        normal: source.normal,
        uv: project(position, info.texel_axes) / bsp.textures[info.texture].size,
        luxel: project(position, info.luxel_axes) - first_luxel,
        alpha: 0.0,
    }));
    (!face.triangles.is_empty()).then_some(face)
}

fn terrain(bsp: &Bsp, displacement: &Displacement) -> Option<Face> {
    let source = &bsp.faces[displacement.face];
    let (info, width) = (source.info?, displacement.width);
    // The lightmap is stretched over the grid, corner to corner.
    let luxel_step = source.lightmap.map(|map| (map.luxels - 1).as_vec2() / (width - 1) as f32).unwrap_or_default();
    let vertex = |k: usize| Vertex {
        position: displacement.positions[k],
        normal: Vec3::ZERO,
        uv: project(displacement.base_positions[k], info.texel_axes) / bsp.textures[info.texture].size,
        luxel: Vec2::new((k % width) as f32, (k / width) as f32) * luxel_step,
        alpha: displacement.alphas[k],
    };
    let mut face = blank_face(bsp, source, info);
    face.set_grid((0..width * width).map(vertex).collect(), Displacement::triangles(width));
    face.terrain = Some(Terrain { contents: displacement.contents, flags: displacement.flags, two_sided: false });
    Some(face)
}

/// Marks the faces sealed in with the `sky_camera`, and returns their bounds.
fn mark_skybox(bsp: &Bsp, faces: &mut [Face]) -> Aabb {
    let region_of = |entity: &crate::Entity| bsp.tree.region_at(entity.origin() + Vec3::Z);
    let sky_region = bsp.entities.iter().find(|entity| entity.is("sky_camera")).and_then(region_of);
    // A map that leaks is all one region.
    let players_share_it = || {
        bsp.entities.iter().any(|entity| crate::solidity::is_player_spawn(entity) && region_of(entity) == sky_region)
    };
    if sky_region.is_none() || players_share_it() {
        return Aabb::EMPTY;
    }
    let mut bounds = Aabb::EMPTY;
    for face in faces {
        let in_front = |corners: [Vec3; 3]| {
            bsp.tree.region_at(corners.iter().sum::<Vec3>() / 3.0 + crate::convex::front_normal(corners)?)
        };
        let region = face.corners().find_map(in_front);
        face.in_skybox = region == sky_region;
        if face.in_skybox {
            bounds = bounds.union(Aabb::around(face.vertices.iter().map(|vertex| vertex.position)));
        }
    }
    bounds
}
