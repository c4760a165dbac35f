// The solids and kill zones that are not in the collision texture: those that move, and those beyond its edge.

import constants::{
    CONTROL_KILL, CONTROL_LAYERS_SHIFT, CONTROL_SOLID, MIN_SOLID_WIDTH, REGION_CONE, REGION_MASK, REGION_RING,
};
import package::common::math::{normalize_or, unrotate_vector};
import package::control::motion::{SpriteMotion, compute_point_velocity, rewind_instance};
import package::sprite::atlas::{get_region_kind, sample_region_alpha_from};
import package::sprite::instance::{SpriteInstance, orient_vector};
import super::state::frame;

const NO_NODE: u32 = 0xfffffffeu;
// In seconds. Consecutive parts of one solid's motion must leave no gap.
const AGE_TOLERANCE: f32 = 1e-7;

struct Bounds {
    low: vec2f,
    high: vec2f,
}

// A bounding volume hierarchy, in depth-first order.
struct SolidNode {
    // Over the whole frame.
    bounds: Bounds,
    // The first node after its descendants.
    next_index: u32,
    // As in `ControlSprite`. A branch is neither solid nor a kill zone.
    flags: u32,
    material: u32,
    padding: u32,
    // The start and the end of the interval in which it exists, in seconds before the frame's end.
    ages: vec2f,
    instance: SpriteInstance,
    motion: SpriteMotion,
}

@group(1) @binding(4) var<storage, read> solid_nodes: array<SolidNode>;
@group(1) @binding(5) var solid_atlas: texture_2d_array<u32>;

// A particle's straight path, in pixels from the anchor.
struct Segment {
    start: vec2f,
    offset: vec2f,
    // In seconds before the frame's end.
    start_age: f32,
    seconds: f32,
    layer: u32,
}

struct SolidSample {
    // In pixels, and negative inside. It is exact only near the surface.
    distance: f32,
    // Zero on an image's own outline.
    normal: vec2f,
}

// Returns the first solid in `first_index..end_index` whose bounds `segment` may cross, or `NO_NODE`.
fn find_next_solid(segment: Segment, first_index: u32, end_index: u32) -> u32 {
    let low = min(segment.start, segment.start + segment.offset);
    let high = max(segment.start, segment.start + segment.offset);
    var index = first_index;
    var found_index = NO_NODE;
    while index < end_index && found_index == NO_NODE {
        let node = &solid_nodes[index];
        let is_crossed = all(low <= (*node).bounds.high) && all(high >= (*node).bounds.low)
            && (((*node).flags >> (CONTROL_LAYERS_SHIFT + segment.layer)) & 1u) != 0u;
        found_index = select(NO_NODE, index, is_crossed && ((*node).flags & (CONTROL_KILL | CONTROL_SOLID)) != 0u);
        index = select((*node).next_index, index + 1u, is_crossed);
    }
    return found_index;
}

// Returns the fractions of `segment` between which a solid exists. The first is the greater if it never does.
fn get_solid_interval(node_index: u32, segment: Segment) -> vec2f {
    let seconds = segment.start_age - solid_nodes[node_index].ages;
    if seconds.x > segment.seconds + AGE_TOLERANCE || seconds.y < -AGE_TOLERANCE {
        return vec2f(1.0, 0.0);
    }
    return select(vec2f(0.0, 1.0), saturate(seconds / segment.seconds), segment.seconds > AGE_TOLERANCE);
}

// Before this frame, a solid is taken to rest where the frame found it.
fn get_solid_instance(node_index: u32, age: f32) -> SpriteInstance {
    return rewind_instance(solid_nodes[node_index].instance, solid_nodes[node_index].motion, min(age, frame.fields.seconds));
}

fn get_solid_velocity(node_index: u32, position: vec2f, age: f32) -> vec2f {
    let velocity = compute_point_velocity(get_solid_instance(node_index, age), solid_nodes[node_index].motion, position);
    return select(velocity, vec2f(0.0), age > 1.001 * frame.fields.seconds);
}

fn select_further(first: SolidSample, second: SolidSample) -> SolidSample {
    let is_second = second.distance > first.distance;
    return SolidSample(max(first.distance, second.distance), select(first.normal, second.normal, is_second));
}

// Its surface is where the collision texture's would be. Corners stay sharp, so a row of tiles is a flat floor.
fn sample_solid(node_index: u32, position: vec2f, age: f32) -> SolidSample {
    let instance = get_solid_instance(node_index, age);
    let texel_side = frame.fields.texel_side;
    let size = max(abs(instance.size), vec2f(MIN_SOLID_WIDTH * texel_side));
    let local = unrotate_vector(position - instance.center, instance.right) * sign(instance.size) / size;
    let side = select(vec2f(-1.0), vec2f(1.0), local >= vec2f(0.0));
    let box_distance = (abs(local) - 0.5) * size;
    var result = select_further(SolidSample(box_distance.x, vec2f(side.x, 0.0)), SolidSample(box_distance.y, vec2f(0.0, side.y)));
    let kind = get_region_kind(instance.region);
    if kind == REGION_RING {
        let gradient = normalize_or(local, vec2f(1.0, 0.0)) / size;
        let normal = normalize(gradient);
        let inner_radius = 0.5 * bitcast<f32>(instance.region.size);
        let distances = vec2f(length(local) - 0.5, inner_radius - length(local)) / length(gradient);
        result = SolidSample(distances.x, normal);
        if inner_radius > 0.0 {
            result = select_further(result, SolidSample(min(distances.y, -distances.x - MIN_SOLID_WIDTH * texel_side), -normal));
        }
    } else if kind == REGION_CONE {
        let gradient = vec2f(-0.5, side.y) / size;
        let edge_distance = (abs(local.y) - 0.5 * (local.x + 0.5)) / length(gradient);
        result = select_further(result, SolidSample(edge_distance, normalize(gradient)));
    }
    if kind >= REGION_MASK || instance.opacity < 0.5 {
        let weight = saturate(sample_region_alpha_from(solid_atlas, instance.region, local) * instance.opacity);
        result = select_further(result, SolidSample((0.5 - weight) * texel_side, vec2f(0.0)));
    }
    return SolidSample(result.distance, orient_vector(instance, result.normal));
}
