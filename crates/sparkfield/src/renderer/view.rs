//! One camera's image of a simulation.

use glam::{IVec2, UVec2, Vec2, Vec4};
use wgpu::CommandEncoder;

use super::gpu::Gpu;
use super::overscan::{extend_view, offset_sprites};
use crate::composite::{BlitPass, Compositor, Framing, OutputFormat, PingPongTarget, ScreenQuad};
use crate::constants::LAYER_COUNT;
use crate::gpu::PipelineBatch;
use crate::gpu::allocation::{FailureRecord, Recover, try_set_up};
use crate::model::{
    Background, Camera, PostSettings, Ramp, Scheme, SchemeSource, SetupError, Sprite, SpriteFeatures, Stage,
    ViewSettings,
};
use crate::post::{
    DepthUse, HostStage, Inspector, PassChain, PostFrame, PostRequirements, StagePicture, Visualization,
};
use crate::splat::ParticleLayers;

const LAYER_NAMES: [&str; LAYER_COUNT] = ["particles_0", "particles_1", "particles_2", "particles_3"];

/// Everything that one camera needs: the particle layers, the composite, the post stages and the final draw.
///
/// A [`Sparkfield`](crate::Sparkfield) owns one. For another view of the same particles, create another, and in each
/// frame [`splat`](crate::Simulation::splat) the simulation into its [layers](Self::layers_mut) before you
/// [`prepare`](Self::prepare) it. One submit can hold any number of views.
pub struct View {
    gpu: Gpu,
    settings: ViewSettings,
    overscan: IVec2,
    post: PostSettings,
    layers: ParticleLayers,
    compositor: Compositor,
    canvas: Option<PingPongTarget>,
    passes: PassChain,
    blit: BlitPass,
    framing: Framing,
    failures: FailureRecord,
    skipped_count: u32,
}

impl View {
    /// Creates a view with the default [`PostSettings`], for passes with the attachments in `format`.
    pub fn new(gpu: &Gpu, settings: ViewSettings, format: impl Into<OutputFormat>) -> Result<Self, SetupError> {
        let view = try_set_up(gpu.device(), || Self::new_uncompiled(gpu, settings, format.into()))?;
        view.compile_pipelines(&Scheme::default());
        Ok(view)
    }

    pub(super) fn new_uncompiled(gpu: &Gpu, settings: ViewSettings, format: OutputFormat) -> Result<Self, SetupError> {
        let post = PostSettings::default();
        Ok(Self {
            gpu: gpu.clone(),
            settings,
            overscan: IVec2::ZERO,
            layers: ParticleLayers::new(gpu, settings.size)?,
            compositor: Compositor::new(&gpu.context, &gpu.atlas),
            canvas: None,
            passes: PassChain::new(&gpu.context, &gpu.atlas),
            blit: BlitPass::new(&gpu.context, format)?,
            framing: Framing::new(Camera::showing(settings.size), settings.size, settings.size, post.scaling),
            post,
            failures: FailureRecord::new(gpu.device()),
            skipped_count: 0,
        })
    }

    /// Compiles, in parallel, the pipelines that this view needs to show `content`. Pass it what you pass to
    /// [`Simulation::set_scheme`](crate::Simulation::set_scheme).
    pub fn compile_pipelines(&self, content: &impl SchemeSource) {
        let (scheme, sprite_features) = (content.get_scheme(), content.get_sprite_features());
        self.gpu.context.pipelines.compile_batch(|batch| self.collect_pipelines(scheme, sprite_features, true, batch));
    }

    /// `splats_separately` is false if only [`Simulation::step_and_splat`](crate::Simulation::step_and_splat) draws it.
    pub(super) fn collect_pipelines(
        &self,
        scheme: &Scheme,
        sprite_features: SpriteFeatures,
        splats_separately: bool,
        batch: &mut PipelineBatch,
    ) {
        self.layers.collect_pipelines(scheme, sprite_features, splats_separately, batch);
        self.collect_canvas_pipelines(&scheme.ramps, sprite_features, batch);
        self.blit.collect_pipelines(batch);
    }

    /// Adds the pipelines of the composite and the post stages.
    fn collect_canvas_pipelines(&self, ramps: &[Ramp], sprite_features: SpriteFeatures, batch: &mut PipelineBatch) {
        let has_distorting_particles = ramps.iter().any(|ramp| ramp.distortion != 0.0);
        let requirements = PostRequirements { settings: Some(&self.post), sprite_features, has_distorting_particles };
        let has_passes = self.passes.collect_pipelines(&requirements, batch);
        let has_cells =
            sprite_features.contains(SpriteFeatures::SCENE) || matches!(self.post.background, Background::Picture(_));
        let has_several_layers = ramps.iter().any(|ramp| ramp.layer != ramps[0].layer);
        if has_passes || has_cells || has_several_layers || self.passes.inspector.is_enabled {
            self.compositor.collect_pipelines(has_cells, requirements.may_have_backdrop(), batch);
        }
        self.passes.inspector.collect_pipelines(batch);
    }

