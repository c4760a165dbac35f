// Copies a host's image onto the canvas, as finite, linear colour.

import constants::KERNEL_SIDE;
import package::common::color::decode_premultiplied_srgb;
import package::common::math::{MAX_HALF_FLOAT, find_finite_channels, is_finite};
import package::common::sampling::load_mirrored;

struct Parameters {
    // 1 if the texels are sRGB values that the format does not decode.
    decodes_srgb: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(1) var input: texture_2d<f32>;

fn clamp_to_half(color: vec4f) -> vec4f {
    return clamp(color, vec4f(-MAX_HALF_FLOAT), vec4f(MAX_HALF_FLOAT));
}

// Returns the mean of each channel's finite values in the four neighbours, or 0 if it has none.
fn estimate_from_neighbors(pixel: vec2i) -> vec4f {
    var sum = vec4f(0.0);
    var counts = vec4f(0.0);
    var direction = vec2i(1, 0);
    for (var index = 0; index < 4; index++) {
        let neighbor = load_mirrored(input, pixel + direction);
        let is_usable = find_finite_channels(neighbor);
        sum += clamp_to_half(select(vec4f(0.0), neighbor, is_usable));
        counts += vec4f(is_usable);
        direction = vec2i(-direction.y, direction.x);
    }
    return sum / max(counts, vec4f(1.0));
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn import_color(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(output)) {
        var color = textureLoad(input, id.xy, 0);
        if !is_finite(color) {
            color = select(estimate_from_neighbors(vec2i(id.xy)), color, find_finite_channels(color));
        }
        if parameters.decodes_srgb != 0u {
            color = decode_premultiplied_srgb(color);
        }
        textureStore(output, id.xy, clamp_to_half(color));
    }
}
