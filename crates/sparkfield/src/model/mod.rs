//! Plain data that a host or a scene file describes, and its validation. Nothing here uses the GPU.

#[macro_use]
mod ramp_parameters;

mod camera;
mod color;
mod control;
mod error;
mod features;
mod grid;
mod image;
mod image_set;
mod post;
mod ramp;
mod scheme;
mod settings;
mod shape;
mod sprite;

pub use camera::{Camera, Units, heading};
pub use color::{Color, ColorStop, Gradient};
pub use control::{Blend, Change, Collision, Control, Direction, Emission, Pose, decode_speed};
pub use error::SetupError;
pub(crate) use features::collect_images;
pub use features::{SchemeSource, SpriteFeatures};
pub use grid::Grid;
pub(crate) use grid::GridUniforms;
pub use image::{Picture, PictureError};
pub(crate) use image::{WeakImage, compute_mask_weight};
pub use image_set::ImageSet;
pub use post::{
    Background, DepthOfField, DistortionSettings, Falloff, Glow, PostSettings, Sampling, Scaling, Stage, Stages,
    ToneCurve, ToneMapping, UnknownStage,
};
pub use ramp::{Child, ChildTrigger, Flipbook, Jitter, Look, MAX_CHILDREN, Ramp};
pub(crate) use ramp::{GpuJitter, GpuRampParameters};
pub use scheme::{BUILTIN_SCHEMES, Scheme};
pub use settings::{MAX_CAPACITY, MAX_MARGIN, MAX_VIEW_SIDE, ParticleSettings, ViewSettings};
pub use shape::Shape;
pub use sprite::{Distortion, Encoding, Glass, Scenery, Sprite, SpriteSource, Target, Warp};
