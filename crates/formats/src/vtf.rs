//! Valve textures, versions 7.0 to 7.5.

use crate::{FormatError, Result, error::damaged, reader::Reader};
use glam::UVec2;
use texpresso::Format;

const PART: &str = "the texture";

/// The first frame of a texture.
#[derive(Debug, Clone, PartialEq)]
pub struct Picture {
    pub size: UVec2,
    /// In sRGB with alpha, each half the size of the one before.
    pub levels: Vec<Vec<u8>>,
}

#[derive(Clone, Copy)]
enum Encoding {
    /// The bytes in a pixel, and which of them are red, green, blue and alpha.
    Plain(usize, [usize; 3], Option<usize>),
    Blocks(Format),
}

impl Encoding {
    fn from_code(code: i32) -> Result<Self> {
        Ok(match code {
            0 => Self::Plain(4, [0, 1, 2], Some(3)),
            1 => Self::Plain(4, [3, 2, 1], Some(0)),
            2 => Self::Plain(3, [0, 1, 2], None),
            3 => Self::Plain(3, [2, 1, 0], None),
            5 => Self::Plain(1, [0; 3], None),
            6 => Self::Plain(2, [0; 3], Some(1)),
            12 => Self::Plain(4, [2, 1, 0], Some(3)),
            16 => Self::Plain(4, [2, 1, 0], None),
            13 | 20 => Self::Blocks(Format::Bc1),
            14 => Self::Blocks(Format::Bc2),
            15 => Self::Blocks(Format::Bc3),
            other => return Err(FormatError::Unsupported(format!("its pixel format {other} is not one for colour"))),
        })
    }

    fn bytes_for(self, size: UVec2) -> usize {
        match self {
            Self::Plain(bytes, ..) => size.x as usize * size.y as usize * bytes,
            Self::Blocks(format) => format.compressed_size(size.x as usize, size.y as usize),
        }
    }

    fn decode(self, stored: &[u8], size: UVec2) -> Vec<u8> {
        match self {
            Self::Plain(bytes, [red, green, blue], alpha) => stored
                .chunks_exact(bytes)
                .flat_map(|own| [own[red], own[green], own[blue], alpha.map_or(255, |at| own[at])])
                .collect(),
            Self::Blocks(format) => {
                let blocks: Vec<_> =
                    stored.chunks_exact(format.block_size()).map(|block| format.decompress_block(block)).collect();
                let pixel = |x: u32, y: u32| {
                    blocks[(y / 4 * size.x.div_ceil(4) + x / 4) as usize][(y % 4 * 4 + x % 4) as usize]
                };
                (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).flat_map(|(x, y)| pixel(x, y)).collect()
            }
        }
    }
}

impl Picture {
    /// Leaves out the levels with a side above `largest`, as long as there is a smaller one.
    pub fn parse(bytes: &[u8], largest: u32) -> Result<Self> {
        let header = Reader::new(bytes, PART).record(64)?;
        let full = UVec2::new(header.u16(16).into(), header.u16(18).into());
        if !header.0.starts_with(b"VTF\0") || full.min_element() == 0 || full.max_element() > 8192 {
            return Err(damaged("it is not a Valve texture"));
        }
        let start = if header.u32(8) >= 3 {
            let mut resources = Reader::at(bytes, 68, PART)?;
            let count = resources.record(12)?.u32(0);
            let found = resources.records(count, 8)?.find(|entry| entry.0.starts_with(b"\x30\0\0"));
            found.ok_or_else(|| damaged("it has no picture"))?.u32(4) as usize
        } else {
            let thumbnail = UVec2::new(header.u8(61).into(), header.u8(62).into());
            header.u32(12) as usize + Encoding::from_code(header.i32(57)).map_or(0, |own| own.bytes_for(thumbnail))
        };

        let (encoding, frames) = (Encoding::from_code(header.i32(52))?, usize::from(header.u16(24).max(1)));
        let level_count = u32::from(header.u8(56)).clamp(1, full.max_element().ilog2() + 1);
        let (mut reader, mut picture) = (Reader::at(bytes, start, PART)?, Self { size: full, levels: Vec::new() });
        // The file holds the smallest level first.
        for size in (0..level_count).rev().map(|level| (full >> level).max(UVec2::ONE)) {
            if size.max_element() <= largest || picture.levels.is_empty() {
                let length = encoding.bytes_for(size);
                picture.levels.insert(0, encoding.decode(&reader.take(length * frames)?[..length], size));
                picture.size = size;
            }
        }
        Ok(picture)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_come_largest_first_and_stop_at_the_limit() {
        let mut file = vec![0; 64];
        file[..4].copy_from_slice(b"VTF\0");
        (file[12], file[16], file[18], file[52], file[56]) = (64, 2, 1, 3, 2);
        file.extend([1, 2, 3, 4, 5, 6, 7, 8, 9]);
        let levels = vec![vec![6, 5, 4, 255, 9, 8, 7, 255], vec![3, 2, 1, 255]];
        assert_eq!(Picture::parse(&file, 512), Ok(Picture { size: UVec2::new(2, 1), levels: levels.clone() }));
        assert_eq!(Picture::parse(&file, 1), Ok(Picture { size: UVec2::ONE, levels: levels[1..].to_vec() }));
        assert!((0..file.len()).all(|length| Picture::parse(&file[..length], 512).is_err()));
    }
}
