//! A device is either rejected with a `SetupError`, or runs everything.

use super::*;

fn create_instance() -> wgpu::Instance {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    // wgpu's own kernel for it needs more than the library does.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    wgpu::Instance::new(descriptor)
}

fn request_adapter(instance: &wgpu::Instance) -> wgpu::Adapter {
    pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(instance, None)).unwrap()
}

fn create_gpu_on(adapter: &wgpu::Adapter, required_limits: wgpu::Limits) -> Result<Gpu, SetupError> {
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    Gpu::new(&device, &queue)
}

/// wgpu's default error handler panics if the device lacks something.
fn use_every_pipeline(gpu: &Gpu) {
    let mut game = Game::new(gpu, World::new());
    game.sparkfield.set_inspecting(true);
    for effect in ["fountain", "smoke", "explosion"] {
        game.world.effects.play(effect, CENTER).unwrap();
    }
    assert!(game.run_frame(0.2, &[]).run_frame(0.1, &[]).get_counts().live > 100);
    drop(PostChain::new(gpu));
    gpu.compile_all_pipelines();
}

#[test]
fn device_with_only_the_limits_that_errors_name_runs_every_pipeline() {
    let mut limits = wgpu::Limits { max_compute_workgroups_per_dimension: 1, ..Default::default() };
    macro_rules! start_from_zero {
        ($($name:ident)*) => {{
            $(limits.$name = 0;)*
            |limits: &mut wgpu::Limits, name: &str, value: u64| match name {
                $(stringify!($name) => limits.$name = value as _,)*
                "max_compute_workgroups_per_dimension" => limits.max_compute_workgroups_per_dimension = value as u32,
                _ => panic!("unexpected limit {name}"),
            }
        }};
    }
    let set_limit = start_from_zero!(
        max_texture_dimension_1d max_texture_dimension_2d max_texture_dimension_3d max_texture_array_layers
        max_bind_groups max_bind_groups_plus_vertex_buffers max_bindings_per_bind_group
        max_dynamic_uniform_buffers_per_pipeline_layout max_dynamic_storage_buffers_per_pipeline_layout
        max_sampled_textures_per_shader_stage max_samplers_per_shader_stage max_storage_buffers_per_shader_stage
        max_storage_textures_per_shader_stage max_uniform_buffers_per_shader_stage
        max_buffers_and_acceleration_structures_per_shader_stage max_uniform_buffer_binding_size
        max_storage_buffer_binding_size max_buffer_size max_vertex_buffers max_vertex_attributes
        max_vertex_buffer_array_stride max_inter_stage_shader_variables max_color_attachments
        max_color_attachment_bytes_per_sample max_compute_workgroup_storage_size max_compute_invocations_per_workgroup
        max_compute_workgroup_size_x max_compute_workgroup_size_y max_compute_workgroup_size_z
    );
    loop {
        match create_gpu_on(&request_adapter(&create_instance()), limits.clone()) {
            Err(SetupError::Limit { name, required, .. }) => set_limit(&mut limits, name, required),
            result => return use_every_pipeline(&result.unwrap()),
        }
    }
}

/// Only the backends of Linux are mocked.
#[cfg(target_os = "linux")]
#[test]
fn adapter_is_rejected_only_without_a_downlevel_flag_that_it_needs() {
    use wgpu::DownlevelFlags;
    use wgpu::hal::{Api, Instance, api};

    #[expect(unsafe_code, reason = "only wgpu-hal can hide an adapter's capabilities")]
    fn create_mock_adapter<A: Api>(instance: &wgpu::Instance, name: &str, flags: DownlevelFlags) -> wgpu::Adapter {
        // SAFETY: the adapter belongs to `instance`, and only claims less than it supports.
        unsafe {
            let adapters = instance.as_hal::<A>().unwrap().enumerate_adapters(None);
            let mut adapter = adapters.into_iter().find(|adapter| adapter.info.name == name).unwrap();
            adapter.capabilities.downlevel.flags &= flags;
            instance.create_adapter_from_hal(adapter)
        }
    }
    let create_gpu_with = |flags| {
        let instance = create_instance();
        let wgpu::AdapterInfo { backend, name, .. } = request_adapter(&instance).get_info();
        let adapter = match backend {
            wgpu::Backend::Gl => create_mock_adapter::<api::Gles>(&instance, &name, flags),
            _ => create_mock_adapter::<api::Vulkan>(&instance, &name, flags),
        };
        create_gpu_on(&adapter, wgpu::Limits::default())
    };

    let probed_flags = DownlevelFlags::VERTEX_STORAGE | DownlevelFlags::INDIRECT_EXECUTION;
    for (name, flag) in probed_flags.iter_names() {
        let error = create_gpu_with(!flag).err().unwrap();
        assert!(matches!(error, SetupError::Capability(_)) && error.to_string().contains(name), "{error}");
    }
    // Only WebGL 2 lacks the last, and its limits show that it has no compute shaders.
    let implied_flags = DownlevelFlags::COMPUTE_SHADERS | DownlevelFlags::BUFFER_BINDINGS_NOT_16_BYTE_ALIGNED;
    use_every_pipeline(&create_gpu_with(probed_flags | implied_flags).unwrap());
}
