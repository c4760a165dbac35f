// Copies particles out of a chunk, in order: every live one, the children to spawn, or those of selected ramps.

import constants::{
    COUNTER_CHILDREN, COUNTER_LIVE, COUNTER_SELECTED, PAGES_PER_GROUP, PAGE_SIZE, RAMP_COUNT, WORKGROUP_SIZE,
};
import package::common::math::add_saturating;
import package::common::scan::{broadcast_value, compute_prefix_sum};
import super::particle::{Particle, ParticleQueue, get_ramp_id, is_dead, scale_queue_index, with_ramp_id};
import super::pool::{
    COUNTER_OUTPUT_INDEX, Dispatch, SECTION_STEPPED, chunk, get_counter_index, get_page_index, get_particle_count,
    get_table_index, page_table, particles, sum_earlier_counters,
};
import super::ramp::{get_child_count, ramps};
import super::state::state;

// The counter in which the previous kernel counted the particles to copy.
override FILTER: u32;

// A bit for each ramp id that `COUNTER_SELECTED` counted.
@group(0) @binding(0) var<storage, read> selected_ramps: array<u32, RAMP_COUNT / 32u>;
@group(1) @binding(0) var<storage, read_write> output: ParticleQueue;

// Live particles are gathered one chunk at a time, because they may not all fit one buffer.
fn count_earlier_chunks() -> u32 {
    var count = 0u;
    for (var slot = chunk.first_slot; slot < chunk.slot && FILTER != COUNTER_LIVE; slot++) {
        count = add_saturating(count, state.chunks[slot].gathered_count);
    }
    return count;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn compute_output_indices(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let group_count = broadcast_value(thread_index, state.chunks[chunk.slot].group_count);
    let base = count_earlier_chunks();
    let stride = dispatch.workgroup_count.x * WORKGROUP_SIZE;
    for (var first_group = dispatch.workgroup_id.x * WORKGROUP_SIZE; first_group < max(group_count, 1u); first_group += stride) {
        var count = sum_earlier_counters(FILTER, first_group, group_count, thread_index);
        let group_index = first_group + thread_index;
        if group_index < group_count {
            page_table[get_counter_index(COUNTER_OUTPUT_INDEX, group_index)] = add_saturating(base, count);
            count = add_saturating(count, page_table[get_counter_index(FILTER, group_index)]);
        }
        if group_index + 1u == max(group_count, 1u) {
            state.chunks[chunk.slot].gathered_count = count;
            output.vertex_count = 4u;
            output.requested_count = add_saturating(base, count);
            output.particle_count = min(output.requested_count, arrayLength(&output.particles));
            output.anchor = state.anchor;
            output.clock = state.clock;
        }
    }
}

fn is_ramp_selected(ramp_id: u32) -> bool {
    return ((selected_ramps[ramp_id / 32u] >> (ramp_id % 32u)) & 1u) != 0u;
}

fn get_copy_count(particle: Particle) -> u32 {
    if is_dead(particle) {
        return select(0u, get_child_count(particle), FILTER == COUNTER_CHILDREN);
    }
    return u32(FILTER == COUNTER_LIVE || (FILTER == COUNTER_SELECTED && is_ramp_selected(get_ramp_id(particle))));
}

// Each thread copies consecutive particles, so that one prefix sum orders the whole group.
fn gather_group(group_index: u32, thread_index: u32) {
    let index_in_group = thread_index * PAGES_PER_GROUP;
    let entry = page_table[get_table_index(SECTION_STEPPED, group_index * PAGES_PER_GROUP + index_in_group / PAGE_SIZE)];
    let start = get_page_index(entry) * PAGE_SIZE + index_in_group % PAGE_SIZE;
    let end = min(start + PAGES_PER_GROUP, get_page_index(entry) * PAGE_SIZE + get_particle_count(entry));
    var copy_count = 0u;
    for (var index = start; index < end; index++) {
        copy_count += get_copy_count(particles[index]);
    }
    let group_output_index = page_table[get_counter_index(COUNTER_OUTPUT_INDEX, group_index)];
    var copy_index = add_saturating(group_output_index, compute_prefix_sum(thread_index, copy_count).exclusive);
    for (var index = start; index < end && copy_count > 0u; index++) {
        var particle = particles[index];
        let first_index = scale_queue_index(copy_index, output.requested_count, output.particle_count);
        copy_index = add_saturating(copy_index, get_copy_count(particle));
        let end_index = scale_queue_index(copy_index, output.requested_count, output.particle_count);
        if FILTER == COUNTER_CHILDREN {
            particle = with_ramp_id(particle, ramps[get_ramp_id(particle)].child_ramp_id);
        }
        for (var output_index = first_index; output_index < end_index; output_index++) {
            output.particles[output_index] = particle;
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn gather_particles(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let group_count = broadcast_value(thread_index, state.chunks[chunk.slot].group_count);
    for (var group_index = dispatch.workgroup_id.x; group_index < group_count; group_index += dispatch.workgroup_count.x) {
        if broadcast_value(thread_index, page_table[get_counter_index(FILTER, group_index)]) > 0u {
            gather_group(group_index, thread_index);
        }
    }
}
