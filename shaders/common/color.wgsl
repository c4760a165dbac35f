// Colour conversions. Colours are linear and premultiplied unless a name says sRGB.

import super::math::MAX_HALF_FLOAT;

// Rounds to half precision, so that a colour is the same whether or not it passes through a half-float texture.
fn round_to_half(color: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(min(color, vec4f(MAX_HALF_FLOAT)));
    return bitcast<vec4f>((bits + 0x1000u) & vec4u(0xffffe000u));
}

fn get_max_channel(color: vec3f) -> f32 {
    return max(color.r, max(color.g, color.b));
}

fn encode_srgb(color: vec3f) -> vec3f {
    let power_segment = 1.055 * pow(max(color, vec3f(0.0031308)), vec3f(1.0 / 2.4)) - 0.055;
    return select(power_segment, color * 12.92, color <= vec3f(0.0031308));
}

fn decode_srgb(srgb: vec3f) -> vec3f {
    return select(pow((max(srgb, vec3f(0.0)) + 0.055) / 1.055, vec3f(2.4)), srgb / 12.92, srgb <= vec3f(0.04045));
}

// For a target that is blended in sRGB: the part of `color` that alpha covers is premultiplied after encoding.
fn encode_premultiplied_srgb(color: vec4f) -> vec4f {
    var srgb = encode_srgb(color.rgb);
    if color.a > 0.0 && color.a < 1.0 {
        let covered = min(color.rgb, vec3f(color.a));
        srgb += encode_srgb(covered / color.a) * color.a - encode_srgb(covered);
    }
    return vec4f(srgb, color.a);
}

// The inverse of `encode_premultiplied_srgb`.
fn decode_premultiplied_srgb(color: vec4f) -> vec4f {
    var srgb = color.rgb;
    if color.a > 0.0 && color.a < 1.0 {
        let covered = min(color.rgb, vec3f(color.a));
        srgb += encode_srgb(decode_srgb(covered / color.a) * color.a) - covered;
    }
    return vec4f(decode_srgb(srgb), color.a);
}
