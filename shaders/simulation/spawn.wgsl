// Compacts a chunk's page list, and fills this frame's new pages with particles.

import constants::{
    EMITTER_COARSE, EMITTER_UNIFORM, GOLDEN_RATIO_BITS, MAX_ANCHOR_DISTANCE, PAGES_PER_GROUP, PAGE_SIZE, RAMP_ALIGNED,
    RAMP_HAS_POSITION_SEED, REGION_CONE, REGION_RING, WORKGROUP_SIZE,
};
import package::common::hash::{compute_hash, compute_pair_hash, to_fraction, to_two_fractions};
import package::common::math::{divide_ceil, limit_vector, normalize_or, rotate_vector};
import package::common::scan::broadcast_value;
import package::common::texel::sparkfield_decode_direction;
import package::control::motion::{compute_point_velocity, rewind_instance};
import package::control::sprite::{
    ControlSample, ControlSprite, compute_local_direction, control_sprites, sample_control,
};
import package::sprite::atlas::{Region, get_region_kind};
import package::sprite::instance::{local_to_world, orient_vector};
import super::emission::{
    Emitter, compute_emission_weight, emitters, get_block_sum_index, get_cell_count, get_cell_position,
    get_emitter_sum_index, get_emitter_weight, get_expected_spawn_count, get_sample_position, get_spawn_count,
    get_weight_before, prefix_sums, snap_to_pixel, spawn_queue,
};
import super::particle::{
    Particle, SPEED_LIMIT, create_particle, encode_anchor, get_age, get_anchor_offset, get_heading, get_position,
    get_ramp_id, get_velocity, move_particle, scale_queue_index, with_age, with_position_seed,
};
import super::pool::{
    COUNTER_PAGES, Dispatch, ENTRY_COUNT_SHIFT, ENTRY_IS_NEW, SECTION_FREE, SECTION_LISTED, SECTION_STEPPED, chunk,
    get_particle_count, get_table_index, page_table, particles, sum_earlier_counters,
};
import super::ramp::ramps;
import super::state::{frame, state};

// Up to this count, an emitter's spawns are ordered by time, so that a trail is uniform. Above it they are ordered by
// position, for locality in the pool.
const MAX_TIME_ORDERED_SPAWNS: u32 = 256u;
const MAX_REJECTION_COUNT: u32 = 8u;

struct SpawnParameters {
    ramp_id: u32,
    // The encoded position from which `position` is measured.
    origin: vec2u,
    position: vec2f,
    direction: vec2f,
    // Fractions of the ramp's values.
    speed_fraction: f32,
    lifetime_fraction: f32,
    parent_velocity: vec2f,
    // At the end of the frame.
    age: f32,
}

fn initialize_particle(spawn: SpawnParameters, seed: u32) -> Particle {
    let ramp = &ramps[spawn.ramp_id];
    let variation = 2.0 * to_two_fractions(compute_hash(seed + 1u)) - 1.0;
    let bits = compute_hash(seed + 2u);
    let direction = rotate_vector(spawn.direction, sparkfield_decode_direction(0.5 * (*ramp).parameters.spread * variation.x));
    let speed = spawn.speed_fraction * (*ramp).parameters.speed * (1.0 + (*ramp).jitter.speed * variation.y);
    let velocity = limit_vector(direction * speed + spawn.parent_velocity * (*ramp).parameters.inherit, SPEED_LIMIT);
    let lifetime_fraction = spawn.lifetime_fraction * (1.0 + (*ramp).jitter.lifetime * (2.0 * to_fraction(bits) - 1.0));
    let particle = with_age(create_particle(spawn.origin, spawn.ramp_id, lifetime_fraction, bits), state.clock, spawn.age);
    // The stored spawn time is rounded. Compensating for that here prevents banding in fast jets.
    let age_error = clamp(spawn.age - max(get_age(particle, state.clock), 0.0), -0.001, 0.001);
    let rest_heading = normalize_or(direction, vec2f(1.0, 0.0));
    let position = spawn.position + velocity * age_error;
    let moved = move_particle(particle, (*ramp).flags & RAMP_ALIGNED, position, velocity, rest_heading, vec4f(0.5));
    return select(moved, with_position_seed(moved, compute_hash(bits)), ((*ramp).flags & RAMP_HAS_POSITION_SEED) != 0u);
}

