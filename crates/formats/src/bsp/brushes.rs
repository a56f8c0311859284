use super::{LumpId, Lumps, TexInfo};
use crate::{
    Contents, Result, SurfaceFlags,
    error::damaged,
    reader::{Budget, lookup, lookup_run},
};
use glam::Vec3;

/// The points x with `normal · x = distance`.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Plane {
    pub normal: Vec3,
    pub distance: f32,
}

impl Plane {
    pub fn through(point: Vec3, normal: Vec3) -> Self {
        Self { normal, distance: normal.dot(point) }
    }

    /// Positive in front of the plane.
    pub fn height_of(self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.distance
    }
}

#[derive(Debug, Clone)]
pub struct Brush {
    pub contents: Contents,
    pub sides: Vec<Side>,
}

#[derive(Debug, Clone, Copy)]
pub struct Side {
    pub plane: Plane,
    /// An index into [`super::Bsp::textures`].
    pub texture: Option<usize>,
    pub flags: SurfaceFlags,
    /// Added by the compiler so that boxes do not catch on corners; not a real face.
    pub bevel: bool,
}

pub(super) fn planes(lumps: &Lumps) -> Result<Vec<Plane>> {
    let planes =
        lumps.records(LumpId::Planes, 20).map(|record| Plane { normal: record.vec(0), distance: record.f32(12) });
    let sound = |plane: &Plane| plane.normal.length_squared() < 1.1 && plane.distance.abs() < 1e9;
    planes.map(|plane| Some(plane).filter(sound).ok_or_else(|| damaged("a plane is not a number"))).collect()
}

pub(super) fn brushes(lumps: &Lumps, planes: &[Plane], tex_infos: &[Option<TexInfo>]) -> Result<Vec<Brush>> {
    let side = |record: crate::reader::Record| {
        let info = usize::try_from(record.i16(2)).ok().and_then(|index| *tex_infos.get(index)?);
        Ok(Side {
            plane: *lookup(planes, record.u16(0), "plane")?,
            texture: info.map(|info| info.texture),
            flags: info.map(|info| info.flags).unwrap_or_default(),
            // Later branches keep a "thin" flag in the next byte.
            bevel: record.u8(6) != 0,
        })
    };
    let sides: Vec<_> = lumps.records(LumpId::BrushSides, 8).map(side).collect::<Result<_>>()?;
    let mut budget = Budget::for_items(sides.len());
    lumps
        .records(LumpId::Brushes, 12)
        .map(|record| {
            let sides = lookup_run(&sides, record.i32(0), record.i32(4), "brush sides")?;
            budget.spend(sides.len(), "brushes")?;
            Ok(Brush { contents: Contents::from_bits_retain(record.u32(8)), sides: sides.to_vec() })
        })
        .collect()
}
