//! A file that another program may still be writing.

use crate::tap::Feed;
use std::{
    fs::File,
    io::{self, ErrorKind, Read, Seek, SeekFrom},
    path::PathBuf,
    time::Duration,
};

const POLL: Duration = Duration::from_millis(50);
const REMEMBERED: usize = 256;

/// When followed, reading waits for more instead of ending. It does end once the tap is stopped, the file is replaced
/// or reading fails, so that parsers need only know about ends.
pub(super) struct GrowingFile {
    path: PathBuf,
    follow: bool,
    feed: Feed,
    file: Option<File>,
    position: u64,
    /// The last bytes read. A file that no longer has them there is another file.
    tail: Vec<u8>,
    pub was_replaced: bool,
    pub fault: Option<io::Error>,
}

impl GrowingFile {
    pub fn new(path: impl Into<PathBuf>, follow: bool, feed: Feed) -> Self {
        let path = path.into();
        Self { path, follow, feed, file: None, position: 0, tail: Vec::new(), was_replaced: false, fault: None }
    }

    fn reopen(&mut self) -> io::Result<File> {
        let (mut file, mut found) = (File::open(&self.path)?, Vec::new());
        if self.position > 0 {
            file.seek(SeekFrom::Start(self.position - self.tail.len() as u64))?;
            file.by_ref().take(self.tail.len() as u64).read_to_end(&mut found)?;
        }
        self.was_replaced = found != self.tail;
        Ok(file)
    }

    fn read_present(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.file.take().map_or_else(|| self.reopen(), Ok)?;
        let count = if self.was_replaced { 0 } else { file.read(buffer)? };
        self.position += count as u64;
        self.tail.extend(&buffer[count.saturating_sub(REMEMBERED)..count]);
        self.tail.drain(..self.tail.len().saturating_sub(REMEMBERED));
        self.file = (!self.follow).then_some(file);
        Ok(count)
    }
}

impl Read for GrowingFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while !(buffer.is_empty() || self.was_replaced || self.fault.is_some() || self.feed.is_stopped()) {
            match self.read_present(buffer) {
                Ok(0) if self.follow => std::thread::sleep(POLL),
                Err(error) if self.follow && error.kind() == ErrorKind::NotFound => std::thread::sleep(POLL),
                Ok(count) => return Ok(count),
                Err(error) => self.fault = Some(error),
            }
        }
        Ok(0)
    }
}
