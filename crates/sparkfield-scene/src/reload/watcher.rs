//! Detects changes to files by polling their metadata on a background thread.
//!
//! Every poll resolves each path again, so it follows a symlink or a directory that was replaced, and holds no handles.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use crate::assets::{Disk, Resolver};

const MIN_POLL_INTERVAL: Duration = Duration::from_millis(50);
/// The minimum ratio of idle time to polling time, which bounds the load from many files or a network drive.
const IDLE_RATIO: u32 = 20;
/// The coarsest resolution of a file system's timestamps, which is FAT's.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);

/// The operating system failed to start the polling thread.
#[derive(Debug, thiserror::Error)]
#[error("cannot watch files for changes: {0}")]
pub struct WatchError(#[from] io::Error);

/// Reports changes to a set of files on disk. Its thread exits when it is dropped.
pub struct Watcher {
    files: BTreeSet<PathBuf>,
    updates: Sender<FileSetUpdate>,
    changes: Receiver<PathBuf>,
}

struct FileSetUpdate {
    added: Vec<(PathBuf, FileState)>,
    removed: Vec<PathBuf>,
}

impl Watcher {
    /// Creates a watcher with an empty file set.
    pub fn new() -> Result<Self, WatchError> {
        let ((updates, update_receiver), (change_sender, changes)) = (channel(), channel());
        thread::Builder::new()
            .name("sparkfield-watcher".into())
            .spawn(move || run_poll_loop(&update_receiver, &change_sender))?;
        Ok(Self { files: BTreeSet::new(), updates, changes })
    }

    /// Replaces the watched set with `files`, which need not exist yet. A new file is compared with its state during
    /// this call.
    pub fn watch_files<'a>(&mut self, files: impl IntoIterator<Item = &'a Path>) {
        let files: BTreeSet<PathBuf> = files.into_iter().map(Path::to_owned).collect();
        let added = files.difference(&self.files).map(|path| (path.clone(), FileState::read_file(path))).collect();
        let removed = self.files.difference(&files).cloned().collect();
        self.updates.send(FileSetUpdate { added, removed }).expect("the thread runs until the watcher is dropped");
        self.files = files;
    }

    /// Returns the files that changed since the previous call. It does not access the disk, so call it every frame.
    pub fn poll_changes(&mut self) -> Vec<PathBuf> {
        let changed: BTreeSet<PathBuf> = self.changes.try_iter().filter(|path| self.files.contains(path)).collect();
        changed.into_iter().collect()
    }
}

fn run_poll_loop(updates: &Receiver<FileSetUpdate>, changes: &Sender<PathBuf>) {
    let (mut files, mut next_poll_time) = (BTreeMap::<PathBuf, FileState>::new(), Instant::now());
    loop {
        match updates.recv_timeout(next_poll_time.saturating_duration_since(Instant::now())) {
            Ok(FileSetUpdate { added, removed }) => {
                removed.iter().for_each(|path| _ = files.remove(path));
                files.extend(added);
            }
            Err(RecvTimeoutError::Timeout) => {
                let start_time = Instant::now();
                files.iter_mut().for_each(|(path, state)| state.poll_version(path));
                next_poll_time = Instant::now() + MIN_POLL_INTERVAL.max(IDLE_RATIO * start_time.elapsed());
                let changed =
                    files.iter_mut().filter_map(|(path, state)| state.take_change(path, start_time).then_some(path));
                // Collected first, so that the files of one save arrive together.
                changed.collect::<Vec<_>>().into_iter().for_each(|path| _ = changes.send(path.clone()));
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Unchanged,
    /// The last poll found a new version. Applications save in several writes, so more may follow.
    Changing,
    Settled,
}

struct FileState {
    version: u64,
    phase: Phase,
    /// A recently saved file can change again without a new timestamp. This is the hash of its contents, and the time
    /// at which to compare them once more.
    content_check: Option<(u64, Instant)>,
}

impl FileState {
    fn read_file(path: &Path) -> Self {
        let version = Disk.version(path);
        let modified_time = fs::metadata(path).and_then(|metadata| metadata.modified());
        let is_recent = modified_time.is_ok_and(|time| time.elapsed().unwrap_or_default() < TIMESTAMP_RESOLUTION);
        let content_check = is_recent.then(|| (hash_contents(path), Instant::now() + TIMESTAMP_RESOLUTION));
        Self { version, phase: Phase::Unchanged, content_check }
    }

    fn poll_version(&mut self, path: &Path) {
        let version = Disk.version(path);
        if version != std::mem::replace(&mut self.version, version) {
            self.phase = Phase::Changing;
        } else if self.phase == Phase::Changing {
            self.phase = Phase::Settled;
        }
    }

    /// Returns true, once, after a save has completed.
    fn take_change(&mut self, path: &Path, time: Instant) -> bool {
        let has_changed = match self.phase {
            Phase::Unchanged => {
                let due_check = self.content_check.take_if(|(_, due_time)| *due_time <= time);
                due_check.is_some_and(|(hash, _)| hash != hash_contents(path))
            }
            Phase::Changing => false,
            Phase::Settled => true,
        };
        if has_changed {
            *self = Self::read_file(path);
        }
        has_changed
    }
}

fn hash_contents(path: &Path) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(Disk.read(path).ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn poll_file(state: &mut FileState, path: &Path, delay: Duration) -> bool {
        state.poll_version(path);
        state.take_change(path, Instant::now() + delay)
    }

    #[test]
    fn save_is_reported_once_after_its_last_write() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut state = FileState::read_file(file.path());
        for contents in ["a", "ab"] {
            fs::write(&file, contents).unwrap();
            assert!(!poll_file(&mut state, file.path(), Duration::ZERO));
        }
        assert_eq!(
            [0, 0, 9].map(|seconds| poll_file(&mut state, file.path(), Duration::from_secs(seconds))),
            [true, false, false]
        );
    }

    #[test]
    fn save_within_timestamp_resolution_is_detected_by_its_contents() {
        let file = tempfile::NamedTempFile::new().unwrap();
        // A timestamp in the future stays recent however slowly the test runs.
        file.as_file().set_modified(std::time::SystemTime::now() + Duration::from_secs(3600)).unwrap();
        let mut state = FileState::read_file(file.path());
        fs::write(&file, "a").unwrap();
        state.version = Disk.version(file.path());
        assert!(poll_file(&mut state, file.path(), TIMESTAMP_RESOLUTION));
    }
}
