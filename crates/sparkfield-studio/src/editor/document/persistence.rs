//! Loading, saving and merging of changes on disk. Neither side overwrites the other's edits without confirmation.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};
use sparkfield_scene::{Disk, Resolver};

use super::history::Snapshot;
use super::stored_path::StoredPath;
use super::text_edit::{self, Change};
use super::{Document, parse_values, paths};
use crate::output::{Inputs, Output};

/// The contents of a recovery file. The serialized field names must stay stable between releases.
#[derive(Serialize, Deserialize)]
pub struct Backup {
    pub path: StoredPath,
    #[serde(rename = "titled")]
    is_titled: bool,
    /// The text and painted images of the saved snapshot, then of the current one.
    #[serde(rename = "versions")]
    snapshots: [(String, BTreeMap<StoredPath, Vec<u8>>); 2],
}

impl Document {
    /// Opens `path`, even if it is not a valid scene. If it does not exist, the document starts as `initial_text`.
    pub fn open_file(path: &Path, initial_text: Option<&str>) -> Result<Self> {
        let text = match (Disk.read(path), initial_text) {
            (Err(error), Some(text)) if error.kind() == ErrorKind::NotFound => Ok(text.into()),
            (bytes, _) => bytes.map_err(Into::into).and_then(decode_text),
        };
        let text = text.with_context(|| format!("cannot open {}", path.display()))?;
        Ok(Self::new(path, true, Snapshot { text, ..Snapshot::default() }))
    }

    /// Returns true if there are unsaved edits.
    pub fn is_dirty(&self) -> bool {
        self.history.current.text != self.saved.text || !self.get_unsaved_images().is_empty()
    }

    /// Returns the painted images that the text refers to and that differ from their saved contents.
    fn get_unsaved_images(&self) -> Vec<(&PathBuf, &Arc<[u8]>)> {
        let images = self.history.current.images.iter();
        let mut unsaved: Vec<_> = images.filter(|&(file, bytes)| self.saved.images.get(file) != Some(bytes)).collect();
        if !unsaved.is_empty() {
            let referenced_files = find_referenced_files(&self.path, &self.values);
            unsaved.retain(|(file, _)| referenced_files.contains(*file));
        }
        unsaved
    }

    /// Returns the files that have changed both in the editor and on disk.
    pub fn get_conflicts(&self) -> Vec<&PathBuf> {
        self.unmerged_files.iter().filter(|file| self.has_unsaved_edits(file)).collect()
    }

    fn has_unsaved_edits(&self, file: &Path) -> bool {
        let (current, saved) = (&self.history.current, &self.saved);
        if file == self.path { current.text != saved.text } else { current.images.get(file) != saved.images.get(file) }
    }

    /// Returns the document's file, its painted images and the scene's other dependencies.
    pub fn get_source_files(&self) -> BTreeSet<PathBuf> {
        let editable = self.is_titled.then_some(&self.path).into_iter().chain(self.history.current.images.keys());
        editable.cloned().chain(self.loader.get_files().filter(|file| *file != self.path).map(Path::to_owned)).collect()
    }

    /// Returns the source files that have changed on disk since they were read.
    pub fn find_outdated_files(&self) -> impl Iterator<Item = PathBuf> {
        self.read_changed_files()
            .into_iter()
            .map(|(file, _)| file)
            .chain(self.loader.get_outdated_files().map(Path::to_owned))
    }

    /// Merges changes on disk as one undo step. A file with unsaved edits becomes a [conflict](Self::get_conflicts),
    /// and an invalid file an [error](Self::get_error).
    pub fn reload_files(&mut self, changed_files: &[PathBuf]) {
        changed_files.iter().for_each(|file| self.loader.evict_file(file));
        self.merge_disk_changes(false);
    }

    /// Resolves conflicts by loading the files from disk. Undo restores the edits.
    pub fn accept_disk_changes(&mut self) {
        self.merge_disk_changes(true);
    }

    /// Resolves conflicts by keeping the edits, which the next save writes.
    pub fn keep_local_changes(&mut self) {
        let conflicts: Vec<PathBuf> = self.get_conflicts().into_iter().cloned().collect();
        for (file, bytes) in self.read_changed_files().into_iter().filter(|(file, _)| conflicts.contains(file)) {
            match file == self.path {
                true => self.saved.text = String::from_utf8_lossy(&bytes).into(),
                false => _ = self.saved.images.insert(file, bytes.into()),
            }
        }
        self.merge_disk_changes(false);
    }

