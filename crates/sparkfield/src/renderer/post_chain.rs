//! The post stages alone, over a host's image.

use glam::UVec2;

use super::gpu::Gpu;
use crate::composite::{Framing, HostImporter, HostPicture, PingPongTarget};
use crate::gpu::Texture;
use crate::gpu::allocation::{FailureRecord, Recover};
use crate::model::{PostSettings, Scaling, SetupError, Sprite, SpriteFeatures};
use crate::post::{DepthUse, HostStage, PassChain, PostFrame, PostRequirements};

/// Glow, tone mapping, glass, distortion and depth of field, over a host's own image.
///
/// It needs no simulation. Only the stages that the settings and the sprites use run, so any of them can be used alone.
/// A [`Presenter`](crate::Presenter) draws the result into the host's pass.
pub struct PostChain {
    gpu: Gpu,
    failures: FailureRecord,
    importer: HostImporter,
    canvas: Option<PingPongTarget>,
    passes: PassChain,
    skipped_count: u32,
}

impl PostChain {
    /// Creates a chain for one view. Call it at set-up: each run can use any stage, so it compiles them all. It
    /// allocates memory only for the stages that run.
    pub fn new(gpu: &Gpu) -> Self {
        let (importer, passes) = (HostImporter::new(&gpu.context), PassChain::new(&gpu.context, &gpu.atlas));
        gpu.context.pipelines.compile_batch(|batch| {
            let requirements = PostRequirements {
                settings: None,
                sprite_features: SpriteFeatures::all(),
                has_distorting_particles: false,
            };
            passes.collect_pipelines(&requirements, batch);
            importer.collect_pipelines(batch);
        });
        let failures = FailureRecord::new(gpu.device());
        Self { gpu: gpu.clone(), failures, importer, canvas: None, passes, skipped_count: 0 }
    }

    /// Records the stages, and returns the result: linear [`Texture::HDR`] at the image's size, valid until the next run.
    ///
    /// It uses the glass and distortion sprites in `sprites`. It ignores the background, scaling and layer depths in
    /// `settings`. After [`SetupError::OutOfMemory`], the encoder is still valid, and a later run may succeed.
    pub fn run(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        image: &HostPicture<'_>,
        settings: &PostSettings,
        sprites: &[Sprite],
        host_stages: &mut [HostStage<'_>],
    ) -> Result<&Texture, SetupError> {
        settings.validate_ranges()?;
        if !image.camera.is_valid() {
            return Err(SetupError::Setting(format!("camera must be finite and in range, got {:?}", image.camera)));
        }
        let frame = PostFrame::new(settings, sprites, None, image.view.distortion_size);
        let depth_use = self.passes.get_depth_use(&frame);
        if let (DepthUse::Required(stage), None) = (depth_use, image.depth) {
            return Err(SetupError::Setting(format!("{stage} requires the image's depth, got None")));
        }
        let size = UVec2::new(image.color.width(), image.color.height());
        let framing = Framing::new(image.camera, image.view.size, size, Scaling::Fill);
        let has_depth = image.depth.is_some() && (depth_use != DepthUse::None || !host_stages.is_empty());
        let result = self.try_record(|chain| {
            let canvas = PingPongTarget::begin_frame(&mut chain.canvas, chain.gpu.device(), framing, has_depth);
            chain.importer.import_image(encoder, canvas, image)?;
            Ok(chain.passes.record_passes(encoder, canvas, &frame, host_stages))
        });
        self.skipped_count = result.unwrap_or(Err(SetupError::OutOfMemory))?;
        Ok(self.canvas.as_ref().expect("begin_frame creates the canvas").get_color())
    }

    /// Returns the number of sprites that the last run skipped, because a value was invalid or an atlas was full.
    pub fn skipped_sprites(&self) -> u32 {
        self.skipped_count
    }

    /// Returns the GPU memory use of its textures.
    pub fn bytes(&self) -> u64 {
        self.passes.get_memory_bytes() + self.canvas.as_ref().map_or(0, PingPongTarget::get_memory_bytes)
    }
}

impl Recover for PostChain {
    fn get_failure_record(&mut self) -> &mut FailureRecord {
        &mut self.failures
    }

    fn recreate_resources(&mut self) {
        let Gpu { context, atlas, .. } = &self.gpu;
        (self.importer, self.passes, self.canvas) = (HostImporter::new(context), PassChain::new(context, atlas), None);
    }
}
