//! Draws particles into one view's particle layers.

mod kernel;
mod layers;
mod paths;
mod quads;
mod resolve;
mod view;

pub use layers::ParticleLayers;
