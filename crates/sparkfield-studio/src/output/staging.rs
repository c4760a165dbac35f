//! The two phases of a commit: writing a complete copy beside each destination, then renaming all of them.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use super::interrupt::InterruptGuard;
use super::paths::{format_write_error, get_parent_directory};

/// Named temporary files that await their renames. Dropping it deletes them, and the directories created for them.
pub(super) struct Staging {
    /// Each temporary file with its destination.
    files: Vec<(TempPath, PathBuf)>,
    /// Parents precede their children.
    created_directories: Vec<PathBuf>,
    interrupt_guard: InterruptGuard,
}

impl Staging {
    pub fn new() -> Result<Self> {
        Ok(Self { files: Vec::new(), created_directories: Vec::new(), interrupt_guard: InterruptGuard::new()? })
    }

    /// Writes `contents` to a temporary file in the directory of `path`, which must be resolved.
    pub fn add_file(&mut self, path: PathBuf, mut contents: impl Read) -> Result<()> {
        let directory = get_parent_directory(&path);
        let missing_directories: Vec<&Path> = directory.ancestors().take_while(|ancestor| !ancestor.exists()).collect();
        self.created_directories.extend(missing_directories.into_iter().rev().map(Path::to_owned));
        fs::create_dir_all(directory)?;
        // `create_new` applies the default permissions, whereas `tempfile` would restrict the file to its owner.
        let mut file = tempfile::Builder::new().make_in(directory, |name| File::create_new(name))?;
        let old_metadata = fs::metadata(&path).ok();
        if let Some(metadata) = &old_metadata {
            // Some file systems do not support permissions.
            _ = file.as_file().set_permissions(metadata.permissions());
        }
        io::copy(&mut contents, file.as_file_mut())?;
        if old_metadata.is_some() {
            // Without this, a power failure could lose both the old and the new contents.
            file.as_file().sync_data()?;
        }
        self.files.push((file.into_temp_path(), path));
        ensure!(!self.interrupt_guard.is_interrupted(), "the process was interrupted");
        Ok(())
    }

    /// Renames every temporary file to its destination, then deletes `stale_paths`. A signal cannot interrupt it.
    pub fn replace_files(mut self, stale_paths: &[PathBuf]) -> Result<()> {
        for (temporary_path, path) in self.files.drain(..) {
            temporary_path.persist(&path).map_err(io::Error::from).with_context(|| format_write_error(&path))?;
        }
        self.created_directories.clear();
        stale_paths
            .iter()
            .try_for_each(|path| fs::remove_file(path).with_context(|| format!("cannot delete {}", path.display())))
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        self.files.clear();
        // This fails for a directory that is not empty, which must stay.
        self.created_directories.iter().rev().for_each(|directory| _ = fs::remove_dir(directory));
    }
}
