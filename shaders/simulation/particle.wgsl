// The 16-byte particle.
//
//   x: position 24 | ramp id 8                   A position is in 1/256 px, and wraps every 65,536 px.
//   y: position 24 | spawn time, high 8          A spawn time is the top 16 bits of the clock, which wraps every 64 s.
//   z: velocity 20 | spawn time, low 8 | seed 4  A velocity is in 1/64 px/s.
//   w: velocity 20 | seed 1 | lifetime 11        A lifetime is a minifloat: 255 times the fraction of the ramp's.
//
// If its ramp has `RAMP_HAS_POSITION_SEED`, the three low bits of each position are constant, and extend the seed.
// If its ramp has `RAMP_ALIGNED`, a low velocity is polar, so that a particle at rest still has a heading.

import constants::{
    GOLDEN_RATIO_BITS, LIFETIME_BIAS, LIFETIME_MASK, MAX_LIFETIME, MAX_SPEED, POLAR_ANGLE_STEPS, POLAR_MARKER,
    POLAR_SPEED_BITS, POLAR_SPEED_STEPS, POSITION_MASK, POSITION_STEPS, RAMP_ALIGNED, RAMP_HAS_POSITION_SEED,
    SPAWN_TIME_HALF_STEP, TICKS_PER_SECOND, VELOCITY_STEPS, WORD_STEPS,
};
import package::common::hash::compute_hash;
import package::common::math::normalize_or;
import package::common::texel::{sparkfield_decode_direction, sparkfield_encode_direction};

alias Particle = vec4u;

// A step below the maximum, which rounding may add.
const SPEED_LIMIT: f32 = MAX_SPEED - 1.0 / VELOCITY_STEPS;
const POSITION_SEED_MASK: u32 = 0x700u;
// Per pixel, of a position whose low bits are a seed.
const SEEDED_POSITION_STEPS: f32 = POSITION_STEPS / 8.0;
const MAX_POLAR_SPEED_FIELD: u32 = (1u << POLAR_SPEED_BITS) - 1u;

// If false, only points and basic motion are compiled in.
override EXTENDED_FEATURES: bool = true;

// The world position from which float coordinates are measured.
struct Anchor {
    whole: vec2i,
    fraction: vec2f,
}

// Particles copied out of the pool, in order. It starts with the arguments of an indirect draw.
struct ParticleQueue {
    vertex_count: u32,
    particle_count: u32,
    first_vertex: u32,
    first_instance: u32,
    anchor: Anchor,
    clock: u32,
    // The number before it was limited to the array's length.
    requested_count: u32,
    particles: array<Particle>,
}

// Maps an index in 0..=`requested_count` onto 0..=`stored_count`, in order, so that a full queue is a uniform sample.
fn scale_queue_index(index: u32, requested_count: u32, stored_count: u32) -> u32 {
    if requested_count <= stored_count {
        return index;
    }
    let scaled = min(u32(f32(index) * (f32(stored_count) / f32(requested_count))), stored_count - 1u);
    return select(scaled, stored_count, index >= requested_count);
}

// Returns `anchor` in the wrapping fixed point of a particle's x and y words.
fn encode_anchor(anchor: Anchor) -> vec2u {
    return (bitcast<vec2u>(anchor.whole) << vec2u(16u)) + vec2u(anchor.fraction * WORD_STEPS);
}

fn get_anchor_offset(start: Anchor, end: Anchor) -> vec2f {
    return vec2f(end.whole - start.whole) + (end.fraction - start.fraction);
}

fn get_ramp_id(particle: Particle) -> u32 {
    return particle.x & ~POSITION_MASK;
}

fn with_ramp_id(particle: Particle, ramp_id: u32) -> Particle {
    return Particle((particle.x & POSITION_MASK) | ramp_id, particle.yzw);
}

// Returns the position in pixels from the encoded anchor `origin`.
fn get_position(particle: Particle, origin: vec2u) -> vec2f {
    return vec2f(bitcast<vec2i>((particle.xy & vec2u(POSITION_MASK)) - origin)) / WORD_STEPS;
}

fn has_polar_velocity(particle: Particle) -> bool {
    return EXTENDED_FEATURES && (particle.z >> 12u) == POLAR_MARKER;
}

fn get_cartesian_velocity(particle: Particle) -> vec2f {
    return vec2f(bitcast<vec2i>(particle.zw) >> vec2u(12u)) / VELOCITY_STEPS;
}

// Returns the direction of travel as a unit vector, or `fallback` if it has none.
fn get_heading(particle: Particle, fallback: vec2f) -> vec2f {
    if has_polar_velocity(particle) {
        return sparkfield_decode_direction(f32(particle.w >> (12u + POLAR_SPEED_BITS)) / f32(POLAR_ANGLE_STEPS));
    }
    return normalize_or(get_cartesian_velocity(particle), fallback);
}

fn get_velocity(particle: Particle) -> vec2f {
    if has_polar_velocity(particle) {
        return get_heading(particle, vec2f(0.0)) * (f32((particle.w >> 12u) & MAX_POLAR_SPEED_FIELD) / POLAR_SPEED_STEPS);
    }
    return get_cartesian_velocity(particle);
}

