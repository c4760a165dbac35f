// Kill zones and solids. A surface is the 0.5 isoline of the filtered coverage, so slopes are smooth.
//
// An obstacle is the collision texture, or one node of the solid tree. A bounce is computed in the surface's own frame
// of reference, so a solid that moves pushes and carries particles.

import constants::{COLLISION_BORDER, CONTROL_KILL, FRAME_HAS_COLLISION_TEXTURE};
import package::common::grid::{vector_to_texels, vector_to_world, world_to_texel};
import package::common::math::{normalize_or, rotate_vector};
import package::sprite::instance::{local_to_world, world_to_local};
import super::body::Body;
import super::solids::{
    NO_NODE, Segment, find_next_solid, get_solid_instance, get_solid_interval, get_solid_velocity, sample_solid,
    solid_nodes,
};
import super::state::{frame, get_array_layer};

const MAX_PROBE_COUNT: f32 = 1024.0;
const BISECTION_COUNT: u32 = 4u;
// Of the paths that one substep traces, without and with a moving solid among its contacts.
const MAX_STATIC_TRACE_COUNT: u32 = 5u;
const MAX_TRACE_COUNT: u32 = 16u;
// After this many consecutive bounces, a moving solid carries the particle.
const BOUNCES_PER_CARRY: u32 = 3u;
// In texels. Keeps a sliding particle from colliding with the surface's rounding error.
const SURFACE_OFFSET: f32 = 0.02;
// It precedes node 0, because indices wrap.
const TEXTURE_OBSTACLE: u32 = 0xffffffffu;

// The solid coverage, the kill coverage, bounce and friction.
@group(1) @binding(2) var collision_texture: texture_2d_array<f32>;
@group(1) @binding(3) var collision_sampler: sampler;

struct ObstacleSample {
    solid_coverage: f32,
    kill_coverage: f32,
    // Zero unless the obstacle is a shape.
    normal: vec2f,
}

struct Contact {
    obstacle: u32,
    // The fractions of the segment just before and just after it, or (1, 2) if there is none.
    bracket: vec2f,
    // The sample just after it.
    after: ObstacleSample,
    // Above 0.5 if the particle starts just inside the obstacle. The bracket is then (0, 0).
    start_coverage: f32,
}

fn is_moving(obstacle: u32) -> bool {
    return obstacle < frame.fields.moving_node_count;
}

fn is_in_collision_texture(position: vec2f) -> bool {
    let texel = world_to_texel(frame.fields.grid, position);
    return all(min(texel, frame.fields.grid.size - texel) >= vec2f(COLLISION_BORDER));
}

fn sample_obstacle(obstacle: u32, position: vec2f, age: f32, layer: u32) -> ObstacleSample {
    if obstacle == TEXTURE_OBSTACLE {
        let coordinates = world_to_texel(frame.fields.grid, position) / frame.fields.grid.size;
        let coverage = textureSampleLevel(collision_texture, collision_sampler, coordinates, get_array_layer(layer), 0.0);
        return ObstacleSample(coverage.x, coverage.y, vec2f(0.0));
    }
    let solid = sample_solid(obstacle, position, age);
    let coverage = saturate(0.5 - solid.distance / frame.fields.texel_side);
    let is_kill_zone = (solid_nodes[obstacle].flags & CONTROL_KILL) != 0u;
    return ObstacleSample(select(coverage, 0.0, is_kill_zone), select(0.0, coverage, is_kill_zone), solid.normal);
}

// Returns the outward normal, or zero deep inside the obstacle.
fn estimate_normal(obstacle: u32, position: vec2f, age: f32, layer: u32) -> vec2f {
    var sum = vec2f(0.0);
    var probe = vec2f(1.2, 0.0);
    for (var probe_index = 0u; probe_index < 12u; probe_index++) {
        let coverage = sample_obstacle(obstacle, position + vector_to_world(frame.fields.grid, probe), age, layer);
        sum -= probe * max(coverage.solid_coverage, coverage.kill_coverage);
        // Opposite probes are consecutive, so that they cancel exactly.
        probe = select(-probe, rotate_vector(probe, vec2f(0.8660254, 0.5)), (probe_index & 1u) == 1u);
    }
    let tangent = vector_to_world(frame.fields.grid, vec2f(-sum.y, sum.x));
    return select(normalize_or(vec2f(tangent.y, -tangent.x), vec2f(0.0)), vec2f(0.0), dot(sum, sum) < 1e-8);
}

