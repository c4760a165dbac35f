// Makes room in a full pool before a frame spawns. It removes the particles that the step would remove, and evicts a
// uniform sample of the others.

import constants::{PAGES_PER_GROUP, PAGE_SIZE, WORKGROUP_SIZE};
import package::common::scan::broadcast_value;
import super::particle::{Particle, get_lifetime, get_ramp_id, is_dead};
import super::pool::{Dispatch, SECTION_STEPPED, chunk};
import super::ramp::ramps;
import super::state::{frame, state};
import super::step_group::{
    EVICTED, GroupProgress, PREVIOUSLY_DEAD, begin_group, compact_page, end_group, get_final_age, group_counters,
    group_entries, load_slot, may_spawn_children, remove_slot,
};

// The fractional part of the square root of 2. The golden ratio would correlate with the order of spawn positions.
const EVICTION_STRIDE: u32 = 0x6a09e667u;

// `list_position` is the particle's index in the chunk's listed pages.
fn is_retained(particle: Particle, list_position: u32) -> bool {
    if is_dead(particle) {
        atomicAdd(&group_counters[PREVIOUSLY_DEAD], 1u);
        return false;
    }
    let ramp_id = get_ramp_id(particle);
    if get_final_age(particle, state.clock, false) >= get_lifetime(particle, ramps[ramp_id].physics.w) {
        // Its children take its room in the next frame.
        return may_spawn_children(ramp_id);
    }
    let is_evicted = list_position * EVICTION_STRIDE + frame.seed < state.eviction_threshold;
    if is_evicted {
        atomicAdd(&group_counters[EVICTED], 1u);
    }
    return !is_evicted;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn sweep_particles(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let group_count = broadcast_value(thread_index, state.is_sweeping * state.chunks[chunk.slot].group_count);
    for (var group_index = dispatch.workgroup_id.x; group_index < group_count; group_index += dispatch.workgroup_count.x) {
        begin_group(SECTION_STEPPED, group_index, thread_index);
        workgroupBarrier();
        var progress = GroupProgress();
        for (var entry_index = 0u; entry_index < PAGES_PER_GROUP; entry_index++) {
            let entry = group_entries[entry_index];
            var slot = load_slot(entry, thread_index);
            if slot.is_occupied {
                let list_index = group_index * PAGES_PER_GROUP + entry_index;
                slot.is_occupied = is_retained(slot.particle, list_index * PAGE_SIZE + thread_index);
                if !slot.is_occupied {
                    remove_slot(entry_index, thread_index);
                }
            }
            compact_page(entry_index, entry, thread_index, slot, &progress);
        }
        workgroupBarrier();
        end_group(group_index, thread_index, progress);
        if thread_index == 0u {
            atomicAdd(&state.eviction_count, atomicLoad(&group_counters[EVICTED]));
        }
        workgroupBarrier();
    }
}
