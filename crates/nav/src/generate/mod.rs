//! A nav for a map that has none: walkable floor is sampled outwards from the player spawns and merged into areas.

mod merge;
mod sample;

pub use sample::{CELL, MAX_SAMPLES};

use mapscope_formats::nav::NavFile;
use mapscope_world::World;

pub struct Generated {
    pub nav: NavFile,
    /// False if sampling stopped at [`MAX_SAMPLES`].
    pub complete: bool,
}

pub fn generate(world: &World) -> Generated {
    generate_while(world, &|| true)
}

/// Stops sampling as soon as it is no longer wanted.
pub fn generate_while(world: &World, is_wanted: &dyn Fn() -> bool) -> Generated {
    let floor = sample::Floor::sample(world, is_wanted);
    Generated { nav: merge::areas(&floor), complete: floor.samples.len() < MAX_SAMPLES }
}
