@group(0) @binding(0) var hdr_texture: texture_2d<f32>;

@vertex
fn vertex_main(@builtin(vertex_index) vertex_index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(vec2u(vertex_index & 1, vertex_index >> 1)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment_main(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(1.0 - exp(-1.5 * textureLoad(hdr_texture, vec2u(position.xy), 0).rgb), 1.0);
}
