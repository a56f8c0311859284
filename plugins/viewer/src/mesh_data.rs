use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};
use mapscope_core::Rgb;
use mapscope_world::{Aabb, Placement};

/// An sRGB colour and an opacity, as vertices hold them.
pub fn linear([red, green, blue]: Rgb, alpha: f32) -> Vec4 {
    Color::srgb_u8(red, green, blue).to_linear().with_alpha(alpha).to_vec4()
}

/// Many coloured shapes gathered into one mesh: either triangles or lines.
#[derive(Debug, Clone, Default)]
pub struct MeshData {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    colours: Vec<Vec4>,
    uvs: Vec<Vec2>,
    lightmap_uvs: Vec<Vec2>,
    indices: Vec<u32>,
    lines: bool,
}

/// A box's sides as indices into [`Aabb::corners`], anticlockwise from outside.
const BOX_SIDES: [[usize; 4]; 6] = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

impl MeshData {
    pub fn is_empty(&self) -> bool {
        self.indices.is_empty()
    }

    /// Returns the vertex's index.
    pub fn vertex(&mut self, position: Vec3, normal: Vec3, colour: Vec4, uv: Vec2, lightmap_uv: Option<Vec2>) -> u32 {
        self.positions.push(position);
        self.normals.push(normal);
        self.colours.push(colour);
        self.uvs.push(uv);
        self.lightmap_uvs.push(lightmap_uv.unwrap_or(Vec2::NEG_ONE));
        self.positions.len() as u32 - 1
    }

    /// Anticlockwise from the front.
    pub fn triangle(&mut self, vertices: [u32; 3]) {
        self.indices.extend(vertices);
    }

    /// A convex polygon, anticlockwise from the front.
    pub fn polygon(&mut self, corners: &[Vec3], colour: Vec4) {
        let turns = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0]));
        let (normal, first) = (turns.sum::<Vec3>().normalize_or(Vec3::Z), self.positions.len() as u32);
        corners.iter().for_each(|&corner| _ = self.vertex(corner, normal, colour, Vec2::ZERO, None));
        (first + 2..self.positions.len() as u32).for_each(|last| self.triangle([first, last - 1, last]));
    }

    pub fn cuboid(&mut self, bounds: Aabb, placement: &Placement, colour: Vec4) {
        let corners = bounds.corners().map(|corner| placement.point(corner));
        BOX_SIDES.iter().for_each(|side| self.polygon(&side.map(|corner| corners[corner]), colour));
    }

    /// An upright many-sided body through rings given as (height, radius), from the bottom.
    pub fn turned(&mut self, base: Vec3, rings: &[(f32, f32)], colour: Vec4) {
        const SIDES: u8 = 14;
        let at = |side: u8, (height, radius): (f32, f32)| {
            base + (Vec2::from_angle(std::f32::consts::TAU * f32::from(side) / f32::from(SIDES)) * radius)
                .extend(height)
        };
        for (pair, side) in rings.windows(2).flat_map(|pair| (0..SIDES).map(move |side| (pair, side))) {
            self.polygon(&[at(side, pair[0]), at(side + 1, pair[0]), at(side + 1, pair[1]), at(side, pair[1])], colour);
        }
    }

    /// Makes this a mesh of lines.
    pub fn line(&mut self, from: Vec3, to: Vec3, colour: Vec4) {
        self.lines = true;
        let ends = [from, to].map(|end| self.vertex(end, Vec3::Z, colour, Vec2::ZERO, None));
        self.indices.extend(ends);
    }

    pub fn outline(&mut self, corners: &[Vec3], colour: Vec4) {
        corners.iter().zip(corners.iter().cycle().skip(1)).for_each(|(&from, &to)| self.line(from, to, colour));
    }

    pub fn box_outline(&mut self, bounds: Aabb, placement: &Placement, colour: Vec4) {
        box_edges(bounds).for_each(|[from, to]| self.line(placement.point(from), placement.point(to), colour));
    }
}

pub(crate) fn box_edges(bounds: Aabb) -> impl Iterator<Item = [Vec3; 2]> {
    let corners = bounds.corners();
    (0..8).flat_map(move |from| {
        [1, 2, 4]
            .into_iter()
            .filter(move |axis| from & axis == 0)
            .map(move |axis| [corners[from], corners[from | axis]])
    })
}

impl From<MeshData> for Mesh {
    fn from(data: MeshData) -> Self {
        let topology = if data.lines { PrimitiveTopology::LineList } else { PrimitiveTopology::TriangleList };
        Mesh::new(topology, RenderAssetUsages::RENDER_WORLD)
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, data.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, data.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, data.colours)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, data.uvs)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_1, data.lightmap_uvs)
            .with_inserted_indices(Indices::U32(data.indices))
    }
}
