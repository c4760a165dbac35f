// Vector and integer arithmetic.

const MAX_HALF_FLOAT: f32 = 65504.0;
// A clip-space position that culls its primitive.
const CULLED_POSITION: vec4f = vec4f(2.0, 2.0, 0.0, 1.0);

// Applies the rotation that maps (1, 0) to the unit vector `right`.
fn rotate_vector(vector: vec2f, right: vec2f) -> vec2f {
    return vec2f(vector.x * right.x - vector.y * right.y, vector.x * right.y + vector.y * right.x);
}

fn unrotate_vector(vector: vec2f, right: vec2f) -> vec2f {
    return rotate_vector(vector, vec2f(right.x, -right.y));
}

fn normalize_or(vector: vec2f, fallback: vec2f) -> vec2f {
    let length_squared = dot(vector, vector);
    return select(fallback, vector * inverseSqrt(length_squared), length_squared > 1e-20);
}

// Returns a corner, in -0.5..=0.5, of a unit quad that is drawn as a strip of four vertices.
fn get_quad_corner(vertex_index: u32) -> vec2f {
    return vec2f(f32(vertex_index & 1u), f32(vertex_index >> 1u)) - 0.5;
}

fn unpack_u16_pair(pair: u32) -> vec2u {
    return vec2u(pair & 0xffffu, pair >> 16u);
}

fn add_saturating(left: u32, right: u32) -> u32 {
    return left + min(right, ~left);
}

fn divide_ceil(dividend: u32, divisor: u32) -> u32 {
    return dividend / divisor + u32(dividend % divisor != 0u);
}

// Tests the exponent bits, because compilers may assume that no float is NaN.
fn find_finite_channels(value: vec4f) -> vec4<bool> {
    return (bitcast<vec4u>(value) & vec4u(0x7f800000u)) != vec4u(0x7f800000u);
}

fn is_finite(value: vec4f) -> bool {
    return all(find_finite_channels(value));
}

fn get_max_magnitude(vector: vec2f) -> f32 {
    return max(abs(vector.x), abs(vector.y));
}

// Shortens `vector` until neither component exceeds `limit` in magnitude.
fn limit_vector(vector: vec2f, limit: f32) -> vec2f {
    let magnitude = get_max_magnitude(vector);
    return select(vector, clamp(vector * (limit / magnitude), vec2f(-limit), vec2f(limit)), magnitude > limit);
}
