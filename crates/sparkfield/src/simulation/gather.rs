//! The pass that copies particles out of the pool, in order.

use wgpu::{BufferUsages, ComputePass};

use super::pool::{CHUNK_LAYOUT, PARTICLE_BYTES, Pool, PoolBinding, QUEUE_HEADER_BYTES};
use super::store::STATE_LAYOUT;
use crate::constants::{COUNTER_CHILDREN, COUNTER_LIVE, COUNTER_SELECTED, RAMP_COUNT, WORKGROUP_SIZE};
use crate::gpu::buffer::{DynamicBuffer, create_buffer};
use crate::gpu::{ComputePipeline, DeviceContext, Layout, PipelineBatch, Program, Slot, include_shader};

const MASK_LAYOUT: Layout = Layout::for_compute(&[Slot::ReadOnlyStorage]);
const OUTPUT_LAYOUT: Layout = Layout::for_compute(&[Slot::ReadWriteStorage]);
const PROGRAM: Program<'_> = Program {
    shader: include_shader!("simulation/gather"),
    layouts: &[MASK_LAYOUT, OUTPUT_LAYOUT, STATE_LAYOUT, CHUNK_LAYOUT],
};

/// A bit for each ramp id.
pub(crate) type RampMask = [u32; RAMP_COUNT / 32];

/// Which particles a gather copies. The previous kernel must have counted them.
#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum GatherFilter {
    Live = COUNTER_LIVE,
    /// A copy of each dead particle for each of its children.
    Children = COUNTER_CHILDREN,
    /// The live particles of the ramps in a [`RampMask`].
    Selected = COUNTER_SELECTED,
}

/// The output of a gather: `ParticleQueue` in `simulation/particle.wgsl`.
pub(crate) struct ParticleQueue {
    label: &'static str,
    buffer: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl ParticleQueue {
    /// Creates the smallest queue that can be bound.
    pub fn new(device: &wgpu::Device, label: &'static str) -> Self {
        Self::with_size(device, label, QUEUE_HEADER_BYTES + PARTICLE_BYTES)
    }

    pub(super) fn for_pool(device: &wgpu::Device, label: &'static str, pool: &Pool) -> Self {
        Self::with_size(device, label, pool.queue_bytes)
    }

    fn with_size(device: &wgpu::Device, label: &'static str, size: u64) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_SRC;
        let buffer = create_buffer(device, label, size, usage);
        Self { label, group: OUTPUT_LAYOUT.create_group(device, &[(&buffer).into()]), buffer }
    }

    /// Reallocates the queue, which empties it, unless it already has the size for `pool`.
    pub fn resize_for(&mut self, device: &wgpu::Device, pool: &Pool) {
        if self.buffer.size() != pool.queue_bytes {
            *self = Self::for_pool(device, self.label, pool);
        }
    }

    pub fn get_buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }
}

pub(crate) struct GatherPass {
    context: DeviceContext,
    compute_indices: ComputePipeline,
    copy: ComputePipeline,
    mask_buffer: DynamicBuffer,
    mask_group: wgpu::BindGroup,
}

impl GatherPass {
    pub fn new(context: &DeviceContext, filter: GatherFilter) -> Self {
        let [compute_indices, copy] = ["compute_output_indices", "gather_particles"]
            .map(|entry_point| context.pipelines.request_compute(PROGRAM, entry_point, &[("FILTER", filter as u32)]));
        // A mask is smaller than a new buffer, so the buffer is never reallocated.
        let mask_buffer = DynamicBuffer::new_storage(&context.device, "ramp mask");
        let mask_group = MASK_LAYOUT.create_group(&context.device, &[(&mask_buffer).into()]);
        Self { context: context.clone(), compute_indices, copy, mask_buffer, mask_group }
    }

    pub fn collect_pipelines(&self, batch: &mut PipelineBatch) {
        batch.add_pipeline(&self.compute_indices);
        batch.add_pipeline(&self.copy);
    }

    /// Sets the ramps of [`GatherFilter::Selected`].
    pub fn select_ramps(&mut self, encoder: &mut wgpu::CommandEncoder, mask: &RampMask) {
        self.mask_buffer.write_items(encoder, mask);
    }

    pub fn dispatch_gather(&self, pass: &mut ComputePass<'_>, pool: PoolBinding<'_>, output: &ParticleQueue) {
        let workgroup_count = pool.estimate_workgroup_count(true);
        pass.set_bind_group(0, &self.mask_group, &[]);
        pass.set_bind_group(1, &output.group, &[]);
        pool.dispatch_chunks(pass, &self.compute_indices, workgroup_count.div_ceil(WORKGROUP_SIZE));
        pool.dispatch_chunks(pass, &self.copy, workgroup_count);
    }

    /// Gathers in a compute pass of its own.
    pub fn record_gather(&self, encoder: &mut wgpu::CommandEncoder, pool: PoolBinding<'_>, output: &ParticleQueue) {
        self.dispatch_gather(&mut self.context.begin_compute_pass(encoder, "gather"), pool, output);
    }
}
