//! Textures. This module has the library's only `TextureDescriptor`.

use glam::{UVec2, UVec3};
use wgpu::{TextureFormat, TextureUsages};

use super::allocation::watch_allocation;

/// A texture with its default view. Clones share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    view: wgpu::TextureView,
}

impl Texture {
    /// The format of linear, premultiplied colour. Every device can blend into it and write it from compute shaders.
    pub const HDR: TextureFormat = TextureFormat::Rgba16Float;

    /// Creates a 2D texture that can be sampled and copied, in addition to `usage`. A side of 0 is treated as 1.
    pub fn new(device: &wgpu::Device, label: &str, size: UVec2, format: TextureFormat, usage: TextureUsages) -> Self {
        Self::with_layers(device, label, size, None, format, usage)
    }

    /// Creates an [`HDR`](Self::HDR) texture that both render and compute passes can write.
    pub fn new_hdr(device: &wgpu::Device, label: &str, size: UVec2) -> Self {
        Self::new(device, label, size, Self::HDR, TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING)
    }

    /// Returns the HDR texture in `cache`, which is recreated unless it has this size.
    pub(crate) fn ensure_hdr(cache: &mut Option<Self>, device: &wgpu::Device, label: &str, size: UVec2) -> Self {
        cache.take_if(|cached| cached.size() != size);
        cache.get_or_insert_with(|| Self::new_hdr(device, label, size)).clone()
    }

    /// With an `array_layer_count`, creates an array of at least that many layers.
    pub(crate) fn with_layers(
        device: &wgpu::Device,
        label: &str,
        size: UVec2,
        array_layer_count: Option<u32>,
        format: TextureFormat,
        usage: TextureUsages,
    ) -> Self {
        // GL treats one layer as a plain 2D texture, and a multiple of six as cube maps.
        let layer_count = array_layer_count.map_or(1, |count| count.max(2) + u32::from(count % 6 == 0));
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: wgpu::Extent3d { width: size.x.max(1), height: size.y.max(1), depth_or_array_layers: layer_count },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            view_formats: &[],
        };
        let texture = watch_allocation(|| device.create_texture(&descriptor));
        Self { view: texture.create_view(&wgpu::TextureViewDescriptor::default()) }
    }

    /// Returns the wgpu texture.
    pub fn texture(&self) -> &wgpu::Texture {
        self.view.texture()
    }

    /// Returns its view.
    pub fn view(&self) -> &wgpu::TextureView {
        &self.view
    }

    /// Returns the width and height in texels.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.texture().width(), self.texture().height())
    }

    /// Returns its GPU memory use.
    pub fn get_memory_bytes(&self) -> u64 {
        self.texture().format().theoretical_memory_footprint(self.texture().size())
    }

    /// Returns the total GPU memory use of those of `textures` that exist.
    pub(crate) fn sum_memory_bytes<'a>(textures: impl IntoIterator<Item = &'a Option<Self>>) -> u64 {
        textures.into_iter().flatten().map(Self::get_memory_bytes).sum()
    }

    pub(crate) fn create_layer_view(&self, array_layer: u32) -> Self {
        let view = self.texture().create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            base_array_layer: array_layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        Self { view }
    }

    /// No recorded command may read the rectangle yet, because the write executes before all of them.
    pub(crate) fn write_texels<T: bytemuck::NoUninit>(
        &self,
        queue: &wgpu::Queue,
        origin: UVec3,
        size: UVec2,
        texels: &[T],
    ) {
        let origin = wgpu::Origin3d { x: origin.x, y: origin.y, z: origin.z };
        watch_allocation(|| {
            queue.write_texture(
                wgpu::TexelCopyTextureInfo { origin, ..self.texture().as_image_copy() },
                bytemuck::cast_slice(texels),
                wgpu::TexelCopyBufferLayout {
                    bytes_per_row: Some(size.x * size_of::<T>() as u32),
                    ..Default::default()
                },
                wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
            )
        });
    }
}
