//! Lexical path operations.

use std::path::{Component, Path, PathBuf};

/// Returns `path` with `.` and `..` resolved, without accessing the file system.
pub(super) fn normalize_path(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if normalized.file_name().is_some() => _ = normalized.pop(),
            _ => normalized.push(component),
        }
    }
    normalized
}