// Returns the last index in `start..end` whose prefix sum is at most `value`.
fn search_prefix_sums(start: u32, end: u32, value: u32) -> u32 {
    var low = start;
    var high = end;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        let is_at_or_before = prefix_sums[middle] <= value;
        low = select(low, middle, is_at_or_before);
        high = select(middle, high, is_at_or_before);
    }
    return low;
}

// Returns the cell that contains the emitter's cumulative weight `weight_offset`.
fn find_cell(emitter: Emitter, weight_offset: u32) -> u32 {
    if (emitter.flags & EMITTER_UNIFORM) != 0u {
        return emitter.first_cell + weight_offset;
    }
    let weight = get_weight_before(emitter.first_cell) + weight_offset;
    let end_cell = emitter.first_cell + get_cell_count(emitter);
    let start_sum_index = get_block_sum_index(emitter.first_cell / WORKGROUP_SIZE);
    let end_sum_index = get_block_sum_index((end_cell - 1u) / WORKGROUP_SIZE + 1u);
    let sum_index = search_prefix_sums(start_sum_index, end_sum_index, weight);
    let block_start = (sum_index - get_block_sum_index(0u)) * WORKGROUP_SIZE;
    let block_end = min(block_start + WORKGROUP_SIZE, end_cell);
    return search_prefix_sums(max(block_start, emitter.first_cell), block_end, weight - prefix_sums[sum_index]);
}

// Maps the sprite's rectangle onto its shape, with uniform density.
fn map_into_shape(region: Region, local: vec2f) -> vec2f {
    if get_region_kind(region) == REGION_RING {
        let inner_radius = bitcast<f32>(region.size);
        return 0.5 * sqrt(saturate(mix(inner_radius * inner_radius, 1.0, local.x + 0.5))) * sparkfield_decode_direction(local.y);
    }
    if get_region_kind(region) == REGION_CONE {
        let tip_distance = sqrt(saturate(local.x + 0.5));
        return vec2f(tip_distance - 0.5, tip_distance * local.y);
    }
    return local;
}

struct EmissionPoint {
    local: vec2f,
    control: ControlSample,
}

// A coarse cell also covers pixels that emit less or nothing, so it is sampled by rejection. If every attempt fails,
// the particle spawns in the pixel that gave the cell its weight.
fn sample_cell(emitter: Emitter, sprite: ControlSprite, cell_index: u32, seed: u32) -> EmissionPoint {
    let region = sprite.instance.region;
    let offset = to_two_fractions(seed);
    var local = get_cell_position(emitter, cell_index, offset);
    if (emitter.flags & EMITTER_UNIFORM) != 0u {
        local = map_into_shape(region, local);
    }
    let cell_sample = get_sample_position(emitter, region, cell_index);
    var point = EmissionPoint(local, sample_control(sprite, cell_sample));
    if (emitter.flags & EMITTER_COARSE) == 0u {
        return point;
    }
    point.local = snap_to_pixel(region, cell_sample, offset - 0.5);
    let cell_weight = compute_emission_weight(emitter, region, cell_sample, point.control);
    var is_accepted = false;
    for (var attempt = 0u; attempt < MAX_REJECTION_COUNT && !is_accepted; attempt++) {
        let bits = compute_pair_hash(seed, attempt);
        let candidate = get_cell_position(emitter, cell_index, to_two_fractions(bits));
        let pixel = snap_to_pixel(region, candidate, vec2f(0.0));
        let control = sample_control(sprite, pixel);
        is_accepted = to_fraction(compute_hash(bits)) * cell_weight < compute_emission_weight(emitter, region, pixel, control);
        if is_accepted {
            point = EmissionPoint(candidate, control);
        }
    }
    return point;
}

