//! The layers of each module tree in the workspace, lowest first.

use std::path::Path;

use crate::checker::Imports::{Any, Except, Only};
use crate::checker::LayerTable;

const LIBRARY: LayerTable = LayerTable {
    root: "crate",
    layers: &[
        ("constants", Any),
        ("model", Any),
        ("gpu", Any),
        ("sprite", Any),
        ("control", Any),
        ("simulation", Any),
        ("splat", Any),
        ("composite", Any),
        ("post", Except(&["control", "simulation"])),
        ("renderer", Any),
    ],
    forbidden_crates: &[("constants", "wgpu"), ("model", "wgpu")],
};

const SHADERS: LayerTable = LayerTable {
    root: "package",
    layers: &[
        ("common", Any),
        ("sprite", Any),
        ("control", Any),
        ("simulation", Any),
        ("splat", Any),
        ("composite", Only(&["common", "sprite"])),
        ("post", Only(&["common", "sprite", "composite"])),
    ],
    forbidden_crates: &[],
};

const SCENE: LayerTable = LayerTable {
    root: "crate",
    layers: &[
        ("diagnostics", Any),
        ("import", Any),
        ("format", Any),
        ("assets", Any),
        ("animation", Any),
        ("scene", Any),
        ("load", Any),
        ("effects", Any),
        ("reload", Any),
        ("runner", Any),
    ],
    forbidden_crates: &[],
};

const STUDIO: LayerTable = LayerTable {
    root: "crate",
    layers: &[
        ("color", Any),
        ("console", Any),
        ("crop", Any),
        ("omissions", Any),
        ("output", Any),
        ("progress", Any),
        ("readback", Any),
        ("starter_image", Any),
        ("subject", Any),
        ("headless", Any),
        ("recorder", Any),
        ("bake", Any),
        ("bench", Any),
        ("editor", Any),
        ("commands", Any),
    ],
    forbidden_crates: &[],
};

const EDITOR: LayerTable = LayerTable {
    root: "crate::editor",
    layers: &[
        ("schema", Any),
        ("document", Any),
        ("state", Any),
        ("preview", Any),
        ("widgets", Only(&["schema"])),
        ("panels", Any),
        ("dialogs", Except(&["panels"])),
        ("app", Any),
    ],
    forbidden_crates: &[],
};

const EDITOR_PANELS: LayerTable = LayerTable {
    root: "crate::editor::panels",
    layers: &[
        ("asset_browser", Only(&[])),
        ("banners", Only(&[])),
        ("inspector", Only(&[])),
        ("menu_bar", Only(&[])),
        ("outliner", Only(&[])),
        ("statistics", Only(&[])),
        ("timeline", Only(&[])),
        ("viewport", Only(&[])),
    ],
    forbidden_crates: &[],
};

/// Returns the path and text of each Rust and WGSL file under `directory`, with `prefix` replacing `directory`.
fn read_sources(directory: &Path, prefix: &str) -> Vec<(String, String)> {
    let mut sources = Vec::new();
    for entry in directory.read_dir().unwrap_or_else(|error| panic!("cannot read {}: {error}", directory.display())) {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_name().unwrap().display());
        if path.is_dir() {
            sources.extend(read_sources(&path, &format!("{name}/")));
        } else if path.extension().is_some_and(|extension| extension == "rs" || extension == "wgsl") {
            sources.push((name, std::fs::read_to_string(path).unwrap()));
        }
    }
    sources.sort();
    sources
}

/// Asserts that the sources in `directory`, relative to the workspace root, follow `table`.
#[track_caller]
fn assert_layers(directory: &str, table: &LayerTable) {
    let violations = table.find_violations(&read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join(directory), ""));
    assert!(violations.is_empty(), "layer violations in {directory}:\n{}", violations.join("\n"));
}

#[test]
fn library_imports_follow_layers() {
    assert_layers("crates/sparkfield/src", &LIBRARY);
}

#[test]
fn shader_imports_follow_layers() {
    assert_layers("shaders", &SHADERS);
}

#[test]
fn scene_imports_follow_layers() {
    assert_layers("crates/sparkfield-scene/src", &SCENE);
}

#[test]
fn studio_imports_follow_layers() {
    assert_layers("crates/sparkfield-studio/src", &STUDIO);
}

#[test]
fn editor_imports_follow_layers() {
    assert_layers("crates/sparkfield-studio/src", &EDITOR);
}

#[test]
fn editor_panels_do_not_import_each_other() {
    assert_layers("crates/sparkfield-studio/src", &EDITOR_PANELS);
}
