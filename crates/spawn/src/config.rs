//! Settings from a server's `.cfg` files.

use crate::{Cvar, Settings};
use mapscope_formats::{
    cfg::{Command, parse_cfg},
    content_path, text,
};
use mapscope_map::{OpenError, find_under, read_file};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

/// Files that run one another could otherwise go on for ever.
const MAX_FILES: usize = 1000;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct CfgReport {
    pub applied: usize,
    /// Cvars and commands that have no bearing on spawns here.
    pub ignored: BTreeSet<String>,
    pub warnings: Vec<String>,
    files_run: usize,
}

impl CfgReport {
    /// Runs a file, and those that it `exec`s. The last value of a cvar wins.
    pub fn run_file(&mut self, path: &Path, settings: &mut Settings) -> Result<(), OpenError> {
        self.run_nested(path, settings, &mut Vec::new())
    }

    fn run_nested(
        &mut self,
        path: &Path,
        settings: &mut Settings,
        running: &mut Vec<PathBuf>,
    ) -> Result<(), OpenError> {
        let bytes = read_file(path)?;
        // Only for telling files apart: on Windows it has a prefix that people do not know, and some drives have none.
        let identity = path.canonicalize().unwrap_or_else(|_| path.into());
        self.files_run += 1;
        if running.contains(&identity) {
            return Err(OpenError::new(path.display(), "its exec lines run in a circle; remove one of them"));
        } else if self.files_run > MAX_FILES {
            let problem = format!("exec lines have run {MAX_FILES} files, which is the limit; remove some");
            return Err(OpenError::new(path.display(), problem));
        } else if text(&bytes).contains('\0') {
            return Err(OpenError::new(path.display(), "it is not a text file; give a server's .cfg"));
        }
        running.push(identity);
        let whole = std::path::absolute(path).map_err(|error| OpenError::io(path, &error))?;
        for (line, command) in parse_cfg(&text(&bytes)) {
            match command {
                Command::Set { name, value } => {
                    self.set(settings, &name, &value)
                        .map_err(|problem| OpenError::new(path.display(), format!("line {line}: {problem}")))?;
                }
                Command::Exec { path: other } => match find_exec(&whole, &other) {
                    Some(found) => self.run_nested(&found, settings, running)?,
                    None => self.warnings.push(format!(
                        "{}, line {line}: exec {other} was skipped, since it was not found",
                        path.display()
                    )),
                },
            }
        }
        running.pop();
        Ok(())
    }

    pub(crate) fn set(&mut self, settings: &mut Settings, name: &str, value: &str) -> Result<(), String> {
        match Cvar::find(name) {
            Some(cvar) => cvar.set(settings, value).map(|()| self.applied += 1),
            None => {
                let name = name.to_lowercase();
                if self.ignored.insert(name.clone())
                    && let Some(meant) = misspelt(&name)
                {
                    self.warnings.push(format!("{name} was ignored; did you mean {meant}?"));
                }
                Ok(())
            }
        }
    }
}

/// The cvar that an unknown name is one slip away from.
fn misspelt(name: &str) -> Option<&'static str> {
    let is_close =
        |known: &&str| known.len().abs_diff(name.len()) <= 1 && strsim::osa_distance(&known.to_lowercase(), name) == 1;
    Cvar::ALL.iter().map(|cvar| cvar.name).find(is_close)
}

/// Looks under the `cfg` folder, then beside the file, where copies taken from a server tend to lie.
fn find_exec(from: &Path, wanted: &str) -> Option<PathBuf> {
    let mut wanted = content_path(wanted)?;
    if !wanted.ends_with(".cfg") {
        wanted += ".cfg";
    }
    let cfg_folder =
        from.ancestors().find(|folder| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("cfg")));
    let in_folders = cfg_folder.into_iter().chain(from.parent()).find_map(|folder| find_under(folder, &wanted));
    in_folders.or_else(|| find_under(from.parent()?, wanted.rsplit('/').next()?).filter(|found| found != from))
}
