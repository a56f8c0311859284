//! What the game's files add to a level: each material's surface and each model's shape.

use crate::{Aabb, Contents, Entity, Level, Surface, SurfaceId, SurfaceTable, solidity};
use mapscope_formats::{
    bsp::PropSolidity,
    content_path,
    keyvalues::{Block, Value},
    mdl::MdlHeader,
    phy::{Phy, Piece},
    text,
};
use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet};

/// One ordered lookup over all game content.
pub trait Files: Sync {
    /// `path` is a [`content_path`].
    fn read_exact_path(&self, path: &str) -> Option<Vec<u8>>;

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        self.read_exact_path(&content_path(path)?)
    }

    fn read_keyvalues(&self, path: &str) -> Option<Block> {
        Block::parse(&text(&self.read(path)?)).ok()
    }
}

pub struct NoFiles;

impl Files for NoFiles {
    fn read_exact_path(&self, _: &str) -> Option<Vec<u8>> {
        None
    }
}

#[derive(Debug, Clone)]
pub struct ModelShape {
    pub hull: Aabb,
    pub contents: Contents,
    pub surface: SurfaceId,
    /// Empty for a model without a `.phy`.
    pub pieces: Vec<Piece>,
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
            shapes.insert(name, ModelShape { hull, contents: header.contents, surface: id, pieces });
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

/// The top-level keys of a material, with `patch` materials resolved.
#[derive(Debug, Clone, Default)]
pub struct MaterialKeys(BTreeMap<String, String>);

impl MaterialKeys {
    /// By the name that a map uses.
    pub fn load(files: &dyn Files, name: &str) -> Option<Self> {
        let read = |name: &str| Self::read(files, &format!("materials/{name}.vmt"), 0);
        read(name).or_else(|| read(&original_name(name)))
    }

    pub fn get(&self, lower_case_key: &str) -> Option<&str> {
        self.0.get(lower_case_key).map(String::as_str)
    }

    fn read(files: &dyn Files, path: &str, depth: usize) -> Option<Self> {
        const MAX_PATCH_DEPTH: usize = 10;
        let file = files.read_keyvalues(path).filter(|_| depth <= MAX_PATCH_DEPTH)?;
        let (shader, body) = file.children().next()?;
        let pairs = |block: &Block| -> Vec<_> {
            let text = |(key, value): &(String, Value)| match value {
                Value::Text(text) => Some((key.to_lowercase(), text.clone())),
                Value::Block(_) => None,
            };
            block.0.iter().filter_map(text).collect()
        };
        if !shader.eq_ignore_ascii_case("patch") {
            return Some(Self(pairs(body).into_iter().collect()));
        }
        let inserted: BTreeMap<_, _> = body.blocks("insert").flat_map(pairs).collect();
        let included = Self::read(files, body.text("include")?, depth + 1);
        let Self(mut keys) = included.or_else(|| inserted.contains_key("$surfaceprop").then(Self::default))?;
        keys.extend(inserted);
        for (key, value) in body.blocks("replace").flat_map(pairs) {
            keys.entry(key).and_modify(|own| *own = value);
        }
        Some(Self(keys))
    }
}

/// Undoes the compiler's renaming of materials for cubemaps, water and blends.
fn original_name(name: &str) -> String {
    let name = content_path(name).unwrap_or_default();
    let Some((_map, mut rest)) = name.strip_prefix("maps/").and_then(|rest| rest.split_once('/')) else { return name };
    fn without_number(text: &str) -> Option<&str> {
        text.rsplit_once('_').filter(|(_, number)| number.parse::<i32>().is_ok()).map(|(before, _)| before)
    }
    let without_depth = |text| without_number(text)?.strip_suffix("_depth");
    rest = without_depth(rest).unwrap_or(rest);
    rest = (0..3).try_fold(rest, |text, _| without_number(text)).unwrap_or(rest);
    rest = without_depth(rest).unwrap_or(rest);
    original_name(rest.strip_suffix("_wvt_patch").unwrap_or(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Files for BTreeMap<&str, &str> {
        fn read_exact_path(&self, path: &str) -> Option<Vec<u8>> {
            self.get(path).map(|text| text.as_bytes().to_vec())
        }
    }

    #[test]
    fn compiler_names_lead_back_to_the_original() {
        for name in
            ["maps/m/Wood/Plank_01_-512_64_0", "maps/m/wood/plank_01_wvt_patch", "maps/m/wood/plank_01_depth_40"]
        {
            assert_eq!(original_name(name), "wood/plank_01");
        }
    }

    #[test]
    fn patches_insert_replace_and_cannot_loop() {
        let files = BTreeMap::from([
            ("materials/base.vmt", r#"Lit { $SurfaceProp dirt }"#),
            (
                "materials/a.vmt",
                r#"patch { include Materials\Base.vmt replace { $surfaceprop tile $b 1 } insert { $c 2 } }"#,
            ),
            ("materials/loop.vmt", r#"patch { include materials/loop.vmt }"#),
        ]);
        let keys = MaterialKeys::load(&files, "A").unwrap();
        assert_eq!(["$surfaceprop", "$b", "$c"].map(|key| keys.get(key)), [Some("tile"), None, Some("2")]);
        assert!(MaterialKeys::load(&files, "loop").is_none());
    }
}
