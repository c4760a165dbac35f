//! A colour scheme: the ramps that ramp ids select.

use glam::UVec2;

use super::color::{Color, Gradient};
use super::image::Picture;
use super::ramp::Ramp;

macro_rules! include_schemes {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../../luts/", $name, ".toml")))),*]
    };
}

/// The name and TOML text of each built-in colour scheme. `sparkfield-scene` parses them into a [`Scheme`].
pub const BUILTIN_SCHEMES: &[(&str, &str)] =
    include_schemes!("fire", "ice", "toxic", "plasma", "electric", "gold", "water", "blossom", "mono", "arcade");

/// The ramps that ramp ids select.
#[derive(Clone, Debug, PartialEq)]
pub struct Scheme {
    /// In any order.
    pub ramps: Vec<Ramp>,
}

impl Default for Scheme {
    /// Creates one ramp of sparks that fade from white through orange.
    fn default() -> Self {
        let colors = Gradient::even(&[0xffffffff, 0xff8000ff, 0x40000000].map(Color::hex));
        Self { ramps: vec![Ramp { name: "spark".into(), colors, ..Ramp::default() }] }
    }
}

impl Scheme {
    /// Creates a ramp for each id in 1..=255, with colours from `lut`, which has ids along x and age along y.
    /// Everything else is copied from `template`.
    pub fn from_lut(lut: &Picture, template: &Ramp) -> Self {
        let size = lut.size();
        let create_ramp = |ramp_id: u8| {
            let x = (2 * u32::from(ramp_id) + 1) * size.x / 512;
            let get_color = |y| Color(lut.get_texel(UVec2::new(x, y)).map(|channel| f32::from(channel) / 65535.0));
            let column: Vec<Color> = (0..size.y).map(get_color).collect();
            let colors = if template.colors.hard { Gradient::steps(&column) } else { Gradient::even(&column) };
            Ramp { name: ramp_id.to_string(), red: ramp_id, colors, ..template.clone() }
        };
        Self { ramps: (1..=u8::MAX).map(create_ramp).collect() }
    }

    /// Returns the index of the ramp that `ramp_id` selects: the first whose `red` is nearest. Id 0 selects none.
    pub fn find_ramp_index(&self, ramp_id: u8) -> Option<usize> {
        let is_candidate = |ramp: &Ramp| ramp_id != 0 && (!ramp.private || ramp.red == ramp_id);
        let candidates = self.ramps.iter().enumerate().filter(|(_, ramp)| is_candidate(ramp));
        candidates.min_by_key(|(_, ramp)| (ramp.red.abs_diff(ramp_id), !ramp.private)).map(|(index, _)| index)
    }

    /// Returns the ramp that `ramp_id` selects.
    pub fn find_ramp(&self, ramp_id: u8) -> Option<&Ramp> {
        self.find_ramp_index(ramp_id).map(|index| &self.ramps[index])
    }
}
