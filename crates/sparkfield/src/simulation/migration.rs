//! Moves live particles into a new pool after the capacity has changed.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::gather::{GatherPass, ParticleQueue};
use super::pool::Pool;
use super::spawn::SpawnPass;
use super::step::{StepFeatures, StepPass};
use super::store::ParticleStore;
use crate::control::ControlTarget;
use crate::gpu::DeviceContext;
use crate::gpu::allocation::has_allocation_failed;

/// It is kept until a frame that migrated its particles has executed.
struct ReplacedPool {
    pool: Pool,
    is_empty: Arc<AtomicBool>,
}

pub(crate) struct Migration {
    context: DeviceContext,
    replaced_pools: Vec<ReplacedPool>,
}

impl Migration {
    pub fn new(context: &DeviceContext) -> Self {
        Self { context: context.clone(), replaced_pools: Vec::new() }
    }

    pub fn add_pool(&mut self, pool: Pool) {
        self.replaced_pools.push(ReplacedPool { pool, is_empty: Arc::default() });
    }

    pub fn clear_pools(&mut self) {
        self.replaced_pools.clear();
    }

    /// Gathers each replaced chunk and spawns its particles into `store`. The operation is idempotent.
    pub fn migrate_particles(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        store: &mut ParticleStore,
        control: &ControlTarget,
        (live_gather, spawn, step): (&GatherPass, &mut SpawnPass, &StepPass),
    ) {
        self.replaced_pools.retain(|replaced| !replaced.is_empty.load(Ordering::Relaxed));
        for ReplacedPool { pool, is_empty } in &self.replaced_pools {
            let queue = ParticleQueue::for_pool(&self.context.device, "migration queue", pool);
            for (chunk_index, chunk) in pool.chunks.iter().enumerate() {
                live_gather.record_gather(encoder, store.bind_chunk(pool, chunk_index), &queue);
                spawn.record_migration(encoder, store, control, &queue, (chunk.slot, pool.capacity));
                let mut pass = self.context.begin_compute_pass(encoder, "step");
                step.dispatch_step(&mut pass, store.bind_pool(), control, StepFeatures::default());
            }
            if has_allocation_failed() {
                return;
            }
            let is_empty = is_empty.clone();
            encoder.on_submitted_work_done(move || is_empty.store(true, Ordering::Relaxed));
        }
    }

    pub fn get_memory_bytes(&self) -> u64 {
        self.replaced_pools.iter().map(|replaced| replaced.pool.get_memory_bytes()).sum()
    }
}
