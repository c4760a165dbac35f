// Stateless random numbers.

import constants::GOLDEN_RATIO_BITS;
import super::math::unpack_u16_pair;

fn compute_hash(value: u32) -> u32 {
    var bits = (value ^ (value >> 16u)) * 0x7feb352du;
    bits = (bits ^ (bits >> 15u)) * 0x846ca68bu;
    return bits ^ (bits >> 16u);
}

fn compute_pair_hash(first: u32, second: u32) -> u32 {
    return compute_hash(first + GOLDEN_RATIO_BITS * compute_hash(second));
}

// Returns a 24-bit fraction in 0..1.
fn to_fraction(bits: u32) -> f32 {
    return f32(bits >> 8u) / 16777216.0;
}

// Returns two 16-bit fractions.
fn to_two_fractions(bits: u32) -> vec2f {
    return (vec2f(unpack_u16_pair(bits)) + 0.5) / 65536.0;
}

// Returns four 8-bit fractions. Assembling the mantissas avoids four slow integer-to-float conversions.
fn to_four_fractions(bits: u32) -> vec4f {
    let mantissas = vec4u(bits << 15u, bits << 7u, bits >> 1u, bits >> 9u) & vec4u(0x7f8000u);
    return bitcast<vec4f>(mantissas | vec4u(0x3f804000u)) - 1.0;
}
