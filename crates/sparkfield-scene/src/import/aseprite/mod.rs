//! Aseprite files.
//!
//! `aseprite-loader` parses the chunks. Frames are composited here, because its renderer ignores cel opacity, hidden
//! groups, tilemaps and z-order, and panics on corrupt files.

#[cfg(feature = "aseprite")]
mod blend;
#[cfg(feature = "aseprite")]
mod cel;
#[cfg(feature = "aseprite")]
mod chunks;
#[cfg(feature = "aseprite")]
mod decode;
#[cfg(feature = "aseprite")]
mod document;
#[cfg(feature = "aseprite")]
mod palette;
#[cfg(feature = "aseprite")]
mod render;

#[cfg(feature = "aseprite")]
pub(super) use decode::{decode_animation, decode_first_frame, decode_palette};
#[cfg(not(feature = "aseprite"))]
pub(super) use {reject_file as decode_animation, reject_file as decode_first_frame, reject_file as decode_palette};

/// Returns true if `bytes` has Aseprite's magic number.
pub(super) fn has_signature(bytes: &[u8]) -> bool {
    bytes.get(4..6) == Some(&[0xE0, 0xA5])
}

#[cfg(not(feature = "aseprite"))]
pub(super) fn reject_file<T>(_bytes: &[u8]) -> Result<T, super::error::ImportError> {
    Err(super::error::ImportError::new("Aseprite files require the `aseprite` feature of sparkfield-scene")
        .with_help("enable the feature, or export the file as a PNG with a JSON atlas"))
}
