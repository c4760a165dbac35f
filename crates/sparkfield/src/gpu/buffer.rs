//! Buffers, and uploads that are ordered with the commands around them.

use bytemuck::NoUninit;
use wgpu::BufferUsages;
use wgpu::util::StagingBelt;

use super::allocation::{has_allocation_failed, watch_allocation};
use super::binding::Resource;

/// Large enough for one element of any struct that a shader binds.
const MIN_BUFFER_BYTES: u64 = 512;

pub(crate) fn create_buffer(device: &wgpu::Device, label: &str, size: u64, usage: BufferUsages) -> wgpu::Buffer {
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
    watch_allocation(|| device.create_buffer(&descriptor))
}

/// Creates a zeroed storage buffer that can also be copied and cleared.
pub(crate) fn create_storage_buffer(device: &wgpu::Device, label: &str, size: u64) -> wgpu::Buffer {
    create_buffer(device, label, size, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
}

pub(crate) fn create_constant_buffer<T: NoUninit>(
    device: &wgpu::Device,
    label: &str,
    items: &[T],
    usage: BufferUsages,
) -> wgpu::Buffer {
    let bytes: &[u8] = bytemuck::cast_slice(items);
    let size = bytes.len() as u64;
    let descriptor = wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: true };
    let buffer = watch_allocation(|| device.create_buffer(&descriptor));
    // Mapping fails on a lost device, where wgpu's `create_buffer_init` would panic.
    if buffer.get_mapped_range_mut(..).map(|mut mapped| mapped.copy_from_slice(bytes)).is_ok() {
        buffer.unmap();
    }
    buffer
}

/// Returns the maximum size of one storage binding.
pub(crate) fn get_max_binding_bytes(device: &wgpu::Device) -> u64 {
    let limits = device.limits();
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 31) & !15
}

/// Returns the maximum length of an array of `T` in one storage binding.
pub(crate) fn get_max_element_count<T>(device: &wgpu::Device) -> usize {
    get_max_binding_bytes(device) as usize / size_of::<T>()
}

/// A buffer that grows to powers of two, and discards its contents when it does. It stays usable after a failed
/// allocation.
///
/// Writes are recorded into the encoder. `Queue::write_buffer` executes before every command of a submit, so two
/// frames or views in one submit would both read the last write.
pub(crate) struct DynamicBuffer {
    device: wgpu::Device,
    label: &'static str,
    buffer: wgpu::Buffer,
    staging_belt: StagingBelt,
}

impl DynamicBuffer {
    pub fn new_uniform(device: &wgpu::Device, label: &'static str) -> Self {
        Self::with_size(device, label, MIN_BUFFER_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_DST)
    }

    pub fn new_storage(device: &wgpu::Device, label: &'static str) -> Self {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC;
        Self::with_size(device, label, MIN_BUFFER_BYTES, usage)
    }

    fn with_size(device: &wgpu::Device, label: &'static str, size: u64, usage: BufferUsages) -> Self {
        let (buffer, staging_belt) =
            (create_buffer(device, label, size, usage), StagingBelt::new(device.clone(), size));
        Self { device: device.clone(), label, buffer, staging_belt }
    }

    pub fn get_buffer(&self) -> &wgpu::Buffer {
        &self.buffer
    }

    /// `size` must not exceed [`get_max_binding_bytes`].
    pub fn reserve_bytes(&mut self, size: u64) {
        if size > self.buffer.size() {
            let size = size.next_power_of_two().min(get_max_binding_bytes(&self.device));
            let grown = Self::with_size(&self.device, self.label, size, self.buffer.usage());
            if !has_allocation_failed() {
                *self = grown;
            }
        }
    }

    pub fn write_items<T: NoUninit>(&mut self, encoder: &mut wgpu::CommandEncoder, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let Some(size) = wgpu::BufferSize::new(bytes.len() as u64) else { return };
        self.reserve_bytes(size.get());
        let (staging, offset) = watch_allocation(|| {
            let slice = self.staging_belt.allocate(size, wgpu::BufferSize::MIN);
            (slice.buffer().clone(), slice.offset())
        });
        if has_allocation_failed() {
            // The belt may hold an invalid buffer.
            self.staging_belt = StagingBelt::new(self.device.clone(), self.buffer.size());
            return;
        }
        // Mapping fails only on a lost device, which executes nothing.
        if let Ok(mut mapped) = staging.get_mapped_range_mut(offset..offset + size.get()) {
            mapped.copy_from_slice(bytes);
            encoder.copy_buffer_to_buffer(&staging, offset, &self.buffer, 0, size.get());
        }
        self.staging_belt.finish_and_recall_on_submit(encoder);
    }
}

impl From<&DynamicBuffer> for Resource {
    fn from(buffer: &DynamicBuffer) -> Self {
        buffer.get_buffer().into()
    }
}
