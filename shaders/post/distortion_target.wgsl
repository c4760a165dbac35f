// Draws sprites into the distortion target, as offsets in world pixels along the world's axes.

import constants::HAZE_PERIOD;
import package::common::math::{normalize_or, unpack_u16_pair};
import package::sprite::atlas::{compute_coverage, sample_region_alpha};
import package::sprite::instance::{
    SpriteFragment, SpriteInstance, compute_sprite_vertex, orient_vector, target_grid, texel_to_local,
};
import package::sprite::offset_map::sample_offset;

const PI: f32 = 3.14159265;
// Offsets are integer multiples of this, so that half floats add them exactly and in any order.
const OFFSET_QUANTUM: f32 = 1.0 / 64.0;

struct DistortionSprite {
    instance: SpriteInstance,
    strength: vec2f,
    // A wave's radius and width, or a haze's scroll in noise cells.
    values: vec2f,
    // A map's encoding, or the float bits of a haze's cell width.
    encoding_or_scale: u32,
    // Only the CPU reads these, to order the draws.
    depth: f32,
    pipeline_index: u32,
    slice_index: u32,
}

@group(0) @binding(1) var<storage, read> sprites: array<DistortionSprite>;

// The target's slices are stacked vertically in one texture, and the grid describes one of them.
fn get_local_position(instance: SpriteInstance, fragment: SpriteFragment) -> vec2f {
    var texel = fragment.position.xy;
    texel.y -= target_grid.size.y * floor(texel.y / target_grid.size.y);
    return texel_to_local(instance, texel);
}

// `fraction` is of the sprite's strength, in its own axes.
fn encode_offset(sprite: DistortionSprite, fraction: vec2f) -> vec4f {
    let offset = orient_vector(sprite.instance, fraction * sprite.strength * sprite.instance.opacity);
    return vec4f(round(clamp(offset, vec2f(-16384.0), vec2f(16384.0)) / OFFSET_QUANTUM) * OFFSET_QUANTUM, 0.0, 0.0);
}

@vertex
fn transform_sprite(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) sprite_index: u32) -> SpriteFragment {
    return compute_sprite_vertex(sprites[sprite_index].instance, vertex_index, sprite_index);
}

@fragment
fn shade_map(fragment: SpriteFragment) -> @location(0) vec4f {
    let sprite = sprites[fragment.sprite_index];
    let region = sprite.instance.region;
    let local = get_local_position(sprite.instance, fragment);
    let fraction = sample_offset(region, sprite.encoding_or_scale, local, fragment.texel_size, abs(sprite.instance.size));
    return encode_offset(sprite, fraction * compute_coverage(region, local, fragment.texel_size));
}

@fragment
fn shade_wave(fragment: SpriteFragment) -> @location(0) vec4f {
    let sprite = sprites[fragment.sprite_index];
    let from_center = get_local_position(sprite.instance, fragment) * abs(sprite.instance.size);
    let phase = (length(from_center) - sprite.values.x) / sprite.values.y;
    if abs(phase) >= 1.0 {
        discard;
    }
    return encode_offset(sprite, normalize_or(from_center, vec2f(0.0)) * (0.5 + 0.5 * cos(PI * phase)));
}

fn hash_lattice_point(corner: vec2i) -> vec2f {
    let wrapped = vec2u(corner) % HAZE_PERIOD;
    var bits = (wrapped.x + HAZE_PERIOD * wrapped.y + 1u) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return vec2f(unpack_u16_pair(bits ^ (bits >> 13u))) / 32767.5 - 1.0;
}

fn compute_value_noise(position: vec2f) -> vec2f {
    let corner = vec2i(floor(position));
    let weight = smoothstep(vec2f(0.0), vec2f(1.0), fract(position));
    let top = mix(hash_lattice_point(corner), hash_lattice_point(corner + vec2i(1, 0)), weight.x);
    return mix(top, mix(hash_lattice_point(corner + vec2i(0, 1)), hash_lattice_point(corner + 1), weight.x), weight.y);
}

@fragment
fn shade_haze(fragment: SpriteFragment) -> @location(0) vec4f {
    let sprite = sprites[fragment.sprite_index];
    let region = sprite.instance.region;
    let local = get_local_position(sprite.instance, fragment);
    let cell_counts = abs(sprite.instance.size) / bitcast<f32>(sprite.encoding_or_scale);
    let position = local * cell_counts - sprite.values;
    let noise = 0.7 * compute_value_noise(position) + 0.3 * compute_value_noise(2.0 * position.yx + 0.37);
    // Fading in over one noise cell from the outline leaves no visible edge.
    let fade_width = max(min(1.0 / cell_counts, vec2f(0.25)), fragment.texel_size);
    let inner_size = max(1.0 - fade_width, vec2f(0.5));
    let coverage = compute_coverage(region, local / inner_size, fade_width / inner_size);
    return encode_offset(sprite, noise * smoothstep(0.0, 1.0, coverage) * sample_region_alpha(region, local));
}
