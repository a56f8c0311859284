//! Source 1 maps and navs.

use crate::{floats, padded, shorts, words};
use std::io::Write;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flavour {
    Plain(i32),
    Lzma,
    Left4Dead2,
}

pub const ENTITIES: &str = r#"{ "classname" "worldspawn" } { "classname" "info_player_start" "origin" "0 0 8" }
    { "classname" "trigger_hurt" "model" "*1" "origin" "0 0 500" }"#;

/// A floor 512 square with its top at 0, a trigger of the same shape, and a displacement 64 above the floor.
pub fn bsp(flavour: Flavour, pakfile: &[u8]) -> Vec<u8> {
    let planes = [
        [-1., 0., 0., 256.],
        [1., 0., 0., 256.],
        [0., -1., 0., 256.],
        [0., 1., 0., 256.],
        [0., 0., -1., 16.],
        [0., 0., 1., 0.],
    ];
    let version = match flavour {
        Flavour::Plain(version) => version,
        Flavour::Lzma => 20,
        Flavour::Left4Dead2 => 21,
    };
    let leaf = |brush| padded(&[vec![0; 24], shorts(&[brush, 1])], if version == 19 { 56 } else { 32 });
    let model = |leaf: i32, faces| {
        [floats(&[-256., -256., -16., 256., 256., 0., 0., 0., 0.]), words(&[-1 - leaf, 0, faces])].concat()
    };
    let face =
        |displacement| padded(&[shorts(&[5, 0]), words(&[0]), shorts(&[4, 0, displacement, 0]), vec![255; 8]], 56);
    let lumps = [
        (0, ENTITIES.as_bytes().to_vec()),
        (1, planes.iter().flat_map(|plane| padded(&[floats(plane)], 20)).collect()),
        (2, padded(&[floats(&[0.5; 3]), words(&[0, 64, 64])], 32)),
        (3, floats(&[0., 0., 0., 0., 128., 0., 128., 128., 0., 128., 0., 0.])),
        (6, vec![0; 72]),
        (7, [face(-1), face(0)].concat()),
        (10, [leaf(0), leaf(1)].concat()),
        (12, shorts(&[0, 1, 1, 2, 2, 3, 3, 0])),
        (13, words(&[0, 1, 2, 3])),
        (14, [model(0, 2), model(1, 0)].concat()),
        (17, shorts(&[0, 1])),
        (18, words(&[0, 6, 1, 0, 6, 1])),
        // Every side is marked thin, which is not the same as being a bevel.
        (19, (0..6).flat_map(|plane| shorts(&[plane, 0, 0, 256])).collect()),
        (26, padded(&[vec![0; 20], words(&[2, 0, 0, 1]), shorts(&[1])], 176)),
        (33, floats(&[0., 0., 1., 64., 0.]).repeat(25)),
        (40, pakfile.to_vec()),
        (43, b"WOOD/PLANK\0".to_vec()),
        (44, words(&[0])),
    ];
    let mut file = padded(&[b"VBSP".to_vec(), words(&[version])], 1036);
    for (id, plain) in lumps {
        let packed = flavour == Flavour::Lzma && id != 40;
        let stored = if packed { valve_lzma(&plain) } else { plain.clone() };
        let (offset, length, lump_version) =
            (file.len() as i32, stored.len() as i32, i32::from(id == 10 && version > 19));
        let entry = if flavour == Flavour::Left4Dead2 {
            [lump_version, offset, length]
        } else {
            [offset, length, lump_version]
        };
        file[8 + id * 16..][..16]
            .copy_from_slice(&[words(&entry), words(&[if packed { plain.len() as i32 } else { 0 }])].concat());
        file.extend(stored);
    }
    file
}

/// Adds a game lump to a [`Flavour::Plain`] map, with one solid static prop, `models/a.mdl`.
pub fn with_prop(mut map: Vec<u8>) -> Vec<u8> {
    let prop = padded(&[floats(&[-100., -100., 0., 0., 30., 0.]), shorts(&[0, 0, 0, 6])], 56);
    let props = [words(&[1]), padded(&[b"models/a.mdl".to_vec()], 128), words(&[0, 1]), prop].concat();
    let start = map.len() as i32;
    map[8 + 35 * 16..][..8].copy_from_slice(&words(&[start, 20]));
    [map, words(&[1]), b"prps".to_vec(), shorts(&[0, 4]), words(&[start + 20, props.len() as i32]), props].concat()
}

fn valve_lzma(plain: &[u8]) -> Vec<u8> {
    let options = lzma_rust2::LzmaOptions::with_preset(0);
    let mut writer = lzma_rust2::LzmaWriter::new_no_header(Vec::new(), &options, false).unwrap();
    writer.write_all(plain).unwrap();
    let stream = writer.finish().unwrap();
    [
        b"LZMA".to_vec(),
        words(&[plain.len() as i32, stream.len() as i32]),
        vec![options.get_props()],
        words(&[options.dict_size as i32]),
        stream,
    ]
    .concat()
}

/// A row of `count` areas, each with one of everything that a version can hold, and a ladder where it can.
pub fn nav(version: i32, subversion: i32, count: i32) -> Vec<u8> {
    let since = |first: i32, bytes: Vec<u8>| if version >= first { bytes } else { Vec::new() };
    let only = |wanted: bool, bytes: Vec<u8>| if wanted { bytes } else { Vec::new() };
    let one = |size: usize| padded(&[vec![1]], size + 1);
    let left_4_dead = subversion >= 13;
    let area = |id: i32| {
        let x = id as f32 * 100.0;
        [
            words(&[id]),
            padded(&[vec![1]], [1, 2, 4][usize::from(version >= 9) + usize::from(version >= 13)]),
            floats(&[x, 0., 0., x + 100., 100., 0., 0., 0.]),
            words(&[0, 1, id + 1, 0, 1, id - 1]),
            one(if version == 1 { 12 } else { 17 }),
            only(version < 15, one(14)),
            if version < 3 {
                [words(&[1]), vec![0; 32], one(16)].concat()
            } else {
                [words(&[1]), vec![0; 10], one(5)].concat()
            },
            since(5, shorts(&[1])),
            since(7, words(&[1, 1, 0])),
            since(8, vec![0; 8]),
            since(11, vec![0; 16]),
            only(left_4_dead, padded(&[words(&[0x1000])], 6)),
            only(version >= 16 || left_4_dead, padded(&[words(&[1])], 13)),
            only(subversion == 2, words(&[0])),
            only(subversion == 1, one(14)),
        ]
        .concat()
    };
    [
        words(&[0xFEED_FACE_u32.cast_signed(), version]),
        since(10, words(&[subversion])),
        since(4, words(&[1234])),
        since(14, vec![1]),
        since(5, [shorts(&[1, 5]), b"Yard\0".to_vec()].concat()),
        since(12, vec![0]),
        only(left_4_dead, b"default\0\0\0".to_vec()),
        words(&[count]),
        (1..=count).flat_map(area).collect(),
        since(6, [padded(&[words(&[1, 1])], if version == 6 { 45 } else { 44 }), words(&[count, 0, 0, 0, 1])].concat()),
        only(left_4_dead, vec![0; 4]),
    ]
    .concat()
}
