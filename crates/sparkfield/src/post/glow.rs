//! Glow and tone mapping, which share their last dispatch.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use super::frame::PostFrame;
use super::inspector::Visualization;
use super::pass::{PassTarget, PostPass, PostRequirements};
use crate::composite::BackdropKernel;
use crate::constants::TONE_CURVE_NONE;
use crate::gpu::{DeviceContext, Dispatcher, Kernel, PipelineBatch, Shader, Slot, Texture, include_shader};
use crate::model::{Glow, Stage, ToneMapping};
use crate::sprite::SharedAtlas;

const SHADER: Shader = include_shader!("post/glow");
const SLOTS: &[Slot] = &[
    Slot::Texture,
    Slot::StorageTexture(Texture::HDR),
    Slot::FilterableTexture,
    Slot::Sampler,
    Slot::TextureArray,
    Slot::StorageTextureArray(Texture::HDR),
];
const MAX_LEVEL_INDEX: f32 = 12.0;
/// Limits the pixels that one thread reads when a small view fills a large output.
const MAX_DOWNSAMPLE_FACTOR: u32 = 16;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Parameters {
    gain: Vec3,
    downsample_factor: u32,
    threshold: f32,
    knee: f32,
    exposure: f32,
    tone_curve: u32,
}

#[derive(Default)]
struct PyramidLevel {
    downsampled: Option<Texture>,
    upsampled: Option<Texture>,
}

pub(super) struct GlowPass {
    context: DeviceContext,
    extract: Kernel,
    downsample: Kernel,
    upsample: Kernel,
    apply: BackdropKernel,
    levels: Vec<PyramidLevel>,
    dispatcher: Dispatcher,
}

fn get_settings(frame: &PostFrame<'_>) -> (Option<Glow>, Option<ToneMapping>) {
    (
        frame.settings.glow.filter(|glow| frame.is_enabled(Stage::Glow) && glow.intensity > 0.0),
        frame.settings.tone_mapping.filter(|_| frame.is_enabled(Stage::ToneMapping)),
    )
}

impl PostPass for GlowPass {
    fn new(context: &DeviceContext, _: &SharedAtlas) -> Self {
        let apply = BackdropKernel::new(context, SHADER, SLOTS, "apply_glow");
        let [extract, downsample, upsample] = ["extract_highlights", "downsample_level", "upsample_level"]
            .map(|entry_point| Kernel::new(context, SHADER, SLOTS, entry_point, &[]));
        let (levels, dispatcher) = (Vec::new(), Dispatcher::new(context));
        Self { context: context.clone(), extract, downsample, upsample, apply, levels, dispatcher }
    }

    fn get_stages(&self) -> &'static [Stage] {
        &[Stage::Glow, Stage::ToneMapping]
    }

    fn collect_pipelines(&self, requirements: &PostRequirements<'_>, batch: &mut PipelineBatch) -> bool {
        let has_glow = requirements.may_satisfy(|settings| settings.glow.is_some());
        let may_run = has_glow || requirements.may_satisfy(|settings| settings.tone_mapping.is_some());
        for kernel in [&self.extract, &self.downsample, &self.upsample] {
            batch.add_pipeline_if(has_glow, &kernel.pipeline);
        }
        if may_run {
            self.apply.collect_pipelines(requirements.may_have_backdrop(), batch);
        }
        may_run
    }

    fn is_active(&self, frame: &PostFrame<'_>) -> bool {
        get_settings(frame) != (None, None)
    }

    fn record_pass(
        &mut self,
        frame: &PostFrame<'_>,
        PassTarget { encoder, canvas, inspector, .. }: PassTarget<'_>,
    ) -> u32 {
        let ((glow, tone_mapping), [input, output]) = (get_settings(frame), canvas.swap_color());
        let downsample_factor = (canvas.framing.scale.round() as u32).clamp(1, MAX_DOWNSAMPLE_FACTOR);
        let mut parameters = Parameters { downsample_factor, tone_curve: TONE_CURVE_NONE, ..Default::default() };
        let bloom = glow.map(|glow| {
            (parameters.threshold, parameters.knee) = (glow.threshold, glow.threshold * glow.softness);
            parameters.gain = glow.tint.to_linear().truncate() * glow.intensity;
            self.build_pyramid(&input, parameters, glow.radius * canvas.framing.scale / downsample_factor as f32)
        });
        if let Some(ToneMapping { curve, exposure }) = tone_mapping {
            (parameters.tone_curve, parameters.exposure) = (curve as u32, exposure);
        }
        let backdrops = canvas.swap_backdrop();
        add_dispatch(
            &self.context,
            &mut self.dispatcher,
            self.apply.get_variant(backdrops.is_some()),
            parameters,
            [Some(&input), bloom.as_ref()],
            &output,
            backdrops.as_ref(),
        );
        let stage_name = if glow.is_some() { Stage::Glow } else { Stage::ToneMapping }.name();
        self.dispatcher.record_pass(encoder, stage_name);
        if let Some(bloom) = &bloom {
            inspector.capture_target(encoder, "glow_light", bloom, Visualization::Color);
        }
        inspector.capture_target(encoder, stage_name, &output, Visualization::Color);
        0
    }

    fn get_memory_bytes(&self) -> u64 {
        Texture::sum_memory_bytes(self.levels.iter().flat_map(|level| [&level.downsampled, &level.upsampled]))
    }
}

