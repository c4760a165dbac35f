//! The host's input for one frame.

use glam::Vec2;

use crate::control::PaintedControl;
use crate::model::{Camera, Sprite};

/// One frame's input.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Seconds since the last frame. Zero, a negative number or NaN repeats the image. It is clamped to just above the
    /// maximum lifetime.
    pub dt: f32,
    /// The camera at the end of the frame. An invalid camera is replaced by the last valid one.
    pub camera: Camera,
    /// The camera jumped, so sprites that are fixed to the view did not travel with it. A camera that is faster than
    /// [`MAX_SPEED`](crate::MAX_SPEED) always counts as cut.
    pub is_camera_cut: bool,
    /// Every sprite of every target, in draw order.
    pub sprites: &'a [Sprite],
    /// An acceleration in px/s² that acts everywhere.
    pub wind: Vec2,
    /// A control texture that the host has painted. Control sprites are drawn over it.
    pub painted: Option<&'a PaintedControl>,
}

impl<'a> Frame<'a> {
    /// Creates a frame with no wind and no painted control texture.
    pub fn new(dt: f32, camera: Camera, sprites: &'a [Sprite]) -> Self {
        Self { dt, camera, is_camera_cut: false, sprites, wind: Vec2::ZERO, painted: None }
    }
}
