//! Loads files and their dependencies into playable scenes and effects.

mod active_interval;
mod clips;
mod context;
mod files;
mod group;
mod images;
mod lint;
mod loader;
mod ramp;
mod ramp_ids;
mod scheme;
mod settings;
mod sprite;
mod used_images;

pub(crate) use context::EffectCache;
pub use loader::Loader;
pub(crate) use ramp_ids::RampAllocator;