impl GlowPass {
    /// Returns the bloom, at about the view's resolution. All levels have the same weight, except that the last fades
    /// in as `radius`, in texels of the first level, increases.
    fn build_pyramid(&mut self, input: &Texture, parameters: Parameters, radius: f32) -> Texture {
        let Self { context, extract, downsample, upsample, levels, dispatcher, .. } = self;
        let mut add_dispatch = |kernel, parameters, inputs: [Option<&Texture>; 2], output: &Texture| {
            add_dispatch(context, dispatcher, kernel, parameters, inputs, output, None);
        };
        let level_span = (radius / 2.0).log2().clamp(1.0, MAX_LEVEL_INDEX);
        let last_index = level_span.ceil() as usize;
        levels.resize_with(last_index + 1, PyramidLevel::default);
        levels[last_index].upsampled = None;

        let size = (input.size() + (parameters.downsample_factor - 1)) / parameters.downsample_factor;
        let mut previous = Texture::ensure_hdr(&mut levels[0].downsampled, &context.device, "glow", size);
        add_dispatch(extract, parameters, [Some(input), None], &previous);
        for level in &mut levels[1..] {
            let output =
                Texture::ensure_hdr(&mut level.downsampled, &context.device, "glow", (previous.size() + 1) / 2);
            add_dispatch(downsample, parameters, [None, Some(&previous)], &output);
            previous = output;
        }
        for (index, level) in levels[..last_index].iter_mut().enumerate().rev() {
            let Some(downsampled) = &level.downsampled else { continue };
            let output = Texture::ensure_hdr(&mut level.upsampled, &context.device, "glow", downsampled.size());
            let coarser_weight = level_span - index as f32;
            let parameters = Parameters { gain: Vec3::splat(coarser_weight / (coarser_weight + 1.0)), ..parameters };
            add_dispatch(upsample, parameters, [Some(downsampled), Some(&previous)], &output);
            previous = output;
        }
        previous
    }
}

fn add_dispatch(
    context: &DeviceContext,
    dispatcher: &mut Dispatcher,
    kernel: &Kernel,
    parameters: Parameters,
    inputs: [Option<&Texture>; 2],
    output: &Texture,
    backdrops: Option<&[Texture; 2]>,
) {
    let [input, level] = inputs.map(|texture| context.resources.get_input_or_fallback(texture));
    let [input_backdrop, output_backdrop] = context.resources.get_arrays_or_fallbacks(backdrops);
    let sampler = (&context.resources.mirror_sampler).into();
    let resources = [input, output.into(), level, sampler, input_backdrop, output_backdrop];
    dispatcher.add_dispatch(kernel, &parameters, &resources, output.size().extend(1));
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::shader_tests::assert_same_layout;
    assert_same_layout!(SHADER, Parameters, Parameters: gain downsample_factor threshold knee exposure tone_curve);
}
