//! The node tree, which says whose each brush is and which sealed region a point lies in.

use super::{Face, LumpId, Lumps, Plane};
use crate::{
    Result,
    error::damaged,
    reader::{Budget, Record, lookup, lookup_run},
};
use glam::Vec3;
use std::ops::Range;

#[derive(Debug, Clone)]
pub struct BrushModel {
    /// Relative to the entity's origin, as is all of the model.
    pub mins: Vec3,
    pub maxs: Vec3,
    /// Indices into [`super::Bsp::brushes`], ascending.
    pub brushes: Vec<usize>,
    pub faces: Range<usize>,
}

#[derive(Debug)]
pub struct Tree {
    nodes: Vec<(Plane, [i32; 2])>,
    leaves: Vec<Leaf>,
}

#[derive(Debug)]
struct Leaf {
    region: u16,
    first_brush: u16,
    brush_count: u16,
}

impl Tree {
    pub(super) fn parse(lumps: &Lumps, leaf_version: i32, planes: &[Plane]) -> Result<Self> {
        let node = |record: Record| Ok((*lookup(planes, record.i32(0), "plane")?, [record.i32(4), record.i32(8)]));
        let leaf = |record: Record| Leaf {
            region: record.u16(6) & 0x1FF,
            first_brush: record.u16(24),
            brush_count: record.u16(26),
        };
        Ok(Self {
            nodes: lumps.records(LumpId::Nodes, 32).map(node).collect::<Result<_>>()?,
            leaves: lumps.records(LumpId::Leaves, if leaf_version == 0 { 56 } else { 32 }).map(leaf).collect(),
        })
    }

    /// The sealed region around a point, or `None` in solid. A 3D skybox is a region of its own.
    pub fn region_at(&self, point: Vec3) -> Option<u16> {
        const MAX_DEPTH: usize = 1024;
        let mut child = 0;
        for _ in 0..MAX_DEPTH {
            let Ok(node) = usize::try_from(child) else {
                return Some(self.leaves.get(!child as usize)?.region).filter(|&region| region != 0);
            };
            let (plane, children) = self.nodes.get(node)?;
            child = children[usize::from(plane.height_of(point) < 0.0)];
        }
        None
    }

    pub(super) fn models(&self, lumps: &Lumps, brush_count: usize, faces: &[Face]) -> Result<Vec<BrushModel>> {
        let leaf_brushes: Vec<_> = lumps.records(LumpId::LeafBrushes, 2).map(|record| record.u16(0)).collect();
        let records = lumps.records(LumpId::Models, 48);
        let mut budget = Budget::for_items(self.nodes.len() + leaf_brushes.len() + faces.len() + records.len());
        let model = |record: Record| {
            let mut brushes = Vec::new();
            let mut pending = vec![record.i32(36)];
            while let Some(child) = pending.pop() {
                budget.spend(1, "tree nodes")?;
                if child >= 0 {
                    pending.extend(lookup(&self.nodes, child, "node")?.1);
                    continue;
                }
                let leaf = lookup(&self.leaves, !child, "leaf")?;
                let own = lookup_run(&leaf_brushes, leaf.first_brush, leaf.brush_count, "leaf brushes")?;
                budget.spend(own.len(), "leaves")?;
                brushes.extend(own.iter().map(|&brush| usize::from(brush)));
            }
            brushes.sort_unstable();
            brushes.dedup();
            if brushes.last().is_some_and(|&last| last >= brush_count) {
                return Err(damaged("a leaf refers to a brush that does not exist"));
            }
            let face_count = lookup_run(faces, record.i32(40), record.i32(44), "faces")?.len();
            budget.spend(face_count, "models")?;
            let first_face = if face_count == 0 { 0 } else { record.i32(40) as usize };
            let faces = first_face..first_face + face_count;
            Ok(BrushModel { mins: record.point(0)?, maxs: record.point(12)?, brushes, faces })
        };
        let models: Vec<_> = records.map(model).collect::<Result<_>>()?;
        if models.is_empty() { Err(damaged("it has no world model")) } else { Ok(models) }
    }
}
