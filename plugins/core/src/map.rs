//! The open map: opening another, and editing it.

use crate::{Jobs, Notices, Overrides, Subsystem, ToolName, Tracks};
use bevy::prelude::*;
use mapscope_map::{Edit, Edits, Map, MapSource, OpenError, OpenOptions};
use std::time::Duration;

const OPENING: &str = "Opening";

/// Changes whenever another map is opened or this one is edited.
#[derive(Resource, Clone, Deref)]
pub struct CurrentMap(pub Map);

/// Changes only when another map is opened.
#[derive(Resource, Debug, Default)]
pub struct MapOpened {
    /// A scenario has placed the camera, so the map need not be framed.
    pub keeps_view: bool,
}

/// Present while the user has yet to pick one of several maps.
#[derive(Resource, Debug, Clone)]
pub struct MapChoice {
    source: MapSource,
    overrides: Overrides,
    pub names: Vec<String>,
}

impl MapChoice {
    pub fn open(self, world: &mut World, name: String) {
        world.insert_resource(self.overrides);
        open_map(world, self.source, OpenOptions { map: Some(name), ..default() });
    }
}

#[derive(Resource, Default)]
struct WantedEdits(Edits);

/// The map's edits, as a subsystem with no clock. An edit holds for the whole scene, so the others replay on it.
pub struct MapEditing;

impl Subsystem for MapEditing {
    const NAME: ToolName = "Map";
    const STEP: Duration = Duration::MAX;
    type Command = Edit;

    fn reset(world: &mut World) {
        world.insert_resource(WantedEdits::default());
    }

    fn apply(world: &mut World, edit: &Edit) {
        world.resource_mut::<WantedEdits>().0.apply(edit);
    }

    fn is_busy(_: &World) -> bool {
        false
    }

    fn settle(world: &mut World) {
        let (map, WantedEdits(edits)) = (world.resource::<CurrentMap>(), world.resource());
        if map.edits != *edits {
            world.insert_resource(CurrentMap(map.with_edits(edits.clone())));
            Tracks::all(world).into_iter().skip(1).for_each(|track| track.replay(world));
        }
    }
}

/// Puts a map in place of the open one, with an empty scene.
pub fn set_map(world: &mut World, map: Map) {
    crate::keep_scene(world);
    world
        .resource_mut::<Notices>()
        .say(format!("Opened {}", if map.name.is_empty() { "a scene with no map" } else { &map.name }));
    world.insert_resource(CurrentMap(map));
    world.insert_resource(MapOpened::default());
    Tracks::all(world).into_iter().for_each(|track| track.clear(world));
}

/// Opens a map in the background. If that fails, the open scene stays as it is.
pub fn open_map(world: &mut World, source: MapSource, options: OpenOptions) {
    load_then(world, source, options, |world, map| {
        set_map(world, map);
        Ok(())
    });
}

/// Opens the same map again from other or newer files, keeping the camera and the scene.
pub fn reload_map(world: &mut World, source: MapSource, options: OpenOptions) {
    load_then(world, source, options, |world, map| {
        world.resource_mut::<Notices>().say(format!("Reloaded {}", map.name));
        world.insert_resource(CurrentMap(map));
        Tracks::all(world).into_iter().for_each(|track| track.replay(world));
        Ok(())
    });
}

/// A map is being read, or the user is being asked which one.
pub fn is_opening(world: &World) -> bool {
    world.resource::<Jobs>().progress_of(OPENING).is_some() || world.contains_resource::<MapChoice>()
}

pub(crate) fn load_then(
    world: &mut World,
    source: MapSource,
    options: OpenOptions,
    then: impl FnOnce(&mut World, Map) -> Result<(), OpenError> + Send + 'static,
) {
    let overrides = world.remove_resource::<Overrides>().unwrap_or_default();
    let options = overrides.options.clone().over(options);
    let work = move |progress: &_| (source.open(&options, progress), source, options);
    world.resource_mut::<Jobs>().start(OPENING, work, move |world, (opened, source, options)| {
        match opened.and_then(|map| then(world, map)) {
            Ok(()) => overrides.apply(world),
            Err(OpenError::SeveralMaps(names)) => {
                world.insert_resource(MapChoice { source, overrides: Overrides { options, ..overrides }, names })
            }
            Err(error) => world.resource_mut::<Notices>().error(error),
        }
    });
}
