//! Rendered depth ends on the box around a map. A depth model sees open air there, so the estimator must not have it.

use mapscope_coverage::{Atlas, DepthImage, Pose};
use mapscope_world::{
    Body, Collision, Contents, FaceKind, Filter, SurfaceId,
    collision::{CollisionBuilder, Matter, Traits},
};

pub struct DepthCamera<'a> {
    atlas: &'a Atlas,
    sky: Collision,
}

impl<'a> DepthCamera<'a> {
    pub fn new(atlas: &'a Atlas) -> Self {
        let mut builder = CollisionBuilder::default();
        let matter = Matter { body: Body::Terrain(0), contents: Contents::SOLID, traits: Traits::TWO_SIDED };
        let faces = atlas.map.world.level.models.iter().take(1).flat_map(|model| &model.faces);
        for corners in faces.filter(|face| face.kind == FaceKind::Sky).flat_map(|face| face.corners()) {
            builder.triangle(corners, SurfaceId::default(), matter);
        }
        Self { atlas, sky: builder.build() }
    }

    pub fn depth(&self, pose: &Pose) -> DepthImage {
        let (image, frustum) = (DepthImage::rendered(self.atlas, pose), pose.frustum());
        let depths = DepthImage::pixels(1).zip(image.depths()).map(|(pixel, &depth)| {
            let around = |step: f32| pose.eye + frustum.ray(DepthImage::place(pixel)) * (depth + step);
            let is_sky = depth.is_finite() && !self.sky.is_clear(around(-1.0), around(1.0), Filter::EVERYTHING);
            if is_sky { f32::INFINITY } else { depth }
        });
        DepthImage::new(DepthImage::SIZE, depths.collect()).expect("rendered images have this size")
    }
}
