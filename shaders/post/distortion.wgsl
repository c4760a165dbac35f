// The distortion pass: out(p) = in(p + offset(p)).

import constants::{FAR_DEPTH, KERNEL_SIDE, MAX_DISTORTION_SLICES};
import package::common::math::{MAX_HALF_FLOAT, rotate_vector};
import package::common::sampling::{load_mirrored, mirror_texel, sample_image, sample_rectangle};
import package::composite::backdrop::{BACKDROP_BLUR, BACKDROP_COLOR, HAS_BACKDROP};

struct Parameters {
    // The target's texel at a canvas position is `position * target_scale + target_origin`.
    target_scale: vec2f,
    target_origin: vec2f,
    // The target is a vertical stack of slices of this size, one for each depth that its sprites have.
    slice_size: vec2i,
    // One world pixel to the right, in canvas pixels.
    world_right: vec2f,
    // In ascending order.
    slice_depths: array<vec4f, MAX_DISTORTION_SLICES / 4u>,
    fringe: f32,
    samples_nearest: u32,
    reads_depth: u32,
    writes_depth: u32,
    slice_count: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var input: texture_2d<f32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var offsets: texture_2d<f32>;
@group(0) @binding(3) var input_depth: texture_2d<f32>;
@group(0) @binding(4) var output_depth: texture_storage_2d<r32float, write>;
@group(0) @binding(5) var input_backdrop: texture_2d_array<f32>;
@group(0) @binding(6) var output_backdrop: texture_storage_2d_array<rgba16float, write>;

fn load_depth(position: vec2f) -> f32 {
    if parameters.reads_depth == 0u {
        return FAR_DEPTH;
    }
    return load_mirrored(input_depth, vec2i(floor(position))).x;
}

fn load_backdrop_layer(position: vec2f, array_layer: i32) -> vec4f {
    let texel = mirror_texel(vec2i(floor(position)), vec2i(textureDimensions(input_backdrop)));
    return textureLoad(input_backdrop, texel, array_layer, 0);
}

// Samples the input or its backdrop's colour at `position`, with `fallback` in place of texels nearer than `min_depth`.
fn sample_behind(is_backdrop: bool, position: vec2f, min_depth: f32, fallback: vec4f) -> vec4f {
    let snapped = select(position, floor(position) + 0.5, parameters.samples_nearest != 0u);
    if !is_backdrop && (parameters.reads_depth == 0u || min_depth == -FAR_DEPTH) {
        return sample_image(input, snapped);
    }
    let first = floor(snapped - 0.5);
    var sum = vec4f(0.0);
    for (var tap_index = 0u; tap_index < 4u; tap_index++) {
        let texel = first + vec2f(vec2u(tap_index & 1u, tap_index >> 1u)) + 0.5;
        let weight = 1.0 - abs(texel - snapped);
        var color: vec4f;
        if is_backdrop {
            color = load_backdrop_layer(texel, BACKDROP_COLOR);
        } else {
            color = load_mirrored(input, vec2i(floor(texel)));
        }
        sum += weight.x * weight.y * select(color, fallback, load_depth(texel) < min_depth);
    }
    return sum;
}

fn sample_with_fringe(is_backdrop: bool, position: vec2f, offset: vec2f, min_depth: f32, fallback: vec4f) -> vec4f {
    var color = sample_behind(is_backdrop, position + offset, min_depth, fallback);
    if parameters.fringe != 0.0 {
        color.r = sample_behind(is_backdrop, position + offset * (1.0 + parameters.fringe), min_depth, fallback).r;
        color.b = sample_behind(is_backdrop, position + offset * (1.0 - parameters.fringe), min_depth, fallback).b;
    }
    return color;
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn apply_distortion(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= textureDimensions(output)) {
        return;
    }
    let position = vec2f(id.xy) + 0.5;
    let target_position = position * parameters.target_scale + parameters.target_origin;
    let pixel_depth = load_depth(position);
    var color = textureLoad(input, id.xy, 0);
    var backdrop_color = vec4f(0.0);
    if HAS_BACKDROP {
        backdrop_color = load_backdrop_layer(position, BACKDROP_COLOR);
    }
    // Depths and blurs are not interpolated.
    var depth_position = position;
    var offset = vec2f(0.0);
    // Front to back. Where a slice would sample something nearer than itself, the previous slices' result stands.
    for (var slice_index = 0u; slice_index < parameters.slice_count; slice_index++) {
        let slice_depth = parameters.slice_depths[slice_index / 4u][slice_index % 4u];
        if pixel_depth < slice_depth {
            break;
        }
        let corner = vec2i(0, i32(slice_index) * parameters.slice_size.y);
        let slice_offset = sample_rectangle(offsets, corner, parameters.slice_size, target_position).xy;
        if any(slice_offset != vec2f(0.0)) {
            // A sum that overflowed to infinity must still give a finite position.
            offset += rotate_vector(clamp(slice_offset, vec2f(-MAX_HALF_FLOAT), vec2f(MAX_HALF_FLOAT)), parameters.world_right);
            color = sample_with_fringe(false, position, offset, slice_depth, color);
            if HAS_BACKDROP {
                backdrop_color = sample_with_fringe(true, position, offset, slice_depth, backdrop_color);
            }
            depth_position = select(position + offset, depth_position, load_depth(position + offset) < slice_depth);
        }
    }
    textureStore(output, id.xy, color);
    if parameters.writes_depth != 0u {
        textureStore(output_depth, id.xy, vec4f(load_depth(depth_position)));
    }
    if HAS_BACKDROP {
        textureStore(output_backdrop, id.xy, BACKDROP_COLOR, backdrop_color);
        textureStore(output_backdrop, id.xy, BACKDROP_BLUR, load_backdrop_layer(depth_position, BACKDROP_BLUR));
    }
}
