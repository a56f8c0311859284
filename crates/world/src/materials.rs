//! `.vmt` files.

use crate::Files;
use mapscope_formats::{
    content_path,
    keyvalues::{Block, Value},
};
use std::collections::BTreeMap;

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
pub(crate) fn original_name(name: &str) -> String {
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
