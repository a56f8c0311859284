use crate::categories::Category;
use mapscope_core::{Layer, LayerId, Swatch::Colour};
use mapscope_viewer::theme;

pub const WORLD: LayerId = LayerId("world");
pub const TERRAIN: LayerId = LayerId("displacements");
pub const GLASS: LayerId = LayerId("glass");
pub const PROPS: LayerId = LayerId("props");
pub const SKYBOX: LayerId = LayerId("skybox");
pub const CLIPS: LayerId = LayerId("clips");
pub const TOOLS: LayerId = LayerId("tool brushes");

pub(crate) const PROP_COLOUR: mapscope_core::Rgb = [176, 168, 150];

pub(crate) fn all() -> impl Iterator<Item = Layer> {
    let layer = |id, label, colour, help| Layer::new(id, label, "Geometry", Colour(colour), help);
    let geometry = [
        layer(WORLD, "World", [190, 182, 170], "Brush faces, in each material's own colour under the map's lightmaps"),
        layer(TERRAIN, "Displacements", [126, 148, 96], "Terrain"),
        layer(GLASS, "Glass and water", [140, 190, 210], "Surfaces that can be seen through"),
        layer(PROPS, "Static props", PROP_COLOUR, "A prop whose model was not found is a faint box of a guessed size"),
        layer(SKYBOX, "3D skybox", theme::GREY, "The scenery built in miniature, far from the playable part").off(),
        layer(CLIPS, "Player clips", theme::PINK, "Unseen brushes that stop players and cash").off(),
        layer(TOOLS, "Other tool brushes", theme::YELLOW, "Unseen brushes: nodraw, ladders, NPC clips and the like")
            .off(),
    ];
    geometry.into_iter().chain(Category::ALL.map(Category::layer))
}
