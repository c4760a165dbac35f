//! The pass that begins a frame: it weighs the emission cells, allocates pages and fills them.

use wgpu::CommandEncoder;

use super::emitters::{Emitter, EmitterList};
use super::gather::ParticleQueue;
use super::pool::{CHUNK_LAYOUT, PoolBinding};
use super::state::FrameUniforms;
use super::store::{ParticleStore, STATE_LAYOUT};
use crate::constants::{PAGE_SIZE, WORKGROUP_SIZE};
use crate::control::ControlTarget;
use crate::gpu::buffer::{DynamicBuffer, get_max_element_count};
use crate::gpu::{
    CachedBindGroup, ComputePipeline, DeviceContext, Layout, PipelineBatch, Program, Slot, include_shader,
};
use crate::sprite::SPRITE_LAYOUT;

/// The painted texture, the emitters, the prefix sums and the spawn queue.
const EMISSION_LAYOUT: Layout =
    Layout::for_compute(&[Slot::Texture, Slot::ReadOnlyStorage, Slot::ReadWriteStorage, Slot::ReadWriteStorage]);
const LAYOUTS: &[Layout] = &[SPRITE_LAYOUT, EMISSION_LAYOUT, STATE_LAYOUT, CHUNK_LAYOUT];
/// Sizes the dispatch, because the CPU does not know the number of children.
const MIN_ESTIMATED_CHILD_COUNT: f64 = 65_536.0;
/// One removes expired particles, and one evicts.
pub(crate) const SWEEP_COUNT: u32 = 2;
/// Most sweeps exit at once, so they have no more workgroups than fill a GPU.
const MAX_SWEEP_WORKGROUP_COUNT: u32 = 1024;

pub(crate) struct SpawnPass {
    context: DeviceContext,
    weigh: ComputePipeline,
    allocate: ComputePipeline,
    sweep: ComputePipeline,
    spawn: ComputePipeline,
    emitter_buffer: DynamicBuffer,
    prefix_sums: DynamicBuffer,
    /// A gather fills it after a step, and the next frame spawns from it.
    pub child_queue: ParticleQueue,
    emission_group: CachedBindGroup,
}

impl SpawnPass {
    pub fn new(context: &DeviceContext) -> Self {
        let request_pipeline = |shader, entry_point| {
            context.pipelines.request_compute(Program { shader, layouts: LAYOUTS }, entry_point, &[])
        };
        Self {
            context: context.clone(),
            weigh: request_pipeline(include_shader!("simulation/weigh"), "weigh_cells"),
            allocate: request_pipeline(include_shader!("simulation/allocate"), "allocate_spawns"),
            sweep: request_pipeline(include_shader!("simulation/sweep"), "sweep_particles"),
            spawn: request_pipeline(include_shader!("simulation/spawn"), "spawn_particles"),
            emitter_buffer: DynamicBuffer::new_storage(&context.device, "emitters"),
            prefix_sums: DynamicBuffer::new_storage(&context.device, "emission prefix sums"),
            child_queue: ParticleQueue::new(&context.device, "child spawn queue"),
            emission_group: CachedBindGroup::new(&context.device, EMISSION_LAYOUT),
        }
    }

    pub fn collect_pipelines(&self, batch: &mut PipelineBatch) {
        // Even a plain shape needs `weigh`, once it crosses the target's edge.
        [&self.spawn, &self.weigh, &self.allocate, &self.sweep]
            .into_iter()
            .for_each(|pipeline| batch.add_pipeline(pipeline));
    }

