//! Taps that read a file, whole or while it is being written.

mod cs2;
mod growing;
mod source1;

use crate::{CaptureError, Event, Result, Tap, TapKind, pose_log, tap::Feed};
use growing::GrowingFile;
use mapscope_formats::{FileKind, demo::DemoHeader, unix_text};
use mapscope_map::{OpenError, read_file};
use std::{
    io::{BufReader, Read},
    path::Path,
};

const UNFINISHED: &str = "The demo breaks off before its end. What it holds up to there was used.";

/// Whose camera to take from a CS2 demo.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Player {
    /// Whoever recorded it; in a SourceTV demo, the first player.
    #[default]
    Recorder,
    Pawn(u32),
    All,
}

impl std::str::FromStr for Player {
    type Err = &'static str;

    fn from_str(text: &str) -> std::result::Result<Self, Self::Err> {
        let all = text.eq_ignore_ascii_case("all").then_some(Self::All);
        all.or(text.parse().ok().map(Self::Pawn)).ok_or("write a player's number, or all")
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct FileOptions {
    pub follow: bool,
    pub player: Player,
}

/// Whether a demo lacks the length that games fill in when they stop recording.
pub fn is_unfinished_demo(path: &Path) -> bool {
    let mut start = Vec::new();
    let read = std::fs::File::open(path).and_then(|file| file.take(DemoHeader::BYTES as u64).read_to_end(&mut start));
    let length = match FileKind::of(&start) {
        FileKind::Source1Demo => 1056..1068,
        FileKind::Source2Demo => 8..12,
        _ => return read.is_ok() && start.is_empty(),
    };
    start.get(length).is_none_or(|bytes| bytes.iter().all(|&byte| byte == 0))
}

impl Tap {
    /// A pose log or a demo. One that is followed need not exist yet.
    pub fn file(path: &Path, options: FileOptions) -> Result<Self> {
        if options.follow && options.player != Player::Recorder {
            let problem = "a demo that is being recorded shows only its own camera; choose a player once it has ended";
            return Err(CaptureError::reading(path, problem));
        }
        let awaited =
            options.follow && std::path::absolute(path).is_ok_and(|own| own.parent().is_some_and(Path::is_dir));
        match path.metadata() {
            Ok(found) if found.is_dir() => Err(OpenError::io(path, &std::io::ErrorKind::IsADirectory.into()))?,
            Err(error) if !awaited => Err(OpenError::io(path, &error))?,
            _ => {}
        }
        let is_demo = mapscope_map::has_extension(path, &["dem"]);
        let path = path.to_owned();
        Ok(Self::spawn(if is_demo { TapKind::Demo } else { TapKind::Log }, options.follow, move |feed| {
            loop {
                let mut file = GrowingFile::new(&path, options.follow, feed.clone());
                let result = read(&mut file, &path, options, feed);
                if !file.was_replaced {
                    return file.fault.map_or(result, |error| Err(OpenError::io(&path, &error).into()));
                }
                feed.send(Event::Notice("The file was replaced, so it is being read again from its start.".into()));
            }
        }))
    }
}

fn read(file: &mut GrowingFile, path: &Path, options: FileOptions, feed: &Feed) -> Result<()> {
    let mut start = Vec::new();
    _ = file.by_ref().take(8).read_to_end(&mut start);
    let (kind, bytes) = (FileKind::of(&start), start.as_slice().chain(&mut *file));
    let finished = match kind {
        _ if feed.is_stopped() => return Ok(()),
        FileKind::Source2Demo => cs2::read(BufReader::new(bytes), options.player, feed),
        _ if options.player != Player::Recorder => Err("it holds only one camera; leave out the player".into()),
        FileKind::Source1Demo => source1::read(bytes, feed),
        FileKind::Unknown if options.follow => pose_log::read(BufReader::new(bytes), path, feed).map(|()| true),
        FileKind::Unknown => pose_log::read(unix_text(&read_file(path)?).as_bytes(), path, feed).map(|()| true),
        FileKind::Bzip2 | FileKind::Zip | FileKind::SevenZip | FileKind::Rar => {
            Err("it is an archive; unpack it and open the demo inside".into())
        }
        _ => Err("it holds no poses; open a .dem or a pose log".into()),
    };
    match finished {
        Err(problem) if !feed.is_stopped() => return Err(CaptureError::reading(path, problem)),
        Ok(false) if !options.follow => feed.send(Event::Notice(UNFINISHED.into())),
        _ => {}
    }
    Ok(())
}
