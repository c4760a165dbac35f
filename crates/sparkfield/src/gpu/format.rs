//! The texture formats that several stages share, and properties of hosts' formats.

use wgpu::{TextureFormat, TextureSampleType};

/// The canvas's depth.
pub(crate) const DEPTH_FORMAT: TextureFormat = TextureFormat::R32Float;
/// Signed offsets in world pixels, along the world's axes.
pub(crate) const DISTORTION_FORMAT: TextureFormat = TextureFormat::Rg16Float;

/// Returns true if a shader samples `format` as floats.
pub(crate) fn is_color_format(format: TextureFormat) -> bool {
    matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }))
}

/// Returns true if an image in `format` holds sRGB values that the hardware does not convert.
pub(crate) fn needs_srgb_conversion(format: TextureFormat) -> bool {
    use TextureFormat::{
        R16Float, R32Float, Rg11b10Ufloat, Rg16Float, Rg32Float, Rgb9e5Ufloat, Rgba16Float, Rgba32Float,
    };
    let floats = [R16Float, Rg16Float, Rgba16Float, R32Float, Rg32Float, Rgba32Float, Rg11b10Ufloat, Rgb9e5Ufloat];
    !format.is_srgb() && !floats.contains(&format)
}
