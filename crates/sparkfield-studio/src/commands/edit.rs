//! `sparkfield edit`, which is also the default subcommand.

use std::path::PathBuf;

use anyhow::Result;

/// Open the editor. This is the default subcommand.
#[derive(clap::Args, Default)]
pub struct Args {
    /// A scene or effect file, which need not exist yet. The default is a demo scene.
    file: Option<PathBuf>,
}

/// Runs the editor until its window is closed.
pub fn run_command(args: &Args) -> Result<()> {
    crate::editor::run_editor(args.file.as_deref())
}
