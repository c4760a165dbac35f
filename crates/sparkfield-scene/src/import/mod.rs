//! Decoders for images, animations, palettes and flow maps.
//!
//! They operate on bytes, without a file system or a GPU. The content determines the format; the file name is used only
//! if the content is ambiguous. An [`ImportError`] omits the file name, for the caller to add.

mod animation;
mod apng;
mod aseprite;
mod atlas;
mod color;
mod error;
mod frames;
mod gimp_gradient;
mod limits;
mod palette;
mod riff_palette;
mod still_image;
mod swatches;
mod text;
mod vector_maps;

pub use animation::decode_animation;
pub use color::parse_color;
pub use error::ImportError;
pub use frames::{Animation, Tag, split_grid};
pub use limits::{MAX_COLORS, MAX_FRAMES, MAX_PIXELS, MAX_TAGS};
pub use palette::{Palette, decode_palette};
pub use still_image::decode_picture;
pub use vector_maps::{MapOptions, encode_direction, encode_signed, flow_to_control, recentre_offsets};
