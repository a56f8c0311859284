//! VBSP maps, versions 19 to 21, with every cross-reference checked and resolved.

mod brushes;
mod container;
mod faces;
mod props;
mod tree;

pub use brushes::{Brush, Plane, Side};
pub use container::{Lump, LumpId, LumpPatch};
pub use faces::{Displacement, DisplacementFlags, Face, FaceLightmap, TexInfo, Texture};
pub use props::{PropSolidity, StaticProp};
pub use tree::{BrushModel, Tree};

use crate::{
    Result,
    entity::{Entity, parse_entities},
    error::damaged,
    zip::Zip,
};
use container::Container;
use rayon::prelude::*;
use std::borrow::Cow;

#[derive(Debug)]
pub struct Bsp {
    pub version: u32,
    pub revision: i32,
    pub entities: Vec<Entity>,
    pub textures: Vec<Texture>,
    pub brushes: Vec<Brush>,
    /// Model 0 is the world.
    pub models: Vec<BrushModel>,
    pub faces: Vec<Face>,
    pub displacements: Vec<Displacement>,
    pub props: Vec<StaticProp>,
    pub tree: Tree,
    /// Four bytes a luxel. It is the largest lump and only drawing needs it, so it stays packed.
    pub lighting: Lump<'static>,
    pub pakfile: Option<Zip>,
    /// Optional parts that were left out, and why.
    pub warnings: Vec<String>,
}

impl Bsp {
    /// Reads a map. Later `patches` win; one made for another revision of the map is skipped.
    pub fn parse(bytes: &[u8], patches: &[LumpPatch]) -> Result<Self> {
        let mut container = Container::parse(bytes)?;
        let mut warnings = Vec::new();
        for patch in patches {
            if patch.map_revision == container.revision || patch.map_revision == 0 {
                container.patches.push(patch);
            } else {
                warnings.push(format!(
                    "a patch for lump {} was skipped: it is for revision {} of the map, and this is revision {}",
                    patch.lump, patch.map_revision, container.revision
                ));
            }
        }

        let present = |id| container.lump(id).is_ok_and(|lump| !lump.is_empty());
        let hdr = !present(LumpId::Faces)
            || (!present(LumpId::Lighting) && present(LumpId::HdrLighting) && present(LumpId::HdrFaces));
        let (face_lump, light_lump) =
            if hdr { (LumpId::HdrFaces, LumpId::HdrLighting) } else { (LumpId::Faces, LumpId::Lighting) };
        let lumps = Lumps::unpack(&container, face_lump)?;

        let planes = brushes::planes(&lumps)?;
        let textures = faces::textures(&lumps)?;
        let tex_infos = faces::tex_infos(&lumps, textures.len());
        let brushes = brushes::brushes(&lumps, &planes, &tex_infos)?;
        let faces = faces::faces(&lumps, face_lump, &planes, &tex_infos)?;
        let tree = Tree::parse(&lumps, container.lump(LumpId::Leaves)?.version, &planes)?;

        let props = optional(props::static_props(&container), "the static props", &mut warnings);
        let lighting = optional(container.lump(light_lump).map(Lump::into_owned), "the lighting", &mut warnings);
        let pakfile = container
            .lump(LumpId::Pakfile)
            .and_then(|lump| (!lump.is_empty()).then(|| Zip::parse(lump.stored.as_ref().into())).transpose());
        let pakfile = optional(pakfile, "the packed files", &mut warnings);

        Ok(Self {
            version: container.version,
            revision: container.revision,
            entities: parse_entities(lumps.get(LumpId::Entities))
                .map_err(|error| damaged(format!("in the entity list, {error}")))?,
            models: tree.models(&lumps, brushes.len(), &faces)?,
            displacements: faces::displacements(&lumps, &faces)?,
            textures,
            brushes,
            faces,
            props,
            tree,
            lighting,
            pakfile,
            warnings,
        })
    }
}

fn optional<T: Default>(part: Result<T>, name: &str, warnings: &mut Vec<String>) -> T {
    part.unwrap_or_else(|error| {
        warnings.push(format!("{name} were left out: {error}"));
        T::default()
    })
}

/// The lumps that geometry needs, unpacked side by side.
struct Lumps<'a>(Vec<(LumpId, Cow<'a, [u8]>)>);

impl<'a> Lumps<'a> {
    fn unpack(container: &Container<'a>, faces: LumpId) -> Result<Self> {
        use LumpId::*;
        #[rustfmt::skip]
        let needed = [
            DispVertices, Entities, Planes, TexData, Vertices, Nodes, TexInfo, Leaves, Edges, faces, SurfEdges,
            Models, LeafBrushes, Brushes, BrushSides, DispInfo, MaterialNames, MaterialNameOffsets,
        ];
        if needed.iter().flat_map(|&id| container.lump(id)).map(|lump| lump.unpacked_bytes()).sum::<u64>()
            > crate::MAX_FILE_BYTES
        {
            return Err(crate::FormatError::TooLarge);
        }
        let unpacked: Vec<_> =
            needed.into_par_iter().with_max_len(1).map(|id| Ok((id, container.lump(id)?.unpack()?))).collect();
        // Collected first so that the same damage always gives the same error.
        unpacked.into_iter().collect::<Result<_>>().map(Self)
    }

    fn get(&self, id: LumpId) -> &[u8] {
        &self.0.iter().find(|(own, _)| *own == id).expect("every lump in use is listed in `unpack`").1
    }

    fn records(&self, id: LumpId, size: usize) -> crate::reader::Records<'_> {
        crate::reader::records(self.get(id), size)
    }
}
