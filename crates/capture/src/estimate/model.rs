//! Runs the user's ONNX depth model.

use super::resample::{nearness, resampled};
use crate::{CaptureError, Result};
use glam::UVec2;
use image::{RgbImage, imageops};
use mapscope_coverage::DepthImage;
use mapscope_map::OpenError;
use rten::{Dimension, Model, Value};
use std::path::{Path, PathBuf};

/// The height of the picture, for a model that takes any size. Vision transformers cut it into squares of 14 pixels.
const HEIGHT: u32 = 252;
const PATCH: u32 = 14;
const MAX_SIDE: usize = 4096;
/// ImageNet's, which depth models are trained with.
const MEANS: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATIONS: [f32; 3] = [0.229, 0.224, 0.225];

/// What a model's numbers mean.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum ModelOutput {
    /// One over depth, at any scale and with any offset, as relative models such as Depth Anything give.
    #[default]
    Nearness,
    /// As metric models give.
    Depth,
}

impl std::str::FromStr for ModelOutput {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        match text.to_lowercase().as_str() {
            "nearness" => Ok(Self::Nearness),
            "depth" => Ok(Self::Depth),
            _ => Err("pick nearness or depth"),
        }
    }
}

pub(super) struct DepthModel {
    path: PathBuf,
    model: Model,
    output: ModelOutput,
    /// The height and the width that it insists on.
    sides: [Option<u32>; 2],
}

impl DepthModel {
    pub fn load(path: &Path, output: ModelOutput) -> Result<Self> {
        let unfit = |cause: &dyn std::fmt::Display| {
            CaptureError::reading(
                path,
                format!("it is no depth model that can be run ({cause}); give an ONNX file with 32-bit weights"),
            )
        };
        path.metadata().map_err(|error| OpenError::io(path, &error))?;
        let model = Model::load_file(path).map_err(|error| unfit(&error))?;
        let fixed = |own: &Dimension| if let Dimension::Fixed(size) = own { Some(*size) } else { None };
        let shape: Vec<_> = model.input_shape(0).map_or(vec![None; 4], |shape| shape.iter().map(fixed).collect());
        let is_side = |side: Option<usize>| side.is_none_or(|side| (1..=MAX_SIDE).contains(&side));
        match (model.input_ids().len(), model.output_ids().len(), &shape[..]) {
            (1, 1.., &[None | Some(1), None | Some(3), height, width]) if is_side(height) && is_side(width) => {
                Ok(Self { path: path.into(), model, output, sides: [height, width].map(|own| Some(own? as u32)) })
            }
            _ => Err(unfit(&"its one input must be a picture, 1 × 3 × height × width")),
        }
    }

    pub fn depth(&self, picture: &RgbImage) -> Result<DepthImage> {
        let failed = |cause: &dyn std::fmt::Display| {
            CaptureError::reading(&self.path, format!("it failed on a picture ({cause}); try another export of it"))
        };
        let (aspect, height) = (picture.width() as f32 / picture.height() as f32, self.sides[0].unwrap_or(HEIGHT));
        let width =
            self.sides[1].unwrap_or(((height as f32 * aspect / PATCH as f32).round() as u32).clamp(1, 64) * PATCH);
        let scaled = imageops::resize(picture, width, height, imageops::FilterType::Triangle);
        let plane = |colour: usize| {
            scaled.pixels().map(move |own| (f32::from(own[colour]) / 255.0 - MEANS[colour]) / DEVIATIONS[colour])
        };
        let input =
            Value::from_shape([1, 3, height as usize, width as usize], (0..3).flat_map(plane).collect::<Vec<_>>());
        let input = (self.model.input_ids()[0], input.map_err(|error| failed(&error))?.into());
        // A model with several outputs names the one that is depth.
        let named = self.model.find_node("depth").filter(|own| self.model.output_ids().contains(own));
        let [output] = self
            .model
            .run_n(vec![input], [named.unwrap_or(self.model.output_ids()[0])], None)
            .map_err(|error| failed(&error))?;
        let (shape, mut values) = match output.clone().into_shape_vec::<f32, 4>() {
            Ok(([1, 1, height, width], values)) => ([height, width], values),
            _ => match output.into_shape_vec::<f32, 3>() {
                Ok(([1, height, width], values)) => ([height, width], values),
                _ => ([0, 0], Vec::new()),
            },
        };
        if values.is_empty() {
            return Err(failed(&"its output is not one number for each pixel"));
        } else if self.output == ModelOutput::Depth {
            values.iter_mut().for_each(|own| *own = nearness(*own));
        }
        Ok(resampled(UVec2::new(shape[1] as u32, shape[0] as u32), aspect, &values))
    }
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use glam::Vec2;

    pub fn tiny(size: Option<[u64; 2]>, output: ModelOutput) -> DepthModel {
        let file = tempfile::Builder::new().suffix(".onnx").tempfile().unwrap();
        std::fs::write(&file, mapscope_samples::depth_model(size)).unwrap();
        DepthModel::load(file.path(), output).unwrap()
    }

    #[test]
    fn any_picture_is_scaled_for_any_model_and_comes_back_as_sixteen_by_nine() {
        for (size, width) in [(None, 1280), (Some([100, 100]), 1280), (None, 960), (None, 1680)] {
            let ramp = |across: f32| 0.5 + 0.2 * across;
            let red = |x: u32| (ramp((x as f32 + 0.5 - width as f32 / 2.0) / 640.0) * 255.0).round() as u8;
            let picture = RgbImage::from_fn(width, 720, |x, _| image::Rgb([red(x), 0, 255]));
            let [nearness, depth] =
                [ModelOutput::Nearness, ModelOutput::Depth].map(|own| tiny(size, own).depth(&picture).unwrap());
            for x in [0.05, 0.2, 0.5, 0.8] {
                let ((place, near), (_, far)) = (nearness.at(Vec2::new(x, 0.3)), depth.at(Vec2::new(x, 0.3)));
                let wanted = ramp(place.x * 2.0 - 1.0);
                let is_right = match width == 960 && x < 0.125 {
                    true => near == 0.0 && far == 0.0,
                    false => (near.recip() - wanted).abs() < 0.01 && (far - wanted).abs() < 0.01,
                };
                assert!(is_right, "{size:?} {width} {x}: {near} {far} {wanted}");
            }
        }
    }
}
