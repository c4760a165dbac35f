//! Gathers the particles that need the rasteriser, and draws them as quads or as distorting lenses.

use std::sync::Mutex;

use glam::UVec2;
use wgpu::{CommandEncoder, RenderPass};

use super::paths::{PathBounds, RenderPaths};
use super::view::RENDER_VIEW_LAYOUT;
use crate::constants::LAYER_COUNT;
use crate::gpu::buffer::DynamicBuffer;
use crate::gpu::format::DISTORTION_FORMAT;
use crate::gpu::{
    ADD_BLEND, CachedBindGroup, DeviceContext, Layout, OVER_BLEND, PipelineBatch, Program, RenderPipeline,
    RenderTarget, Resource, Slot, Texture, include_shader, lock_mutex,
};
use crate::model::Grid;
use crate::simulation::{GatherFilter, GatherPass, ParticleQueue, ParticleStore};

const QUEUE_LAYOUT: Layout = Layout::for_render(&[Slot::ReadOnlyStorage]);
/// The particle layer's index, the distortion target's grid, and the ramp table.
const TARGET_LAYOUT: Layout = Layout::for_render(&[Slot::Uniform, Slot::Uniform, Slot::ReadOnlyStorage]);
const PROGRAM: Program<'_> =
    Program { shader: include_shader!("splat/quads"), layouts: &[RENDER_VIEW_LAYOUT, QUEUE_LAYOUT, TARGET_LAYOUT] };

pub(super) struct QuadPass {
    context: DeviceContext,
    gather: GatherPass,
    quad_pipeline: RenderPipeline,
    lens_pipeline: RenderPipeline,
    queue: ParticleQueue,
    /// Behind a mutex, because post stages hold only a shared reference.
    distortion_grid: Mutex<DynamicBuffer>,
    view_group: CachedBindGroup,
    queue_group: CachedBindGroup,
    target_groups: [CachedBindGroup; LAYER_COUNT],
    /// Each particle layer's rasterised quads. The resolve pass adds the splatted colour.
    pub textures: [Option<Texture>; LAYER_COUNT],
}

impl QuadPass {
    pub fn new(context: &DeviceContext) -> Self {
        let request_pipeline = |entry_points, format, blend| {
            context.pipelines.request_render(PROGRAM, entry_points, &[], RenderTarget::new(format, Some(blend)))
        };
        let device = &context.device;
        Self {
            context: context.clone(),
            gather: GatherPass::new(context, GatherFilter::Selected),
            quad_pipeline: request_pipeline(["transform_quad", "shade_quad"], Texture::HDR, OVER_BLEND),
            lens_pipeline: request_pipeline(["transform_lens", "shade_lens"], DISTORTION_FORMAT, ADD_BLEND),
            queue: ParticleQueue::new(device, "quad queue"),
            distortion_grid: Mutex::new(DynamicBuffer::new_uniform(device, "distortion grid")),
            view_group: CachedBindGroup::new(device, RENDER_VIEW_LAYOUT),
            queue_group: CachedBindGroup::new(device, QUEUE_LAYOUT),
            target_groups: std::array::from_fn(|_| CachedBindGroup::new(device, TARGET_LAYOUT)),
            textures: Default::default(),
        }
    }

    pub fn collect_pipelines(&self, bounds: &PathBounds, batch: &mut PipelineBatch) {
        batch.add_pipeline_if(bounds.has_hardware_quads, &self.quad_pipeline);
        batch.add_pipeline_if(bounds.has_distortion, &self.lens_pipeline);
        if bounds.has_hardware_quads || bounds.has_distortion {
            self.gather.collect_pipelines(batch);
        }
    }

    pub fn release_images(&mut self) {
        self.view_group.release_resources();
    }

    /// `view_resources` are those of the kernels' bind group 0.
    pub fn begin_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        paths: &RenderPaths,
        store: &ParticleStore,
        view_resources: &[Resource],
    ) {
        self.queue.resize_for(&self.context.device, &store.pool);
        self.gather.select_ramps(encoder, &paths.rasterized_ramps);
        self.view_group.bind_resources(&view_resources[..RENDER_VIEW_LAYOUT.slots.len()]);
        self.queue_group.bind_resources(&[self.queue.get_buffer().into()]);
        let distortion_grid = lock_mutex(&self.distortion_grid);
        for (group, layer_index) in self.target_groups.iter_mut().zip(&self.context.resources.layer_indices) {
            group.bind_resources(
                &[layer_index, distortion_grid.get_buffer(), &store.get_ramps().buffer].map(Into::into),
            );
        }
    }

    /// Gathers the particles that the splat kernel has counted, and draws each layer's quads.
    pub fn draw_quads(
        &mut self,
        encoder: &mut CommandEncoder,
        paths: &RenderPaths,
        store: &ParticleStore,
        size: UVec2,
    ) {
        self.gather.record_gather(encoder, store.bind_pool(), &self.queue);
        for layer_index in (0..LAYER_COUNT).filter(|&index| paths.layers[index].has_hardware_quads()) {
            let target =
                Texture::ensure_hdr(&mut self.textures[layer_index], &self.context.device, "particle quads", size);
            let mut pass =
                self.context.begin_render_pass(encoder, "quads", [target.view()], Some(wgpu::Color::TRANSPARENT));
            self.draw_queue(&mut pass, &self.quad_pipeline, layer_index);
        }
    }

    pub fn set_distortion_grid(&self, encoder: &mut CommandEncoder, grid: &Grid) {
        lock_mutex(&self.distortion_grid).write_items(encoder, &[grid.to_uniforms()]);
    }

    pub fn draw_lenses(&self, pass: &mut RenderPass<'_>) {
        self.draw_queue(pass, &self.lens_pipeline, 0);
    }

    fn draw_queue(&self, pass: &mut RenderPass<'_>, pipeline: &RenderPipeline, layer_index: usize) {
        pass.set_pipeline(pipeline.get_or_compile());
        for (index, group) in (0..).zip([&self.view_group, &self.queue_group, &self.target_groups[layer_index]]) {
            pass.set_bind_group(index, group.get_group(), &[]);
        }
        pass.draw_indirect(self.queue.get_buffer(), 0);
    }

    pub fn get_memory_bytes(&self) -> u64 {
        Texture::sum_memory_bytes(&self.textures) + self.queue.get_buffer().size()
    }
}
