// One workgroup begins the frame, counts its spawns and allocates their pages.
//
// If the pool may be full, it runs before each of two sweeps too. The first sweep removes expired particles. The second
// evicts live ones, so that old and new particles get the same fraction of their demand.

import constants::{PAGES_PER_GROUP, PAGE_SIZE, WORKGROUP_SIZE};
import package::common::hash::{compute_hash, to_fraction};
import package::common::math::{add_saturating, divide_ceil};
import package::common::scan::{broadcast_value, compute_prefix_sum};
import super::emission::{
    emitters, get_block_count, get_block_sum_index, get_emitter_sum_index, get_spawn_count, prefix_sums, spawn_queue,
};
import super::state::{frame, state};

// Nothing is evicted while this fraction of a frame's fair spawn count fits, so a steady overload only thins spawns.
const MIN_FAIR_FRACTION: f32 = 0.9;
// The fraction of the capacity that an overloaded pool may hold back, and the fraction of that which a frame releases.
const RESERVE_FRACTION: f32 = 0.05;
const RESERVE_RELEASE: f32 = 0.1;
// In an overloaded pool where a smaller fraction dies in each frame, the first sweep would gain too little.
const MIN_SWEPT_TURNOVER: f32 = 0.02;

// Replaces `count` words of `prefix_sums` with their exclusive prefix sums, and returns their total.
fn scan_range(thread_index: u32, first_index: u32, count: u32) -> u32 {
    let count_per_thread = divide_ceil(count, WORKGROUP_SIZE);
    let start = first_index + min(thread_index * count_per_thread, count);
    let end = first_index + min((thread_index + 1u) * count_per_thread, count);
    var thread_sum = 0u;
    for (var index = start; index < end; index++) {
        thread_sum = add_saturating(thread_sum, prefix_sums[index]);
    }
    let sum = compute_prefix_sum(thread_index, thread_sum);
    var running_sum = sum.exclusive;
    for (var index = start; index < end; index++) {
        let value = prefix_sums[index];
        prefix_sums[index] = running_sum;
        running_sum = add_saturating(running_sum, value);
    }
    return sum.total;
}

fn add_u64(total: vec2u, addend: u32) -> vec2u {
    return vec2u(total.x + addend, total.y + u32(addend > ~total.x));
}

fn clear_chunk(slot: u32) {
    atomicStore(&state.chunks[slot].live_count, 0u);
    atomicStore(&state.chunks[slot].free_page_count, 0u);
    state.chunks[slot].high_water_mark = 0u;
    state.chunks[slot].group_count = 0u;
}

// Adds the deaths of the last step or sweep to the totals, and returns its number of evictions.
fn collect_deaths() -> u32 {
    let eviction_count = atomicExchange(&state.eviction_count, 0u);
    let death_count = atomicExchange(&state.death_count, 0u) - eviction_count;
    let survivor_count = f32(atomicLoad(&state.live_count) + eviction_count);
    state.total_died = add_u64(state.total_died, death_count);
    state.natural_death_count += death_count;
    // The dropped particles are assumed to die at the same rate as the live ones.
    state.unmet_demand *= survivor_count / max(survivor_count + f32(death_count), 1.0);
    return eviction_count;
}

fn begin_frame() {
    state.non_finite_texel_count = atomicExchange(&state.pending_non_finite_texel_count, 0u);
    state.frame_number = frame.frame_number;
    if state.epoch != frame.epoch {
        state.epoch = frame.epoch;
        state.total_died = add_u64(state.total_died, atomicExchange(&state.live_count, 0u));
        state.unmet_demand = 0.0;
        state.clock = frame.initial_clock;
        spawn_queue.requested_count = 0u;
    }
    state.clock += frame.tick_count;
    state.previous_anchor = state.anchor;
    if frame.migration_source == 0u {
        state.anchor = frame.anchor;
    } else {
        clear_chunk(frame.migration_source - 1u);
    }
    for (var slot = frame.first_chunk_slot; slot < frame.first_chunk_slot + frame.chunk_count; slot++) {
        if state.chunks[slot].generation != frame.generation {
            state.chunks[slot].generation = frame.generation;
            clear_chunk(slot);
        }
    }
}

