//! Levels described in a few lines: the demo map, the sandbox and test rooms.

mod shapes;
mod skin;

pub use shapes::{Compass, Shape};

use crate::{Aabb, Brush, Contents, Entity, FaceKind, Level, Lighting, Model};
use glam::{Vec2, Vec3};
use mapscope_formats::{
    SurfaceFlags,
    bsp::{Side, Texture},
};
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Blockout {
    /// The direction to the sun. Without one the level is not lit.
    pub sun: Option<Vec3>,
    /// Colours in sRGB, by material. As in Hammer, the name decides what a material does: see [`behaviour`].
    pub materials: BTreeMap<String, [u8; 3]>,
    pub shapes: Vec<Shape>,
    pub entities: Vec<BlockoutEntity>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BlockoutEntity {
    pub class: String,
    pub at: Option<Vec3>,
    pub keys: BTreeMap<String, String>,
    pub shapes: Vec<Shape>,
}

/// What a material's name makes of a brush.
pub fn behaviour(material: &str) -> (Contents, FaceKind) {
    match material.split_once('/').unwrap_or((material, "")) {
        ("tools", "sky") => (Contents::SOLID, FaceKind::Sky),
        ("tools", "clip") => (Contents::PLAYER_CLIP, FaceKind::Tool),
        ("tools", "ladder") => (Contents::LADDER, FaceKind::Tool),
        ("tools", _) => (Contents::SOLID, FaceKind::Tool),
        ("glass", _) => (Contents::WINDOW, FaceKind::SeeThrough),
        ("chainlink", _) => (Contents::GRATE, FaceKind::SeeThrough),
        ("water", _) => (Contents::WATER, FaceKind::Water),
        // Trim that is drawn and stops nothing.
        ("decor", _) => (Contents::DETAIL, FaceKind::Opaque),
        _ => (Contents::SOLID, FaceKind::Opaque),
    }
}

impl Blockout {
    pub fn parse(text: &str) -> Result<Self, ron::error::SpannedError> {
        ron::Options::default().with_default_extension(ron::extensions::Extensions::IMPLICIT_SOME).from_str(text)
    }

    pub fn build(&self) -> Level {
        let lighting =
            self.sun.map_or(Lighting::None, |sun| Lighting::Traced { towards_sun: sun.normalize_or(Vec3::Z) });
        let mut level = Level { lighting, ..Level::default() };
        self.add_model(&mut level, &self.shapes);
        level.entities.push(Entity::new([("classname", "worldspawn")]));
        for source in &self.entities {
            let mut entity = Entity::new([("classname", &source.class)]);
            entity.pairs.extend(source.at.map(|at| ("origin".into(), format!("{} {} {}", at.x, at.y, at.z))));
            entity.pairs.extend(source.keys.clone());
            if !source.shapes.is_empty() {
                entity.pairs.push(("model".into(), format!("*{}", level.models.len())));
                self.add_model(&mut level, &source.shapes);
            }
            level.entities.push(entity);
        }
        level
    }

    fn add_model(&self, level: &mut Level, shapes: &[Shape]) {
        let mut model = Model::default();
        let mut solids = Vec::new();
        for part in shapes.iter().flat_map(Shape::parts) {
            match part {
                shapes::Part::Solid { planes, material } => {
                    let (contents, kind) = behaviour(material);
                    let solid = skin::Solid::new(planes, self.material(level, material), kind);
                    model.brushes.push(brush(&solid, contents));
                    model.bounds = model.bounds.union(solid.bounds);
                    solids.push(solid);
                }
                shapes::Part::Ground { rows, material } => {
                    model.bounds = model.bounds.union(Aabb::around(rows.iter().flatten().copied()));
                    model.faces.push(skin::ground(&rows, self.material(level, material)));
                }
            }
        }
        model.faces.extend(skin::faces(&solids));
        level.models.push(model);
    }

    fn material(&self, level: &mut Level, name: &str) -> usize {
        level.materials.iter().position(|material| material.name == name).unwrap_or_else(|| {
            let srgb = self.materials.get(name).copied().unwrap_or([160; 3]);
            let reflectivity = Vec3::from_array(srgb.map(|channel| (f32::from(channel) / 255.0).powf(2.2)));
            level.materials.push(Texture { name: name.into(), reflectivity, size: Vec2::ONE });
            level.materials.len() - 1
        })
    }
}

fn brush(solid: &skin::Solid, contents: Contents) -> Brush {
    let flags = match solid.kind {
        FaceKind::Sky => SurfaceFlags::SKY,
        FaceKind::Tool => SurfaceFlags::NO_DRAW,
        _ => SurfaceFlags::empty(),
    };
    let side = |plane, bevel| Side { plane, texture: Some(solid.material), flags, bevel };
    let bevels = crate::convex::bevels(&solid.planes, &solid.polygons).into_iter().map(|plane| side(plane, true));
    Brush { contents, sides: solid.planes.iter().map(|&plane| side(plane, false)).chain(bevels).collect() }
}
