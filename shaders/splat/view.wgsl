// The bindings that every render path shares.

import constants::{LUT_AGE_COUNT, PATH_DISTORTS, RAMP_COUNT};
import package::common::grid::Grid;
import package::simulation::particle::Anchor;

struct SplatUniforms {
    // The whole particle layer's.
    grid: Grid,
    anchor: Anchor,
    // The band of pixels that the accumulation buffer currently holds.
    band_corner: vec2i,
    band_size: vec2u,
    // The fixed-point value of 1.0.
    color_scale: f32,
    zoom: f32,
    words_per_channel: u32,
    padding: u32,
}

struct RenderPath {
    // A `PATH_` constant, or 0 if the ramp is invisible, plus `PATH_DISTORTS`.
    kind: u32,
    // In the accumulation buffer.
    first_channel: u32,
    first_frame: u32,
    frame_count: u32,
}

struct RenderPathTable {
    by_ramp_id: array<RenderPath, RAMP_COUNT>,
    // The fields of each flipbook frame's `Region`.
    frames: array<vec4u>,
}

@group(0) @binding(0) var<uniform> view: SplatUniforms;
@group(0) @binding(1) var<storage, read> render_paths: RenderPathTable;
// A row of colours over age for each ramp id, then a row of sizes for each.
@group(0) @binding(3) var lut: texture_2d<f32>;

const LAST_LUT_COLUMN: f32 = f32(LUT_AGE_COUNT - 1u);

fn get_path_kind(path: RenderPath) -> u32 {
    return path.kind % PATH_DISTORTS;
}

// Returns a linear, premultiplied colour.
fn load_lut_color(ramp_id: u32, column: u32) -> vec4f {
    return textureLoad(lut, vec2u(column, ramp_id), 0);
}

// Returns the sizes at `column` and at the next column.
fn load_lut_sizes(ramp_id: u32, column: u32) -> vec2f {
    return textureLoad(lut, vec2u(column, RAMP_COUNT + ramp_id), 0).xy;
}

fn is_in_band(pixel: vec2i) -> bool {
    return all(bitcast<vec2u>(pixel - view.band_corner) < view.band_size);
}

// Returns the index of `pixel` within one channel of the accumulation buffer.
fn get_band_index(pixel: vec2i) -> u32 {
    let offset = bitcast<vec2u>(pixel - view.band_corner);
    return offset.y * view.band_size.x + offset.x;
}