// Returns the number of particles to spawn from the queue. A paused frame leaves them queued.
fn drain_spawn_queue() -> u32 {
    if frame.is_paused != 0u && frame.migration_source == 0u {
        return 0u;
    }
    let count = spawn_queue.requested_count;
    spawn_queue.requested_count = 0u;
    return count;
}

struct Occupancy {
    live_count: u32,
    // How many more particles the capacity and the free pages allow.
    room: u32,
}

fn get_occupancy() -> Occupancy {
    var live_count = 0u;
    var free_slot_count = 0u;
    for (var slot = frame.first_chunk_slot; slot < frame.first_chunk_slot + frame.chunk_count; slot++) {
        let chunk_state = &state.chunks[slot];
        live_count += atomicLoad(&(*chunk_state).live_count);
        let free_page_count = atomicLoad(&(*chunk_state).free_page_count);
        free_slot_count += (frame.pages_per_chunk - (*chunk_state).high_water_mark + free_page_count) * PAGE_SIZE;
    }
    return Occupancy(live_count, min(frame.capacity - min(live_count, frame.capacity), free_slot_count));
}

// A step or a sweep counts the live particles again.
fn reset_live_counts() {
    atomicStore(&state.live_count, 0u);
    for (var slot = frame.first_chunk_slot; slot < frame.first_chunk_slot + frame.chunk_count; slot++) {
        atomicStore(&state.chunks[slot].live_count, 0u);
    }
}

// Returns the spawn count that gives this frame's requests the same fraction as all the earlier ones.
fn compute_fair_count(occupancy: Occupancy, earlier_demand: f32) -> f32 {
    let requested_count = f32(state.requested_spawn_count);
    let fraction = saturate(f32(occupancy.live_count + occupancy.room) / max(earlier_demand + requested_count, 1.0));
    return floor(requested_count * fraction + to_fraction(compute_hash(frame.seed)));
}

// Decides whether the next sweep runs, and what it evicts. `turnover` is the fraction that died in the previous frame.
fn plan_sweep(occupancy: Occupancy, turnover: f32) {
    let live_count = f32(occupancy.live_count);
    let room = f32(occupancy.room);
    let earlier_demand = live_count + state.unmet_demand;
    var is_sweeping = occupancy.room < state.requested_spawn_count;
    state.eviction_threshold = 0u;
    if state.sweep_index == 0u {
        let stays_overloaded = state.unmet_demand >= 1.0 && earlier_demand * (1.0 - turnover) > f32(frame.capacity);
        is_sweeping &= !stays_overloaded || turnover >= MIN_SWEPT_TURNOVER || state.queued_spawn_count > 0u;
    } else {
        let fair_count = compute_fair_count(occupancy, earlier_demand);
        is_sweeping &= room < MIN_FAIR_FRACTION * fair_count;
        state.eviction_threshold = u32(clamp((fair_count - room) / max(live_count, 1.0), 0.0, 0.999999) * 4294967296.0);
    }
    state.is_sweeping = u32(is_sweeping);
    state.sweep_index++;
    if is_sweeping {
        reset_live_counts();
    }
}

