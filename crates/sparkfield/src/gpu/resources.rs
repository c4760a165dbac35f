//! Immutable resources that stages share.

use glam::UVec2;
use wgpu::{AddressMode, BufferUsages, FilterMode, TextureUsages};

use super::binding::{Layout, Resource};
use super::buffer::create_constant_buffer;
use super::format::DEPTH_FORMAT;
use super::texture::Texture;
use crate::constants::LAYER_COUNT;

pub(crate) struct SharedResources {
    pub clamp_sampler: wgpu::Sampler,
    pub mirror_sampler: wgpu::Sampler,
    /// Uniform buffers, each a `LayerIndex` of `common/uniform.wgsl` that holds its own index.
    pub layer_indices: [wgpu::Buffer; LAYER_COUNT],
    /// For [`Layout::EMPTY`].
    pub empty_group: wgpu::BindGroup,
    /// One-texel fallbacks for bindings that a dispatch does not use. Inputs are transparent black.
    pub fallback_input: Texture,
    pub fallback_input_array: Texture,
    pub fallback_output_array: Texture,
    fallback_output_depth: Texture,
}

impl SharedResources {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        let create_sampler = |address_mode| {
            device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: address_mode,
                address_mode_v: address_mode,
                mag_filter: FilterMode::Linear,
                min_filter: FilterMode::Linear,
                ..Default::default()
            })
        };
        let create_fallback = |array_layer_count, format| {
            Texture::with_layers(
                device,
                "fallback",
                UVec2::ONE,
                array_layer_count,
                format,
                TextureUsages::STORAGE_BINDING,
            )
        };
        Self {
            clamp_sampler: create_sampler(AddressMode::ClampToEdge),
            mirror_sampler: create_sampler(AddressMode::MirrorRepeat),
            layer_indices: std::array::from_fn(|index| {
                create_constant_buffer(device, "layer index", &[0, 0, index as u32, 0], BufferUsages::UNIFORM)
            }),
            empty_group: Layout::EMPTY.create_group(device, &[]),
            fallback_input: create_fallback(None, Texture::HDR),
            fallback_input_array: create_fallback(Some(1), Texture::HDR),
            fallback_output_array: create_fallback(Some(1), Texture::HDR),
            fallback_output_depth: create_fallback(None, DEPTH_FORMAT),
        }
    }

    pub fn get_input_or_fallback(&self, texture: Option<&Texture>) -> Resource {
        texture.unwrap_or(&self.fallback_input).into()
    }

    /// Returns the bindings of an input array and an output array.
    pub fn get_arrays_or_fallbacks(&self, arrays: Option<&[Texture; 2]>) -> [Resource; 2] {
        arrays.map_or([&self.fallback_input_array, &self.fallback_output_array], <[_; 2]>::each_ref).map(Into::into)
    }

    pub fn get_output_depth_or_fallback(&self, texture: Option<&Texture>) -> Resource {
        texture.unwrap_or(&self.fallback_output_depth).into()
    }
}
