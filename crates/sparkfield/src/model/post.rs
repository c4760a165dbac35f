//! The settings of the composite and the post stages.

use std::ops::RangeInclusive;

use super::color::Color;
use super::error::{SetupError, validate_range};
use super::image::Picture;
use crate::constants::{
    FALLOFF_HARD, FALLOFF_LINEAR, FALLOFF_SMOOTH, LAYER_COUNT, MAX_BLUR_LEVELS, TONE_CURVE_FILMIC, TONE_CURVE_REINHARD,
    TONE_CURVE_SOFT,
};

const DEPTH_RANGE: RangeInclusive<f32> = -1e20..=1e20;
const DISTANCE_RANGE: RangeInclusive<f32> = 0.0..=1e20;
const AMOUNT_RANGE: RangeInclusive<f32> = 0.0..=1e4;

/// How a view is composited, post-processed and scaled to the output.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PostSettings {
    /// What is behind everything.
    pub background: Background,
    /// How the view is fitted to an output of another size.
    pub scaling: Scaling,
    /// Each particle layer's depth among the scene sprites. Larger is further away. At equal depths, particles are in
    /// front of sprites, and higher layers in front of lower ones.
    pub layer_depths: [f32; LAYER_COUNT],
    /// The stages that are enabled.
    pub stages: Stages,
    /// Bloom from bright pixels.
    pub glow: Option<Glow>,
    /// Maps values above 1 into range. Without it, they clip at the output.
    pub tone_mapping: Option<ToneMapping>,
    /// How the distortion pass samples the image.
    pub distortion: DistortionSettings,
    /// Blur by depth.
    pub depth_of_field: Option<DepthOfField>,
}

impl PostSettings {
    /// Returns an error that names the first setting that is NaN, infinite or out of range.
    pub fn validate_ranges(&self) -> Result<(), SetupError> {
        if let Background::Color(color) = self.background {
            color.validate("background")?;
        }
        self.layer_depths.iter().try_for_each(|&depth| validate_range("layer_depths", depth, DEPTH_RANGE))?;
        validate_range("distortion.fringe", self.distortion.fringe, -1.0..=1.0)?;
        if let Some(glow) = self.glow {
            validate_range("glow.threshold", glow.threshold, AMOUNT_RANGE)?;
            validate_range("glow.softness", glow.softness, 0.0..=1.0)?;
            validate_range("glow.intensity", glow.intensity, AMOUNT_RANGE)?;
            validate_range("glow.radius", glow.radius, AMOUNT_RANGE)?;
            glow.tint.validate("glow.tint")?;
        }
        if let Some(tone_mapping) = self.tone_mapping {
            validate_range("tone_mapping.exposure", tone_mapping.exposure, AMOUNT_RANGE)?;
        }
        if let Some(DepthOfField { focus, range, transition, blur, levels, falloff: _ }) = self.depth_of_field {
            validate_range("depth_of_field.focus", focus, DEPTH_RANGE)?;
            validate_range("depth_of_field.range", range, DISTANCE_RANGE)?;
            validate_range("depth_of_field.transition", transition, DISTANCE_RANGE)?;
            validate_range("depth_of_field.blur", blur, 0.0..=DepthOfField::MAX_BLUR)?;
            validate_range("depth_of_field.levels", levels as f32, 1.0..=DepthOfField::MAX_LEVELS as f32)?;
        }
        Ok(())
    }
}

/// What is behind everything, infinitely far away.
#[derive(Clone, Debug, PartialEq)]
pub enum Background {
    /// One colour. Where it is not opaque, the existing contents of the host's pass show through.
    Color(Color),
    /// An image that fills the world from (0, 0) to the view's size, and is mirrored beyond that.
    Picture(Picture),
}

impl Default for Background {
    fn default() -> Self {
        Self::Color(Color::BLACK)
    }
}

impl Background {
    /// Returns the linear colour with which the canvas starts. It is transparent under an image.
    pub(crate) fn get_clear_color(&self) -> glam::Vec4 {
        match self {
            Self::Color(color) => color.to_linear(),
            Self::Picture(_) => glam::Vec4::ZERO,
        }
    }

    pub(crate) fn is_opaque(&self) -> bool {
        match self {
            Self::Color(color) => color.0[3] == 1.0,
            Self::Picture(image) => image.is_opaque(),
        }
    }
}

/// How the view is fitted to the output. It stays centred and keeps its aspect ratio.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scaling {
    /// The largest integer scale that fits, with borders on all sides. As `Fit` in an output smaller than the view.
    Integer,
    /// The largest scale that fits, with borders on two sides.
    #[default]
    Fit,
    /// The smallest scale that covers the output, cropped on two sides.
    Fill,
}

