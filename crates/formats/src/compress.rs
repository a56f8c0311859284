//! The compression that maps arrive in.

use crate::{FormatError, MAX_FILE_BYTES, Result, error::damaged, reader::Reader};
use std::io::{ErrorKind, Read};

/// Unpacks a `.bz2` file, as served by a game server's fast download.
pub fn bunzip2(bytes: &[u8]) -> Result<Vec<u8>> {
    read_limited(bzip2::bufread::MultiBzDecoder::new(bytes))
}

/// Unpacks a stream behind Valve's 17-byte `LZMA` header.
pub(crate) fn valve_lzma(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut reader = Reader::new(bytes, "a compressed lump");
    let header = reader.record(17)?;
    if !header.0.starts_with(b"LZMA") {
        return Err(damaged("a compressed lump lacks its LZMA header"));
    }
    lzma(&header.0[12..], reader.take(header.u32(8))?, header.u32(4).into())
}

/// Unpacks `size` bytes of a raw LZMA stream, which need not have an end marker.
pub(crate) fn lzma(properties: &[u8], stream: &[u8], size: u64) -> Result<Vec<u8>> {
    if size > MAX_FILE_BYTES {
        return Err(FormatError::TooLarge);
    }
    let properties = Reader::new(properties, "an LZMA header").record(5)?;
    // The decoder allocates its dictionary up front, so keep that to what the stream could fill.
    const BEST_RATIO: u64 = 8000;
    let dictionary = u64::from(properties.u32(1)).min(size).min(stream.len() as u64 * BEST_RATIO).max(4096);
    let decoder = lzma_rust2::LzmaReader::new_with_props(stream, size, properties.u8(0), dictionary as u32, None);
    let unpacked = read_limited(decoder.map_err(damaged)?)?;
    if unpacked.len() as u64 == size { Ok(unpacked) } else { Err(FormatError::Truncated { part: "compressed data" }) }
}

pub(crate) fn read_limited(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match source.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes) {
        Ok(length) if length as u64 > MAX_FILE_BYTES => Err(FormatError::TooLarge),
        Ok(_) => Ok(bytes),
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
            Err(FormatError::Truncated { part: "compressed data" })
        }
        Err(error) => Err(damaged(format!("its compressed data does not unpack ({error})"))),
    }
}
