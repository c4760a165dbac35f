//! The state of one load.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{FileReader, Referrer};
use super::images::ImageCache;
use super::lint;
use super::ramp_ids::RampAllocator;
use super::used_images::UsedImages;
use crate::animation::Group;
use crate::diagnostics::limits::MAX_NESTING;
use crate::diagnostics::{Error, MAX_PROBLEMS, Problem};
use crate::format::{Document, SceneFile, SpannedValue};

/// The effects that share one particle system. Each file is loaded once, however many instances it has.
#[derive(Clone)]
pub(crate) struct EffectCache {
    pub allocator: RampAllocator,
    pub images: UsedImages,
    pub(super) effects: HashMap<PathBuf, Result<Arc<Group>, Error>>,
}

impl EffectCache {
    pub fn new(allocator: RampAllocator) -> Self {
        Self { allocator, images: UsedImages::default(), effects: HashMap::new() }
    }
}

/// The state of a load in progress.
pub(super) struct LoadContext<'a> {
    pub files: &'a mut FileReader,
    pub images: &'a mut ImageCache,
    pub cache: EffectCache,
    /// The canonical paths of the files being loaded, outermost first.
    pub include_stack: Vec<PathBuf>,
    pub warnings: Vec<Problem>,
}

impl<'a> LoadContext<'a> {
    pub fn new(files: &'a mut FileReader, images: &'a mut ImageCache, cache: EffectCache) -> Self {
        Self { files, images, cache, include_stack: Vec::new(), warnings: Vec::new() }
    }

    /// Parses the file at `path` and passes it to `load`. Fails on an include cycle or if `MAX_NESTING` is exceeded.
    pub fn include_file<T>(
        &mut self,
        path: &Path,
        referrer: Referrer<'_>,
        load: impl FnOnce(&mut Self, &SceneFile, SpannedValue<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let canonical_path = self.files.canonicalize_path(path);
        if let Some(node) = referrer {
            if let Some(cycle_start) = self.include_stack.iter().position(|outer| *outer == canonical_path) {
                let cycle = self.include_stack[cycle_start..].iter().chain([&canonical_path]);
                let names: Vec<_> = cycle.map(|file| file.file_name().unwrap_or_default().to_string_lossy()).collect();
                let message = format!("include cycle: {}", names.join(" -> "));
                return Err(node.create_error(message, "remove this entry; to play an entry repeatedly, use `repeat`"));
            }
            if self.include_stack.len() > MAX_NESTING {
                return Err(create_nesting_error(node));
            }
        }
        let text = self.files.read_text(path, referrer)?;
        let document = Document::parse(path, &text)?;
        let file = SceneFile::from_document(&document)?;
        self.include_stack.push(canonical_path);
        let result = load(self, &file, document.get_root());
        self.include_stack.pop();
        result
    }

    /// Records `warning` for the entry at `node`, up to `MAX_PROBLEMS` in total.
    pub fn add_warning(&mut self, node: SpannedValue<'_>, warning: Option<lint::Warning>) {
        if let Some((key, message, help)) = warning.filter(|_| self.warnings.len() < MAX_PROBLEMS) {
            self.warnings.push(node.get_or_self(key).create_problem(message, help));
        }
    }
}

pub(super) fn create_nesting_error(node: SpannedValue<'_>) -> Error {
    let message = format!("files are nested more than {MAX_NESTING} levels deep, which is the limit");
    node.create_error(message, "move the innermost effects to an outer file")
}
