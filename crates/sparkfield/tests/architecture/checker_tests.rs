//! Tests of the checker on in-memory sources.

use crate::checker::Imports::{Any, Except, Only};
use crate::checker::LayerTable;

const LIBRARY: LayerTable = LayerTable {
    root: "crate",
    layers: &[
        ("model", Any),
        ("gpu", Any),
        ("widgets", Only(&["model"])),
        ("post", Except(&["gpu"])),
        ("renderer", Any),
    ],
    forbidden_crates: &[("model", "wgpu")],
};
const PANELS: LayerTable = LayerTable {
    root: "crate::editor::panels",
    layers: &[("viewport", Only(&[])), ("timeline", Only(&[]))],
    forbidden_crates: &[],
};
const SHADERS: LayerTable =
    LayerTable { root: "package", layers: &[("common", Any), ("post", Any)], forbidden_crates: &[] };

/// Returns the violations of `table` in a tree with one empty file per layer, plus `text` at `path`.
fn find_violations(table: &LayerTable, path: &str, text: &str) -> Vec<String> {
    let directory: String = table.root.split("::").skip(1).flat_map(|segment| [segment, "/"]).collect();
    let extension = path.rsplit_once('.').unwrap().1;
    let empty_files = table.layers.iter().map(|(layer, _)| (format!("{directory}{layer}/empty.{extension}"), ""));
    table.find_violations(&empty_files.chain([(path.into(), text)]).collect::<Vec<_>>())
}

#[track_caller]
fn assert_violations(table: &LayerTable, path: &str, text: &str, expected: &[&str]) {
    assert_eq!(find_violations(table, path, text), expected, "in {text:?}");
}

#[test]
fn imports_of_own_and_earlier_layers_are_allowed() {
    let text = "use crate::{gpu::*, model::Ramp}; use self::inner::A; use super::B; use wgpu::Device;";
    assert_violations(&LIBRARY, "gpu/buffer.rs", text, &[]);
    assert_violations(&LIBRARY, "widgets.rs", "use crate::model::Ramp; use crate::widgets::Icon;", &[]);
    assert_violations(&LIBRARY, "post/mod.rs", "use super::widgets::Icon;", &[]);
    assert_violations(&LIBRARY, "lib.rs", "mod gpu; pub use crate::renderer::Gpu; pub use self::model::*;", &[]);
}

#[test]
fn comments_strings_visibilities_and_receivers_are_not_imports() {
    let text = r#"
        //! [`crate::renderer::Gpu`]
        /// [`crate::Gpu`] and `wgpu::Device`
        pub(crate) fn get_name(&self) -> &str { self.check(); "crate::Gpu" } // crate::Gpu
        /* super::Gpu */ pub(super) struct A; pub(in crate::renderer) struct B;
    "#;
    assert_violations(&LIBRARY, "model/mod.rs", text, &[]);
}

#[test]
fn import_of_later_layer_is_reported_in_every_syntactic_form() {
    let expected = "gpu/buffer.rs:2: `crate::renderer::Gpu`: `gpu` must not import the later layer `renderer`";
    for text in [
        "use crate::renderer::Gpu;",
        "pub use crate::renderer::Gpu as Device;",
        "use crate::{model::{Ramp as R, Sprite}, renderer::{Gpu,},};",
        "use {std::fmt, crate::renderer::Gpu};",
        "use super::super::renderer::Gpu;",
        "use self::super::{super::renderer::Gpu};",
        "struct Pass(Vec<crate::renderer::Gpu>);",
        "fn run() { crate::model::create::<crate::renderer::Gpu>(); }",
        "fn run() { assert!(matches!(x, [crate::renderer::Gpu { .. }])); }",
        "macro_rules! create { () => { $crate::renderer::Gpu } }",
        "#[derive(crate::renderer::Gpu)] struct Pass;",
        "#[cfg(test)] mod tests { use super::super::super::renderer::Gpu; }",
        "mod inner { use super::*; } use super::super::renderer::Gpu;",
    ] {
        assert_violations(&LIBRARY, "gpu/buffer.rs", &format!("// crate::Gpu\n{text}"), &[expected]);
    }
}

