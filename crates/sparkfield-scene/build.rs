//! Embeds every file under `effects/`, so that adding a built-in effect requires no Rust change.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=effects");
    let get_directory = |variable| PathBuf::from(env::var_os(variable).expect("Cargo sets this variable"));
    let mut rows = Vec::new();
    if env::var_os("CARGO_FEATURE_BUILTIN_EFFECTS").is_some() {
        collect_files(&get_directory("CARGO_MANIFEST_DIR").join("effects"), "", &mut rows)?;
    }
    rows.sort();
    fs::write(get_directory("OUT_DIR").join("effects.rs"), format!("&[{}]", rows.concat()))
}

/// Appends a `(prefix + relative path, bytes)` expression to `rows` for each file under `directory`.
fn collect_files(directory: &Path, prefix: &str, rows: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
        if path.is_dir() {
            collect_files(&path, &format!("{name}/"), rows)?;
        } else {
            rows.push(format!("({name:?}, include_bytes!({path:?})),\n"));
        }
    }
    Ok(())
}
