//! Compute passes over images: one thread per pixel, and a few parameters per dispatch.

use std::sync::Arc;

use bytemuck::NoUninit;
use glam::UVec3;

use super::binding::{CachedBindGroup, Layout, Resource, Slot};
use super::buffer::DynamicBuffer;
use super::context::DeviceContext;
use super::pipeline::{ComputePipeline, Program};
use super::shader::Shader;
use crate::constants::KERNEL_SIDE;

/// The stride of each dispatch's `Parameters`, which is the maximum offset alignment that a device may require.
const PARAMETER_BYTES: usize = 256;
/// Storage, because lavapipe recompiles a kernel at every dispatch if a uniform bounds one of its loops.
const PARAMETER_LAYOUT: Layout = Layout::for_compute(&[Slot::DynamicStorage]);

/// An entry point whose resources are bind group 0, and whose `Parameters` are bind group 1.
pub(crate) struct Kernel {
    pub pipeline: ComputePipeline,
    layout: Layout,
}

impl Kernel {
    pub fn new(
        context: &DeviceContext,
        shader: Shader,
        slots: &'static [Slot],
        entry_point: &'static str,
        overrides: &[(&'static str, u32)],
    ) -> Self {
        let layout = Layout::for_compute(slots);
        let program = Program { shader, layouts: &[layout, PARAMETER_LAYOUT] };
        Self { pipeline: context.pipelines.request_compute(program, entry_point, overrides), layout }
    }
}

struct Dispatch {
    pipeline: ComputePipeline,
    resources: CachedBindGroup,
    workgroup_counts: UVec3,
}

/// Collects a stage's dispatches, to record them with one upload and one pass. Bind groups persist between frames.
pub(crate) struct Dispatcher {
    context: DeviceContext,
    dispatches: Vec<Dispatch>,
    parameters: Vec<[u8; PARAMETER_BYTES]>,
    parameter_buffer: DynamicBuffer,
    parameter_group: CachedBindGroup,
}

impl Dispatcher {
    pub fn new(context: &DeviceContext) -> Self {
        Self {
            context: context.clone(),
            dispatches: Vec::new(),
            parameters: Vec::new(),
            parameter_buffer: DynamicBuffer::new_storage(&context.device, "kernel parameters"),
            parameter_group: CachedBindGroup::new(&context.device, PARAMETER_LAYOUT),
        }
    }

    pub fn add_dispatch(
        &mut self,
        kernel: &Kernel,
        parameters: &impl NoUninit,
        resources: &[Resource],
        thread_counts: UVec3,
    ) {
        let index = self.parameters.len();
        let mut bytes = [0; PARAMETER_BYTES];
        bytes[..size_of_val(parameters)].copy_from_slice(bytemuck::bytes_of(parameters));
        self.parameters.push(bytes);
        if self.dispatches.get(index).is_none_or(|dispatch| !Arc::ptr_eq(&dispatch.pipeline, &kernel.pipeline)) {
            self.dispatches.truncate(index);
            let resources = CachedBindGroup::new(&self.context.device, kernel.layout);
            self.dispatches.push(Dispatch {
                pipeline: kernel.pipeline.clone(),
                resources,
                workgroup_counts: UVec3::ZERO,
            });
        }
        let dispatch = &mut self.dispatches[index];
        dispatch.resources.bind_resources(resources);
        dispatch.workgroup_counts =
            ((thread_counts.truncate() + (KERNEL_SIDE - 1)) / KERNEL_SIDE).extend(thread_counts.z);
    }

    /// Drops the bind groups of the last pass, so that they keep no resource allocated.
    pub fn release_resources(&mut self) {
        self.dispatches.iter_mut().for_each(|dispatch| dispatch.resources.release_resources());
    }

    /// Records the dispatches that were added since the last call, timed as part of `stage`.
    pub fn record_pass(&mut self, encoder: &mut wgpu::CommandEncoder, stage: &'static str) {
        self.dispatches.truncate(self.parameters.len());
        self.parameter_buffer.write_items(encoder, self.parameters.as_flattened());
        self.parameters.clear();
        let binding = Resource::BufferPrefix(self.parameter_buffer.get_buffer().clone(), PARAMETER_BYTES as u64);
        let parameter_group = self.parameter_group.bind_resources(&[binding]);
        let mut pass = self.context.begin_compute_pass(encoder, stage);
        for (index, Dispatch { pipeline, resources, workgroup_counts }) in self.dispatches.iter().enumerate() {
            pass.set_pipeline(pipeline.get_or_compile());
            pass.set_bind_group(0, resources.get_group(), &[]);
            pass.set_bind_group(1, parameter_group, &[(index * PARAMETER_BYTES) as u32]);
            pass.dispatch_workgroups(workgroup_counts.x, workgroup_counts.y, workgroup_counts.z);
        }
    }
}
