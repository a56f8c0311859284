//! Depth images as 16-bit grey PNG files, with 0 for no reading.

use crate::{CaptureError, Result};
use glam::UVec2;
use mapscope_coverage::{DepthImage, METRES_PER_UNIT};
use std::{io::Cursor, path::Path};

const MAX_PIXELS: u64 = 1 << 24;

pub(crate) struct DepthPng {
    pub size: UVec2,
    pub values: Vec<u16>,
}

impl DepthPng {
    /// The error is the cause alone.
    pub fn parse(bytes: &[u8]) -> std::result::Result<Self, String> {
        let mut png = png::Decoder::new(Cursor::new(bytes)).read_info().map_err(|error| error.to_string())?;
        let size = UVec2::from(png.info().size());
        let pixels = size.as_u64vec2().element_product();
        if png.output_color_type() != (png::ColorType::Grayscale, png::BitDepth::Sixteen) || pixels > MAX_PIXELS {
            return Err("it has other colours, or over 16 million pixels".into());
        }
        let mut bytes = vec![0; pixels as usize * 2];
        png.next_frame(&mut bytes).map_err(|error| error.to_string())?;
        Ok(Self { size, values: bytes.as_chunks().0.iter().map(|&pair| u16::from_be_bytes(pair)).collect() })
    }

    /// What is too far for 16 bits, and open air, get the highest value.
    fn of(image: &DepthImage, per_unit: f32) -> Self {
        let values = image.depths().iter().map(|depth| (depth * per_unit).round() as u16).collect();
        Self { size: DepthImage::SIZE, values }
    }

    pub fn in_millimetres(image: &DepthImage) -> Self {
        Self::of(image, METRES_PER_UNIT * 1000.0)
    }

    /// At whatever scale fills its range.
    pub fn unscaled(image: &DepthImage) -> Self {
        let furthest = image.depths().iter().copied().filter(|own| own.is_finite()).fold(1e-6, f32::max);
        Self::of(image, f32::from(u16::MAX - 1) / furthest)
    }

    /// Takes the values for millimetres. `None` if there are none.
    pub fn in_units(&self) -> Option<DepthImage> {
        DepthImage::new(self.size, self.values.iter().map(|&own| f32::from(own) / 1000.0 / METRES_PER_UNIT).collect())
    }

    /// Its name is its time.
    pub fn write_into(&self, folder: &Path, seconds: f64) -> Result<std::path::PathBuf> {
        let (path, mut bytes) = (folder.join(format!("{seconds:010.4}.png")), Vec::new());
        let mut encoder = png::Encoder::new(&mut bytes, self.size.x, self.size.y);
        encoder.set_depth(png::BitDepth::Sixteen);
        encoder.set_compression(png::Compression::Fast);
        let values: Vec<_> = self.values.iter().flat_map(|own| own.to_be_bytes()).collect();
        let encoded = encoder.write_header().and_then(|mut png| png.write_image_data(&values));
        let written = encoded.map_err(std::io::Error::from).and_then(|()| std::fs::write(&path, bytes));
        written.map_err(CaptureError::writing(&path)).map(|()| path)
    }
}
