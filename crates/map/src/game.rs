//! Finds an installed game and the places where it keeps its content.

use crate::{
    OpenError,
    content::{Store, entries, find_under, has_extension},
    read_file,
};
use mapscope_formats::{
    keyvalues::{Block, Value},
    text,
};
use mapscope_world::Entity;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Game {
    Left4Dead2,
    TeamFortress2,
    CounterStrikeSource,
    GarrysMod,
    HalfLife2,
    Portal2,
}

impl Game {
    pub const ALL: [Self; 6] = [
        Self::Left4Dead2,
        Self::TeamFortress2,
        Self::CounterStrikeSource,
        Self::GarrysMod,
        Self::HalfLife2,
        Self::Portal2,
    ];

    /// The title, the Steam app id and the folder that holds `gameinfo.txt`.
    fn facts(self) -> (&'static str, u32, &'static str) {
        match self {
            Self::Left4Dead2 => ("Left 4 Dead 2", 550, "left4dead2"),
            Self::TeamFortress2 => ("Team Fortress 2", 440, "tf"),
            Self::CounterStrikeSource => ("Counter-Strike: Source", 240, "cstrike"),
            Self::GarrysMod => ("Garry's Mod", 4000, "garrysmod"),
            Self::HalfLife2 => ("Half-Life 2", 220, "hl2"),
            Self::Portal2 => ("Portal 2", 620, "portal2"),
        }
    }

    pub fn title(self) -> &'static str {
        self.facts().0
    }

    /// The game that a map's entities point to.
    pub fn of_entities(entities: &[Entity]) -> Option<Self> {
        let signs: [(Self, &[&str]); 4] = [
            (Self::Left4Dead2, &["info_director", "info_survivor_position"]),
            (Self::TeamFortress2, &["info_player_teamspawn"]),
            (Self::CounterStrikeSource, &["info_player_terrorist", "info_player_counterterrorist"]),
            (Self::Portal2, &["info_coop_spawn", "prop_testchamber_door"]),
        ];
        signs
            .into_iter()
            .find(|(_, classes)| entities.iter().any(|entity| entity.is_any(classes)))
            .map(|(game, _)| game)
    }

    /// Where Steam has it installed.
    pub fn folder(self) -> Option<PathBuf> {
        let (_, app_id, folder) = self.facts();
        let (app, library) = steamlocate::locate().ok()?.find_app(app_id).ok()??;
        Some(library.resolve_app_dir(&app).join(folder)).filter(|folder| is_game_folder(folder))
    }
}

/// The loose maps in a game's search paths.
pub fn maps_in(game_folder: &Path) -> Vec<PathBuf> {
    let folders =
        search_paths(game_folder).unwrap_or_default().into_iter().filter_map(|path| find_under(&path, "maps"));
    let mut maps: Vec<_> =
        folders.flat_map(|folder| entries(&folder)).filter(|path| has_extension(path, &["bsp"])).collect();
    maps.sort_by_key(|path| path.file_name().map(|name| name.to_ascii_lowercase()));
    maps
}

fn is_game_folder(folder: &Path) -> bool {
    find_under(folder, "gameinfo.txt").is_some()
}

/// The game whose `maps` folder, or whose downloads, a file is in.
pub(crate) fn folder_around(file: &Path) -> Option<PathBuf> {
    std::path::absolute(file)
        .ok()?
        .ancestors()
        .skip(1)
        .take(4)
        .find(|folder| is_game_folder(folder))
        .map(Path::to_path_buf)
}

/// The stores of a game, in its own order. `folder` holds `gameinfo.txt`, is the install above that, or is loose content.
pub(crate) fn stores(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<(String, Store)>, OpenError> {
    if !folder.is_dir() {
        return Err(OpenError::new(folder.display(), "it is not a folder; name the one that holds gameinfo.txt"));
    }
    let inner = Game::ALL.into_iter().filter_map(|game| find_under(folder, game.facts().2));
    let game_folder = std::iter::once(folder.to_path_buf()).chain(inner).find(|folder| is_game_folder(folder));
    let mut stores = Vec::new();
    for path in game_folder.map_or_else(|| Ok(vec![folder.into()]), |folder| search_paths(&folder))? {
        let package = if path.is_dir() { find_under(&path, "pak01_dir.vpk") } else { Some(path.clone()) };
        match package.map(|package| Ok::<_, OpenError>((package.display().to_string(), Store::vpk_file(&package)?))) {
            Some(Ok(store)) => stores.push(store),
            Some(Err(error)) => warnings.push(error.to_string()),
            None => {}
        }
        stores.extend(path.is_dir().then(|| (path.display().to_string(), Store::Folder(path))));
    }
    Ok(stores)
}

/// The folders and packages that `gameinfo.txt` lists and that exist.
fn search_paths(game_folder: &Path) -> Result<Vec<PathBuf>, OpenError> {
    let game_folder = std::path::absolute(game_folder).map_err(|error| OpenError::io(game_folder, &error))?;
    let file = find_under(&game_folder, "gameinfo.txt").unwrap_or_else(|| game_folder.join("gameinfo.txt"));
    let info = Block::parse(&text(&read_file(&file)?)).map_err(|error| OpenError::new(file.display(), error))?;
    let lists =
        info.children().flat_map(|(_, root)| root.blocks("FileSystem")).flat_map(|own| own.blocks("SearchPaths"));
    let mut paths = Vec::new();
    for (key, value) in lists.flat_map(|list| &list.0) {
        let (Value::Text(value), true) = (value, key.split('+').any(|id| id.eq_ignore_ascii_case("game"))) else {
            continue;
        };
        let value = value.to_lowercase().replace('\\', "/").replace("|all_source_engine_paths|", "");
        let (root, relative) = match value.strip_prefix("|gameinfo_path|") {
            Some(rest) => (game_folder.as_path(), rest),
            None => (game_folder.parent().unwrap_or(&game_folder), value.as_str()),
        };
        let found = match relative.strip_suffix('*') {
            Some(folder) => find_under(root, folder).map(|folder| entries(&folder)).unwrap_or_default(),
            None => Vec::from_iter(
                find_under(root, relative).or_else(|| find_under(root, &relative.replace(".vpk", "_dir.vpk"))),
            ),
        };
        let is_part = |path: &Path| crate::content::directory_of_part(&path.to_string_lossy()).is_some();
        for path in found.into_iter().filter(|path| path.is_dir() || (has_extension(path, &["vpk"]) && !is_part(path)))
        {
            let path: PathBuf = path.components().collect();
            paths.extend((!paths.contains(&path)).then_some(path));
        }
    }
    Ok(paths)
}
