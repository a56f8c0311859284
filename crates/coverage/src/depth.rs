use crate::{Atlas, Pose, sight::FURTHEST};
use glam::{UVec2, Vec2};

/// Distances along the view direction, in units and in rows from the top. 0 is no reading, and infinity open air.
#[derive(Debug, Clone, PartialEq)]
pub struct DepthImage {
    size: UVec2,
    depths: Vec<f32>,
}

impl DepthImage {
    /// The size at which images are carved.
    pub const SIZE: UVec2 = UVec2::new(160, 90);

    /// `None` unless there is one depth for each pixel.
    pub fn new(size: UVec2, depths: Vec<f32>) -> Option<Self> {
        let pixels = size.as_u64vec2().element_product();
        (pixels > 0 && pixels == depths.len() as u64).then_some(Self { size, depths })
    }

    /// What a perfect depth camera would see of a map.
    pub fn rendered(atlas: &Atlas, pose: &Pose) -> Self {
        let frustum = pose.frustum();
        let depth = |place| {
            let ray = frustum.ray(place);
            let hit = atlas.sight.first_hit(pose.eye, pose.eye + ray * FURTHEST);
            hit.map_or(f32::INFINITY, |hit| hit.distance(pose.eye) / ray.length())
        };
        Self { size: Self::SIZE, depths: Self::places().map(depth).collect() }
    }

    pub fn depths(&self) -> &[f32] {
        &self.depths
    }

    /// The middle of each pixel of an image of [`Self::SIZE`].
    pub fn places() -> impl Iterator<Item = Vec2> {
        let pixels = (0..Self::SIZE.y).flat_map(|y| (0..Self::SIZE.x).map(move |x| UVec2::new(x, y)));
        pixels.map(|pixel| (pixel.as_vec2() + 0.5) / Self::SIZE.as_vec2())
    }

    /// The depths at one row of [`Self::places`].
    #[inline]
    pub(crate) fn row(&self, y: usize) -> [f32; Self::SIZE.x as usize] {
        let whole = self.depths.as_chunks().0.get(y).filter(|_| self.size == Self::SIZE);
        let place = |x: usize| (Vec2::new(x as f32, y as f32) + 0.5) / Self::SIZE.as_vec2();
        whole.copied().unwrap_or_else(|| std::array::from_fn(|x| self.at(place(x)).1))
    }

    /// The middle of the pixel at a place, and its depth.
    pub fn at(&self, place: Vec2) -> (Vec2, f32) {
        let pixel = (place * self.size.as_vec2()).as_uvec2().min(self.size - 1);
        let depth = self.depths[pixel.y as usize * self.size.x as usize + pixel.x as usize];
        ((pixel.as_vec2() + 0.5) / self.size.as_vec2(), depth)
    }
}
