//! Fills the canvas, from sprites and particle layers or from a host's image, and draws it into the host's pass.

mod backdrop;
mod blit;
mod cell_allocator;
mod framing;
mod host;
mod layers;
mod ping_pong;
mod screen_quad;
mod tile_lists;
mod transient_atlas;

pub(crate) use backdrop::{BackdropKernel, Focus};
pub(crate) use blit::BlitPass;
pub use blit::OutputFormat;
pub use framing::Framing;
pub(crate) use host::{CanvasSanitizer, HostImporter};
pub use host::{DepthEncoding, HostDepth, HostPicture};
pub(crate) use layers::{Compositor, sort_back_to_front};
pub(crate) use ping_pong::PingPongTarget;
pub(crate) use screen_quad::{ScreenQuad, TileRange};
pub(crate) use transient_atlas::{AtlasWriter, CellContent, TransientAtlas};
