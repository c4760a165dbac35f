//! Bind group layouts as constants, and bind groups that are recreated only when a resource changes.

use wgpu::{BindingType, BufferBindingType, ShaderStages, TextureFormat, TextureSampleType, TextureViewDimension};

use super::texture::Texture;

/// The type of a binding, whose number is its index in a [`Layout`].
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Uniform,
    ReadOnlyStorage,
    /// Read-only, with a dynamic offset.
    DynamicStorage,
    ReadWriteStorage,
    /// Any float or depth texture, for `textureLoad`.
    Texture,
    TextureArray,
    MultisampledTexture,
    UintTextureArray,
    FilterableTexture,
    FilterableTextureArray,
    Sampler,
    /// Write-only.
    StorageTexture(TextureFormat),
    StorageTextureArray(TextureFormat),
}

impl Slot {
    fn to_binding_type(self) -> BindingType {
        use TextureViewDimension::{D2, D2Array};
        let buffer = |ty, has_dynamic_offset| BindingType::Buffer { ty, has_dynamic_offset, min_binding_size: None };
        let texture =
            |sample_type, view_dimension| BindingType::Texture { sample_type, view_dimension, multisampled: false };
        let access = wgpu::StorageTextureAccess::WriteOnly;
        let [float, filterable] = [false, true].map(|filterable| TextureSampleType::Float { filterable });
        match self {
            Self::Uniform => buffer(BufferBindingType::Uniform, false),
            Self::ReadOnlyStorage => buffer(BufferBindingType::Storage { read_only: true }, false),
            Self::DynamicStorage => buffer(BufferBindingType::Storage { read_only: true }, true),
            Self::ReadWriteStorage => buffer(BufferBindingType::Storage { read_only: false }, false),
            Self::Texture => texture(float, D2),
            Self::TextureArray => texture(float, D2Array),
            Self::MultisampledTexture => {
                BindingType::Texture { sample_type: float, view_dimension: D2, multisampled: true }
            }
            Self::UintTextureArray => texture(TextureSampleType::Uint, D2Array),
            Self::FilterableTexture => texture(filterable, D2),
            Self::FilterableTextureArray => texture(filterable, D2Array),
            Self::Sampler => BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::StorageTexture(format) => BindingType::StorageTexture { access, format, view_dimension: D2 },
            Self::StorageTextureArray(format) => {
                BindingType::StorageTexture { access, format, view_dimension: D2Array }
            }
        }
    }
}

/// A bind group layout. wgpu treats equal layouts as compatible, so each user creates its own.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub visibility: ShaderStages,
    pub slots: &'static [Slot],
}

impl Layout {
    /// For a group index that a shader does not use.
    pub const EMPTY: Self = Self::for_compute(&[]);

    pub const fn for_compute(slots: &'static [Slot]) -> Self {
        Self { visibility: ShaderStages::COMPUTE, slots }
    }

    pub const fn for_render(slots: &'static [Slot]) -> Self {
        Self { visibility: ShaderStages::VERTEX_FRAGMENT, slots }
    }

    pub fn create_layout(&self, device: &wgpu::Device) -> wgpu::BindGroupLayout {
        let to_entry = |(binding, slot): (u32, &Slot)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: self.visibility,
            ty: slot.to_binding_type(),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(self.slots).map(to_entry).collect();
        device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
    }

    /// Creates a bind group whose resources never change.
    pub fn create_group(&self, device: &wgpu::Device, resources: &[Resource]) -> wgpu::BindGroup {
        create_bind_group(device, &self.create_layout(device), resources)
    }
}

/// A reference-counted handle to something bindable.
#[derive(Clone, PartialEq)]
pub(crate) enum Resource {
    Buffer(wgpu::Buffer),
    /// The first bytes of a buffer, for [`Slot::DynamicStorage`].
    BufferPrefix(wgpu::Buffer, u64),
    View(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl From<&wgpu::Buffer> for Resource {
    fn from(buffer: &wgpu::Buffer) -> Self {
        Self::Buffer(buffer.clone())
    }
}

impl From<&wgpu::TextureView> for Resource {
    fn from(view: &wgpu::TextureView) -> Self {
        Self::View(view.clone())
    }
}

impl From<&Texture> for Resource {
    fn from(texture: &Texture) -> Self {
        texture.view().into()
    }
}

impl From<&wgpu::Sampler> for Resource {
    fn from(sampler: &wgpu::Sampler) -> Self {
        Self::Sampler(sampler.clone())
    }
}

pub(crate) struct CachedBindGroup {
    device: wgpu::Device,
    layout: wgpu::BindGroupLayout,
    resources: Vec<Resource>,
    group: Option<wgpu::BindGroup>,
}

impl CachedBindGroup {
    pub fn new(device: &wgpu::Device, layout: Layout) -> Self {
        Self { device: device.clone(), layout: layout.create_layout(device), resources: Vec::new(), group: None }
    }

    /// Returns the group for `resources`, which are in binding order.
    pub fn bind_resources(&mut self, resources: &[Resource]) -> &wgpu::BindGroup {
        if self.resources != resources {
            resources.clone_into(&mut self.resources);
            self.group = None;
        }
        self.group.get_or_insert_with(|| create_bind_group(&self.device, &self.layout, resources))
    }

    /// Drops the group, so that it keeps no resource allocated.
    pub fn release_resources(&mut self) {
        self.resources.clear();
        self.group = None;
    }

    /// Returns the resources that were last bound.
    pub fn get_resources(&self) -> &[Resource] {
        &self.resources
    }

    /// Returns the group that was last created.
    pub fn get_group(&self) -> Option<&wgpu::BindGroup> {
        self.group.as_ref()
    }
}

fn create_bind_group(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, resources: &[Resource]) -> wgpu::BindGroup {
    let entries: Vec<_> = (0..)
        .zip(resources)
        .map(|(binding, resource)| wgpu::BindGroupEntry {
            binding,
            resource: match resource {
                Resource::Buffer(buffer) => buffer.as_entire_binding(),
                Resource::BufferPrefix(buffer, size) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: 0,
                    size: (*size).try_into().ok(),
                }),
                Resource::View(view) => wgpu::BindingResource::TextureView(view),
                Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(sampler),
            },
        })
        .collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries })
}
