//! Operations on output paths.

use std::path::Path;

use anyhow::{Result, ensure};

/// Returns the directory that contains `path`, which is `.` for a bare file name.
pub fn get_parent_directory(path: &Path) -> &Path {
    path.parent().filter(|directory| !directory.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Returns the extension of `path` in lower case.
pub fn get_lowercase_extension(path: &Path) -> Option<String> {
    path.extension().map(|extension| extension.to_string_lossy().to_lowercase())
}

/// Fails if `path` has an extension other than `.png`.
pub fn validate_png_extension(path: &Path) -> Result<()> {
    let is_png = get_lowercase_extension(path).is_none_or(|extension| extension == "png");
    ensure!(is_png, "{}: the image is a PNG, so the extension must be .png", format_write_error(path));
    Ok(())
}

/// Returns the context of an error in writing `path`.
pub fn format_write_error(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
