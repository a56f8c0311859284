//! Puts any bytes through each reader, and on through what is built from them.
//!
//! The tests here and the targets in `fuzz/` run the same trials. A trial may refuse its bytes, and must never panic.

mod archives;
mod captures;
mod geometry;
pub mod mutation;
mod play;
mod texts;

use std::path::PathBuf;

/// The error is the refusal that a user would be shown.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

pub struct Trial {
    pub name: &'static str,
    pub run: fn(&[u8]) -> Outcome,
    /// Files that it accepts, to start from.
    pub samples: fn() -> Vec<Vec<u8>>,
}

impl Trial {
    pub fn all() -> impl Iterator<Item = &'static Self> {
        [geometry::TRIALS, archives::TRIALS, texts::TRIALS, captures::TRIALS].into_iter().flatten()
    }

    pub fn named(name: &str) -> &'static Self {
        Self::all().find(|trial| trial.name == name).unwrap_or_else(|| panic!("there is no trial called {name}"))
    }
}

/// Separates the files of a trial that reads several.
const NEXT_FILE: &[u8] = b"<next file>";

fn joined(files: &[&[u8]]) -> Vec<u8> {
    files.join(NEXT_FILE)
}

fn split<const COUNT: usize>(mut bytes: &[u8]) -> [&[u8]; COUNT] {
    std::array::from_fn(|_| {
        let (file, rest) =
            bytes.split_at(bytes.windows(NEXT_FILE.len()).position(|own| own == NEXT_FILE).unwrap_or(bytes.len()));
        bytes = rest.get(NEXT_FILE.len()..).unwrap_or_default();
        file
    })
}

fn texts(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

/// A scratch folder, for the readers that take a path.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, bytes) in files {
            std::fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path(name), bytes).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}
