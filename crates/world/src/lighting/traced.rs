//! Sun, sky and lamps, traced for levels that no compiler has lit.

use crate::{Collision, Face, Filter, LightSource, World, collision::Traits};
use glam::{IVec2, Vec3};

const SUN: Vec3 = Vec3::new(1.15, 0.98, 0.76);
const SKY: Vec3 = Vec3::new(0.36, 0.44, 0.60);
/// Stands in for bounced light.
const FILL: Vec3 = Vec3::new(0.085, 0.08, 0.085);
const SHADOW: Filter = Filter::SIGHT.skipping(Traits::SKY);
const SKY_RAYS: i32 = 6;
const SKY_REACH: f32 = 260.0;
const LAMP_REACH: f32 = 420.0;

pub(super) struct Lights<'a> {
    collision: &'a Collision,
    towards_sun: Vec3,
    lamps: Vec<(Vec3, Vec3)>,
}

impl<'a> Lights<'a> {
    pub fn new(world: &'a World, towards_sun: Vec3) -> Self {
        let lamps = world.entities.iter().filter(|entity| entity.is("light"));
        let colour = |lamp: &crate::Entity| lamp.vector("_light").unwrap_or(Vec3::new(255.0, 205.0, 140.0)) / 255.0;
        Self {
            collision: &world.collision,
            towards_sun,
            lamps: lamps.map(|lamp| (lamp.origin(), colour(lamp))).collect(),
        }
    }

    pub fn shine_on(&self, face: &Face) -> Option<Vec<Vec3>> {
        let light = face.light?;
        let size = light.luxels.as_ivec2();
        let grid = || (0..size.y).flat_map(|y| (0..size.x).map(move |x| IVec2::new(x, y)));
        let index = |luxel: IVec2| (luxel.y * size.x + luxel.x) as usize;
        let sample = |luxel: IVec2| {
            let (point, normal) = match light.source {
                LightSource::Plane { origin, steps } => {
                    // Kept off the very edge, where a neighbouring wall would swallow it.
                    let inset = luxel.as_vec2().max(glam::Vec2::splat(0.1)).min((size - 1).as_vec2() - 0.1);
                    (origin + steps[0] * inset.x + steps[1] * inset.y, face.vertices[0].normal)
                }
                _ => (face.vertices[index(luxel)].position, face.vertices[index(luxel)].normal),
            };
            let point = point + normal;
            let buried = self.collision.overlap(crate::Aabb::new(point, point), SHADOW).is_some();
            // Each of nine neighbours looks at different parts of the sky, and the blur adds them up.
            (!buried).then(|| (self.direct(point, normal), self.open_sky(point, normal, luxel.x % 3 * 3 + luxel.y % 3)))
        };
        let samples: Vec<_> = grid().map(sample).collect();
        let blurred = |luxel: IVec2| {
            let (mut direct, mut direct_weight, mut sky, mut count) = (Vec3::ZERO, 1e-6, 0.0, 1e-6);
            let first = (luxel - 1).min(size - 3).max(IVec2::ZERO);
            for other in
                (0..9).map(|step| first + IVec2::new(step % 3, step / 3)).filter(|other| other.cmplt(size).all())
            {
                let Some((own_direct, own_sky)) = samples[index(other)] else { continue };
                let weight = 0.25_f32.powi((other - luxel).abs().element_sum());
                (direct, direct_weight) = (direct + own_direct * weight, direct_weight + weight);
                (sky, count) = (sky + own_sky, count + 1.0);
            }
            FILL + direct / direct_weight + SKY * (sky / count)
        };
        Some(grid().map(blurred).collect())
    }

    fn direct(&self, point: Vec3, normal: Vec3) -> Vec3 {
        let from = |source: Vec3, colour: Vec3| {
            let light = colour * normal.dot((source - point).normalize_or_zero());
            if light.max_element() > 0.0 && self.collision.is_clear(point, source, SHADOW) { light } else { Vec3::ZERO }
        };
        let lamps = self.lamps.iter().map(|&(lamp, colour)| {
            from(lamp, colour * 1.3 * (1.0 - lamp.distance(point) / LAMP_REACH).max(0.0).powi(2))
        });
        from(point + self.towards_sun * 4096.0, SUN) + lamps.sum::<Vec3>()
    }

    fn open_sky(&self, point: Vec3, normal: Vec3, pattern: i32) -> f32 {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        let (u, v) = normal.any_orthonormal_pair();
        let open = (0..SKY_RAYS).map(|ray| (ray * 9 + pattern) as f32).filter(|&step| {
            let spread = (step + 0.5) / (SKY_RAYS * 9) as f32;
            let (sin, cos) = (step * GOLDEN_ANGLE).sin_cos();
            let direction = (u * cos + v * sin) * spread.sqrt() + normal * (1.0 - spread).sqrt();
            self.collision.is_clear(point, point + direction * SKY_REACH, SHADOW)
        });
        open.count() as f32 / SKY_RAYS as f32
    }
}