fn allocate_pages(accepted_count: u32) {
    var allocated_count = 0u;
    for (var slot = frame.first_chunk_slot; slot < frame.first_chunk_slot + frame.chunk_count; slot++) {
        let chunk_state = &state.chunks[slot];
        let free_page_count = atomicLoad(&(*chunk_state).free_page_count);
        let high_water_mark = (*chunk_state).high_water_mark;
        let free_slot_count = (frame.pages_per_chunk - high_water_mark + free_page_count) * PAGE_SIZE;
        let spawn_count = min(accepted_count - allocated_count, free_slot_count);
        let page_count = divide_ceil(spawn_count, PAGE_SIZE);
        let reused_page_count = min(page_count, free_page_count);
        (*chunk_state).previous_free_page_count = free_page_count;
        (*chunk_state).previous_high_water_mark = high_water_mark;
        atomicStore(&(*chunk_state).free_page_count, free_page_count - reused_page_count);
        (*chunk_state).high_water_mark = high_water_mark + page_count - reused_page_count;
        (*chunk_state).listed_page_count = high_water_mark - free_page_count + page_count;
        (*chunk_state).previous_group_count = (*chunk_state).group_count;
        (*chunk_state).group_count = divide_ceil((*chunk_state).listed_page_count, PAGES_PER_GROUP);
        (*chunk_state).first_spawn_index = allocated_count;
        (*chunk_state).spawn_count = spawn_count;
        allocated_count += spawn_count;
    }
}

fn accept_spawns(occupancy: Occupancy, eviction_count: u32) {
    var accepted_count = min(state.requested_spawn_count, occupancy.room);
    // An overloaded pool hands out the last of its room gradually, or one frame's spawns would stay denser for good.
    if frame.sweep_count > 0u && state.unmet_demand >= 1.0 {
        let room = f32(occupancy.room);
        let fair_count = compute_fair_count(occupancy, f32(occupancy.live_count + eviction_count) + state.unmet_demand);
        let reserve = min(RESERVE_FRACTION * f32(frame.capacity), (1.0 - RESERVE_RELEASE) * max(room - fair_count, 0.0));
        accepted_count = min(accepted_count, occupancy.room - min(u32(reserve), occupancy.room));
    }
    let refused_count = state.requested_spawn_count - accepted_count;
    reset_live_counts();
    allocate_pages(accepted_count);
    state.accepted_spawn_count = accepted_count;
    state.sweep_index = 0u;
    if frame.migration_source == 0u {
        // A spawn that replaces an evicted particle adds nothing to the total, so each request is counted once.
        let replaced_count = min(eviction_count, accepted_count);
        state.total_spawned = add_u64(state.total_spawned, accepted_count - replaced_count);
        state.total_died = add_u64(state.total_died, eviction_count - replaced_count);
        state.total_dropped = add_u64(add_u64(state.total_dropped, refused_count), eviction_count);
        state.unmet_demand += f32(refused_count) + f32(eviction_count);
    } else {
        state.total_died = add_u64(state.total_died, refused_count);
    }
}

fn count_emitted_spawns(thread_index: u32) -> u32 {
    if frame.cell_count > 0u {
        scan_range(thread_index, get_block_sum_index(0u), get_block_count());
        storageBarrier();
    }
    for (var first_index = 0u; first_index < frame.emitter_count; first_index += WORKGROUP_SIZE) {
        let emitter_index = first_index + thread_index;
        if emitter_index < frame.emitter_count {
            prefix_sums[get_emitter_sum_index(emitter_index)] = get_spawn_count(emitters[emitter_index]);
        }
    }
    storageBarrier();
    return scan_range(thread_index, get_emitter_sum_index(0u), frame.emitter_count);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn allocate_spawns(@builtin(local_invocation_index) thread_index: u32) {
    var own_sweep_index = 0u;
    if thread_index == 0u {
        own_sweep_index = state.sweep_index;
    }
    let sweep_index = broadcast_value(thread_index, own_sweep_index);
    var emitted_count = 0u;
    if sweep_index == 0u && frame.emitter_count > 0u {
        emitted_count = count_emitted_spawns(thread_index);
    }
    if thread_index != 0u {
        return;
    }
    let eviction_count = collect_deaths();
    let turnover = f32(state.natural_death_count) / f32(frame.capacity);
    if sweep_index == 0u {
        state.natural_death_count = 0u;
        begin_frame();
        state.queued_spawn_count = drain_spawn_queue();
        state.requested_spawn_count = add_saturating(state.queued_spawn_count, emitted_count);
    }
    if sweep_index < frame.sweep_count {
        plan_sweep(get_occupancy(), turnover);
    } else {
        accept_spawns(get_occupancy(), eviction_count);
    }
}
