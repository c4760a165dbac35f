//! The settings of a simulation and of its views.

use glam::UVec2;

use super::camera::Camera;
use super::error::{SetupError, validate_range};
use super::grid::Grid;

/// The maximum capacity of one simulation.
pub const MAX_CAPACITY: u32 = 1 << 31;
/// The maximum width and height of a view in pixels. With its margin it must also fit the device's textures.
pub const MAX_VIEW_SIDE: u32 = 7680;
/// The maximum margin in view pixels.
pub const MAX_MARGIN: f32 = 4096.0;

/// The fixed resolution at which the world is rendered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ViewSettings {
    /// In view pixels. A side of 0 is treated as 1.
    pub size: UVec2,
    /// How far the targets extend beyond each edge, in view pixels.
    pub margin: f32,
    /// The control target's resolution across the view, excluding the margin. The default is `size`.
    pub control_size: Option<UVec2>,
    /// The same for the distortion target.
    pub distortion_size: Option<UVec2>,
}

impl Default for ViewSettings {
    fn default() -> Self {
        Self { size: UVec2::new(480, 270), margin: 32.0, control_size: None, distortion_size: None }
    }
}

impl ViewSettings {
    pub(crate) fn validate_ranges(&self) -> Result<(), SetupError> {
        validate_range("margin", self.margin, 0.0..=MAX_MARGIN)
    }

    pub(crate) fn create_control_grid(&self, camera: Camera) -> Grid {
        Grid::new(camera, self.size, self.control_size.unwrap_or(self.size), self.margin)
    }
}

/// The settings of the particle system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParticleSettings {
    /// The maximum number of live particles, up to [`MAX_CAPACITY`].
    pub capacity: u32,
    /// The same seed and inputs give the same particles.
    pub seed: u32,
    /// The acceleration at G = 1, in px/s².
    pub push: f32,
    /// Where `s` is negative, `v *= (1 + s) ^ (damping * dt)`.
    pub damping: f32,
}

impl Default for ParticleSettings {
    fn default() -> Self {
        Self { capacity: 1_000_000, seed: 1, push: 600.0, damping: 30.0 }
    }
}

impl ParticleSettings {
    pub(crate) fn validate_ranges(&self) -> Result<(), SetupError> {
        validate_range("push", self.push, -1e9..=1e9)?;
        validate_range("damping", self.damping, 0.0..=1e9)
    }
}
