use mapscope_map::OpenError;
use std::path::{Path, PathBuf};

pub type Result<T> = std::result::Result<T, CaptureError>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum CaptureError {
    #[error(transparent)]
    Open(#[from] OpenError),
    #[error("cannot write {}: {problem}", path.display())]
    Write { path: PathBuf, problem: String },
    #[error("cannot listen on port {port}: {problem}; close the program that has it, or pick another port")]
    Listen { port: u16, problem: String },
    #[error("cannot send metrics to {endpoint}: {problem}")]
    Telemetry { endpoint: String, problem: String },
    #[error("{0}")]
    Other(String),
}

impl CaptureError {
    pub(crate) fn reading(path: &Path, problem: impl ToString) -> Self {
        OpenError::new(path.display(), problem).into()
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Self {
        move |error| {
            let problem = match error.kind() {
                std::io::ErrorKind::AlreadyExists => "there is a file of that name already; pick another".into(),
                _ => format!("{error}; check the folder, its permissions and the free space"),
            };
            Self::Write { path: path.into(), problem }
        }
    }
}
