//! The folder that holds one person's progress.

mod ledger_file;

pub(crate) use ledger_file::{LedgerFile, Saver};

use crate::{CaptureError, Result, gsi::Token};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use mapscope_coverage::{Digest, TargetCache, ledger::Day};
use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::SystemTime,
};

pub fn today() -> Day {
    Day((SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() / 86_400) as u32)
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Profile(pub PathBuf);

impl Profile {
    /// Made on first use and then kept, because the game's settings file holds it too.
    pub fn token(&self) -> Result<Token> {
        let path = self.0.join("gsi-token");
        let _lock = lock(&self.0).map_err(CaptureError::writing(&path))?;
        if !path.exists() {
            replace(&path, Token::random()?.0.as_bytes()).map_err(CaptureError::writing(&path))?;
        }
        let bytes = mapscope_map::read_file(&path)?;
        let token = mapscope_formats::text(&bytes).trim().parse();
        token.map_err(|problem| CaptureError::reading(&path, format!("{problem}; delete it to get a new one")))
    }

    fn target_path(&self, key: Digest) -> PathBuf {
        self.0.join("cache").join(format!("{key}.target"))
    }
}

/// A cache that cannot be read or written only costs time.
impl TargetCache for Profile {
    fn load(&self, key: Digest) -> Option<Vec<u8>> {
        unpack(&fs::read(self.target_path(key)).ok()?).ok()
    }

    fn store(&self, key: Digest, bytes: &[u8]) {
        _ = lock(&self.0.join("cache")).and_then(|_lock| replace(&self.target_path(key), &pack(bytes)?));
    }
}

/// Keeps other copies of Mapscope from writing in a folder. The system lets go of it if this one dies.
fn lock(folder: &Path) -> io::Result<File> {
    fs::create_dir_all(folder)?;
    let file = File::options().create(true).truncate(false).write(true).open(folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// All or nothing. The folder must be locked.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.create(true).truncate(true).write(true).open(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    drop(file);
    fs::rename(draft, path)
}

fn pack(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes)?;
    encoder.finish()
}

fn unpack(packed: &[u8]) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(packed).take(mapscope_formats::MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}
