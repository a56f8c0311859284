//! What the command line asks for, over what a map or a scenario says.

use crate::{CurrentMap, MapEditing, Notices, Timeline};
use bevy::prelude::*;
use mapscope_map::{Edit, Map, OpenOptions, Seed};

/// As a resource, these wait for the next map to open.
#[derive(Resource, Debug, Clone, Default)]
pub struct Overrides {
    pub options: OpenOptions,
    pub seed: Option<Seed>,
    pub start: Option<Vec3>,
    pub goal: Option<Vec3>,
}

impl Overrides {
    /// The edits that move the ends of the route, unless one is off the nav.
    pub fn edits(&self, map: &Map) -> Result<Vec<Edit>, String> {
        let start = self.start.map(|point| map.check_on_nav("--start", point).map(Some).map(Edit::Start));
        let goal = self.goal.map(|point| map.check_on_nav("--goal", point).map(Some).map(Edit::Goal));
        start.into_iter().chain(goal).collect()
    }

    /// Gives the open scene the seed and the ends of the route.
    pub fn apply(&self, world: &mut World) {
        self.seed.into_iter().for_each(|seed| world.set_seed(seed));
        match self.edits(world.resource::<CurrentMap>()) {
            Ok(edits) => world.issue_all::<MapEditing>(edits),
            Err(problem) => world.resource_mut::<Notices>().error(problem),
        }
    }
}
