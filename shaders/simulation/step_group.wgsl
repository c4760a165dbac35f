// Steps and compacts one group of pages, with one read and one write of each particle.
//
// A kernel calls `begin_group`, then `load_slot`, `step_slot` and `compact_page` for each page, then `end_group`, with
// a workgroup barrier after the first and on both sides of the last.

import constants::{
    COUNTER_CHILDREN, COUNTER_LIVE, LIFETIME_MASK, MAX_ANCHOR_DISTANCE, PAGES_PER_GROUP, PAGE_SIZE, RAMP_CHILD_ON_DEATH,
    RAMP_CHILD_ON_IMPACT, RAMP_IS_CYCLIC,
};
import package::common::hash::to_four_fractions;
import package::common::math::divide_ceil;
import super::motion::integrate_motion;
import super::particle::{
    EXTENDED_FEATURES, Particle, compute_state_hash, encode_anchor, get_age, get_anchor_offset, get_heading,
    get_lifetime, get_position, get_ramp_id, get_velocity, is_dead, move_particle, with_age,
};
import super::pool::{
    COUNTER_PAGES, ENTRY_COUNT_SHIFT, ENTRY_IS_NEW, SECTION_FREE, SECTION_STEPPED, chunk, get_counter_index,
    get_page_index, get_particle_count, get_table_index, page_table, particles,
};
import super::ramp::{get_child_count, ramps};
import super::state::{frame, state};

const MASK_WORDS_PER_PAGE: u32 = PAGE_SIZE / 32u;

// Indices into `group_counters`.
const PREVIOUSLY_DEAD: u32 = 0u;
const NEWLY_DEAD: u32 = 1u;
const CHILDREN: u32 = 2u;
const HAS_CYCLIC: u32 = 3u;
const EVICTED: u32 = 4u;
const GROUP_COUNTER_COUNT: u32 = 5u;

var<workgroup> group_entries: array<u32, PAGES_PER_GROUP>;
// A bit for each particle that is removed from the pool, and their count in each page.
var<workgroup> removed_masks: array<atomic<u32>, PAGES_PER_GROUP * MASK_WORDS_PER_PAGE>;
var<workgroup> removed_counts: array<atomic<u32>, PAGES_PER_GROUP>;
var<workgroup> group_counters: array<atomic<u32>, GROUP_COUNTER_COUNT>;

// The values that a kernel loads from `state` once.
struct StepContext {
    clock: u32,
    // The encoded anchors.
    origin: vec2u,
    previous_origin: vec2u,
    anchor_displacement: vec2f,
    // In seconds before the frame's end. New particles are integrated up to this time.
    end_age: f32,
}

// One thread's particle of a page.
struct Slot {
    particle: Particle,
    is_occupied: bool,
}

// Totals over the pages stepped so far.
struct GroupProgress {
    read_count: u32,
    retained_count: u32,
}

fn load_step_context() -> StepContext {
    let anchor = state.anchor;
    let previous_anchor = state.previous_anchor;
    let displacement = get_anchor_offset(previous_anchor, anchor);
    return StepContext(state.clock, encode_anchor(anchor), encode_anchor(previous_anchor), displacement, 0.0);
}

// Returns the age at the frame's end, which is at `clock`.
fn get_final_age(particle: Particle, clock: u32, is_new: bool) -> f32 {
    return get_age(particle, clock - select(frame.tick_count, 0u, is_new)) + select(frame.dt, 0.0, is_new);
}

fn may_spawn_children(ramp_id: u32) -> bool {
    return EXTENDED_FEATURES && frame.is_paused == 0u
        && (ramps[ramp_id].flags & (RAMP_CHILD_ON_DEATH | RAMP_CHILD_ON_IMPACT)) != 0u;
}

fn retain_dead_particle(particle: Particle) -> Slot {
    atomicAdd(&group_counters[NEWLY_DEAD], 1u);
    atomicAdd(&group_counters[CHILDREN], get_child_count(particle));
    return Slot(particle, true);
}

fn step_particle(particle: Particle, physics: vec4f, is_new: bool, context: StepContext) -> Slot {
    let ramp_id = get_ramp_id(particle);
    if is_dead(particle) {
        if !is_new {
            atomicAdd(&group_counters[PREVIOUSLY_DEAD], 1u);
        } else if may_spawn_children(ramp_id) {
            // It died while it was catching up.
            return retain_dead_particle(particle);
        }
        return Slot(particle, false);
    }
    let age = get_final_age(particle, context.clock, is_new) - context.end_age;
    let seconds = select(frame.dt, clamp(age, 0.0, frame.catch_up_seconds), is_new);
    let excess_age = age - get_lifetime(particle, physics.w);
    let has_children = may_spawn_children(ramp_id);
    if has_children && (ramps[ramp_id].flags & RAMP_IS_CYCLIC) != 0u {
        atomicStore(&group_counters[HAS_CYCLIC], 1u);
    }
    if excess_age >= 0.0 && !has_children {
        return Slot(particle, false);
    }
    let start = get_position(particle, select(context.previous_origin, context.origin, is_new))
        - select(context.anchor_displacement, vec2f(0.0), is_new);
    if frame.tick_count == 0u && !is_new {
        return Slot(particle, all(abs(start) < vec2f(MAX_ANCHOR_DISTANCE)));
    }
    let live_seconds = clamp(seconds - excess_age, 0.0, seconds);
    let start_age = context.end_age + seconds;
    let body = integrate_motion(start, get_velocity(particle), ramp_id, physics, start_age, live_seconds, context.clock);
    if !all(abs(start + body.displacement) < vec2f(MAX_ANCHOR_DISTANCE)) {
        return Slot(particle, false);
    }
    let dither = to_four_fractions(compute_state_hash(particle, context.clock));
    let heading = get_heading(particle, vec2f(1.0, 0.0));
    var result = move_particle(particle, ramps[ramp_id].flags, body.displacement, body.velocity, heading, dither);
    if EXTENDED_FEATURES && (body.is_killed || excess_age >= 0.0) {
        if !has_children || !(body.is_killed || (ramps[ramp_id].flags & RAMP_CHILD_ON_DEATH) != 0u) {
            return Slot(particle, false);
        }
        result = with_age(result, context.clock, start_age - body.elapsed_seconds);
        result.w &= ~LIFETIME_MASK;
        return retain_dead_particle(result);
    }
    return Slot(result, true);
}

