//! Ledgers on disk. Saving merges into what is there, so two copies of Mapscope add to each other.

use super::{Profile, lock, pack, replace, unpack};
use crate::{CaptureError, Result};
use glam::IVec3;
use mapscope_coverage::{
    Cell, Digest, Directions, Facing, Voxel,
    ledger::{Account, Day, Ledger, Totals},
};
use mapscope_map::{OpenError, read_file};
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{Sender, channel},
    },
    thread::JoinHandle,
};

const VERSION: u32 = 1;
/// Far above what any map pays, and low enough that a season's sum cannot overflow.
const MAX_POINTS: u64 = 1 << 40;

/// The first line of the file. The rest is gzip: for each cell x, y, z, facing and directions, in 32 bits each.
#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    map: String,
    totals: Totals,
}

#[derive(Debug, Clone)]
pub(crate) struct LedgerFile {
    folder: PathBuf,
    path: PathBuf,
    map: String,
}

fn damaged(path: &Path) -> CaptureError {
    CaptureError::reading(path, "it is damaged; restore it from a backup, or move it away to start that map again")
}

fn header(path: &Path, bytes: &mut impl BufRead) -> Result<Header> {
    let mut line = Vec::new();
    bytes.read_until(b'\n', &mut line).map_err(|error| OpenError::io(path, &error))?;
    let header: serde_json::Value = serde_json::from_slice(&line).map_err(|_| damaged(path))?;
    if header["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
        return Err(CaptureError::reading(path, "a newer Mapscope saved it; use that, or another profile"));
    }
    let is_sound = |Header { totals, .. }: &Header| {
        totals.estimated_points.values().chain([&totals.points]).all(|&own| own <= MAX_POINTS)
    };
    serde_json::from_slice(&line).ok().filter(is_sound).ok_or_else(|| damaged(path))
}

impl LedgerFile {
    pub fn new(profile: &Profile, today: Day, map: &str, digest: Digest) -> Self {
        let folder = profile.0.join("ledgers").join(today.season());
        Self { path: folder.join(format!("{digest}.ledger")), folder, map: map.into() }
    }

    /// With the season's other maps counted in.
    pub fn open_account(&self) -> Result<Account> {
        let _lock = lock(&self.folder).map_err(CaptureError::writing(&self.folder))?;
        let mut elsewhere = Totals::default();
        let entries = self.folder.read_dir().map_err(|error| OpenError::io(&self.folder, &error))?;
        for path in entries.flatten().map(|entry| entry.path()) {
            if path != self.path && path.extension() == self.path.extension() {
                let file = File::open(&path).map_err(|error| OpenError::io(&path, &error))?;
                elsewhere.add(&header(&path, &mut BufReader::new(file))?.totals);
            }
        }
        Ok(Account::new(self.read()?, elsewhere))
    }

    fn read(&self) -> Result<Ledger> {
        if !self.path.try_exists().map_err(|error| OpenError::io(&self.path, &error))? {
            return Ok(Ledger::default());
        }
        let bytes = read_file(&self.path)?;
        let mut rest = &bytes[..];
        let totals = Totals { points: 0, ..header(&self.path, &mut rest)?.totals };
        let mut ledger = Ledger { totals, ..Ledger::default() };
        let cells = unpack(rest).ok().filter(|cells| cells.len() % 20 == 0).ok_or_else(|| damaged(&self.path))?;
        for record in cells.as_chunks::<4>().0.as_chunks::<5>().0 {
            let [x, y, z, facing, from] = record.map(i32::from_le_bytes);
            let facing = *Facing::ALL.get(facing as usize).ok_or_else(|| damaged(&self.path))?;
            ledger
                .enter(Cell { voxel: Voxel(IVec3::new(x, y, z)), facing }, Directions(from as u32 & Directions::ALL.0));
        }
        Ok(ledger)
    }

    fn add(&self, entries: &Ledger) -> Result<()> {
        let failed = CaptureError::writing(&self.path);
        let _lock = lock(&self.folder).map_err(&failed)?;
        let mut ledger = self.read()?;
        ledger.merge(entries);
        let mut cells: Vec<_> = ledger.cells.into_iter().collect();
        cells.sort_by_cached_key(|(cell, _)| cell.order());
        let numbers = |(Cell { voxel: Voxel(at), facing }, from): (Cell, Directions)| {
            [at.x, at.y, at.z, facing as i32, from.0 as i32]
        };
        let records: Vec<u8> = cells.into_iter().flat_map(numbers).flat_map(i32::to_le_bytes).collect();
        let header = Header { version: VERSION, map: self.map.clone(), totals: ledger.totals };
        let header = serde_json::to_vec(&header).map_err(|error| failed(error.into()))?;
        replace(&self.path, &[header, vec![b'\n'], pack(&records).map_err(&failed)?].concat()).map_err(failed)
    }
}

/// Saves on a thread of its own, so that a slow disk never holds up a keyframe.
#[derive(Debug)]
pub(crate) struct Saver {
    sender: Sender<Ledger>,
    thread: JoinHandle<()>,
    outcome: Arc<Mutex<Result<()>>>,
}

impl Saver {
    pub fn new(file: LedgerFile) -> Self {
        let (sender, receiver) = channel::<Ledger>();
        let outcome = Arc::new(Mutex::new(Ok(())));
        let shared = outcome.clone();
        let thread = std::thread::spawn(move || {
            // What could not be saved is tried again with the next entries.
            let mut pending = Ledger::default();
            while let Ok(entries) = receiver.recv() {
                receiver.try_iter().chain([entries]).for_each(|entries| pending.merge(&entries));
                if pending != Ledger::default() {
                    let saved = file.add(&pending).inspect(|()| pending = Ledger::default());
                    *shared.lock().unwrap_or_else(PoisonError::into_inner) = saved;
                }
            }
        });
        Self { sender, thread, outcome }
    }

    /// Returns how the last finished save went.
    pub fn save(&self, entries: Ledger) -> Result<()> {
        _ = self.sender.send(entries);
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn finish(self, entries: Ledger) -> Result<()> {
        _ = self.save(entries);
        drop(self.sender);
        _ = self.thread.join();
        self.outcome.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
