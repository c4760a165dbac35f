// Blends the background, the scene sprites and the particle layers onto the canvas, back to front.

import constants::{FAR_DEPTH, KERNEL_SIDE, SOURCE_BACKGROUND, SOURCE_SPRITE, TILE_SIDE};
import package::common::color::{get_max_channel, round_to_half};
import super::backdrop::{
    BACKDROP_BLUR, BACKDROP_COLOR, Backdrop, Focus, HAS_BACKDROP, blend_into_backdrop, compute_signed_blur, load_backdrop,
};
import super::screen_quad::{ScreenQuad, canvas_to_quad, is_inside_quad, sample_quad};

struct Parameters {
    background: vec4f,
    tiles_per_row: u32,
    writes_depth: u32,
    is_first_pass: u32,
    is_last_pass: u32,
    focus: Focus,
}

struct Layer {
    quad: ScreenQuad,
    depth: f32,
    // A particle layer's index, or a `SOURCE_` constant.
    source: u32,
}

@group(1) @binding(0) var<storage> parameters: Parameters;
@group(0) @binding(0) var<storage> layers: array<Layer>;
// For each tile, the index in this array at which its list starts; then the lists, which index `layers`.
@group(0) @binding(1) var<storage> tile_lists: array<u32>;
@group(0) @binding(2) var transient_atlas: texture_2d<f32>;
@group(0) @binding(3) var particle_layer_0: texture_2d<f32>;
@group(0) @binding(4) var particle_layer_1: texture_2d<f32>;
@group(0) @binding(5) var particle_layer_2: texture_2d<f32>;
@group(0) @binding(6) var particle_layer_3: texture_2d<f32>;
@group(0) @binding(7) var output: texture_storage_2d<rgba16float, write>;
@group(0) @binding(8) var output_depth: texture_storage_2d<r32float, write>;
// The unrounded colour between two passes.
@group(0) @binding(9) var partial_input: texture_2d<f32>;
@group(0) @binding(10) var partial_output: texture_storage_2d<rgba32float, write>;
@group(0) @binding(11) var input_backdrop: texture_2d_array<f32>;
@group(0) @binding(12) var output_backdrop: texture_storage_2d_array<rgba16float, write>;

fn sample_layer(layer: Layer, position: vec2f) -> vec4f {
    if layer.source >= SOURCE_SPRITE {
        return sample_quad(transient_atlas, layer.quad, position);
    } else if layer.source == 0u {
        return sample_quad(particle_layer_0, layer.quad, position);
    } else if layer.source == 1u {
        return sample_quad(particle_layer_1, layer.quad, position);
    } else if layer.source == 2u {
        return sample_quad(particle_layer_2, layer.quad, position);
    }
    return sample_quad(particle_layer_3, layer.quad, position);
}

// A layer sets a pixel's depth if it covers at least half of it, or adds light that stands out from it.
fn is_dominant(source: vec4f, destination: vec4f) -> bool {
    return source.a >= 0.5 || get_max_channel(source.rgb) - source.a > 0.25 * get_max_channel(destination.rgb) + 0.002;
}

@compute @workgroup_size(KERNEL_SIDE, KERNEL_SIDE)
fn composite_layers(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) workgroup_id: vec3u) {
    if any(id.xy >= textureDimensions(output)) {
        return;
    }
    // Derived from the workgroup, so that compilers see that the list is uniform.
    let tile = KERNEL_SIDE * workgroup_id.xy / TILE_SIDE;
    let tile_index = tile.y * parameters.tiles_per_row + tile.x;
    let list_end = tile_lists[tile_index + 1u];
    var color = parameters.background;
    var backdrop = Backdrop(color.rgb, 1.0, vec3f(1.0), compute_signed_blur(parameters.focus, FAR_DEPTH));
    if parameters.is_first_pass == 0u {
        color = textureLoad(partial_input, id.xy, 0);
        if HAS_BACKDROP {
            backdrop = load_backdrop(input_backdrop, vec2i(id.xy));
        }
    }
    var depth = FAR_DEPTH;
    // A later pass keeps the depth of the earlier ones, unless one of its own layers sets it.
    var has_depth = parameters.is_first_pass != 0u;
    for (var list_index = tile_lists[tile_index]; list_index < list_end; list_index++) {
        let layer = layers[tile_lists[list_index]];
        let position = canvas_to_quad(layer.quad, vec2f(id.xy) + 0.5);
        if layer.source == SOURCE_BACKGROUND || is_inside_quad(layer.quad, position) {
            let source = sample_layer(layer, position);
            let sets_depth = is_dominant(source, color);
            depth = select(depth, layer.depth, sets_depth);
            has_depth |= sets_depth;
            color = source + color * (1.0 - source.a);
            if HAS_BACKDROP {
                let blur = compute_signed_blur(parameters.focus, layer.depth);
                backdrop = blend_into_backdrop(backdrop, source, blur, sets_depth, color.rgb);
            }
        }
    }
    if parameters.is_last_pass != 0u {
        textureStore(output, id.xy, round_to_half(color));
    } else {
        textureStore(partial_output, id.xy, color);
    }
    if HAS_BACKDROP {
        textureStore(output_backdrop, id.xy, BACKDROP_COLOR, round_to_half(vec4f(backdrop.color, backdrop.transmittance)));
        textureStore(output_backdrop, id.xy, BACKDROP_BLUR, vec4f(backdrop.response, backdrop.blur));
    }
    if parameters.writes_depth != 0u && has_depth {
        textureStore(output_depth, id.xy, vec4f(depth));
    }
}
