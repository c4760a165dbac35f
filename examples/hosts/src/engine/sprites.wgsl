struct ShipInstance { center: vec2f, half_size: vec2f, depth: f32, padding: f32 }
struct VertexOutput { @builtin(position) position: vec4f, @location(0) uv: vec2f }

@group(0) @binding(0) var<storage> ships: array<ShipInstance>;
@group(0) @binding(1) var ship_texture: texture_2d<f32>;

@vertex
fn vertex_main(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> VertexOutput {
    let ship = ships[instance_index];
    let uv = vec2f(vec2u(vertex_index & 1, vertex_index >> 1));
    return VertexOutput(vec4f(ship.center + ship.half_size * (uv - 0.5) * vec2f(2.0, -2.0), ship.depth, 1.0), uv);
}

@fragment
fn fragment_main(input: VertexOutput) -> @location(0) vec4f {
    let uv = clamp(input.uv, vec2f(0.0), vec2f(0.999));
    let color = textureLoad(ship_texture, vec2u(uv * vec2f(textureDimensions(ship_texture))), 0);
    if color.a < 0.5 {
        discard;
    }
    // Darken ships with distance.
    return vec4f(color.rgb * 2.0 * (1.0 - input.position.z), 1.0);
}
