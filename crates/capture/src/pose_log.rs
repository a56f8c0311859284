//! Pose logs: a header line, then a line of JSON for each pose. Lines pasted from `getpos` are read too.

use crate::{CaptureError, Event, Reading, Result, Stream, TapKind, depth_png::DepthPng, tap::Feed};
use glam::Vec3;
use mapscope_coverage::{DepthImage, Pose, Tier};
use mapscope_formats::{json::whole, setpos::SetPos, text};
use mapscope_world::ViewAngles;
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io::{BufRead, BufWriter, Read, Write},
    ops::Not,
    path::{Path, PathBuf},
    sync::Arc,
};

const VERSION: u32 = 1;
const MAX_LINE_BYTES: u64 = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Header {
    #[serde(deserialize_with = "whole")]
    version: u32,
    #[serde(default)]
    map: Option<String>,
    #[serde(default)]
    source: Option<String>,
    #[serde(default, deserialize_with = "whole")]
    tier: u8,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Line {
    t: f64,
    eye: Vec3,
    pitch: f32,
    yaw: f32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    fov: Option<f32>,
    #[serde(default, skip_serializing_if = "Not::not")]
    cut: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    preview: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    confidence: Option<f32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    depth: Option<PathBuf>,
}

impl TryFrom<Line> for Reading {
    type Error = String;

    fn try_from(line: Line) -> std::result::Result<Self, String> {
        let Line { t, eye, pitch, yaw, fov, cut, preview, confidence, depth } = line;
        let (view, fov) = (ViewAngles { pitch, yaw }, fov.unwrap_or(Pose::FOV));
        let depth = depth.map(|file| read_depth(&file).map(|image| Arc::new((file, image)))).transpose()?;
        Ok(Self { pose: Pose { seconds: t, eye, view, fov, cut, preview }, confidence, depth })
    }
}

impl From<Reading> for Line {
    fn from(reading: Reading) -> Self {
        let Pose { seconds: t, eye, view: ViewAngles { pitch, yaw }, fov, cut, preview } = reading.pose;
        let (fov, depth) = ((fov != Pose::FOV).then_some(fov), reading.depth.as_ref().map(|depth| depth.0.clone()));
        Self { t, eye, pitch, yaw, fov, cut, preview, confidence: reading.confidence, depth }
    }
}

/// A log that is being written.
#[derive(Debug)]
pub struct PoseLog {
    path: PathBuf,
    file: BufWriter<File>,
    /// Poses since the last header.
    written: usize,
}

impl PoseLog {
    /// It never replaces a file that holds anything.
    pub fn create(path: &Path) -> Result<Self> {
        let is_blank = path.metadata().is_ok_and(|found| found.is_file() && found.len() == 0);
        let file =
            File::options().append(true).create_new(!is_blank).open(path).map_err(CaptureError::writing(path))?;
        Ok(Self { path: path.into(), file: BufWriter::new(file), written: 0 })
    }

    pub(crate) fn begin(&mut self, stream: &Stream) -> Result<()> {
        let (map, source) = (Some(stream.map.clone()), Some(stream.tap.name().into()));
        self.written = 0;
        self.write(&Header { version: VERSION, map, source, tier: stream.tier as u8 })
    }

    fn write(&mut self, line: &impl Serialize) -> Result<()> {
        let written = serde_json::to_writer(&mut self.file, line).map_err(std::io::Error::from);
        written.and_then(|()| self.file.write_all(b"\n")).map_err(CaptureError::writing(&self.path))
    }

    /// Writes those of a session's lines that it has not yet.
    pub(crate) fn catch_up(&mut self, lines: &[Line]) -> Result<()> {
        for line in &lines[self.written..] {
            self.write(line)?;
            self.written += 1;
        }
        self.file.flush().map_err(CaptureError::writing(&self.path))
    }
}

pub(crate) fn read(mut bytes: impl BufRead, path: &Path, feed: &Feed) -> std::result::Result<(), String> {
    let (mut line, mut begun, mut clock, mut unusable) = (Vec::new(), false, -1.0, 0);
    for number in 1_u64.. {
        line.clear();
        if !matches!(bytes.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line), Ok(1..)) || feed.is_stopped() {
            break;
        }
        // A writer that was stopped may have left half a line.
        let is_torn = begun && !line.ends_with(b"\n") && (line.len() as u64) < MAX_LINE_BYTES;
        let event = match text(&line).trim() {
            own if is_remark(own) => continue,
            own if is_torn && own.starts_with('{') && !own.ends_with('}') => {
                Event::Notice(format!("Line {number} of the log breaks off, and was left out."))
            }
            own => parse(own, clock, path).map_err(|problem| format!("line {number}: {problem}"))?,
        };
        if !std::mem::replace(&mut begun, true) && !matches!(event, Event::Begin(_)) {
            feed.send(Event::Begin(Stream::default()));
        }
        if let Event::Reading(reading) = &event {
            clock = reading.pose.seconds;
            unusable += u64::from(!reading.pose.is_usable());
            feed.count_message(reading.pose.is_usable());
        }
        feed.send(event);
    }
    if unusable > 0 {
        feed.send(Event::Notice(format!("{unusable} poses were left out: their position or fov is out of range.")));
    }
    if begun { Ok(()) } else { Err("it is empty; record it again".into()) }
}

