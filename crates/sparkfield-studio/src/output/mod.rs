//! The only path by which the command and the editor write files.
//!
//! An [`Output`] refuses to change its [`Inputs`], and replaces a file only with a complete one.

mod destination;
mod inputs;
mod interrupt;
mod paths;
mod staging;
mod transaction;

pub use destination::is_stream;
pub use inputs::Inputs;
pub use paths::{format_write_error, get_lowercase_extension, get_parent_directory, validate_png_extension};
pub use transaction::Output;
