//! One capture session with all that it leaves behind. The window and the command line both go through this.

use crate::{
    CaptureError, PoseLog, Profile, Reading, Result, Stream, Telemetry,
    pose_log::Line,
    profile::{LedgerFile, Saver},
    today,
};
use mapscope_coverage::{Digest, Ground, Keyframe, Session, ledger::Account, spec::CaptureSpec};
use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

const SAVE_EVERY: Duration = Duration::from_secs(5);

/// What outlasts a session: a change of map opens the next with the same.
#[derive(Debug, Default)]
pub struct Outputs {
    /// Without one, EXP is counted from nothing and not kept.
    pub profile: Option<Profile>,
    pub log: Option<PoseLog>,
    pub telemetry: Option<Arc<Telemetry>>,
}

/// Dropping it saves too, but only [`Self::finish`] can say whether that worked.
#[derive(Debug)]
pub struct Recorder {
    pub session: Session,
    pub stream: Stream,
    pub account: Account,
    pub outputs: Outputs,
    /// Of the last pose, if it was an estimate.
    pub confidence: Option<f32>,
    lines: Vec<Line>,
    saver: Option<Saver>,
    saved_at: Instant,
}

impl Recorder {
    pub fn new(ground: Ground, mut stream: Stream, mut outputs: Outputs) -> Result<Self> {
        let session = Session::new(ground);
        // Poses forced onto a map are logged under its name, so that the log replays without force.
        stream.map = session.atlas().map_or(stream.map, |atlas| atlas.map.name.clone());
        let by_name = || Digest::of_bytes(stream.map.to_lowercase().as_bytes());
        let digest = session.atlas().map_or_else(by_name, |atlas| atlas.digest);
        let file = outputs.profile.as_ref().map(|profile| LedgerFile::new(profile, today(), &stream.map, digest));
        let account = file.as_ref().map(LedgerFile::open_account).transpose()?.unwrap_or_default();
        outputs.log.as_mut().map(|log| log.begin(&stream)).transpose()?;
        let (saver, saved_at) = (file.map(Saver::new), Instant::now());
        Ok(Self { session, stream, account, outputs, confidence: None, lines: Vec::new(), saver, saved_at })
    }

    /// Returns what the pose changed, if it was a keyframe. Call [`Self::tend`] now and then too.
    pub fn record(&mut self, reading: &Reading) -> Option<Keyframe> {
        self.confidence = reading.confidence;
        if !reading.pose.is_usable() || reading.confidence.is_some_and(|confidence| confidence <= 0.0) {
            return None;
        }
        self.lines.push(reading.clone().into());
        let started = Instant::now();
        let keyframe = self.session.observe(reading.pose, reading.depth.as_ref().map(|depth| &depth.1))?;
        self.account.pay(&keyframe, self.session.settings, self.stream.tier, today());
        if let Some(telemetry) = &self.outputs.telemetry {
            telemetry.keyframe(&self.stream, &self.session, keyframe.new_cells(), started.elapsed());
        }
        Some(keyframe)
    }

    /// Counts poses that a live tap had no room for.
    pub fn note_dropped(&self, poses: u64) {
        self.outputs.telemetry.iter().for_each(|telemetry| telemetry.dropped(&self.stream, &self.session, poses));
    }

    /// Brings the log up to date, and every few seconds starts a save. An error loses nothing: both are tried again.
    pub fn tend(&mut self) -> Result<()> {
        self.write_log()?;
        if self.saved_at.elapsed() < SAVE_EVERY {
            return Ok(());
        }
        self.saved_at = Instant::now();
        let entries = self.account.take_unsaved().unwrap_or_default();
        self.saver.as_ref().map_or(Ok(()), |saver| saver.save(entries))
    }

    fn write_log(&mut self) -> Result<()> {
        self.outputs.log.as_mut().map_or(Ok(()), |log| log.catch_up(&self.lines))
    }

    /// Writes the session so far as a new pose log.
    pub fn save_log(&self, path: &Path) -> Result<()> {
        let mut log = PoseLog::create(path)?;
        log.begin(&self.stream).and_then(|()| log.catch_up(&self.lines))
    }

    /// Saves what is left and waits for that. Returns the outputs, for the next session.
    pub fn finish(&mut self) -> Result<Outputs> {
        let entries = self.account.take_unsaved().unwrap_or_default();
        let saved = self.saver.take().map_or(Ok(()), |saver| saver.finish(entries));
        self.write_log().and(saved).map(|()| std::mem::take(&mut self.outputs))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

pub fn read_spec(path: &Path) -> Result<CaptureSpec> {
    let bytes = mapscope_map::read_file(path)?;
    CaptureSpec::parse(&mapscope_formats::text(&bytes)).map_err(|error| CaptureError::reading(path, error))
}
