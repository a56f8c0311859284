//! Where depth comes from.

use super::model::DepthModel;
use super::{ModelOutput, folder, video};
use crate::{CaptureError, Result};
use mapscope_coverage::DepthImage;
use mapscope_estimation::InputLog;
use mapscope_map::OpenError;
use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq)]
pub struct Footage {
    /// A video, or a folder of pictures. With no model they must be depth images.
    pub frames: PathBuf,
    pub model: Option<PathBuf>,
    pub model_output: ModelOutput,
    /// How many pictures a second are used.
    pub rate: f64,
    /// How many were taken a second, where a folder's are numbered.
    pub fps: Option<f64>,
    /// In seconds: how long after the input log's first row a video, or the first numbered picture, begins.
    pub delay: f64,
}

impl Footage {
    pub const RATE: f64 = 2.0;

    pub fn new(frames: PathBuf) -> Self {
        Self { frames, model: None, model_output: ModelOutput::default(), rate: Self::RATE, fps: None, delay: 0.0 }
    }

    /// Depth images with their times on the log's clock.
    pub(super) fn open(&self, log: &InputLog) -> Result<Frames> {
        self.frames.metadata().map_err(|error| OpenError::io(&self.frames, &error))?;
        let model = self.model.as_deref().map(|path| DepthModel::load(path, self.model_output)).transpose()?;
        match model {
            model if self.frames.is_dir() => folder::open(self, log.span(), model),
            Some(model) => video::open(self, log.span(), model),
            None => Err(CaptureError::reading(&self.frames, "a video holds no depth; give a depth model with it")),
        }
    }
}

pub(super) type Frames = Box<dyn Iterator<Item = Result<(f64, DepthImage)>> + Send>;
