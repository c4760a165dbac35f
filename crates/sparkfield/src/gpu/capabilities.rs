//! Checks once that a device can run every pipeline.

use glam::UVec2;
use wgpu::{TextureFormat, TextureUsages};

use super::allocation::pop_error;
use super::binding::{Layout, Slot};
use super::buffer::create_buffer;
use super::format::{DEPTH_FORMAT, DISTORTION_FORMAT};
use super::texture::Texture;
use crate::model::SetupError;

/// Call it outside [`try_allocate`](super::allocation::try_allocate), whose error scopes would interleave with its own.
pub(crate) fn check_capabilities(device: &wgpu::Device) -> Result<(), SetupError> {
    check_limits(&device.limits())?;
    // A browser's WebGPU has every downlevel capability.
    if cfg!(target_family = "wasm") { Ok(()) } else { check_downlevel_capabilities(device) }
}

fn check_limits(limits: &wgpu::Limits) -> Result<(), SetupError> {
    if limits.max_compute_workgroups_per_dimension == 0 {
        return Err(SetupError::NoCompute);
    }
    macro_rules! require_limits {
        ($($name:ident >= $required:expr),*) => {$(
            let actual = u64::from(limits.$name);
            if actual < $required {
                return Err(SetupError::Limit { name: stringify!($name), actual, required: $required });
            }
        )*};
    }
    require_limits!(
        max_compute_invocations_per_workgroup >= 256,
        max_compute_workgroup_size_x >= 256,
        max_compute_workgroup_size_y >= 16,
        max_compute_workgroup_size_z >= 1,
        max_compute_workgroup_storage_size >= 16_352,
        max_compute_workgroups_per_dimension >= 1024,
        max_storage_buffers_per_shader_stage >= 8,
        max_storage_textures_per_shader_stage >= 4,
        max_sampled_textures_per_shader_stage >= 8,
        max_samplers_per_shader_stage >= 1,
        max_uniform_buffers_per_shader_stage >= 3,
        max_buffers_and_acceleration_structures_per_shader_stage >= 11,
        max_dynamic_storage_buffers_per_pipeline_layout >= 1,
        max_bind_groups >= 4,
        max_bind_groups_plus_vertex_buffers >= 4,
        max_bindings_per_bind_group >= 16,
        max_inter_stage_shader_variables >= 15,
        max_color_attachments >= 1,
        max_color_attachment_bytes_per_sample >= 8,
        max_uniform_buffer_binding_size >= 16 << 10,
        max_storage_buffer_binding_size >= 1 << 20,
        max_buffer_size >= 1 << 20,
        max_texture_dimension_2d >= 2048,
        max_texture_array_layers >= 256
    );
    Ok(())
}

/// A device does not expose its adapter's downlevel flags or format features, so this creates objects that need them.
fn check_downlevel_capabilities(device: &wgpu::Device) -> Result<(), SetupError> {
    let require = |capability: &str, create_object: &dyn Fn()| {
        let validation_scope = device.push_error_scope(wgpu::ErrorFilter::Validation);
        let memory_scope = device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
        create_object();
        match (pop_error(memory_scope), pop_error(validation_scope)) {
            (Some(_), _) => Err(SetupError::OutOfMemory),
            (None, Some(_)) => Err(SetupError::Capability(capability.into())),
            (None, None) => Ok(()),
        }
    };
    require("storage buffers in vertex shaders (VERTEX_STORAGE)", &|| {
        Layout::for_render(&[Slot::ReadOnlyStorage]).create_layout(device);
    })?;
    require("indirect draws (INDIRECT_EXECUTION)", &|| {
        create_buffer(device, "probe", 16, wgpu::BufferUsages::INDIRECT);
    })?;
    let [storage, attachment] = [TextureUsages::STORAGE_BINDING, TextureUsages::RENDER_ATTACHMENT];
    for (format, usage) in [
        (Texture::HDR, storage | attachment),
        (TextureFormat::Rgba8Unorm, storage | attachment),
        (TextureFormat::Rgba32Float, storage),
        (DEPTH_FORMAT, storage),
        (DISTORTION_FORMAT, attachment),
    ] {
        require(&format!("{format:?} textures with {usage:?}"), &|| {
            Texture::new(device, "probe", UVec2::ONE, format, usage);
        })?;
    }
    Ok(())
}
