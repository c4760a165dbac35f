struct Block { center: vec3f, half_side: f32, color: vec4f }
struct VertexOutput {
    @builtin(position) position: vec4f,
    @location(0) world_position: vec3f,
    @location(1) color: vec3f,
}

@group(0) @binding(0) var<storage> world_to_clip: mat4x4f;
@group(0) @binding(1) var<storage> blocks: array<Block>;

@vertex
fn vertex_main(@builtin(vertex_index) vertex_index: u32, @builtin(instance_index) instance_index: u32) -> VertexOutput {
    // A cube as a 14-vertex triangle strip. Bit `vertex_index` of each mask is that vertex's x, y or z.
    let corner = vec3f((vec3u(0x287a, 0x02af, 0x31e3) >> vec3u(vertex_index)) & vec3u(1)) * 2.0 - 1.0;
    let block = blocks[instance_index];
    let world_position = block.center + corner * block.half_side;
    return VertexOutput(world_to_clip * vec4f(world_position, 1.0), world_position, block.color.rgb);
}

@fragment
fn fragment_main(input: VertexOutput) -> @location(0) vec4f {
    let normal = normalize(cross(dpdy(input.world_position), dpdx(input.world_position)));
    let cell = vec3i(floor(input.world_position * 2.0 + 0.25));
    let checker = 0.45 + 0.55 * f32((cell.x + cell.y + cell.z) & 1);
    return vec4f(input.color * checker * dot(abs(normal), vec3f(0.45, 1.0, 0.75)), 1.0);
}
