//! Opening by dialog or drop, and recent files.

use crate::{registry::Registry, widgets::ask_for};
use bevy::{prelude::*, window::PrimaryWindow};
use mapscope_core::{
    CurrentMap, FrameSystems, KeptScenes, MapOpened, Notices, is_opening, keep_scene, open_map, reload_map,
    scenario::{self, Scenario},
};
use mapscope_map::{MapSource, OpenOptions};
use std::path::{Path, PathBuf};

const RECENT_FILES: usize = 10;
const MAP_EXTENSIONS: &[&str] = &["bsp", "nav", "bz2", "zip", "7z", "vpk", "lmp", "json", "tri", "glb", "gltf", "ron"];

/// Where recent files and saved scenarios are kept. Without this resource nothing is remembered.
#[derive(Resource, Debug, Clone)]
pub struct UserFolder(pub PathBuf);

impl UserFolder {
    pub(crate) fn scenarios(&self) -> PathBuf {
        self.0.join("scenarios")
    }

    pub(crate) fn kept_scenes(&self) -> PathBuf {
        self.0.join("kept")
    }

    pub(crate) fn recent(&self) -> Vec<PathBuf> {
        std::fs::read_to_string(self.0.join("recent.txt")).unwrap_or_default().lines().map(PathBuf::from).collect()
    }

    fn remember(&self, path: &Path) -> std::io::Result<()> {
        let path = std::path::absolute(path)?;
        let paths = std::iter::once(path.clone()).chain(self.recent().into_iter().filter(|old| *old != path));
        let lines: Vec<_> = paths.take(RECENT_FILES).map(|path| path.display().to_string()).collect();
        std::fs::create_dir_all(&self.0).and_then(|()| std::fs::write(self.0.join("recent.txt"), lines.join("\n")))
    }
}

fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".bz2").rsplit('.').next().unwrap_or_default().into()
}

fn stem(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase().split('.').next().unwrap_or_default().into()
}

/// Opens whatever the user has given: a map's files, a scenario, or files that a tool takes.
pub fn open_paths(world: &mut World, mut paths: Vec<PathBuf>) {
    for (wanted, open) in world.resource::<Registry>().openers.clone() {
        for path in paths.extract_if(.., |path| extension(path) == wanted).collect::<Vec<_>>() {
            world.get_resource_or_init::<Waiting>().0.push((path, open));
        }
    }
    if let Some(found) = paths.iter().position(|path| scenario::is_scenario(path)) {
        let path = paths.remove(found);
        return scenario::open_scenario(world, &path, paths);
    } else if paths.is_empty() {
        return;
    }
    // A nav goes onto the open map, and a map under the nav of its name.
    let map = world.resource::<CurrentMap>();
    let options = map.options.clone();
    let is_addition = |path: &PathBuf| ["nav", "json", "lmp"].contains(&extension(path).as_str());
    if let MapSource::Files(open) = &map.source {
        let adds_to_map = map.report.map_file.is_some() && paths.iter().all(is_addition);
        let completes_nav = map.report.map_file.is_none()
            && paths.iter().any(|path| extension(path) == "bsp" && stem(path) == map.name.to_lowercase());
        if adds_to_map || completes_nav {
            let kept: Vec<_> =
                open.iter().filter(|old| paths.iter().all(|new| extension(new) != extension(old))).cloned().collect();
            return reload_map(world, MapSource::Files([kept, paths].concat()), options);
        }
    }
    // A choice among several maps is for the files that it came with.
    open_map(world, MapSource::Files(paths), OpenOptions { map: None, ..options });
}

pub(crate) fn ask_to_open(world: &mut World) {
    let tools = world.resource::<Registry>().openers.iter().map(|&(extension, _)| extension);
    let extensions: Vec<_> = MAP_EXTENSIONS.iter().copied().chain(tools).collect();
    ask_for(
        world,
        move |dialog| dialog.add_filter("Maps and more", &extensions).add_filter("All files", &["*"]).pick_files(),
        open_paths,
    );
}

pub(crate) fn ask_to_save(world: &mut World) {
    let name = format!("{}.ron", world.resource::<CurrentMap>().name);
    let folder = world
        .get_resource::<UserFolder>()
        .map(UserFolder::scenarios)
        .filter(|own| std::fs::create_dir_all(own).is_ok());
    let ask = |dialog: rfd::FileDialog| {
        let dialog = folder.into_iter().fold(dialog, rfd::FileDialog::set_directory);
        dialog.add_filter("Scenario", &["ron"]).set_file_name(name).save_file().map(|path| vec![path])
    };
    ask_for(world, ask, |world, paths| {
        let path =
            if scenario::is_scenario(&paths[0]) { paths[0].clone() } else { paths[0].with_added_extension("ron") };
        match Scenario::capture(world).write(&path) {
            Ok(()) => world.resource_mut::<Notices>().say(format!("Saved {}", path.display())),
            Err(problem) => world.resource_mut::<Notices>().error(problem),
        }
    });
}

/// Files for tools, which wait until a map that came with them has opened.
#[derive(Resource, Default)]
struct Waiting(Vec<(PathBuf, fn(&mut World, &Path))>);

pub(crate) fn plugin(app: &mut App) {
    if let Some(folder) = app.world().get_resource::<UserFolder>().map(UserFolder::kept_scenes) {
        app.insert_resource(KeptScenes(folder));
    }
    app.add_systems(Update, (take_drops, hand_to_tools).in_set(FrameSystems::Receive))
        .add_systems(Update, note_opened.run_if(resource_changed::<MapOpened>).in_set(FrameSystems::Derive))
        .add_systems(Last, keep_scene.map(drop).run_if(on_message::<AppExit>).after(bevy::window::ExitSystems));
}

fn take_drops(mut drops: MessageReader<FileDragAndDrop>, mut commands: Commands) {
    let dropped = drops.read().filter_map(|drop| match drop {
        FileDragAndDrop::DroppedFile { path_buf, .. } => Some(path_buf.clone()),
        _ => None,
    });
    let paths: Vec<_> = dropped.collect();
    if !paths.is_empty() {
        commands.queue(|world: &mut World| open_paths(world, paths));
    }
}

fn hand_to_tools(world: &mut World) {
    if !is_opening(world) {
        world
            .remove_resource::<Waiting>()
            .unwrap_or_default()
            .0
            .into_iter()
            .for_each(|(path, open)| open(world, &path));
    }
}

fn note_opened(
    map: Res<CurrentMap>,
    folder: Option<Res<UserFolder>>,
    window: Option<Single<&mut Window, With<PrimaryWindow>>>,
) {
    window.into_iter().for_each(|mut window| window.title = format!("{} – Mapscope", map.name));
    if let (MapSource::Files(paths), Some(folder)) = (&map.source, folder)
        && let Some(Err(error)) = paths.first().map(|path| folder.remember(path))
    {
        warn!("cannot note the recent files in {}: {error}", folder.0.display());
    }
}
