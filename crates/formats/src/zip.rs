//! ZIP archives, a map's pakfile among them.

use crate::{Result, compress::read_limited, content_path, error::damaged};
use std::{collections::BTreeMap, io::Cursor, sync::Arc};

#[derive(Debug, Clone)]
pub struct Zip {
    archive: ::zip::ZipArchive<Cursor<Arc<[u8]>>>,
    index: BTreeMap<String, usize>,
}

impl Zip {
    pub fn parse(bytes: Arc<[u8]>) -> Result<Self> {
        let archive = ::zip::ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
        let files = archive.file_names().enumerate().filter(|(_, name)| !name.ends_with(['/', '\\']));
        let index = files.filter_map(|(position, name)| Some((content_path(name)?, position))).collect();
        Ok(Self { archive, index })
    }

    /// Every file's [`content_path`], sorted.
    pub fn paths(&self) -> impl ExactSizeIterator<Item = &str> {
        self.index.keys().map(String::as_str)
    }

    /// `None` when there is no such [`content_path`].
    pub fn read(&self, path: &str) -> Option<Result<Vec<u8>>> {
        let position = *self.index.get(path)?;
        // A clone shares the directory and the bytes, and lets threads read side by side.
        let mut archive = self.archive.clone();
        Some(archive.by_index(position).map_err(damaged).and_then(read_limited))
    }
}
