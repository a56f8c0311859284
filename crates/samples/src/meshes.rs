//! glTF scenes and Source 2 navs.

use crate::{floats, words};

pub fn gltf_buffer() -> Vec<u8> {
    [floats(&[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0]), vec![0, 0, 1, 0, 2, 0, 0, 0]].concat()
}

/// One triangle, scaled by its node and moved by that node's parent.
pub fn gltf(uri: &str) -> String {
    format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":[0]}}],
        "nodes":[{{"translation":[0,0,2.54],"children":[1]}},{{"scale":[0.254,0.254,0.254],"mesh":0}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"indices":1}}]}}],
        "accessors":[{{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}},
                     {{"bufferView":0,"byteOffset":36,"componentType":5123,"count":3,"type":"SCALAR"}}],
        "bufferViews":[{{"buffer":0,"byteLength":44}}],"buffers":[{{{uri}"byteLength":44}}]}}"#
    )
}

pub fn glb() -> Vec<u8> {
    let mut json = gltf("").into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let length = json.len() as i32;
    let head = [&b"glTF"[..], &words(&[2, length + 72, length]), b"JSON"].concat();
    [head, json, words(&[44]), b"BIN\0".to_vec(), gltf_buffer()].concat()
}

/// A square, and a triangle that shares its east side.
pub fn source2_nav(version: i32) -> Vec<u8> {
    let data_block = |bytes: &mut Vec<u8>| {
        if version >= 36 {
            bytes.resize(bytes.len().next_multiple_of(8), 0);
            bytes.extend([&b"\x053VK"[..], &[0; 44], &words(&[5]), &[0; 73]].concat());
        }
    };
    let mut bytes = words(&[0xFEED_FACE_u32.cast_signed(), version, 1, 0]);
    data_block(&mut bytes);
    bytes.extend(words(&[5]));
    bytes.extend(floats(&[0.0, 0.0, 0.0, 96.0, 0.0, 0.0, 96.0, 96.0, 0.0, 0.0, 96.0, 0.0, 192.0, 0.0, 48.0]));
    bytes.extend([words(&[2]), vec![4], words(&[0, 1, 2, 3, 0]), vec![3], words(&[1, 4, 2, 0, 0, 0])].concat());
    data_block(&mut bytes);
    bytes.extend(words(&[2]));
    for (id, links) in [(1, &[0, 1, 2, 2, 0, 0][..]), (2, &[0, 0, 1, 1, 1])] {
        bytes.extend([words(&[id, 0, 0]), vec![0], words(&[id - 1, 0]), words(links), vec![0; 13]].concat());
    }
    bytes
}
