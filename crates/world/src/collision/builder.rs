use super::{Body, Bvh, Collision, Obstacle, Shape, SideBlock, Traits, Triangle};
use crate::{Aabb, Contents, Plane, SurfaceId, convex};
use glam::Vec3;

/// Everything about an obstacle but its shape.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Matter {
    pub body: Body,
    pub contents: Contents,
    pub traits: Traits,
}

#[derive(Debug, Clone, Copy)]
pub struct ConvexSide {
    pub plane: Plane,
    pub surface: SurfaceId,
    /// Only boxes meet it.
    pub bevel: bool,
}

/// Of two obstacles hit at the same fraction, the one added first wins.
#[derive(Default)]
pub struct CollisionBuilder {
    obstacles: Vec<Obstacle>,
    blocks: Vec<SideBlock>,
    details: Vec<(Matter, Aabb)>,
}

impl CollisionBuilder {
    /// Adds a convex solid whose sides already include its bevels.
    pub fn convex(&mut self, sides: &[ConvexSide], matter: Matter) {
        let bounds = convex::bounds(&sides.iter().map(|side| side.plane).collect::<Vec<_>>());
        if !bounds.is_empty() {
            let first = self.blocks.len() as u32;
            self.blocks.extend(sides.chunks(8).map(SideBlock::new));
            self.push(Shape::Convex(first..self.blocks.len() as u32), bounds, matter);
        }
    }

    /// Adds a convex solid given by its faces alone.
    pub fn unbevelled(&mut self, faces: &[ConvexSide], matter: Matter) {
        let planes: Vec<_> = faces.iter().map(|side| side.plane).collect();
        self.convex(&ConvexSide::bevelled(faces, &convex::polygons(&planes)), matter);
    }

    /// Adds a triangle, clockwise from its front. One without area is dropped.
    pub fn triangle(&mut self, corners: [Vec3; 3], surface: SurfaceId, matter: Matter) {
        if let Some(normal) = convex::front_normal(corners) {
            self.push(Shape::Triangle(Triangle { corners, normal, surface }), Aabb::around(corners), matter);
        }
    }

    fn push(&mut self, shape: Shape, bounds: Aabb, matter: Matter) {
        self.obstacles.push(Obstacle { shape, traits: matter.traits });
        self.details.push((matter, bounds));
    }

    pub fn build(self) -> Collision {
        self.build_for(fearless_simd::Level::new())
    }

    /// Builds for the instructions that every processor of this kind has. The answers are the same, only slower.
    pub fn build_baseline(self) -> Collision {
        self.build_for(fearless_simd::Level::baseline())
    }

    fn build_for(self, level: fearless_simd::Level) -> Collision {
        let items: Vec<_> = self.details.iter().map(|&(matter, bounds)| (matter.contents, bounds)).collect();
        Collision {
            level,
            bvh: Bvh::build(&items),
            obstacles: self.obstacles,
            blocks: self.blocks,
            details: self.details,
        }
    }
}

impl ConvexSide {
    /// `faces` followed by the bevels of the solid that `polygons` bound. A bevel takes the likest face's surface.
    pub fn bevelled(faces: &[Self], polygons: &[Vec<Vec3>]) -> Vec<Self> {
        let planes: Vec<_> = faces.iter().map(|side| side.plane).collect();
        let bevel = |plane: Plane| {
            let likeness = |side: &Self| side.plane.normal.dot(plane.normal);
            let likest = faces.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
            Some(Self { plane, surface: likest.surface, bevel: true })
        };
        faces.iter().copied().chain(convex::bevels(&planes, polygons).into_iter().filter_map(bevel)).collect()
    }
}
