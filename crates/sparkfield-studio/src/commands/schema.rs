//! `sparkfield schema`.

use anyhow::Result;
use sparkfield_scene::format::generate_schema_text;

use crate::console::print_result;

/// Print the JSON Schema of scene, effect and scheme files, for completion in text editors.
#[derive(clap::Args)]
pub struct Args {}

/// Prints the schema.
pub fn run_command(_: &Args) -> Result<()> {
    print_result(&generate_schema_text())
}
