//! Reads particles back to the CPU, for tools and tests. `simulation/particle.wgsl` describes their encoding.

use std::sync::{Arc, Mutex};

use glam::{DVec2, IVec2, UVec2, Vec2};

use super::gather::{GatherPass, ParticleQueue};
use super::pool::{PARTICLE_BYTES, QueueHeader};
use super::state::Anchor;
use super::store::ParticleStore;
use crate::constants::{
    LIFETIME_BIAS, LIFETIME_MASK, MAX_LIFETIME, POLAR_ANGLE_STEPS, POLAR_MARKER, POLAR_SPEED_BITS, POLAR_SPEED_STEPS,
    POSITION_MASK, RAMP_COUNT, SPAWN_TIME_HALF_STEP, TICKS_PER_SECOND, VELOCITY_STEPS, WORD_STEPS,
};
use crate::gpu::lock_mutex;
use crate::gpu::readback::read_buffer;
use crate::model::heading;

/// A live particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// In world pixels.
    pub position: DVec2,
    /// In px/s.
    pub velocity: Vec2,
    /// Seconds since it spawned, to the nearest 1/1024.
    pub age: f32,
    /// The age at which it dies.
    pub lifetime: f32,
    /// Its ramp id.
    pub red: u8,
}

/// Calls `on_read` with every live particle once the encoder has executed. Positions are relative to `origin`.
pub(crate) fn read_particles(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    (store, live_gather): (&ParticleStore, &GatherPass),
    origin: Anchor,
    on_read: impl FnOnce(Vec<Particle>) + Send + 'static,
) {
    let chunk_count = store.pool.chunks.len();
    let ramp_lifetimes = std::array::from_fn(|ramp_id| store.get_ramps().records[ramp_id].parameters.lifetime);
    let chunks = vec![None; chunk_count];
    let request = Arc::new(Mutex::new(ReadRequest { chunks, origin, ramp_lifetimes, on_read: Some(on_read) }));
    let queue = ParticleQueue::for_pool(device, "particle readback", &store.pool);
    for chunk_index in 0..chunk_count {
        live_gather.record_gather(encoder, store.bind_chunk(&store.pool, chunk_index), &queue);
        let request = request.clone();
        read_buffer(device, encoder, queue.get_buffer(), move |bytes| {
            lock_mutex(&request).receive_chunk(chunk_index, bytes)
        });
    }
}

/// Collects each chunk's particles until all have arrived.
struct ReadRequest<F> {
    chunks: Vec<Option<Vec<Particle>>>,
    origin: Anchor,
    ramp_lifetimes: [f32; RAMP_COUNT],
    on_read: Option<F>,
}

impl<F: FnOnce(Vec<Particle>)> ReadRequest<F> {
    fn receive_chunk(&mut self, chunk_index: usize, queue: &[u8]) {
        let (header, particles) = queue.split_at(size_of::<QueueHeader>());
        let header: QueueHeader = bytemuck::pod_read_unaligned(header);
        let particles =
            particles.as_chunks::<{ PARTICLE_BYTES as usize }>().0.iter().take(header.particle_count as usize);
        self.chunks[chunk_index] =
            Some(particles.map(|&bytes| self.decode_particle(&header, bytemuck::cast(bytes))).collect());
        if self.chunks.iter().all(Option::is_some)
            && let Some(on_read) = self.on_read.take()
        {
            on_read(self.chunks.drain(..).flatten().flatten().collect());
        }
    }

    fn decode_particle(&self, header: &QueueHeader, [x, y, z, w]: [u32; 4]) -> Particle {
        let anchor = (header.anchor.whole.as_uvec2() << 16_u32) + (header.anchor.fraction * WORD_STEPS).as_uvec2();
        let offset =
            (UVec2::new(x, y) & POSITION_MASK).wrapping_sub(anchor).as_ivec2().as_dvec2() / f64::from(WORD_STEPS);
        let spawn_time = y << 24 | (z << 12) & 0xff_0000;
        let age_ticks = header
            .clock
            .wrapping_sub(spawn_time)
            .wrapping_add(SPAWN_TIME_HALF_STEP)
            .saturating_sub(SPAWN_TIME_HALF_STEP);
        let scaled_fraction = f32::from_bits(((w & LIFETIME_MASK) << 16) + LIFETIME_BIAS);
        let ramp_id = x as u8;
        Particle {
            position: header.anchor.get_offset_from(self.origin) + offset,
            velocity: decode_velocity(z, w),
            age: (f64::from(age_ticks) / f64::from(TICKS_PER_SECOND)) as f32,
            lifetime: (scaled_fraction * self.ramp_lifetimes[usize::from(ramp_id)] / 255.0).min(MAX_LIFETIME),
            red: ramp_id,
        }
    }
}

fn decode_velocity(z: u32, w: u32) -> Vec2 {
    if z >> 12 != POLAR_MARKER {
        return (IVec2::new(z as i32, w as i32) >> 12_i32).as_vec2() / VELOCITY_STEPS;
    }
    let (angle, speed) = (w >> (12 + POLAR_SPEED_BITS), (w >> 12) % (1 << POLAR_SPEED_BITS));
    // Adding 0 removes the sign of a zero.
    heading(360.0 * angle as f32 / POLAR_ANGLE_STEPS as f32) * (speed as f32 / POLAR_SPEED_STEPS) + 0.0
}
