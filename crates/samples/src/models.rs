//! A model's files, and a texture.

use crate::{floats, padded, shorts, words};

/// `length` zeros, with each part at its offset.
fn laid_out(length: usize, parts: &[(usize, Vec<u8>)]) -> Vec<u8> {
    let mut bytes = vec![0; length];
    parts.iter().for_each(|(at, part)| bytes[*at..][..part.len()].copy_from_slice(part));
    bytes
}

/// One body part with one mesh of three vertices, in the material `wood`.
pub fn mdl() -> Vec<u8> {
    let (texture, folders, skin, part, model, mesh, name) = (336, 400, 404, 408, 424, 572, 688);
    let parts = [
        (0, [b"IDST".to_vec(), words(&[48, 7])].concat()),
        (104, floats(&[0., 0., 0., 40., 40., 40.])),
        (204, words(&[1, texture, 1, folders, 1, 1, skin, 1, part])),
        (308, words(&[name])),
        (332, words(&[1])),
        (texture, words(&[name - texture])),
        (folders, words(&[name])),
        (part, words(&[0, 1, 0, model - part])),
        (model + 72, words(&[1, mesh - model])),
        (mesh, words(&[0, 0, 3, 0])),
        (name, b"wood".to_vec()),
    ];
    laid_out(696, &parts.map(|(at, part)| (at as usize, part)))
}

pub fn vvd() -> Vec<u8> {
    let vertex = |x: f32| padded(&[vec![0; 16], floats(&[x, x * x, 0., 0., 0., 1.])], 48);
    let header = laid_out(64, &[(16, words(&[3])), (48, words(&[1, 64, 76]))]);
    [header, words(&[0, 0, 3]), vertex(0.), vertex(1.), vertex(2.)].concat()
}

pub fn vtx() -> Vec<u8> {
    let only_child = |size: i32| padded(&[words(&[1, size])], size as usize);
    let vertex = |number| padded(&[vec![0; 4], shorts(&[number])], 9);
    [
        laid_out(36, &[(28, words(&[1, 36]))]),
        [8, 8, 12, 9].map(only_child).concat(),
        padded(&[words(&[3, 25, 3, 52])], 25),
        [0, 1, 2].map(vertex).concat(),
        shorts(&[0, 1, 2]),
    ]
    .concat()
}

/// One tetrahedron, a metre along each axis, with each of its faces `repeats` times.
pub fn phy(repeats: usize) -> Vec<u8> {
    let faces = [[0, 1, 2], [0, 1, 3], [0, 2, 3], [1, 2, 3]].map(|[a, b, c]| words(&[0, a, b, c]));
    let faces = faces.concat().repeat(repeats);
    let solid = [
        laid_out(48, &[(32, words(&[48]))]),
        padded(&[words(&[0, 28])], 28),
        words(&[16 + faces.len() as i32, 0, 0, 4 * repeats as i32]),
        faces,
        floats(&[0., 0., 0., 0., 1., 0., 0., 0., 0., -1., 0., 0., 0., 0., 1., 0.]),
    ]
    .concat();
    [words(&[16, 0, 1, 7, solid.len() as i32]), solid, b"solid { surfaceprop wood }\0".to_vec()].concat()
}

/// Four pixels square with three levels, in version 7.`minor`.
pub fn vtf(minor: i32, pixel_format: i32) -> Vec<u8> {
    let parts = [
        (0, [b"VTF\0".to_vec(), words(&[7, minor, 88]), shorts(&[4, 4])].concat()),
        (52, words(&[pixel_format, 3])),
        (68, words(&[1, 0, 0, 0x30, 88])),
    ];
    [laid_out(88, &parts), (0..84).collect()].concat()
}
