// Glass objects. A job is one object's part of one tile. A batch of jobs reads the canvas and writes a scratch texture,
// and is then copied back, so that the next batch refracts this one.

import constants::{KERNEL_SIDE, TILE_SIDE};
import package::common::math::{rotate_vector, unrotate_vector};
import package::common::sampling::{sample_image, sample_rectangle};
import package::composite::backdrop::{
    BACKDROP_BLUR, BACKDROP_COLOR, Focus, HAS_BACKDROP, blend_into_backdrop, compute_signed_blur, load_backdrop,
};
import package::composite::screen_quad::{ScreenQuad, canvas_to_quad, is_inside_quad, sample_quad};

const GOLDEN_ANGLE: f32 = 2.3999632;

struct Parameters {
    first_job: u32,
    writes_depth: u32,
    focus: Focus,
}

struct GlassObject {
    // Holds offsets in its own texels and, in blue, the default mask.
    offset_map: ScreenQuad,
    // The atlas corners of cells with the transform of `offset_map`. x is negative if there is none.
    mask_corner: vec2i,
    beauty_corner: vec2i,
    tint: vec4f,
    // In canvas pixels.
    frost_radius: f32,
    frost_tap_count: u32,
    depth: f32,
    opacity: f32,
    // How far outside its quad it samples, in canvas pixels.
    sample_margin: f32,
}

struct Job {
    tile: vec2u,
    object_index: u32,
    batch_index: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var input: texture_2d<f32>;
@group(0) @binding(1) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(2) var<storage> objects: array<GlassObject>;
@group(0) @binding(3) var<storage> jobs: array<Job>;
@group(0) @binding(4) var transient_atlas: texture_2d<f32>;
@group(0) @binding(5) var output_depth: texture_storage_2d<r32float, write>;
@group(0) @binding(6) var input_backdrop: texture_2d_array<f32>;
@group(0) @binding(7) var output_backdrop: texture_storage_2d_array<rgba16float, write>;

struct GlassPixel {
    glass: GlassObject,
    pixel: vec2u,
    // In the offset map's texels.
    position: vec2f,
    is_covered: bool,
}

fn load_glass_pixel(job_index: u32, offset_in_tile: vec2u) -> GlassPixel {
    let job = jobs[parameters.first_job + job_index];
    let glass = objects[job.object_index];
    let pixel = job.tile * TILE_SIDE + offset_in_tile;
    let position = canvas_to_quad(glass.offset_map, vec2f(pixel) + 0.5);
    let is_covered = all(pixel < textureDimensions(output)) && is_inside_quad(glass.offset_map, position);
    return GlassPixel(glass, pixel, position, is_covered);
}

// Approximates a Gaussian whose standard deviation is half of `radius` with a spiral of equally weighted taps.
fn sample_frosted(position: vec2f, radius: f32, tap_count: u32) -> vec4f {
    if tap_count == 0u {
        return sample_image(input, position);
    }
    var sum = vec4f(0.0);
    var direction = vec2f(1.0, 0.0);
    for (var tap_index = 0u; tap_index < tap_count; tap_index += 2u) {
        let tap_radius = radius * sqrt(-0.5 * log(1.0 - (f32(tap_index) + 1.0) / f32(tap_count)));
        sum += sample_image(input, position + tap_radius * direction) + sample_image(input, position - tap_radius * direction);
        direction = rotate_vector(direction, vec2f(cos(GOLDEN_ANGLE / 2.0), sin(GOLDEN_ANGLE / 2.0)));
    }
    return sum / f32(tap_count);
}

// Samples the cell at `corner` with the transform of `quad`.
fn sample_cell(quad: ScreenQuad, corner: vec2i, position: vec2f) -> vec4f {
    return sample_quad(transient_atlas, ScreenQuad(quad.origin, quad.x_step, corner, quad.size), position);
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn refract_tiles(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) workgroup_id: vec3u) {
    let item = load_glass_pixel(workgroup_id.z, id.xy);
    if !item.is_covered {
        return;
    }
    let glass = item.glass;
    let quad = glass.offset_map;
    let behind = textureLoad(input, item.pixel, 0);
    var color = behind;
    var coverage = sample_cell(quad, select(quad.corner, glass.mask_corner, glass.mask_corner.x >= 0), item.position).b;
    var transmittance = 1.0 - coverage * glass.opacity;
    if coverage > 0.0 {
        let texel_offset = sample_rectangle(transient_atlas, quad.corner, quad.size, item.position).xy;
        let offset = unrotate_vector(texel_offset, quad.x_step) / dot(quad.x_step, quad.x_step);
        let refracted = sample_frosted(vec2f(item.pixel) + 0.5 + offset, glass.frost_radius, glass.frost_tap_count);
        color = mix(color, refracted * glass.tint, coverage * glass.opacity);
    }
    if glass.beauty_corner.x >= 0 {
        let beauty = sample_cell(quad, glass.beauty_corner, item.position);
        color = mix(color, beauty + color * (1.0 - beauty.a), glass.opacity);
        transmittance *= 1.0 - beauty.a * glass.opacity;
        coverage = max(coverage, beauty.a);
    }
    textureStore(output, item.pixel, color);
    let sets_depth = coverage * glass.opacity >= 0.5;
    if parameters.writes_depth != 0u && sets_depth {
        textureStore(output_depth, item.pixel, vec4f(glass.depth));
    }
    if HAS_BACKDROP {
        let source = vec4f(color.rgb - behind.rgb * transmittance, 1.0 - transmittance);
        let blur = compute_signed_blur(parameters.focus, glass.depth);
        let backdrop = blend_into_backdrop(load_backdrop(input_backdrop, vec2i(item.pixel)), source, blur, sets_depth, color.rgb);
        textureStore(output_backdrop, item.pixel, BACKDROP_COLOR, vec4f(backdrop.color, backdrop.transmittance));
        textureStore(output_backdrop, item.pixel, BACKDROP_BLUR, vec4f(backdrop.response, backdrop.blur));
    }
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn copy_tiles(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) workgroup_id: vec3u) {
    let item = load_glass_pixel(workgroup_id.z, id.xy);
    if item.is_covered {
        textureStore(output, item.pixel, textureLoad(input, item.pixel, 0));
        if HAS_BACKDROP {
            let backdrop = load_backdrop(input_backdrop, vec2i(item.pixel));
            textureStore(output_backdrop, item.pixel, BACKDROP_COLOR, vec4f(backdrop.color, backdrop.transmittance));
            textureStore(output_backdrop, item.pixel, BACKDROP_BLUR, vec4f(backdrop.response, backdrop.blur));
        }
    }
}