    fn compile_settings_pipelines(&self) {
        self.gpu
            .context
            .pipelines
            .compile_batch(|batch| self.collect_canvas_pipelines(&[], SpriteFeatures::empty(), batch));
    }

    /// Returns its resolution.
    pub fn settings(&self) -> ViewSettings {
        self.settings
    }

    /// Changes its resolution. After an error, nothing has changed.
    pub fn set_settings(&mut self, settings: ViewSettings) -> Result<(), SetupError> {
        self.set_geometry(settings, self.overscan)
    }

    /// Also shows `overscan` view pixels beyond each edge, or less where it is negative. The background, parallax and
    /// sprites that are fixed to the view keep their layout. After an error, nothing has changed.
    pub fn set_overscan(&mut self, overscan: IVec2) -> Result<(), SetupError> {
        self.set_geometry(self.settings, overscan)
    }

    fn set_geometry(&mut self, settings: ViewSettings, overscan: IVec2) -> Result<(), SetupError> {
        let size = extend_view(settings, overscan).size;
        if size != self.get_extended_settings().size {
            self.layers = ParticleLayers::new(&self.gpu, size)?;
        }
        (self.settings, self.overscan) = (settings, overscan);
        Ok(())
    }

    fn get_extended_settings(&self) -> ViewSettings {
        extend_view(self.settings, self.overscan)
    }

    /// Returns its background, scaling and stages.
    pub fn post(&self) -> &PostSettings {
        &self.post
    }

    /// Changes them, and compiles the stages that they add. Otherwise it is cheap enough for every frame. After an
    /// error, nothing has changed.
    pub fn set_post(&mut self, post: PostSettings) -> Result<(), SetupError> {
        post.validate_ranges()?;
        self.post = post;
        self.compile_settings_pipelines();
        Ok(())
    }

    /// Enables or disables one stage.
    pub fn set_stage(&mut self, stage: Stage, is_enabled: bool) {
        self.post.stages.set_enabled(stage, is_enabled);
    }

    /// Returns its particle layers.
    pub fn layers(&self) -> &ParticleLayers {
        &self.layers
    }

    /// Returns its particle layers, for a simulation to splat into.
    pub fn layers_mut(&mut self) -> &mut ParticleLayers {
        &mut self.layers
    }

    /// Records the composite and the post stages for [`render`](Self::render).
    ///
    /// An invalid `camera` is replaced by the last valid one. If `output_size` is empty, nothing is recorded or drawn.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        camera: &Camera,
        sprites: &[Sprite],
        output_size: UVec2,
        host_stages: &mut [HostStage<'_>],
    ) {
        if self.begin_frame(camera, output_size) {
            self.try_record(|view| view.record_image(encoder, sprites, host_stages));
        }
    }

