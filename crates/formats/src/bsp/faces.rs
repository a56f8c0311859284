//! What is drawn: textures, faces and displacements.

use super::{LumpId, Lumps, Plane};
use crate::{
    Contents, Result, SurfaceFlags,
    error::damaged,
    is_sane,
    reader::{Budget, Reader, Record, lookup, lookup_run},
};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};

const MAX_NAME_BYTES: usize = 512;
/// Compilers allow 128 luxels a side at most.
const MAX_LIGHTMAP_SIDE: i32 = 256;

#[derive(Debug, Clone)]
pub struct Texture {
    pub name: String,
    /// The average colour, in linear light.
    pub reflectivity: Vec3,
    pub size: Vec2,
}

#[derive(Debug, Clone, Copy)]
pub struct TexInfo {
    /// An index into [`super::Bsp::textures`].
    pub texture: usize,
    pub flags: SurfaceFlags,
    /// A point p is at texel `(p, 1) · axis`.
    pub texel_axes: [Vec4; 2],
    pub luxel_axes: [Vec4; 2],
}

#[derive(Debug, Clone)]
pub struct Face {
    /// Clockwise, seen from the front.
    pub corners: Vec<Vec3>,
    pub normal: Vec3,
    pub info: Option<TexInfo>,
    /// The base of a displacement, which is neither drawn nor solid.
    pub displaced: bool,
    pub lightmap: Option<FaceLightmap>,
}

#[derive(Debug, Clone, Copy)]
pub struct FaceLightmap {
    /// In bytes, into [`super::Bsp::lighting`].
    pub offset: usize,
    pub first_luxel: IVec2,
    pub luxels: UVec2,
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct DisplacementFlags: u32 {
        const NO_HULL = 0x4;
        const NO_RAY = 0x8;
    }
}

#[derive(Debug, Clone)]
pub struct Displacement {
    /// An index into [`super::Bsp::faces`].
    pub face: usize,
    pub flags: DisplacementFlags,
    pub contents: Contents,
    /// Vertices along one side of the square grid.
    pub width: usize,
    pub positions: Vec<Vec3>,
    /// The same vertices before they were displaced, which is where textures are measured.
    pub base_positions: Vec<Vec3>,
    /// How far each vertex blends to the second material, 0 to 255.
    pub alphas: Vec<f32>,
}

impl Displacement {
    /// The triangles of a grid `width` vertices square, clockwise. The diagonals alternate.
    pub fn triangles(width: usize) -> impl Iterator<Item = [usize; 3]> {
        let w = width;
        (0..w - 1).flat_map(move |i| (0..w - 1).map(move |j| i * w + j)).flat_map(move |k| {
            if k % 2 == 0 {
                [[k, k + w, k + w + 1], [k, k + w + 1, k + 1]]
            } else {
                [[k, k + w, k + 1], [k + 1, k + w, k + w + 1]]
            }
        })
    }
}

pub(super) fn textures(lumps: &Lumps) -> Result<Vec<Texture>> {
    let offsets: Vec<_> = lumps.records(LumpId::MaterialNameOffsets, 4).map(|record| record.i32(0)).collect();
    let texture = |record: Record| {
        let offset = *lookup(&offsets, record.i32(12), "material name")?;
        let name = Reader::at(lumps.get(LumpId::MaterialNames), offset, "the material names")?.rest();
        let reflectivity = record.vec(0);
        Ok(Texture {
            name: crate::reader::padded_str(&name[..name.len().min(MAX_NAME_BYTES)]),
            reflectivity: if reflectivity.is_finite() { reflectivity } else { Vec3::splat(0.3) },
            size: IVec2::new(record.i32(16), record.i32(20)).max(IVec2::ONE).as_vec2(),
        })
    };
    lumps.records(LumpId::TexData, 32).map(texture).collect()
}

pub(super) fn tex_infos(lumps: &Lumps, texture_count: usize) -> Vec<Option<TexInfo>> {
    let info = |record: Record| {
        let axis = |at| record.vec(at).extend(record.f32(at + 12));
        Some(TexInfo {
            texture: usize::try_from(record.i32(68)).ok().filter(|&index| index < texture_count)?,
            flags: SurfaceFlags::from_bits_retain(record.u32(64)),
            texel_axes: [axis(0), axis(16)],
            luxel_axes: [axis(32), axis(48)],
        })
    };
    lumps.records(LumpId::TexInfo, 72).map(info).collect()
}

