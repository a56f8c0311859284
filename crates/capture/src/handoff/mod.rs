//! The folder that a reconstruction pipeline starts from.

mod models;

use crate::{CaptureError, Recorder, Result};
use mapscope_coverage::{Digest, METRES_PER_UNIT, spec::CaptureSpec};
use mapscope_map::OpenError;
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};
use std::{
    ffi::OsString,
    fs::{self, File},
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::Command,
};

const VERSION: u32 = 1;
const MANIFEST: &str = "manifest.json";
const POSES: &str = "poses.jsonl";
const CELLS: &str = "cells.ply";
const FRAMES: &str = "frames.csv";
const GAPS: &str = "gaps.json";
const CAMERAS: &str = "colmap";

/// The files that a game recorder made of the same session. They are named and hashed, never copied or changed.
#[derive(Debug, Clone, Default)]
pub struct RecorderFiles {
    pub video: Option<PathBuf>,
    pub inputs: Option<PathBuf>,
    pub metadata: Option<PathBuf>,
}

impl RecorderFiles {
    fn describe(&self) -> Result<Value> {
        let describe = |path: &Option<PathBuf>| {
            let Some(path) = path else { return Ok(Value::Null) };
            let facts = || {
                let (mut file, mut hasher) = (BufReader::with_capacity(1 << 20, File::open(path)?), Sha256::new());
                while let piece @ [_, ..] = file.fill_buf()? {
                    hasher.update(piece);
                    let length = piece.len();
                    file.consume(length);
                }
                let hash = Digest(hasher.finalize().into()).to_string();
                Ok(json!({"path": std::path::absolute(path)?.to_string_lossy(), "sha256": hash}))
            };
            facts().map_err(|error| OpenError::io(path, &error))
        };
        Ok(json!({
            "video": describe(&self.video)?,
            "inputs": describe(&self.inputs)?,
            "metadata": describe(&self.metadata)?,
        }))
    }
}

#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct HandOff {
    #[serde(serialize_with = "as_text")]
    pub folder: PathBuf,
    pub strong_regions: usize,
}

fn as_text<S: serde::Serializer>(path: &Path, serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}

/// Writes into `folder`, or where that holds a hand-off already, into a new `session-N` inside it.
pub fn write(folder: &Path, recorder: &Recorder, recording: &RecorderFiles) -> Result<HandOff> {
    let is_taken =
        |folder: &Path| [MANIFEST, POSES, CELLS, FRAMES, GAPS, CAMERAS].iter().any(|name| folder.join(name).exists());
    let mut later = (2_u64..).map(|number| folder.join(format!("session-{number}")));
    let folder = if is_taken(folder) { later.find(|own| !is_taken(own)).unwrap_or_default() } else { folder.into() };
    fs::create_dir_all(folder.join(CAMERAS)).map_err(CaptureError::writing(&folder))?;
    let put = |name: &str, bytes: &[u8]| {
        let path = folder.join(name);
        fs::write(&path, bytes).map_err(CaptureError::writing(&path))
    };

    let (session, stream) = (&recorder.session, &recorder.stream);
    recorder.save_log(&folder.join(POSES))?;
    let model = models::Colmap::of(session.keyframes());
    put(&format!("{CAMERAS}/cameras.txt"), model.cameras.as_bytes())?;
    put(&format!("{CAMERAS}/images.txt"), model.images.as_bytes())?;
    put(&format!("{CAMERAS}/points3D.txt"), b"")?;
    put(FRAMES, model.times.as_bytes())?;
    put(CELLS, &models::ply(&session.seen_cells()))?;

    let regions = session.regions();
    let gaps = CaptureSpec::of_gaps(&stream.map, &regions);
    gaps.as_ref().map(|gaps| put(GAPS, format!("{:#}\n", json!(gaps)).as_bytes())).transpose()?;
    let strong: Vec<_> = regions.iter().filter(|region| region.is_strong()).collect();
    let manifest = json!({
        "version": VERSION,
        "map": stream.map,
        "map_sha256": session.atlas().map(|atlas| atlas.digest.to_string()),
        "source": stream.tap.name(),
        "tier": stream.tier as u8,
        "settings": session.settings,
        "metres_per_unit": METRES_PER_UNIT.to_string().parse::<f64>().ok(),
        "figures": session.figures(),
        "reconstruct": !strong.is_empty(),
        "strong_regions": strong,
        "spec": session.brief().map(|brief| json!({"id": brief.spec.id, "met": brief.is_met(), "regions": brief.regions})),
        "recording": recording.describe()?,
        "files": {"poses": POSES, "cameras": CAMERAS, "frames": FRAMES, "cells": CELLS, "gaps": gaps.map(|_| GAPS)},
    });
    // Last, so that a folder with a manifest is whole.
    put(MANIFEST, format!("{manifest:#}\n").as_bytes())?;
    Ok(HandOff { folder, strong_regions: strong.len() })
}

impl HandOff {
    /// Runs a program with the folder as its last argument, through no shell. What it prints goes to standard error.
    pub fn run(&self, program: &Path, arguments: &[OsString]) -> Result<()> {
        let mut command = Command::new(program);
        command.args(arguments).arg(std::path::absolute(&self.folder).unwrap_or_else(|_| self.folder.clone()));
        let problem = match command.stdout(std::io::stderr()).status() {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("it ended with {status}"),
            Err(error) => format!("{error}; check its name"),
        };
        let (program, folder) = (program.display(), self.folder.display());
        Err(CaptureError::Other(format!("the hand-off is in {folder}, but {program} failed: {problem}")))
    }
}
