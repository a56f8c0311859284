//! Coverage in the 3D scene.

mod cloud;
mod marks;

use crate::{Angles, Capture, Mapping, SeenVoxel, hud::palette, inspect, state::VoxelIndex};
use bevy::prelude::*;
use mapscope_core::{FrameSystems, Layer, LayerId, Layers, Subsystem, Swatch};
use mapscope_viewer::{Veil, ViewerApp};

const FOG: LayerId = LayerId("coverage.fog");
const BY_ANGLES: LayerId = LayerId("coverage.angles");
const BY_COUNT: LayerId = LayerId("coverage.count");
const FRONTIER: LayerId = LayerId("coverage.frontier");
const TRAIL: LayerId = LayerId("coverage.trail");
pub(crate) const GUIDANCE: LayerId = LayerId("coverage.guidance");
pub(crate) const LARGE_HUD: LayerId = LayerId("coverage.hud");

pub(crate) fn plugin(app: &mut App) {
    let layer = |id, label, swatch, help| Layer::of_tool(Mapping::NAME, id, label, swatch, help);
    let fog = Swatch::Ramp(
        &[palette::FOG, palette::GROUND[0], palette::GROUND[1], palette::GROUND[2]],
        ["unseen".into(), "3 angles".into()],
    );
    let angles =
        Swatch::Keys(cloud::ANGLE_COLOURS.into_iter().zip(["1 angle", "2", "3 or more"].map(String::from)).collect());
    let counts = Swatch::Ramp(cloud::COUNT_COLOURS, ["1 view".into(), format!("{} or more", cloud::MOST_VIEWS)]);
    app.add_layers([
        layer(FOG, "Fog", fog, "Hides the map until it has been seen. It lifts further with each angle."),
        layer(BY_ANGLES, "Seen cells, by angles", angles, "Directions at least 15° apart from which a cell was seen.")
            .one_of("cloud"),
        layer(BY_COUNT, "Seen cells, by views", counts, "The number of keyframes that saw a cell.")
            .one_of("cloud")
            .off(),
        layer(FRONTIER, "Frontier", Swatch::Icon('◆', palette::GREEN), "Seen cells that border on unmapped ones."),
        layer(TRAIL, "Trail", Swatch::Colour(palette::TRAIL), "Where the camera has been."),
        layer(GUIDANCE, "Suggestion", Swatch::Colour(palette::INK), "The way to somewhere that adds to the map."),
        layer(
            LARGE_HUD,
            "Large map",
            Swatch::Colour(palette::GROUND[1]),
            "Shows the top-down map in place of the 3D view.",
        )
        .off(),
    ])
    .add_overlay(marks::paint)
    .add_picker(5, inspect::pick)
    .add_systems(Update, (lift_fog, cloud::rebuild).run_if(may_have_changed).in_set(FrameSystems::Draw));
}

/// Asking every voxel whether it has changed is too much for every frame.
fn may_have_changed(layers: Res<Layers>, index: Res<VoxelIndex>) -> bool {
    layers.is_changed() || index.is_changed()
}

fn lift_fog(
    layers: Res<Layers>,
    capture: Res<Capture>,
    index: Res<VoxelIndex>,
    changed: Query<(&SeenVoxel, &Angles), Changed<Angles>>,
    mut veil: ResMut<Veil>,
    mut generation: Local<u64>,
) {
    if std::mem::replace(&mut *generation, index.generation) != index.generation {
        veil.clear();
    }
    let size = layers.is_shown(FOG).then_some(capture.settings.voxel);
    veil.reborrow().map_unchanged(|veil| &mut veil.voxel_size).set_if_neq(size);
    for (own, angles) in &changed {
        angles.0.iter().enumerate().for_each(|(facing, &angles)| veil.lift(own.voxel.0, facing, angles));
    }
}
