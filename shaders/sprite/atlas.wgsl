// Analytic shapes and atlas images. A `local` position is in -0.5..=0.5 across the region, with y down.

import constants::{
    ATLAS_WIDTH, LUMA_BLUE, LUMA_GREEN, LUMA_RED, REGION_16_BIT, REGION_COLOR, REGION_CONE, REGION_LAYER_SHIFT,
    REGION_MASK, REGION_MIPMAP, REGION_OPAQUE, REGION_RING,
};
import package::common::color::decode_srgb;
import package::common::math::{normalize_or, unpack_u16_pair};

// An array of 32-bit words, two to a texel. An image is a run of them, in row-major order.
@group(0) @binding(2) var atlas: texture_2d_array<u32>;

// A shape, or one mip level of an image.
struct Region {
    // The `REGION_` constants describe its bits.
    kind: u32,
    // The index of an image's first word in the atlas.
    origin: u32,
    // A 16-bit width and height. For a ring, the float bits of its inner radius.
    size: u32,
}

fn get_region_kind(region: Region) -> u32 {
    return region.kind & (REGION_16_BIT - 1u);
}

fn is_image(region: Region) -> bool {
    return get_region_kind(region) >= REGION_MASK;
}

fn get_image_size(region: Region) -> vec2f {
    return vec2f(unpack_u16_pair(region.size));
}

// Returns a pixel's stored channels as 16-bit values. `texel` is clamped to the image.
fn load_channels(source: texture_2d_array<u32>, region: Region, texel: vec2i) -> vec4u {
    let size = unpack_u16_pair(region.size);
    let position = vec2u(clamp(texel, vec2i(0), vec2i(size) - 1));
    let is_16_bit = (region.kind & REGION_16_BIT) != 0u;
    let word_index = region.origin + (position.y * size.x + position.x) * select(1u, 2u, is_16_bit);
    let row = word_index / (2u * ATLAS_WIDTH);
    let layer_shift = region.kind >> REGION_LAYER_SHIFT;
    let coordinates = vec2u(word_index / 2u % ATLAS_WIDTH, row & ((1u << layer_shift) - 1u));
    let words = textureLoad(source, coordinates, row >> layer_shift, 0).xy;
    let bytes = (vec4u(select(words.x, words.y, (word_index & 1u) != 0u)) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
    return select(257u * bytes, vec4u(unpack_u16_pair(words.x), unpack_u16_pair(words.y)), is_16_bit);
}

// Returns a pixel as the region's kind defines it: linear premultiplied colour, premultiplied white, or data.
fn load_texel_from(source: texture_2d_array<u32>, region: Region, texel: vec2i) -> vec4f {
    let channels = load_channels(source, region, texel);
    let is_mipmap = (region.kind & REGION_MIPMAP) != 0u;
    let is_opaque = (region.kind & REGION_OPAQUE) != 0u;
    let kind = get_region_kind(region);
    var value = vec4f(channels);
    if kind == REGION_MASK {
        let brightness = dot(channels.rgb, vec3u(LUMA_RED, LUMA_GREEN, LUMA_BLUE)) >> 16u;
        value = vec4f(select(value.a, f32(brightness), is_opaque && !is_mipmap));
    } else if kind == REGION_COLOR {
        // Rounding makes white exactly 1, whatever the accuracy of `pow`.
        let linear_color = select(round(decode_srgb(value.rgb / 65535.0) * value.a), value.rgb, is_mipmap);
        value = vec4f(linear_color, select(value.a, 65535.0, is_opaque));
    }
    return value / 65535.0;
}

fn sample_linear_from(source: texture_2d_array<u32>, region: Region, local: vec2f) -> vec4f {
    let position = (local + 0.5) * get_image_size(region) - 0.5;
    let corner = vec2i(floor(position));
    let weight = position - floor(position);
    let top_left = load_texel_from(source, region, corner);
    let top_right = load_texel_from(source, region, corner + vec2i(1, 0));
    let bottom_left = load_texel_from(source, region, corner + vec2i(0, 1));
    let bottom_right = load_texel_from(source, region, corner + 1);
    return mix(mix(top_left, top_right, weight.x), mix(bottom_left, bottom_right, weight.x), weight.y);
}

// Returns an image's alpha, or 1 for a shape. The outline is not applied. `source` is the atlas texture that `region`
// was resolved for.
fn sample_region_alpha_from(source: texture_2d_array<u32>, region: Region, local: vec2f) -> f32 {
    if is_image(region) {
        return sample_linear_from(source, region, local).a;
    }
    return 1.0;
}

// For a `REGION_DATA` image, which needs no conversion.
fn load_data_texel(region: Region, texel: vec2i) -> vec4f {
    return vec4f(load_channels(atlas, region, texel)) / 65535.0;
}

fn sample_atlas_nearest(region: Region, local: vec2f) -> vec4f {
    return load_texel_from(atlas, region, vec2i(floor((local + 0.5) * get_image_size(region))));
}

fn sample_atlas_linear(region: Region, local: vec2f) -> vec4f {
    return sample_linear_from(atlas, region, local);
}

fn sample_region_alpha(region: Region, local: vec2f) -> f32 {
    return sample_region_alpha_from(atlas, region, local);
}

// Returns the fraction of a texel that a shape, or an image's rectangle, covers. `texel_size` is in local units.
// An outline thinner than a texel keeps its area.
fn compute_coverage(region: Region, local: vec2f, texel_size: vec2f) -> f32 {
    let overlap = saturate(min(0.5 + (0.5 - abs(local)) / texel_size, 1.0 / texel_size));
    let box_coverage = overlap.x * overlap.y;
    let kind = get_region_kind(region);
    if kind == REGION_RING {
        let radius = length(local);
        let edge_width = length(normalize_or(local, vec2f(1.0, 0.0)) * texel_size);
        let inner_radius = 0.5 * bitcast<f32>(region.size);
        let hole_coverage = select(0.0, saturate(0.5 + (inner_radius - radius) / edge_width), inner_radius > 0.0);
        return min(box_coverage, saturate(0.5 + (0.5 - radius) / edge_width) - hole_coverage);
    }
    if kind == REGION_CONE {
        let edge_distance = 0.5 * (local.x + 0.5) - abs(local.y);
        return min(box_coverage, saturate(0.5 + edge_distance / length(vec2f(0.5, 1.0) * texel_size)));
    }
    return box_coverage;
}
