// The geometry that every target's sprites share. A target binds its own array of them at group 0, binding 1.

import package::common::grid::{Grid, texel_to_clip, texel_to_world, world_to_texel};
import package::common::math::{get_quad_corner, rotate_vector, unrotate_vector};
import super::atlas::Region;

@group(0) @binding(0) var<uniform> target_grid: Grid;

struct SpriteInstance {
    center: vec2f,
    // Negative along a flipped axis.
    size: vec2f,
    right: vec2f,
    opacity: f32,
    region: Region,
}

struct SpriteFragment {
    @builtin(position) position: vec4f,
    // In -0.5..=0.5 across the sprite, and up to a texel beyond.
    @location(0) local: vec2f,
    // In local units.
    @location(1) @interpolate(flat, either) texel_size: vec2f,
    @location(2) @interpolate(flat, either) sprite_index: u32,
}

fn local_to_world(instance: SpriteInstance, local: vec2f) -> vec2f {
    return instance.center + rotate_vector(local * instance.size, instance.right);
}

fn world_to_local(instance: SpriteInstance, position: vec2f) -> vec2f {
    return unrotate_vector(position - instance.center, instance.right) / instance.size;
}

// Rotates and mirrors a direction or offset from the sprite's axes into the world's.
fn orient_vector(instance: SpriteInstance, vector: vec2f) -> vec2f {
    return rotate_vector(vector * sign(instance.size), instance.right);
}

fn compute_local_texel_size(instance: SpriteInstance) -> vec2f {
    let x_step = unrotate_vector(target_grid.to_world.xy, instance.right);
    let y_step = unrotate_vector(target_grid.to_world.zw, instance.right);
    return sqrt(x_step * x_step + y_step * y_step) / abs(instance.size);
}

// The quad is a texel larger on each side, so that partly covered texels are shaded too.
fn compute_sprite_vertex(instance: SpriteInstance, vertex_index: u32, sprite_index: u32) -> SpriteFragment {
    let texel_size = compute_local_texel_size(instance);
    let local = get_quad_corner(vertex_index) * (1.0 + 2.0 * texel_size);
    let position = texel_to_clip(target_grid, world_to_texel(target_grid, local_to_world(instance, local)));
    return SpriteFragment(position, local, texel_size, sprite_index);
}

// The interpolated `local` inherits the rasteriser's vertex snapping, which is too coarse to select exact texels or
// to leave exact zeros, so fragment shaders derive it from their texel coordinates.
fn texel_to_local(instance: SpriteInstance, texel: vec2f) -> vec2f {
    return world_to_local(instance, texel_to_world(target_grid, texel));
}
