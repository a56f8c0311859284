//! A depth model small enough to write out: one convolution, in ONNX's protobuf layout.

use crate::floats;

fn varint(value: u64) -> Vec<u8> {
    if value < 128 { vec![value as u8] } else { [vec![value as u8 | 128], varint(value >> 7)].concat() }
}

fn number(field: u64, value: u64) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn nested(field: u64, parts: &[&[u8]]) -> Vec<u8> {
    let bytes = parts.concat();
    [varint(field << 3 | 2), varint(bytes.len() as u64), bytes].concat()
}

fn weights(name: &str, shape: &[u64], values: &[f32]) -> Vec<u8> {
    let shape: Vec<_> = shape.iter().flat_map(|&side| number(1, side)).collect();
    nested(5, &[&shape, &number(2, 1), &nested(8, &[name.as_bytes()]), &nested(9, &[&floats(values)])])
}

fn picture(field: u64, name: &str, colours: u64, size: Option<[u64; 2]>) -> Vec<u8> {
    let fixed = |side| nested(1, &[&number(1, side)]);
    let sides =
        size.map_or(["height", "width"].map(|name| nested(1, &[&nested(2, &[name.as_bytes()])])), |own| own.map(fixed));
    let tensor = nested(1, &[&number(1, 1), &nested(2, &[&fixed(1), &fixed(colours), &sides.concat()])]);
    nested(field, &[&nested(1, &[name.as_bytes()]), &nested(2, &[&tensor])])
}

/// Undoes ImageNet's scaling, and gives red + green / 256, each from 0 to 1. `size` is the height and width that it
/// insists on.
pub fn depth_model(size: Option<[u64; 2]>) -> Vec<u8> {
    let names =
        |field, names: &[&str]| names.iter().flat_map(|name| nested(field, &[name.as_bytes()])).collect::<Vec<_>>();
    let kernel = nested(5, &[&names(1, &["kernel_shape"]), &number(8, 1), &number(8, 1), &number(20, 7)]);
    let graph: [&[u8]; 5] = [
        &nested(1, &[&names(1, &["picture", "weights", "bias"]), &names(2, &["depth"]), &names(4, &["Conv"]), &kernel]),
        &weights("weights", &[1, 3, 1, 1], &[0.229, 0.224 / 256.0, 0.0]),
        &weights("bias", &[1], &[0.485 + 0.456 / 256.0]),
        &picture(11, "picture", 3, size),
        &picture(12, "depth", 1, size),
    ];
    [number(1, 8), nested(7, &graph), nested(8, &[&number(2, 17)])].concat()
}
