//! One ordered lookup over the pakfile, add-ons and the installed game.

use crate::{OpenError, read_file};
use mapscope_formats::{
    FormatError,
    vpk::{self, Vpk},
    zip::Zip,
};
use mapscope_world::Files;
use std::{
    collections::BTreeMap,
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    sync::Arc,
};

/// Somewhere that holds files under content paths.
#[derive(Debug)]
pub(crate) enum Store {
    Zip(Zip),
    Unpacked(BTreeMap<String, Vec<u8>>),
    /// Read from disk piece by piece: a game's packages run to gigabytes.
    VpkFile(Vpk, PathBuf),
    /// With the name and bytes of its directory file, and those of its numbered parts that were found.
    VpkInside {
        vpk: Vpk,
        name: String,
        bytes: Vec<u8>,
        parts: BTreeMap<u16, Vec<u8>>,
    },
    Folder(PathBuf),
}

impl Store {
    /// Opens a package by its directory file or by any of its numbered parts.
    pub fn vpk_file(path: &Path) -> Result<Self, OpenError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let directory = directory_of_part(&name).and_then(|name| find_beside(path, &name));
        let path = directory.as_deref().unwrap_or(path);
        let invalid = |error: FormatError| OpenError::new(path.display(), error);
        let length = Vpk::directory_length(&read_range(path, 0, vpk::HEADER_BYTES as u64)?).map_err(invalid)?;
        Ok(Self::VpkFile(Vpk::parse(&read_range(path, 0, length)?).map_err(invalid)?, path.into()))
    }

    /// Empty for a folder, which is only ever asked for one path at a time.
    pub fn paths(&self) -> Vec<&str> {
        match self {
            Self::Zip(zip) => zip.paths().collect(),
            Self::Unpacked(files) => files.keys().map(String::as_str).collect(),
            Self::VpkFile(vpk, _) | Self::VpkInside { vpk, .. } => vpk.entries.keys().map(String::as_str).collect(),
            Self::Folder(_) => Vec::new(),
        }
    }

    pub fn read(&self, path: &str) -> Option<Result<Vec<u8>, String>> {
        let text = |error: FormatError| error.to_string();
        Some(match self {
            Self::Zip(zip) => zip.read(path)?.map_err(text),
            Self::Unpacked(files) => Ok(files.get(path)?.clone()),
            Self::Folder(root) => read_file(&find_under(root, path)?).map_err(|error| error.to_string()),
            Self::VpkFile(vpk, directory) => {
                let entry = vpk.entries.get(path)?;
                let name = directory.file_name()?.to_string_lossy();
                let file = match entry.part.filter(|_| entry.length > 0) {
                    Some(part) => {
                        find_beside(directory, &part_name(&name, part)).ok_or_else(|| missing_part(&name, part))
                    }
                    None => Ok(directory.clone()),
                };
                let stored = file.and_then(|file| {
                    read_range(&file, entry.offset, entry.length.into()).map_err(|error| error.to_string())
                });
                stored.and_then(|stored| entry.assemble(&stored).map_err(text))
            }
            Self::VpkInside { vpk, name, bytes, parts } => {
                let entry = vpk.entries.get(path)?;
                let assemble = |file: &[u8]| {
                    let stored = file.get(entry.offset as usize..).and_then(|rest| rest.get(..entry.length as usize));
                    entry.assemble(stored.unwrap_or_default()).map_err(text)
                };
                match entry.part.filter(|_| entry.length > 0) {
                    None => assemble(bytes),
                    Some(part) => {
                        parts.get(&part).ok_or_else(|| missing_part(name, part)).and_then(|file| assemble(file))
                    }
                }
            }
        })
    }
}

pub(crate) fn part_name(directory: &str, part: u16) -> String {
    format!("{}_{part:03}.vpk", directory.to_lowercase().trim_end_matches(".vpk").trim_end_matches("_dir"))
}

fn missing_part(directory: &str, part: u16) -> String {
    format!("it is stored in {}, which is missing; put that beside the package", part_name(directory, part))
}

/// `name_dir.vpk` for `name_003.vpk`.
pub(crate) fn directory_of_part(name: &str) -> Option<String> {
    let name = name.to_lowercase();
    let (stem, number) = name.strip_suffix(".vpk")?.rsplit_once('_')?;
    (number.len() == 3 && number.bytes().all(|digit| digit.is_ascii_digit())).then(|| format!("{stem}_dir.vpk"))
}

/// Up to `length` bytes; fewer if the file ends first.
pub(crate) fn read_range(path: &Path, offset: u64, length: u64) -> Result<Vec<u8>, OpenError> {
    let mut bytes = Vec::new();
    let mut read = || {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start(offset))?;
        file.take(length).read_to_end(&mut bytes)
    };
    read().map_err(|error| OpenError::io(path, &error))?;
    Ok(bytes)
}

/// A folder's entries in name order; none if it cannot be listed.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut paths: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// A `/`-separated path under `root`, in any letter case: content is authored on Windows.
pub fn find_under(root: &Path, path: &str) -> Option<PathBuf> {
    path.split('/').try_fold(root.to_path_buf(), |folder, name| {
        let same = |path: &PathBuf| {
            path.file_name().is_some_and(|own| own.to_string_lossy().to_lowercase() == name.to_lowercase())
        };
        Some(folder.join(name)).filter(|exact| exact.exists()).or_else(|| entries(&folder).into_iter().find(same))
    })
}

/// In any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

pub(crate) fn find_beside(file: &Path, name: &str) -> Option<PathBuf> {
    find_under(file.parent()?, name)
}

/// The first store that has a path supplies it.
#[derive(Debug, Default)]
pub struct Content {
    pub(crate) stores: Vec<(String, Arc<Store>)>,
}

impl Content {
    /// The files of one package, for tools that only want to look inside.
    pub fn of_vpk(path: &Path) -> Result<Self, OpenError> {
        Ok(Self { stores: vec![(path.display().to_string(), Arc::new(Store::vpk_file(path)?))] })
    }

    pub fn of_folder(path: &Path) -> Self {
        Self { stores: vec![(path.display().to_string(), Arc::new(Store::Folder(path.into())))] }
    }

    /// Every path held in a package or archive.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.stores.iter().flat_map(|(_, store)| store.paths())
    }
}

impl Files for Content {
    fn read_exact_path(&self, path: &str) -> Option<Vec<u8>> {
        self.stores.iter().find_map(|(_, store)| store.read(path)?.ok())
    }
}
