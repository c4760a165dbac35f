//! Converts vector maps from other tools to Sparkfield's encodings.

use std::f32::consts::TAU;

use sparkfield::{Picture, decode_speed, glam::Vec2};

/// How a map's R and G encode a vector. By default R increases to the right and G downward.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapOptions {
    /// R increases to the left.
    pub flip_x: bool,
    /// G increases upward.
    pub flip_y: bool,
    /// The channel value, from 0 to 255, that encodes zero. By default, both 127 and 128.
    pub neutral: Option<f32>,
}

impl MapOptions {
    /// Returns the encoded vector, with components in -1..=1 and y down.
    fn decode_vector(&self, red: u16, green: u16) -> Vec2 {
        let decode_axis = |channel: u16, flip: bool| {
            let value = f32::from(channel) / 257.0;
            let signed = match self.neutral {
                None => decode_speed(value / 255.0),
                Some(neutral) if value > neutral => (value - neutral) / (255.0 - neutral),
                Some(neutral) if value < neutral => (value - neutral) / neutral,
                Some(_) => 0.0,
            };
            if flip { -signed } else { signed }
        };
        Vec2::new(decode_axis(red, self.flip_x), decode_axis(green, self.flip_y))
    }
}

/// Converts an RG flow map to a control image that only steers, with the magnitude in G and the direction in B.
pub fn flow_to_control(flow: &Picture, options: &MapOptions) -> Picture {
    map_texels(flow, |[red, green, _, alpha]| {
        let vector = options.decode_vector(red, green);
        [0, encode_signed(vector.length()), encode_direction(vector), alpha]
    })
}

/// Converts an RG offset map to the standard neutral value and axes.
pub fn recentre_offsets(offsets: &Picture, options: &MapOptions) -> Picture {
    map_texels(offsets, |[red, green, blue, alpha]| {
        let vector = options.decode_vector(red, green);
        [encode_signed(vector.x), encode_signed(vector.y), blue, alpha]
    })
}

/// Encodes `signed`, in -1..=1, as a 16-bit channel. This is the inverse of [`decode_speed`].
pub fn encode_signed(signed: f32) -> u16 {
    let zero = if signed < 0.0 { 127.0 } else { 128.0 };
    ((zero + 127.0 * signed) * 257.0).round() as u16
}

/// Encodes the direction of `vector`, with y down, as a 16-bit B channel.
pub fn encode_direction(vector: Vec2) -> u16 {
    let turn_fraction = if vector == Vec2::ZERO { 0.0 } else { ((-vector.y).atan2(vector.x) / TAU).rem_euclid(1.0) };
    (turn_fraction * 65535.0).round() as u16
}

fn map_texels(image: &Picture, convert: impl Fn([u16; 4]) -> [u16; 4]) -> Picture {
    Picture::from_fn(image.size(), |position| convert(image.get_texel(position)))
        .expect("the size of an existing image is valid")
}
