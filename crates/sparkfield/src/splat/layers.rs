//! One view's particle layers, and the order of the passes that draw them.

use glam::{DVec2, UVec2};
use wgpu::{CommandEncoder, ComputePass};

use super::kernel::SplatKernel;
use super::paths::{PathBounds, PathConditions, RenderPaths};
use super::quads::QuadPass;
use super::resolve::{DISC_TEXTURE_PADDING, ResolvePass};
use super::view::{COMPUTE_VIEW_LAYOUT, SplatUniforms};
use crate::constants::BAND_PADDING;
use crate::control::ControlTarget;
use crate::gpu::allocation::{FailureRecord, Recover};
use crate::gpu::buffer::{DynamicBuffer, create_storage_buffer, get_max_binding_bytes};
use crate::gpu::{CachedBindGroup, DeviceContext, PipelineBatch, Texture};
use crate::model::{Camera, Grid, Scheme, SetupError, SpriteFeatures};
use crate::simulation::{ActiveRampSet, Anchor, ParticleStore, StepFeatures};
use crate::sprite::SharedAtlas;

/// One view's particle layers, at the view's resolution.
///
/// A [`Simulation`](crate::Simulation) splats into them. A layer is allocated when a ramp first uses it.
pub struct ParticleLayers {
    context: DeviceContext,
    atlas: SharedAtlas,
    grid: Grid,
    paths: RenderPaths,
    uniforms: SplatUniforms,
    /// If the accumulation buffer would exceed one binding, the particles are splatted once for each band of rows.
    band_count: u32,
    uniform_buffer: DynamicBuffer,
    path_buffer: DynamicBuffer,
    /// It is all zero between frames.
    accumulation_buffer: wgpu::Buffer,
    view_group: CachedBindGroup,
    kernel: SplatKernel,
    quads: QuadPass,
    resolve: ResolvePass,
    failures: FailureRecord,
}

impl ParticleLayers {
    /// `merges` selects the kernels with `MERGE`.
    pub(crate) fn with_context(
        context: &DeviceContext,
        atlas: &SharedAtlas,
        view_size: UVec2,
        merges: bool,
    ) -> Result<Self, SetupError> {
        let (device, grid) = (&context.device, create_grid(Camera::showing(view_size), view_size));
        context.check_target_size(grid.size().saturating_add(UVec2::splat(DISC_TEXTURE_PADDING)))?;
        Ok(Self {
            context: context.clone(),
            atlas: atlas.clone(),
            grid,
            paths: RenderPaths::new(),
            uniforms: SplatUniforms::default(),
            band_count: 0,
            uniform_buffer: DynamicBuffer::new_uniform(device, "splat uniforms"),
            path_buffer: DynamicBuffer::new_storage(device, "render paths"),
            accumulation_buffer: create_storage_buffer(device, "accumulation", 16),
            view_group: CachedBindGroup::new(device, COMPUTE_VIEW_LAYOUT),
            kernel: SplatKernel::new(context, merges),
            quads: QuadPass::new(context),
            resolve: ResolvePass::new(context),
            failures: FailureRecord::new(device),
        })
    }

    /// Returns the transform with which the layers were last drawn. Their pixels are fixed in the world while the
    /// camera pans, and extend one pixel beyond the view.
    pub fn get_grid(&self) -> Grid {
        self.grid
    }

    /// Returns a layer as linear, premultiplied [`Texture::HDR`], in which additive colour has no alpha, or `None` if
    /// the layer is empty.
    pub fn get_texture(&self, layer_index: usize) -> Option<&Texture> {
        self.resolve.textures.get(layer_index)?.as_ref().filter(|_| self.paths.layers[layer_index].is_used())
    }

    /// Returns true if any particle may distort the image.
    pub fn has_distortion(&self) -> bool {
        self.paths.has_distortion
    }

    /// Returns their GPU memory use.
    pub fn get_memory_bytes(&self) -> u64 {
        self.accumulation_buffer.size() + self.quads.get_memory_bytes() + self.resolve.get_memory_bytes()
    }

    /// `splats_separately` says that the layers may be drawn without a step, as a second view's are.
    pub(crate) fn collect_pipelines(
        &self,
        scheme: &Scheme,
        sprite_features: SpriteFeatures,
        splats_separately: bool,
        batch: &mut PipelineBatch,
    ) {
        let bounds = PathBounds::from_scheme(scheme);
        let mut features = StepFeatures::from_content(scheme, sprite_features);
        features.is_extended |= bounds.has_extended_kernel;
        let (_, max_band_count) = self.compute_bands(bounds.max_channel_count);
        self.kernel.collect_pipelines(features, splats_separately || max_band_count > 1, batch);
        self.quads.collect_pipelines(&bounds, batch);
        self.resolve.collect_pipelines(&bounds, batch);
    }

    /// Returns the size of a band, including its padding, and the number of bands.
    fn compute_bands(&self, channel_count: u32) -> (UVec2, u32) {
        let padded_size = self.grid.size() + 2 * BAND_PADDING;
        let width = padded_size.x.next_multiple_of(4);
        let row_bytes = 4 * u64::from(width * channel_count.max(1));
        let max_row_count = (get_max_binding_bytes(&self.context.device) / row_bytes).min(padded_size.y.into()) as u32;
        let row_count = max_row_count.max(2 * BAND_PADDING + 1);
        (UVec2::new(width, row_count), self.grid.size().y.div_ceil(row_count - 2 * BAND_PADDING))
    }

