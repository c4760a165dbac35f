//! The stages after the composite. Each is a module that implements [`PostPass`], a shader, and an entry in [`PASSES`].

mod chain;
mod depth_of_field;
mod distortion;
mod frame;
mod glass;
mod glow;
mod inspector;
mod pass;

pub(crate) use chain::PassChain;
pub use chain::{HostStage, StageTextures};
pub(crate) use frame::PostFrame;
pub use inspector::StagePicture;
pub(crate) use inspector::{Inspector, Visualization};
pub(crate) use pass::{DepthUse, PostRequirements};

use pass::{PassConstructor, create_pass};

/// In the order in which they run.
const PASSES: &[PassConstructor] = &[
    create_pass::<glow::GlowPass>,
    create_pass::<glass::GlassPass>,
    create_pass::<distortion::DistortionPass>,
    create_pass::<depth_of_field::DepthOfFieldPass>,
];
