//! A server's Stripper folder.

use crate::{OpenError, content::find_under, read_file};
use mapscope_formats::{
    stripper::{Changes, Stripper},
    text,
};
use mapscope_world::Entity;
use std::path::{Path, PathBuf};

/// Applies `global_filters.cfg`, then the file of each underscore-delimited prefix of the map's name.
pub(crate) fn strip(
    folder: &Path,
    map: &str,
    entities: &mut Vec<Entity>,
    warnings: &mut Vec<String>,
) -> Result<Vec<(PathBuf, Changes)>, OpenError> {
    if !folder.is_dir() {
        return Err(OpenError::new(folder.display(), "it is not a folder; name the one that holds global_filters.cfg"));
    }
    let prefixes = map.match_indices('_').map(|(end, _)| &map[..end]).chain([map]);
    let own = |prefix| {
        find_under(folder, &format!("maps/{prefix}.cfg")).or_else(|| find_under(folder, &format!("{prefix}.cfg")))
    };
    let mut applied = Vec::new();
    for path in find_under(folder, "global_filters.cfg").into_iter().chain(prefixes.filter_map(own)) {
        let changes = Stripper::parse(&text(&read_file(&path)?)).and_then(|stripper| stripper.apply(entities));
        applied.push((path.clone(), changes.map_err(|error| OpenError::new(path.display(), error))?));
    }
    if applied.is_empty() {
        warnings.push(format!("{} has no global_filters.cfg and no file for {map}", folder.display()));
    }
    Ok(applied)
}
