// Rasterises the particles that are large, alpha-blended or distorting, in spawn order.

import constants::PATH_HARDWARE_QUAD;
import package::common::grid::{Grid, texel_to_clip, world_to_texel};
import package::common::math::{CULLED_POSITION, get_quad_corner, rotate_vector};
import package::common::uniform::LayerIndex;
import package::simulation::particle::{
    Particle, ParticleQueue, encode_anchor, get_anchor_offset, get_position, get_ramp_id,
};
import package::simulation::ramp::ramps;
import package::sprite::atlas::Region;
import super::appearance::{ParticleQuad, build_quad, evaluate_quad, get_color, get_normalized_age, get_width};
import super::disc::evaluate_disc;
import super::view::{get_path_kind, render_paths, view};

@group(1) @binding(0) var<storage, read> queue: ParticleQueue;
// x is the particle layer that quads are drawn for.
@group(2) @binding(0) var<uniform> layer_index: LayerIndex;
// The target that lenses are drawn into. It has the view's anchor.
@group(2) @binding(1) var<uniform> distortion_grid: Grid;

struct QuadFragment {
    @builtin(position) position: vec4f,
    @location(0) @interpolate(flat, either) center_and_right: vec4f,
    @location(1) @interpolate(flat, either) half_size: vec2f,
    @location(2) @interpolate(flat, either) color: vec4f,
    @location(3) @interpolate(flat, either) look_and_region: vec4u,
}

// In pixels from the view's anchor.
fn get_queued_position(particle: Particle) -> vec2f {
    return get_position(particle, encode_anchor(queue.anchor)) + get_anchor_offset(view.anchor, queue.anchor);
}

@vertex
fn transform_quad(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) particle_index: u32) -> QuadFragment {
    let particle = queue.particles[particle_index];
    let ramp_id = get_ramp_id(particle);
    if ramps[ramp_id].parameters.layer != layer_index.value || get_path_kind(render_paths.by_ramp_id[ramp_id]) != PATH_HARDWARE_QUAD {
        return QuadFragment(CULLED_POSITION, vec4f(), vec2f(), vec4f(), vec4u());
    }
    let quad = build_quad(particle, world_to_texel(view.grid, get_queued_position(particle)), queue.clock);
    let corner = quad.center + rotate_vector(get_quad_corner(vertex_index) * (2.0 * quad.half_size + 1.0), quad.right);
    let look_and_region = vec4u(quad.look, quad.region.kind, quad.region.origin, quad.region.size);
    return QuadFragment(texel_to_clip(view.grid, corner), vec4f(quad.center, quad.right), quad.half_size, quad.color, look_and_region);
}

@fragment
fn shade_quad(fragment: QuadFragment) -> @location(0) vec4f {
    let words = fragment.look_and_region;
    let center = fragment.center_and_right.xy;
    let region = Region(words.y, words.z, words.w);
    let quad = ParticleQuad(center, fragment.center_and_right.zw, fragment.half_size, fragment.color, words.x, region);
    return evaluate_quad(quad, fragment.position.xy - center);
}

struct LensFragment {
    @builtin(position) position: vec4f,
    // In radii, along the world's axes.
    @location(0) offset: vec2f,
    @location(1) @interpolate(flat, either) strength: f32,
}

@vertex
fn transform_lens(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) particle_index: u32) -> LensFragment {
    let particle = queue.particles[particle_index];
    let normalized_age = get_normalized_age(particle, queue.clock);
    let strength = ramps[get_ramp_id(particle)].parameters.distortion * get_color(particle, normalized_age).a;
    let corner = get_queued_position(particle) + get_quad_corner(vertex_index) * get_width(particle, normalized_age) / view.zoom;
    let position = texel_to_clip(distortion_grid, world_to_texel(distortion_grid, corner));
    return LensFragment(select(CULLED_POSITION, position, strength != 0.0), 2.0 * get_quad_corner(vertex_index), strength);
}

@fragment
fn shade_lens(fragment: LensFragment) -> @location(0) vec4f {
    // The factor makes the maximum offset equal the strength.
    return vec4f(fragment.offset * evaluate_disc(fragment.offset) * 3.494 * fragment.strength, 0.0, 0.0);
}
