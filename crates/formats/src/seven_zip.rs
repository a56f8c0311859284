//! 7z archives. They are compressed as one stream, so they are unpacked whole.

use crate::{FormatError, MAX_FILE_BYTES, Result, content_path, error::damaged};
use sevenz_rust2::{ArchiveReader, Password};
use std::{collections::BTreeMap, io::Cursor};

/// Every file, by [`content_path`].
pub fn unpack(bytes: &[u8]) -> Result<BTreeMap<String, Vec<u8>>> {
    let mut reader = ArchiveReader::new(Cursor::new(bytes), Password::empty()).map_err(damaged)?;
    // Its threads help only with streams far larger than a map, and wait a tenth of a second on a damaged one.
    reader.set_thread_count(1);
    if reader.archive().files.iter().fold(0, |total: u64, file| total.saturating_add(file.size)) > MAX_FILE_BYTES {
        return Err(FormatError::TooLarge);
    }
    let mut files = BTreeMap::new();
    let keep = |entry: &sevenz_rust2::ArchiveEntry, stream: &mut dyn std::io::Read| {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        files.extend(content_path(&entry.name).filter(|_| !entry.is_directory).map(|path| (path, bytes)));
        Ok(true)
    };
    reader.for_each_entries(keep).map_err(damaged)?;
    Ok(files)
}
