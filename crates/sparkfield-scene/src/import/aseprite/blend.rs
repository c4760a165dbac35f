//! Layer blend modes, on stored sRGB values.
//!
//! Every step is rounded as in Aseprite, because a control sprite's channels are ids and must match its export exactly.

use aseprite_loader::binary::blend_mode::BlendMode;
use sparkfield::glam::DVec3;

/// Returns `value * fraction / 255`, rounded by Aseprite's shift approximation.
pub(super) fn scale_value(value: i32, fraction: i32) -> i32 {
    let biased = value * fraction + 128;
    (biased + (biased >> 8)) >> 8
}

/// Composites `source` with `opacity`, in 0..=255, over `backdrop`. Both have straight alpha.
pub(super) fn blend_pixel(mode: BlendMode, backdrop: [u8; 4], source: [u8; 4], opacity: i32) -> [u8; 4] {
    if source[3] == 0 {
        return backdrop;
    }
    let coverage = scale_value(source[3].into(), opacity);
    if backdrop[3] == 0 || (coverage == 255 && mode == BlendMode::Normal) {
        return [source[0], source[1], source[2], coverage as u8];
    }
    let backdrop_alpha = i32::from(backdrop[3]);
    let [backdrop, source] = [backdrop, source].map(|[r, g, b, _]| [r, g, b].map(i32::from));
    let alpha = coverage + backdrop_alpha - scale_value(backdrop_alpha, coverage);
    let blended = blend_colors(mode, backdrop, source);
    let [r, g, b] = std::array::from_fn(|index| {
        let [normal, blended] =
            [source, blended].map(|color| backdrop[index] + (color[index] - backdrop[index]) * coverage / alpha);
        // Over a translucent backdrop, the mode's result is weighted twice.
        let weights = [backdrop_alpha, scale_value(backdrop_alpha, coverage)];
        weights.into_iter().fold(normal, |value, weight| value + scale_value(blended - value, weight)) as u8
    });
    [r, g, b, alpha as u8]
}

/// Returns the blend result for two opaque colours.
fn blend_colors(mode: BlendMode, backdrop: [i32; 3], source: [i32; 3]) -> [i32; 3] {
    let blend_channels =
        |blend_channel: fn(i32, i32) -> i32| std::array::from_fn(|index| blend_channel(backdrop[index], source[index]));
    let blend_vectors = |blend_vector: fn(DVec3, DVec3) -> DVec3| {
        let [backdrop, source] = [backdrop, source].map(|color| DVec3::from(color.map(f64::from)) / 255.0);
        (blend_vector(backdrop, source) * 255.0).as_ivec3().to_array()
    };
    match mode {
        BlendMode::Normal | BlendMode::Unknown(_) => source,
        BlendMode::Multiply => blend_channels(scale_value),
        BlendMode::Screen => blend_channels(blend_screen),
        BlendMode::Overlay => blend_channels(|backdrop, source| blend_hard_light(source, backdrop)),
        BlendMode::Darken => blend_channels(i32::min),
        BlendMode::Lighten => blend_channels(i32::max),
        BlendMode::ColorDodge => blend_channels(|backdrop, source| divide_clamped(backdrop, 255 - source)),
        BlendMode::ColorBurn => blend_channels(|backdrop, source| 255 - divide_clamped(255 - backdrop, source)),
        BlendMode::HardLight => blend_channels(blend_hard_light),
        BlendMode::SoftLight => blend_channels(blend_soft_light),
        BlendMode::Difference => blend_channels(|backdrop, source| (backdrop - source).abs()),
        BlendMode::Exclusion => {
            blend_channels(|backdrop, source| backdrop + source - 2 * scale_value(backdrop, source))
        }
        BlendMode::Hue => {
            blend_vectors(|backdrop, source| copy_luminosity(copy_saturation(source, backdrop), backdrop))
        }
        BlendMode::Saturation => {
            blend_vectors(|backdrop, source| copy_luminosity(copy_saturation(backdrop, source), backdrop))
        }
        BlendMode::Color => blend_vectors(|backdrop, source| copy_luminosity(source, backdrop)),
        BlendMode::Luminosity => blend_vectors(copy_luminosity),
        BlendMode::Addition => blend_channels(|backdrop, source| (backdrop + source).min(255)),
        BlendMode::Subtract => blend_channels(|backdrop, source| (backdrop - source).max(0)),
        BlendMode::Divide => blend_channels(divide_clamped),
    }
}

fn divide_clamped(value: i32, divisor: i32) -> i32 {
    match value {
        0 => 0,
        _ if value >= divisor => 255,
        _ => (255 * value + divisor / 2) / divisor,
    }
}

fn blend_screen(backdrop: i32, source: i32) -> i32 {
    backdrop + source - scale_value(backdrop, source)
}

fn blend_hard_light(backdrop: i32, source: i32) -> i32 {
    if source < 128 { scale_value(backdrop, 2 * source) } else { blend_screen(backdrop, 2 * source - 255) }
}

fn blend_soft_light(backdrop: i32, source: i32) -> i32 {
    let [backdrop, source] = [backdrop, source].map(|value| f64::from(value) / 255.0);
    let lightest =
        if backdrop <= 0.25 { ((16.0 * backdrop - 12.0) * backdrop + 4.0) * backdrop } else { backdrop.sqrt() };
    let range = if source <= 0.5 { backdrop * (1.0 - backdrop) } else { lightest - backdrop };
    (255.0 * (backdrop + (2.0 * source - 1.0) * range)).round() as i32
}

/// Returns `color` with the saturation of `reference`, and a minimum channel of 0.
fn copy_saturation(color: DVec3, reference: DVec3) -> DVec3 {
    let compute_saturation = |color: DVec3| color.max_element() - color.min_element();
    let (minimum, saturation) = (color.min_element(), compute_saturation(reference));
    let rescale_channel = |value: f64| match value {
        _ if value == minimum => 0.0,
        _ if value == color.max_element() => saturation,
        _ => (value - minimum) * saturation / compute_saturation(color),
    };
    let mut result = color.map(rescale_channel);
    // Unlike the W3C formula, Aseprite leaves one channel unchanged if G ties with another for the minimum.
    if color.y == minimum && color.x == minimum {
        result.x = minimum;
    } else if color.y == minimum && color.z == minimum {
        result.y = minimum;
    }
    result
}

/// Returns `color` with the luminosity of `reference`.
fn copy_luminosity(color: DVec3, reference: DVec3) -> DVec3 {
    let compute_luminosity = |color: DVec3| color.dot(DVec3::new(0.3, 0.59, 0.11));
    let color = color + (compute_luminosity(reference) - compute_luminosity(color));
    let gray = compute_luminosity(color);
    // The chroma is scaled down until no channel clips.
    match (color.min_element(), color.max_element()) {
        (minimum, _) if minimum < 0.0 => gray + (color - gray) * gray / (gray - minimum),
        (_, maximum) if maximum > 1.0 => gray + (color - gray) * (1.0 - gray) / (maximum - gray),
        _ => color,
    }
}