// Returns bounce and friction.
fn get_material(obstacle: u32, position: vec2f, normal: vec2f, layer: u32) -> vec2f {
    if obstacle != TEXTURE_OBSTACLE {
        return unpack2x16unorm(solid_nodes[obstacle].material);
    }
    let grid = frame.fields.grid;
    let interior_texel = world_to_texel(grid, position) - 0.6 * normalize(vector_to_texels(grid, normal));
    let texel = vec2i(clamp(interior_texel, vec2f(0.0), grid.size - 1.0));
    return textureLoad(collision_texture, texel, get_array_layer(layer), 0).zw;
}

fn get_surface_velocity(obstacle: u32, position: vec2f, age: f32) -> vec2f {
    if is_moving(obstacle) {
        return get_solid_velocity(obstacle, position, age);
    }
    return vec2f(0.0);
}

// `material` is bounce and friction.
fn reflect_vector(vector: vec2f, normal: vec2f, material: vec2f) -> vec2f {
    let inward = max(-dot(vector, normal), 0.0);
    let tangential = vector - normal * dot(vector, normal);
    let friction = min(material.y * (1.0 + material.x) * inward, length(tangential));
    return vector + normal * inward * (1.0 + material.x) - normalize_or(tangential, vec2f(0.0)) * friction;
}

// Probes each texel along the segment, and then bisects. A particle that is already inside a solid may leave it, but
// not go deeper. Both phases share a loop, so that `sample_obstacle` is inlined once.
fn find_contact(obstacle: u32, segment: Segment, reports_embedding: bool) -> Contact {
    var interval = vec2f(0.0, 1.0);
    if is_moving(obstacle) {
        interval = get_solid_interval(obstacle, segment);
    }
    let surface_velocity = get_surface_velocity(obstacle, segment.start, segment.start_age - segment.seconds);
    let relative_offset = (segment.offset - surface_velocity * segment.seconds) * (interval.y - interval.x);
    let probe_count = clamp(ceil(length(vector_to_texels(frame.fields.grid, relative_offset))), 1.0, MAX_PROBE_COUNT);
    var contact = Contact(obstacle, vec2f(1.0, 2.0), ObstacleSample(), 0.0);
    var free_fraction = interval.x;
    var free_coverage = 1.0;
    var probe = 0.0;
    var bisection_index = 0u;
    while interval.x <= interval.y && probe <= probe_count && bisection_index < BISECTION_COUNT {
        let is_bisecting = contact.bracket.y <= 1.0;
        let probe_fraction = min(mix(interval.x, interval.y, probe / probe_count), 1.0);
        let fraction = select(probe_fraction, 0.5 * (contact.bracket.x + contact.bracket.y), is_bisecting);
        let position = segment.start + segment.offset * fraction;
        let coverage = sample_obstacle(obstacle, position, segment.start_age - segment.seconds * fraction, segment.layer);
        let is_valid = obstacle != TEXTURE_OBSTACLE || is_in_collision_texture(position);
        let is_embedded = reports_embedding && probe == 0.0 && interval.x == 0.0
            && coverage.solid_coverage > 0.5 && coverage.solid_coverage < 1.0;
        let is_deeper = coverage.solid_coverage >= 0.5 && coverage.solid_coverage > free_coverage;
        if is_valid && (is_embedded || is_deeper || (coverage.kill_coverage >= 0.5 && probe > 0.0)) {
            let start_coverage = select(0.0, coverage.solid_coverage, is_embedded);
            contact = Contact(obstacle, vec2f(free_fraction, fraction), coverage, start_coverage);
            bisection_index = select(bisection_index + u32(is_bisecting), BISECTION_COUNT, is_embedded);
        } else if is_bisecting {
            free_fraction = fraction;
            contact.bracket.x = fraction;
            bisection_index++;
        } else {
            free_fraction = fraction;
            free_coverage = coverage.solid_coverage;
            probe += 1.0;
        }
    }
    return contact;
}

// Tests the collision texture, and the solid tree from `first_index` on.
fn find_first_contact(segment: Segment, first_index: u32, reports_embedding: bool) -> Contact {
    let is_inside = is_in_collision_texture(segment.start) && is_in_collision_texture(segment.start + segment.offset);
    let end_index = select(frame.fields.node_count, frame.fields.moving_node_count, is_inside);
    var first = Contact(NO_NODE, vec2f(1.0, 2.0), ObstacleSample(), 0.0);
    var obstacle = TEXTURE_OBSTACLE;
    if (frame.fields.flags & FRAME_HAS_COLLISION_TEXTURE) == 0u {
        obstacle = find_next_solid(segment, first_index, end_index);
    }
    while obstacle != NO_NODE {
        let contact = find_contact(obstacle, segment, reports_embedding);
        // A particle that is squeezed stays outside the solid that does not move.
        if contact.bracket.y < first.bracket.y || (contact.start_coverage > 0.5 && !is_moving(obstacle)) {
            first = contact;
        }
        obstacle = find_next_solid(segment, max(obstacle + 1u, first_index), end_index);
    }
    return first;
}

