//! GIMP's `.ggr` gradients.

use std::f32::consts::PI;

use sparkfield::{Color, ColorStop, Gradient, glam::Vec4};

use super::error::ImportError;
use super::limits::MAX_COLORS;
use super::text::Line;

/// The number of linear pieces that approximate each half of a curved segment.
const PIECE_COUNT: u16 = 24;

/// An interval of the gradient, stored as one line.
struct Segment {
    left: f32,
    /// The blend's midpoint, as a fraction of the segment.
    middle: f32,
    right: f32,
    colors: [Vec4; 2],
    curve: Curve,
    hue: Option<HueDirection>,
}

#[derive(Clone, Copy, PartialEq)]
enum Curve {
    Linear,
    Power,
    Sine,
    SphereRising,
    SphereFalling,
    Step,
}

#[derive(Clone, Copy)]
enum HueDirection {
    Increasing,
    Decreasing,
}

/// Parses the lines after the signature.
pub(super) fn parse_gradient<'a>(lines: impl Iterator<Item = Line<'a>> + Clone) -> Result<Gradient, ImportError> {
    let mut lines = lines.filter(|line| !line.has_prefix("Name:") && !line.has_prefix("#"));
    let header = lines.next().ok_or_else(|| ImportError::from_corruption("the header is incomplete"))?;
    let segment_count = lines.clone().count();
    header.check_count(segment_count, "segments")?;
    if !(1..=MAX_COLORS).contains(&segment_count) {
        return Err(header.create_error(&format!("from 1 to {MAX_COLORS} segments"), "add or merge segments"));
    }
    let mut stops: Vec<ColorStop> = Vec::new();
    for line in lines {
        let previous_end = stops.last().map_or(0.0, |stop| stop.position);
        let segment = Segment::parse(line.text, previous_end).ok_or_else(|| {
            let help = "a segment is three ascending positions and two RGBA colours, all from 0 to 1, \
                        then a curve (0 to 5) and a colour mode (0 to 2)";
            line.create_error("a gradient segment", help)
        })?;
        stops.extend(segment.create_stops());
    }
    stops.dedup();
    Ok(Gradient { stops, hard: false })
}

impl Segment {
    /// Parses one line. `previous_end` is the position at which the previous segment ends.
    fn parse(text: &str, previous_end: f32) -> Option<Self> {
        const TOLERANCE: f32 = 1e-4;
        let parse_number = |token: &str| token.parse().ok().filter(|number: &f32| number.is_finite());
        let numbers: Vec<f32> = text.split_whitespace().map(parse_number).collect::<Option<_>>()?;
        let (&[left, middle, right], rest) = numbers.split_first_chunk()?;
        let (colors, kinds) = rest.split_at_checked(8)?;
        let ([curve, color_mode], sources) = match *kinds {
            [curve, color_mode] => ([curve, color_mode], [0.0; 2]),
            [curve, color_mode, from, to] => ([curve, color_mode], [from, to]),
            _ => return None,
        };
        if ![previous_end, left, middle, right, 1.0].is_sorted_by(|a, b| *a <= b + TOLERANCE) {
            return None;
        }
        let left = left.clamp(previous_end, 1.0);
        let right = right.clamp(left, 1.0);

        use Curve::*;
        let read_color = |end: usize| {
            // An endpoint may use GIMP's foreground or background colour, which default to black and white.
            let stored = Vec4::from_slice(&colors[4 * end..]).clamp(Vec4::ZERO, Vec4::ONE);
            select_by_code([stored, Vec4::W, Vec4::ZERO, Vec4::ONE, Vec4::ONE - Vec4::W], sources[end])
        };
        Some(Self {
            left,
            middle: ((middle - left) / (right - left).max(f32::EPSILON)).clamp(TOLERANCE, 1.0 - TOLERANCE),
            right,
            colors: [read_color(0)?, read_color(1)?],
            curve: select_by_code([Linear, Power, Sine, SphereRising, SphereFalling, Step], curve)?,
            hue: select_by_code([None, Some(HueDirection::Increasing), Some(HueDirection::Decreasing)], color_mode)?,
        })
    }

    fn create_stops(&self) -> Vec<ColorStop> {
        let create_stop = |fraction: f32, weight: f32| ColorStop {
            position: (self.left + (self.right - self.left) * fraction).min(self.right),
            color: self.interpolate_color(weight),
        };
        if self.curve == Curve::Step {
            return vec![
                create_stop(0.0, 0.0),
                create_stop(self.middle, 0.0),
                create_stop(self.middle, 1.0),
                create_stop(1.0, 1.0),
            ];
        }
        let piece_count = if self.curve == Curve::Linear && self.hue.is_none() { 1 } else { PIECE_COUNT };
        let sample_piece = |piece_index: u16| {
            let halves = f32::from(piece_index) / f32::from(piece_count);
            let fraction = self.middle * halves.min(1.0) + (1.0 - self.middle) * (halves - 1.0).max(0.0);
            create_stop(fraction, self.compute_weight(fraction, halves / 2.0))
        };
        (0..=2 * piece_count).map(sample_piece).collect()
    }

    /// Returns the blend weight at `fraction` of the segment, where a linear blend has `linear_weight`.
    fn compute_weight(&self, fraction: f32, linear_weight: f32) -> f32 {
        match self.curve {
            Curve::Linear | Curve::Step => linear_weight,
            Curve::Power => fraction.min(1.0).powf(0.5_f32.ln() / self.middle.ln()),
            Curve::Sine => (1.0 - (PI * linear_weight).cos()) / 2.0,
            Curve::SphereRising => (1.0 - (1.0 - linear_weight).powi(2)).sqrt(),
            Curve::SphereFalling => 1.0 - (1.0 - linear_weight.powi(2)).sqrt(),
        }
    }

    fn interpolate_color(&self, weight: f32) -> Color {
        let Some(direction) = self.hue else { return Color(self.colors[0].lerp(self.colors[1], weight).into()) };
        let [from, mut to] = self.colors.map(|c| Vec4::from(csscolorparser::Color::new(c.x, c.y, c.z, c.w).to_hsva()));
        // Equal hues produce a full rotation.
        match direction {
            HueDirection::Increasing if to.x <= from.x => to.x += 360.0,
            HueDirection::Decreasing if to.x >= from.x => to.x -= 360.0,
            _ => {}
        }
        let [hue, saturation, value, alpha] = from.lerp(to, weight).into();
        Color(csscolorparser::Color::from_hsva(hue.rem_euclid(360.0), saturation, value, alpha).to_array())
    }
}

/// Returns `choices[code]`, or `None` if `code` is not a valid index.
fn select_by_code<T: Copy, const N: usize>(choices: [T; N], code: f32) -> Option<T> {
    choices.get(code as usize).copied().filter(|_| code >= 0.0 && code.fract() == 0.0)
}
