// Adds colours to the accumulation buffer.

import constants::WORKGROUP_SIZE;
import package::common::hash::to_four_fractions;
import super::fixed_point::{FixedPointColor, compute_carries, encode_fixed_point};
import super::view::{get_band_index, view};

// If true, a workgroup first merges its sums in a hash table, to avoid contention when particles share few pixels.
override MERGE: bool = true;

// Workgroup memory limits occupancy, even in a kernel that never accesses it.
override MERGE_SLOT_COUNT: u32 = select(1u, 256u, MERGE);
// Named, because naga 30 panics on an override expression as an array's size.
override MERGE_CARRY_COUNT: u32 = 3u * MERGE_SLOT_COUNT;
const EMPTY_SLOT: u32 = 0xffffffffu;

@group(0) @binding(4) var<storage, read_write> accumulation_buffer: array<atomic<u32>>;

// Each slot's index into the accumulation buffer, and its sum.
var<workgroup> merge_keys: array<atomic<u32>, MERGE_SLOT_COUNT>;
var<workgroup> merge_low: array<atomic<u32>, MERGE_SLOT_COUNT>;
var<workgroup> merge_carries: array<atomic<u32>, MERGE_CARRY_COUNT>;

fn add_to_buffer(word_index: u32, color: FixedPointColor) {
    let carries = compute_carries(atomicAdd(&accumulation_buffer[word_index], color.low), color);
    if carries.r > 0u {
        atomicAdd(&accumulation_buffer[word_index + view.words_per_channel], carries.r);
    }
    if carries.g > 0u {
        atomicAdd(&accumulation_buffer[word_index + 2u * view.words_per_channel], carries.g);
    }
    if carries.b > 0u {
        atomicAdd(&accumulation_buffer[word_index + 3u * view.words_per_channel], carries.b);
    }
}

fn clear_merge_slot(slot: u32) {
    atomicStore(&merge_keys[slot], EMPTY_SLOT);
    atomicStore(&merge_low[slot], 0u);
    atomicStore(&merge_carries[slot], 0u);
    atomicStore(&merge_carries[slot + MERGE_SLOT_COUNT], 0u);
    atomicStore(&merge_carries[slot + 2u * MERGE_SLOT_COUNT], 0u);
}

fn clear_merge_table(thread_index: u32) {
    for (var slot = thread_index; slot < MERGE_SLOT_COUNT; slot += WORKGROUP_SIZE) {
        clear_merge_slot(slot);
    }
}

fn flush_merge_table(thread_index: u32) {
    for (var slot = thread_index; slot < MERGE_SLOT_COUNT; slot += WORKGROUP_SIZE) {
        let word_index = atomicLoad(&merge_keys[slot]);
        if word_index != EMPTY_SLOT {
            let carries = vec3u(
                atomicLoad(&merge_carries[slot]),
                atomicLoad(&merge_carries[slot + MERGE_SLOT_COUNT]),
                atomicLoad(&merge_carries[slot + 2u * MERGE_SLOT_COUNT]),
            );
            add_to_buffer(word_index, FixedPointColor(atomicLoad(&merge_low[slot]), carries));
            clear_merge_slot(slot);
        }
    }
}

// The first key claims a slot, and colliding keys go straight to the buffer. The sum is the same either way.
fn add_to_merge_table(word_index: u32, pixel: vec2i, color: FixedPointColor) {
    let slot = bitcast<u32>(pixel.x + 23 * pixel.y) % MERGE_SLOT_COUNT;
    var key = atomicLoad(&merge_keys[slot]);
    if key == EMPTY_SLOT {
        let claim = atomicCompareExchangeWeak(&merge_keys[slot], EMPTY_SLOT, word_index);
        key = select(claim.old_value, word_index, claim.exchanged);
    }
    if key != word_index {
        add_to_buffer(word_index, color);
        return;
    }
    let carries = compute_carries(atomicAdd(&merge_low[slot], color.low), color);
    if carries.r > 0u {
        atomicAdd(&merge_carries[slot], carries.r);
    }
    if carries.g > 0u {
        atomicAdd(&merge_carries[slot + MERGE_SLOT_COUNT], carries.g);
    }
    if carries.b > 0u {
        atomicAdd(&merge_carries[slot + 2u * MERGE_SLOT_COUNT], carries.b);
    }
}

// `channel_offset` is the index of the first word of the sum's first channel.
fn accumulate_color(channel_offset: u32, pixel: vec2i, color: vec3f, dither_bits: u32) {
    let value = vec3u(color * view.color_scale + to_four_fractions(dither_bits).x);
    if (value.r | value.g | value.b) == 0u {
        return;
    }
    if MERGE {
        add_to_merge_table(channel_offset + get_band_index(pixel), pixel, encode_fixed_point(value));
    } else {
        add_to_buffer(channel_offset + get_band_index(pixel), encode_fixed_point(value));
    }
}
