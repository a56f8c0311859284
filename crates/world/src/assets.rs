//! What the game's files add to a level: each material's surface and each model's shape.

use crate::{
    Aabb, Contents, Entity, Files, Level, MaterialKeys, Plane, Surface, SurfaceId, SurfaceTable, convex,
    materials::original_name, solidity,
};
use mapscope_formats::{
    bsp::PropSolidity,
    content_path,
    mdl::MdlHeader,
    phy::{Phy, Piece},
};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::OnceLock,
};

#[derive(Debug, Clone)]
pub struct ModelShape {
    pub hull: Aabb,
    pub contents: Contents,
    pub surface: SurfaceId,
    /// Empty for a model without a `.phy`.
    pub pieces: Vec<Piece>,
    planes: OnceLock<Vec<Vec<Plane>>>,
}

impl ModelShape {
    /// Those of each piece, worked out once for all the model's copies.
    pub(crate) fn planes(&self) -> &[Vec<Plane>] {
        self.planes.get_or_init(|| self.pieces.iter().map(|piece| convex::planes_of_triangles(piece)).collect())
    }
}

#[derive(Debug, Clone, Default)]
pub struct Assets {
    /// The default, then two for each material, then one for each model.
    pub surfaces: Vec<Surface>,
    shapes: BTreeMap<String, ModelShape>,
    /// Drawn or solid materials whose `.vmt` was not found.
    pub missing_materials: usize,
    /// Solid static props whose model was not found or not wanted, and which therefore do not collide.
    pub missing_props: usize,
}

impl Assets {
    /// With `props` off no model is read, so none collides.
    pub fn load(level: &Level, entities: &[Entity], files: &dyn Files, props: bool) -> Self {
        let table = scripted_table(files).unwrap_or_else(SurfaceTable::stock);
        let surface = |source: &str, property: &str, guessed| Surface {
            source: source.to_lowercase(),
            property: property.to_lowercase(),
            elasticity: table.elasticity(property),
            guessed,
        };
        let layers = |name: &str| match MaterialKeys::load(files, name) {
            Some(keys) => {
                let first = keys.get("$surfaceprop").unwrap_or("default");
                [first, keys.get("$surfaceprop2").unwrap_or(first)].map(|property| surface(name, property, false))
            }
            None => [0; 2].map(|_| surface(name, SurfaceTable::guess_property(&original_name(name)), true)),
        };
        let mut surfaces = vec![surface("", "default", false)];
        surfaces.par_extend(level.materials.par_iter().flat_map_iter(|material| layers(&material.name)));
        let missing_materials =
            surfaces.iter().filter(|own| own.guessed && !own.source.starts_with("tools/")).count() / 2;

        let entity_models = entities.iter().filter_map(solidity::solid_model).map(|(model, _)| model);
        let names = level.props.iter().map(|prop| prop.model.as_str()).chain(entity_models).filter(|_| props);
        let names: BTreeSet<_> = names.filter_map(content_path).collect();
        let models: Vec<_> = names.into_par_iter().filter_map(|name| Some((read_model(files, &name)?, name))).collect();
        let mut shapes = BTreeMap::new();
        for ((header, pieces), name) in models {
            let id = SurfaceId(surfaces.len() as u32);
            surfaces.push(surface(&name, &header.surface, false));
            let hull = Aabb::new(header.hull_min, header.hull_max);
            shapes.insert(
                name,
                ModelShape { hull, contents: header.contents, surface: id, pieces, planes: OnceLock::new() },
            );
        }
        let mut assets = Self { surfaces, shapes, missing_materials, missing_props: 0 };
        let solid = level.props.iter().filter(|prop| prop.solidity != PropSolidity::None);
        assets.missing_props = solid.filter(|prop| assets.shape(&prop.model).is_none()).count();
        assets
    }

    pub fn shape(&self, model: &str) -> Option<&ModelShape> {
        self.shapes.get(&content_path(model)?)
    }

    pub fn surface(&self, id: SurfaceId) -> &Surface {
        &self.surfaces[id.0 as usize]
    }

    /// The surface of a level's material, or of the second material in a blend.
    pub fn material_surface(material: Option<usize>, second: bool) -> SurfaceId {
        SurfaceId(material.map_or(0, |material| 1 + 2 * material as u32 + u32::from(second)))
    }
}

fn scripted_table(files: &dyn Files) -> Option<SurfaceTable> {
    let manifest = files.read_keyvalues("scripts/surfaceproperties_manifest.txt")?;
    let mut table = SurfaceTable::stock();
    let scripts = manifest.children().flat_map(|(_, list)| list.texts("file"));
    scripts.filter_map(|path| files.read_keyvalues(path)).for_each(|script| table.add_script(&script));
    Some(table)
}

fn read_model(files: &dyn Files, path: &str) -> Option<(MdlHeader, Vec<Piece>)> {
    let header = MdlHeader::parse(&files.read(path)?).ok()?;
    // With a damaged hull the model counts as missing, which reports say, rather than as not solid.
    let phy =
        files.read(&format!("{}.phy", path.strip_suffix(".mdl")?)).map(|bytes| Phy::parse(&bytes)).transpose().ok()?;
    // Further solids belong to bones, and a prop collides by the first alone.
    Some((header, phy.and_then(|phy| phy.solids.into_iter().next()).unwrap_or_default()))
}