/// Blank lines, comments, and the echo of the command in text copied from a game's console.
fn is_remark(line: &str) -> bool {
    let command = line.trim_start_matches([']', '>', ' ']).to_ascii_lowercase();
    line.is_empty()
        || line.starts_with("//")
        || line.starts_with('#')
        || matches!(&command[..], "getpos" | "getpos_exact")
}

fn parse(line: &str, clock: f64, path: &Path) -> std::result::Result<Event, String> {
    if !line.starts_with('{') {
        let pasted = line.parse::<SetPos>().ok().and_then(|own| Some((own.position, own.angles?)));
        let start = || line.chars().take(40).collect::<String>();
        let advice = "give a line of JSON, or paste a whole line from getpos";
        let (eye, angles) = pasted.ok_or_else(|| format!("{:?} is no pose; {advice}", start()))?;
        let pose = Pose::new(clock + 1.0, eye, ViewAngles { pitch: angles.x, yaw: angles.y });
        return Ok(Event::Reading(Pose { cut: true, ..pose }.into()));
    }
    let explain = |error: serde_json::Error, form: &str| {
        format!("{}; {form}", error.to_string().split(" at line ").next().unwrap_or_default())
    };
    let own: Line = match serde_json::from_str(line) {
        Ok(own) => own,
        Err(_) if line.contains(r#""version""#) => {
            let form = r#"a header is written {"version":1,"map":"name"}"#;
            return serde_json::from_str(line).map_err(|error| explain(error, form)).and_then(begin);
        }
        Err(error) => return Err(explain(error, r#"a pose is written {"t":0,"eye":[0,0,64],"pitch":0,"yaw":0}"#)),
    };
    let depth = own.depth.as_ref().map(|name| path.with_file_name("").join(name));
    let depth = depth.map(|file| std::path::absolute(&file).unwrap_or(file));
    Reading::try_from(Line { depth, ..own }).map(Event::Reading)
}

fn begin(header: Header) -> std::result::Result<Event, String> {
    let tier = match (header.version, header.tier) {
        (VERSION, 0) => Tier::Exact,
        (VERSION, 1) => Tier::Estimated,
        (VERSION, tier) => return Err(format!("there is no tier {tier}; write 0 for exact poses or 1 for estimated")),
        (version, _) => return Err(format!("it is a version {version} pose log; open it with a newer Mapscope")),
    };
    Ok(Event::Begin(Stream { tier, ..Stream::new(&header.map.unwrap_or_default(), TapKind::Log) }))
}

/// A 16-bit grey PNG in millimetres, as depth cameras write them.
fn read_depth(path: &Path) -> std::result::Result<DepthImage, String> {
    let unfit = |cause: &dyn std::fmt::Display| {
        format!("{} is no depth image ({cause}); save it as a 16-bit grey PNG in millimetres", path.display())
    };
    let bytes = mapscope_map::read_file(path).map_err(|error| error.to_string())?;
    DepthPng::parse(&bytes).map_err(|cause| unfit(&cause))?.in_units().ok_or_else(|| unfit(&"it is empty"))
}