// A particle that has stopped takes `rest_heading`.
fn with_polar_velocity(particle: Particle, velocity: vec2f, rest_heading: vec2f, dither: f32) -> Particle {
    let speed = length(velocity) * POLAR_SPEED_STEPS;
    let turns = sparkfield_encode_direction(select(rest_heading, velocity, speed >= 1.0));
    let angle = u32(turns * f32(POLAR_ANGLE_STEPS) + 0.5) % POLAR_ANGLE_STEPS;
    let fields = vec2u(POLAR_MARKER, (angle << POLAR_SPEED_BITS) | min(u32(speed + dither), MAX_POLAR_SPEED_FIELD));
    return Particle(particle.xy, (particle.zw & vec2u(0xfffu)) | (fields << vec2u(12u)));
}

// Spawn times are rounded to the nearest step, so a new particle's age may be slightly negative.
fn get_age(particle: Particle, clock: u32) -> f32 {
    let spawn_time = (particle.y << 24u) | ((particle.z << 12u) & 0xff0000u);
    return (f32(clock - spawn_time + SPAWN_TIME_HALF_STEP) - f32(SPAWN_TIME_HALF_STEP)) / TICKS_PER_SECOND;
}

fn with_age(particle: Particle, clock: u32, age: f32) -> Particle {
    let spawn_time = clock - u32(clamp(age, 0.0, 63.75) * TICKS_PER_SECOND) + SPAWN_TIME_HALF_STEP;
    return (particle & ~vec4u(0u, 0xffu, 0xff0u, 0u)) | vec4u(0u, spawn_time >> 24u, (spawn_time >> 12u) & 0xff0u, 0u);
}

// Returns true if the lifetime field is 0. Such particles are retained for one frame to spawn children.
fn is_dead(particle: Particle) -> bool {
    return (particle.w & LIFETIME_MASK) == 0u;
}

fn get_lifetime(particle: Particle, ramp_lifetime: f32) -> f32 {
    let scaled_fraction = bitcast<f32>(((particle.w & LIFETIME_MASK) << 16u) + LIFETIME_BIAS);
    return min(scaled_fraction * (ramp_lifetime / 255.0), MAX_LIFETIME);
}

// Hashes the fields that are constant over the particle's life.
fn compute_identity_hash(particle: Particle) -> u32 {
    let constant_bits = (particle.y << 24u) | ((particle.z & 0xfffu) << 12u) | (particle.w & 0xfffu);
    let position_seed = (particle.x & POSITION_SEED_MASK) | ((particle.y & POSITION_SEED_MASK) << 3u);
    return compute_hash(constant_bits + GOLDEN_RATIO_BITS * (get_ramp_id(particle) | position_seed));
}

// Hashes every field, so the result changes whenever the particle moves.
fn compute_state_hash(particle: Particle, salt: u32) -> u32 {
    return compute_hash(particle.x + particle.y * GOLDEN_RATIO_BITS + (particle.z ^ salt) * 0x85ebca6bu + particle.w * 0xc2b2ae35u);
}

// Rounds with `dither`, so that changes below one step still accumulate. `velocity` must be within `SPEED_LIMIT`.
fn move_particle(
    particle: Particle,
    ramp_flags: u32,
    displacement: vec2f,
    velocity: vec2f,
    rest_heading: vec2f,
    dither: vec4f,
) -> Particle {
    let velocity_change = velocity - get_cartesian_velocity(particle);
    var steps = floor(vec4f(displacement * POSITION_STEPS, velocity_change * VELOCITY_STEPS) + dither);
    if EXTENDED_FEATURES && (ramp_flags & RAMP_HAS_POSITION_SEED) != 0u {
        let seeded_steps = floor(displacement * SEEDED_POSITION_STEPS + dither.xy);
        steps = vec4f(seeded_steps * (POSITION_STEPS / SEEDED_POSITION_STEPS), steps.zw);
    }
    let result = particle + (bitcast<vec4u>(vec4i(steps)) << vec4u(8u, 8u, 12u, 12u));
    let is_aligned = EXTENDED_FEATURES && (ramp_flags & RAMP_ALIGNED) != 0u;
    if is_aligned && length(velocity) * POLAR_SPEED_STEPS < f32(MAX_POLAR_SPEED_FIELD) {
        return with_polar_velocity(result, velocity, rest_heading, dither.z);
    }
    return result;
}

fn with_position_seed(particle: Particle, seed: u32) -> Particle {
    let seed_bits = vec2u(seed, seed >> 3u) & vec2u(POSITION_SEED_MASK);
    return Particle((particle.xy & vec2u(~POSITION_SEED_MASK)) | seed_bits, particle.zw);
}

// Returns a particle at rest at the encoded position `origin`, with no spawn time yet.
fn create_particle(origin: vec2u, ramp_id: u32, lifetime_fraction: f32, seed: u32) -> Particle {
    let lifetime = (bitcast<u32>(clamp(255.0 * lifetime_fraction, 0.25, 16384.0)) - LIFETIME_BIAS + 0x8000u) >> 16u;
    let position = origin & vec2u(POSITION_MASK);
    return Particle(position.x | ramp_id, position.y, seed & 15u, ((seed & 16u) << 7u) | clamp(lifetime, 1u, LIFETIME_MASK));
}
