//! Conversions between world, view and screen coordinates.

use egui::{Pos2, Rect, vec2};
use sparkfield::Camera;
use sparkfield::glam::{DVec2, UVec2, Vec2};

/// The viewport's pan and zoom apply to the rendered image, and affect neither `camera` nor the simulation.
#[derive(Clone, Copy)]
pub struct ViewTransform {
    pub camera: Camera,
    pub view_size: UVec2,
    /// The screen position of the view's top left corner.
    pub origin: Pos2,
    /// Points per view pixel.
    pub zoom: f32,
}

impl ViewTransform {
    /// Returns the view's rectangle on screen.
    pub fn get_view_rect(&self) -> Rect {
        Rect::from_min_max(self.origin, self.view_to_screen(self.view_size.as_vec2()))
    }

    pub fn view_to_screen(&self, point: Vec2) -> Pos2 {
        self.origin + vec2(point.x, point.y) * self.zoom
    }

    pub fn world_to_screen(&self, point: DVec2) -> Pos2 {
        self.view_to_screen(self.camera.world_to_view(self.view_size, point))
    }

    pub fn screen_to_world(&self, point: Pos2) -> DVec2 {
        let view_point = Vec2::new(point.x - self.origin.x, point.y - self.origin.y) / self.zoom;
        self.camera.view_to_world(self.view_size, view_point)
    }

    /// Returns points per world pixel.
    pub fn get_scale(&self) -> f32 {
        self.zoom * self.camera.zoom
    }

    /// Returns the transform for the position of an entry with `fixed_to_view` and `parallax`.
    pub fn with_parallax(self, fixed_to_view: bool, parallax: Vec2) -> Self {
        let default_camera = Camera::showing(self.view_size);
        let position = default_camera.position + (self.camera.position - default_camera.position) * parallax.as_dvec2();
        Self { camera: if fixed_to_view { default_camera } else { Camera { position, ..self.camera } }, ..self }
    }
}