pub(super) fn faces(lumps: &Lumps, lump: LumpId, planes: &[Plane], infos: &[Option<TexInfo>]) -> Result<Vec<Face>> {
    let vertices: Vec<_> = lumps.records(LumpId::Vertices, 12).map(|record| record.point(0)).collect::<Result<_>>()?;
    let edges: Vec<_> = lumps.records(LumpId::Edges, 4).map(|record| [record.u16(0), record.u16(2)]).collect();
    let surf_edges: Vec<_> = lumps.records(LumpId::SurfEdges, 4).map(|record| record.i32(0)).collect();
    let corner = |&edge: &i32| {
        let ends = lookup(&edges, edge.unsigned_abs(), "edge")?;
        lookup(&vertices, ends[usize::from(edge < 0)], "vertex").copied()
    };
    let mut budget = Budget::for_items(surf_edges.len());
    let face = |record: Record| {
        let run = lookup_run(&surf_edges, record.i32(4), record.i16(8), "face edges")?;
        budget.spend(run.len(), "faces")?;
        Ok(Face {
            corners: run.iter().map(corner).collect::<Result<_>>()?,
            normal: lookup(planes, record.u16(0), "plane")?.normal,
            info: usize::try_from(record.i16(10)).ok().and_then(|index| *infos.get(index)?),
            displaced: record.i16(12) >= 0,
            lightmap: lightmap(record),
        })
    };
    lumps.records(lump, 56).map(face).collect()
}

fn lightmap(face: Record) -> Option<FaceLightmap> {
    let size = IVec2::new(face.i32(36), face.i32(40));
    let lit = face.u8(16) != 255 && size.min_element() >= 0 && size.max_element() < MAX_LIGHTMAP_SIDE;
    lit.then_some(())?;
    Some(FaceLightmap {
        offset: face.i32(20).try_into().ok()?,
        first_luxel: IVec2::new(face.i32(28), face.i32(32)),
        luxels: size.as_uvec2() + 1,
    })
}

pub(super) fn displacements(lumps: &Lumps, faces: &[Face]) -> Result<Vec<Displacement>> {
    let vertices: Vec<_> = lumps.records(LumpId::DispVertices, 20).collect();
    let mut budget = Budget::for_items(vertices.len());
    let displacement = |record: Record| {
        let (start, power) = (record.point(0)?, record.i32(20));
        let base = <[Vec3; 4]>::try_from(&lookup(faces, record.u16(36), "face")?.corners[..]);
        let (Ok(mut corners), 1..=4) = (base, power) else {
            return Err(damaged("a displacement is not a square grid"));
        };
        let nearest = (0..4).min_by(|&a, &b| corners[a].distance(start).total_cmp(&corners[b].distance(start)));
        corners.rotate_left(nearest.unwrap_or(0));

        let width = (1 << power) + 1;
        let own = lookup_run(&vertices, record.i32(12), (width * width) as i64, "displacement vertices")?;
        budget.spend(own.len(), "displacements")?;
        let along = |step: usize| step as f32 / (width - 1) as f32;
        let base_positions: Vec<_> = (0..own.len())
            .map(|k| {
                let (i, j) = (along(k / width), along(k % width));
                corners[0].lerp(corners[1], i).lerp(corners[3].lerp(corners[2], i), j)
            })
            .collect();
        let positions: Vec<_> =
            base_positions.iter().zip(own).map(|(&base, vertex)| base + vertex.vec(0) * vertex.f32(12)).collect();
        if !positions.iter().copied().all(is_sane) {
            return Err(damaged("a displacement's vertex is not a position in a map"));
        }
        // Older compilers keep a tessellation level in this word, and set no top bit.
        let word = record.u32(24);
        Ok(Displacement {
            face: record.u16(36).into(),
            flags: DisplacementFlags::from_bits_truncate(if word >> 31 == 1 { word } else { 0 }),
            contents: Contents::from_bits_retain(record.u32(32)),
            width,
            positions,
            base_positions,
            alphas: own.iter().map(|vertex| vertex.f32(16)).collect(),
        })
    };
    lumps.records(LumpId::DispInfo, 176).map(displacement).collect()
}
