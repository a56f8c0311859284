use mapscope_core::Rgb;
pub use mapscope_viewer::theme::paint;

pub const FOG: Rgb = [0x13, 0x13, 0x12];
/// For the one most important thing in view, and never for fills or the map.
pub const LIME: Rgb = [0xF4, 0xFF, 0x7B];
/// Only for "recording" and "frontier".
pub const GREEN: Rgb = [0x41, 0xD6, 0x7A];
/// By angles, from one.
pub const GROUND: [Rgb; 3] = [[58, 58, 56], [88, 88, 85], [124, 124, 120]];
pub const WALL: [Rgb; 3] = [[138, 138, 134], [176, 176, 171], [218, 218, 212]];
pub const TRAIL: Rgb = [200, 200, 194];
pub const INK: Rgb = [242, 242, 238];
pub const MUTED: Rgb = [150, 150, 145];
pub const PLATE: Rgb = [36, 36, 34];
