//! File sources for a loader.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::builtin;
use super::path::normalize_path;
use crate::diagnostics::limits::MAX_FILE_BYTES;

/// A source of files, such as the disk, memory or a game's archive. Built-in files bypass it.
pub trait Resolver: Send + Sync {
    /// Returns the contents of the file at `path`.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Returns a value that changes when the file changes. Decoded images stay cached while it is unchanged.
    fn version(&self, _path: &Path) -> u64 {
        0
    }

    /// Returns the canonical form of `path`, which is equal for all paths to the same file.
    fn identify(&self, path: &Path) -> PathBuf {
        normalize_path(path)
    }

    /// Returns the entry names in a directory, for spelling suggestions and case-insensitive lookup.
    fn list(&self, _directory: &Path) -> Vec<String> {
        Vec::new()
    }
}

/// Reads from the file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Resolver for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Checked before reading, because opening a pipe would block indefinitely.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("the path is a directory or a device, not a file"));
        }
        if metadata.len() > MAX_FILE_BYTES {
            return Err(io::Error::other(format!(
                "file size must be at most {} MiB, got {} bytes",
                MAX_FILE_BYTES >> 20,
                metadata.len()
            )));
        }
        fs::read(path)
    }

    fn version(&self, path: &Path) -> u64 {
        let mut hasher = DefaultHasher::new();
        if let Ok(metadata) = fs::metadata(path) {
            (metadata.len(), metadata.modified().ok(), metadata.created().ok()).hash(&mut hasher);
            // A replacement may have the same size and timestamps, as after `cp -p` or extracting an archive.
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    fn identify(&self, path: &Path) -> PathBuf {
        fs::canonicalize(path).unwrap_or_else(|_| normalize_path(path))
    }

    fn list(&self, directory: &Path) -> Vec<String> {
        let entries = fs::read_dir(Path::new(".").join(directory)).into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().display().to_string()).collect()
    }
}

/// Reads from memory, for the web and for games that embed their assets.
#[derive(Clone, Debug, Default)]
pub struct Memory(HashMap<PathBuf, Vec<u8>>);

impl Memory {
    /// Adds or replaces the file at `path`.
    pub fn with(mut self, path: impl AsRef<Path>, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(normalize_path(path.as_ref()), bytes.into());
        self
    }
}

impl Resolver for Memory {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(&normalize_path(path)).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, directory: &Path) -> Vec<String> {
        let directory = normalize_path(directory);
        let names = self.0.keys().filter_map(|path| path.strip_prefix(&directory).ok()?.iter().next());
        names.map(|name| name.display().to_string()).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Resolves the path `name` that appears in `file`. Both `/` and `\` separate directories.
pub(crate) fn resolve_reference(file: &Path, name: &str) -> PathBuf {
    // In a double-quoted string, TOML decodes the `\t` of "images\tile.png" as a tab. File names contain no control
    // characters, so the escape is reversed.
    let escapes =
        [('\\', "/"), ('\t', "/t"), ('\n', "/n"), ('\r', "/r"), ('\x08', "/b"), ('\x0c', "/f"), ('\x1b', "/e")];
    let name = escapes.into_iter().fold(name.to_owned(), |name, (decoded, intended)| name.replace(decoded, intended));
    builtin::resolve_prefixed_name(&name).unwrap_or_else(|| file.parent().unwrap_or(Path::new("")).join(name))
}