    fn record_image(&mut self, encoder: &mut CommandEncoder, sprites: &[Sprite], host_stages: &mut [HostStage<'_>]) {
        let (framing, background) = (&self.framing, &self.post.background);
        let (sprites, distortion_size) =
            (offset_sprites(sprites, self.overscan), self.get_extended_settings().distortion_size);
        let frame = PostFrame::new(&self.post, &sprites, Some(&self.layers), distortion_size);
        let mut layers =
            (0..LAYER_COUNT).filter_map(|index| Some((LAYER_NAMES[index], frame.particles?.get_texture(index)?)));
        let is_canvas_observed = !host_stages.is_empty() || self.passes.inspector.is_enabled;
        let is_single_layer =
            matches!(background, Background::Color(_)) && frame.scene_sprites.is_empty() && layers.clone().count() <= 1;
        if is_single_layer && !self.passes.is_active(&frame) && !is_canvas_observed {
            self.compositor.release_images();
            self.passes.release_images();
            let layer =
                layers.next().map(|(_, texture)| (texture, ScreenQuad::from_grid(framing, &self.layers.get_grid())));
            return self.blit.prepare_image(
                encoder,
                framing,
                layer,
                background.get_clear_color(),
                background.is_opaque(),
            );
        }

        let has_depth = is_canvas_observed || self.passes.get_depth_use(&frame) != DepthUse::None;
        let canvas = PingPongTarget::begin_frame(&mut self.canvas, self.gpu.device(), *framing, has_depth);
        canvas.set_focus(frame.get_depth_of_field().map(Into::into));
        self.compositor.composite_layers(encoder, canvas, &self.post, frame.scene_sprites, frame.particles);
        let inspector = &mut self.passes.inspector;
        for (name, texture) in layers.chain([("composed", canvas.get_color())]) {
            inspector.capture_target(encoder, name, texture, Visualization::Color);
        }
        if let Some(depth) = canvas.get_depth() {
            inspector.capture_target(encoder, "depth", depth, Visualization::Depth(self.compositor.get_depth_range()));
        }
        self.skipped_count =
            self.compositor.get_skipped_count() + self.passes.record_passes(encoder, canvas, &frame, host_stages);

        let quad = ScreenQuad::new(framing, Vec2::ZERO, Vec2::X, 1.0, framing.canvas_size);
        self.blit.prepare_image(encoder, framing, Some((canvas.get_color(), quad)), Vec4::ZERO, background.is_opaque());
    }

    /// Prepares the particle layers for [`render_layer`](Self::render_layer), instead of [`prepare`](Self::prepare).
    pub fn prepare_layers(&mut self, encoder: &mut CommandEncoder, output_size: UVec2) {
        if self.begin_frame(&self.layers.get_grid().get_camera(), output_size)
            && self.post.stages.is_on(Stage::Particles)
        {
            self.try_record(|view| view.blit.prepare_layers(encoder, &view.layers, output_size, view.post.scaling));
        }
    }

    /// Discards the last frame. Returns false if the output is empty.
    fn begin_frame(&mut self, camera: &Camera, output_size: UVec2) -> bool {
        self.blit.clear_bindings();
        self.passes.inspector.begin_frame();
        self.skipped_count = 0;
        let camera = if camera.is_valid() { *camera } else { self.framing.camera };
        // No pass can be larger, so this only clamps an incorrect size.
        let clamped_size = output_size.min(UVec2::splat(self.gpu.context.get_max_texture_side()));
        self.framing = Framing::new(camera, self.get_extended_settings().size, clamped_size, self.post.scaling);
        self.framing.background_size = self.settings.size.max(UVec2::ONE);
        output_size.min_element() > 0
    }

    /// Draws the prepared image into the host's pass. [`Presenter`](crate::Presenter) lists the state that it sets.
    pub fn render(&self, pass: &mut wgpu::RenderPass<'_>) {
        self.blit.draw_image(pass);
    }

    /// Draws one prepared particle layer, as [`Presenter::render_layer`](crate::Presenter::render_layer) does.
    pub fn render_layer(&self, pass: &mut wgpu::RenderPass<'_>, layer_index: usize, depth: f32) {
        self.blit.draw_layer(pass, layer_index, depth);
    }

    /// Returns the position of the last frame in the output.
    pub fn framing(&self) -> Framing {
        self.framing
    }

    /// Starts or stops capturing [`stage_pictures`](Self::stage_pictures), which costs a pass for each.
    pub fn set_inspecting(&mut self, is_inspecting: bool) {
        self.passes.inspector.is_enabled = is_inspecting;
        self.compile_settings_pipelines();
    }

    /// While inspecting, returns the last frame's intermediate targets. Stages that did not run have none.
    pub fn stage_pictures(&self) -> &[StagePicture] {
        self.passes.inspector.get_images()
    }

    pub(super) fn get_inspector(&mut self) -> &mut Inspector {
        &mut self.passes.inspector
    }

    /// Returns the number of scene, glass and distortion sprites that the last frame skipped, because a value was
    /// invalid or an atlas was full.
    pub fn skipped_sprites(&self) -> u32 {
        self.skipped_count
    }

    /// Returns the total of the images that it did not draw because the device was out of memory.
    pub fn count_failed_allocations(&self) -> u64 {
        self.failures.count
    }

    /// Returns the GPU memory use of its textures and particle layers.
    pub fn bytes(&self) -> u64 {
        self.layers.get_memory_bytes()
            + self.compositor.get_memory_bytes()
            + self.passes.get_memory_bytes()
            + self.canvas.as_ref().map_or(0, PingPongTarget::get_memory_bytes)
    }
}

impl Recover for View {
    fn get_failure_record(&mut self) -> &mut FailureRecord {
        &mut self.failures
    }

    fn recreate_resources(&mut self) {
        let (Gpu { context, atlas, .. }, is_inspecting) = (&self.gpu, self.passes.inspector.is_enabled);
        (self.compositor, self.passes) = (Compositor::new(context, atlas), PassChain::new(context, atlas));
        (self.canvas, self.passes.inspector.is_enabled) = (None, is_inspecting);
        self.blit.clear_bindings();
    }
}