#[test]
fn import_of_excluded_earlier_layer_is_reported() {
    for layer in ["widgets", "post"] {
        let expected = format!("{layer}.rs:1: `crate::gpu`: `{layer}` must not import `gpu`");
        assert_violations(&LIBRARY, &format!("{layer}.rs"), "use crate::gpu::{self};", &[&expected]);
    }
}

#[test]
fn import_through_root_is_reported() {
    for (text, target) in [
        ("use crate::Gpu;", "crate::Gpu"),
        ("use super::Gpu;", "crate::Gpu"),
        ("use super::*;", "crate::*"),
        ("use crate as root;", "crate"),
        ("fn run() { crate::Gpu::new(); }", "crate::Gpu::new"),
    ] {
        let expected = format!("renderer/mod.rs:1: `{target}`: import from the defining layer, not through `crate`");
        assert_violations(&LIBRARY, "renderer/mod.rs", text, &[&expected]);
    }
}

#[test]
fn import_between_panels_is_reported_in_both_directions() {
    let expected =
        "editor/panels/timeline.rs:1: `crate::editor::panels::viewport::A`: `timeline` must not import `viewport`";
    assert_violations(&PANELS, "editor/panels/timeline.rs", "use super::viewport::A;", &[expected]);
    for text in ["use crate::editor::panels::timeline::A;", "use super::Timeline;", "use crate::editor::panels;"] {
        assert_eq!(find_violations(&PANELS, "editor/panels/viewport.rs", text).len(), 1, "in {text:?}");
    }
    assert_violations(&PANELS, "editor/panels/viewport.rs", "use crate::editor::state::Selection;", &[]);
    assert_violations(&PANELS, "editor/app.rs", "use super::panels::{Timeline, viewport::A};", &[]);
}

#[test]
fn module_outside_every_layer_is_reported() {
    assert_violations(&LIBRARY, "util/math.rs", "", &["util/math.rs:1: module `crate::util::math` is in no layer"]);
    assert_violations(&LIBRARY, "lib.rs", "\nmod util {}", &["lib.rs:2: module `crate::util` is in no layer"]);
    assert_violations(&SHADERS, "math.wgsl", "", &["math.wgsl:1: module `package::math` is in no layer"]);
}

#[test]
fn invalid_table_entries_are_reported() {
    let table = LayerTable {
        root: "crate",
        layers: &[("model", Only(&["gpu"])), ("gpu", Except(&["modle"]))],
        forbidden_crates: &[("data", "wgpu")],
    };
    let expected = [
        "table: `model` lists `gpu`, which is not an earlier layer",
        "table: layer `crate::gpu` does not exist",
        "table: `gpu` lists `modle`, which is not an earlier layer",
        "table: `wgpu` is forbidden in `data`, which is not a layer",
    ];
    assert_eq!(table.find_violations(&[("model.rs", "")]), expected);
}

#[test]
fn forbidden_crate_is_reported() {
    for (text, target) in [
        ("use wgpu::{Color};", "wgpu::Color"),
        ("use wgpu as graphics;", "wgpu"),
        ("fn to_color() -> ::wgpu::Color {}", "wgpu::Color"),
    ] {
        let expected = format!("model/color.rs:1: `{target}`: `model` must not use `wgpu`");
        assert_violations(&LIBRARY, "model/color.rs", text, &[&expected]);
    }
}

#[test]
fn shader_imports_follow_the_same_rules() {
    let text =
        "import package::common::grid::{Grid, to_texel};\nimport constants::PAGE_SIZE;\nimport super::blur::run;";
    assert_violations(&SHADERS, "post/glow.wgsl", text, &[]);
    let expected = "common/grid.wgsl:2: `package::post::glow::run`: `common` must not import the later layer `post`";
    for text in [
        "import package::post::glow::run;",
        "import package::{common::math::PI, post::glow::run};",
        "import super::super::post::glow::run;",
        "@compute @workgroup_size(64) fn main() { let x = 1.5e-3f * package::post::glow::run(0x10u); }",
    ] {
        assert_violations(
            &SHADERS,
            "common/grid.wgsl",
            &format!("// package::post isn't imported.\n{text}"),
            &[expected],
        );
    }
}
