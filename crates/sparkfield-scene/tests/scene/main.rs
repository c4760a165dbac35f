//! Tests of loading and evaluation. None needs a GPU.

mod builtin;
mod check;
mod effects;
mod emitters;
mod errors;
mod flipbooks;
mod format_1;
mod image_memory;
mod import;
mod input_variants;
mod nesting;
mod published;
mod reload;
mod round_trip;
mod schemes;
mod support;
mod timeline;
