// Converts a host's depth or world-position texture to distances along its view direction.

import constants::{FAR_DEPTH, KERNEL_SIDE};
import package::common::math::is_finite;

struct Parameters {
    // The distance is `dot(texel.xyz, coefficients.xyz) + coefficients.w`, or the reciprocal of that.
    coefficients: vec4f,
    is_reciprocal: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var output: texture_storage_2d<r32float, write>;
@group(0) @binding(1) var input: texture_2d<f32>;
@group(0) @binding(1) var multisampled_input: texture_multisampled_2d<f32>;

fn get_input_texel(pixel: vec2u, input_size: vec2u) -> vec2u {
    return min((2u * pixel + 1u) * input_size / (2u * textureDimensions(output)), input_size - 1u);
}

fn store_distance(pixel: vec2u, texel: vec4f) {
    if all(pixel < textureDimensions(output)) {
        let weights = parameters.coefficients.xyz;
        // Only the first channel of a depth texture is defined.
        let channels = select(texel.xyz, vec3f(0.0), weights == vec3f(0.0));
        let value = dot(channels, weights) + parameters.coefficients.w;
        let depth = select(value, 1.0 / max(value, 1.0 / FAR_DEPTH), parameters.is_reciprocal != 0u);
        textureStore(output, pixel, vec4f(select(FAR_DEPTH, depth, is_finite(vec4f(channels, value)) && abs(depth) < FAR_DEPTH)));
    }
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn import_depth(@builtin(global_invocation_id) id: vec3u) {
    store_distance(id.xy, textureLoad(input, get_input_texel(id.xy, textureDimensions(input)), 0));
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn import_multisampled_depth(@builtin(global_invocation_id) id: vec3u) {
    store_distance(id.xy, textureLoad(multisampled_input, get_input_texel(id.xy, textureDimensions(multisampled_input)), 0));
}
