// Draws each sprite into its own cell, at the view's resolution. Cells never overlap, so they need no blending, and one
// dispatch draws them all, a block of texels per workgroup.

import constants::{CELL_COLOR, CELL_SMOOTH_COLOR, ENCODING_SPLIT, KERNEL_SIDE, REGION_DATA};
import package::common::sampling::sharpen_position;
import package::sprite::atlas::{
    Region, compute_coverage, get_image_size, get_region_kind, is_image, sample_atlas_linear, sample_region_alpha,
};
import package::sprite::instance::{SpriteInstance, orient_vector, world_to_local};
import package::sprite::offset_map::sample_offset;

// Software adapters execute both sides of every branch, so colour-only atlases have a variant without the offset code.
override HAS_OFFSET_MAPS: bool;

struct Cell {
    // In the cell's texels.
    instance: SpriteInstance,
    corner: vec2u,
    // A colour; or an offset map's strength in texels, and the sprite's size in world pixels.
    values: vec4f,
    size: vec2u,
    first_block: u32,
    // A `CELL_` or `ENCODING_` constant.
    content: u32,
}

struct Parameters {
    block_count: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(1) var<storage> cells: array<Cell>;
// The index of each block's cell.
@group(0) @binding(3) var<storage> block_cells: array<u32>;
@group(0) @binding(4) var output: texture_storage_2d<rgba16float, write>;

fn sample_color(region: Region, local: vec2f, filter_width: vec2f) -> vec4f {
    if !is_image(region) {
        return vec4f(1.0);
    }
    let size = get_image_size(region);
    let position = sharpen_position((local + 0.5) * size, filter_width * size);
    return sample_atlas_linear(region, position / size - 0.5);
}

fn shade_cell(cell: Cell, position: vec2f) -> vec4f {
    let region = cell.instance.region;
    let local = world_to_local(cell.instance, position);
    let texel_size = 1.0 / abs(cell.instance.size);
    // Rounded so that float error leaves no fringe on an edge that lies between texels.
    let coverage = round(256.0 * compute_coverage(region, local, texel_size)) / 256.0;
    if !HAS_OFFSET_MAPS || cell.content >= CELL_COLOR {
        let filter_width = select(texel_size, vec2f(1.0), cell.content == CELL_SMOOTH_COLOR);
        return cell.values * sample_color(region, local, filter_width) * coverage;
    }
    let offset = sample_offset(region, cell.content, local, texel_size, cell.values.zw);
    let is_alpha_an_offset = cell.content == ENCODING_SPLIT && get_region_kind(region) == REGION_DATA;
    let mask = select(sample_region_alpha(region, local), 1.0, is_alpha_an_offset);
    return vec4f(orient_vector(cell.instance, offset * cell.values.xy), mask * coverage, 0.0);
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn draw_cells(
    @builtin(workgroup_id) workgroup_id: vec3u,
    @builtin(num_workgroups) workgroup_count: vec3u,
    @builtin(local_invocation_id) local_id: vec3u,
) {
    let block_index = workgroup_id.y * workgroup_count.x + workgroup_id.x;
    if block_index >= parameters.block_count {
        return;
    }
    let cell = cells[block_cells[block_index]];
    let blocks_per_row = (cell.size.x + KERNEL_SIDE - 1u) / KERNEL_SIDE;
    let index_in_cell = block_index - cell.first_block;
    let texel = KERNEL_SIDE * vec2u(index_in_cell % blocks_per_row, index_in_cell / blocks_per_row) + local_id.xy;
    if all(texel < cell.size) {
        textureStore(output, cell.corner + texel, shade_cell(cell, vec2f(texel) + 0.5));
    }
}
