//! Procedural control sprites and offset maps that are hard to paint by hand.

use std::f32::consts::{PI, TAU};

use image::{ImageBuffer, Rgba};
use sparkfield::glam::{UVec2, Vec2};
use sparkfield_scene::import::{encode_direction, encode_signed};

/// The type of image to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum ImageKind {
    /// An RG offset map: a ring that pushes outward.
    Shockwave,
    /// An RG offset map that magnifies, for distortion or glass.
    Lens,
    /// A control sprite that emits particles in all directions.
    Burst,
    /// A control sprite that attracts particles and holds them at its centre.
    Sink,
    /// A control sprite that rotates particles counter-clockwise.
    Vortex,
    /// A control sprite that emits a narrow cone of particles to the right.
    Jet,
    /// A direction wheel to pick B values from: each colour points away from the centre.
    #[value(alias = "direction-wheel")]
    Wheel,
}

impl ImageKind {
    /// Returns the default width and height in pixels. Emitters are small, because emission is proportional to area.
    pub fn get_default_side(self) -> u32 {
        match self {
            Self::Burst | Self::Jet => 32,
            Self::Wheel => 256,
            Self::Shockwave | Self::Lens | Self::Sink | Self::Vortex => 128,
        }
    }
}

/// The parameters of a generated image.
#[derive(Clone, Copy, Debug)]
pub struct StarterImage {
    /// The type of image.
    pub kind: ImageKind,
    /// The width and height in pixels.
    pub side: u32,
    /// The ramp id (R code) of a control sprite. The default is 255 for emitters, and 0 for sprites that only steer.
    pub ramp_id: Option<u8>,
    /// A multiplier for the speeds or offsets, in `0..=1`.
    pub strength: f32,
}

impl StarterImage {
    /// Generates the image, with 16 bits per channel.
    pub fn generate_image(&self) -> ImageBuffer<Rgba<u16>, Vec<u16>> {
        let half_side = self.side as f32 / 2.0;
        ImageBuffer::from_fn(self.side, self.side, |x, y| {
            Rgba(self.compute_texel((UVec2::new(x, y).as_vec2() + 0.5) / half_side - 1.0, 1.0 / half_side))
        })
    }

    /// Returns the texel at `position`, which is in `-1..=1` with y down. `pixel_size` is in the same units.
    fn compute_texel(&self, position: Vec2, pixel_size: f32) -> [u16; 4] {
        let (radius, outward) = (position.length(), position.normalize_or(Vec2::X));
        let coverage = f32::from(radius <= 1.0);
        let edge_falloff = ((1.0 - radius) / 0.3).clamp(0.0, 1.0);
        match self.kind {
            ImageKind::Shockwave => {
                let crest_distance = ((radius - 0.7) / 0.3).clamp(-1.0, 1.0);
                self.encode_offset(outward * (1.0 + (PI * crest_distance).cos()) / 2.0, 1.0)
            }
            ImageKind::Lens => {
                // The maximum of r (1 - r²) within the disc.
                let peak = 2.0 / 27.0_f32.sqrt();
                let offset = -position * (1.0 - radius * radius).max(0.0) / peak;
                self.encode_offset(offset, (1.0 - radius) / pixel_size + 0.5)
            }
            ImageKind::Burst => self.encode_control(255, 0.3 + 0.7 * radius.min(1.0), outward, coverage),
            ImageKind::Sink if radius < 0.2 => self.encode_control(0, -0.5, -outward, 1.0),
            ImageKind::Sink => self.encode_control(0, 1.0, -outward, edge_falloff),
            // A purely tangential force would eject particles, so the radial component is the larger.
            ImageKind::Vortex => self.encode_control(0, 1.0, -0.5 * outward.perp() - outward, edge_falloff),
            ImageKind::Jet => {
                let from_apex = position + Vec2::new(2.0, 0.0);
                let off_axis = (from_apex.y / from_apex.x / 0.25).powi(2);
                self.encode_control(255, 1.0 - 0.4 * off_axis.min(1.0), from_apex, 1.0 - off_axis)
            }
            ImageKind::Wheel if radius <= 0.66 => self.encode_control(255, 1.0, outward, 1.0),
            ImageKind::Wheel => {
                // Sixteen arrowheads, each filled with one exact compass direction.
                let direction = Vec2::from_angle((outward.to_angle() / TAU * 16.0).round() / 16.0 * TAU);
                let (axial, lateral) = (position.dot(direction), position.perp_dot(direction).abs());
                self.encode_control(255, 1.0, direction, f32::from(axial > 0.72 && lateral < 0.42 * (1.0 - axial)))
            }
        }
    }

    fn encode_offset(&self, offset: Vec2, alpha: f32) -> [u16; 4] {
        let [x, y] = (offset * self.strength).to_array().map(encode_signed);
        [x, y, 0, encode_unorm16(alpha)]
    }

    fn encode_control(&self, default_ramp_id: u8, speed: f32, direction: Vec2, alpha: f32) -> [u16; 4] {
        let ramp_id = u16::from(self.ramp_id.unwrap_or(default_ramp_id)) * 257;
        [ramp_id, encode_signed(speed * self.strength), encode_direction(direction), encode_unorm16(alpha)]
    }
}

fn encode_unorm16(fraction: f32) -> u16 {
    (fraction.clamp(0.0, 1.0) * 65535.0).round() as u16
}
