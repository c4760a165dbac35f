//! The transform from a view to the canvas, and from the canvas to the output.

use glam::{DVec2, UVec2, Vec2};

use crate::model::{Camera, Grid, Scaling, heading};

/// The position of the view in the output. The canvas is the part of the output that shows the view, at the output's
/// resolution.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Framing {
    pub(crate) camera: Camera,
    pub(crate) view_size: UVec2,
    /// The size of one repetition of a background image: `view_size` without any overscan.
    pub(crate) background_size: UVec2,
    pub(crate) output_size: UVec2,
    pub(crate) canvas_size: UVec2,
    pub(crate) scale: f32,
    /// The canvas pixels of the view that are cropped at the left and the top.
    crop: Vec2,
    /// Offsets the world by less than half a canvas pixel, so that at an integer scale its pixels are exact blocks.
    snap_offset: Vec2,
}

impl Framing {
    /// Fits the view of `view_size` that `camera` shows to an output. A side of 0 is treated as 1.
    pub fn new(camera: Camera, view_size: UVec2, output_size: UVec2, scaling: Scaling) -> Self {
        let (view_size, output_size) = (view_size.max(UVec2::ONE), output_size.max(UVec2::ONE));
        let ratio = output_size.as_vec2() / view_size.as_vec2();
        let scale = match scaling {
            Scaling::Integer if ratio.min_element() >= 1.0 => ratio.min_element().floor(),
            Scaling::Integer | Scaling::Fit => ratio.min_element(),
            Scaling::Fill => ratio.max_element(),
        };
        let scaled_size = view_size.as_vec2() * scale;
        let canvas_size = scaled_size.round().as_uvec2().clamp(UVec2::ONE, output_size);
        let crop = (scaled_size - canvas_size.as_vec2()) / 2.0;
        let mut framing = Self {
            camera,
            view_size,
            background_size: view_size,
            output_size,
            canvas_size,
            scale,
            crop,
            snap_offset: Vec2::ZERO,
        };
        let phase = framing.create_view_grid().to_snapped().get_view_corner() * scale;
        framing.crop = framing.snap_position(crop);
        framing.snap_offset = phase - framing.snap_position(phase);
        framing
    }

    /// Returns the output pixel of the canvas's top left corner. Any borders are outside the canvas.
    pub fn get_corner(&self) -> UVec2 {
        (self.output_size - self.canvas_size) / 2
    }

    /// Returns the canvas's size in output pixels.
    pub fn size(&self) -> UVec2 {
        self.canvas_size
    }

    /// Returns the output pixels per view pixel.
    pub fn get_scale(&self) -> f32 {
        self.scale
    }

    /// Converts a position in output pixels, such as the mouse pointer's, to a world position.
    pub fn output_to_world(&self, position: Vec2) -> DVec2 {
        self.camera.view_to_world(self.view_size, self.canvas_to_view(position - self.get_corner().as_vec2()))
    }

    /// Creates the grid of the view's own pixels.
    pub(crate) fn create_view_grid(&self) -> Grid {
        Grid::new(self.camera, self.view_size, self.view_size, 0.0)
    }

    pub(super) fn has_integer_scale(&self) -> bool {
        self.scale.fract() == 0.0
    }

    /// At an integer scale, rounds to a whole canvas pixel. Halves always round the same way, despite float error.
    pub(super) fn snap_position(&self, position: Vec2) -> Vec2 {
        if self.has_integer_scale() { (position + 0.49).floor() } else { position }
    }

    /// `parallax` is the fraction of the camera's movement by which `position` scrolls.
    pub(super) fn view_to_canvas(&self, position: Vec2, parallax: Vec2) -> Vec2 {
        position * self.scale - self.crop + self.snap_offset * parallax
    }

    /// For a position that is fixed in the world.
    pub(crate) fn canvas_to_view(&self, position: Vec2) -> Vec2 {
        (position + self.crop - self.snap_offset) / self.scale
    }

    /// Returns the direction of the world's x axis on the canvas.
    pub(crate) fn get_world_right(&self) -> Vec2 {
        snap_to_axis(heading(-self.camera.rotation))
    }
}

/// Makes a unit vector exact if it is within rounding error of an axis.
pub(super) fn snap_to_axis(direction: Vec2) -> Vec2 {
    if direction.abs().min_element() < 1e-6 { direction.round() } else { direction }
}

pub(super) fn is_axis_aligned(direction: Vec2) -> bool {
    direction.x == 0.0 || direction.y == 0.0
}