// Returns the fraction of an interval after which `count_fraction` of its spawns have occurred.
fn invert_rate_integral(count_fraction: f32, rate_change: f32) -> f32 {
    let initial_rate = 1.0 - 0.5 * rate_change;
    let current_rate = sqrt(max(initial_rate * initial_rate + 2.0 * rate_change * count_fraction, 0.0));
    return select(saturate(2.0 * count_fraction / max(initial_rate + current_rate, 1e-6)), count_fraction, rate_change == 0.0);
}

fn sample_emitter_spawn(spawn_index: u32, seed: u32) -> SpawnParameters {
    let sum_index = search_prefix_sums(get_emitter_sum_index(0u), get_emitter_sum_index(frame.emitter_count), spawn_index);
    let emitter = emitters[sum_index - get_emitter_sum_index(0u)];
    let sprite = control_sprites[emitter.sprite_index];
    let index_in_emitter = spawn_index - prefix_sums[sum_index];
    let weight = get_emitter_weight(emitter);
    let expected_count = get_expected_spawn_count(emitter, weight);

    var interval_fraction = (f32(index_in_emitter) + 1.0 - emitter.phase) / expected_count;
    var weight_fraction = to_fraction(index_in_emitter * GOLDEN_RATIO_BITS + compute_hash(sum_index ^ frame.seed));
    if expected_count > f32(MAX_TIME_ORDERED_SPAWNS) {
        interval_fraction = weight_fraction;
        weight_fraction = (f32(index_in_emitter) + to_fraction(compute_hash(seed + 3u))) / f32(get_spawn_count(emitter));
    }
    let age = mix(emitter.ages.x, emitter.ages.y, invert_rate_integral(saturate(interval_fraction), emitter.rate_change));
    let cell_index = find_cell(emitter, min(u32(weight_fraction * f32(weight)), weight - 1u));
    let point = sample_cell(emitter, sprite, cell_index, seed);

    let rates = emitter.value_rates;
    let changes = vec4f(rates[0], rates[1], rates[2], rates[3]) * (emitter.value_age - age);
    let instance = rewind_instance(sprite.instance, emitter.motion, age);
    let position = local_to_world(instance, point.local);
    return SpawnParameters(
        point.control.ramp_id,
        encode_anchor(frame.anchor),
        position,
        orient_vector(instance, compute_local_direction(sprite, point.local, point.control.angle + changes.y)),
        saturate(point.control.speed + changes.x) * max(emitter.speed_scale + changes.w, 0.0),
        point.control.lifetime_fraction * (sprite.lifetime + changes.z),
        compute_point_velocity(instance, emitter.motion, position),
        age,
    );
}

// A queued dead particle holds its time of death in its spawn time field, and its child's ramp id.
fn get_child_spawn(dead_particle: Particle) -> SpawnParameters {
    let velocity = get_velocity(dead_particle);
    let direction = get_heading(dead_particle, vec2f(0.0, -1.0));
    let age = get_age(dead_particle, state.clock - frame.tick_count) + frame.dt;
    // Positions wrap, so a child that a camera jump has left behind gets no ramp, and dies at once.
    let anchor_displacement = get_anchor_offset(spawn_queue.anchor, state.anchor);
    let position = get_position(dead_particle, encode_anchor(spawn_queue.anchor)) - anchor_displacement;
    let ramp_id = select(0u, get_ramp_id(dead_particle), all(abs(position) < vec2f(MAX_ANCHOR_DISTANCE)));
    return SpawnParameters(ramp_id, dead_particle.xy, vec2f(0.0), direction, 1.0, 1.0, velocity, age);
}

