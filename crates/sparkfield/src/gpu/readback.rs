//! Non-blocking readback.

use std::sync::{Arc, Mutex};

use super::allocation::has_allocation_failed;
use super::buffer::create_buffer;
use super::lock_mutex;

/// Further requests are skipped, so a host that is far ahead of the GPU receives fewer results.
const MAX_PENDING_REQUESTS: usize = 8;

/// A bounded pool of staging buffers of one size.
pub(crate) struct Readback {
    size: u64,
    /// Each pending request holds a clone, so a request whose encoder was dropped no longer counts.
    free_buffers: Arc<Mutex<Vec<wgpu::Buffer>>>,
}

impl Readback {
    pub fn new(size: u64) -> Self {
        Self { size, free_buffers: Arc::default() }
    }

    /// Calls `on_read` with the start of `source` once the encoder has executed, unless too many requests are pending.
    pub fn request_read(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
        on_read: impl FnOnce(&[u8]) + wgpu::WasmNotSend + 'static,
    ) {
        if Arc::strong_count(&self.free_buffers) > MAX_PENDING_REQUESTS {
            return;
        }
        let staging = lock_mutex(&self.free_buffers).pop().unwrap_or_else(|| create_staging_buffer(device, self.size));
        let free_buffers = self.free_buffers.clone();
        copy_and_map(encoder, source, staging, on_read, move |staging| lock_mutex(&free_buffers).push(staging));
    }
}

/// Calls `on_read` with all of `source` once the encoder has executed.
pub(crate) fn read_buffer(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    source: &wgpu::Buffer,
    on_read: impl FnOnce(&[u8]) + wgpu::WasmNotSend + 'static,
) {
    copy_and_map(encoder, source, create_staging_buffer(device, source.size()), on_read, drop);
}

fn create_staging_buffer(device: &wgpu::Device, size: u64) -> wgpu::Buffer {
    create_buffer(device, "readback", size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)
}

/// Calls `on_read` with the copied bytes, then `on_unmapped`. A lost device or a failed allocation
/// calls neither.
fn copy_and_map(
    encoder: &mut wgpu::CommandEncoder,
    source: &wgpu::Buffer,
    staging: wgpu::Buffer,
    on_read: impl FnOnce(&[u8]) + wgpu::WasmNotSend + 'static,
    on_unmapped: impl FnOnce(wgpu::Buffer) + wgpu::WasmNotSend + 'static,
) {
    if has_allocation_failed() {
        return;
    }
    encoder.copy_buffer_to_buffer(source, 0, &staging, 0, staging.size());
    encoder.map_buffer_on_submit(&staging.clone(), wgpu::MapMode::Read, .., move |result| {
        if result.is_ok() && staging.get_mapped_range(..).map(|bytes| on_read(&bytes)).is_ok() {
            staging.unmap();
            on_unmapped(staging);
        }
    });
}
