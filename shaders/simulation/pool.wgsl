// The pool. Particles are stored in pages, and each chunk (one buffer) lists its pages in spawn order.
// A workgroup steps a group of listed pages, and compacts the survivors into the first of them.

import constants::{PAGES_PER_GROUP, PAGE_SIZE, PAGE_TABLE_SECTION_COUNT, WORKGROUP_SIZE};
import package::common::math::add_saturating;
import package::common::scan::compute_prefix_sum;
import super::particle::Particle;

// Each thread of a workgroup handles one particle of a page.
const_assert PAGE_SIZE == WORKGROUP_SIZE;

// A list entry holds a page's index, and its particle count from this bit up.
const ENTRY_COUNT_SHIFT: u32 = 20u;
// The page's particles were spawned in this frame.
const ENTRY_IS_NEW: u32 = 1u << 31u;

// The sections of `page_table`, each with one word per page.
// The entries to step.
const SECTION_LISTED: u32 = 0u;
// The entries after the step, with gaps.
const SECTION_STEPPED: u32 = 1u;
const SECTION_FREE: u32 = 2u;
// For each `COUNTER_` constant, one word per group.
const SECTION_COUNTERS: u32 = 3u;
const_assert SECTION_COUNTERS + 1u == PAGE_TABLE_SECTION_COUNT;

// The other counters are in `constants`, because they also select what a gather copies.
const COUNTER_PAGES: u32 = 0u;
// The index at which a gather writes the group's particles.
const COUNTER_OUTPUT_INDEX: u32 = 4u;

struct ChunkUniforms {
    // See `common/uniform.wgsl`.
    unused: vec4u,
    // The index into `state.chunks`.
    slot: u32,
    page_count: u32,
    first_slot: u32,
    zero: u32,
}

// The built-in inputs of a kernel that loops over its work. The CPU only estimates the workgroup count.
// The thread index is not among them, because browsers would then treat every member as non-uniform.
struct Dispatch {
    @builtin(workgroup_id) workgroup_id: vec3u,
    @builtin(num_workgroups) workgroup_count: vec3u,
}

@group(3) @binding(0) var<uniform> chunk: ChunkUniforms;
@group(3) @binding(1) var<storage, read_write> page_table: array<u32>;
@group(3) @binding(2) var<storage, read_write> particles: array<Particle>;

fn get_table_index(section: u32, index: u32) -> u32 {
    return section * chunk.page_count + index;
}

fn get_counter_index(counter: u32, group_index: u32) -> u32 {
    return get_table_index(SECTION_COUNTERS, counter * (chunk.page_count / PAGES_PER_GROUP) + group_index);
}

fn get_page_index(entry: u32) -> u32 {
    return entry & ((1u << ENTRY_COUNT_SHIFT) - 1u);
}

fn get_particle_count(entry: u32) -> u32 {
    return (entry >> ENTRY_COUNT_SHIFT) & (2u * PAGE_SIZE - 1u);
}

// Returns the sum of `counter` over the groups before `first_group + thread_index`. Each workgroup sums the earlier
// groups itself, which is cheaper than another dispatch.
fn sum_earlier_counters(counter: u32, first_group: u32, group_count: u32, thread_index: u32) -> u32 {
    var partial_sum = 0u;
    // Eight loads per iteration, so that their latencies overlap. FXC requires loop bounds that all threads share.
    for (var start = 0u; start < first_group; start += 8u * WORKGROUP_SIZE) {
        for (var offset = 0u; offset < 8u * WORKGROUP_SIZE; offset += WORKGROUP_SIZE) {
            let group_index = start + offset + thread_index;
            let count = page_table[get_counter_index(counter, min(group_index, first_group))];
            partial_sum = add_saturating(partial_sum, select(0u, count, group_index < first_group));
        }
    }
    var group_value = 0u;
    if first_group + thread_index < group_count {
        group_value = page_table[get_counter_index(counter, first_group + thread_index)];
    }
    let base = compute_prefix_sum(thread_index, partial_sum).total;
    return add_saturating(base, compute_prefix_sum(thread_index, group_value).exclusive);
}
