//! Resolution of file references: the paths written in a document.

use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::Value as Json;
use sparkfield_scene::{Disk, Resolver};

use super::history::PaintedImages;
use crate::editor::schema::KeySchema;
use crate::editor::schema::values::visit_strings;

/// Reads painted images from memory, and all other files from disk.
#[derive(Clone, Default)]
pub(super) struct OverlayResolver(Arc<Mutex<PaintedImages>>);

impl OverlayResolver {
    pub fn set_images(&self, images: &PaintedImages) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone_from(images);
    }

    fn get_image(&self, path: &Path) -> Option<Arc<[u8]>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).get(&normalize_path(path)).cloned()
    }
}

impl Resolver for OverlayResolver {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.get_image(path).map_or_else(|| Disk.read(path), |bytes| Ok(bytes.to_vec()))
    }

    fn version(&self, path: &Path) -> u64 {
        use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
        let compute_hash = |bytes: Arc<[u8]>| BuildHasherDefault::<DefaultHasher>::default().hash_one(bytes);
        self.get_image(path).map_or_else(|| Disk.version(path), compute_hash)
    }

    fn identify(&self, path: &Path) -> PathBuf {
        Disk.identify(path)
    }

    fn list(&self, directory: &Path) -> Vec<String> {
        Disk.list(directory)
    }
}

/// Returns an absolute path with a canonical directory. The file need not exist, and a symlink keeps its own name.
pub fn normalize_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let canonicalize_ancestor = |ancestor: &Path| {
        let canonical = ancestor.canonicalize().ok()?;
        // Windows returns verbatim paths (`\\?\C:\...`), whose prefix must not be written to scene files.
        let canonical = canonical
            .to_str()
            .and_then(|text| text.strip_prefix(r"\\?\"))
            .filter(|text| text.get(1..2) == Some(":"))
            .map_or(canonical.clone(), PathBuf::from);
        Some(canonical.join(path.strip_prefix(ancestor).ok()?))
    };
    path.ancestors().skip(1).find_map(canonicalize_ancestor).unwrap_or_else(|| path.clone())
}

/// Returns the absolute path of `reference` in the document at `document_path`.
pub fn resolve_reference(document_path: &Path, reference: &str) -> PathBuf {
    normalize_path(&document_path.with_file_name("").join(reference.replace('\\', "/")))
}

/// Returns `file` relative to `document_path`, or as an absolute path if their only common ancestor is the root.
pub fn format_reference(document_path: &Path, file: &Path) -> String {
    let (directory, file) = (document_path.with_file_name(""), normalize_path(file));
    let common_prefix: Vec<Component<'_>> =
        directory.components().zip(file.components()).take_while(|(a, b)| a == b).map(|(a, _)| a).collect();
    let parents = directory.components().skip(common_prefix.len()).map(|_| Component::ParentDir);
    let reference: PathBuf = match common_prefix.last() {
        Some(Component::Normal(_)) => parents.chain(file.components().skip(common_prefix.len())).collect(),
        _ => file.clone(),
    };
    reference.to_string_lossy().replace('\\', "/")
}

/// Returns the pointer and text of every string in `values` that may be a file reference.
pub fn find_references(values: &Json) -> Vec<(String, String)> {
    let mut references = Vec::new();
    visit_strings("", values, &mut |pointer, text| {
        let segments: Vec<&str> = pointer.rsplit('/').collect();
        let accepts_file = matches!(segments[..], ["background" | "scheme" | "colors", ..] | ["name", _, "effect", ..]);
        if accepts_file || KeySchema::from_pointer(pointer).has_format("file") {
            references.push((pointer.to_owned(), text.to_owned()));
        }
    });
    references
}

/// Returns a path for a new painted image in the document's directory, neither on disk nor `is_reserved`.
pub fn find_unused_image_path(document_path: &Path, is_reserved: impl Fn(&Path) -> bool) -> PathBuf {
    let stem = document_path.file_stem().unwrap_or_default().to_string_lossy();
    let mut candidates = (1_u32..).map(|number| match number {
        1 => document_path.with_file_name(format!("{stem}-paint.png")),
        _ => document_path.with_file_name(format!("{stem}-paint-{number}.png")),
    });
    candidates.find(|path| path.symlink_metadata().is_err() && !is_reserved(path)).expect("the range is unbounded")
}
