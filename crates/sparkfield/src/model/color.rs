//! sRGB colours and gradients.

use glam::Vec4;

use super::error::{SetupError, validate_range};

/// An sRGB colour with straight alpha. Each channel is in 0..=1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color(pub [f32; 4]);

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self([1.0; 4]);
    /// Opaque black.
    pub const BLACK: Self = Self([0.0, 0.0, 0.0, 1.0]);
    /// Transparent black.
    pub const CLEAR: Self = Self([0.0; 4]);

    /// Creates a colour from `0xRRGGBBAA`.
    pub fn hex(rgba: u32) -> Self {
        Self::from_bytes(rgba.to_be_bytes())
    }

    /// Creates a colour from 8-bit R, G, B and A.
    pub fn from_bytes(rgba: [u8; 4]) -> Self {
        Self(rgba.map(|channel| f32::from(channel) / 255.0))
    }

    /// Returns the nearest 8-bit R, G, B and A.
    pub fn to_bytes(self) -> [u8; 4] {
        self.0.map(|channel| (channel * 255.0).round() as u8)
    }

    /// Returns the linear, premultiplied colour.
    pub fn to_linear(self) -> Vec4 {
        let [r, g, b, a] = self.0;
        Vec4::new(Self::decode_srgb(r), Self::decode_srgb(g), Self::decode_srgb(b), 1.0) * a
    }

    /// Converts one channel from sRGB to linear.
    pub fn decode_srgb(srgb: f32) -> f32 {
        if srgb <= 0.04045 { srgb / 12.92 } else { ((srgb + 0.055) / 1.055).powf(2.4) }
    }

    /// Converts one channel from linear to sRGB.
    pub fn encode_srgb(linear: f32) -> f32 {
        if linear <= 0.003_130_8 { linear * 12.92 } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 }
    }

    pub(super) fn validate(self, name: &str) -> Result<(), SetupError> {
        self.0.into_iter().try_for_each(|value| validate_range(format_args!("a channel of {name}"), value, 0.0..=1.0))
    }
}

/// A colour at a position of a [`Gradient`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorStop {
    /// In 0..=1.
    pub position: f32,
    /// The colour at `position`.
    pub color: Color,
}

/// Colours over 0..=1, interpolated in sRGB as paint programs do.
#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// In ascending order of position. With none, the gradient is white.
    pub stops: Vec<ColorStop>,
    /// Holds each colour until the next stop, instead of interpolating.
    pub hard: bool,
}

impl Gradient {
    /// Creates a gradient that interpolates between uniformly spaced `colors`.
    pub fn even(colors: &[Color]) -> Self {
        Self::from_uniform_stops(colors, colors.len().saturating_sub(1), false)
    }

    /// Creates a gradient that holds each of `colors` for an equal interval.
    pub fn steps(colors: &[Color]) -> Self {
        Self::from_uniform_stops(colors, colors.len(), true)
    }

    fn from_uniform_stops(colors: &[Color], interval_count: usize, hard: bool) -> Self {
        let to_stop = |(index, &color)| ColorStop { position: index as f32 / interval_count.max(1) as f32, color };
        Self { stops: colors.iter().enumerate().map(to_stop).collect(), hard }
    }

    /// Returns the colour at `position`.
    pub fn sample_color(&self, position: f32) -> Color {
        let next_index = self.stops.partition_point(|stop| stop.position <= position);
        match (self.stops[..next_index].last(), self.stops.get(next_index)) {
            (Some(from), Some(to)) if !self.hard => {
                let fraction = (position - from.position) / (to.position - from.position);
                Color(Vec4::from(from.color.0).lerp(to.color.0.into(), fraction).into())
            }
            (Some(stop), _) | (None, Some(stop)) => stop.color,
            (None, None) => Color::WHITE,
        }
    }
}
