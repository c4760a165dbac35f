//! `sparkfield check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use sparkfield_scene::Loader;

use crate::console::print_message;

/// Validate scenes, effects, schemes, images and palettes, without a GPU.
#[derive(clap::Args)]
pub struct Args {
    /// The files to validate, together with the files that they reference.
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
}

/// Prints the errors of every file, and fails if there are any.
pub fn run_command(args: &Args) -> Result<()> {
    let (mut loader, mut failed_count) = (Loader::default(), 0);
    for file in &args.files {
        let problems = loader.check_file(file);
        for problem in &problems {
            print_message(format_args!("error: {problem}\n"));
        }
        match problems.is_empty() {
            true => print_message(format_args!("{}: ok", file.display())),
            false => failed_count += 1,
        }
    }
    ensure!(failed_count == 0, "{failed_count} of {} checked files have errors", args.files.len());
    Ok(())
}
