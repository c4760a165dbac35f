//! The distortion pass, which resamples the canvas at the offsets in the distortion target.

mod target;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use target::DistortionTarget;

use super::frame::PostFrame;
use super::inspector::Visualization;
use super::pass::{DepthUse, PassTarget, PostPass, PostRequirements};
use crate::composite::BackdropKernel;
use crate::constants::{FAR_DEPTH, MAX_DISTORTION_SLICES};
use crate::gpu::format::DEPTH_FORMAT;
use crate::gpu::{DeviceContext, Dispatcher, PipelineBatch, Shader, Slot, Texture, include_shader};
use crate::model::{Distortion, Sampling, Sprite, Stage, Target};
use crate::splat::ParticleLayers;
use crate::sprite::SharedAtlas;

const SHADER: Shader = include_shader!("post/distortion");
const SLOTS: &[Slot] = &[
    Slot::Texture,
    Slot::StorageTexture(Texture::HDR),
    Slot::Texture,
    Slot::Texture,
    Slot::StorageTexture(DEPTH_FORMAT),
    Slot::TextureArray,
    Slot::StorageTextureArray(Texture::HDR),
];

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    target_scale: Vec2,
    target_origin: Vec2,
    slice_size: UVec2,
    world_right: Vec2,
    slice_depths: [f32; MAX_DISTORTION_SLICES],
    fringe: f32,
    samples_nearest: u32,
    reads_depth: u32,
    writes_depth: u32,
    slice_count: u32,
}

pub(super) struct DistortionPass {
    context: DeviceContext,
    kernel: BackdropKernel,
    target: DistortionTarget,
    dispatcher: Dispatcher,
}

fn get_distorting_particles<'a>(frame: &PostFrame<'a>) -> Option<&'a ParticleLayers> {
    frame.particles.filter(|particles| frame.is_enabled(Stage::Distortion) && particles.has_distortion())
}

impl PostPass for DistortionPass {
    fn new(context: &DeviceContext, atlas: &SharedAtlas) -> Self {
        Self {
            context: context.clone(),
            kernel: BackdropKernel::new(context, SHADER, SLOTS, "apply_distortion"),
            target: DistortionTarget::new(context, atlas),
            dispatcher: Dispatcher::new(context),
        }
    }

    fn get_stages(&self) -> &'static [Stage] {
        &[Stage::Distortion]
    }

    fn collect_pipelines(&self, requirements: &PostRequirements<'_>, batch: &mut PipelineBatch) -> bool {
        let may_run =
            self.target.collect_pipelines(requirements.sprite_features, batch) || requirements.has_distorting_particles;
        if may_run {
            self.kernel.collect_pipelines(requirements.may_have_backdrop(), batch);
        }
        may_run
    }

    fn is_active(&self, frame: &PostFrame<'_>) -> bool {
        !frame.distortion_sprites.is_empty() || get_distorting_particles(frame).is_some()
    }

    fn get_depth_use(&self, frame: &PostFrame<'_>) -> DepthUse {
        let has_depth =
            |sprite: &Sprite| matches!(sprite.target, Target::Distortion(Distortion { depth: Some(_), .. }));
        if frame.distortion_sprites.iter().any(has_depth) { DepthUse::Optional } else { DepthUse::None }
    }

    fn record_pass(&mut self, frame: &PostFrame<'_>, target: PassTarget<'_>) -> u32 {
        let PassTarget { encoder, canvas, inspector, is_depth_read_later } = target;
        let particles = get_distorting_particles(frame);
        let Some(offsets) =
            self.target.draw_offsets(encoder, canvas, frame.distortion_size, frame.distortion_sprites, particles)
        else {
            return self.target.get_skipped_count();
        };
        let (framing, settings, grid) = (canvas.framing, frame.settings.distortion, offsets.grid);
        let [input, output] = canvas.swap_color();
        let input_depth =
            canvas.get_depth().filter(|_| is_depth_read_later || offsets.slice_depths != [-FAR_DEPTH]).cloned();
        let output_depth = is_depth_read_later.then(|| canvas.swap_depth()).flatten().map(|[_, output]| output);
        let density = grid.get_resolution().as_vec2() / framing.view_size.as_vec2();
        let parameters = Parameters {
            target_scale: density / framing.scale,
            target_origin: framing.canvas_to_view(Vec2::ZERO) * density + grid.get_view_corner(),
            slice_size: grid.size(),
            world_right: framing.get_world_right() * framing.camera.zoom * framing.scale,
            slice_depths: std::array::from_fn(|index| offsets.slice_depths.get(index).copied().unwrap_or(FAR_DEPTH)),
            fringe: settings.fringe,
            samples_nearest: (settings.sampling == Sampling::Nearest).into(),
            reads_depth: input_depth.is_some().into(),
            writes_depth: output_depth.is_some().into(),
            slice_count: offsets.slice_depths.len() as u32,
        };
        let backdrops = canvas.swap_backdrop();
        let [input_backdrop, output_backdrop] = self.context.resources.get_arrays_or_fallbacks(backdrops.as_ref());
        let resources = [
            (&input).into(),
            (&output).into(),
            (&offsets.texture).into(),
            self.context.resources.get_input_or_fallback(input_depth.as_ref()),
            self.context.resources.get_output_depth_or_fallback(output_depth.as_ref()),
            input_backdrop,
            output_backdrop,
        ];
        self.dispatcher.add_dispatch(
            self.kernel.get_variant(backdrops.is_some()),
            &parameters,
            &resources,
            framing.canvas_size.extend(1),
        );
        self.dispatcher.record_pass(encoder, "distortion");
        let visualization = Visualization::Offsets { slice_size: grid.size(), slice_count: parameters.slice_count };
        inspector.capture_target(encoder, "distortion", &offsets.texture, visualization);
        inspector.capture_target(encoder, "distorted", &output, Visualization::Color);
        self.target.get_skipped_count()
    }

    fn release_images(&mut self) {
        self.target.release_images();
    }

    fn get_memory_bytes(&self) -> u64 {
        self.target.get_memory_bytes()
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    crate::gpu::shader_tests::assert_same_layout!(SHADER, Parameters, Parameters:
        target_scale target_origin slice_size world_right slice_depths fringe samples_nearest reads_depth writes_depth
        slice_count ..);
}
