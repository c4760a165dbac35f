//! Built-in sprite shapes.

use std::f32::consts::FRAC_PI_4;

/// A shape that is inscribed in its sprite's rectangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// The whole rectangle.
    Rect,
    /// An ellipse.
    Disc,
    /// An ellipse with a hole.
    Ring {
        /// The inner radius as a fraction of the outer, below 1.
        hole: f32,
    },
    /// A triangle with its apex at the middle of the left edge. The directions out, in, cw and ccw are relative to the
    /// apex.
    Cone,
    /// The whole rectangle, with out, in, cw and ccw relative to its x axis instead of its centre.
    Line,
}

impl Shape {
    /// Returns the fraction of the rectangle that the shape covers.
    pub fn get_coverage(self) -> f32 {
        match self {
            Self::Rect | Self::Line => 1.0,
            Self::Disc => FRAC_PI_4,
            Self::Ring { hole } => FRAC_PI_4 * (1.0 - hole * hole),
            Self::Cone => 0.5,
        }
    }
}
