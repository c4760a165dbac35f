//! The 2D camera, and the conversion from a host's units to world pixels.

use glam::{DVec2, UVec2, Vec2};

use super::control::{Control, Pose};
use super::sprite::{Sprite, Target};

/// Returns the unit vector `degrees` counter-clockwise from the x axis, as seen on a screen whose y points down.
pub fn heading(degrees: f32) -> Vec2 {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Vec2::new(cos, -sin)
}

/// The part of the world that a view shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The world position at the view's centre.
    pub position: DVec2,
    /// View pixels per world pixel.
    pub zoom: f32,
    /// Degrees counter-clockwise. The world appears to rotate in the opposite direction.
    pub rotation: f32,
}

impl Camera {
    /// Creates a camera centred on `position`, with no zoom or rotation.
    pub fn at(position: DVec2) -> Self {
        Self { position, zoom: 1.0, rotation: 0.0 }
    }

    /// Creates the camera whose view shows the world from (0, 0) to `view_size`.
    pub fn showing(view_size: UVec2) -> Self {
        Self::at(view_size.as_dvec2() / 2.0)
    }

    /// Returns true if `position` is within 2^31 px of the origin, `zoom` is in 0.001..=1000 and `rotation` is finite.
    pub fn is_valid(&self) -> bool {
        self.position.abs().cmplt(DVec2::splat(f64::from(i32::MAX))).all()
            && (1e-3..=1e3).contains(&self.zoom)
            && self.rotation.is_finite()
    }

    /// Converts a position in view pixels, from the view's top left, to a world position.
    pub fn view_to_world(&self, view_size: UVec2, position: Vec2) -> DVec2 {
        let from_center = (position - view_size.as_vec2() / 2.0) / self.zoom;
        self.position + heading(self.rotation).rotate(from_center).as_dvec2()
    }

    /// Converts a pose in view pixels to world pixels.
    pub fn pose_to_world(&self, view_size: UVec2, pose: Pose) -> Pose {
        Pose {
            position: self.view_to_world(view_size, pose.position.as_vec2()),
            size: pose.size / self.zoom,
            rotation: pose.rotation + self.rotation,
        }
    }

    /// Converts a world position to view pixels.
    pub fn world_to_view(&self, view_size: UVec2, position: DVec2) -> Vec2 {
        heading(-self.rotation).rotate((position - self.position).as_vec2()) * self.zoom + view_size.as_vec2() / 2.0
    }
}

/// A host's units, and their conversion to world pixels with y down.
///
/// Angles need no conversion: they are counter-clockwise as seen on screen in every system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Units {
    /// World pixels per unit of the host's.
    pub pixels_per_unit: f64,
    /// Whether the host's y points up.
    pub y_up: bool,
}

impl Default for Units {
    fn default() -> Self {
        Self::PIXELS
    }
}

impl Units {
    /// World pixels with y down: the identity conversion.
    pub const PIXELS: Self = Self { pixels_per_unit: 1.0, y_up: false };

    /// Converts a position or a vector to world pixels.
    pub fn point(&self, point: DVec2) -> DVec2 {
        point * self.pixels_per_unit * DVec2::new(1.0, if self.y_up { -1.0 } else { 1.0 })
    }

    /// Converts a camera's position to world pixels.
    pub fn camera(&self, camera: Camera) -> Camera {
        Camera { position: self.point(camera.position), ..camera }
    }

    /// Converts a sprite's position and size to world pixels.
    pub fn sprite(&self, mut sprite: Sprite) -> Sprite {
        let scale = self.pixels_per_unit as f32;
        sprite.position = self.point(sprite.position);
        sprite.size *= scale;
        if let Target::Control(Control { from: Some(start), .. }) = &mut sprite.target {
            start.position = self.point(start.position);
            start.size *= scale;
        }
        sprite
    }
}
