//! How a model looks: its most detailed meshes in the first skin, from its `.mdl`, `.vvd` and `.vtx`.

use crate::{
    Result,
    reader::{Budget, Reader, Record, lookup, lookup_run},
};
use glam::{Vec2, Vec3};

const PART: &str = "the model";

#[derive(Debug, Clone)]
pub struct StudioMesh {
    /// The names that its material may have, likeliest first.
    pub materials: Vec<String>,
    /// Position, normal and place in the texture.
    pub vertices: Vec<(Vec3, Vec3, Vec2)>,
    /// Clockwise, seen from the front.
    pub triangles: Vec<[u32; 3]>,
}

/// A record, with the place in its file that its own offsets count from.
#[derive(Clone, Copy)]
struct Node<'a> {
    file: &'a [u8],
    at: i64,
    fields: Record<'a>,
}

impl<'a> Node<'a> {
    fn root(file: &'a [u8], size: usize) -> Result<Self> {
        Ok(Self { file, at: 0, fields: Reader::new(file, PART).record(size)? })
    }

    /// The list whose count and offset are in these fields.
    fn list(self, count: usize, offset: usize, size: usize) -> Result<impl Iterator<Item = Node<'a>>> {
        let start = self.at + i64::from(self.fields.i32(offset));
        let records = Reader::at(self.file, start, PART)?.records(self.fields.u32(count), size)?;
        Ok((start..).step_by(size).zip(records).map(move |(at, fields)| Node { at, fields, ..self }))
    }

    fn text(self, base: i64) -> Result<String> {
        let rest = Reader::at(self.file, base + i64::from(self.fields.i32(0)), PART)?.rest();
        Ok(crate::reader::padded_str(&rest[..rest.len().min(260)]))
    }
}

pub fn parse_meshes(mdl: &[u8], vvd: &[u8], vtx: &[u8]) -> Result<Vec<StudioMesh>> {
    const MOST_FOLDERS: usize = 16;
    let (header, pool) = (Node::root(mdl, 240)?, vertices(vvd)?);
    let textures: Vec<_> = header.list(204, 208, 64)?.map(|own| own.text(own.at)).collect::<Result<_>>()?;
    let folders: Vec<_> = header.list(212, 216, 4)?.take(MOST_FOLDERS).map(|own| own.text(0)).collect::<Result<_>>()?;
    let skin: Vec<_> = header.list(220, 228, 2)?.map(|own| own.fields.u16(0)).collect();

    let (mut meshes, mut budget) = (Vec::new(), Budget::for_items(vtx.len()));
    for (part, drawn_part) in header.list(232, 236, 16)?.zip(Node::root(vtx, 36)?.list(28, 32, 8)?) {
        // A body part's first choice, at its first level of detail.
        let Some((model, drawn)) = part.list(4, 12, 148)?.zip(drawn_part.list(0, 4, 8)?).next() else { continue };
        let Some(detail) = drawn.list(0, 4, 12)?.next() else { continue };
        for (mesh, drawn) in model.list(72, 76, 116)?.zip(detail.list(0, 4, 9)?) {
            let texture = lookup(&textures, *lookup(&skin, mesh.fields.i32(0), "skin entry")?, "texture")?;
            let first = i64::from(model.fields.i32(84) / 48) + i64::from(mesh.fields.i32(12));
            let vertices = lookup_run(&pool, first, mesh.fields.i32(8), "model vertices")?;
            budget.spend(vertices.len() + 64, "meshes")?;
            // Most version 49 models have two more fields in each strip group.
            let mut read = |group_size| triangles(drawn, group_size, vertices.len(), &mut budget);
            let triangles = if header.fields.u32(4) >= 49 { read(33).or_else(|_| read(25)) } else { read(25) }?;
            let materials =
                folders.iter().map(|folder| format!("{folder}/{texture}")).chain([texture.clone()]).collect();
            meshes.push(StudioMesh { materials, vertices: vertices.to_vec(), triangles });
        }
    }
    Ok(meshes)
}

fn vertices(vvd: &[u8]) -> Result<Vec<(Vec3, Vec3, Vec2)>> {
    let header = Node::root(vvd, 64)?;
    let vertex =
        |Node { fields, .. }| Ok((fields.point(16)?, fields.vec(28), Vec2::new(fields.f32(40), fields.f32(44))));
    let stored: Vec<_> = header.list(16, 56, 48)?.map(vertex).collect::<Result<_>>()?;
    // With several levels of detail the vertices are stored out of order, and runs put them back.
    let (mut ordered, mut budget) = (Vec::new(), Budget::for_items(stored.len()));
    for Node { fields, .. } in header.list(48, 52, 12)? {
        let run = lookup_run(&stored, fields.i32(4), fields.i32(8), "model vertices")?;
        budget.spend(run.len(), "vertex runs")?;
        ordered.extend_from_slice(run);
    }
    Ok(if ordered.is_empty() { stored } else { ordered })
}

fn triangles(mesh: Node, group_size: usize, vertex_count: usize, budget: &mut Budget) -> Result<Vec<[u32; 3]>> {
    let mut corners = Vec::new();
    for group in mesh.list(0, 4, group_size)? {
        let originals: Vec<_> = group.list(0, 4, 9)?.map(|own| u32::from(own.fields.u16(4))).collect();
        budget.spend(originals.len() + group.fields.u32(8) as usize + 1, "strip groups")?;
        for index in group.list(8, 12, 2)? {
            corners.push(*lookup(&originals, index.fields.u16(0), "strip vertex")?);
        }
    }
    let in_range = corners.iter().all(|&corner| (corner as usize) < vertex_count);
    in_range
        .then(|| corners.as_chunks().0.to_vec())
        .ok_or_else(|| crate::error::damaged("a triangle names a vertex that does not exist"))
}
