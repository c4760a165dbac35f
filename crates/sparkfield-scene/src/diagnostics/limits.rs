//! Limits beyond which a file is rejected. The ranges of individual keys are in the format's JSON Schema.

/// The highest `format` value that this version reads.
pub const FORMAT_VERSION: u32 = 1;
/// The maximum size of a scene, effect or scheme file, in bytes.
pub const MAX_TEXT_BYTES: usize = 16 << 20;
/// The maximum size of any file, in bytes.
pub const MAX_FILE_BYTES: u64 = 1 << 30;
/// The maximum number of simultaneous sprites in one file, including those of its effects and fragments.
pub const MAX_SPRITES: usize = 250_000;
/// The maximum nesting depth of effects.
pub const MAX_NESTING: usize = 16;
/// The maximum time in a file, in seconds (one day).
pub const MAX_TIME: f64 = 86_400.0;
/// The maximum absolute value of a coordinate, in world pixels.
pub const MAX_POSITION: f64 = 1e9;
/// The maximum size, in world pixels.
pub const MAX_SIZE: f64 = 1e6;
