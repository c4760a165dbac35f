// A particle's colour, size and quad. The splat kernel and the rasteriser both draw from this.

import constants::{
    GOLDEN_RATIO_BITS, LOOK_DISC, LOOK_QUAD, LOOK_STREAK, RAMP_ADDITIVE, RAMP_ALIGNED, RAMP_HAS_COLOR_JITTER,
    RAMP_HOLDS_LAST_FRAME,
};
import package::common::grid::vector_to_texels;
import package::common::hash::{to_four_fractions, to_two_fractions};
import package::common::math::{normalize_or, rotate_vector, unrotate_vector};
import package::common::texel::sparkfield_decode_direction;
import package::simulation::particle::{
    EXTENDED_FEATURES, Particle, compute_identity_hash, get_age, get_heading, get_lifetime, get_ramp_id, get_velocity,
};
import package::simulation::ramp::ramps;
import package::sprite::atlas::{Region, compute_coverage, get_image_size, sample_atlas_linear};
import super::disc::{evaluate_disc, get_disc_brightness, get_disc_radius};
import super::view::{LAST_LUT_COLUMN, load_lut_color, load_lut_sizes, render_paths, view};

// In view pixels.
const MAX_STREAK_LENGTH: f32 = 512.0;

// In the particle layer's pixels.
struct ParticleQuad {
    center: vec2f,
    right: vec2f,
    half_size: vec2f,
    color: vec4f,
    look: u32,
    region: Region,
}

// Returns the age as a fraction of the lifetime, for a caller that has already loaded `ramp_lifetime`.
fn normalize_age(particle: Particle, clock: u32, ramp_lifetime: f32) -> f32 {
    return saturate(get_age(particle, clock) / get_lifetime(particle, ramp_lifetime));
}

fn get_normalized_age(particle: Particle, clock: u32) -> f32 {
    return normalize_age(particle, clock, ramps[get_ramp_id(particle)].physics.w);
}

// Returns constants in -1..1 for the colour, size, spin and rotation.
fn get_signed_jitter(particle: Particle) -> vec4f {
    return 2.0 * to_four_fractions(compute_identity_hash(particle)) - 1.0;
}

// Returns constants in 0..1 for the palette position and the first frame.
fn get_unsigned_jitter(particle: Particle) -> vec2f {
    return to_two_fractions(compute_identity_hash(particle) * GOLDEN_RATIO_BITS);
}

fn get_lut_column(normalized_age: f32) -> u32 {
    return u32(normalized_age * LAST_LUT_COLUMN + 0.5);
}

fn get_jittered_lut_column(particle: Particle, normalized_age: f32) -> u32 {
    let jitter = &ramps[get_ramp_id(particle)].jitter;
    let shifted_age = saturate(normalized_age + (*jitter).color * get_signed_jitter(particle).x);
    return get_lut_column(mix(shifted_age, get_unsigned_jitter(particle).x, (*jitter).palette));
}

// Jitter shifts the colour along the gradient, but alpha is limited to that of the particle's true age.
fn get_color(particle: Particle, normalized_age: f32) -> vec4f {
    let ramp_id = get_ramp_id(particle);
    let base_color = load_lut_color(ramp_id, get_lut_column(normalized_age));
    if EXTENDED_FEATURES && (ramps[ramp_id].flags & RAMP_HAS_COLOR_JITTER) != 0u {
        let color = load_lut_color(ramp_id, get_jittered_lut_column(particle, normalized_age));
        return color * min(base_color.a / max(color.a, 1e-6), 1.0);
    }
    return base_color;
}

// In view pixels.
fn get_width(particle: Particle, normalized_age: f32) -> f32 {
    let ramp_id = get_ramp_id(particle);
    let column = normalized_age * LAST_LUT_COLUMN;
    let sizes = load_lut_sizes(ramp_id, u32(column));
    return mix(sizes.x, sizes.y, fract(column)) * (1.0 + ramps[ramp_id].jitter.size * get_signed_jitter(particle).y) * view.zoom;
}

