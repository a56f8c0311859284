//! The arguments of the commands that estimate poses.

use anyhow::{Result, ensure};
use mapscope_capture::estimate::{Estimation, Footage, ModelOutput, Recording};
use mapscope_estimation::Start;
use std::path::{Path, PathBuf};

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Estimating")]
pub struct Estimating {
    /// A video, or a folder of pictures or of depth images [default: found beside the input log]
    #[arg(long, value_name = "VIDEO_OR_DIR")]
    frames: Option<PathBuf>,
    /// An ONNX depth model, for a video or pictures
    #[arg(long, value_name = "ONNX")]
    model: Option<PathBuf>,
    /// What the model gives: nearness, as Depth Anything does, or depth [default: nearness]
    #[arg(long, value_name = "nearness|depth")]
    model_output: Option<ModelOutput>,
    /// How many pictures a second are used, from 1 to 4 [default: 2]
    #[arg(long, value_name = "HZ")]
    depth_rate: Option<f64>,
    /// How many were taken a second, where a folder's pictures are numbered
    #[arg(long, value_name = "HZ")]
    fps: Option<f64>,
    /// How long after the log's first row the video, or the first numbered picture, begins [default: 0]
    #[arg(long, value_name = "SECONDS", allow_hyphen_values = true)]
    delay: Option<f64>,
    /// A file from mapscope calibrate [default: calibration.json beside the input log]
    #[arg(long, value_name = "FILE")]
    calibration: Option<PathBuf>,
    /// The game's mouse sensitivity [default: the calibration's, or 2]
    #[arg(long, value_name = "N")]
    sensitivity: Option<f32>,
    /// The game's field of view, across 4:3 [default: 90]
    #[arg(long, value_name = "DEGREES")]
    fov: Option<f32>,
    /// Where the log starts, as a line from getpos [default: the log's own]
    #[arg(long, value_name = "SETPOS")]
    from: Option<Start>,
}

impl Estimating {
    pub fn recording(&self, inputs: &Path) -> Recording {
        let (frames, model, calibration) = (self.frames.clone(), self.model.clone(), self.calibration.clone());
        Recording { inputs: inputs.into(), frames, model, calibration }.completed()
    }

    pub fn open(&self, recording: &Recording) -> Result<Estimation> {
        let mut estimation = Estimation::of(recording)?;
        let setup = &mut estimation.setup;
        (setup.start, setup.fov) = (self.from, self.fov.unwrap_or(setup.fov));
        let controls = &mut setup.calibration.controls;
        controls.sensitivity = self.sensitivity.unwrap_or(controls.sensitivity);
        let (rate, delay) = (self.depth_rate.unwrap_or(Footage::RATE), self.delay.unwrap_or(0.0));
        ensure!(controls.is_in_range(), "--sensitivity runs from 0.01 to 100");
        ensure!((30.0..=130.0).contains(&setup.fov), "--fov runs from 30 to 130 degrees");
        ensure!((1.0..=4.0).contains(&rate), "--depth-rate runs from 1 to 4 pictures a second");
        ensure!(self.fps.is_none_or(|fps| (0.1..=1000.0).contains(&fps)), "--fps runs from 0.1 to 1000");
        ensure!(delay.abs() <= 3600.0, "--delay is at most 3600 seconds either way");
        match &mut estimation.footage {
            Some(footage) => {
                (footage.rate, footage.fps, footage.delay) = (rate, self.fps, delay);
                footage.model_output = self.model_output.unwrap_or_default();
            }
            None => eprintln!(
                "warning: there are no pictures beside {}; give them with --frames",
                recording.inputs.display()
            ),
        }
        Ok(estimation)
    }
}
