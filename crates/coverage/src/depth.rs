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

    /// Every so many pixels of an image of [`Self::SIZE`], both ways, in rows from the top.
    pub fn pixels(stride: u32) -> impl Iterator<Item = UVec2> {
        let line = move |length: u32| (stride / 2..length).step_by(stride as usize);
        line(Self::SIZE.y).flat_map(move |y| line(Self::SIZE.x).map(move |x| UVec2::new(x, y)))
    }

    /// The middle of such a pixel, from 0 to 1.
    #[inline]
    pub fn place(pixel: UVec2) -> Vec2 {
        (pixel.as_vec2() + 0.5) / Self::SIZE.as_vec2()
    }

    pub fn places() -> impl Iterator<Item = Vec2> {
        Self::pixels(1).map(Self::place)
    }

    /// The depths at one row of [`Self::places`].
    #[inline]
    pub(crate) fn row(&self, y: usize) -> [f32; Self::SIZE.x as usize] {
        let whole = self.depths.as_chunks().0.get(y).filter(|_| self.size == Self::SIZE);
        let place = |x: usize| Self::place(UVec2::new(x as u32, y as u32));
        whole.copied().unwrap_or_else(|| std::array::from_fn(|x| self.at(place(x)).1))
    }

    /// The middle of the pixel at a place, and its depth.
    pub fn at(&self, place: Vec2) -> (Vec2, f32) {
        let pixel = (place * self.size.as_vec2()).as_uvec2().min(self.size - 1);
        let depth = self.depths[pixel.y as usize * self.size.x as usize + pixel.x as usize];
        ((pixel.as_vec2() + 0.5) / self.size.as_vec2(), depth)
    }
}
