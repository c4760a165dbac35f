//! A cache of decoded images that persists between loads. It then holds only pixels that the loaded content draws.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use sparkfield::ImageSet;

use super::clips::{ChannelUsage, Clip, FrameStore, create_import_error};
use super::files::{FileReader, Referrer};
use crate::assets::resolve_reference;
use crate::diagnostics::Error;
use crate::format::{ImageDef, SpannedValue};
use crate::import::{Palette, decode_animation, decode_palette};

/// A load keeps sheets and unselected frames for its later clips, and releases them after creating this many bytes.
const RELEASE_INTERVAL_BYTES: u64 = 1 << 29;

#[derive(Default)]
pub(super) struct ImageCache {
    entries: HashMap<PathBuf, CachedFile>,
    /// The size of the frames created since the last release.
    new_bytes: u64,
}

pub(super) struct CachedFile {
    /// The file and the sheet that it refers to, if any, each with its version.
    files: Vec<(PathBuf, u64)>,
    frames: FrameStore,
    /// Keyed by their options, so that sprites share one list of frames.
    clips: HashMap<String, Clip>,
    /// True if the current load requested it.
    is_used: bool,
}

impl ImageCache {
    pub fn begin_load(&mut self) {
        self.entries.values_mut().for_each(|entry| entry.is_used = false);
    }

    /// Evicts the files that the current load did not request, and every frame that is not in `used_images`.
    pub fn evict_unused(&mut self, used_images: &ImageSet) {
        self.entries.retain(|_, entry| entry.is_used);
        self.release_frames(used_images);
    }

    /// Bounds the memory of a load in progress that selects few frames from many large files.
    pub fn limit_unused_bytes(&mut self, used_images: &ImageSet) {
        if self.new_bytes > RELEASE_INTERVAL_BYTES {
            self.release_frames(used_images);
        }
    }

    fn release_frames(&mut self, used_images: &ImageSet) {
        for entry in self.entries.values_mut().filter(|entry| entry.is_used) {
            entry.frames.release_frames(used_images);
            entry.clips.clear();
        }
        self.new_bytes = 0;
    }

    pub fn evict_file(&mut self, file: &Path) {
        self.entries.retain(|_, entry| entry.files.iter().all(|(path, _)| path != file));
    }

    pub fn load_clip(
        &mut self,
        files: &mut FileReader,
        def: &ImageDef,
        usage: ChannelUsage,
        node: SpannedValue<'_>,
    ) -> Result<Clip, Error> {
        let file_node = node.get_or_self("file");
        let path = resolve_reference(file_node.get_file(), &def.file);
        let entry = load_file(&mut self.entries, files, &path, file_node)?;
        let key = format!("{usage:?}{:?}", ImageDef { file: String::new(), ..def.clone() });
        while !entry.clips.contains_key(&key) {
            if let Some(clip) = entry.frames.create_clip(def, usage, node)? {
                entry.clips.insert(key.clone(), clip);
            } else {
                let decoded = CachedFile { is_used: true, ..decode_file(files, &path, Some(file_node))? };
                let previous = std::mem::replace(entry, decoded);
                if previous.files == entry.files {
                    entry.frames.reuse_frames(previous.frames);
                }
            }
        }
        self.new_bytes += std::mem::take(&mut entry.frames.new_bytes);
        Ok(entry.clips[&key].clone())
    }
}

fn load_file<'a>(
    entries: &'a mut HashMap<PathBuf, CachedFile>,
    files: &mut FileReader,
    path: &Path,
    node: SpannedValue<'_>,
) -> Result<&'a mut CachedFile, Error> {
    let canonical_path = files.canonicalize_path(path);
    let is_current = |entry: &CachedFile| entry.files.iter().all(|(path, version)| files.get_version(path) == *version);
    let mut entry = match entries.remove(&canonical_path).filter(|entry| entry.is_used || is_current(entry)) {
        Some(entry) => entry,
        None => decode_file(files, path, Some(node))?,
    };
    if !std::mem::replace(&mut entry.is_used, true) {
        entry.files.iter().for_each(|(path, _)| _ = files.track_file(path));
    }
    Ok(entries.entry(canonical_path).or_insert(entry))
}

pub(super) fn decode_file(files: &mut FileReader, path: &Path, referrer: Referrer<'_>) -> Result<CachedFile, Error> {
    let contents = files.read_or_report(path, referrer)?;
    let mut versions = vec![(contents.path.clone(), contents.version)];
    let mut read_sibling = |name: &str| {
        // The default name of a sheet is lossy if the file's own name is not UTF-8.
        let default_path = contents.path.with_extension("png");
        let is_default_name = default_path.file_name().is_some_and(|file_name| file_name.to_string_lossy() == name);
        let sheet_path = if is_default_name { default_path } else { resolve_reference(&contents.path, name) };
        let sheet = files.read_file(&sheet_path).map_err(|error| error.to_string())?;
        versions.push((sheet.path, sheet.version));
        Ok(sheet.bytes)
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let animation = decode_animation(&name, &contents.bytes, &mut read_sibling)
        .map_err(|error| create_import_error(referrer, path, error))?;
    Ok(CachedFile { files: versions, frames: FrameStore::new(animation), clips: HashMap::new(), is_used: false })
}

pub(super) fn load_palette(files: &mut FileReader, path: &Path, referrer: Referrer<'_>) -> Result<Palette, Error> {
    let bytes = files.read_or_report(path, referrer)?.bytes;
    decode_palette(&path.to_string_lossy(), &bytes).map_err(|error| create_import_error(referrer, path, error))
}
