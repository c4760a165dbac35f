//! The sprite renderer that every target shares. A target adds a shader, and its own fields to each instance.

mod atlas;
mod atlas_texture;
mod batch;
mod instance;
mod mipmaps;
mod region;

pub(crate) use atlas::{Atlas, SharedAtlas};
pub(crate) use batch::{SPRITE_LAYOUT, SpriteBatch};
pub(crate) use instance::{InstanceBuilder, Overlap, SpriteInstance};
pub(crate) use region::{ImageUsage, Region};
