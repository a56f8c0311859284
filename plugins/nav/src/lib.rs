//! The nav, its flow, and the distance field. It knows field sources, not survivors.

mod draw;
mod inspect;

pub use draw::{DISTANCE, FLOW, OWNER, area_mesh, drawing, outline_area};
pub use inspect::{AreaInspector, area_facts};

use bevy::prelude::*;
use mapscope_core::{CurrentMap, FrameSystems};
use mapscope_nav::{Field, FieldSource};

/// Makes an entity a source of the [`NavField`].
#[derive(Component, Debug, Clone, Copy, PartialEq)]
pub struct Source {
    /// The feet.
    pub position: Vec3,
    /// From 1.
    pub owner: u8,
}

/// The way from every area to the nearest [`Source`], uncut. It changes only when a source enters another area.
#[derive(Resource, Default)]
pub struct NavField {
    pub sources: Vec<FieldSource>,
    /// `None` without sources.
    pub field: Option<Field>,
}

pub fn simulation(app: &mut App) {
    app.init_resource::<NavField>().add_systems(Update, follow_sources.in_set(FrameSystems::Derive));
}

fn follow_sources(map: Res<CurrentMap>, sources: Query<&Source>, mut current: ResMut<NavField>) {
    let placed = |source: &Source| Some(FieldSource { area: map.nav.area_at(source.position)?, owner: source.owner });
    let mut sources: Vec<_> = sources.iter().filter_map(placed).collect();
    sources.sort_by_key(|source| source.owner);
    if map.is_changed() || sources != current.sources {
        let field = (!sources.is_empty()).then(|| Field::new(&map.nav, &sources, f32::INFINITY));
        *current = NavField { sources, field };
    }
}
