//! Depth from a folder of pictures, or of depth images.

use super::{
    Footage, Frames,
    model::DepthModel,
    resample::{nearness, resampled},
};
use crate::{CaptureError, Result, depth_png::DepthPng};
use image::RgbImage;
use mapscope_coverage::DepthImage;
use mapscope_map::{OpenError, has_extension, read_file};
use std::path::{Path, PathBuf};

pub(super) fn open(footage: &Footage, span: (f64, f64), model: Option<DepthModel>) -> Result<Frames> {
    let mut frames = timed(footage, span.0)?;
    let (earliest, latest) = (frames[0].0, frames[frames.len() - 1].0);
    frames.retain(|(seconds, _)| (span.0..=span.1).contains(seconds));
    // The slack keeps a time that was rounded down in its name out of the slot before.
    frames.dedup_by_key(|(seconds, _)| (*seconds * footage.rate + 0.01).floor());
    if frames.is_empty() {
        let problem = format!(
            "its pictures are from {earliest} to {latest} s, and the input log from {} to {} s; name them by the log's clock",
            span.0, span.1
        );
        return Err(CaptureError::reading(&footage.frames, problem));
    }
    let depth = move |path: &Path| match &model {
        Some(model) => model.depth(&picture(path)?),
        None => depth_image(path),
    };
    Ok(Box::new(frames.into_iter().map(move |(seconds, path)| Ok((seconds, depth(&path)?)))))
}

/// In order, and not empty.
fn timed(footage: &Footage, start: f64) -> Result<Vec<(f64, PathBuf)>> {
    let (folder, mut frames, mut are_times) = (&footage.frames, Vec::new(), false);
    for entry in folder.read_dir().map_err(|error| OpenError::io(folder, &error))? {
        let path = entry.map_err(|error| OpenError::io(folder, &error))?.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if has_extension(&path, &["png", "jpg", "jpeg"]) && !stem.starts_with('.') {
            let number = stem
                .rsplit(|own: char| !own.is_ascii_digit() && own != '.')
                .next()
                .unwrap_or_default()
                .trim_start_matches('.');
            are_times |= number.contains('.');
            let unnamed = |_| {
                CaptureError::reading(
                    &path,
                    "its name does not end in a time or a number; rename it, as in 12.5.png, or move it away",
                )
            };
            frames.push((number.parse::<f64>().map_err(unnamed)?, path.clone()));
        }
    }
    frames.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let problem = match (frames.first().map(|own| own.0), footage.fps) {
        (None, _) => "it holds no PNG or JPEG pictures; choose another folder",
        (Some(_), None) if !are_times => {
            "its pictures are numbered; say how many were taken a second, or name each by its time, as in 12.5.png"
        }
        (Some(first), Some(fps)) if !are_times => {
            frames.iter_mut().for_each(|own| own.0 = start + footage.delay + (own.0 - first) / fps);
            return Ok(frames);
        }
        _ => return Ok(frames),
    };
    Err(CaptureError::reading(folder, problem))
}

fn depth_image(path: &Path) -> Result<DepthImage> {
    let unfit = |cause| {
        CaptureError::reading(
            path,
            format!("it is no depth image ({cause}); save it as a 16-bit grey PNG, or give a depth model"),
        )
    };
    let DepthPng { size, values } = DepthPng::parse(&read_file(path)?).map_err(unfit)?;
    let values: Vec<_> =
        values.into_iter().map(|own| if own == u16::MAX { 0.0 } else { nearness(own.into()) }).collect();
    Ok(resampled(size, size.x as f32 / size.y as f32, &values))
}

fn picture(path: &Path) -> Result<RgbImage> {
    let unfit = |cause| CaptureError::reading(path, format!("it is no picture ({cause}); save it as PNG or JPEG"));
    Ok(image::load_from_memory(&read_file(path)?).map_err(unfit)?.into_rgb8())
}
