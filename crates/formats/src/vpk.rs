//! The directory of a Valve package, versions 1 and 2.

use crate::{FormatError, Result, content_path, error::damaged, reader::Reader};
use std::collections::BTreeMap;

/// Enough of a file's start for [`Vpk::directory_length`].
pub const HEADER_BYTES: usize = 12;
const MAX_PATH_BYTES: usize = 1024;

#[derive(Debug, Clone)]
pub struct Vpk {
    pub version: u32,
    /// By [`content_path`].
    pub entries: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone)]
pub struct Entry {
    pub crc: u32,
    preload: Box<[u8]>,
    /// The numbered part that holds the bytes, or `None` for the directory file itself.
    pub part: Option<u16>,
    /// From the start of that file.
    pub offset: u64,
    pub length: u32,
}

impl Vpk {
    /// How many bytes from the start [`Vpk::parse`] needs.
    pub fn directory_length(header: &[u8]) -> Result<u64> {
        let (_, header_length, tree_length) = read_header(header)?;
        Ok(header_length + tree_length)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let (version, header_length, tree_length) = read_header(bytes)?;
        let part = "the package's directory";
        let mut tree = Reader::new(Reader::at(bytes, header_length, part)?.take(tree_length)?, part);
        let mut entries = BTreeMap::new();
        while let Some(extension) = next_name(&mut tree)? {
            while let Some(folder) = next_name(&mut tree)? {
                while let Some(name) = next_name(&mut tree)? {
                    let record = tree.record(18)?;
                    let part = Some(record.u16(6)).filter(|&part| part != 0x7FFF);
                    let base = if part.is_none() { header_length + tree_length } else { 0 };
                    let entry = Entry {
                        crc: record.u32(0),
                        preload: tree.take(record.u16(4))?.into(),
                        part,
                        offset: base + u64::from(record.u32(8)),
                        length: record.u32(12),
                    };
                    let dot = if extension.is_empty() { "" } else { "." };
                    entries.extend(content_path(&format!("{folder}/{name}{dot}{extension}")).map(|path| (path, entry)));
                }
            }
        }
        Ok(Self { version, entries })
    }
}

impl Entry {
    /// The whole file, given the `length` bytes at `offset`.
    pub fn assemble(&self, stored: &[u8]) -> Result<Vec<u8>> {
        let bytes = [&self.preload, stored].concat();
        if crc32fast::hash(&bytes) == self.crc { Ok(bytes) } else { Err(damaged("its checksum is wrong")) }
    }
}

fn read_header(bytes: &[u8]) -> Result<(u32, u64, u64)> {
    let header = Reader::new(bytes, "the package's header").record(HEADER_BYTES)?;
    let header_length = match header.u32(4) {
        1 => 12,
        2 => 28,
        other => {
            let problem = format!("it is a version {other} VPK and Mapscope reads versions 1 and 2; unpack it first");
            return Err(FormatError::Unsupported(problem));
        }
    };
    Ok((header.u32(4), header_length, header.u32(8).into()))
}

/// `None` closes a level; a single space stands for no name.
fn next_name(tree: &mut Reader) -> Result<Option<String>> {
    let name = tree.cstr()?;
    match name.as_str() {
        "" => Ok(None),
        " " => Ok(Some(String::new())),
        _ if name.len() > MAX_PATH_BYTES => Err(damaged("a file name in it has no end")),
        _ => Ok(Some(name)),
    }
}
