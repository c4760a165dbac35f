//! Builds the shooter for wasm32, and writes the page to `target/web`.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<()> {
    let manifest_directory = Path::new(env!("CARGO_MANIFEST_DIR"));
    let workspace_root = manifest_directory.ancestors().nth(3).context("the workspace root is missing")?;
    let (target_directory, output_directory) = (workspace_root.join("target"), workspace_root.join("target/web"));

    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--package", "shmup", "--target", TARGET, "--target-dir"]).arg(&target_directory);
    // The page's crates also compile with Rust 1.96, the latest for which conda-forge has a wasm32 target.
    cargo.arg("--ignore-rust-version");
    // wasm-bindgen reads the module's custom sections.
    cargo.args(["--config", "profile.release.package.shmup.strip = false"]);
    ensure!(
        cargo.current_dir(workspace_root).status()?.success(),
        "the build failed; it needs `rustup target add {TARGET}`"
    );

    let module_path = target_directory.join(TARGET).join("release/shmup.wasm");
    Bindgen::new()
        .input_path(module_path)
        .web(true)?
        .omit_default_module_path(false)
        .remove_name_section(true)
        .generate(&output_directory)?;
    fs::copy(manifest_directory.join("index.html"), output_directory.join("index.html"))?;
    println!(
        "Serve {0}, for example with:\n  python3 -m http.server --bind 127.0.0.1 --directory {0}",
        output_directory.display()
    );
    Ok(())
}
