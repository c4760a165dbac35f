//! Resolves an output path to the file or stream that it names.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::paths::get_parent_directory;

/// Linux's limit, which is the highest of the supported platforms.
const MAX_SYMLINK_COUNT: usize = 40;

/// The target of an output path. Each variant holds an absolute path with symbolic links resolved.
pub(super) enum Destination {
    /// A regular file, which need not exist.
    File(PathBuf),
    /// An inherited file descriptor such as `/dev/stdout`. It may be a regular file that the shell opened to append.
    Descriptor(PathBuf),
    /// A device or a named pipe.
    Device(PathBuf),
}

/// Returns true if `path` is a pipe, a device or a file descriptor, which is written directly and never replaced.
pub fn is_stream(path: &Path) -> bool {
    matches!(Destination::from_path(path), Ok(Destination::Descriptor(_) | Destination::Device(_)))
}

impl Destination {
    /// Resolves `path`. Fails if it is a directory or a read-only file.
    pub fn from_path(path: &Path) -> Result<Self> {
        let resolved_path = resolve_path(path)?;
        let is_descriptor = is_descriptor_path(&resolved_path);
        let has_trailing_separator = path.to_string_lossy().ends_with(std::path::is_separator);
        let metadata = match fs::metadata(&resolved_path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !is_descriptor => None,
            result => Some(result?),
        };
        ensure!(!has_trailing_separator && !metadata.as_ref().is_some_and(fs::Metadata::is_dir), "it is a directory");
        Ok(match metadata {
            _ if is_descriptor => Self::Descriptor(resolved_path),
            Some(metadata) if !metadata.is_file() => Self::Device(resolved_path),
            Some(metadata) => {
                // A rename needs permission only on the directory, so the file's own is checked here.
                ensure!(!metadata.permissions().readonly(), "it is read-only");
                File::options().write(true).open(&resolved_path)?;
                Self::File(resolved_path)
            }
            None => Self::File(resolved_path),
        })
    }

    /// Returns a path that is equal for outputs that would corrupt each other, or `None` if outputs can share it.
    pub fn get_exclusive_path(&self) -> Option<PathBuf> {
        match self {
            Self::File(path) => Some(path.clone()),
            Self::Descriptor(path) if path.is_file() => fs::canonicalize(path).ok(),
            Self::Descriptor(path) => Some(path.clone()),
            Self::Device(_) => None,
        }
    }
}

/// Opens the descriptor or device at the resolved `path`, without truncating it.
pub(super) fn open_stream(path: &Path) -> io::Result<Box<dyn Write>> {
    let is_descriptor = |number: &str| resolve_path(&Path::new("/dev/fd").join(number)).is_ok_and(|own| own == path);
    // On Linux, reopening a descriptor gives a separate file offset, and fails for a socket.
    Ok(if is_descriptor("1") {
        Box::new(io::stdout().lock())
    } else if is_descriptor("2") {
        Box::new(io::stderr().lock())
    } else {
        Box::new(File::options().append(true).open(path)?)
    })
}

/// Returns the absolute `path` with all symbolic links resolved, except one that stands for a file descriptor. Neither
/// the file nor its directories need exist.
pub(super) fn resolve_path(path: &Path) -> Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_SYMLINK_COUNT {
        path = resolve_directories(&path);
        match fs::read_link(&path) {
            Ok(target) if !is_descriptor_path(&path) => path = get_parent_directory(&path).join(target),
            _ => return Ok(path),
        }
    }
    bail!("it is a cycle of symbolic links, or a chain of more than {MAX_SYMLINK_COUNT}")
}

/// Canonicalizes the directories of the absolute `path` that exist, and normalizes the others lexically.
fn resolve_directories(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |directory, component| {
        let mut directory =
            if directory.has_root() { fs::canonicalize(&directory).unwrap_or(directory) } else { directory };
        match component {
            Component::ParentDir => _ = directory.pop(),
            _ => directory.push(component),
        }
        directory
    })
}

fn is_descriptor_path(resolved_path: &Path) -> bool {
    let directory = get_parent_directory(resolved_path);
    directory == Path::new("/dev/fd") || directory.starts_with("/proc") && directory.ends_with("fd")
}
