//! The state that persists on the GPU, each frame's uniforms, and the counts that are read back.

use std::sync::{Arc, Mutex};

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Vec2};

use crate::control::FieldUniforms;
use crate::gpu::buffer::create_storage_buffer;
use crate::gpu::lock_mutex;
use crate::gpu::readback::Readback;

/// Enough for the chunks of a pool and of the pools that it replaces.
pub(super) const CHUNK_SLOT_COUNT: u32 = 1024;
const CHUNK_STATE_BYTES: u64 = 48;

/// Particle counts. They are read back from the GPU, so they are a frame or two old.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// The particles that are alive.
    pub live: u32,
    /// The total that have spawned. It is always `died + live`.
    pub born: u64,
    /// The total that have died.
    pub died: u64,
    /// The total that a full pool did not spawn, or evicted to make room for a spawn, which then is not in `born`.
    pub dropped: u64,
    /// The last frame's sprites, camera and wind that were ignored because of a NaN, an infinity or a size of zero, or
    /// because the atlas was full.
    pub skipped_sprites: u32,
    /// The texels of the host's control texture that held a NaN or an infinity, and had no effect.
    pub broken_texels: u32,
    /// The total of the steps and images that were skipped because the device was out of memory. It does not lag.
    pub failed_allocations: u64,
}

/// `Anchor` in `simulation/particle.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Anchor {
    pub whole: IVec2,
    pub fraction: Vec2,
}

impl Anchor {
    /// The integer part wraps, which is harmless because only differences between anchors are used.
    pub fn new(position: DVec2) -> Self {
        Self { whole: position.floor().as_i64vec2().as_ivec2(), fraction: (position - position.floor()).as_vec2() }
    }

    pub fn get_offset_from(self, start: Self) -> DVec2 {
        self.whole.wrapping_sub(start.whole).as_dvec2() + (self.fraction - start.fraction).as_dvec2()
    }
}

/// `FrameUniforms` in `simulation/state.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct FrameUniforms {
    pub fields: FieldUniforms,
    pub anchor: Anchor,
    pub wind: Vec2,
    pub camera_velocity: Vec2,
    pub dt: f32,
    pub tick_count: u32,
    pub initial_clock: u32,
    pub seed: u32,
    pub epoch: u32,
    pub generation: u32,
    pub first_chunk_slot: u32,
    pub chunk_count: u32,
    pub pages_per_chunk: u32,
    pub capacity: u32,
    pub migration_source: u32,
    pub emitter_count: u32,
    pub cell_count: u32,
    pub full_weight: f32,
    pub push: f32,
    pub damping: f32,
    pub sweep_count: u32,
    pub frame_number: u32,
    pub is_paused: u32,
    pub catch_up_seconds: f32,
}

/// `SimulationState` in `simulation/state.wgsl`, up to its array of chunks.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct StateHeader {
    total_spawned: u64,
    total_died: u64,
    total_dropped: u64,
    live_count: u32,
    death_count: u32,
    non_finite_texel_count: u32,
    pending_non_finite_texel_count: u32,
    clock: u32,
    epoch: u32,
    anchor: Anchor,
    previous_anchor: Anchor,
    queued_spawn_count: u32,
    requested_spawn_count: u32,
    accepted_spawn_count: u32,
    sweep_index: u32,
    is_sweeping: u32,
    eviction_threshold: u32,
    eviction_count: u32,
    natural_death_count: u32,
    unmet_demand: f32,
    frame_number: u32,
    last_cyclic_frame: u32,
    catch_up_index: u32,
}

pub(super) const CATCH_UP_INDEX_OFFSET: u64 = std::mem::offset_of!(StateHeader, catch_up_index) as u64;

/// The latest header that was read back.
#[derive(Clone, Copy, Default)]
struct CounterSnapshot {
    header: StateHeader,
    /// The values that the [`SimulationState`] had when it requested the header.
    spawn_bound_sum: f64,
    request_index: u64,
}

/// As of the frame `frame_number`, the last frame that stepped a particle whose ramp is among its own descendants.
#[derive(Clone, Copy)]
pub(crate) struct CycleReport {
    pub(super) frame_number: u32,
    pub(super) last_cyclic_frame: u32,
}

