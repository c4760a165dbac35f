// Integrates a particle through the steering field.

import constants::{
    FRAME_HAS_OUTER_STEERING, FRAME_HAS_STEERING, GOLDEN_RATIO_BITS, MAX_SUBSTEP_COUNT, RAMP_CHILD_ON_IMPACT,
    SUBSTEPS_PER_SECOND, TICKS_PER_SECOND, WORD_STEPS,
};
import package::common::grid::{is_inside_grid, vector_to_world, world_to_texel};
import package::common::hash::{compute_hash, to_fraction};
import package::common::math::{get_max_magnitude, limit_vector, rotate_vector, unrotate_vector};
import package::common::texel::{sparkfield_decode_direction, sparkfield_encode_direction};
import super::body::Body;
import super::collision::resolve_collisions;
import super::particle::{EXTENDED_FEATURES, SPEED_LIMIT, encode_anchor};
import super::ramp::ramps;
import super::solids::Segment;
import super::state::{frame, get_array_layer};

// Requires `EXTENDED_FEATURES`.
override HAS_COLLISIONS: bool = true;

// The push in world axes, and the damping.
@group(1) @binding(0) var steering_texture: texture_2d_array<f32>;
@group(1) @binding(1) var outer_steering_texture: texture_2d_array<f32>;

fn sample_steering(position: vec2f, layer: u32) -> vec3f {
    let texel = world_to_texel(frame.fields.grid, position);
    if is_inside_grid(frame.fields.grid, texel) {
        if (frame.fields.flags & FRAME_HAS_STEERING) != 0u {
            return textureLoad(steering_texture, vec2i(texel), get_array_layer(layer), 0).xyz;
        }
    } else if (frame.fields.flags & FRAME_HAS_OUTER_STEERING) != 0u {
        let outer_texel = world_to_texel(frame.fields.outer_grid, position);
        if is_inside_grid(frame.fields.outer_grid, outer_texel) {
            return textureLoad(outer_steering_texture, vec2i(outer_texel), i32(layer * frame.fields.outer_layer_stride), 0).xyz;
        }
    }
    return vec3f(0.0);
}

// For x = decay rate times seconds, returns exp(-x), (1 - exp(-x)) / x, and (1 - the second term) / x.
fn compute_decay_terms(x: f32) -> vec3f {
    if x < 0.25 {
        let third = 0.5 - x * (1.0 / 6.0 - x * (1.0 / 24.0 - x * (1.0 / 120.0 - x / 720.0)));
        let second = 1.0 - x * third;
        return vec3f(1.0 - x * second, second, third);
    }
    let first = exp(-min(x, 80.0));
    let second = (1.0 - first) / x;
    return vec3f(first, second, (1.0 - second) / x);
}

fn rotate_toward(velocity: vec2f, direction: vec2f, max_turns: f32) -> vec2f {
    if all(velocity == vec2f(0.0)) {
        return velocity;
    }
    let turns = sparkfield_encode_direction(unrotate_vector(direction, velocity));
    return rotate_vector(velocity, sparkfield_decode_direction(clamp(turns - round(turns), -max_turns, max_turns)));
}

// Returns the curl of gradient noise whose gradients are rotated by `turns`. Its typical length is 1.
fn compute_curl_noise(position: vec2f, turns: f32) -> vec2f {
    let cell = floor(position);
    let offset = position - cell;
    let fade = offset * offset * (3.0 - 2.0 * offset);
    let fade_derivative = 6.0 * offset * (1.0 - offset);
    var derivative = vec2f(0.0);
    for (var corner_index = 0u; corner_index < 4u; corner_index++) {
        let is_far = vec2u(corner_index & 1u, corner_index >> 1u) == vec2u(1u);
        let corner = bitcast<vec2u>(vec2i(cell)) + vec2u(is_far);
        let bits = compute_hash(corner.x + GOLDEN_RATIO_BITS * corner.y);
        let gradient = sparkfield_decode_direction(to_fraction(bits) + select(turns, -turns, (bits & 1u) == 1u));
        let weight = select(1.0 - fade, fade, is_far);
        let value = dot(gradient, offset - vec2f(is_far));
        derivative += gradient * weight.x * weight.y + value * select(-fade_derivative, fade_derivative, is_far) * weight.yx;
    }
    return 1.3 * vec2f(derivative.y, -derivative.x);
}

