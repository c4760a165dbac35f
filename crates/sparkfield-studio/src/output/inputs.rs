//! The files that an output must not change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use file_id::{FileId, get_file_id};

use super::destination::resolve_path;

/// The source files of a scene, recognized under any path, including symbolic and hard links.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    file_ids: HashSet<FileId>,
    /// Also covers a source that is not on disk, such as an unsaved painted image.
    resolved_paths: HashSet<PathBuf>,
}

impl Inputs {
    pub(super) fn contains_file(&self, path: &Path) -> bool {
        get_file_id(path).is_ok_and(|file_id| self.file_ids.contains(&file_id))
            || resolve_path(path).is_ok_and(|resolved_path| self.resolved_paths.contains(&resolved_path))
    }
}

impl<P: AsRef<Path>> FromIterator<P> for Inputs {
    fn from_iter<I: IntoIterator<Item = P>>(paths: I) -> Self {
        let mut inputs = Self::default();
        for path in paths {
            inputs.file_ids.extend(get_file_id(&path).ok());
            inputs.resolved_paths.extend(resolve_path(path.as_ref()).ok());
        }
        inputs
    }
}
