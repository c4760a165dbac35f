// Evaluates every emission cell's weight, and computes the prefix sums within each block.

import constants::{EMITTER_CLIPPED_TO_TARGET, WORKGROUP_SIZE};
import package::common::grid::{vector_to_texels, world_to_texel};
import package::common::hash::{compute_hash, to_fraction};
import package::common::math::rotate_vector;
import package::common::scan::compute_prefix_sum;
import package::control::sprite::{control_sprites, sample_control};
import package::sprite::instance::{SpriteInstance, local_to_world, target_grid};
import super::emission::{
    compute_emission_weight, emitters, get_block_count, get_block_sum_index, get_cell_position, get_sample_position,
    prefix_sums,
};
import super::pool::Dispatch;
import super::state::{frame, state};

fn find_cell_emitter(cell_index: u32) -> u32 {
    var low = 0u;
    var high = frame.emitter_count;
    while low + 1u < high {
        let middle = (low + high) / 2u;
        let is_at_or_before = emitters[middle].first_cell <= cell_index;
        low = select(low, middle, is_at_or_before);
        high = select(middle, high, is_at_or_before);
    }
    return low;
}

// Returns the fraction of a cell that is inside the control target.
fn compute_visible_fraction(instance: SpriteInstance, center: vec2f, cell_size: vec2f) -> f32 {
    let texel = world_to_texel(target_grid, local_to_world(instance, center));
    let x_edge = vector_to_texels(target_grid, rotate_vector(vec2f(cell_size.x * instance.size.x, 0.0), instance.right));
    let y_edge = vector_to_texels(target_grid, rotate_vector(vec2f(0.0, cell_size.y * instance.size.y), instance.right));
    let overlap = saturate(0.5 + min(texel, target_grid.size - texel) / (abs(x_edge) + abs(y_edge)));
    return overlap.x * overlap.y;
}

fn compute_cell_weight(cell_index: u32) -> u32 {
    let emitter = emitters[find_cell_emitter(cell_index)];
    let sprite = control_sprites[emitter.sprite_index];
    let local = get_sample_position(emitter, sprite.instance.region, cell_index);
    let control = sample_control(sprite, local);
    if control.is_non_finite {
        atomicAdd(&state.pending_non_finite_texel_count, 1u);
    }
    var weight = compute_emission_weight(emitter, sprite.instance.region, local, control);
    if (emitter.flags & EMITTER_CLIPPED_TO_TARGET) != 0u {
        let center = get_cell_position(emitter, cell_index, vec2f(0.5));
        weight *= compute_visible_fraction(sprite.instance, center, emitter.cell_size);
    }
    let scaled = saturate(weight) * frame.full_weight;
    return u32(scaled) + u32(to_fraction(compute_hash(~cell_index ^ frame.seed)) < fract(scaled));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn weigh_cells(@builtin(local_invocation_index) thread_index: u32, dispatch: Dispatch) {
    for (var block_index = dispatch.workgroup_id.x; block_index < get_block_count(); block_index += dispatch.workgroup_count.x) {
        let cell_index = block_index * WORKGROUP_SIZE + thread_index;
        var weight = 0u;
        if cell_index < frame.cell_count {
            weight = compute_cell_weight(cell_index);
        }
        let sum = compute_prefix_sum(thread_index, weight);
        prefix_sums[cell_index] = sum.exclusive;
        if thread_index == 0u {
            prefix_sums[get_block_sum_index(block_index)] = sum.total;
        }
    }
}