    /// Selects the render paths and binds the first band. Returns false if there is nothing to draw.
    ///
    /// `origin` is the position of the world's origin among the particles' stored positions.
    pub(crate) fn begin_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        camera: &Camera,
        origin: DVec2,
        store: &ParticleStore,
        active_ramps: &ActiveRampSet,
    ) -> bool {
        let camera = if camera.is_valid() { *camera } else { self.grid.get_camera() };
        self.grid = create_grid(camera, self.grid.get_view_size());
        let conditions =
            PathConditions { zoom: camera.zoom, layer_size: self.grid.size(), capacity: store.pool.capacity };
        let atlas_texture = self.atlas.lock_atlas().resolve_regions(|atlas| {
            self.paths.select_paths(store.get_ramps(), active_ramps.iter_ramp_ids(), atlas, conditions);
            atlas.get_texture().into()
        });
        // An idle bind group would keep a replaced atlas allocated.
        if !self.paths.uses_rasterizer() {
            self.quads.release_images();
        }
        if self.paths.channel_count == 0 && !self.paths.uses_rasterizer() {
            self.view_group.release_resources();
            return false;
        }

        let (band_size, band_count) = self.compute_bands(self.paths.channel_count);
        let required_bytes = 4 * u64::from(band_size.element_product() * self.paths.channel_count);
        if self.accumulation_buffer.size() < required_bytes {
            self.accumulation_buffer = create_storage_buffer(&self.context.device, "accumulation", required_bytes);
        }
        self.band_count = band_count;
        self.uniforms = SplatUniforms {
            grid: self.grid.to_uniforms(),
            anchor: Anchor::new(self.grid.get_anchor() + origin),
            band_size,
            color_scale: self.paths.color_scale,
            zoom: camera.zoom,
            words_per_channel: band_size.element_product(),
            ..SplatUniforms::default()
        };
        self.select_band(encoder, 0);
        self.path_buffer.write_items(encoder, &self.paths.table);
        let resources = [
            (&self.uniform_buffer).into(),
            (&self.path_buffer).into(),
            atlas_texture,
            (&store.get_ramps().lut).into(),
            (&self.accumulation_buffer).into(),
        ];
        self.view_group.bind_resources(&resources);
        self.resolve.begin_frame(encoder, &self.paths);
        if self.paths.uses_rasterizer() {
            self.quads.begin_frame(encoder, &self.paths, store, &resources);
        }
        true
    }

    fn select_band(&mut self, encoder: &mut CommandEncoder, band_index: u32) {
        let first_row = band_index * (self.uniforms.band_size.y - 2 * BAND_PADDING);
        self.uniforms.band_corner = UVec2::new(0, first_row).as_ivec2() - BAND_PADDING as i32;
        self.uniform_buffer.write_items(encoder, &[self.uniforms]);
    }

    /// Steps the pool and splats it into the first band. [`end_frame`](Self::end_frame) must follow.
    pub(crate) fn dispatch_step_and_splat(
        &self,
        pass: &mut ComputePass<'_>,
        store: &ParticleStore,
        control: &ControlTarget,
        features: StepFeatures,
    ) {
        let features = StepFeatures { is_extended: features.is_extended || self.paths.is_extended, ..features };
        self.kernel.dispatch_splat(pass, self.view_group.get_group(), (store, control), true, features);
    }

    /// Splats the pool into the current band without stepping it.
    pub(crate) fn record_splat(&self, encoder: &mut CommandEncoder, store: &ParticleStore, control: &ControlTarget) {
        let mut pass = self.context.begin_compute_pass(encoder, "splat");
        self.kernel.dispatch_splat(
            &mut pass,
            self.view_group.get_group(),
            (store, control),
            false,
            StepFeatures { is_extended: self.paths.is_extended, ..StepFeatures::default() },
        );
    }

    /// Draws the quads, resolves the first band, and then splats and resolves the others.
    pub(crate) fn end_frame(&mut self, encoder: &mut CommandEncoder, store: &ParticleStore, control: &ControlTarget) {
        if self.paths.uses_rasterizer() {
            self.quads.draw_quads(encoder, &self.paths, store, self.grid.size());
        }
        for band_index in 0..self.band_count {
            if band_index > 0 {
                self.select_band(encoder, band_index);
                self.record_splat(encoder, store, control);
            }
            let sizes = (self.grid.size(), self.uniforms.band_size);
            self.resolve.resolve_band(encoder, self.view_group.get_group(), &self.paths, &self.quads.textures, sizes);
        }
    }

    /// Sets the target of [`draw_distortion`](Self::draw_distortion), which must follow the same camera.
    pub(crate) fn set_distortion_grid(&self, encoder: &mut CommandEncoder, grid: &Grid) {
        self.quads.set_distortion_grid(encoder, grid);
    }

    /// Adds the particles' offsets to a distortion target.
    pub(crate) fn draw_distortion(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.quads.draw_lenses(pass);
    }
}

impl Recover for ParticleLayers {
    fn get_failure_record(&mut self) -> &mut FailureRecord {
        &mut self.failures
    }

    fn recreate_resources(&mut self) {
        self.paths = RenderPaths::new();
        self.accumulation_buffer = create_storage_buffer(&self.context.device, "accumulation", 16);
        self.view_group = CachedBindGroup::new(&self.context.device, COMPUTE_VIEW_LAYOUT);
        (self.quads, self.resolve) = (QuadPass::new(&self.context), ResolvePass::new(&self.context));
    }
}

fn create_grid(camera: Camera, view_size: UVec2) -> Grid {
    Grid::new(camera, view_size, view_size, 1.0).to_snapped()
}
