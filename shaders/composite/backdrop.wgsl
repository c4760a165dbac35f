// The backdrop is the share of each pixel that does not come from a layer in focus. Depth of field blurs only that
// share, so a translucent or additive layer stays sharp over it. Every stage before depth of field keeps it up to date.

import constants::{FALLOFF_HARD, FALLOFF_SMOOTH};

override HAS_BACKDROP: bool;

// The layers of its texture array: `color` and `transmittance`, then `response` and `blur`.
const BACKDROP_COLOR: i32 = 0;
const BACKDROP_BLUR: i32 = 1;

struct Backdrop {
    // Multiplied by `transmittance`.
    color: vec3f,
    // The fraction of the pixel that no layer in focus covers.
    transmittance: f32,
    // How much a change in `color` changes the pixel. It is 1 before tone mapping.
    response: vec3f,
    // As `compute_signed_blur` returns it.
    blur: f32,
}

struct Focus {
    depth: f32,
    range: f32,
    transition: f32,
    // A `FALLOFF_` constant.
    falloff: u32,
    level_count: u32,
}

// Returns the blur at `depth` in levels: negative before the focus, positive beyond it.
fn compute_signed_blur(focus: Focus, depth: f32) -> f32 {
    let focus_offset = depth - focus.depth;
    var fraction = saturate((abs(focus_offset) - focus.range) / focus.transition);
    if focus.falloff == FALLOFF_SMOOTH {
        fraction = smoothstep(0.0, 1.0, fraction);
    } else if focus.falloff == FALLOFF_HARD {
        fraction = f32(fraction > 0.0);
    }
    return sign(focus_offset) * fraction * f32(focus.level_count);
}

fn load_backdrop(backdrops: texture_2d_array<f32>, texel: vec2i) -> Backdrop {
    let color = textureLoad(backdrops, texel, BACKDROP_COLOR, 0);
    let blur = textureLoad(backdrops, texel, BACKDROP_BLUR, 0);
    return Backdrop(color.rgb, color.a, blur.rgb, blur.a);
}

// Updates `backdrop` for a layer with the colour `source`, which has made the pixel `blended`. `sets_depth` is true if
// the pixel now has the layer's depth.
fn blend_into_backdrop(backdrop: Backdrop, source: vec4f, blur: f32, sets_depth: bool, blended: vec3f) -> Backdrop {
    if sets_depth && blur != 0.0 {
        return Backdrop(blended, 1.0, vec3f(1.0), blur);
    }
    // A faint layer fades into the backdrop over the first level, so that it does not pop when the focus moves.
    let sharpness = saturate(1.0 - abs(blur));
    let color = source.rgb * (1.0 - sharpness) * backdrop.transmittance + backdrop.color * (1.0 - source.a);
    return Backdrop(color, backdrop.transmittance * saturate(1.0 - sharpness * source.a), backdrop.response, backdrop.blur);
}
