//! Shows `source2-demo` a file that is always whole: a blank footer at first, then only complete, checked frames.

use super::claims;
use source2_demo::proto::prost::encoding::encode_varint;
use std::{
    cell::Cell,
    io::{self, Cursor, Read, Seek, SeekFrom},
    rc::Rc,
};

const HEADER_BYTES: u64 = 16;
/// A header that points at byte 20, where there is an empty file-info frame.
const STAND_IN: &[u8] = b"PBDEMS2\0\x14\0\0\0\0\0\0\0\0\0\0\0\x02\0\0\0\0\0\0\0";
const MAX_FRAME_BYTES: u64 = 64 << 20;
const COMPRESSED: u64 = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Ending {
    #[default]
    NotYet,
    StopFrame,
    Damaged,
}

pub(super) struct Frames<R> {
    source: R,
    ready: Cursor<Vec<u8>>,
    /// Set once the parser has gone back to the first frame.
    started: bool,
    ending: Rc<Cell<Ending>>,
}

impl<R: Read> Frames<R> {
    pub fn new(mut source: R, ending: Rc<Cell<Ending>>) -> Self {
        _ = source.read_exact(&mut [0; HEADER_BYTES as usize]);
        Self { source, ready: Cursor::new(STAND_IN.into()), started: false, ending }
    }

    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..35).step_by(7) {
            let mut byte = [0];
            self.source.read_exact(&mut byte).ok()?;
            number |= u64::from(byte[0] & 0x7F) << shift;
            if byte[0] < 0x80 {
                return Some(number);
            }
        }
        self.ending.set(Ending::Damaged);
        None
    }

    fn next_frame(&mut self) -> Option<Vec<u8>> {
        let (kind, tick, size) = (self.number()?, self.number()?, self.number()?);
        if size > MAX_FRAME_BYTES || kind & !COMPRESSED == 0 {
            self.ending.set(if size > MAX_FRAME_BYTES { Ending::Damaged } else { Ending::StopFrame });
            return None;
        }
        let mut body = Vec::new();
        if (self.source.by_ref().take(size).read_to_end(&mut body).ok()? as u64) < size {
            return None;
        }
        let body = if kind & COMPRESSED == 0 { Some(body) } else { claims::unpack(&body) };
        let Some(body) = body.filter(|body| claims::are_honest(kind & !COMPRESSED, body)) else {
            self.ending.set(Ending::Damaged);
            return None;
        };
        let mut frame = Vec::new();
        [kind & !COMPRESSED, tick, body.len() as u64].into_iter().for_each(|number| encode_varint(number, &mut frame));
        Some([frame, body].concat())
    }
}

impl<R: Read> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let spent = self.ready.position() == self.ready.get_ref().len() as u64;
        if spent && self.started && self.ending.get() == Ending::NotYet {
            self.ready = Cursor::new(self.next_frame().unwrap_or_default());
        }
        self.ready.read(buffer)
    }
}

impl<R> Seek for Frames<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        if to != SeekFrom::Start(HEADER_BYTES) {
            return self.ready.seek(to);
        }
        (self.started, self.ready) = (true, Cursor::default());
        Ok(HEADER_BYTES)
    }
}
