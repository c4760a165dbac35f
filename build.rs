//! Links each shader that has an entry point with its imports, into plain WGSL under `OUT_DIR/shaders`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use wesl::resolver::{Router, StandardResolver, VirtualResolver};
use wesl::syntax::{ModulePath, PathOrigin};
use wesl::{CompileOptions, ManglerKind};

/// Defines `add_constants`, which provides the shaders' `constants` module.
macro_rules! shared_constants {
    ($($(#[$attribute:meta])* $visibility:vis const $name:ident: $type:ident = $value:expr;)*) => {
        $(const $name: $type = $value;)*
        fn add_constants(resolver: &mut StandardResolver) {
            $(resolver.add_constant(stringify!($name), shared_constants!($type $name));)*
        }
    };
    (usize $name:ident) => { $name as u32 };
    ($type:ident $name:ident) => { $name };
}
include!("crates/sparkfield/src/constants.rs");

/// Expands to the WGSL declarations of the structs that `model/ramp.rs` generates for Rust.
macro_rules! ramp_structs {
    (basic $basic:tt advanced $advanced:tt jitter $jitter:tt) => {
        concat!(
            "public struct RampParameters {", ramp_structs!($basic), ramp_structs!($advanced), "}",
            "public struct Jitter {", ramp_structs!($jitter), "}",
        )
    };
    ({ $($(#[$attribute:meta])* $name:ident: $type:ident = $default:expr $(, $note:ident $arguments:tt)*;)* }) => {
        concat!($(stringify!($name), ": ", ramp_structs!($type), ","),*)
    };
    (f32) => { "f32" };
    (Vec2) => { "array<f32, 2>" };
    (u8) => { "u32" };
    (bool) => { "u32" };
}
#[path = "crates/sparkfield/src/model/ramp_parameters.rs"]
mod ramp_parameters;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let mut files = StandardResolver::new("shaders");
    add_constants(&mut files);
    let mut generated = VirtualResolver::new();
    generated.add_module(ModulePath::new_root(), expand_ramp_parameters!(ramp_structs).into());
    let mut resolver = Router::new();
    resolver.mount_resolver(ModulePath::new(PathOrigin::Package("generated".into()), Vec::new()), generated);
    resolver.mount_fallback_resolver(files);
    // Rust addresses overrides and structs by name.
    let options = CompileOptions { mangler: ManglerKind::None, ..Default::default() };

    // The tests validate every file in this directory, so it must hold no shader that has since been removed.
    let output_directory = PathBuf::from(env::var("OUT_DIR")?).join("shaders");
    if output_directory.exists() {
        fs::remove_dir_all(&output_directory)?;
    }
    for path in glob::glob("shaders/**/*.wgsl")? {
        let path = path?;
        let source = fs::read_to_string(&path)?;
        if !["@compute", "@vertex", "@fragment"].iter().any(|stage| source.contains(stage)) {
            continue;
        }
        let relative_path = path.strip_prefix("shaders")?;
        let module_path = relative_path.with_extension("").iter().map(|name| name.display().to_string()).collect();
        let linked = wesl::compile(&ModulePath::new(PathOrigin::Absolute, module_path), &options, &resolver)
            .unwrap_or_else(|error| panic!("cannot link {}: {error}", path.display()));
        fs::create_dir_all(output_directory.join(relative_path.parent().unwrap_or(Path::new(""))))?;
        fs::write(output_directory.join(relative_path), linked.to_string())?;
    }
    Ok(())
}
