//! The files of one recording, which are kept in one folder.

use crate::{CaptureError, PoseLog, Reading, Result, Stream, TapKind, depth_png::DepthPng};
use mapscope_coverage::{DepthImage, Pose};
use mapscope_estimation::{InputLog, Truth};
use mapscope_map::{Progress, has_extension};
use std::path::{Path, PathBuf};

const INPUTS: &str = "inputs.csv";
const POSES: &str = "poses.jsonl";
const DEPTH: &str = "depth";
const FRAMES: &str = "frames";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Recording {
    pub inputs: PathBuf,
    pub frames: Option<PathBuf>,
    pub model: Option<PathBuf>,
    pub calibration: Option<PathBuf>,
}

impl Recording {
    pub const CALIBRATION: &str = "calibration.json";
    pub const VIDEOS: [&str; 5] = ["mp4", "mkv", "mov", "webm", "avi"];

    /// Going by its name.
    pub fn holds_depth(frames: Option<&Path>) -> bool {
        frames.and_then(Path::file_name).is_some_and(|name| name.eq_ignore_ascii_case(DEPTH))
    }

    /// Takes an input log or its folder, and fills in what is missing from what lies beside it. Where there are two
    /// videos or two models, neither is guessed at.
    pub fn completed(self) -> Self {
        let inputs = if self.inputs.is_dir() { self.inputs.join(INPUTS) } else { self.inputs };
        let folder = std::path::absolute(&inputs).unwrap_or_default().with_file_name("");
        let beside: Vec<_> = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
        let only = |is_wanted: &dyn Fn(&Path) -> bool| {
            let mut found = beside.iter().filter(|path| is_wanted(path));
            found.next().filter(|_| found.next().is_none()).cloned()
        };
        let named = |name: &str| only(&|path| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name)));
        let video = || {
            let namesake = only(&|path| has_extension(path, &Self::VIDEOS) && path.file_stem() == inputs.file_stem());
            namesake.or_else(|| only(&|path| has_extension(path, &Self::VIDEOS)))
        };
        let frames = self
            .frames
            .or_else(|| named(DEPTH).filter(|_| self.model.is_none()))
            .or_else(|| named(FRAMES))
            .or_else(video);
        let model = self
            .model
            .or_else(|| only(&|path| has_extension(path, &["onnx"])).filter(|_| !Self::holds_depth(frames.as_deref())));
        Self { frames, model, calibration: self.calibration.or_else(|| named(Self::CALIBRATION)), inputs }
    }

    pub fn true_poses(&self) -> PathBuf {
        self.inputs.with_file_name(POSES)
    }
}

/// Writes the input log, the true poses, and depth images at the usual rate. It never replaces a recording, and one
/// that is cancelled keeps the images made so far.
pub fn write_recording(
    folder: &Path,
    log: &InputLog,
    truth: &Truth,
    depth: impl Fn(&Pose) -> DepthImage,
    progress: &Progress,
) -> Result<()> {
    if let Some(taken) = [INPUTS, POSES, DEPTH].map(|name| folder.join(name)).into_iter().find(|own| own.exists()) {
        return Err(CaptureError::writing(&taken)(std::io::ErrorKind::AlreadyExists.into()));
    }
    let (inputs, images) = (folder.join(INPUTS), folder.join(DEPTH));
    std::fs::create_dir_all(&images).map_err(CaptureError::writing(&images))?;
    std::fs::write(&inputs, log.to_csv()).map_err(CaptureError::writing(&inputs))?;
    let mut poses = PoseLog::create(&folder.join(POSES))?;
    poses.begin(&Stream::new(&log.map, TapKind::Camera))?;
    poses.catch_up(&truth.poses().iter().map(|&pose| Reading::from(pose).into()).collect::<Vec<_>>())?;

    let cameras: Vec<_> = truth.sampled(super::Footage::RATE).collect();
    _ = progress.begin("Rendering depth", cameras.len());
    for pose in cameras.iter().take_while(|_| progress.advance(1).is_ok()) {
        DepthPng::unscaled(&depth(pose)).write_into(&images, pose.seconds)?;
    }
    Ok(())
}
