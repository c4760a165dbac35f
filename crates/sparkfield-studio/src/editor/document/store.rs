//! State that persists between runs: the recent files, and recovery files for unsaved edits.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};

use super::Document;
use super::persistence::Backup;
use super::stored_path::StoredPath;
use crate::output::Output;

const MAX_RECENT_FILE_COUNT: usize = 10;
/// The minimum time between writes of the recovery file, which bounds the edits that a crash loses.
const BACKUP_INTERVAL: Duration = Duration::from_millis(500);

/// A locked recovery file. The lock marks it as owned by a running editor, and the OS releases it after a crash.
pub struct RecoveryFile {
    path: PathBuf,
    lock: File,
}

impl RecoveryFile {
    fn acquire_lock(path: PathBuf) -> Result<Self> {
        let lock = File::create(path.with_extension("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, lock })
    }

    pub fn remove_files(self) {
        // Errors are harmless: a file that remains is offered for recovery again.
        _ = fs::remove_file(&self.path);
        drop(self.lock);
        _ = fs::remove_file(self.path.with_extension("lock"));
    }
}

pub struct StateStore {
    directory: PathBuf,
    pub recent_files: Vec<PathBuf>,
    recovery_file: Option<RecoveryFile>,
    /// The document revision and the time of the last backup.
    last_backup: Option<(u64, Instant)>,
}

impl StateStore {
    pub fn new(directory: &Path) -> Self {
        Self {
            directory: directory.into(),
            recent_files: read_recent_files(directory),
            recovery_file: None,
            last_backup: None,
        }
    }

    pub fn add_recent_file(&mut self, file: &Path) -> Result<()> {
        let other_files = read_recent_files(&self.directory).into_iter().filter(|other| other != file);
        self.recent_files = [file.to_owned()].into_iter().chain(other_files).take(MAX_RECENT_FILE_COUNT).collect();
        let stored_paths: Vec<_> = self.recent_files.iter().map(StoredPath::from_path).collect();
        write_json(&self.directory.join("recent.json"), &stored_paths)
    }

    /// Locks and reads the newest recovery file that no running editor owns.
    pub fn find_orphaned_backup(&self) -> Option<(RecoveryFile, Backup)> {
        let mut paths: Vec<PathBuf> =
            fs::read_dir(self.directory.join("recovery")).ok()?.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
        paths.sort();
        paths.into_iter().rev().find_map(|path| {
            let backup = serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
            Some((RecoveryFile::acquire_lock(path).ok()?, backup))
        })
    }

    /// Replaces this editor's recovery file with `file`, whose backup has been restored.
    pub fn set_recovery_file(&mut self, file: RecoveryFile) {
        self.remove_backup();
        self.recovery_file = Some(file);
    }

    /// Writes the recovery file while `document` is dirty, and removes it otherwise. Call it every frame.
    pub fn update_backup(&mut self, document: &Document) -> Result<()> {
        if !document.is_dirty() {
            self.remove_backup();
            return Ok(());
        }
        if let Some((revision, time)) = self.last_backup
            && (revision == document.get_revision() || time.elapsed() < BACKUP_INTERVAL)
        {
            return Ok(());
        }
        self.last_backup = Some((document.get_revision(), Instant::now()));
        self.write_backup(&document.to_backup()).context("cannot write the recovery file")
    }

    fn write_backup(&mut self, backup: &Backup) -> Result<()> {
        let file = match self.recovery_file.take() {
            Some(file) => file,
            None => {
                let directory = self.directory.join("recovery");
                fs::create_dir_all(&directory)?;
                let timestamp = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
                RecoveryFile::acquire_lock(directory.join(format!("{timestamp}-{}.json", std::process::id())))?
            }
        };
        write_json(&self.recovery_file.insert(file).path, backup)
    }

    pub fn remove_backup(&mut self) {
        self.last_backup = None;
        self.recovery_file.take().into_iter().for_each(RecoveryFile::remove_files);
    }
}

fn read_recent_files(directory: &Path) -> Vec<PathBuf> {
    fs::read(directory.join("recent.json"))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<Vec<StoredPath>>(&bytes).ok())
        .map_or_default(|paths| paths.into_iter().map(|path| path.0).collect())
}

fn write_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    let mut output = Output::default();
    output.add_file(path, &serde_json::to_vec(value)?)?;
    output.commit()
}
