// The frame's uniforms, and the state that persists between frames.

import package::common::grid::Grid;
import super::particle::Anchor;

// Describes the textures and the solid tree that the step reads.
struct FieldUniforms {
    // The control target's, and that of the coarse steering around it.
    grid: Grid,
    outer_grid: Grid,
    // `FRAME_` constants.
    flags: u32,
    // 1 if each particle layer has its own array layer in that grid's textures, else 0.
    layer_stride: u32,
    outer_layer_stride: u32,
    // Multiplies the pushes in both steering textures.
    steering_scale: f32,
    // The longer side of the control target's texels, in world pixels.
    texel_side: f32,
    // The solid tree lists the moving solids first.
    moving_node_count: u32,
    node_count: u32,
    // The length of the host's frame.
    seconds: f32,
}

struct FrameUniforms {
    fields: FieldUniforms,
    anchor: Anchor,
    wind: vec2f,
    camera_velocity: vec2f,
    // 0 in a round that only spawns and steps children.
    dt: f32,
    // `dt` in clock ticks.
    tick_count: u32,
    // The clock restarts from this value when the epoch changes.
    initial_clock: u32,
    seed: u32,
    // A new epoch removes every particle.
    epoch: u32,
    // A chunk of another generation is empty.
    generation: u32,
    first_chunk_slot: u32,
    chunk_count: u32,
    pages_per_chunk: u32,
    capacity: u32,
    // 1 plus the slot of the chunk whose particles migrate into this pool, or 0.
    migration_source: u32,
    emitter_count: u32,
    cell_count: u32,
    // The weight of a cell that emits at its full rate.
    full_weight: f32,
    // Includes the steering scale.
    push: f32,
    damping: f32,
    // The number of sweeps that are dispatched: 0, or `SWEEP_COUNT` if the pool may be full.
    sweep_count: u32,
    // Counts the frames that were not paused, and never restarts.
    frame_number: u32,
    is_paused: u32,
    // The longest time through which one dispatch integrates a new particle.
    catch_up_seconds: f32,
}

struct ChunkState {
    generation: u32,
    live_count: atomic<u32>,
    // The length of the stack of free pages.
    free_page_count: atomic<u32>,
    // Pages from this index on have never been used.
    high_water_mark: u32,
    // The two values before this frame's allocation.
    previous_free_page_count: u32,
    previous_high_water_mark: u32,
    group_count: u32,
    previous_group_count: u32,
    listed_page_count: u32,
    first_spawn_index: u32,
    spawn_count: u32,
    gathered_count: u32,
}

// It is on the GPU so that a frame that is never submitted changes nothing.
struct SimulationState {
    // 64 bits each.
    total_spawned: vec2u,
    total_died: vec2u,
    total_dropped: vec2u,
    live_count: atomic<u32>,
    // This frame's deaths, not yet in `total_died`.
    death_count: atomic<u32>,
    non_finite_texel_count: u32,
    pending_non_finite_texel_count: atomic<u32>,
    clock: u32,
    epoch: u32,
    anchor: Anchor,
    previous_anchor: Anchor,
    // This frame's spawns. Those from the spawn queue have the first indices.
    queued_spawn_count: u32,
    requested_spawn_count: u32,
    accepted_spawn_count: u32,
    // The sweeps that this frame has dispatched so far.
    sweep_index: u32,
    // 1 if the next sweep runs.
    is_sweeping: u32,
    // The fraction of the particles that it evicts, in 32-bit fixed point.
    eviction_threshold: u32,
    // The evictions among `death_count`.
    eviction_count: atomic<u32>,
    // The deaths of this frame, without evictions.
    natural_death_count: u32,
    // An estimate of how many dropped particles would be alive in an unlimited pool.
    unmet_demand: f32,
    frame_number: u32,
    // The last frame that stepped a particle of a ramp with `RAMP_IS_CYCLIC`.
    last_cyclic_frame: atomic<u32>,
    // The dispatches that follow this one in integrating the new particles. The CPU copies it in.
    catch_up_index: u32,
    chunks: array<ChunkState>,
}

@group(2) @binding(0) var<uniform> frame: FrameUniforms;
@group(2) @binding(1) var<storage, read_write> state: SimulationState;

// Returns the array layer of the control target's textures that acts on the particle layer `layer`.
fn get_array_layer(layer: u32) -> i32 {
    return i32(layer * frame.fields.layer_stride);
}
