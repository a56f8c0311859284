//! Surface properties: how much each kind of surface bounces.

use mapscope_formats::keyvalues::{Block, Value};
use std::collections::BTreeMap;

/// A place in [`crate::Assets::surfaces`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct SurfaceId(pub u32);

/// What a side, triangle or prop is covered with.
#[derive(Debug, Clone, PartialEq)]
pub struct Surface {
    /// The material or model.
    pub source: String,
    /// Its `$surfaceprop`.
    pub property: String,
    /// As the script gives it, which may be far above 1.
    pub elasticity: f32,
    /// The property was guessed from the name, for lack of the file.
    pub guessed: bool,
}

const DEFAULT_ELASTICITY: f32 = 0.25;

/// The values that Valve's games ship with. Each name is also looked for in the names of missing materials.
const STOCK: &[(f32, &[&str])] = &[
    (1000.0, &["metal_bouncy"]),
    (2.0, &["quicksand"]),
    (0.1, &["solidmetal", "metal_box", "metalvent", "wood", "ice"]),
    (0.2, &["metalpanel", "concrete", "rock", "brick", "gravel", "glass"]),
    (0.01, &["dirt", "grass", "mud", "snow", "plaster", "carpet", "cardboard"]),
    (0.25, &["metalgrate", "chainlink", "metal", "default"]),
    (0.3, &["tile"]),
];

/// Elasticity by surface property.
#[derive(Debug, Clone, Default)]
pub struct SurfaceTable(BTreeMap<String, f32>);

impl SurfaceTable {
    pub fn stock() -> Self {
        let woods = ["box", "crate", "plank", "solid", "furniture", "panel", "lowdensity"];
        let named =
            STOCK.iter().flat_map(|(elasticity, names)| names.iter().map(|name| (name.to_string(), *elasticity)));
        Self(named.chain(woods.map(|kind| (format!("wood_{kind}"), 0.1))).collect())
    }

    /// Adds a `surfaceproperties` script, whose keys apply in order.
    pub fn add_script(&mut self, script: &Block) {
        for (name, entry) in script.children() {
            let mut elasticity = self.elasticity(name);
            for (key, value) in &entry.0 {
                let Value::Text(text) = value else { continue };
                let new = match key.to_ascii_lowercase().as_str() {
                    "base" => self.0.get(&text.to_lowercase()).copied(),
                    "elasticity" => text.trim().parse().ok().filter(|number: &f32| number.is_finite()),
                    _ => None,
                };
                elasticity = new.unwrap_or(elasticity);
            }
            self.0.insert(name.to_lowercase(), elasticity);
        }
    }

    /// An unknown property counts as `default`.
    pub fn elasticity(&self, property: &str) -> f32 {
        self.0.get(&property.to_lowercase()).or(self.0.get("default")).copied().unwrap_or(DEFAULT_ELASTICITY)
    }

    /// The stock property that a material's name suggests. The folder decides if it can, as in `wood/metal_trim`;
    /// otherwise the word that comes first, which in a blend is the first material.
    pub fn guess_property(material: &str) -> &'static str {
        let name = material.to_ascii_lowercase();
        let position = |word: &str| {
            // "ice" is also the end of "office" and "police".
            let starts_word = |at: usize| word != "ice" || !name[..at].ends_with(|before: char| before.is_alphabetic());
            name.match_indices(word).map(|(at, _)| at).find(|&at| starts_word(at))
        };
        let words = STOCK.iter().flat_map(|(_, names)| names.iter().copied());
        let found: Vec<_> = words.filter_map(|word| Some((position(word)?, word))).collect();
        let Some(&(_, first)) = found.iter().min_by_key(|(at, _)| at) else { return "default" };
        // `metal/metalvent01` is a vent, though its folder only says metal.
        found.iter().map(|&(_, word)| word).find(|word| word.contains(first)).unwrap_or(first)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scripts_inherit_and_apply_in_order() {
        let script = r#"default { elasticity 0.3 } Dirt { elasticity 0.01 } mud { base dirt } odd { base nothing }
            late { elasticity 0.5 base dirt } dirt { friction 1 }"#;
        let mut table = SurfaceTable::default();
        table.add_script(&Block::parse(script).unwrap());
        assert_eq!(
            ["MUD", "odd", "late", "dirt", "unknown"].map(|name| table.elasticity(name)),
            [0.01, 0.3, 0.01, 0.01, 0.3]
        );
    }

    #[test]
    fn names_suggest_their_property() {
        let names =
            ["NATURE/BLENDGRASSGRAVEL01", "metal/metalvent01", "wood/metal_trim", "cs_office/wall", "dev/ice_01"];
        assert_eq!(names.map(SurfaceTable::guess_property), ["grass", "metalvent", "wood", "default", "ice"]);
    }
}
