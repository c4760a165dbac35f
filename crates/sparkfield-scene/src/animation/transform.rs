//! The transform of an effect.

use sparkfield::glam::DVec2;
use sparkfield::heading;

/// The position, rotation, scale and mirroring of an effect.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// The position of its origin.
    pub position: DVec2,
    /// Degrees counter-clockwise, as seen on screen.
    pub rotation: f32,
    /// Multiplies its sprites' positions, sizes and distortion offsets, and the spawn speed and acceleration that they
    /// give particles.
    pub scale: f32,
    /// Mirrors it horizontally, before the rotation.
    pub flip_x: bool,
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// The identity transform.
    pub const IDENTITY: Self = Self::at(0.0, 0.0);

    /// Creates a translation to (`x`, `y`).
    pub const fn at(x: f64, y: f64) -> Self {
        Self { position: DVec2::new(x, y), rotation: 0.0, scale: 1.0, flip_x: false }
    }

    /// Returns this transform with its rotation replaced by `rotation` degrees.
    pub fn rotated(self, rotation: f32) -> Self {
        Self { rotation, ..self }
    }

    /// Returns this transform with its scale replaced by `scale`.
    pub fn scaled(self, scale: f32) -> Self {
        Self { scale, ..self }
    }

    #[inline]
    pub(crate) fn transform_vector(&self, local: DVec2) -> DVec2 {
        let mirrored = DVec2::new(if self.flip_x { -local.x } else { local.x }, local.y) * f64::from(self.scale);
        let skips_rotation = self.rotation == 0.0 || local == DVec2::ZERO;
        if skips_rotation { mirrored } else { heading(self.rotation).as_dvec2().rotate(mirrored) }
    }

    #[inline]
    pub(crate) fn transform_angle(&self, local: f32) -> f32 {
        self.rotation + if self.flip_x { -local } else { local }
    }

    /// Converts `child` from this transform's local space to its parent space.
    #[inline]
    pub(crate) fn compose(&self, child: Self) -> Self {
        Self {
            position: self.position + self.transform_vector(child.position),
            rotation: self.transform_angle(child.rotation),
            scale: self.scale * child.scale,
            flip_x: self.flip_x != child.flip_x,
        }
    }

    /// Interpolates linearly from `self` (`fraction` = 0) to `to` (`fraction` = 1).
    #[inline]
    pub(crate) fn lerp(&self, to: Self, fraction: f64) -> Self {
        Self {
            position: self.position + (to.position - self.position) * fraction,
            rotation: self.rotation + compute_angle_difference(self.rotation, to.rotation) * fraction as f32,
            scale: self.scale + (to.scale - self.scale) * fraction as f32,
            flip_x: to.flip_x,
        }
    }
}

impl From<DVec2> for Transform {
    fn from(position: DVec2) -> Self {
        Self::at(position.x, position.y)
    }
}

impl From<sparkfield::glam::Vec2> for Transform {
    fn from(position: sparkfield::glam::Vec2) -> Self {
        position.as_dvec2().into()
    }
}

impl From<[f64; 2]> for Transform {
    fn from([x, y]: [f64; 2]) -> Self {
        Self::at(x, y)
    }
}

/// Returns the shortest signed rotation in degrees: from 359° to 1° is 2°.
#[inline]
pub(super) fn compute_angle_difference(from: f32, to: f32) -> f32 {
    let difference = to - from;
    if difference.abs() <= 180.0 { difference } else { (difference + 180.0).rem_euclid(360.0) - 180.0 }
}