    /// Spawns the frame that `store.uniforms` describes, from `emitters` and from the child queue.
    pub fn record_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        store: &mut ParticleStore,
        control: &ControlTarget,
        emitters: &mut EmitterList,
        has_children: bool,
    ) {
        let cell_count = emitters.assign_cells(get_max_element_count::<Emitter>(&self.context.device));
        let emitter_count = emitters.emitters.len() as u32;
        self.emitter_buffer.write_items(encoder, &emitters.emitters);
        self.prefix_sums
            .reserve_bytes(4 * u64::from(get_block_count(cell_count) * (WORKGROUP_SIZE + 1) + emitter_count));
        let max_spawn_count = emitters.max_spawn_count.min(store.pool.capacity.into());
        store.state.add_spawn_bound(max_spawn_count);
        let child_count =
            if has_children { MIN_ESTIMATED_CHILD_COUNT.max(store.state.estimate_live_count() / 16.0) } else { 0.0 };
        // The sum of all weights must fit 32 bits.
        let full_weight = (u32::MAX / (cell_count + 1)).min(1 << 16) as f32;
        let uniforms = FrameUniforms { emitter_count, cell_count, full_weight, ..store.uniforms };
        store.upload_uniforms(encoder, uniforms);
        let queue = self.child_queue.get_buffer().clone();
        self.record_pass(encoder, store.bind_pool(), control, &queue, &uniforms, max_spawn_count + child_count);
    }

    /// Moves the particles in `queue`, which were gathered from the chunk at `source_slot`, into the pool.
    pub(super) fn record_migration(
        &mut self,
        encoder: &mut CommandEncoder,
        store: &mut ParticleStore,
        control: &ControlTarget,
        queue: &ParticleQueue,
        (source_slot, max_count): (u32, u32),
    ) {
        let uniforms = FrameUniforms {
            dt: 0.0,
            tick_count: 0,
            is_paused: 1,
            sweep_count: 0,
            migration_source: source_slot + 1,
            ..store.uniforms
        };
        store.upload_uniforms(encoder, uniforms);
        self.record_pass(encoder, store.bind_pool(), control, queue.get_buffer(), &uniforms, max_count.into());
    }

    fn record_pass(
        &mut self,
        encoder: &mut CommandEncoder,
        pool: PoolBinding<'_>,
        control: &ControlTarget,
        queue: &wgpu::Buffer,
        &FrameUniforms { cell_count, sweep_count, .. }: &FrameUniforms,
        estimated_spawn_count: f64,
    ) {
        let resources =
            [control.get_painted_texture(), (&self.emitter_buffer).into(), (&self.prefix_sums).into(), queue.into()];
        let mut pass = self.context.begin_compute_pass(encoder, "spawn");
        pass.set_bind_group(0, control.get_sprite_group(), &[]);
        pass.set_bind_group(1, self.emission_group.bind_resources(&resources), &[]);
        // These two run once for the whole pool.
        let first_chunk = PoolBinding { chunks: &pool.chunks[..1], ..pool };
        if cell_count > 0 {
            first_chunk.dispatch_chunks(&mut pass, &self.weigh, get_block_count(cell_count));
        }
        first_chunk.dispatch_chunks(&mut pass, &self.allocate, 1);
        for _ in 0..sweep_count {
            pool.dispatch_chunks(
                &mut pass,
                &self.sweep,
                pool.estimate_workgroup_count(false).min(MAX_SWEEP_WORKGROUP_COUNT),
            );
            first_chunk.dispatch_chunks(&mut pass, &self.allocate, 1);
        }
        // A workgroup for each new page, and enough to compact the page list.
        let page_count = ((estimated_spawn_count / f64::from(PAGE_SIZE)) as u32).min(pool.pool.pages_per_chunk);
        let compaction_count = pool.estimate_workgroup_count(false).div_ceil(WORKGROUP_SIZE);
        pool.dispatch_chunks(&mut pass, &self.spawn, page_count + compaction_count);
    }

    pub fn get_memory_bytes(&self) -> u64 {
        let buffers = [self.emitter_buffer.get_buffer(), self.prefix_sums.get_buffer(), self.child_queue.get_buffer()];
        buffers.into_iter().map(wgpu::Buffer::size).sum()
    }
}

/// As in `simulation/emission.wgsl`.
fn get_block_count(cell_count: u32) -> u32 {
    cell_count / WORKGROUP_SIZE + 1
}
