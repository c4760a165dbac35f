//! Texture-to-buffer copies for CPU readback.

use sparkfield::glam::UVec2;

/// Records a copy of the rectangle at `origin` with `size` in `texture`'s first array layer, whose rows are `row_bytes`
/// long. Returns the buffer to map and its row stride in bytes.
pub(crate) fn record_texture_readback(
    device: &wgpu::Device,
    encoder: &mut wgpu::CommandEncoder,
    texture: &wgpu::Texture,
    [origin, size]: [UVec2; 2],
    row_bytes: u32,
) -> (wgpu::Buffer, usize) {
    let stride_bytes = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("texture readback"),
        size: u64::from(stride_bytes) * u64::from(size.y),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride_bytes), ..Default::default() };
    encoder.copy_texture_to_buffer(
        wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x: origin.x, y: origin.y, z: 0 },
            ..texture.as_image_copy()
        },
        wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
        wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
    );
    (buffer, stride_bytes as usize)
}
