// Visualises an intermediate target as an 8-bit image.

import constants::{
    FAR_DEPTH, INSPECT_COLLISION, INSPECT_COLOR, INSPECT_DEPTH, INSPECT_OFFSETS, INSPECT_STEERING, KERNEL_SIDE,
};
import package::common::color::encode_srgb;

struct Parameters {
    // The depths that are shown as white and as dark grey.
    depth_range: vec2f,
    // An `INSPECT_` constant.
    mode: u32,
    // The number of slices to sum, which are stacked vertically in the input.
    slice_count: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var input: texture_2d<f32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba8unorm, write>;

// Maps any signed value into 0..1 about middle grey. 1 maps to about 0.75.
fn compress_signed(value: vec2f) -> vec2f {
    return 128.0 / 255.0 + 0.5 * value / (1.0 + abs(value));
}

fn visualize_texel(texel: vec4f) -> vec4f {
    if parameters.mode == INSPECT_COLOR {
        return vec4f(encode_srgb(saturate(texel.rgb)), 1.0);
    } else if parameters.mode == INSPECT_OFFSETS {
        return vec4f(compress_signed(texel.xy / 4.0), 128.0 / 255.0, 1.0);
    } else if parameters.mode == INSPECT_STEERING {
        return vec4f(compress_signed(2.0 * texel.xy), 128.0 / 255.0 + 0.5 * saturate(abs(texel.z)), 1.0);
    } else if parameters.mode == INSPECT_COLLISION {
        return vec4f(saturate(texel.xxx + vec3f(texel.y, 0.0, 0.0)), 1.0);
    } else if parameters.mode == INSPECT_DEPTH {
        let range = parameters.depth_range;
        let fraction = saturate((texel.x - range.x) / max(range.y - range.x, 1e-6));
        return vec4f(vec3f(select(1.0 - 0.8 * fraction, 0.0, texel.x >= FAR_DEPTH)), 1.0);
    }
    return texel;
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn visualize_target(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(output);
    if all(id.xy < size) {
        var sum = vec4f(0.0);
        for (var slice_index = 0u; slice_index < parameters.slice_count; slice_index++) {
            sum += textureLoad(input, id.xy + vec2u(0u, slice_index * size.y), 0);
        }
        textureStore(output, id.xy, visualize_texel(sum));
    }
}
