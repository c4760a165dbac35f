//! Console output that never panics, as `println!` does on a closed pipe.

use std::fmt::Display;
use std::io::{Write, stderr, stdout};

use anyhow::{Context, Result};

/// Writes a command's result to stdout. Fails if that is closed or full, because the result is then incomplete.
pub fn print_result(text: &str) -> Result<()> {
    let mut writer = stdout().lock();
    writer.write_all(text.as_bytes()).and_then(|()| writer.flush()).context("cannot write to stdout")
}

/// Writes a line to stderr. A failure is ignored: the exit status does not depend on messages.
pub fn print_message(message: impl Display) {
    _ = writeln!(stderr(), "{message}");
}
