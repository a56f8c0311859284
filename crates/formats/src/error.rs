use crate::MAX_FILE_BYTES;

pub type Result<T> = std::result::Result<T, FormatError>;

/// Why bytes could not be read. The caller adds the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FormatError {
    #[error("it is cut short in {part}; download or copy it again")]
    Truncated { part: &'static str },
    #[error("it is damaged: {0}; download or build it again")]
    Damaged(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("line {line}: {problem}")]
    Syntax { line: usize, problem: String },
    #[error("it unpacks to more than {} GiB, which is Mapscope's limit for one file", MAX_FILE_BYTES >> 30)]
    TooLarge,
}

pub(crate) fn damaged(what: impl ToString) -> FormatError {
    FormatError::Damaged(what.to_string())
}

pub(crate) fn syntax(line: usize, problem: impl ToString) -> FormatError {
    FormatError::Syntax { line, problem: problem.to_string() }
}
