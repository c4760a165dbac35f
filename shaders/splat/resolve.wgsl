// Converts a band of the accumulation buffer to a particle layer's pixels, and clears it. A thread handles four
// pixels of a row.

import constants::{BAND_PADDING, LAYER_COUNT, NO_CHANNEL, RESOLVE_TILE_HEIGHT, RESOLVE_TILE_WIDTH};
import package::common::math::MAX_HALF_FLOAT;
import package::common::uniform::LayerIndex;
import package::simulation::particle::EXTENDED_FEATURES;
import super::disc::{evaluate_disc, get_disc_brightness, get_disc_radius};
import super::fixed_point::{FixedPointColor, decode_fixed_point};
import super::view::{get_band_index, is_in_band, load_lut_color, view};

struct LayerChannels {
    // The first channel of each kind of sum, or `NO_CHANNEL`.
    additive: u32,
    opaque: u32,
    disc_centers: u32,
    has_hardware_quads: u32,
    disc_width: f32,
}

@group(0) @binding(4) var<storage, read_write> accumulation_buffer: array<vec4u>;

@group(1) @binding(0) var<storage, read> layers: array<LayerChannels, LAYER_COUNT>;
@group(1) @binding(1) var output: texture_storage_2d<rgba16float, write>;
@group(1) @binding(2) var hardware_quads: texture_2d<f32>;
@group(1) @binding(3) var disc_centers: texture_2d<f32>;
// The particle layer to resolve.
@group(1) @binding(4) var<uniform> layer_index: LayerIndex;

// Clears the words for the next frame. `offset` is in pixels from the band's corner.
fn take_words(channel: u32, offset: vec2i) -> vec4u {
    let index = (channel * view.words_per_channel + get_band_index(view.band_corner + offset)) / 4u;
    let words = accumulation_buffer[index];
    if any(words != vec4u(0u)) {
        accumulation_buffer[index] = vec4u(0u);
    }
    return words;
}

fn take_colors(first_channel: u32, offset: vec2i) -> mat4x3f {
    let low = take_words(first_channel, offset);
    let red = take_words(first_channel + 1u, offset);
    let green = take_words(first_channel + 2u, offset);
    let blue = take_words(first_channel + 3u, offset);
    let sums = mat4x3f(
        decode_fixed_point(FixedPointColor(low.x, vec3u(red.x, green.x, blue.x))),
        decode_fixed_point(FixedPointColor(low.y, vec3u(red.y, green.y, blue.y))),
        decode_fixed_point(FixedPointColor(low.z, vec3u(red.z, green.z, blue.z))),
        decode_fixed_point(FixedPointColor(low.w, vec3u(red.w, green.w, blue.w))),
    );
    return sums * (1.0 / view.color_scale);
}

// The convolution reads neighbouring pixels, so a separate dispatch decodes and clears its sums.
@compute @workgroup_size(RESOLVE_TILE_WIDTH / 4u, RESOLVE_TILE_HEIGHT)
fn resolve_disc_centers(@builtin(global_invocation_id) id: vec3u) {
    let offset = vec2i(id.xy) * vec2i(4, 1);
    if is_in_band(view.band_corner + offset) {
        let colors = take_colors(layers[layer_index.value].disc_centers, offset);
        for (var column = 0; column < 4; column++) {
            textureStore(output, offset + vec2i(column, 0), vec4f(min(colors[column], vec3f(MAX_HALF_FLOAT)), 0.0));
        }
    }
}

fn convolve_discs(offset: vec2i, width: f32) -> vec3f {
    let radius = get_disc_radius(width);
    let kernel_radius = min(i32(ceil(radius)) - 1, i32(BAND_PADDING));
    var sum = vec3f(0.0);
    for (var y = -kernel_radius; y <= kernel_radius; y++) {
        for (var x = -kernel_radius; x <= kernel_radius; x++) {
            sum += textureLoad(disc_centers, offset + vec2i(x, y), 0).rgb * evaluate_disc(vec2f(vec2i(x, y)) / radius);
        }
    }
    return sum * get_disc_brightness(width);
}

fn resolve_pixel(layer: LayerChannels, offset: vec2i, additive_color: vec3f, opaque_key: u32) {
    let pixel = view.band_corner + offset;
    let end = min(view.band_corner + vec2i(view.band_size) - i32(BAND_PADDING), vec2i(view.grid.size));
    if any(offset < vec2i(i32(BAND_PADDING))) || any(pixel >= end) {
        return;
    }
    var color = vec4f(additive_color, 0.0);
    if EXTENDED_FEATURES && layer.disc_centers != NO_CHANNEL {
        color += vec4f(convolve_discs(offset, layer.disc_width), 0.0);
    }
    if EXTENDED_FEATURES && layer.has_hardware_quads != 0u {
        color += textureLoad(hardware_quads, pixel, 0);
    }
    if EXTENDED_FEATURES && opaque_key != 0u {
        let opaque_color = load_lut_color((opaque_key >> 8u) & 255u, opaque_key & 255u);
        color = opaque_color / opaque_color.a;
    }
    textureStore(output, pixel, min(color, vec4f(MAX_HALF_FLOAT)));
}

@compute @workgroup_size(RESOLVE_TILE_WIDTH / 4u, RESOLVE_TILE_HEIGHT)
fn resolve_layer(@builtin(global_invocation_id) id: vec3u) {
    let layer = layers[layer_index.value];
    let offset = vec2i(id.xy) * vec2i(4, 1);
    if !is_in_band(view.band_corner + offset) {
        return;
    }
    var additive_colors = mat4x3f();
    var opaque_keys = vec4u(0u);
    if layer.additive != NO_CHANNEL {
        additive_colors = take_colors(layer.additive, offset);
    }
    if EXTENDED_FEATURES && layer.opaque != NO_CHANNEL {
        opaque_keys = take_words(layer.opaque, offset);
    }
    resolve_pixel(layer, offset, additive_colors[0], opaque_keys.x);
    resolve_pixel(layer, offset + vec2i(1, 0), additive_colors[1], opaque_keys.y);
    resolve_pixel(layer, offset + vec2i(2, 0), additive_colors[2], opaque_keys.z);
    resolve_pixel(layer, offset + vec2i(3, 0), additive_colors[3], opaque_keys.w);
}
