// The control target's emission layer. Each emitter has its own cells in it, so overlapping emitters never occlude
// each other. It holds prefix sums of the cells' weights, from which spawns are sampled.

import constants::{EMITTER_BY_DENSITY, EMITTER_COARSE, EMITTER_TOTAL_COUNT, EMITTER_UNIFORM, WORKGROUP_SIZE};
import package::common::hash::{compute_hash, to_two_fractions};
import package::common::math::unpack_u16_pair;
import package::control::motion::SpriteMotion;
import package::control::sprite::ControlSample;
import package::sprite::atlas::{Region, compute_coverage, get_image_size, is_image};
import super::particle::ParticleQueue;
import super::ramp::ramps;
import super::state::frame;

// Cells are numbered column by column in strips of this height, so that neighbours in the pool are close on screen.
const STRIP_HEIGHT: u32 = 8u;

struct Emitter {
    // The local position at which the cells start.
    corner: vec2f,
    cell_size: vec2f,
    motion: SpriteMotion,
    // The start and the end of the interval in which it emits, in seconds before the frame's end.
    ages: vec2f,
    sprite_index: u32,
    first_cell: u32,
    // Columns and rows, 16 bits each.
    cell_counts: u32,
    // `EMITTER_` constants.
    flags: u32,
    expected_count: f32,
    // The fraction of a spawn that earlier frames left over.
    phase: f32,
    max_density: f32,
    // The change of its rate over the interval, as a multiple of the mean.
    rate_change: f32,
    speed_scale: f32,
    // The age at which it has its sprite's values.
    value_age: f32,
    // The changes per second of the speed, the angle, the lifetime and `speed_scale`.
    value_rates: array<f32, 4>,
}

@group(1) @binding(1) var<storage, read> emitters: array<Emitter>;
// Each cell's prefix sum within its block of `WORKGROUP_SIZE`, then each block's, then each emitter's first spawn index.
@group(1) @binding(2) var<storage, read_write> prefix_sums: array<u32>;
// The children to spawn, or the particles of a pool that this one replaces.
@group(1) @binding(3) var<storage, read_write> spawn_queue: ParticleQueue;

// There is always a cell past the last, whose prefix sum is the total.
fn get_block_count() -> u32 {
    return frame.cell_count / WORKGROUP_SIZE + 1u;
}

fn get_block_sum_index(block_index: u32) -> u32 {
    return get_block_count() * WORKGROUP_SIZE + block_index;
}

fn get_emitter_sum_index(emitter_index: u32) -> u32 {
    return get_block_sum_index(get_block_count()) + emitter_index;
}

fn get_weight_before(cell_index: u32) -> u32 {
    return prefix_sums[get_block_sum_index(cell_index / WORKGROUP_SIZE)] + prefix_sums[cell_index];
}

fn get_cell_count(emitter: Emitter) -> u32 {
    let counts = unpack_u16_pair(emitter.cell_counts);
    return counts.x * counts.y;
}

fn get_emitter_weight(emitter: Emitter) -> u32 {
    if (emitter.flags & EMITTER_UNIFORM) != 0u {
        return get_cell_count(emitter);
    }
    return get_weight_before(emitter.first_cell + get_cell_count(emitter)) - get_weight_before(emitter.first_cell);
}

fn get_expected_spawn_count(emitter: Emitter, weight: u32) -> f32 {
    let is_total = (emitter.flags & EMITTER_TOTAL_COUNT) != 0u;
    return emitter.expected_count * select(f32(weight) / frame.full_weight, f32(weight > 0u), is_total);
}

fn get_spawn_count(emitter: Emitter) -> u32 {
    let expected_count = min(get_expected_spawn_count(emitter, get_emitter_weight(emitter)), 4.0e9);
    return u32(expected_count) + u32(fract(expected_count) + emitter.phase);
}

// Returns the local position at `offset`, in 0..1, within a cell.
fn get_cell_position(emitter: Emitter, cell_index: u32, offset: vec2f) -> vec2f {
    let counts = unpack_u16_pair(emitter.cell_counts);
    let index = cell_index - emitter.first_cell;
    let first_row = index / (counts.x * STRIP_HEIGHT) * STRIP_HEIGHT;
    let row_count = min(STRIP_HEIGHT, counts.y - first_row);
    let index_in_strip = index - first_row * counts.x;
    let cell = vec2u(index_in_strip / row_count, first_row + index_in_strip % row_count);
    return emitter.corner + (vec2f(cell) + offset) * emitter.cell_size;
}

// Returns the centre of the image's pixel at `local`, plus `offset` pixels.
fn snap_to_pixel(region: Region, local: vec2f, offset: vec2f) -> vec2f {
    if !is_image(region) {
        return local;
    }
    let size = get_image_size(region);
    return (floor((local + 0.5) * size) + 0.5 + offset) / size - 0.5;
}

// Returns the local position at which a cell samples its sprite.
fn get_sample_position(emitter: Emitter, region: Region, cell_index: u32) -> vec2f {
    if (emitter.flags & EMITTER_COARSE) == 0u {
        return get_cell_position(emitter, cell_index, vec2f(0.5));
    }
    let local = get_cell_position(emitter, cell_index, to_two_fractions(compute_hash(cell_index ^ frame.seed)));
    return snap_to_pixel(region, local, vec2f(0.0));
}

// Returns the fraction of the full rate at which `control`, the sample at `local`, emits.
fn compute_emission_weight(emitter: Emitter, region: Region, local: vec2f, control: ControlSample) -> f32 {
    var weight = control.emission_weight * f32(ramps[control.ramp_id].parameters.lifetime > 0.0);
    if (emitter.flags & EMITTER_BY_DENSITY) != 0u {
        weight *= ramps[control.ramp_id].parameters.density / emitter.max_density;
    }
    if !is_image(region) {
        weight *= compute_coverage(region, local, select(emitter.cell_size, vec2f(1e-6), (emitter.flags & EMITTER_COARSE) != 0u));
    }
    return weight;
}
