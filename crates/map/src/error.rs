use crate::Cancelled;
use mapscope_formats::{FormatError, MAX_FILE_BYTES};
use std::{
    fs::File,
    io::{ErrorKind, Read},
    path::Path,
};

/// Why something could not be opened. Each message names the file, the cause and what to do.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum OpenError {
    #[error("cannot open {file}: {problem}")]
    File { file: String, problem: String },
    #[error("there are several maps to choose from: {}; pick one with --map NAME", .0.join(", "))]
    SeveralMaps(Vec<String>),
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

impl OpenError {
    pub fn new(file: impl ToString, problem: impl ToString) -> Self {
        Self::File { file: file.to_string(), problem: problem.to_string() }
    }

    pub fn io(path: &Path, error: &std::io::Error) -> Self {
        let problem = match error.kind() {
            ErrorKind::NotFound => "there is no such file; check the name and the folder".into(),
            ErrorKind::PermissionDenied => "you are not allowed to read it; check its permissions".into(),
            ErrorKind::IsADirectory => "it is a folder; name a file in it".into(),
            _ => format!("{error}; check that it can be read"),
        };
        Self::new(path.display(), problem)
    }
}

/// Reads a whole file, refusing one over the size limit before any of it is read.
pub fn read_file(path: &Path) -> Result<Vec<u8>, OpenError> {
    let (length, too_large) =
        (path.metadata().map_or(0, |own| own.len()), || OpenError::new(path.display(), FormatError::TooLarge));
    if length > MAX_FILE_BYTES {
        return Err(too_large());
    } else if path.is_dir() {
        // Windows would say that access is denied.
        return Err(OpenError::io(path, &ErrorKind::IsADirectory.into()));
    }
    // A pipe or a device has no length to go by.
    let mut bytes = Vec::with_capacity(length as usize);
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| OpenError::io(path, &error))? as u64 > MAX_FILE_BYTES {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}
