//! Runs the post passes in order, with a host's own stages between them.

use wgpu::CommandEncoder;

use super::PASSES;
use super::frame::PostFrame;
use super::inspector::Inspector;
use super::pass::{DepthUse, PassTarget, PostPass, PostRequirements};
use crate::composite::{CanvasSanitizer, Framing, PingPongTarget};
use crate::gpu::allocation::call_host;
use crate::gpu::{DeviceContext, PipelineBatch, Texture};
use crate::model::Stage;
use crate::sprite::SharedAtlas;

/// A host's own stage, which runs among the post stages.
pub struct HostStage<'a> {
    /// It runs after this stage, or where that would have run. The particles and the scene are composited in one
    /// pass, and glow and tone mapping are one pass too.
    pub after: Stage,
    /// Records its work, which must write every pixel of the output. A NaN or an infinity is repaired as in a
    /// [`HostPicture`](crate::HostPicture).
    pub record: &'a mut dyn FnMut(&mut CommandEncoder, StageTextures<'_>),
}

/// What a [`HostStage`] reads and writes. The colour textures are [`Texture::HDR`], at the canvas's size.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct StageTextures<'a> {
    /// The image so far.
    pub input: &'a Texture,
    /// It can be a render attachment, a storage texture or a copy's destination.
    pub output: &'a Texture,
    /// Each pixel's depth as `R32Float`, unless the input is a host's image that has none.
    pub depth: Option<&'a Texture>,
    /// The position of the view in the textures.
    pub framing: Framing,
}

pub(crate) struct PassChain {
    passes: Vec<Box<dyn PostPass>>,
    sanitizer: CanvasSanitizer,
    pub inspector: Inspector,
}

impl PassChain {
    pub fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        let passes = PASSES.iter().map(|create_pass| create_pass(context, atlas)).collect();
        Self { passes, sanitizer: CanvasSanitizer::new(context), inspector: Inspector::new(context) }
    }

    /// Returns true if any pass may run.
    pub fn collect_pipelines(&self, requirements: &PostRequirements<'_>, batch: &mut PipelineBatch) -> bool {
        self.passes.iter().filter(|pass| pass.collect_pipelines(requirements, batch)).count() > 0
    }

    pub fn is_active(&self, frame: &PostFrame<'_>) -> bool {
        self.passes.iter().any(|pass| pass.is_active(frame))
    }

    /// Returns the maximum over the active passes.
    pub fn get_depth_use(&self, frame: &PostFrame<'_>) -> DepthUse {
        get_depth_use(&self.passes, frame)
    }

    /// Returns the number of sprites that the passes had to skip.
    pub fn record_passes(
        &mut self,
        encoder: &mut CommandEncoder,
        canvas: &mut PingPongTarget,
        frame: &PostFrame<'_>,
        host_stages: &mut [HostStage<'_>],
    ) -> u32 {
        let (mut skipped_count, mut remaining_passes) = (0, &mut self.passes[..]);
        record_host_stages(encoder, canvas, &mut self.sanitizer, host_stages, &[Stage::Particles, Stage::Scene]);
        while let Some(pass) = remaining_passes.split_off_first_mut() {
            if pass.is_active(frame) {
                let is_depth_read_later =
                    !host_stages.is_empty() || get_depth_use(remaining_passes, frame) != DepthUse::None;
                let target = PassTarget { encoder, canvas, inspector: &mut self.inspector, is_depth_read_later };
                skipped_count += pass.record_pass(frame, target);
            } else {
                pass.release_images();
            }
            record_host_stages(encoder, canvas, &mut self.sanitizer, host_stages, pass.get_stages());
        }
        skipped_count
    }

    /// For a frame that records no pass.
    pub fn release_images(&mut self) {
        self.passes.iter_mut().for_each(|pass| pass.release_images());
    }

    pub fn get_memory_bytes(&self) -> u64 {
        self.passes.iter().map(|pass| pass.get_memory_bytes()).sum()
    }
}

fn get_depth_use(passes: &[Box<dyn PostPass>], frame: &PostFrame<'_>) -> DepthUse {
    let active_passes = passes.iter().filter(|pass| pass.is_active(frame));
    active_passes.map(|pass| pass.get_depth_use(frame)).max().unwrap_or(DepthUse::None)
}

fn record_host_stages(
    encoder: &mut CommandEncoder,
    canvas: &mut PingPongTarget,
    sanitizer: &mut CanvasSanitizer,
    host_stages: &mut [HostStage<'_>],
    after: &[Stage],
) {
    for stage in host_stages.iter_mut().filter(|stage| after.contains(&stage.after)) {
        let [input, output] = &canvas.swap_color();
        let textures = StageTextures { input, output, depth: canvas.get_depth(), framing: canvas.framing };
        call_host(|| (stage.record)(encoder, textures));
        sanitizer.record_pass(encoder, canvas);
        // The stage has not updated the backdrop.
        canvas.set_focus(None);
    }
}
