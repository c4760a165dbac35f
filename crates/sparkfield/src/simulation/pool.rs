//! The buffers that hold the particles. `simulation/pool.wgsl` describes their layout.

use bytemuck::{Pod, Zeroable};
use wgpu::{BindGroup, BufferUsages, ComputePass};

use super::state::{Anchor, CHUNK_SLOT_COUNT};
use crate::constants::{PAGE_SIZE, PAGE_TABLE_SECTION_COUNT, PAGES_PER_GROUP};
use crate::gpu::allocation::try_allocate;
use crate::gpu::buffer::{create_constant_buffer, create_storage_buffer, get_max_binding_bytes};
use crate::gpu::{ComputePipeline, Layout, Slot};
use crate::model::{MAX_CAPACITY, SetupError};

/// Bind group 3 of every kernel that accesses the pool: a chunk's uniforms, page table and particles.
pub(crate) const CHUNK_LAYOUT: Layout =
    Layout::for_compute(&[Slot::Uniform, Slot::ReadWriteStorage, Slot::ReadWriteStorage]);

pub(super) const PARTICLE_BYTES: u64 = 16;
pub(super) const QUEUE_HEADER_BYTES: u64 = size_of::<QueueHeader>() as u64;
const PAGE_BYTES: u64 = PAGE_SIZE as u64 * PARTICLE_BYTES;
const TABLE_BYTES_PER_PAGE: u64 = 4 * PAGE_TABLE_SECTION_COUNT as u64;
const MAX_CHUNK_COUNT: u32 = CHUNK_SLOT_COUNT / 2;
/// A group's last page is half empty on average. Allocating this multiple of the capacity compensates for most of that.
const OVERALLOCATION: f64 = 1.05;
/// Lavapipe terminates a shader after 65,535 loop iterations. This limits a workgroup whose particles may need many.
const MAX_GROUPS_PER_LONG_WORKGROUP: u32 = 8;

/// `ParticleQueue` in `simulation/particle.wgsl`, up to its array of particles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct QueueHeader {
    vertex_count: u32,
    pub particle_count: u32,
    first_vertex: u32,
    first_instance: u32,
    pub anchor: Anchor,
    pub clock: u32,
    requested_count: u32,
    padding: [u32; 2],
}

/// `ChunkUniforms` in `simulation/pool.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct ChunkUniforms {
    unused: [u32; 4],
    slot: u32,
    page_count: u32,
    first_slot: u32,
    zero: u32,
}

/// As much of a pool as one storage binding holds.
pub(super) struct PoolChunk {
    pub slot: u32,
    group: BindGroup,
}

pub(crate) struct Pool {
    pub capacity: u32,
    pub(super) pages_per_chunk: u32,
    pub(super) chunks: Vec<PoolChunk>,
    /// The size of a queue for all its particles, or for as many as one binding holds.
    pub(super) queue_bytes: u64,
    max_workgroup_count: u32,
}

impl Pool {
    /// Its chunks take the state's slots after those of the pool that it replaces.
    pub(super) fn new(device: &wgpu::Device, capacity: u32, replaced: Option<&Self>) -> Result<Self, SetupError> {
        let max_binding_bytes = get_max_binding_bytes(device);
        let max_pages_per_chunk =
            ((max_binding_bytes - QUEUE_HEADER_BYTES) / PAGE_BYTES) as u32 / PAGES_PER_GROUP * PAGES_PER_GROUP;
        let max_slot_count =
            f64::from(max_pages_per_chunk - 2 * PAGES_PER_GROUP) * f64::from(PAGE_SIZE) * f64::from(MAX_CHUNK_COUNT);
        let maximum = ((max_slot_count / OVERALLOCATION) as u32).min(MAX_CAPACITY);
        if !(1..=maximum).contains(&capacity) {
            return Err(SetupError::Capacity { requested: capacity, maximum });
        }
        let total_page_count = (f64::from(capacity) * OVERALLOCATION / f64::from(PAGE_SIZE)) as u32 + PAGES_PER_GROUP;
        let chunk_count = total_page_count.div_ceil(max_pages_per_chunk);
        let page_count = total_page_count.div_ceil(chunk_count).next_multiple_of(PAGES_PER_GROUP);
        let next_slot = replaced.and_then(|pool| pool.chunks.last()).map_or(0, |chunk| chunk.slot + 1);
        let first_slot = if next_slot + chunk_count <= CHUNK_SLOT_COUNT { next_slot } else { 0 };

        let create_chunk = |slot| {
            let uniforms = ChunkUniforms { unused: [0; 4], slot, page_count, first_slot, zero: 0 };
            let uniforms = create_constant_buffer(device, "pool chunk", &[uniforms], BufferUsages::UNIFORM);
            let page_table = create_storage_buffer(device, "page table", TABLE_BYTES_PER_PAGE * u64::from(page_count));
            let particles = create_storage_buffer(device, "particles", PAGE_BYTES * u64::from(page_count));
            PoolChunk {
                slot,
                group: CHUNK_LAYOUT.create_group(device, &[&uniforms, &page_table, &particles].map(Into::into)),
            }
        };
        let chunks = try_allocate(device, || (first_slot..first_slot + chunk_count).map(create_chunk).collect());
        Ok(Self {
            capacity,
            pages_per_chunk: page_count,
            chunks: chunks.ok_or(SetupError::Memory { capacity })?,
            queue_bytes: (QUEUE_HEADER_BYTES + PARTICLE_BYTES * u64::from(capacity)).min(max_binding_bytes),
            max_workgroup_count: device.limits().max_compute_workgroups_per_dimension,
        })
    }

