// Depth of field. Each blur level is a separable Gaussian over a downsampled texture array with these layers:
//
//   FAR_FIELD   the backdrop, where it is beyond the focus and at least this blurred. Sharper things get no halo.
//   NEAR_FIELD  what is before the focus and blurred at this level. It spreads over everything else.
//   OCCLUDED    everything but the near field: an estimate of what the near field's soft edges uncover.
//   WEIGHTS     the weight of each of the three.

import constants::{BLUR_ARRAY_LAYER_COUNT, KERNEL_SIDE, MAX_BLUR_LEVELS};
import package::common::math::MAX_HALF_FLOAT;
import package::common::sampling::{load_mirrored, mirror_texel};
import package::composite::backdrop::{Backdrop, Focus, HAS_BACKDROP, compute_signed_blur, load_backdrop};

const FAR_FIELD: i32 = 0;
const NEAR_FIELD: i32 = 1;
const OCCLUDED: i32 = 2;
const WEIGHTS: i32 = 3;
const_assert u32(WEIGHTS) + 1u == BLUR_ARRAY_LAYER_COUNT;
// Each level has a binding, and a component of `downsample_factors`.
const_assert MAX_BLUR_LEVELS == 4u;

struct Parameters {
    // Canvas pixels per texel of each level.
    downsample_factors: vec4u,
    focus: Focus,
    // The level being built, and its Gaussian's direction and standard deviation in its own texels.
    level_index: u32,
    direction: vec2i,
    sigma: f32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var input: texture_2d<f32>;
@group(0) @binding(1) var input_depth: texture_2d<f32>;
@group(0) @binding(2) var output_level: texture_storage_2d_array<rgba16float, write>;
@group(0) @binding(3) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(4) var linear_sampler: sampler;
@group(0) @binding(5) var level_0: texture_2d_array<f32>;
@group(0) @binding(6) var level_1: texture_2d_array<f32>;
@group(0) @binding(7) var level_2: texture_2d_array<f32>;
@group(0) @binding(8) var level_3: texture_2d_array<f32>;
@group(0) @binding(9) var input_backdrop: texture_2d_array<f32>;

// Without a backdrop texture, all of a pixel's `color` is at its depth.
fn get_backdrop(texel: vec2i, color: vec4f) -> Backdrop {
    if HAS_BACKDROP {
        return load_backdrop(input_backdrop, texel);
    }
    return Backdrop(color.rgb, 1.0, vec3f(1.0), compute_signed_blur(parameters.focus, textureLoad(input_depth, texel, 0).x));
}

// Returns the backdrop's part of a pixel's `color`, with its alpha.
fn get_backdrop_share(backdrop: Backdrop, color: vec4f) -> vec4f {
    return vec4f(backdrop.color, color.a - (1.0 - backdrop.transmittance));
}

fn compute_level_weight(blur: f32, level_index: u32) -> f32 {
    return saturate(1.0 - abs(blur - f32(level_index + 1u)));
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn split_fields(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(output_level)) {
        return;
    }
    let level_index = parameters.level_index;
    let factor = parameters.downsample_factors[level_index];
    var color_sums = mat3x4f();
    var weight_sums = vec3f(0.0);
    for (var y = 0u; y < factor; y++) {
        for (var x = 0u; x < factor; x++) {
            let texel = vec2i(id.xy * factor + vec2u(x, y));
            let color = load_mirrored(input, texel);
            let backdrop = get_backdrop(mirror_texel(texel, vec2i(textureDimensions(input))), color);
            let blur = backdrop.blur;
            let weights = vec3f(saturate(blur - f32(level_index)), compute_level_weight(-blur, level_index), f32(blur >= 0.0));
            color_sums += mat3x4f(get_backdrop_share(backdrop, color) * weights.x, color * weights.y, color * weights.z);
            weight_sums += weights * vec3f(backdrop.transmittance, 1.0, 1.0);
        }
    }
    let normalization = 1.0 / f32(factor * factor);
    textureStore(output_level, id.xy, FAR_FIELD, color_sums[0] * normalization);
    textureStore(output_level, id.xy, NEAR_FIELD, color_sums[1] * normalization);
    textureStore(output_level, id.xy, OCCLUDED, color_sums[2] * normalization);
    textureStore(output_level, id.xy, WEIGHTS, vec4f(weight_sums * normalization, 0.0));
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn blur_level(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output_level);
    if any(id.xy >= size) {
        return;
    }
    let kernel_radius = i32(ceil(3.0 * parameters.sigma));
    var sum = vec4f(0.0);
    var weight_sum = 0.0;
    for (var tap = -kernel_radius; tap <= kernel_radius; tap++) {
        let weight = exp(-0.5 * f32(tap * tap) / (parameters.sigma * parameters.sigma));
        sum += weight * textureLoad(level_0, mirror_texel(vec2i(id.xy) + tap * parameters.direction, vec2i(size)), id.z, 0);
        weight_sum += weight;
    }
    textureStore(output_level, id.xy, id.z, sum / weight_sum);
}

// A pixel's sums over the levels.
struct FieldSums {
    far_field: vec4f,
    near_field: vec4f,
    occluded: vec4f,
    weights: vec3f,
}

fn accumulate_level(sums: ptr<function, FieldSums>, level: texture_2d_array<f32>, level_index: u32, position: vec2f, blur: f32) {
    if level_index >= parameters.focus.level_count {
        return;
    }
    let uv = position / vec2f(parameters.downsample_factors[level_index] * textureDimensions(level));
    let weights = textureSampleLevel(level, linear_sampler, uv, WEIGHTS, 0.0);
    if weights.y > 0.0 {
        (*sums).near_field += textureSampleLevel(level, linear_sampler, uv, NEAR_FIELD, 0.0);
        (*sums).weights.y += weights.y;
    }
    let level_weight = compute_level_weight(abs(blur), level_index);
    // Below a weight of 1e-4, half floats hold too few digits of the colour.
    if level_weight > 0.0 && blur > 0.0 && weights.x > 1e-4 {
        (*sums).far_field += textureSampleLevel(level, linear_sampler, uv, FAR_FIELD, 0.0) * (level_weight / weights.x);
        (*sums).weights.x += level_weight;
    } else if level_weight > 0.0 && blur < 0.0 {
        (*sums).occluded += textureSampleLevel(level, linear_sampler, uv, OCCLUDED, 0.0) * level_weight;
        (*sums).weights.z += weights.z * level_weight;
    }
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn blend_levels(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(output)) {
        return;
    }
    let position = vec2f(id.xy) + 0.5;
    var color = textureLoad(input, id.xy, 0);
    let backdrop = get_backdrop(vec2i(id.xy), color);
    let blur = backdrop.blur;
    var sums = FieldSums();
    accumulate_level(&sums, level_0, 0u, position, blur);
    accumulate_level(&sums, level_1, 1u, position, blur);
    accumulate_level(&sums, level_2, 2u, position, blur);
    accumulate_level(&sums, level_3, 3u, position, blur);

    let change = sums.far_field * backdrop.transmittance - get_backdrop_share(backdrop, color) * sums.weights.x;
    color += change * vec4f(backdrop.response, 1.0);
    if sums.weights.y > 1e-4 {
        // The pixel's unblurred remainder and the occluded estimate show where the near field does not cover.
        let remainder_weight = saturate(1.0 + blur);
        let background_weight = remainder_weight + sums.weights.z;
        let visible_weight = min(saturate(1.0 - sums.weights.y), background_weight);
        let background = (color * remainder_weight + sums.occluded) * (visible_weight / max(background_weight, 1e-6));
        color = (sums.near_field + background) / (sums.weights.y + visible_weight);
    }
    textureStore(output, id.xy, clamp(color, vec4f(-MAX_HALF_FLOAT), vec4f(MAX_HALF_FLOAT)));
}
