// Steps the pool without drawing it.
//
// New particles that are older than one dispatch can integrate first catch up, in dispatches that step only them, in
// place, through the earlier parts of their age.

import constants::{PAGES_PER_GROUP, PAGE_SIZE, WORKGROUP_SIZE};
import package::common::scan::broadcast_value;
import super::particle::{Particle, get_ramp_id};
import super::pool::{Dispatch, ENTRY_IS_NEW, SECTION_LISTED, chunk, get_page_index, particles};
import super::ramp::ramps;
import super::state::{frame, state};
import super::step_group::{
    GroupProgress, begin_group, compact_page, end_group, group_entries, load_slot, load_step_context, step_slot,
};

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_particles(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let group_count = broadcast_value(thread_index, state.chunks[chunk.slot].group_count);
    if dispatch.workgroup_id.x >= group_count {
        return;
    }
    let is_catching_up = state.catch_up_index > 0u;
    var context = load_step_context();
    context.end_age = f32(state.catch_up_index) * frame.catch_up_seconds;
    for (var group_index = dispatch.workgroup_id.x; group_index < group_count; group_index += dispatch.workgroup_count.x) {
        begin_group(SECTION_LISTED, group_index, thread_index);
        workgroupBarrier();
        var progress = GroupProgress();
        for (var entry_index = 0u; entry_index < PAGES_PER_GROUP; entry_index++) {
            let entry = group_entries[entry_index];
            let slot = load_slot(select(entry, 0u, is_catching_up && (entry & ENTRY_IS_NEW) == 0u), thread_index);
            var result = step_slot(entry_index, entry, thread_index, slot, ramps[get_ramp_id(slot.particle)].physics, context);
            if is_catching_up && slot.is_occupied {
                // A particle of zeros is dead, and has no children.
                particles[get_page_index(entry) * PAGE_SIZE + thread_index] = select(Particle(), result.particle, result.is_occupied);
                result.is_occupied = false;
            }
            compact_page(entry_index, entry, thread_index, result, &progress);
        }
        workgroupBarrier();
        if !is_catching_up {
            end_group(group_index, thread_index, progress);
        }
        workgroupBarrier();
    }
}