fn spawn_particle(accepted_index: u32) -> Particle {
    var index = accepted_index;
    // A full pool accepts the same fraction of every producer's spawns, by stratified sampling.
    if state.accepted_spawn_count < state.requested_spawn_count {
        let stride = f32(state.requested_spawn_count) / f32(state.accepted_spawn_count);
        let sampled_index = (f32(index) + to_fraction(compute_hash(index ^ ~frame.seed))) * stride;
        index = min(u32(min(sampled_index, 4.29e9)), state.requested_spawn_count - 1u);
    }
    if frame.migration_source != 0u {
        return spawn_queue.particles[index];
    }
    let seed = compute_pair_hash(frame.seed, accepted_index);
    var spawn: SpawnParameters;
    if index < state.queued_spawn_count {
        let queue_index = scale_queue_index(index, state.queued_spawn_count, arrayLength(&spawn_queue.particles));
        spawn = get_child_spawn(spawn_queue.particles[queue_index]);
    } else {
        spawn = sample_emitter_spawn(index - state.queued_spawn_count, seed);
    }
    return initialize_particle(spawn, seed);
}

fn compact_page_list(first_group: u32, group_count: u32, thread_index: u32) {
    let first_list_index = sum_earlier_counters(COUNTER_PAGES, first_group, group_count, thread_index);
    let group_index = first_group + thread_index;
    if group_index < group_count {
        // All the loads come first, so that their latencies overlap.
        var entries: array<u32, PAGES_PER_GROUP>;
        for (var index = 0u; index < PAGES_PER_GROUP; index++) {
            entries[index] = page_table[get_table_index(SECTION_STEPPED, group_index * PAGES_PER_GROUP + index)];
        }
        for (var index = 0u; index < PAGES_PER_GROUP; index++) {
            if get_particle_count(entries[index]) > 0u {
                page_table[get_table_index(SECTION_LISTED, first_list_index + index)] = entries[index];
            }
        }
    }
}

// `new_index` counts this frame's new pages in the chunk.
fn fill_page(new_index: u32, thread_index: u32) {
    let chunk_state = &state.chunks[chunk.slot];
    let free_page_count = (*chunk_state).previous_free_page_count;
    var page_index = (*chunk_state).previous_high_water_mark + new_index - free_page_count;
    if new_index < free_page_count {
        page_index = page_table[get_table_index(SECTION_FREE, free_page_count - 1u - new_index)];
    }
    let particle_count = min((*chunk_state).spawn_count - new_index * PAGE_SIZE, PAGE_SIZE);
    if thread_index < particle_count {
        let accepted_index = (*chunk_state).first_spawn_index + new_index * PAGE_SIZE + thread_index;
        particles[page_index * PAGE_SIZE + thread_index] = spawn_particle(accepted_index);
    }
    if thread_index == 0u {
        let entry = page_index | (particle_count << ENTRY_COUNT_SHIFT) | select(0u, ENTRY_IS_NEW, frame.migration_source == 0u);
        let list_index = (*chunk_state).previous_high_water_mark - free_page_count + new_index;
        page_table[get_table_index(SECTION_LISTED, list_index)] = entry;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn spawn_particles(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let workgroup_index = dispatch.workgroup_id.x;
    let workgroup_count = dispatch.workgroup_count.x;
    let group_count = broadcast_value(thread_index, state.chunks[chunk.slot].previous_group_count);
    // The last workgroups compact first, because they have the least to spawn.
    let start_group = (workgroup_count - 1u - workgroup_index) * WORKGROUP_SIZE;
    for (var first_group = start_group; first_group < group_count; first_group += workgroup_count * WORKGROUP_SIZE) {
        compact_page_list(first_group, group_count, thread_index);
    }
    let new_page_count = divide_ceil(state.chunks[chunk.slot].spawn_count, PAGE_SIZE);
    for (var new_index = workgroup_index; new_index < new_page_count; new_index += workgroup_count) {
        fill_page(new_index, thread_index);
    }
}
