use crate::{Event, Stream, TapKind, tap::Feed};
use glam::Vec3;
use mapscope_coverage::Pose;
use mapscope_formats::demo::{DemoHeader, Frame};
use mapscope_world::ViewAngles;
use std::io::Read;

const NO_VIEW: &str =
    "This demo holds no camera, as is so with SourceTV. Record one as a player, with the record command.";

/// True if it reached the stop frame.
pub(super) fn read(mut bytes: impl Read, feed: &Feed) -> Result<bool, String> {
    let mut buffer = Vec::new();
    _ = bytes.by_ref().take(DemoHeader::BYTES as u64).read_to_end(&mut buffer);
    let header = DemoHeader::parse(&buffer).map_err(|error| error.to_string())?;
    feed.send(Event::Begin(Stream::new(&header.map, TapKind::Demo)));
    let (mut used, mut piece, mut has_view) = (buffer.len(), vec![0; 1 << 16], false);
    let finished = loop {
        match header.frame(&buffer[used..]).map_err(|error| error.to_string())? {
            Some((Frame::Stop, _)) => break true,
            Some((Frame::Other, length)) => used += length,
            Some((Frame::Packet { tick, view }, length)) => {
                used += length;
                feed.count_message(view.is_some());
                let Some(view) = view else { continue };
                let angles = ViewAngles { pitch: view.angles.x, yaw: view.angles.y };
                let eye = view.feet + Vec3::Z * header.eye_height();
                let pose = Pose::new(f64::from(tick) / header.ticks_per_second, eye, angles);
                feed.send(Event::Reading(Pose { cut: view.cut, ..pose }.into()));
                has_view = true;
            }
            None => {
                buffer.drain(..std::mem::take(&mut used));
                match bytes.read(&mut piece) {
                    Ok(count @ 1..) => buffer.extend(&piece[..count]),
                    _ => break false,
                }
            }
        }
    };
    if finished && !has_view {
        feed.send(Event::Notice(NO_VIEW.into()));
    }
    Ok(finished)
}
