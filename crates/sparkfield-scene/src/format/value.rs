//! Value types shared by several keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sparkfield::Color;
use sparkfield::glam::DVec2;

use super::animated::Animated;
use crate::import::{ImportError, parse_color};

/// `[x, y]`, or one number for both.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Pair {
    /// One value for both axes.
    Uniform(f64),
    /// Separate values for x and y.
    PerAxis([f64; 2]),
}

impl From<Pair> for DVec2 {
    fn from(pair: Pair) -> Self {
        match pair {
            Pair::Uniform(value) => Self::splat(value),
            Pair::PerAxis(values) => values.into(),
        }
    }
}

/// `#rgb`, `#rrggbb`, `#rrggbbaa` or a CSS name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("format" = "color"))]
pub struct ColorText(pub String);

impl ColorText {
    pub(super) fn create_white() -> Self {
        Self("#ffffff".into())
    }

    /// Returns the parsed colour, or white if the text is invalid. Text from a parsed file is always valid.
    pub fn to_color(&self) -> Color {
        parse_color(&self.0).unwrap_or(Color::WHITE)
    }
}

/// Parses `text` as a colour. Returns `None` if it is a file name.
pub fn parse_color_or_file(text: &str) -> Result<Option<Color>, ImportError> {
    match parse_color(text) {
        Err(_) if text.contains('.') => Ok(None),
        color => color.map(Some),
    }
}

/// A ramp's colours.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ColorsDef {
    /// Colour stops from spawn to death.
    List(#[schemars(length(min = 1, max = 4096))] Vec<StopDef>),
    /// One colour, or a palette or gradient file.
    Named(String),
}

/// A colour stop of a ramp.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum StopDef {
    /// Spaced evenly between its neighbours.
    Even(ColorText),
    /// At a fraction of the lifetime, from 0 to 1.
    #[schemars(title = "[lifetime fraction, colour]")]
    At(#[schemars(range(min = 0, max = 1))] f32, ColorText),
}

/// A reference to a ramp.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum RampRef {
    /// By name.
    Name(#[schemars(extend("format" = "ramp"))] String),
    /// By ramp id.
    Id(u8),
}

/// An angle or a named direction.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum DirectionDef {
    /// Relative to the sprite's centre.
    Named(DirectionName),
    /// Degrees counter-clockwise from the sprite's +x axis.
    Angle(Animated<f64>),
}

string_enum! {
    /// A direction relative to a sprite's centre.
    pub enum DirectionName for sparkfield::Direction {
        /// Away from the centre.
        Out = "out",
        /// Toward the centre.
        In = "in",
        /// Clockwise around the centre.
        Clockwise = "cw",
        /// Counter-clockwise around the centre.
        CounterClockwise = "ccw",
    }
}

/// A reference to an image or animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum ImageRef {
    /// A file, read with the default options.
    File(#[schemars(extend("format" = "file"))] String),
    /// A file with options.
    Detailed(Box<ImageDef>),
}

impl ImageRef {
    /// Returns the equivalent table form.
    pub fn to_detailed(&self) -> ImageDef {
        match self {
            Self::File(file) => ImageDef { file: file.clone(), ..ImageDef::default() },
            Self::Detailed(detailed) => (**detailed).clone(),
        }
    }
}

table! {
    /// An image or animation file, with options for reading it.
    #[schemars(extend("required" = ["file"]))]
    pub struct ImageDef {
        /// A PNG, JPEG, GIF, WebP or TGA image, an Aseprite file, or a JSON atlas.
        file: String = String::new(), annotation("format", "file");
        /// Splits the image into `[columns, rows]` frames, in row-major order.
        grid: Option<[u32; 2]> = None, range(1, 4096);
        /// Plays only the frames of this Aseprite tag or atlas animation.
        tag: Option<String> = None;
        /// Uses only the atlas frame with this name, whose extension is optional. A name without its number, such as
        /// `"smoke"` for `smoke_01.png`, plays the whole series.
        frame: Option<String> = None;
        /// Plays only the frames `[first, last]`, numbered from 1. If `first` is greater, they play in reverse.
        frames: Option<[u32; 2]> = None, range(1, 65_536);
        /// The frame rate. By default a sprite uses the file's frame durations, and a particle plays every frame once
        /// over its lifetime.
        fps: Option<f32> = None, unit("frames/s"), range(0.001, 1000);
        /// Whether a sprite restarts after the last frame. Otherwise it holds that frame.
        r#loop: bool = true;
        /// The R and G value that encodes zero in a flow or offset map. By default, both 127 and 128.
        neutral: Option<f32> = None, range(1, 254);
        /// Negates x in a flow or offset map.
        invert_x: bool = false;
        /// Negates y in a flow or offset map, for maps with y up.
        invert_y: bool = false;
    }
}
