// The fused kernel: it steps, compacts and splats each particle with one read and one write.

import constants::{
    COUNTER_SELECTED, LOOK_DISC, PAGES_PER_GROUP, PATH_COMPUTE_QUAD, PATH_HARDWARE_QUAD, PATH_OPAQUE, PATH_POINT,
    WORKGROUP_SIZE,
};
import package::common::grid::world_to_texel;
import package::common::scan::broadcast_value;
import package::simulation::particle::{
    EXTENDED_FEATURES, Particle, compute_state_hash, get_age, get_anchor_offset, get_position, get_ramp_id, is_dead,
};
import package::simulation::pool::{Dispatch, SECTION_LISTED, SECTION_STEPPED, chunk, get_counter_index, page_table};
import package::simulation::ramp::ramps;
import package::simulation::state::state;
import package::simulation::step_group::{
    GroupProgress, StepContext, begin_group, compact_page, end_group, group_entries, load_slot, load_step_context,
    step_slot,
};
import super::accumulation::{MERGE, accumulate_color, accumulation_buffer, clear_merge_table, flush_merge_table};
import super::appearance::{
    ParticleQuad, build_quad, evaluate_quad, get_color, get_jittered_lut_column, get_normalized_age, get_width,
    normalize_age,
};
import super::view::{get_band_index, get_path_kind, is_in_band, load_lut_color, render_paths, view};

// If false, the kernel only splats: for another view, or another band.
override STEP: bool = true;

// In view pixels.
const MAX_OPAQUE_WIDTH: f32 = 16.0;

// The group's particles that the rasteriser draws.
var<workgroup> hardware_quad_count: atomic<u32>;

// Iterates along the major axis, so that a diagonal streak costs its length and not its bounding box.
fn splat_quad(channel_offset: u32, quad: ParticleQuad, seed: u32) {
    let is_steep = abs(quad.right.y) > abs(quad.right.x);
    let center = select(quad.center, quad.center.yx, is_steep);
    let right = select(quad.right, quad.right.yx, is_steep);
    let half_size = quad.half_size + select(0.5, 0.0, quad.look == LOOK_DISC);
    let extent = abs(right) * half_size.x + abs(right.yx) * half_size.y;
    let band_corner = select(view.band_corner, view.band_corner.yx, is_steep);
    let band_size = vec2i(select(view.band_size, view.band_size.yx, is_steep));
    let low = max(vec2i(ceil(center - extent - 0.5)), band_corner);
    let high = min(vec2i(floor(center + extent - 0.5)), band_corner + band_size - 1);
    let half_span = half_size.y / abs(right.x);
    var dither_bits = seed;
    for (var major = low.x; major <= high.x; major++) {
        let span_center = center.y + (f32(major) + 0.5 - center.x) * right.y / right.x - 0.5;
        let last_minor = min(i32(floor(span_center + half_span)), high.y);
        for (var minor = max(i32(ceil(span_center - half_span)), low.y); minor <= last_minor; minor++) {
            let pixel = select(vec2i(major, minor), vec2i(minor, major), is_steep);
            dither_bits += 0x9du;
            accumulate_color(channel_offset, pixel, evaluate_quad(quad, vec2f(pixel) + 0.5 - quad.center).rgb, dither_bits);
        }
    }
}

// Each pixel keeps its maximum key: the inverted age, then the ramp id and the LUT column.
fn splat_opaque(channel_offset: u32, particle: Particle, center: vec2f, clock: u32) {
    let normalized_age = get_normalized_age(particle, clock);
    let column = get_jittered_lut_column(particle, normalized_age);
    if get_color(particle, normalized_age).a < 0.5 || load_lut_color(get_ramp_id(particle), column).a < 0.5 {
        return;
    }
    let inverted_age = 0xffffu - u32(max(get_age(particle, clock), 0.0) * 1024.0);
    let key = (inverted_age << 16u) | (get_ramp_id(particle) << 8u) | column;
    let width = clamp(round(get_width(particle, normalized_age)), 1.0, MAX_OPAQUE_WIDTH);
    let corner = vec2i(floor(center - 0.5 * (width - 1.0)));
    for (var y = 0; y < i32(width); y++) {
        for (var x = 0; x < i32(width); x++) {
            let pixel = corner + vec2i(x, y);
            if is_in_band(pixel) && atomicLoad(&accumulation_buffer[channel_offset + get_band_index(pixel)]) < key {
                atomicMax(&accumulation_buffer[channel_offset + get_band_index(pixel)], key);
            }
        }
    }
}