macro_rules! stages {
    ($($(#[doc = $doc:literal])+ $variant:ident = $name:literal,)*) => {
        /// A stage of the frame that can be disabled.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Stage {
            $($(#[doc = $doc])+ $variant,)*
        }

        impl Stage {
            /// Every stage, in the order of a frame.
            pub const ALL: [Self; [$($name),*].len()] = [$(Self::$variant),*];

            /// Returns its name in scene files and on the command line.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }
        }
    };
}

stages! {
    /// The particle layers.
    Particles = "particles",
    /// The scene sprites.
    Scene = "scene",
    /// [`Glow`].
    Glow = "glow",
    /// [`ToneMapping`].
    ToneMapping = "tone_mapping",
    /// The glass objects.
    Glass = "glass",
    /// The distortion target and its pass.
    Distortion = "distortion",
    /// [`DepthOfField`].
    DepthOfField = "depth_of_field",
}

impl std::fmt::Display for Stage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name())
    }
}

/// A name that no [`Stage`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("there is no stage named `{0}`; the stages are {names}", names = Stage::ALL.map(Stage::name).join(", "))]
pub struct UnknownStage(pub String);

impl std::str::FromStr for Stage {
    type Err = UnknownStage;

    /// Parses a [name](Self::name) in any case, with `-`, `_` or a space between its words.
    fn from_str(text: &str) -> Result<Self, UnknownStage> {
        let name = text.trim().to_lowercase().replace(['-', ' '], "_");
        Self::ALL.into_iter().find(|stage| stage.name() == name).ok_or_else(|| UnknownStage(text.to_owned()))
    }
}

/// Whether each [`Stage`] is enabled. By default all are. An enabled stage with no work records no pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages {
    is_disabled: [bool; Stage::ALL.len()],
}

impl Stages {
    /// Returns true if `stage` is enabled.
    pub fn is_on(self, stage: Stage) -> bool {
        !self.is_disabled[stage as usize]
    }

    /// Enables or disables `stage`.
    pub fn set_enabled(&mut self, stage: Stage, is_enabled: bool) {
        self.is_disabled[stage as usize] = !is_enabled;
    }

    /// Returns a copy in which `stage` is disabled.
    pub fn with_disabled(mut self, stage: Stage) -> Self {
        self.set_enabled(stage, false);
        self
    }
}

/// Bloom from bright pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Glow {
    /// Only the linear value above this glows. White is 1.
    pub threshold: f32,
    /// The width of the threshold's soft knee, from 0 (hard) to 1 (from black).
    pub softness: f32,
    /// The added light, as a multiple of the light above the threshold.
    pub intensity: f32,
    /// The approximate radius in view pixels.
    pub radius: f32,
    /// Multiplies the glow's colour.
    pub tint: Color,
}

impl Default for Glow {
    fn default() -> Self {
        Self { threshold: 0.6, softness: 0.5, intensity: 0.8, radius: 32.0, tint: Color::WHITE }
    }
}

/// Maps values above 1 into range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ToneMapping {
    /// The curve.
    pub curve: ToneCurve,
    /// Multiplies the colour before the curve.
    pub exposure: f32,
}

impl Default for ToneMapping {
    fn default() -> Self {
        Self { curve: ToneCurve::Soft, exposure: 1.0 }
    }
}

/// A curve from linear light to 0..=1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum ToneCurve {
    /// The identity up to 0.8. Brighter colours are compressed and desaturated toward white.
    #[default]
    Soft = TONE_CURVE_SOFT,
    /// `c / (1 + c)` on each channel.
    Reinhard = TONE_CURVE_REINHARD,
    /// An S-curve with the contrast of film.
    Filmic = TONE_CURVE_FILMIC,
}

/// How the distortion pass samples the image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DistortionSettings {
    /// Chromatic aberration: red's offset is multiplied by `1 + fringe`, and blue's by `1 - fringe`.
    pub fringe: f32,
    /// The filter.
    pub sampling: Sampling,
}

/// How an image is filtered between its pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sampling {
    /// Bilinear interpolation.
    #[default]
    Linear,
    /// The nearest pixel, so that no new colour appears.
    Nearest,
}

/// Blur that increases with the distance from a focal depth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DepthOfField {
    /// The depth that is in focus.
    pub focus: f32,
    /// Everything within this distance of `focus` is unblurred.
    pub range: f32,
    /// The distance beyond `range` over which the blur reaches its maximum.
    pub transition: f32,
    /// How the blur increases.
    pub falloff: Falloff,
    /// The maximum blur: the Gaussian's standard deviation in view pixels, up to [`Self::MAX_BLUR`].
    pub blur: f32,
    /// The number of Gaussians, uniformly spaced up to `blur`, that are interpolated. From 1 to [`Self::MAX_LEVELS`].
    pub levels: u32,
}

impl DepthOfField {
    /// The maximum `blur`.
    pub const MAX_BLUR: f32 = 64.0;
    /// The maximum `levels`.
    pub const MAX_LEVELS: u32 = MAX_BLUR_LEVELS;
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { focus: 0.0, range: 1.0, transition: 10.0, falloff: Falloff::Smooth, blur: 3.0, levels: 3 }
    }
}

/// How blur increases over a [`DepthOfField::transition`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u32)]
pub enum Falloff {
    /// In proportion to the distance.
    Linear = FALLOFF_LINEAR,
    /// By smoothstep.
    #[default]
    Smooth = FALLOFF_SMOOTH,
    /// In one step, at the end of the range.
    Hard = FALLOFF_HARD,
}
