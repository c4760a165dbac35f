// Bloom over a pyramid of downsampled images, and tone mapping.
//
// The threshold is applied to single pixels and everything after it is linear, so a point gives the same glow wherever
// it falls on the pyramid's grids.

import constants::{KERNEL_SIDE, TONE_CURVE_FILMIC, TONE_CURVE_NONE, TONE_CURVE_REINHARD};
import package::common::color::get_max_channel;
import package::common::math::MAX_HALF_FLOAT;
import package::common::sampling::load_mirrored;
import package::composite::backdrop::{BACKDROP_BLUR, BACKDROP_COLOR, Backdrop, HAS_BACKDROP, load_backdrop};

struct Parameters {
    // The weight of `level` where it is combined with `input`. Zero if there is no glow.
    gain: vec3f,
    // Canvas pixels per texel of the first level.
    downsample_factor: u32,
    threshold: f32,
    knee: f32,
    exposure: f32,
    // A `TONE_CURVE_` constant.
    tone_curve: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var input: texture_2d<f32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var level: texture_2d<f32>;
@group(0) @binding(3) var linear_sampler: sampler;
@group(0) @binding(4) var input_backdrop: texture_2d_array<f32>;
@group(0) @binding(5) var output_backdrop: texture_storage_2d_array<rgba16float, write>;

fn sample_level(position: vec2f) -> vec3f {
    return textureSampleLevel(level, linear_sampler, position / vec2f(textureDimensions(level)), 0.0).rgb;
}

// A symmetric 3x3 filter of bilinear taps that are `spacing` apart.
fn filter_level(position: vec2f, spacing: f32, outer_weight: f32) -> vec3f {
    var sum = vec3f(0.0);
    for (var y = -1; y <= 1; y++) {
        for (var x = -1; x <= 1; x++) {
            let weight = select(vec2f(outer_weight), vec2f(1.0 - 2.0 * outer_weight), vec2i(x, y) == vec2i(0));
            sum += weight.x * weight.y * sample_level(position + spacing * vec2f(vec2i(x, y)));
        }
    }
    return sum;
}

fn apply_threshold(pixel: vec3f) -> vec3f {
    let color = clamp(pixel, vec3f(0.0), vec3f(MAX_HALF_FLOAT));
    let brightness = get_max_channel(color);
    let knee_offset = clamp(brightness - parameters.threshold + parameters.knee, 0.0, 2.0 * parameters.knee);
    let excess = max(knee_offset * knee_offset / (4.0 * parameters.knee + 1e-6), brightness - parameters.threshold);
    return color * excess / max(brightness, 1e-6);
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn extract_highlights(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(output)) {
        return;
    }
    let factor = parameters.downsample_factor;
    var sum = vec3f(0.0);
    for (var y = 0u; y < factor; y++) {
        for (var x = 0u; x < factor; x++) {
            sum += apply_threshold(load_mirrored(input, vec2i(id.xy * factor + vec2u(x, y))).rgb);
        }
    }
    textureStore(output, id.xy, vec4f(sum / f32(factor * factor), 0.0));
}

// The binomial filter 1 5 10 10 5 1, which is wide enough that halving does not alias.
@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn downsample_level(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(output)) {
        textureStore(output, id.xy, vec4f(filter_level(vec2f(2u * id.xy + 1u), 10.0 / 6.0, 6.0 / 32.0), 0.0));
    }
}

// Keeps a running mean of the levels, because a sum could overflow.
@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn upsample_level(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(output)) {
        let upsampled = filter_level((vec2f(id.xy) + 0.5) / 2.0, 1.0, 0.25);
        textureStore(output, id.xy, vec4f(mix(textureLoad(input, id.xy, 0).rgb, upsampled, parameters.gain), 0.0));
    }
}

fn apply_tone_curve(color: vec3f) -> vec3f {
    if parameters.tone_curve == TONE_CURVE_REINHARD {
        return color / (1.0 + color);
    }
    if parameters.tone_curve == TONE_CURVE_FILMIC {
        // Steeper than Reinhard's curve, with middle grey (0.18) as a fixed point.
        let power = color * sqrt(color);
        return power / (power + 0.348);
    }
    let peak = get_max_channel(color);
    if peak <= 0.8 {
        return color;
    }
    let mapped_peak = 1.0 - 0.04 / (peak - 0.6);
    return mix(vec3f(mapped_peak), color * mapped_peak / peak, 1.0 / (1.0 + 0.15 * (peak - mapped_peak)));
}

fn map_tone(color: vec3f) -> vec3f {
    if parameters.tone_curve == TONE_CURVE_NONE {
        return min(color, vec3f(MAX_HALF_FLOAT));
    }
    return apply_tone_curve(clamp(color * parameters.exposure, vec3f(0.0), vec3f(MAX_HALF_FLOAT)));
}

// `color` is the whole pixel's, with `glow` added.
fn map_backdrop(backdrop: Backdrop, color: vec3f, glow: vec3f) -> Backdrop {
    let transmittance = max(backdrop.transmittance, 1e-4);
    let uncovered = backdrop.color / transmittance + glow;
    var response = vec3f(1.0);
    if parameters.tone_curve != TONE_CURVE_NONE {
        // Bright light in focus flattens the curve, which hides the backdrop. The probe is never black.
        let focused = color - transmittance * uncovered;
        let probe = uncovered + 0.05 / max(parameters.exposure, 1e-4);
        let change = map_tone(focused + transmittance * probe) - map_tone(focused);
        response = saturate(change / max(map_tone(probe), vec3f(1e-6))) / transmittance;
    }
    return Backdrop(backdrop.transmittance * map_tone(uncovered), backdrop.transmittance, response, backdrop.blur);
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn apply_glow(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(output)) {
        return;
    }
    let pixel = textureLoad(input, id.xy, 0);
    var glow = vec3f(0.0);
    if any(parameters.gain != vec3f(0.0)) {
        glow = parameters.gain * sample_level((vec2f(id.xy) + 0.5) / f32(parameters.downsample_factor));
    }
    if HAS_BACKDROP {
        let backdrop = map_backdrop(load_backdrop(input_backdrop, vec2i(id.xy)), pixel.rgb + glow, glow);
        textureStore(output_backdrop, id.xy, BACKDROP_COLOR, vec4f(backdrop.color, backdrop.transmittance));
        textureStore(output_backdrop, id.xy, BACKDROP_BLUR, vec4f(backdrop.response, backdrop.blur));
    }
    textureStore(output, id.xy, vec4f(map_tone(pixel.rgb + glow), pixel.a));
}