    pub fn get_memory_bytes(&self) -> u64 {
        self.chunks.len() as u64 * u64::from(self.pages_per_chunk) * (PAGE_BYTES + TABLE_BYTES_PER_PAGE)
    }
}

/// Some chunks of a pool, ready for dispatches.
#[derive(Clone, Copy)]
pub(crate) struct PoolBinding<'a> {
    pub(super) pool: &'a Pool,
    pub(super) chunks: &'a [PoolChunk],
    pub(super) state_group: Option<&'a BindGroup>,
    /// Only sizes dispatches: every kernel is correct for any workgroup count.
    pub(super) estimated_live_count: f64,
}

impl PoolBinding<'_> {
    /// Returns about one workgroup for each group of pages in use. `has_long_loops` says that a particle may take many
    /// loop iterations.
    pub fn estimate_workgroup_count(&self, has_long_loops: bool) -> u32 {
        let group_count = self.pool.pages_per_chunk / PAGES_PER_GROUP;
        let estimate = (self.estimated_live_count * 1.15 / f64::from(PAGE_SIZE * PAGES_PER_GROUP)) as u32;
        let minimum = if has_long_loops { group_count.div_ceil(MAX_GROUPS_PER_LONG_WORKGROUP) } else { 1 };
        estimate.saturating_add(1).max(minimum).min(group_count)
    }

    /// Dispatches `pipeline` once for each chunk. The caller has set bind groups 0 and 1.
    pub fn dispatch_chunks(&self, pass: &mut ComputePass<'_>, pipeline: &ComputePipeline, workgroup_count: u32) {
        pass.set_pipeline(pipeline.get_or_compile());
        pass.set_bind_group(2, self.state_group, &[]);
        for chunk in self.chunks {
            pass.set_bind_group(3, &chunk.group, &[]);
            pass.dispatch_workgroups(workgroup_count.clamp(1, self.pool.max_workgroup_count), 1, 1);
        }
    }
}

#[test]
fn struct_layouts_match_wgsl() {
    use std::mem::offset_of;

    use crate::gpu::include_shader;
    use crate::gpu::shader_tests::{assert_same_fields, assert_same_layout};
    let shader = include_shader!("simulation/gather");
    assert_same_layout!(shader, ChunkUniforms, ChunkUniforms: unused slot page_count first_slot zero);
    let fields = [
        ("vertex_count", offset_of!(QueueHeader, vertex_count)),
        ("particle_count", offset_of!(QueueHeader, particle_count)),
        ("first_vertex", offset_of!(QueueHeader, first_vertex)),
        ("first_instance", offset_of!(QueueHeader, first_instance)),
        ("anchor", offset_of!(QueueHeader, anchor)),
        ("clock", offset_of!(QueueHeader, clock)),
        ("requested_count", offset_of!(QueueHeader, requested_count)),
        ("particles", size_of::<QueueHeader>()),
    ];
    assert_eq!(assert_same_fields(shader, "ParticleQueue", &fields) as u64, QUEUE_HEADER_BYTES + PARTICLE_BYTES);
}