    /// Reads the document's file and its painted images, and returns those that differ from the saved snapshot.
    fn read_changed_files(&self) -> Vec<(PathBuf, Vec<u8>)> {
        let saved_text = self.is_titled.then(|| (&self.path, Some(self.saved.text.as_bytes())));
        let get_saved_image = |file| (file, self.saved.images.get(file).map(|bytes| &**bytes));
        let files = saved_text.into_iter().chain(self.history.current.images.keys().map(get_saved_image));
        let read_if_changed = |(file, saved_bytes): (&PathBuf, Option<&[u8]>)| {
            Disk.read(file).ok().filter(|bytes| Some(&bytes[..]) != saved_bytes).map(|bytes| (file.clone(), bytes))
        };
        files.filter_map(read_if_changed).collect()
    }

    fn merge_disk_changes(&mut self, overwrite_edits: bool) {
        let (mut merged, mut saved, mut merged_files) = (self.history.current.clone(), self.saved.clone(), Vec::new());
        (self.unmerged_files, self.disk_error) = (Vec::new(), None);
        for (file, bytes) in self.read_changed_files() {
            let local_bytes = if file == self.path { merged.text.as_bytes() } else { &merged.images[&file] };
            if local_bytes != bytes && self.has_unsaved_edits(&file) && !overwrite_edits {
                self.unmerged_files.push(file);
                continue;
            }
            if file != self.path {
                merged.images.insert(file.clone(), bytes.into());
                saved.images.insert(file.clone(), merged.images[&file].clone());
            } else {
                match decode_text(bytes) {
                    Ok(text) => (merged.text, saved.text) = (text.clone(), text),
                    Err(error) => {
                        self.disk_error = Some(format!("{}: {error}", self.get_file_name()));
                        self.unmerged_files.push(file);
                        continue;
                    }
                }
            }
            merged_files.push(file);
        }
        self.reload_scene();
        if merged_files.is_empty() {
            return;
        }
        match self.load_scene(&merged) {
            Err(error) if self.load_error.is_none() && !overwrite_edits => {
                self.disk_error = Some(error.to_string());
                self.unmerged_files.extend(merged_files);
                self.resolver.set_images(&self.history.current.images);
            }
            _ => {
                self.saved = saved;
                self.history.close_step();
                self.history.record_snapshot(merged);
                self.history.close_step();
                self.reload_scene();
            }
        }
    }

    /// Writes the modified files. Fails without writing if there is a conflict.
    pub fn save_changes(&mut self) -> Result<()> {
        // The watcher may not have reported a recent change yet.
        self.merge_disk_changes(false);
        if let Some(file) = self.get_conflicts().first() {
            bail!("Not saved: {} has changed on disk. Choose which version to keep", self.format_reference(file));
        }
        self.saved.images.retain(|file, _| file.exists());
        let images: Vec<_> =
            self.get_unsaved_images().into_iter().map(|(file, bytes)| (file.clone(), bytes.clone())).collect();
        let text = (self.has_unsaved_edits(&self.path) || !self.path.exists())
            .then(|| (self.path.clone(), self.get_text().as_bytes().into()));
        // These files are sources of the scene, which the user has edited.
        write_files(Inputs::default(), images.iter().chain(&text))?;
        self.saved.images.extend(images);
        self.saved.text = self.history.current.text.clone();
        Ok(())
    }

