//! Source 1 demos, as far as the recorder's view goes. Frames are read one at a time, so a file may still be growing.

use crate::{
    FormatError, Result,
    error::damaged,
    reader::{Reader, Record, padded_str},
};
use glam::Vec3;

const VIEW_BYTES: usize = 76;
const MAX_BLOB_BYTES: u32 = 64 << 20;

#[derive(Debug, Clone, PartialEq)]
pub struct DemoHeader {
    pub protocol: i32,
    pub map: String,
    /// The game's folder, such as `tf`.
    pub game: String,
    pub ticks_per_second: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct DemoView {
    pub feet: Vec3,
    /// Pitch, yaw and roll, in degrees.
    pub angles: Vec3,
    pub cut: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Frame {
    /// Intros and SourceTV leave the view blank.
    Packet {
        tick: i32,
        view: Option<DemoView>,
    },
    Other,
    Stop,
}

impl DemoHeader {
    pub const BYTES: usize = 1072;

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let header = Reader::new(bytes, "the demo's header").record(Self::BYTES)?;
        let protocol = header.i32(8);
        if !bytes.starts_with(b"HL2DEMO\0") || !(2..=4).contains(&protocol) {
            let problem = format!("it is a demo of protocol {protocol}, and Mapscope reads 2 to 4; record it again");
            return Err(FormatError::Unsupported(problem));
        }
        let [map, game] = [536, 796].map(|at| padded_str(&bytes[at..at + 260]));
        let game = game.to_lowercase();
        let usual = match &game[..] {
            _ if game.starts_with("left4dead") => 30.0,
            "portal2" => 60.0,
            _ => 1.0 / 0.015,
        };
        // The length is filled in only when recording stops. Its rounding must not move any tick in time.
        let stated = f64::from(header.i32(1060)) / f64::from(header.f32(1056));
        let differs = (10.0..=1000.0).contains(&stated) && (stated / usual - 1.0).abs() > 1e-3;
        let ticks_per_second = if differs { stated } else { usual };
        Ok(Self { protocol, map, game, ticks_per_second })
    }

    /// Standing: the view does not say when the player crouches.
    pub fn eye_height(&self) -> f32 {
        match &self.game[..] {
            "tf" => 68.0,
            game if game.starts_with("left4dead") => 62.0,
            _ => 64.0,
        }
    }

    /// The frame at the start of `bytes` and its length; `None` if it is not all there yet.
    pub fn frame(&self, bytes: &[u8]) -> Result<Option<(Frame, usize)>> {
        let mut reader = Reader::new(bytes, "a frame");
        match self.read_frame(&mut reader) {
            Err(FormatError::Truncated { .. }) => Ok(None),
            frame => Ok(Some((frame?, bytes.len() - reader.rest().len()))),
        }
    }

    fn read_frame(&self, reader: &mut Reader) -> Result<Frame> {
        let kind = reader.u8()?;
        if kind == 7 {
            return Ok(Frame::Stop);
        }
        let tick = reader.i32()?;
        let has_slots = self.protocol == 4;
        reader.take(usize::from(has_slots))?;
        let views = match has_slots {
            false => 1,
            true if self.game.starts_with("left4dead") => 4,
            true => 2,
        };
        let lead = reader.record(match kind {
            1 | 2 => views * VIEW_BYTES + 8,
            3 => return Ok(Frame::Other),
            5 => 4,
            8 if has_slots => 4,
            4 | 6 | 8 | 9 => 0,
            _ => return Err(damaged(format!("it has a frame of type {kind}"))),
        })?;
        match reader.u32()? {
            length @ ..=MAX_BLOB_BYTES => reader.take(length)?,
            length => return Err(damaged(format!("it has a frame of {length} bytes"))),
        };
        Ok(if kind == 2 { Frame::Packet { tick, view: view(lead) } } else { Frame::Other })
    }
}

fn view(block: Record) -> Option<DemoView> {
    let flags = block.u32(0);
    let chosen = |flag: u32, at: usize| block.vec(if flags & flag == 0 { at } else { at + 36 });
    let (feet, angles) = (chosen(1, 4), chosen(2, 16));
    (feet != Vec3::ZERO || angles != Vec3::ZERO).then_some(DemoView { feet, angles, cut: flags & 4 != 0 })
}