fn count_removed_before(entry_index: u32, thread_index: u32) -> u32 {
    let first_word = entry_index * MASK_WORDS_PER_PAGE;
    let thread_word = thread_index / 32u;
    var count = countOneBits(atomicLoad(&removed_masks[first_word + thread_word]) & ((1u << (thread_index % 32u)) - 1u));
    for (var word = 0u; word < thread_word; word++) {
        count += countOneBits(atomicLoad(&removed_masks[first_word + word]));
    }
    return count;
}

// Loads the group's entries from `section` of the page table, and clears the counters.
fn begin_group(section: u32, group_index: u32, thread_index: u32) {
    if thread_index < PAGES_PER_GROUP {
        let list_index = group_index * PAGES_PER_GROUP + thread_index;
        var entry = 0u;
        if list_index < state.chunks[chunk.slot].listed_page_count {
            entry = page_table[get_table_index(section, list_index)];
        }
        group_entries[thread_index] = entry;
    }
    if thread_index < PAGES_PER_GROUP * MASK_WORDS_PER_PAGE {
        atomicStore(&removed_masks[thread_index], 0u);
        atomicStore(&removed_counts[thread_index / MASK_WORDS_PER_PAGE], 0u);
        atomicStore(&group_counters[min(thread_index, GROUP_COUNTER_COUNT - 1u)], 0u);
    }
}

fn load_slot(entry: u32, thread_index: u32) -> Slot {
    if thread_index < get_particle_count(entry) {
        return Slot(particles[get_page_index(entry) * PAGE_SIZE + thread_index], true);
    }
    return Slot();
}

// Steps this thread's slot of the page `entry`, which is `group_entries[entry_index]`. `physics` is its ramp's.
fn step_slot(entry_index: u32, entry: u32, thread_index: u32, slot: Slot, physics: vec4f, context: StepContext) -> Slot {
    var result = slot;
    if slot.is_occupied {
        result = step_particle(slot.particle, physics, (entry & ENTRY_IS_NEW) != 0u, context);
        if !result.is_occupied {
            remove_slot(entry_index, thread_index);
        }
    }
    return result;
}

fn remove_slot(entry_index: u32, thread_index: u32) {
    atomicOr(&removed_masks[entry_index * MASK_WORDS_PER_PAGE + thread_index / 32u], 1u << (thread_index % 32u));
    atomicAdd(&removed_counts[entry_index], 1u);
}

// Stores this thread's `result` after the group's earlier survivors.
fn compact_page(entry_index: u32, entry: u32, thread_index: u32, result: Slot, progress: ptr<function, GroupProgress>) {
    // Survivors only move to lower indices, so after the storage barrier none overwrites an unread particle.
    storageBarrier();
    workgroupBarrier();
    let removed_count = atomicLoad(&removed_counts[entry_index]);
    if result.is_occupied {
        var index = (*progress).retained_count + thread_index;
        if removed_count > 0u {
            index -= count_removed_before(entry_index, thread_index);
        }
        particles[get_page_index(group_entries[index / PAGE_SIZE]) * PAGE_SIZE + index % PAGE_SIZE] = result.particle;
    }
    (*progress).read_count += get_particle_count(entry);
    (*progress).retained_count += get_particle_count(entry) - removed_count;
}

// Stores the group's entries and counters, and frees its empty pages.
fn end_group(group_index: u32, thread_index: u32, progress: GroupProgress) {
    let retained_count = progress.retained_count;
    if thread_index < PAGES_PER_GROUP {
        let page_index = get_page_index(group_entries[thread_index]);
        let particle_count = min(retained_count - min(retained_count, thread_index * PAGE_SIZE), PAGE_SIZE);
        let entry = page_index | (particle_count << ENTRY_COUNT_SHIFT);
        page_table[get_table_index(SECTION_STEPPED, group_index * PAGES_PER_GROUP + thread_index)] = entry;
        if particle_count == 0u && get_particle_count(group_entries[thread_index]) != 0u {
            page_table[get_table_index(SECTION_FREE, atomicAdd(&state.chunks[chunk.slot].free_page_count, 1u))] = page_index;
        }
    }
    if thread_index == 0u {
        let live_count = retained_count - atomicLoad(&group_counters[NEWLY_DEAD]);
        page_table[get_counter_index(COUNTER_PAGES, group_index)] = divide_ceil(retained_count, PAGE_SIZE);
        page_table[get_counter_index(COUNTER_LIVE, group_index)] = live_count;
        page_table[get_counter_index(COUNTER_CHILDREN, group_index)] = atomicLoad(&group_counters[CHILDREN]);
        atomicAdd(&state.chunks[chunk.slot].live_count, live_count);
        atomicAdd(&state.live_count, live_count);
        atomicAdd(&state.death_count, progress.read_count - atomicLoad(&group_counters[PREVIOUSLY_DEAD]) - live_count);
        if EXTENDED_FEATURES && atomicLoad(&group_counters[HAS_CYCLIC]) != 0u {
            atomicStore(&state.last_cyclic_frame, frame.frame_number);
        }
    }
}
