//! What a depth model gets wrong.

use glam::Vec2;
use mapscope_coverage::{DepthImage, Frustum};
use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use std::f32::consts::TAU;

const WAVES: usize = 6;

/// The error is a sum of waves, from half to four times the picture's width in length, less its mean.
pub(super) fn spoiled(image: &DepthImage, size: f32, rng: &mut Pcg64Mcg) -> DepthImage {
    let waves = [(); WAVES].map(|()| {
        let way = crate::movement::bearing(rng.random_range(0.0..360.0)) / Vec2::new(1.0, Frustum::ASPECT);
        (way * TAU * rng.random_range(0.25..2.0), rng.random_range(0.0..TAU))
    });
    let height = |pixel| waves.iter().map(|(way, phase)| libm::sinf(way.dot(DepthImage::place(pixel)) + phase)).sum();
    let heights: Vec<f32> = DepthImage::pixels(1).map(height).collect();
    let mean = heights.iter().sum::<f32>() / heights.len() as f32;
    let spread = (heights.iter().map(|own| (own - mean).powi(2)).sum::<f32>() / heights.len() as f32).sqrt();
    let scale = rng.random_range(-1.0..1.0) * libm::logf(4.0);
    let depths =
        image.depths().iter().zip(heights).map(|(own, up)| own * libm::expf(scale + (up - mean) / spread * size));
    DepthImage::new(DepthImage::SIZE, depths.collect()).expect("rendered images have this size")
}
