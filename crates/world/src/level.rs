use crate::{Aabb, Brush, Contents, Entity};
use glam::{UVec2, Vec2, Vec3};
use mapscope_formats::bsp::{DisplacementFlags, Lump, StaticProp, Texture};

/// Geometry as its author built it, whatever file it came from. The default is no geometry at all.
#[derive(Debug, Default)]
pub struct Level {
    pub materials: Vec<Texture>,
    /// Model 0 is the world; entities place the rest.
    pub models: Vec<Model>,
    pub props: Vec<StaticProp>,
    pub entities: Vec<Entity>,
    pub lighting: Lighting,
    /// Around the 3D skybox, which is scenery far from the playable part.
    pub skybox: Aabb,
}

#[derive(Debug, Clone, Default)]
pub struct Model {
    pub bounds: Aabb,
    pub brushes: Vec<Brush>,
    pub faces: Vec<Face>,
}

/// A drawn surface: a brush face, a displacement or a triangle mesh.
#[derive(Debug, Clone)]
pub struct Face {
    /// An index into [`Level::materials`].
    pub material: usize,
    pub kind: FaceKind,
    pub vertices: Vec<Vertex>,
    /// Clockwise, seen from the front.
    pub triangles: Vec<[u32; 3]>,
    pub light: Option<FaceLight>,
    /// Set when the triangles themselves collide, with no brush behind them.
    pub terrain: Option<Terrain>,
    pub in_skybox: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FaceKind {
    Opaque,
    /// Glass, fences and the like.
    SeeThrough,
    Water,
    Sky,
    /// Triggers and other tool textures, which the game does not draw.
    Tool,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    /// In whole textures.
    pub uv: Vec2,
    /// In luxels, from the centre of the face's first.
    pub luxel: Vec2,
    /// How far the second material has taken over, 0 to 255.
    pub alpha: f32,
}

#[derive(Debug, Clone, Copy)]
pub struct Terrain {
    pub contents: Contents,
    pub flags: DisplacementFlags,
    /// Displacements are one-sided; an imported mesh's winding cannot be trusted.
    pub two_sided: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct FaceLight {
    pub luxels: UVec2,
    pub source: LightSource,
}

#[derive(Debug, Clone, Copy)]
pub enum LightSource {
    /// At this byte offset in [`Lighting::Stored`].
    Stored(usize),
    /// Luxel (x, y) is at `origin + x · steps[0] + y · steps[1]`.
    Plane { origin: Vec3, steps: [Vec3; 2] },
    /// Each vertex is a luxel.
    Vertices,
}

#[derive(Debug, Default)]
pub enum Lighting {
    #[default]
    None,
    Stored(Lump<'static>),
    /// Traced when the map is drawn, from a sun in this direction and the level's `light` entities.
    Traced {
        towards_sun: Vec3,
    },
}

impl Face {
    pub fn corners(&self) -> impl Iterator<Item = [Vec3; 3]> {
        self.triangles.iter().map(|triangle| triangle.map(|vertex| self.vertices[vertex as usize].position))
    }

    /// Adds a convex polygon, given clockwise.
    pub(crate) fn push_polygon(&mut self, vertices: impl IntoIterator<Item = Vertex>) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(vertices);
        self.triangles.extend((first + 2..self.vertices.len() as u32).map(|last| [first, last - 1, last]));
    }

    /// Makes this face a mesh, with normals that follow its slopes.
    pub(crate) fn set_grid(&mut self, vertices: Vec<Vertex>, triangles: impl Iterator<Item = [usize; 3]>) {
        self.vertices = vertices;
        self.triangles = triangles.map(|triangle| triangle.map(|vertex| vertex as u32)).collect();
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|vertex| self.vertices[vertex as usize].position);
            triangle.iter().for_each(|&vertex| self.vertices[vertex as usize].normal += (c - a).cross(b - a));
        }
        self.vertices.iter_mut().for_each(|vertex| vertex.normal = vertex.normal.normalize_or(Vec3::Z));
    }

    pub(crate) fn new(material: usize, kind: FaceKind) -> Self {
        Self { material, kind, vertices: vec![], triangles: vec![], light: None, terrain: None, in_skybox: false }
    }
}

impl Level {
    /// A level made of loose two-sided triangles, such as an exported collision mesh.
    pub fn from_triangles(triangles: &[[Vec3; 3]]) -> Self {
        let mut face = Face::new(0, FaceKind::Opaque);
        face.terrain = Some(Terrain { contents: Contents::SOLID, flags: DisplacementFlags::empty(), two_sided: true });
        for &corners in triangles {
            if let Some(normal) = crate::convex::front_normal(corners) {
                face.push_polygon(corners.map(|position| Vertex { position, normal, ..Vertex::default() }));
            }
        }
        let bounds = Aabb::around(triangles.iter().flatten().copied());
        Self {
            materials: vec![Texture { name: "mesh".into(), reflectivity: Vec3::splat(0.35), size: Vec2::ONE }],
            models: vec![Model { bounds, brushes: Vec::new(), faces: vec![face] }],
            ..Self::default()
        }
    }

    /// False for a nav opened without its map.
    pub fn has_geometry(&self) -> bool {
        !self.models.is_empty()
    }
}