fn compute_turbulence(position: vec2f, ramp_id: u32, clock: u32) -> vec2f {
    let speed = ramps[ramp_id].parameters.turbulence;
    let scale = ramps[ramp_id].parameters.turbulence_scale;
    // An integer number of turns in the clock's period of 64 s, so that the noise is continuous when the clock wraps.
    let turn_count = u32(clamp(8.0 * abs(speed) / scale, 4.0, 128.0));
    let offset = vec2i(clamp(position, vec2f(-32000.0), vec2f(32000.0)) * WORD_STEPS);
    // The noise is discontinuous where positions wrap, 32,768 px from the world's origin.
    let world_position = bitcast<vec2i>(encode_anchor(frame.anchor) + bitcast<vec2u>(offset));
    return speed * compute_curl_noise(vec2f(world_position) / (WORD_STEPS * scale), to_fraction(clock * turn_count));
}

// Integrates for `live_seconds`, from `seconds` before the frame's end, which is at `clock`.
fn integrate_motion(
    start: vec2f,
    velocity: vec2f,
    ramp_id: u32,
    physics: vec4f,
    seconds: f32,
    live_seconds: f32,
    clock: u32,
) -> Body {
    var obey = 1.0;
    var layer = 0u;
    if EXTENDED_FEATURES {
        obey = ramps[ramp_id].parameters.obey;
        layer = ramps[ramp_id].parameters.layer;
    }
    let substep_count = clamp(ceil(live_seconds * SUBSTEPS_PER_SECOND), 1.0, MAX_SUBSTEP_COUNT);
    var h = live_seconds / substep_count;
    var h_growth = 0.0;
    // Over a long time the substeps grow, because a new particle starts among its emitter's small steering sprites.
    if substep_count == MAX_SUBSTEP_COUNT {
        h_growth = (h - 1.0 / SUBSTEPS_PER_SECOND) * (2.0 / (MAX_SUBSTEP_COUNT - 1.0));
        h = 1.0 / SUBSTEPS_PER_SECOND;
    }
    var body = Body(vec2f(0.0), velocity, 0.0, false);
    // `is_killed` is in the condition, because Mesa 22's lavapipe keeps running threads that break at a loop's end.
    for (var substep_index = 0.0; substep_index < substep_count && !body.is_killed; substep_index += 1.0) {
        var field = sample_steering(start + body.displacement, layer);
        if EXTENDED_FEATURES && ramps[ramp_id].parameters.turn > 0.0 {
            let max_turns = ramps[ramp_id].parameters.turn * abs(obey) * length(field.xy) * frame.fields.steering_scale * h;
            body.velocity = rotate_toward(body.velocity, field.xy, max_turns);
            field = vec3f(0.0, 0.0, field.z);
        }
        let acceleration = physics.xy + obey * (frame.push * field.xy + frame.wind);
        var decay_rate = physics.z;
        if field.z > 0.0 {
            decay_rate += frame.damping * abs(obey) * select(-log(max(1.0 - field.z, 1e-6)), 1e15, field.z >= 1.0);
        }
        // The exact solution for a uniform field, so that every frame rate gives the same path.
        let decay = compute_decay_terms(decay_rate * h);
        var displacement = (body.velocity * decay.y + acceleration * (h * decay.z)) * h;
        body.velocity = body.velocity * decay.x + acceleration * (h * decay.y);
        if get_max_magnitude(body.velocity) > SPEED_LIMIT {
            body.velocity = limit_vector(body.velocity, SPEED_LIMIT);
            displacement = limit_vector(displacement, SPEED_LIMIT * h);
        }
        body.elapsed_seconds += h;
        if EXTENDED_FEATURES {
            if ramps[ramp_id].parameters.turbulence != 0.0 && (field.z < 1.0 || obey == 0.0) {
                let substep_clock = clock - u32(max(seconds - body.elapsed_seconds, 0.0) * TICKS_PER_SECOND);
                displacement += compute_turbulence(start + body.displacement, ramp_id, substep_clock) * h;
            }
            let seconds_in_frame = clamp(frame.fields.seconds - (seconds - body.elapsed_seconds), 0.0, h);
            displacement += ramps[ramp_id].parameters.follow_camera * frame.camera_velocity * seconds_in_frame;
            if HAS_COLLISIONS {
                let dies_on_impact = (ramps[ramp_id].flags & RAMP_CHILD_ON_IMPACT) != 0u;
                let substep = Segment(start + body.displacement, displacement, seconds - body.elapsed_seconds + h, h, layer);
                displacement = resolve_collisions(&body, substep, dies_on_impact);
                body.velocity = limit_vector(body.velocity, SPEED_LIMIT);
            }
        }
        body.displacement += displacement;
        h += h_growth;
    }
    if EXTENDED_FEATURES && ramps[ramp_id].parameters.wrap != 0u {
        let wrap_count = floor(world_to_texel(frame.fields.grid, start + body.displacement) / frame.fields.grid.size);
        body.displacement -= vector_to_world(frame.fields.grid, wrap_count * frame.fields.grid.size);
    }
    return body;
}
