// The transform between a target's texels and the world. World positions are in pixels from the anchor.

struct Grid {
    // See `common/uniform.wgsl`.
    unused: vec4u,
    // Two columns each, because a uniform mat2x2 is laid out differently on some backends.
    to_texel: vec4f,
    to_world: vec4f,
    // The anchor's texel coordinates.
    origin: vec2f,
    size: vec2f,
}

fn vector_to_texels(grid: Grid, vector: vec2f) -> vec2f {
    return grid.to_texel.xy * vector.x + grid.to_texel.zw * vector.y;
}

fn vector_to_world(grid: Grid, vector: vec2f) -> vec2f {
    return grid.to_world.xy * vector.x + grid.to_world.zw * vector.y;
}

fn world_to_texel(grid: Grid, position: vec2f) -> vec2f {
    return vector_to_texels(grid, position) + grid.origin;
}

fn texel_to_world(grid: Grid, texel: vec2f) -> vec2f {
    return vector_to_world(grid, texel - grid.origin);
}

fn texel_to_clip(grid: Grid, texel: vec2f) -> vec4f {
    return vec4f(vec2f(2.0, -2.0) * texel / grid.size + vec2f(-1.0, 1.0), 0.0, 1.0);
}

fn is_inside_grid(grid: Grid, texel: vec2f) -> bool {
    return all(texel >= vec2f(0.0)) & all(texel < grid.size);
}
