//! Small files in the formats that Mapscope reads, written from their layouts, for tests and fuzzing.

mod archives;
mod demos;
mod maps;
mod meshes;
mod models;
mod onnx;

pub use archives::*;
pub use demos::*;
pub use maps::*;
pub use meshes::*;
pub use models::*;
pub use onnx::*;

pub fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn shorts(values: &[i16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn padded(parts: &[Vec<u8>], length: usize) -> Vec<u8> {
    let mut bytes = parts.concat();
    bytes.resize(length, 0);
    bytes
}
