//! The error type of all decoders.

/// The reason that a file cannot be decoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{message}", line.map_or(String::new(), |line| format!("line {line}: ")))]
#[non_exhaustive]
pub struct ImportError {
    /// For a text file, the 1-based number of the invalid line.
    pub line: Option<usize>,
    /// The cause.
    pub message: String,
    /// The suggested fix.
    pub help: Option<String>,
}

impl ImportError {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { line: None, message: message.into(), help: None }
    }

    /// Creates the error for bytes that violate their format.
    pub(super) fn from_corruption(cause: impl std::fmt::Display) -> Self {
        Self::new(format!("the file is corrupt or truncated ({cause})")).with_help("save or export it again")
    }

    pub(super) fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(super) fn with_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl From<sparkfield::PictureError> for ImportError {
    fn from(error: sparkfield::PictureError) -> Self {
        Self::new(error.to_string()).with_help("resize the image, or split it into several")
    }
}
