//! Converts the accumulation buffer to the particle layers' textures.

use glam::UVec2;
use wgpu::{BindGroup, CommandEncoder};

use super::paths::{PathBounds, RenderPaths};
use super::view::COMPUTE_VIEW_LAYOUT;
use crate::constants::{BAND_PADDING, LAYER_COUNT, RESOLVE_TILE_HEIGHT, RESOLVE_TILE_WIDTH};
use crate::gpu::buffer::DynamicBuffer;
use crate::gpu::{
    CachedBindGroup, ComputePipeline, DeviceContext, Layout, PipelineBatch, Program, Slot, Texture, include_shader,
};

/// The layers' channels, the output, the hardware quads, the disc centres and the particle layer's index.
const RESOLVE_LAYOUT: Layout = Layout::for_compute(&[
    Slot::ReadOnlyStorage,
    Slot::StorageTexture(Texture::HDR),
    Slot::Texture,
    Slot::Texture,
    Slot::Uniform,
]);
const PROGRAM: Program<'_> =
    Program { shader: include_shader!("splat/resolve"), layouts: &[COMPUTE_VIEW_LAYOUT, RESOLVE_LAYOUT] };
/// The largest texture that resolving needs is this much larger than a layer.
pub(super) const DISC_TEXTURE_PADDING: u32 = 3 * BAND_PADDING;

pub(super) struct ResolvePass {
    context: DeviceContext,
    disc_pipeline: ComputePipeline,
    /// Indexed by `EXTENDED_FEATURES`.
    layer_pipelines: [ComputePipeline; 2],
    channel_buffer: DynamicBuffer,
    disc_centers: Option<Texture>,
    /// For each particle layer, the groups of the two dispatches.
    groups: [[CachedBindGroup; 2]; LAYER_COUNT],
    pub textures: [Option<Texture>; LAYER_COUNT],
}

impl ResolvePass {
    pub fn new(context: &DeviceContext) -> Self {
        let (device, pipelines) = (&context.device, &context.pipelines);
        Self {
            context: context.clone(),
            disc_pipeline: pipelines.request_compute(PROGRAM, "resolve_disc_centers", &[]),
            layer_pipelines: [0, 1]
                .map(|value| pipelines.request_compute(PROGRAM, "resolve_layer", &[("EXTENDED_FEATURES", value)])),
            channel_buffer: DynamicBuffer::new_storage(device, "layer channels"),
            disc_centers: None,
            groups: std::array::from_fn(|_| std::array::from_fn(|_| CachedBindGroup::new(device, RESOLVE_LAYOUT))),
            textures: Default::default(),
        }
    }

    pub fn collect_pipelines(&self, bounds: &PathBounds, batch: &mut PipelineBatch) {
        batch.add_pipeline(&self.layer_pipelines[0]);
        batch.add_pipeline_if(bounds.has_extended_resolve, &self.layer_pipelines[1]);
        batch.add_pipeline_if(bounds.has_disc_centers, &self.disc_pipeline);
    }

    pub fn begin_frame(&mut self, encoder: &mut CommandEncoder, paths: &RenderPaths) {
        self.channel_buffer.write_items(encoder, &paths.layers);
    }

    /// Resolves the band of `band_size` that `view_group` selects, into layers of `layer_size`.
    pub fn resolve_band(
        &mut self,
        encoder: &mut CommandEncoder,
        view_group: Option<&BindGroup>,
        paths: &RenderPaths,
        quad_textures: &[Option<Texture>; LAYER_COUNT],
        (layer_size, band_size): (UVec2, UVec2),
    ) {
        let (device, shared) = (&self.context.device, &self.context.resources);
        let used_layers = paths.layers.iter().enumerate().filter(|(_, channels)| channels.is_used());
        for (layer_index, channels) in used_layers.clone() {
            Texture::ensure_hdr(&mut self.textures[layer_index], device, "particle layer", layer_size);
            if channels.has_disc_centers() {
                Texture::ensure_hdr(&mut self.disc_centers, device, "disc centres", layer_size + DISC_TEXTURE_PADDING);
            }
        }
        let mut pass = self.context.begin_compute_pass(encoder, "resolve");
        pass.set_bind_group(0, view_group, &[]);
        for (layer_index, channels) in used_layers {
            let mut dispatch_tiles =
                |pipeline: &ComputePipeline, group: &mut CachedBindGroup, output: &Texture, inputs| {
                    let inputs: [Option<&Texture>; 2] = inputs;
                    let [quads, disc_centers] = inputs.map(|input| shared.get_input_or_fallback(input));
                    let index_buffer = (&shared.layer_indices[layer_index]).into();
                    let resources = [(&self.channel_buffer).into(), output.into(), quads, disc_centers, index_buffer];
                    pass.set_pipeline(pipeline.get_or_compile());
                    pass.set_bind_group(1, group.bind_resources(&resources), &[]);
                    pass.dispatch_workgroups(
                        band_size.x.div_ceil(RESOLVE_TILE_WIDTH),
                        band_size.y.div_ceil(RESOLVE_TILE_HEIGHT),
                        1,
                    );
                };
            let [disc_group, layer_group] = &mut self.groups[layer_index];
            if let Some(output) = self.disc_centers.as_ref().filter(|_| channels.has_disc_centers()) {
                dispatch_tiles(&self.disc_pipeline, disc_group, output, [None, None]);
            }
            let output = self.textures[layer_index].as_ref().expect("every used layer was allocated above");
            let inputs = [quad_textures[layer_index].as_ref(), self.disc_centers.as_ref()];
            dispatch_tiles(&self.layer_pipelines[usize::from(channels.is_extended())], layer_group, output, inputs);
        }
    }

    pub fn get_memory_bytes(&self) -> u64 {
        Texture::sum_memory_bytes(self.textures.iter().chain([&self.disc_centers]))
    }
}
