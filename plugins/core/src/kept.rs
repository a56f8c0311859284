//! Scenes that the user leaves without saving.

use crate::{CurrentMap, Notices, Track, Tracks, scenario::Scenario};
use bevy::prelude::*;
use std::path::{Path, PathBuf};

/// For each map. The newer half are kept whatever they hold.
const MOST: usize = 10;

/// Where they are kept. Without this resource they are not.
#[derive(Resource, Debug, Clone)]
pub struct KeptScenes(pub PathBuf);

/// A restart cannot be undone, so what it wipes out is kept first.
pub fn keep_and_restart(world: &mut World, track: &dyn Track) {
    if track.tick(world) > 0 && track.has_commands(world) && keep_scene(world) {
        world.resource_mut::<Notices>().say("The old scene is under File > Scenes left unsaved");
    }
    track.restart(world);
}

/// Keeps the open scene under its map's name, if the user has done anything in it. Returns whether it did.
pub fn keep_scene(world: &mut World) -> bool {
    let Some(KeptScenes(folder)) = world.get_resource().filter(|_| Tracks::hold_commands(world)) else { return false };
    let name =
        world.resource::<CurrentMap>().name.replace(|symbol: char| !symbol.is_alphanumeric() && symbol != '-', "_");
    let name = if name.is_empty() { "no map".into() } else { name };
    let made = std::fs::create_dir_all(folder)
        .map_err(|error| format!("cannot keep the scene in {}: {error}", folder.display()));
    if let Err(problem) = made.and_then(|()| Scenario::capture(world).write(&make_room(folder, &name))) {
        error!("{problem}");
        world.resource_mut::<Notices>().error(problem);
        return false;
    }
    true
}

/// Returns the place for the newest. The smallest of the older ones goes, so that trifles never push out long work.
fn make_room(folder: &Path, name: &str) -> PathBuf {
    let file = |age| folder.join(if age == 0 { format!("{name}.ron") } else { format!("{name} ({age} before).ron") });
    let size = |&age: &usize| file(age).metadata().map_or(0, |own| own.len());
    let given_up = (MOST / 2..MOST).rev().min_by_key(size).unwrap_or(MOST);
    (0..given_up).rev().for_each(|age| _ = std::fs::rename(file(age), file(age + 1)));
    file(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trifles_never_push_out_long_work() {
        let folder = tempfile::tempdir().unwrap();
        let scenes = std::iter::once("a long walk".into()).chain((10..40).map(|number| number.to_string()));
        scenes.for_each(|scene: String| std::fs::write(make_room(folder.path(), "map"), scene).unwrap());
        let read = |entry: std::io::Result<std::fs::DirEntry>| std::fs::read_to_string(entry.unwrap().path()).unwrap();
        let mut kept: Vec<_> = folder.path().read_dir().unwrap().map(read).collect();
        kept.sort();
        assert_eq!(kept, ["31", "32", "33", "34", "35", "36", "37", "38", "39", "a long walk"]);
    }
}