fn get_flipbook_frame(particle: Particle, age: f32, normalized_age: f32) -> Region {
    let ramp = &ramps[get_ramp_id(particle)];
    let path = render_paths.by_ramp_id[get_ramp_id(particle)];
    let index_over_life = min(u32(normalized_age * f32(path.frame_count)), path.frame_count - 1u);
    let frame_index = select(index_over_life, u32(age * (*ramp).frames_per_second), (*ramp).frames_per_second > 0.0);
    let start_index = u32((*ramp).jitter.frame * get_unsigned_jitter(particle).y * f32(path.frame_count));
    let index = start_index + frame_index;
    let holds_last_frame = ((*ramp).flags & RAMP_HOLDS_LAST_FRAME) != 0u;
    let shown_index = select(index % path.frame_count, min(index, path.frame_count - 1u), holds_last_frame);
    let words = render_paths.frames[path.first_frame + shown_index];
    return Region(words.x, words.y, words.z);
}

// `center` is the particle's position in the layer's pixels.
fn build_quad(particle: Particle, center: vec2f, clock: u32) -> ParticleQuad {
    let ramp = &ramps[get_ramp_id(particle)];
    let age = max(get_age(particle, clock), 0.0);
    let normalized_age = get_normalized_age(particle, clock);
    let width = get_width(particle, normalized_age);
    let velocity = vector_to_texels(view.grid, get_velocity(particle));
    var quad = ParticleQuad(center, vec2f(1.0, 0.0), vec2f(0.5 * width), get_color(particle, normalized_age), (*ramp).look, Region());
    if ((*ramp).flags & RAMP_ADDITIVE) != 0u {
        quad.color.a = 0.0;
    }
    if quad.look == LOOK_DISC {
        quad.half_size = vec2f(get_disc_radius(width));
        quad.color *= get_disc_brightness(width);
    } else if quad.look == LOOK_STREAK {
        let streak_length = min(length(velocity) * min((*ramp).streak_seconds, age), MAX_STREAK_LENGTH);
        quad.right = normalize_or(velocity, quad.right);
        quad.center -= 0.5 * streak_length * quad.right;
        quad.half_size.x += 0.5 * streak_length;
    } else if quad.look == LOOK_QUAD {
        quad.region = get_flipbook_frame(particle, age, normalized_age);
        quad.half_size.y *= (*ramp).aspect_ratio;
        let jitter = get_signed_jitter(particle);
        let turns = (*ramp).spin * age * (1.0 - (*ramp).jitter.spin * (1.0 + jitter.z)) + 0.5 * (*ramp).jitter.rotation * jitter.w;
        let heading = select(vec2f(1.0, 0.0), get_heading(particle, vec2f(1.0, 0.0)), ((*ramp).flags & RAMP_ALIGNED) != 0u);
        quad.right = rotate_vector(normalize(vector_to_texels(view.grid, heading)), sparkfield_decode_direction(turns));
        // An unrotated image at its native size snaps to the pixel grid, so that it stays sharp.
        if quad.right.x > 0.999999 && all(abs(2.0 * quad.half_size - get_image_size(quad.region)) < vec2f(0.01)) {
            quad.center = floor(center - quad.half_size + 0.5) + quad.half_size;
        }
    }
    return quad;
}

// Returns the colour at the pixel whose centre is `offset` from the quad's.
fn evaluate_quad(quad: ParticleQuad, offset: vec2f) -> vec4f {
    if quad.look == LOOK_DISC {
        return quad.color * evaluate_disc(offset / quad.half_size);
    }
    let size = max(2.0 * quad.half_size, vec2f(1e-6));
    let local = unrotate_vector(offset, quad.right) / size;
    let color = quad.color * compute_coverage(Region(), local, 1.0 / size);
    if quad.look == LOOK_STREAK {
        // Fades from the head to the tail.
        return color * saturate((local.x + 0.5) * size.x / max(size.x - size.y, 1e-3) + size.y / size.x);
    }
    return color * sample_atlas_linear(quad.region, local);
}