pub(crate) struct SimulationState {
    pub(super) buffer: wgpu::Buffer,
    readback: Readback,
    snapshot: Arc<Mutex<CounterSnapshot>>,
    /// The sum of every frame's upper bound of spawns from emitters.
    spawn_bound_sum: f64,
    request_count: u64,
}

impl SimulationState {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let header_bytes = size_of::<StateHeader>() as u64;
        let size = header_bytes + u64::from(CHUNK_SLOT_COUNT) * CHUNK_STATE_BYTES;
        Self {
            buffer: create_storage_buffer(device, "simulation state", size),
            readback: Readback::new(header_bytes),
            snapshot: Arc::default(),
            spawn_bound_sum: 0.0,
            request_count: 0,
        }
    }

    pub fn add_spawn_bound(&mut self, max_spawn_count: f64) {
        self.spawn_bound_sum += max_spawn_count;
    }

    /// Returns an upper bound of the live count, excluding recent children. It only sizes dispatches.
    pub(super) fn estimate_live_count(&self) -> f64 {
        let snapshot = lock_mutex(&self.snapshot);
        f64::from(snapshot.header.live_count) + self.spawn_bound_sum - snapshot.spawn_bound_sum
    }

    pub fn request_readback(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        self.request_count += 1;
        let (snapshot, spawn_bound_sum, request_index) =
            (self.snapshot.clone(), self.spawn_bound_sum, self.request_count);
        self.readback.request_read(device, encoder, &self.buffer, move |bytes| {
            let mut snapshot = lock_mutex(&snapshot);
            if request_index > snapshot.request_index {
                *snapshot =
                    CounterSnapshot { header: bytemuck::pod_read_unaligned(bytes), spawn_bound_sum, request_index };
            }
        });
    }

    /// Returns true if the counts that were read back are from an epoch after `epoch`.
    pub fn has_counts_after(&self, epoch: u32) -> bool {
        lock_mutex(&self.snapshot).header.epoch.wrapping_sub(epoch).cast_signed() > 0
    }

    pub fn get_cycle_report(&self) -> CycleReport {
        let StateHeader { frame_number, last_cyclic_frame, .. } = lock_mutex(&self.snapshot).header;
        CycleReport { frame_number, last_cyclic_frame }
    }

    pub fn get_counts(&self, skipped_sprites: u32) -> Counts {
        let header = lock_mutex(&self.snapshot).header;
        Counts {
            live: header.live_count,
            born: header.total_spawned,
            died: header.total_died + u64::from(header.death_count),
            dropped: header.total_dropped,
            skipped_sprites,
            broken_texels: header.non_finite_texel_count,
            failed_allocations: 0,
        }
    }
}

#[test]
fn struct_layouts_match_wgsl() {
    use std::mem::offset_of;

    use crate::gpu::include_shader;
    use crate::gpu::shader_tests::{assert_same_fields, assert_same_layout, get_struct_layout};
    let shader = include_shader!("simulation/step");
    assert_same_layout!(shader, Anchor, Anchor: whole fraction);
    assert_same_layout!(shader, FrameUniforms, FrameUniforms:
        fields anchor wind camera_velocity dt tick_count initial_clock seed epoch generation first_chunk_slot
        chunk_count pages_per_chunk capacity migration_source emitter_count cell_count full_weight push damping
        sweep_count frame_number is_paused catch_up_seconds);
    macro_rules! state_fields {
        ($($field:ident)*) => {
            [$((stringify!($field), offset_of!(StateHeader, $field)),)* ("chunks", size_of::<StateHeader>())]
        };
    }
    let fields = state_fields!(
        total_spawned total_died total_dropped live_count death_count non_finite_texel_count
        pending_non_finite_texel_count clock epoch anchor previous_anchor queued_spawn_count requested_spawn_count
        accepted_spawn_count sweep_index is_sweeping eviction_threshold eviction_count natural_death_count unmet_demand
        frame_number last_cyclic_frame catch_up_index
    );
    assert_same_fields(shader, "SimulationState", &fields);
    assert_eq!(get_struct_layout(shader, "ChunkState").1 as u64, CHUNK_STATE_BYTES);
}
