// Exact sums of colour with one atomic add in the common case.
//
// A pixel's low word packs 11, 11 and 10 bits of R, G and B. Three more channels count the carries out of each field.
// A carry also enters the next field, and decoding subtracts it, so the order of additions does not matter.

struct FixedPointColor {
    low: u32,
    carries: vec3u,
}

fn encode_fixed_point(value: vec3u) -> FixedPointColor {
    let green = value.g + (value.r >> 11u);
    let blue = value.b + (green >> 11u);
    let low = (value.r & 2047u) | ((green & 2047u) << 11u) | (blue << 22u);
    return FixedPointColor(low, vec3u(value.r >> 11u, green >> 11u, blue >> 10u));
}

// Returns the carries to add once `color.low` has been added to `previous_low`.
fn compute_carries(previous_low: u32, color: FixedPointColor) -> vec3u {
    let sum = previous_low + color.low;
    let carry_bits = previous_low ^ color.low ^ sum;
    return color.carries + vec3u((carry_bits >> 11u) & 1u, (carry_bits >> 22u) & 1u, u32(sum < previous_low));
}

fn decode_fixed_point(color: FixedPointColor) -> vec3f {
    let field_masks = vec3u(2047u, 2047u, 1023u);
    let fields = vec3u(color.low, color.low >> 11u, color.low >> 22u) & field_masks;
    let carries_in = vec3u(0u, color.carries.rg);
    let high = bitcast<vec3i>(color.carries - (carries_in >> vec3u(11u, 11u, 10u)));
    let low = vec3i(fields) - vec3i(carries_in & field_masks);
    return max(vec3f(high) * vec3f(2048.0, 2048.0, 1024.0) + vec3f(low), vec3f(0.0));
}
