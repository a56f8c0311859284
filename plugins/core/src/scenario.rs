//! A scene as one small RON file: the map's whereabouts, the view, the seed and what the user did.

use crate::{
    CurrentMap, Layers, MapOpened, Notices, Overrides, Playback, SceneSeed, Timeline, Tracks, Viewpoint,
    map::load_then, set_map,
};
use bevy::prelude::*;
use mapscope_map::{GameFolder, Map, MapSource, OpenError, OpenOptions, Seed, find_under, has_extension, read_file};
use ron::value::RawValue;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

pub const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Scenario {
    version: u32,
    pub map: MapSource,
    pub options: OpenOptions,
    pub seed: Seed,
    view: Option<Viewpoint>,
    tool: String,
    all_tools: bool,
    layers: BTreeMap<String, BTreeMap<String, bool>>,
    /// Each subsystem's tick and commands.
    tracks: BTreeMap<String, Box<RawValue>>,
}

pub fn is_scenario(path: &Path) -> bool {
    // A scene without a map may have been kept with nothing before the dot.
    has_extension(path, &["ron"]) || path.file_name().is_some_and(|name| name == ".ron")
}

impl Scenario {
    pub fn capture(world: &World) -> Self {
        let (map, layers) = (world.resource::<CurrentMap>(), world.resource::<Layers>());
        Self {
            version: VERSION,
            map: map.source.clone(),
            options: map.options.clone(),
            seed: world.resource::<SceneSeed>().0,
            view: Some(*world.resource::<Viewpoint>()),
            tool: layers.tool.into(),
            all_tools: layers.all_tools,
            layers: layers.chosen.clone(),
            tracks: Tracks::all(world)
                .into_iter()
                .filter_map(|track| Some((track.name().into(), track.save(world)?)))
                .collect(),
        }
    }

    /// Its map, unless there are `files` to stand in for that.
    pub fn source(&self, files: Vec<PathBuf>) -> Result<MapSource, String> {
        match &self.map {
            _ if !files.is_empty() => Ok(MapSource::Files(files)),
            MapSource::Files(own) if let Some(absent) = own.iter().find(|path| !path.exists()) => {
                Err(format!("it needs {}; put that file beside it, or open the two together", absent.display()))
            }
            source => Ok(source.clone()),
        }
    }

    pub fn has_track(&self, name: &str) -> bool {
        self.tracks.contains_key(name)
    }

    /// A map that is not where the scenario says is looked for beside the scenario, which is how one gets sent.
    pub fn read(path: &Path) -> Result<Self, OpenError> {
        #[derive(Deserialize)]
        #[serde(rename = "Scenario")]
        struct Head {
            version: u32,
        }
        let bytes = read_file(path)?;
        let text = mapscope_formats::unix_text(&bytes);
        if text.trim().is_empty() {
            return Err(OpenError::new(path.display(), "it is empty; save the scenario again"));
        }
        let unreadable = |error: ron::error::SpannedError| {
            let advice = match error.code {
                ron::Error::InvalidEscape(_) => "write / for each \\ in a path",
                _ => "correct it, or save the scenario again",
            };
            OpenError::new(path.display(), format!("line {}: {}; {advice}", error.span.start.line, error.code))
        };
        let Head { version } = ron::from_str(&text).map_err(unreadable)?;
        if version != VERSION {
            let problem = format!(
                "it is a version {version} scenario and this Mapscope reads version {VERSION}; update Mapscope"
            );
            return Err(OpenError::new(path.display(), problem));
        }
        let mut scenario: Self = ron::from_str(&text).map_err(unreadable)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        for own in scenario.paths() {
            // It may have been saved on Windows, with its separator and in any letter case.
            let written = own.to_string_lossy().replace('\\', "/");
            let by_name = || find_under(folder, &written).or_else(|| find_under(folder, written.rsplit('/').next()?));
            *own = Some(folder.join(&own))
                .filter(|found| found.exists())
                .or_else(by_name)
                .unwrap_or_else(|| folder.join(&own));
        }
        // A game that is installed elsewhere on this machine can still be found.
        if matches!(&scenario.options.game, GameFolder::At(folder) if !folder.exists()) {
            scenario.options.game = GameFolder::Find;
        }
        Ok(scenario)
    }

    /// Replaces the file in one step, so that a crash leaves the old one whole.
    pub fn write(mut self, path: &Path) -> Result<(), String> {
        let mut write = || {
            let path = std::path::absolute(path)?;
            let folder = path.parent().unwrap_or(&path);
            for own in self.paths() {
                let whole = std::path::absolute(&own)?;
                *own = whole.strip_prefix(folder).map_or_else(|_| whole.clone(), Path::to_path_buf);
            }
            let text = ron::ser::to_string_pretty(&self, ron::ser::PrettyConfig::new().depth_limit(2))
                .map_err(std::io::Error::other)?;
            let mut file = tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
            writeln!(file, "{text}")?;
            file.as_file().sync_all()?;
            std::io::Result::Ok(_ = file.persist(&path)?)
        };
        write()
            .map_err(|error| format!("cannot save {}: {error}; choose a folder that you can write to", path.display()))
    }

    /// Sets the scene up on `map`, paused at its saved tick. On an error nothing has changed.
    pub fn restore(&self, world: &mut World, map: Map) -> Result<(), String> {
        let saved = Tracks::all(world).into_iter().filter_map(|track| Some((track, self.tracks.get(track.name())?)));
        let checked = saved.map(|(track, saved)| {
            track
                .load(saved)
                .map_err(|problem| format!("its {} part is damaged ({problem}); save the scenario again", track.name()))
        });
        let loads = checked.collect::<Result<Vec<_>, _>>()?;
        if self.view.is_some_and(|view| !mapscope_formats::is_sane(view.eye()) || view.distance <= 0.0) {
            return Err("its camera is not at a position in a map; save the scenario again".into());
        }
        set_map(world, map);
        world.set_seed(self.seed);
        loads.into_iter().for_each(|load| load(world));

        let tool = Tracks::named(world, &self.tool).map(|track| track.name());
        let mut layers = world.resource_mut::<Layers>();
        (layers.tool, layers.all_tools, layers.chosen) =
            (tool.unwrap_or(layers.tool), self.all_tools, self.layers.clone());
        world.resource_mut::<Playback>().playing = false;
        world.insert_resource(MapOpened { keeps_view: self.view.is_some() });
        self.view.into_iter().for_each(|view| world.insert_resource(view));
        Ok(())
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let files = if let MapSource::Files(files) = &mut self.map { &mut files[..] } else { &mut [] };
        let game = if let GameFolder::At(folder) = &mut self.options.game { Some(folder) } else { None };
        files.iter_mut().chain(&mut self.options.stripper).chain(game)
    }
}

/// Opens a scenario in the background. `files`, if there are any, stand in for the map that it names.
pub fn open_scenario(world: &mut World, path: &Path, files: Vec<PathBuf>) {
    let name = path.display().to_string();
    let with_source =
        |scenario: Scenario| Ok((scenario.source(files).map_err(|own| OpenError::new(&name, own))?, scenario));
    match Scenario::read(path).and_then(with_source) {
        Ok((source, scenario)) => load_then(world, source, scenario.options.clone(), move |world, map| {
            scenario.restore(world, map).map_err(|problem| OpenError::new(name, problem))
        }),
        Err(error) => {
            world.remove_resource::<Overrides>();
            world.resource_mut::<Notices>().error(error);
        }
    }
}
