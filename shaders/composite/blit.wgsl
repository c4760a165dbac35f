// Draws one texture into the host's pass.

import package::common::color::{encode_premultiplied_srgb, round_to_half};
import package::common::math::find_finite_channels;
import package::common::sampling::sharpen_position;

// True if the target holds sRGB values, and its format does not encode them in hardware.
override ENCODE_SRGB: bool;

struct Parameters {
    // See `common/uniform.wgsl`.
    unused: vec4u,
    // The left, top, right and bottom edges: in clip space, and in the texture's texels.
    clip_bounds: vec4f,
    texel_bounds: vec4f,
    background: vec4f,
    // An output pixel's width in texels, or 0 if every output pixel lies inside one texel.
    footprint: f32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var input: texture_2d<f32>;
@group(0) @binding(2) var linear_sampler: sampler;

struct BlitFragment {
    @builtin(position) position: vec4f,
    @location(0) texel: vec2f,
}

// The instance index carries the depth's bits, so that a host can choose the depth inside its pass.
@vertex
fn transform_blit(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) depth_bits: u32) -> BlitFragment {
    let is_far = vec2<bool>((vertex_index & 1u) != 0u, (vertex_index & 2u) != 0u);
    let clip = select(parameters.clip_bounds.xy, parameters.clip_bounds.zw, is_far);
    let texel = select(parameters.texel_bounds.xy, parameters.texel_bounds.zw, is_far);
    return BlitFragment(vec4f(clip, bitcast<f32>(depth_bits), 1.0), texel);
}

@fragment
fn shade_blit(fragment: BlitFragment) -> @location(0) vec4f {
    var color: vec4f;
    if parameters.footprint == 0.0 {
        color = textureLoad(input, vec2i(fragment.texel), 0);
    } else {
        let position = sharpen_position(fragment.texel, vec2f(parameters.footprint));
        color = textureSampleLevel(input, linear_sampler, position / vec2f(textureDimensions(input)), 0.0);
    }
    // A `Presenter` draws any texture.
    color = select(vec4f(0.0), color, find_finite_channels(color));
    color = round_to_half(color + parameters.background * (1.0 - color.a));
    if ENCODE_SRGB {
        return encode_premultiplied_srgb(color);
    }
    return color;
}
