// Decodes a region as offsets, for distortion and glass. Offsets are in the sprite's axes, as fractions of its strength.

import constants::{ENCODING_ALPHA, ENCODING_HEIGHT, ENCODING_SPLIT, REGION_MASK};
import package::common::math::get_quad_corner;
import package::common::texel::sparkfield_decode_speed;
import super::atlas::{
    Region, get_image_size, get_region_kind, is_image, load_data_texel, sample_atlas_linear, sample_region_alpha,
};

fn decode_offset(texel: vec4f, encoding: u32) -> vec2f {
    if encoding == ENCODING_SPLIT {
        return texel.ga - texel.rb;
    }
    return vec2f(sparkfield_decode_speed(texel.r), sparkfield_decode_speed(texel.g)) * texel.a;
}

// Decodes before it filters, so the colour of a transparent texel has no effect.
fn sample_encoded_offset(region: Region, local: vec2f, encoding: u32) -> vec2f {
    let position = (local + 0.5) * get_image_size(region) - 0.5;
    var sum = vec2f(0.0);
    for (var tap_index = 0u; tap_index < 4u; tap_index++) {
        let texel = floor(position) + get_quad_corner(tap_index) + 0.5;
        let weight = 1.0 - abs(texel - position);
        sum += weight.x * weight.y * decode_offset(load_data_texel(region, vec2i(texel)), encoding);
    }
    return sum;
}

fn sample_height(region: Region, local: vec2f) -> f32 {
    let color = sample_atlas_linear(region, local);
    let luma = dot(color.rgb, vec3f(0.2126, 0.7152, 0.0722));
    return color.a * select(luma, 1.0, get_region_kind(region) == REGION_MASK);
}

// Returns the gradient in brightness per pixel of `size`. The difference is one-sided at the image's edges.
fn compute_height_gradient(region: Region, local: vec2f, texel_size: vec2f, size: vec2f) -> vec2f {
    let image_texel_size = 1.0 / get_image_size(region);
    let limit = 0.5 - 0.5 * image_texel_size;
    let spacing = max(image_texel_size, texel_size);
    let center = clamp(local, -limit, limit);
    let low = max(center - spacing, -limit);
    let high = min(center + spacing, limit);
    let dx = sample_height(region, vec2f(high.x, center.y)) - sample_height(region, vec2f(low.x, center.y));
    let dy = sample_height(region, vec2f(center.x, high.y)) - sample_height(region, vec2f(center.x, low.y));
    return vec2f(dx, dy) / max((high - low) * size, vec2f(1e-3));
}

// `size` is the sprite's, in world pixels. The outline is not applied.
fn sample_offset(region: Region, encoding: u32, local: vec2f, texel_size: vec2f, size: vec2f) -> vec2f {
    if !is_image(region) && encoding != ENCODING_ALPHA {
        // A shape has no channels to decode, so it is a lens whose magnification peaks at its centre.
        return -2.0 * local * (1.0 - min(dot(local, local), 0.25));
    }
    if encoding == ENCODING_HEIGHT {
        return clamp(compute_height_gradient(region, local, texel_size, size), vec2f(-1.0), vec2f(1.0));
    }
    if encoding == ENCODING_ALPHA || get_region_kind(region) == REGION_MASK {
        return vec2f(sample_region_alpha(region, local));
    }
    return sample_encoded_offset(region, local, encoding);
}
