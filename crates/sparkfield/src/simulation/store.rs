//! The resources that every particle kernel binds.

use super::pool::{Pool, PoolBinding};
use super::ramp_table::RampTable;
use super::state::{FrameUniforms, SimulationState};
use crate::gpu::allocation::try_set_up;
use crate::gpu::buffer::DynamicBuffer;
use crate::gpu::{CachedBindGroup, DeviceContext, Layout, Slot};
use crate::model::{Scheme, SetupError};

/// Bind group 2 of every kernel that accesses the pool: the frame's uniforms, the state and the ramp table.
pub(crate) const STATE_LAYOUT: Layout =
    Layout::for_compute(&[Slot::Uniform, Slot::ReadWriteStorage, Slot::ReadOnlyStorage]);

/// The pool, with its state and its ramps.
pub(crate) struct ParticleStore {
    context: DeviceContext,
    pub pool: Pool,
    pub state: SimulationState,
    ramps: RampTable,
    /// The last frame's. The store fills in the fields that describe the pool, the epoch and the generation.
    pub uniforms: FrameUniforms,
    epoch: u32,
    generation: u32,
    uniform_buffer: DynamicBuffer,
    state_group: CachedBindGroup,
}

impl ParticleStore {
    /// Creates an empty pool with the default scheme.
    pub fn new(context: &DeviceContext, capacity: u32) -> Result<Self, SetupError> {
        let device = &context.device;
        let mut store = Self {
            context: context.clone(),
            pool: Pool::new(device, capacity, None)?,
            state: SimulationState::new(device),
            ramps: RampTable::new(context, &Scheme::default())?,
            uniforms: FrameUniforms::default(),
            epoch: 0,
            generation: 1,
            uniform_buffer: DynamicBuffer::new_uniform(device, "frame uniforms"),
            state_group: CachedBindGroup::new(device, STATE_LAYOUT),
        };
        store.bind_state();
        Ok(store)
    }

    pub fn get_ramps(&self) -> &RampTable {
        &self.ramps
    }

    pub fn set_scheme(&mut self, scheme: &Scheme) -> Result<(), SetupError> {
        if *scheme != self.ramps.scheme {
            self.ramps = try_set_up(&self.context.device, || RampTable::new(&self.context, scheme))?;
            self.bind_state();
        }
        Ok(())
    }

    /// Replaces the pool with an empty one, and returns the old one.
    pub fn replace_pool(&mut self, capacity: u32) -> Result<Pool, SetupError> {
        let pool = Pool::new(&self.context.device, capacity, Some(&self.pool))?;
        self.generation = self.generation.wrapping_add(1);
        Ok(std::mem::replace(&mut self.pool, pool))
    }

    pub fn get_epoch(&self) -> u32 {
        self.epoch
    }

    /// Removes every particle at the next spawn pass, which also restarts the GPU's clock.
    pub fn begin_epoch(&mut self) {
        self.epoch = self.epoch.wrapping_add(1);
        self.generation = self.generation.wrapping_add(1);
    }

    pub(super) fn upload_uniforms(&mut self, encoder: &mut wgpu::CommandEncoder, uniforms: FrameUniforms) {
        let uniforms = FrameUniforms {
            epoch: self.epoch,
            generation: self.generation,
            first_chunk_slot: self.pool.chunks[0].slot,
            chunk_count: self.pool.chunks.len() as u32,
            pages_per_chunk: self.pool.pages_per_chunk,
            capacity: self.pool.capacity,
            ..uniforms
        };
        self.uniform_buffer.write_items(encoder, &[uniforms]);
        self.bind_state();
    }

    fn bind_state(&mut self) {
        let resources = [self.uniform_buffer.get_buffer(), &self.state.buffer, &self.ramps.buffer].map(Into::into);
        self.state_group.bind_resources(&resources);
    }

    /// Returns the binding of the whole pool.
    pub fn bind_pool(&self) -> PoolBinding<'_> {
        PoolBinding {
            pool: &self.pool,
            chunks: &self.pool.chunks,
            state_group: self.state_group.get_group(),
            estimated_live_count: self.state.estimate_live_count(),
        }
    }

    /// Returns the binding of one chunk of this or a replaced `pool`, assumed to be full.
    pub(super) fn bind_chunk<'a>(&'a self, pool: &'a Pool, chunk_index: usize) -> PoolBinding<'a> {
        let (chunks, estimated_live_count) = (&pool.chunks[chunk_index..=chunk_index], pool.capacity.into());
        PoolBinding { pool, chunks, state_group: self.state_group.get_group(), estimated_live_count }
    }

    pub fn get_memory_bytes(&self) -> u64 {
        self.pool.get_memory_bytes() + self.state.buffer.size() + self.ramps.lut.get_memory_bytes()
    }
}
