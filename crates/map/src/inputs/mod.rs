//! Looks through what the user named, folders and archives included, for the files that make a map.

mod gather;

pub(crate) use gather::Inputs;

use crate::{
    OpenError,
    content::{Store, directory_of_part, find_beside},
    read_file,
};
use mapscope_formats::{FileKind, compress::bunzip2};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

const MAX_ARCHIVE_DEPTH: usize = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Bsp,
    Mesh,
    Scene,
    Nav,
    Export,
    Patch,
    Archive,
}

#[derive(Debug, Clone)]
enum Place {
    Disk(PathBuf),
    Member(Arc<Store>, String),
}

/// A file that has been found but not yet read.
#[derive(Debug, Clone)]
pub(crate) struct Input {
    /// For messages: the path, through any archives.
    pub label: String,
    /// The name without its extensions.
    pub stem: String,
    pub role: Role,
    /// The user named this very file.
    pub named: bool,
    place: Place,
}

/// A file name's stem, and what its extension says that it is.
fn split_name(name: &str) -> (&str, Option<Role>) {
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let role = match extension.to_ascii_lowercase().as_str() {
        "bz2" => return split_name(stem),
        "bsp" => Role::Bsp,
        "tri" => Role::Mesh,
        "gltf" | "glb" => Role::Scene,
        "nav" => Role::Nav,
        "json" => Role::Export,
        "lmp" => Role::Patch,
        "zip" | "7z" | "vpk" => Role::Archive,
        _ => return (stem, None),
    };
    (stem, Some(role))
}

impl Input {
    fn new(label: String, name: &str, place: Place) -> Option<Self> {
        let (stem, role) = split_name(name);
        // macOS leaves a `._name` beside each file that it archives.
        let role = role.filter(|_| !name.starts_with("._"))?;
        Some(Self { label, stem: stem.into(), role, named: false, place })
    }

    fn on_disk(path: &Path) -> Option<Self> {
        Self::new(path.display().to_string(), &path.file_name()?.to_string_lossy(), Place::Disk(path.into()))
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.place {
            Place::Disk(path) => Some(path),
            Place::Member(..) => None,
        }
    }

    pub fn is_called(&self, stem: &str) -> bool {
        self.stem.to_lowercase() == stem.to_lowercase()
    }

    pub fn error(&self, problem: impl ToString) -> OpenError {
        OpenError::new(&self.label, problem)
    }

    /// A file in the same folder on disk, or its `.bz2`.
    pub fn beside(&self, name: &str) -> Option<Self> {
        let path = self.path()?;
        Self::on_disk(&find_beside(path, name).or_else(|| find_beside(path, &format!("{name}.bz2")))?)
    }

    /// A file that this one refers to, in its own folder or archive.
    pub fn read_sibling(&self, name: &str) -> Result<Vec<u8>, String> {
        let absent = || format!("it needs {name}; put that file beside it");
        match &self.place {
            Place::Disk(path) => read_file(&find_beside(path, name).ok_or_else(absent)?).map_err(|own| own.to_string()),
            Place::Member(store, path) => {
                let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
                store.read(&format!("{folder}{}", name.to_lowercase())).ok_or_else(absent)?
            }
        }
    }

    /// The bytes, out of any bzip2 wrapping.
    pub fn read(&self) -> Result<Vec<u8>, OpenError> {
        let mut bytes = match &self.place {
            Place::Disk(path) => read_file(path)?,
            Place::Member(store, path) => {
                store.read(path).unwrap_or(Ok(Vec::new())).map_err(|problem| self.error(problem))?
            }
        };
        for _ in 0..MAX_ARCHIVE_DEPTH {
            match FileKind::of(&bytes) {
                FileKind::Bzip2 => bytes = bunzip2(&bytes).map_err(|error| self.error(error))?,
                kind => return refusal(kind, &bytes).map_or(Ok(bytes), |problem| Err(self.error(problem))),
            }
        }
        Err(self.too_deep())
    }

    fn is_numbered_part(&self) -> bool {
        let name = match &self.place {
            Place::Disk(path) => path.to_string_lossy(),
            Place::Member(_, path) => path.into(),
        };
        directory_of_part(&name).is_some()
    }

    fn too_deep(&self) -> OpenError {
        self.error(format!("archives are nested more than {MAX_ARCHIVE_DEPTH} deep; unpack it first"))
    }
}

/// Names what a file really is, if that is something Mapscope does not open as a map.
fn refusal(kind: FileKind, bytes: &[u8]) -> Option<&'static str> {
    Some(match kind {
        _ if bytes.is_empty() => "it is empty; download or copy it again",
        FileKind::Rar => "it is a RAR archive; unpack it with 7-Zip or WinRAR and open what is inside",
        FileKind::ConsoleBsp => "it is a map for a console; open the PC version",
        FileKind::GoldSrcBsp => "it is a GoldSrc map (Half-Life 1, Counter-Strike 1.6); open a Source map",
        FileKind::Source1Demo | FileKind::Source2Demo => {
            "it is a demo, not a map; open the map that it was recorded on"
        }
        _ if bytes.get(..9).is_some_and(|start| start.eq_ignore_ascii_case(b"<!doctype"))
            || bytes.starts_with(b"<html") =>
        {
            "it is a web page, probably an error from the download site; download it again"
        }
        _ => return None,
    })
}
