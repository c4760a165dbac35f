//! Extracts the Rust snippets from the guides into a file that `src/tests/guides.rs` compiles.

use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let output_directory = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets this variable"));
    let mut branches = String::new();
    for page in ["embedding", "playing", "post"] {
        let path = format!("../../docs/{page}.md");
        println!("cargo::rerun-if-changed={path}");
        let text = fs::read_to_string(path)?;
        for snippet in text.split("```").filter_map(|block| block.strip_prefix("rust")) {
            // Each snippet gets its own diverging branch, so that it may move the shared variables.
            branches += &format!("if std::hint::black_box(false) {{ // {page}.md{snippet}return Ok(()); }}\n");
        }
    }
    // Placeholders for the files that snippets embed with `include_bytes!` or `include_str!`.
    for name in ["jet.toml", "jet.png"] {
        fs::write(output_directory.join(name), "")?;
    }
    fs::write(output_directory.join("snippets.rs"), format!("{{\n{branches}}}"))
}
