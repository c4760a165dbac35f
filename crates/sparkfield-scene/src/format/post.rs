//! Settings of the stages between the particle layers and the output.

use sparkfield::{DepthOfField, Glow};

use super::value::ColorText;

table! {
    /// Bloom around bright pixels.
    pub struct GlowDef {
        /// Only linear values above this contribute. White is 1.
        threshold: f32 = Glow::default().threshold, range(0, 1000);
        /// The width of the threshold's soft knee, from 0 (a hard cutoff) to 1 (starting at black).
        softness: f32 = Glow::default().softness, range(0, 1);
        /// Multiplies the light that passed the threshold before it is added.
        intensity: f32 = Glow::default().intensity, range(0, 100);
        /// The approximate blur radius.
        radius: f32 = Glow::default().radius, unit("px"), range(0, 4096);
        /// Multiplies the glow's colour.
        tint: ColorText = ColorText::create_white();
    }
}

table! {
    /// Maps HDR values to the range 0 to 1.
    pub struct ToneMappingDef {
        /// The tone curve.
        curve: ToneCurveName = ToneCurveName::Soft;
        /// Multiplies the linear colour before the curve is applied.
        exposure: f32 = 1.0, range(0, 1000);
    }
}

table! {
    /// The settings of the distortion pass.
    pub struct DistortionDef {
        /// Chromatic aberration: the offset is multiplied by `1 + fringe` for red and `1 - fringe` for blue.
        fringe: f32 = 0.0, symmetric_range(1);
        /// The filter used to sample the image.
        sampling: SamplingName = SamplingName::Linear;
    }
}

table! {
    /// Blur that increases with the distance from a focal depth.
    pub struct DepthOfFieldDef {
        /// The focal depth.
        focus: f32 = DepthOfField::default().focus, symmetric_range(1e6);
        /// Depths within this distance of `focus` are not blurred.
        range: f32 = DepthOfField::default().range, range(0, 1e6);
        /// The distance beyond `range` over which the blur increases to its maximum.
        transition: f32 = DepthOfField::default().transition, range(0, 1e6);
        /// The curve of that increase.
        falloff: FalloffName = FalloffName::Smooth;
        /// The maximum blur, as the Gaussian's standard deviation.
        blur: f32 = DepthOfField::default().blur, unit("px"), range(0, DepthOfField::MAX_BLUR);
        /// The number of blur levels that are interpolated.
        levels: u32 = DepthOfField::default().levels, range(1, DepthOfField::MAX_LEVELS);
    }
}

string_enum! {
    /// How the view is scaled to the output.
    pub enum ScalingName for sparkfield::Scaling {
        /// The largest integer multiple that fits.
        Integer = "integer",
        /// The largest scale that fits.
        Fit = "fit",
        /// Covers the output, cropping two sides.
        Fill = "fill",
    }
}

string_enum! {
    /// A stage that can be disabled.
    pub enum StageName for sparkfield::Stage {
        /// The particle layers.
        Particles = "particles",
        /// The scene sprites.
        Scene = "scene",
        /// Glow.
        Glow = "glow",
        /// Tone mapping.
        ToneMapping = "tone_mapping",
        /// The glass objects.
        Glass = "glass",
        /// The distortion pass.
        Distortion = "distortion",
        /// Depth of field.
        DepthOfField = "depth_of_field",
    }
}

string_enum! {
    /// A mapping from HDR values to the range 0 to 1.
    pub enum ToneCurveName for sparkfield::ToneCurve {
        /// Preserves most colours, and desaturates the brightest toward white.
        Soft = "soft",
        /// `c / (1 + c)` on each channel.
        Reinhard = "reinhard",
        /// An S-curve with film-like contrast.
        Filmic = "filmic",
    }
}

string_enum! {
    /// A texture filter.
    pub enum SamplingName for sparkfield::Sampling {
        /// Bilinear interpolation.
        Linear = "linear",
        /// Nearest neighbour, which introduces no new colours.
        Nearest = "nearest",
    }
}

string_enum! {
    /// How blur increases with distance.
    pub enum FalloffName for sparkfield::Falloff {
        /// Proportional to the distance.
        Linear = "linear",
        /// Eases in and out.
        Smooth = "smooth",
        /// A step at the end of `range`.
        Hard = "hard",
    }
}
