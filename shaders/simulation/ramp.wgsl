// The ramp table.

import constants::RAMP_COUNT;
import generated::{Jitter, RampParameters};
import package::common::hash::to_fraction;
import super::particle::{Particle, compute_state_hash, get_ramp_id};

// Angles are in turns. An id with no ramp has a lifetime of 0.
struct RampRecord {
    // A copy of gravity, drag and lifetime: all that a basic step reads, in one load.
    physics: vec4f,
    // `RAMP_` constants.
    flags: u32,
    // A `LOOK_` constant.
    look: u32,
    child_ramp_id: u32,
    child_count: f32,
    streak_seconds: f32,
    frames_per_second: f32,
    spin: f32,
    aspect_ratio: f32,
    // Only the CPU reads these two.
    max_size: f32,
    descendant_seconds: f32,
    parameters: RampParameters,
    jitter: Jitter,
}

@group(2) @binding(2) var<storage, read> ramps: array<RampRecord, RAMP_COUNT>;

// Rounds a fractional count stochastically.
fn get_child_count(dead_particle: Particle) -> u32 {
    return u32(ramps[get_ramp_id(dead_particle)].child_count + to_fraction(compute_state_hash(dead_particle, 0u)));
}
