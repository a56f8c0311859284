use crate::Cancelled;
use mapscope_formats::{FormatError, MAX_FILE_BYTES};
use std::{io::ErrorKind, path::Path};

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
    if path.metadata().is_ok_and(|metadata| metadata.len() > MAX_FILE_BYTES) {
        return Err(OpenError::new(path.display(), FormatError::TooLarge));
    }
    std::fs::read(path).map_err(|error| OpenError::io(path, &error))
}
