// Reads and writes every particle unchanged: the lower bound of a step's cost, for benchmarks.

import constants::{PAGE_SIZE, WORKGROUP_SIZE};
import super::pool::{
    Dispatch, SECTION_STEPPED, chunk, get_page_index, get_particle_count, get_table_index, page_table, particles,
};
import super::state::state;

@compute @workgroup_size(WORKGROUP_SIZE)
fn rewrite_particles(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let page_count = state.chunks[chunk.slot].listed_page_count;
    for (var list_index = 2u * dispatch.workgroup_id.x; list_index < page_count; list_index += 2u * dispatch.workgroup_count.x) {
        let first_entry = page_table[get_table_index(SECTION_STEPPED, list_index)];
        let second_entry = page_table[get_table_index(SECTION_STEPPED, list_index + 1u)];
        let first_index = get_page_index(first_entry) * PAGE_SIZE + thread_index;
        let second_index = get_page_index(second_entry) * PAGE_SIZE + thread_index;
        // The compiler cannot know that the uniform is zero, so it keeps the stores.
        let values = array(particles[first_index] + chunk.zero, particles[second_index] + chunk.zero);
        if thread_index < get_particle_count(first_entry) {
            particles[first_index] = values[0];
        }
        if thread_index < get_particle_count(second_entry) {
            particles[second_index] = values[1];
        }
    }
}
