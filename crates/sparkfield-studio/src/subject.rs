//! Loads the subject of a command, which may be a scene or an effect.

use std::path::Path;

use anyhow::Result;
use sparkfield_scene::{Loader, Scene};

/// Loads `path` as a scene file, an effect file or the name of a built-in effect. An effect is centred in the view.
pub fn load_scene_or_effect(loader: &mut Loader, path: &Path) -> Result<Scene> {
    let is_builtin_name = !path.is_file() && path.extension().is_none() && path.components().count() == 1;
    if !is_builtin_name {
        let scene = loader.load(path)?;
        return Ok(if is_effect(&scene) { loader.load_effect_file(path)? } else { scene });
    }
    load_effect(loader, path)
}

/// Loads `path` as an effect file or the name of a built-in effect.
pub fn load_effect(loader: &mut Loader, path: &Path) -> Result<Scene> {
    Ok(match path.to_str() {
        Some(name) => loader.load_effect(name)?,
        None => loader.load_effect_file(path)?,
    })
}

/// Returns true if `scene` has no `[view]` or `[camera]` table and its entries lie around the origin.
///
/// A scene has the origin at its top left corner, so it would show such entries partly outside the view.
pub fn is_effect(scene: &Scene) -> bool {
    const MAX_ORIGIN_DISTANCE: f64 = 64.0;
    let tables = scene.get_text().parse::<toml_edit::DocumentMut>().unwrap_or_default();
    let get_positions =
        || scene.iter_entries().filter_map(|entry| scene.evaluate_pose(entry, 0.0)).map(|pose| pose.position);
    !tables.contains_key("view")
        && !tables.contains_key("camera")
        && get_positions().all(|position| position.length() <= MAX_ORIGIN_DISTANCE)
        && get_positions().any(|position| position.min_element() <= 0.0)
}
