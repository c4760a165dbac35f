//! Draws a texture or single particle layers into the host's pass.

use glam::{UVec2, Vec4};

use super::gpu::Gpu;
use crate::composite::{BlitPass, Framing, OutputFormat, ScreenQuad};
use crate::gpu::Texture;
use crate::gpu::allocation::{FailureRecord, Recover, try_set_up};
use crate::model::{Camera, Scaling, SetupError};
use crate::splat::ParticleLayers;

/// Draws a finished image, or single particle layers, into the host's pass.
///
/// Its draws fill the pass's viewport, which should have the `output_size` that it was prepared with. They set the
/// pipeline and bind group 0, and nothing else. Borders beside the image keep the host's contents.
pub struct Presenter {
    blit: BlitPass,
    failures: FailureRecord,
}

impl Presenter {
    /// Compiles its pipelines for a pass with the attachments in `format`.
    pub fn new(gpu: &Gpu, format: impl Into<OutputFormat>) -> Result<Self, SetupError> {
        let blit = try_set_up(gpu.device(), || BlitPass::new(&gpu.context, format.into()))?;
        gpu.context.pipelines.compile_batch(|batch| blit.collect_pipelines(batch));
        Ok(Self { blit, failures: FailureRecord::new(gpu.device()) })
    }

    /// Makes [`render`](Self::render) replace the whole viewport with `image`, such as a
    /// [`PostChain`](crate::PostChain)'s result.
    pub fn prepare(&mut self, encoder: &mut wgpu::CommandEncoder, image: &Texture, output_size: UVec2) {
        let framing = Framing::new(Camera::showing(image.size()), image.size(), output_size, Scaling::Fill);
        let quad = ScreenQuad::from_grid(&framing, &framing.create_view_grid());
        self.try_record(|Self { blit, .. }| {
            blit.prepare_image(encoder, &framing, Some((image, quad)), Vec4::ZERO, true)
        });
    }

    /// Prepares every layer for [`render_layer`](Self::render_layer).
    pub fn prepare_layers(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        layers: &ParticleLayers,
        output_size: UVec2,
        scaling: Scaling,
    ) {
        self.try_record(|Self { blit, .. }| blit.prepare_layers(encoder, layers, output_size, scaling));
    }

    /// Returns the total of the images that it did not draw because the device was out of memory.
    pub fn count_failed_allocations(&self) -> u64 {
        self.failures.count
    }

    /// Draws the prepared image, with no depth test.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.blit.draw_image(pass);
    }

    /// Blends one particle layer into the pass, depth-tested as if it were at `depth`, in 0..=1. An empty layer draws
    /// nothing.
    pub fn render_layer(&self, pass: &mut wgpu::RenderPass<'_>, layer_index: usize, depth: f32) {
        self.blit.draw_layer(pass, layer_index, depth);
    }
}

impl Recover for Presenter {
    fn get_failure_record(&mut self) -> &mut FailureRecord {
        &mut self.failures
    }

    fn recreate_resources(&mut self) {
        self.blit.clear_bindings();
    }
}
