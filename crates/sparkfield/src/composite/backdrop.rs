//! The share of the canvas that depth of field blurs. `composite/backdrop.wgsl` describes it.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::gpu::{DeviceContext, Kernel, PipelineBatch, Shader, Slot, Texture};
use crate::model::DepthOfField;

/// `Focus` in `composite/backdrop.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(crate) struct Focus {
    depth: f32,
    range: f32,
    transition: f32,
    falloff: u32,
    level_count: u32,
}

impl From<DepthOfField> for Focus {
    fn from(DepthOfField { focus, range, transition, falloff, levels, .. }: DepthOfField) -> Self {
        Self { depth: focus, range, transition: transition.max(1e-6), falloff: falloff as u32, level_count: levels }
    }
}

pub(super) fn create_backdrop_texture(device: &wgpu::Device, size: UVec2) -> Texture {
    Texture::with_layers(device, "canvas backdrop", size, Some(2), Texture::HDR, wgpu::TextureUsages::STORAGE_BINDING)
}

/// An entry point's variants without and with `HAS_BACKDROP`.
pub(crate) struct BackdropKernel([Kernel; 2]);

impl BackdropKernel {
    pub fn new(context: &DeviceContext, shader: Shader, slots: &'static [Slot], entry_point: &'static str) -> Self {
        Self([0, 1].map(|value| Kernel::new(context, shader, slots, entry_point, &[("HAS_BACKDROP", value)])))
    }

    pub fn collect_pipelines(&self, may_have_backdrop: bool, batch: &mut PipelineBatch) {
        batch.add_pipeline(&self.0[0].pipeline);
        batch.add_pipeline_if(may_have_backdrop, &self.0[1].pipeline);
    }

    pub fn get_variant(&self, has_backdrop: bool) -> &Kernel {
        &self.0[usize::from(has_backdrop)]
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    let shader = crate::gpu::include_shader!("composite/layers");
    crate::gpu::shader_tests::assert_same_layout!(shader, Focus, Focus: depth range transition falloff level_count);
}