fn splat_particle(particle: Particle, position: vec2f, clock: u32, ramp_lifetime: f32) {
    let path = render_paths.by_ramp_id[get_ramp_id(particle)];
    let kind = get_path_kind(path);
    let center = clamp(world_to_texel(view.grid, position), vec2f(-1e6), vec2f(1e6));
    if kind == PATH_POINT {
        let pixel = vec2i(floor(center));
        if is_in_band(pixel) {
            let color = get_color(particle, normalize_age(particle, clock, ramp_lifetime));
            accumulate_color(path.first_channel * view.words_per_channel, pixel, color.rgb, compute_state_hash(particle, 0u));
        }
    } else if EXTENDED_FEATURES && kind == PATH_OPAQUE {
        splat_opaque(path.first_channel * view.words_per_channel, particle, center, clock);
    } else if EXTENDED_FEATURES && kind == PATH_COMPUTE_QUAD {
        splat_quad(path.first_channel * view.words_per_channel, build_quad(particle, center, clock), compute_state_hash(particle, 0u));
    }
}

// `view_offset` is the simulation's anchor, measured from the view's.
fn process_group(group_index: u32, thread_index: u32, context: StepContext, view_offset: vec2f) {
    begin_group(select(SECTION_STEPPED, SECTION_LISTED, STEP), group_index, thread_index);
    if EXTENDED_FEATURES && thread_index == 0u {
        atomicStore(&hardware_quad_count, 0u);
    }
    workgroupBarrier();
    var progress = GroupProgress();
    for (var entry_index = 0u; entry_index < PAGES_PER_GROUP; entry_index++) {
        let entry = group_entries[entry_index];
        var slot = load_slot(entry, thread_index);
        let physics = ramps[get_ramp_id(slot.particle)].physics;
        if STEP {
            slot = step_slot(entry_index, entry, thread_index, slot, physics, context);
            compact_page(entry_index, entry, thread_index, slot, &progress);
        }
        if slot.is_occupied && !is_dead(slot.particle) {
            splat_particle(slot.particle, get_position(slot.particle, context.origin) + view_offset, context.clock, physics.w);
            // `PATH_DISTORTS` is larger still, so this includes lenses.
            if EXTENDED_FEATURES && render_paths.by_ramp_id[get_ramp_id(slot.particle)].kind >= PATH_HARDWARE_QUAD {
                atomicAdd(&hardware_quad_count, 1u);
            }
        }
    }
    workgroupBarrier();
    if STEP {
        end_group(group_index, thread_index, progress);
    }
    if EXTENDED_FEATURES && thread_index == 0u {
        page_table[get_counter_index(COUNTER_SELECTED, group_index)] = atomicLoad(&hardware_quad_count);
    }
    if MERGE {
        flush_merge_table(thread_index);
    }
    workgroupBarrier();
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn splat_particles(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    let group_count = broadcast_value(thread_index, state.chunks[chunk.slot].group_count);
    if dispatch.workgroup_id.x >= group_count {
        return;
    }
    let context = load_step_context();
    let view_offset = get_anchor_offset(view.anchor, state.anchor);
    if MERGE {
        clear_merge_table(thread_index);
    }
    for (var group_index = dispatch.workgroup_id.x; group_index < group_count; group_index += dispatch.workgroup_count.x) {
        process_group(group_index, thread_index, context, view_offset);
    }
}