// Kills the particle at the start of `segment`, or reflects its velocity and the segment. Returns an offset that keeps
// it off the surface.
fn bounce_particle(
    body: ptr<function, Body>,
    segment: ptr<function, Segment>,
    contact: Contact,
    estimated_normal: vec2f,
    dies_on_impact: bool,
) -> vec2f {
    let surface_velocity = get_surface_velocity(contact.obstacle, (*segment).start, (*segment).start_age);
    let surface_offset = surface_velocity * (*segment).seconds;
    let relative_offset = (*segment).offset - surface_offset;
    let backward = -normalize_or(relative_offset, vec2f(0.0, 1.0));
    let normal = normalize_or(estimated_normal, backward);
    let material = get_material(contact.obstacle, (*segment).start, normal, (*segment).layer);
    if dies_on_impact || contact.after.kill_coverage >= 0.5 {
        (*body).is_killed = true;
        (*body).elapsed_seconds -= (*segment).seconds;
        if dies_on_impact {
            (*body).velocity = normal * max(length((*body).velocity), 1.0);
        }
    } else {
        (*body).velocity = surface_velocity + reflect_vector((*body).velocity - surface_velocity, normal, material);
        (*segment).offset = surface_offset + reflect_vector(relative_offset, normal, material);
    }
    // Under static friction it backs off along its path, because offsets along the normal would creep down a slope.
    let is_static = abs(dot(backward, vec2f(-normal.y, normal.x))) < material.y * dot(backward, normal);
    return select(normal, backward, is_static) * (SURFACE_OFFSET * frame.fields.texel_side);
}

// Returns the first part of `segment`, as the path of the solid's point at its start, while that solid exists.
fn get_carried_segment(obstacle: u32, segment: Segment) -> Segment {
    var carried = segment;
    carried.seconds *= get_solid_interval(obstacle, segment).y;
    let local = world_to_local(get_solid_instance(obstacle, segment.start_age), segment.start);
    carried.offset = local_to_world(get_solid_instance(obstacle, segment.start_age - carried.seconds), local) - segment.start;
    return carried;
}

// Returns the displacement of `substep` after its collisions, and updates `body`'s velocity.
//
// A particle that slides along a fast solid would bounce indefinitely. The solid then carries it, as far as those that
// do not move allow, and it slides afterwards.
fn resolve_collisions(body: ptr<function, Body>, substep: Segment, dies_on_impact: bool) -> vec2f {
    // Kept apart from `substep.start`, which is too large to add small offsets to repeatedly.
    var resolved = vec2f(0.0);
    var segment = substep;
    var carrier = NO_NODE;
    var bounce_count = 0u;
    var trace_limit = MAX_STATIC_TRACE_COUNT;
    for (var trace_index = 0u; trace_index < trace_limit; trace_index++) {
        segment.start = substep.start + resolved;
        let is_carried = carrier != NO_NODE && bounce_count >= BOUNCES_PER_CARRY && segment.seconds > 0.0;
        var traced = segment;
        if is_carried {
            traced = get_carried_segment(carrier, segment);
        }
        let contact = find_first_contact(traced, select(0u, frame.fields.moving_node_count, is_carried), trace_index == 0u);
        let fraction = contact.bracket.x;
        resolved += traced.offset * fraction;
        segment.start = substep.start + resolved;
        segment.offset -= traced.offset * fraction;
        segment.start_age -= traced.seconds * fraction;
        segment.seconds -= traced.seconds * fraction;
        if is_carried {
            carrier = NO_NODE;
            bounce_count = 0u;
        } else if contact.bracket.y > 1.0 {
            trace_limit = 0u;
        } else {
            var normal = contact.after.normal;
            if all(normal == vec2f(0.0)) {
                normal = estimate_normal(contact.obstacle, segment.start, segment.start_age, segment.layer);
            }
            if is_moving(contact.obstacle) {
                carrier = contact.obstacle;
                trace_limit = MAX_TRACE_COUNT;
            }
            if contact.start_coverage > 0.5 {
                let escape = normal * frame.fields.texel_side * 4.0 * (contact.start_coverage - 0.5);
                // The escape from a moving solid is traced, because it may lead into another.
                segment.offset += select(vec2f(0.0), escape, is_moving(contact.obstacle));
                resolved += select(escape, vec2f(0.0), is_moving(contact.obstacle));
            } else {
                resolved += bounce_particle(body, &segment, contact, normal, dies_on_impact);
                bounce_count++;
                trace_limit = select(trace_limit, 0u, (*body).is_killed);
            }
        }
    }
    return resolved;
}
