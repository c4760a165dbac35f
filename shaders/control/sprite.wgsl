// Evaluates a control sprite at a local position.

import constants::{
    CONTROL_DIRECTION_SHIFT, CONTROL_PAINTED, DIRECTION_ANGLE, DIRECTION_CLOCKWISE, DIRECTION_COUNTER_CLOCKWISE,
    DIRECTION_IN, REGION_CONE, REGION_DATA, REGION_LINE, REGION_MASK,
};
import package::common::math::{is_finite, normalize_or};
import package::common::texel::{sparkfield_decode_direction, sparkfield_decode_speed};
import package::sprite::atlas::{get_region_kind, sample_atlas_linear, sample_atlas_nearest};
import package::sprite::instance::SpriteInstance;

struct ControlSprite {
    instance: SpriteInstance,
    // The ramp id in the low byte, and the `CONTROL_` fields above it.
    flags: u32,
    speed: f32,
    // In turns.
    angle: f32,
    force: f32,
    lifetime: f32,
    // Bounce and friction, as two 16-bit fractions.
    material: u32,
}

@group(0) @binding(1) var<storage, read> control_sprites: array<ControlSprite>;
// The host's control texture, which is drawn as one sprite that covers the target.
@group(1) @binding(0) var painted_texture: texture_2d<f32>;

// A decoded control texel.
struct ControlSample {
    ramp_id: u32,
    speed: f32,
    // In turns, in the sprite's axes.
    angle: f32,
    lifetime_fraction: f32,
    emission_weight: f32,
    steering_weight: f32,
    // The host's texel held a NaN or an infinity, and has no effect.
    is_non_finite: bool,
}

fn sample_painted_texture(local: vec2f) -> vec4f {
    let size = vec2i(textureDimensions(painted_texture));
    return textureLoad(painted_texture, clamp(vec2i(floor((local + 0.5) * vec2f(size))), vec2i(0), size - 1), 0);
}

// Ramp ids and angles are never filtered. The caller applies the sprite's outline and opacity.
fn sample_control(sprite: ControlSprite, local: vec2f) -> ControlSample {
    let region = sprite.instance.region;
    let is_painted = (sprite.flags & CONTROL_PAINTED) != 0u;
    if !is_painted && get_region_kind(region) != REGION_DATA {
        var weight = 1.0;
        if get_region_kind(region) == REGION_MASK {
            weight = sample_atlas_linear(region, local).a;
        }
        return ControlSample(sprite.flags & 255u, sprite.speed, sprite.angle, 1.0, weight, weight, false);
    }
    var texel: vec4f;
    if is_painted {
        texel = sample_painted_texture(local);
    } else {
        texel = sample_atlas_nearest(region, local);
    }
    let is_non_finite = !is_finite(texel);
    texel = select(saturate(vec4f(texel.rg, fract(texel.b), texel.a)), vec4f(0.0), is_non_finite);
    let emission_weight = f32(texel.a > 0.0);
    // Alpha weights sprites against each other. A host's texture is already their sum.
    let steering_weight = select(texel.a, emission_weight, is_painted);
    let ramp_id = u32(round(255.0 * texel.r));
    let speed = sparkfield_decode_speed(texel.g);
    return ControlSample(ramp_id, speed, texel.b, texel.a, emission_weight, steering_weight, is_non_finite);
}

// Returns the direction at `local` in the sprite's axes. `angle` is the sample's.
fn compute_local_direction(sprite: ControlSprite, local: vec2f, angle: f32) -> vec2f {
    let mode = (sprite.flags >> CONTROL_DIRECTION_SHIFT) & 7u;
    if mode == DIRECTION_ANGLE {
        return sparkfield_decode_direction(angle);
    }
    var from_origin = local;
    if get_region_kind(sprite.instance.region) == REGION_CONE {
        from_origin.x += 0.5;
    } else if get_region_kind(sprite.instance.region) == REGION_LINE {
        from_origin.x = 0.0;
    }
    var direction = normalize_or(from_origin * abs(sprite.instance.size), vec2f(0.0));
    if mode >= DIRECTION_CLOCKWISE {
        direction = vec2f(-direction.y, direction.x);
    }
    return select(direction, -direction, mode == DIRECTION_IN || mode == DIRECTION_COUNTER_CLOCKWISE);
}
