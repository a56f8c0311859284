//! Recordings of a camera.

/// A Team Fortress 2 demo of someone walking east along `y`.
pub fn demo(y: f32, ticks: i32) -> Vec<u8> {
    let mut bytes = [&b"HL2DEMO\0\x03\0\0\0\x18"[..], &[0; 1059]].concat();
    bytes[536..540].copy_from_slice(b"room");
    bytes[796..798].copy_from_slice(b"tf");
    for tick in 0..ticks {
        let view = [0.0, 20.0 + tick as f32, y, 0.0, 5.0, 90.0].map(f32::to_le_bytes).concat();
        bytes.extend([&[2][..], &tick.to_le_bytes(), &view, &[0; 60], &3_u32.to_le_bytes(), b"abc"].concat());
        bytes.extend([&[5][..], &tick.to_le_bytes(), &[0; 8]].concat());
    }
    [bytes, vec![7]].concat()
}

/// The frames of a CS2 demo that names its map and has no players: a header, a packet, a compressed one and the stop.
pub fn source2_demo() -> Vec<u8> {
    let frames: [&[u8]; 5] = [
        b"PBDEMS2\0\0\0\0\0\0\0\0\0",
        b"\x01\0\x0f\x0a\x07PBDEMS2\x2a\x04room",
        b"\x03\0\0\x07\x01\x02\x1a\0",
        b"\x47\x02\x04\x02\x04\x1a\0",
        b"\0\x03\0",
    ];
    frames.concat()
}

/// A wall a little over two metres ahead, as a depth camera would write it.
pub fn depth_png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut png = png::Encoder::new(&mut bytes, 16, 9);
    png.set_depth(png::BitDepth::Sixteen);
    png.write_header().unwrap().write_image_data(&[8; 16 * 9 * 2]).unwrap();
    bytes
}
