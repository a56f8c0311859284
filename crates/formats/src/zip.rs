//! ZIP archives, a map's pakfile among them.

use crate::{
    FormatError, MAX_FILE_BYTES, Result,
    compress::{lzma, read_limited},
    content_path,
    error::damaged,
    reader::Reader,
};
use ::zip::CompressionMethod;
use std::{
    collections::BTreeMap,
    io::{Cursor, Read},
    sync::Arc,
};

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
        self.index.get(path).map(|&position| self.read_at(position))
    }

    fn read_at(&self, position: usize) -> Result<Vec<u8>> {
        // A clone shares the directory and the bytes, and lets threads read side by side.
        let mut archive = self.archive.clone();
        let stored = archive.by_index_raw(position).map_err(damaged)?;
        let (size, crc) = (stored.size(), stored.crc32());
        let bytes = if size > MAX_FILE_BYTES {
            return Err(FormatError::TooLarge);
        } else if stored.encrypted() {
            return Err(FormatError::Unsupported("it has a password; unpack it first".into()));
        } else if stored.compression() == CompressionMethod::LZMA {
            // The library would allocate whatever dictionary the stream asks for.
            let stored = read_limited(stored)?;
            let mut reader = Reader::at(&stored, 4, "an LZMA header")?;
            lzma(reader.take(5)?, reader.rest(), size)?
        } else {
            drop(stored);
            read_limited(archive.by_index(position).map_err(damaged)?.take(size))?
        };
        if crc32fast::hash(&bytes) == crc { Ok(bytes) } else { Err(damaged("its checksum is wrong")) }
    }
}
