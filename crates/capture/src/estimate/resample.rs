//! Brings depth of any size and shape to the 16:9 picture that coverage works on.

use glam::{UVec2, Vec2};
use mapscope_coverage::{DepthImage, Frustum};

/// `nearness` is one over depth: 0 is open air, and not a number is no reading. It is linear across a flat surface, so
/// it is what is interpolated. A game's field of view fixes a picture's height, so a wider picture is cropped and a
/// narrower one has no readings at its sides.
pub(super) fn resampled(size: UVec2, aspect: f32, nearness: &[f32]) -> DepthImage {
    let depth = |place: Vec2| {
        let place = (place - 0.5) * Vec2::new(Frustum::ASPECT / aspect, 1.0);
        let at = ((place + 0.5) * size.as_vec2() - 0.5).clamp(Vec2::ZERO, (size - 1).as_vec2());
        let read = |own: UVec2| nearness[own.y as usize * size.x as usize + own.x as usize];
        let [low, high] = [at.floor(), at.ceil()].map(|own| own.as_uvec2());
        let around = glam::Vec4::from([low, low.with_x(high.x), low.with_y(high.y), high].map(read));
        let (share, is_smooth) = (at.fract(), !around.is_nan() && around.min_element() > 0.7 * around.max_element());
        let rows = Vec2::new(around.x, around.z).lerp(Vec2::new(around.y, around.w), share.x);
        let nearness = if is_smooth { rows.x + (rows.y - rows.x) * share.y } else { read(at.round().as_uvec2()) };
        if place.x.abs() > 0.5 || nearness.is_nan() { 0.0 } else { nearness.max(0.0).abs().recip() }
    };
    DepthImage::new(DepthImage::SIZE, DepthImage::places().map(depth).collect())
        .expect("there is a depth for each pixel")
}

/// Of a depth that is 0 for no reading.
pub(super) fn nearness(depth: f32) -> f32 {
    if depth > 0.0 { depth.recip() } else { f32::NAN }
}
