// The control texel's encoding. Hosts that paint the control texture include this text, so it has no imports.

const SPARKFIELD_TURN: f32 = 6.283185307179586;

// Returns the signed speed s that a G channel encodes. Codes 127 and 128 are both exactly 0.
fn sparkfield_decode_speed(green: f32) -> f32 {
    let code = 255.0 * green;
    let speed = (max(code - 128.0, 0.0) + min(code - 127.0, 0.0)) / 127.0;
    // Half floats miss the neutral codes by up to a sixteenth of a code, and division may miss -1.
    return select(select(min(speed, 1.0), 0.0, abs(speed) < 0.0005), -1.0, green <= 0.0);
}

fn sparkfield_encode_speed(speed: f32) -> f32 {
    return (127.0 * clamp(speed, -1.0, 1.0) + select(128.0, 127.0, speed < 0.0)) / 255.0;
}

// Returns the unit vector, with y down, that a B channel encodes.
fn sparkfield_decode_direction(blue: f32) -> vec2f {
    // The built-in sin and cos are accurate only within half a turn of zero.
    let angle = SPARKFIELD_TURN * (blue - round(blue));
    return vec2f(cos(angle), -sin(angle));
}

fn sparkfield_encode_direction(direction: vec2f) -> f32 {
    if all(direction == vec2f(0.0)) {
        return 0.0;
    }
    // The two-argument arctangent has no defined accuracy on the axes, so this mirrors the first octant.
    let size = abs(direction);
    let in_octant = atan(min(size.x, size.y) / max(size.x, size.y)) / SPARKFIELD_TURN;
    let in_quadrant = select(in_octant, 0.25 - in_octant, size.y > size.x);
    let in_half = select(in_quadrant, 0.5 - in_quadrant, direction.x < 0.0);
    return fract(select(in_half, 1.0 - in_half, direction.y > 0.0));
}

// Returns a whole texel. `red` is the ramp id (0 only steers), `speed` is s, `direction` is in the target's axes, and
// `life` is the fraction of the ramp's lifetime.
fn sparkfield_encode(red: u32, speed: f32, direction: vec2f, life: f32) -> vec4f {
    return vec4f(f32(red) / 255.0, sparkfield_encode_speed(speed), sparkfield_encode_direction(direction), life);
}