    /// Saves to `path`, replacing any file but a source of the scene. Painted images are copied to its directory, and
    /// other file references are rewritten to resolve to the same files.
    pub fn save_as(&mut self, path: &Path) -> Result<()> {
        let path = paths::normalize_path(path);
        if self.is_titled && path == self.path {
            return self.save_changes();
        }
        let mut image_copies: BTreeMap<PathBuf, PathBuf> = BTreeMap::new();
        let image_files: BTreeSet<PathBuf> =
            self.history.get_snapshots_mut().flat_map(|snapshot| snapshot.images.keys().cloned()).collect();
        for file in image_files {
            let copy =
                paths::find_unused_image_path(&path, |candidate| image_copies.values().any(|copy| copy == candidate));
            image_copies.insert(file, copy);
        }

        let mut saved = relocate_snapshot(&self.history.current, &self.path, &path, &image_copies);
        let referenced_files = find_referenced_files(&path, &parse_values(&path, &saved.text));
        for file in find_referenced_files(&self.path, &self.values) {
            ensure!(
                !file.is_file()
                    || image_copies.contains_key(&file)
                    || referenced_files.contains(&file)
                    || file.to_str().is_some(),
                "Not saved: a scene at {} cannot refer to {}, because that path is not valid UTF-8",
                path.display(),
                file.display()
            );
        }
        saved.images.retain(|file, _| referenced_files.contains(file));
        let files: Vec<_> =
            saved.images.clone().into_iter().chain([(path.clone(), saved.text.as_bytes().into())]).collect();
        write_files(self.get_source_files().into_iter().collect(), files.iter())?;

        for snapshot in self.history.get_snapshots_mut() {
            *snapshot = relocate_snapshot(snapshot, &self.path, &path, &image_copies);
        }
        (self.path, self.is_titled, self.saved) = (path, true, saved);
        self.merge_disk_changes(false);
        Ok(())
    }

    pub fn to_backup(&self) -> Backup {
        let snapshots = [&self.saved, &self.history.current].map(|snapshot| {
            let images = snapshot.images.iter().map(|(file, bytes)| (StoredPath::from_path(file), bytes.to_vec()));
            (snapshot.text.to_string(), images.collect())
        });
        Backup { path: StoredPath::from_path(&self.path), is_titled: self.is_titled, snapshots }
    }

    /// Restores a document with its edits unsaved. Files that have changed since the backup become conflicts.
    pub fn from_backup(backup: Backup) -> Self {
        let [saved, current] = backup.snapshots.map(|(text, images)| Snapshot {
            text: text.into(),
            images: images.into_iter().map(|(file, bytes)| (file.0, bytes.into())).collect(),
        });
        let mut document = Self::new(&backup.path.0, backup.is_titled, saved);
        document.history.record_snapshot(current);
        document.history.close_step();
        document.merge_disk_changes(false);
        document
    }
}

fn decode_text(bytes: Vec<u8>) -> Result<Arc<str>> {
    Ok(String::from_utf8(bytes).ok().context("the file is not valid UTF-8; save it as UTF-8")?.into())
}

fn find_referenced_files(document_path: &Path, values: &serde_json::Value) -> BTreeSet<PathBuf> {
    let references = paths::find_references(values);
    references.iter().map(|(_, reference)| paths::resolve_reference(document_path, reference)).collect()
}

fn write_files<'a>(inputs: Inputs, mut files: impl Iterator<Item = &'a (PathBuf, Arc<[u8]>)>) -> Result<()> {
    let mut output = Output::new(inputs);
    files.try_for_each(|(file, bytes)| output.add_file(file, bytes))?;
    output.commit()
}

/// Rewrites the file references of `snapshot` for a document that moves from `old_path` to `new_path`.
fn relocate_snapshot(
    snapshot: &Snapshot,
    old_path: &Path,
    new_path: &Path,
    image_copies: &BTreeMap<PathBuf, PathBuf>,
) -> Snapshot {
    let rewrite_reference = |(pointer, reference): (String, String)| {
        let file = paths::resolve_reference(old_path, &reference);
        let target = image_copies.get(&file).or(file.is_file().then_some(&file))?;
        (paths::resolve_reference(new_path, &reference) != *target)
            .then(|| Change::Set(pointer, paths::format_reference(new_path, target).into()))
    };
    let references = paths::find_references(&parse_values(old_path, &snapshot.text));
    let changes: Vec<Change> = references.into_iter().filter_map(rewrite_reference).collect();
    let text = text_edit::apply_changes(&snapshot.text, &changes).ok().filter(|_| !changes.is_empty());
    Snapshot {
        text: text.map_or_else(|| snapshot.text.clone(), Arc::from),
        images: snapshot.images.iter().map(|(file, bytes)| (image_copies[file].clone(), bytes.clone())).collect(),
    }
}
