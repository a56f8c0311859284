//! The triangles of a glTF or GLB scene, in Source units and axes.

use crate::{FormatError, MAX_FILE_BYTES, Result, error::damaged, is_sane, reader::Record, tri::check_triangle_count};
use ::gltf::{
    Accessor, Gltf, Node, Primitive, Semantic,
    accessor::{DataType, Dimensions},
    buffer::Source,
    json::{Root, validation::Validate},
    mesh::Mode,
};
use base64::Engine;
use glam::{Mat4, Vec3, Vec3Swizzles};

const UNITS_PER_METRE: f32 = 1.0 / crate::METRES_PER_UNIT;

/// `read` fetches a buffer that the scene names, from beside it.
pub fn parse_gltf(bytes: &[u8], read: impl Fn(&str) -> std::result::Result<Vec<u8>, String>) -> Result<Vec<[Vec3; 3]>> {
    let mut gltf = open(bytes)?;
    let mut blob = gltf.blob.take();
    let buffer = |buffer: ::gltf::Buffer| match buffer.source() {
        Source::Bin => blob.take().ok_or_else(|| damaged("its binary part is missing")),
        Source::Uri(uri) => match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, data)) => base64::prelude::BASE64_STANDARD.decode(data).map_err(damaged),
            None => {
                // Only the name counts, so that a scene cannot reach into other folders.
                let path = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                read(path.rsplit(['/', '\\']).next().unwrap_or_default()).map_err(FormatError::Unsupported)
            }
        },
    };
    let (mut buffers, mut total) = (Vec::new(), 0);
    for bytes in gltf.buffers().map(buffer) {
        let bytes = bytes?;
        total += bytes.len() as u64;
        if total > MAX_FILE_BYTES {
            return Err(FormatError::TooLarge);
        }
        buffers.push(bytes);
    }

    let scene = gltf.default_scene().or_else(|| gltf.scenes().next());
    let mut pending: Vec<(Node, Mat4)> =
        scene.iter().flat_map(|own| own.nodes()).map(|node| (node, Mat4::IDENTITY)).collect();
    let (mut placed, mut visited) = (Vec::new(), vec![false; gltf.nodes().len()]);
    while let Some((node, parent)) = pending.pop() {
        if std::mem::replace(&mut visited[node.index()], true) {
            return Err(damaged("a node has two parents"));
        }
        let placement = parent * Mat4::from_cols_array_2d(&node.transform().matrix());
        placed.extend(node.mesh().map(|mesh| (mesh, placement)));
        pending.extend(node.children().map(|child| (child, placement)));
    }
    // Counted first, because nodes share meshes, and so a small file can stand for very many.
    let size_of =
        |mesh: ::gltf::Mesh| mesh.primitives().map(|own| triangle_count(&own).max(1)).fold(0, usize::saturating_add);
    let sizes: Vec<_> = gltf.meshes().map(size_of).collect();
    check_triangle_count(placed.iter().map(|(mesh, _)| sizes[mesh.index()]).fold(0, usize::saturating_add))?;
    let mut triangles = Vec::new();
    for (mesh, placement) in placed {
        mesh.primitives().try_for_each(|own| add_primitive(&own, &buffers, placement, &mut triangles))?;
    }
    if triangles.is_empty() {
        return Err(FormatError::Unsupported("its scene has no triangles; export the map's collision mesh".into()));
    }
    Ok(triangles)
}

