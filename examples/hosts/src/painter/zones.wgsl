// Appended to `sparkfield::CONTROL_WGSL`, which defines `sparkfield_encode`.

struct GridTransforms { world_to_clip: mat4x4f, world_to_axes: mat2x2f }
struct Zone { center: vec2f, size: vec2f, direction: vec2f, ramp_id: u32, speed: f32 }
struct VertexOutput { @builtin(position) position: vec4f, @location(0) @interpolate(flat) texel: vec4f }

@group(0) @binding(0) var<storage> grid: GridTransforms;
@group(0) @binding(1) var<storage> zones: array<Zone>;

@vertex
fn vertex_main(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> VertexOutput {
    let zone = zones[instance_index];
    let corner = zone.center + zone.size * (vec2f(vec2u(vertex_index & 1, vertex_index >> 1)) - 0.5);
    // B is relative to the target's axes, which rotate with the camera.
    let texel = sparkfield_encode(zone.ramp_id, zone.speed, grid.world_to_axes * zone.direction, 1.0);
    return VertexOutput(grid.world_to_clip * vec4f(corner, 0.0, 1.0), texel);
}

@fragment
fn fragment_main(input: VertexOutput) -> @location(0) vec4f {
    return input.texel;
}
