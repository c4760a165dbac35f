//! The control target: its sprites, the steering and collision textures that they are drawn into, and what stands in
//! for those beyond the target.

mod bounds;
mod fields;
mod motion;
mod painted;
mod solids;
mod sprite;
mod surroundings;
mod target;

pub(crate) use bounds::Bounds;
pub(crate) use motion::SpriteMotion;
pub use painted::{CONTROL_WGSL, PaintedControl};
pub(crate) use sprite::{ControlSprite, FrameSprite};
pub(crate) use surroundings::Surroundings;
pub(crate) use target::{ControlInput, ControlTarget, EmitterSink, FIELD_LAYOUT, FieldUniforms};