fn open(bytes: &[u8]) -> Result<Gltf> {
    let gltf = if bytes.starts_with(b"glTF") {
        // The library trusts the stated length to cover the header.
        let stated = bytes.get(8..12).map(|length| Record(length).u32(0) as usize);
        let whole = stated.filter(|length| (20..=bytes.len()).contains(length));
        Gltf::from_slice_without_validation(&bytes[..whole.ok_or(FormatError::Truncated { part: "the scene" })?])
    } else {
        // The library would take text that begins so for the binary form, past the check above.
        let text = Some(crate::text(bytes)).filter(|own| !own.starts_with("glTF"));
        Gltf::from_slice_without_validation(text.ok_or_else(|| damaged("it was saved as text"))?.as_bytes())
    };
    let gltf = gltf.map_err(damaged)?;
    let root: &Root = gltf.as_json();
    if let Some(name) = root.extensions_required.iter().find(|name| name.contains("mesh")) {
        return Err(FormatError::Unsupported(format!("it needs {name}; export it again without compression")));
    }
    // It also follows these references before it has checked them.
    let mut used = root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|own| own.attributes.values());
    if used.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(damaged("a mesh refers to data that is not there"));
    }
    let mut fault = None;
    root.validate(root, ::gltf::json::Path::new, &mut |path, error| {
        use ::gltf::json::validation::Error::{Missing, Unsupported};
        // Exporters often leave out bounds, which nothing here needs.
        let path = path().to_string();
        let harmless = error == Unsupported || (error == Missing && (path.ends_with(".min") || path.ends_with(".max")));
        fault = fault.take().or((!harmless).then(|| format!("{path}: {error}")));
    });
    fault.map_or(Ok(gltf), |fault| Err(damaged(fault)))
}

/// Looks up an accessor's elements, which are all checked to be inside its buffer.
fn elements<'a>(accessor: &Accessor, buffers: &'a [Vec<u8>]) -> Result<impl Fn(usize) -> Option<Record<'a>> + use<'a>> {
    let view = accessor.view().filter(|_| accessor.sparse().is_none());
    let view = view.ok_or_else(|| FormatError::Unsupported("it has a sparse mesh; export it again without".into()))?;
    let (size, count) = (accessor.size(), accessor.count());
    let stride = view.stride().unwrap_or(size).max(size);
    let bytes = buffers[view.buffer().index()].get(view.offset()..).and_then(|own| own.get(accessor.offset()..));
    let fits = |bytes: &&[u8]| count == 0 || (count - 1).saturating_mul(stride).saturating_add(size) <= bytes.len();
    let bytes = bytes.filter(fits).ok_or(FormatError::Truncated { part: "a mesh" })?;
    Ok(move |index| (index < count).then(|| Record(&bytes[index * stride..][..size])))
}

fn triangle_count(primitive: &Primitive) -> usize {
    let corners = primitive.indices().or_else(|| primitive.get(&Semantic::Positions)).map_or(0, |own| own.count());
    match primitive.mode() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

fn add_primitive(primitive: &Primitive, buffers: &[Vec<u8>], placement: Mat4, out: &mut Vec<[Vec3; 3]>) -> Result<()> {
    let corners_of: fn(usize) -> [usize; 3] = match primitive.mode() {
        Mode::Triangles => |number| [number * 3, number * 3 + 1, number * 3 + 2],
        Mode::TriangleStrip => |number| [number, number + 1, number + 2],
        Mode::TriangleFan => |number| [0, number + 1, number + 2],
        _ => return Ok(()),
    };
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(()) };
    if (positions.data_type(), positions.dimensions()) != (DataType::F32, Dimensions::Vec3) {
        return Err(damaged("its positions are not three floats each"));
    }
    let points = elements(&positions, buffers)?;
    let indices = primitive.indices().map(|own| Ok((elements(&own, buffers)?, own.data_type().size()))).transpose()?;
    let index = |place: usize| match &indices {
        None => Some(place),
        Some((indices, width)) => {
            Some(indices(place)?.0[..*width].iter().rfold(0, |number, &byte| number << 8 | usize::from(byte)))
        }
    };
    let corner = |place: usize| {
        let point = index(place).and_then(&points).ok_or_else(|| damaged("a triangle refers to a missing corner"))?;
        let point = placement.transform_point3(point.vec(0)).zxy() * UNITS_PER_METRE;
        if is_sane(point) { Ok(point) } else { Err(damaged(format!("{point} is not a position in a map"))) }
    };
    for [a, b, c] in (0..triangle_count(primitive)).map(corners_of) {
        // glTF's fronts run anticlockwise, and Source's clockwise.
        out.push([corner(a)?, corner(c)?, corner(b)?]);
    }
    Ok(())
}
