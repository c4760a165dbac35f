// Draws control sprites into the steering and collision textures, and as RGBA control texels.

import constants::{
    CONTROL_FRACTION_SHIFT, CONTROL_KILL, CONTROL_LAYERS_SHIFT, CONTROL_MOVES, CONTROL_REPLACE, CONTROL_SOLID,
    CONTROL_STEERS, MAX_CONTROL_FRACTION, MIN_SOLID_WIDTH,
};
import package::common::math::{CULLED_POSITION, unrotate_vector};
import package::common::texel::sparkfield_encode;
import package::common::uniform::LayerIndex;
import package::sprite::atlas::compute_coverage;
import package::sprite::instance::{SpriteFragment, compute_sprite_vertex, orient_vector, target_grid, texel_to_local};
import super::sprite::{ControlSprite, compute_local_direction, control_sprites, sample_control};

// x is the particle layer that this pass draws.
@group(1) @binding(1) var<uniform> layer_index: LayerIndex;

// Culls a sprite that has none of `required_flags`, or does not act on this layer.
fn compute_field_vertex(required_flags: u32, vertex_index: u32, sprite_index: u32) -> SpriteFragment {
    let flags = control_sprites[sprite_index].flags;
    let is_drawn = (flags & required_flags) != 0u && ((flags >> (CONTROL_LAYERS_SHIFT + layer_index.value)) & 1u) != 0u;
    var vertex = compute_sprite_vertex(control_sprites[sprite_index].instance, vertex_index, sprite_index);
    vertex.position = select(CULLED_POSITION, vertex.position, is_drawn);
    return vertex;
}

// Rounding must not leave full damping just below 1, nor a residue outside the sprite.
fn compute_snapped_coverage(sprite: ControlSprite, local: vec2f, texel_size: vec2f) -> f32 {
    return saturate((compute_coverage(sprite.instance.region, local, texel_size) - 0.5) * 1.002 + 0.5);
}

@vertex
fn transform_steering(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) sprite_index: u32) -> SpriteFragment {
    return compute_field_vertex(CONTROL_STEERS, vertex_index, sprite_index);
}

// Writes the push in world axes, the damping, and the fraction of the existing steering that is replaced.
@fragment
fn shade_steering(fragment: SpriteFragment) -> @location(0) vec4f {
    let sprite = control_sprites[fragment.sprite_index];
    let local = texel_to_local(sprite.instance, fragment.position.xy);
    let control = sample_control(sprite, local);
    let coverage = compute_snapped_coverage(sprite, local, fragment.texel_size);
    let weight = control.steering_weight * sprite.instance.opacity * coverage;
    let strength = max(control.speed, 0.0) * (sprite.force * weight);
    let push = orient_vector(sprite.instance, compute_local_direction(sprite, local, control.angle)) * strength;
    // A sprite that exists for part of the frame acts for that part. Its force is already scaled.
    let frame_fraction = f32(sprite.flags >> CONTROL_FRACTION_SHIFT) / f32(MAX_CONTROL_FRACTION);
    var damping = saturate(-control.speed * weight);
    if (sprite.flags >> CONTROL_FRACTION_SHIFT) < MAX_CONTROL_FRACTION && damping > 0.0 && damping < 1.0 {
        damping = 1.0 - pow(1.0 - damping, frame_fraction);
    }
    let replaced_fraction = select(0.0, saturate(weight) * frame_fraction, (sprite.flags & CONTROL_REPLACE) != 0u);
    return vec4f(push, damping, replaced_fraction);
}

// Selects the sprites that `transform_collision` draws: those that move, or the others.
override DRAWS_MOVING: bool = false;

@vertex
fn transform_collision(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) sprite_index: u32) -> SpriteFragment {
    let is_selected = ((control_sprites[sprite_index].flags & CONTROL_MOVES) != 0u) == DRAWS_MOVING;
    return compute_field_vertex(select(0u, CONTROL_KILL | CONTROL_SOLID, is_selected), vertex_index, sprite_index);
}

// Writes the solid coverage, the kill coverage, bounce and friction.
@fragment
fn shade_collision(fragment: SpriteFragment) -> @location(0) vec4f {
    let sprite = control_sprites[fragment.sprite_index];
    let local = texel_to_local(sprite.instance, fragment.position.xy);
    let dilation = max(vec2f(1.0), MIN_SOLID_WIDTH * fragment.texel_size);
    let coverage = compute_snapped_coverage(sprite, local / dilation, fragment.texel_size / dilation);
    let weight = saturate(sample_control(sprite, local).steering_weight * sprite.instance.opacity) * coverage;
    if (sprite.flags & CONTROL_KILL) != 0u {
        return vec4f(0.0, weight, 0.0, 0.0);
    }
    return vec4f(weight, 0.0, unpack2x16unorm(sprite.material) * f32(weight > 0.0));
}

// Selects the texels that `shade_texel` draws: those that emit, or those that only steer.
override DRAWS_EMITTERS: bool = false;

@vertex
fn transform_texel(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) sprite_index: u32) -> SpriteFragment {
    return compute_sprite_vertex(control_sprites[sprite_index].instance, vertex_index, sprite_index);
}

// Writes the RGBA control texel, for inspection.
@fragment
fn shade_texel(fragment: SpriteFragment) -> @location(0) vec4f {
    let sprite = control_sprites[fragment.sprite_index];
    let local = texel_to_local(sprite.instance, fragment.position.xy);
    let control = sample_control(sprite, local);
    let dilation = max(vec2f(1.0), fragment.texel_size);
    let coverage = compute_coverage(sprite.instance.region, local / dilation, fragment.texel_size / dilation);
    if control.emission_weight * coverage < 0.25 || (control.ramp_id != 0u) != DRAWS_EMITTERS {
        discard;
    }
    let world_direction = orient_vector(sprite.instance, compute_local_direction(sprite, local, control.angle));
    let direction = unrotate_vector(world_direction, normalize(target_grid.to_world.xy));
    return sparkfield_encode(control.ramp_id, control.speed, direction, control.lifetime_fraction * sprite.lifetime);
}
