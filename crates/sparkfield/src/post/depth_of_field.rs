//! Depth of field: a few Gaussians, each at a resolution that suits its width, interpolated by depth.

use bytemuck::{Pod, Zeroable};
use glam::IVec2;
use wgpu::TextureUsages;

use super::frame::PostFrame;
use super::inspector::Visualization;
use super::pass::{DepthUse, PassTarget, PostPass, PostRequirements};
use crate::composite::{BackdropKernel, Focus};
use crate::constants::{BLUR_ARRAY_LAYER_COUNT, MAX_BLUR_LEVELS};
use crate::gpu::{DeviceContext, Dispatcher, Kernel, PipelineBatch, Resource, Shader, Slot, Texture, include_shader};
use crate::model::Stage;
use crate::sprite::SharedAtlas;

const SHADER: Shader = include_shader!("post/depth_of_field");
const SLOTS: &[Slot] = &[
    Slot::Texture,
    Slot::Texture,
    Slot::StorageTextureArray(Texture::HDR),
    Slot::StorageTexture(Texture::HDR),
    Slot::Sampler,
    Slot::FilterableTextureArray,
    Slot::FilterableTextureArray,
    Slot::FilterableTextureArray,
    Slot::FilterableTextureArray,
    Slot::TextureArray,
];
const MAX_LEVEL_COUNT: usize = MAX_BLUR_LEVELS as usize;
/// Limits the pixels that one thread reads.
const MAX_DOWNSAMPLE_FACTOR: u32 = 32;
/// In canvas pixels. Limits the taps when a small view fills a large output.
const MAX_SIGMA: f32 = 1024.0;

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
struct Parameters {
    downsample_factors: [u32; MAX_LEVEL_COUNT],
    focus: Focus,
    level_index: u32,
    direction: IVec2,
    sigma: f32,
}

pub(super) struct DepthOfFieldPass {
    context: DeviceContext,
    split: BackdropKernel,
    blur: Kernel,
    blend: BackdropKernel,
    /// Each level's texture array, and the intermediate result of its separable blur.
    levels: Vec<Option<[Texture; 2]>>,
    dispatcher: Dispatcher,
}

impl PostPass for DepthOfFieldPass {
    fn new(context: &DeviceContext, _: &SharedAtlas) -> Self {
        let [split, blend] = ["split_fields", "blend_levels"]
            .map(|entry_point| BackdropKernel::new(context, SHADER, SLOTS, entry_point));
        let blur = Kernel::new(context, SHADER, SLOTS, "blur_level", &[]);
        Self { context: context.clone(), split, blur, blend, levels: Vec::new(), dispatcher: Dispatcher::new(context) }
    }

    fn get_stages(&self) -> &'static [Stage] {
        &[Stage::DepthOfField]
    }

    fn collect_pipelines(&self, requirements: &PostRequirements<'_>, batch: &mut PipelineBatch) -> bool {
        let may_run = requirements.may_satisfy(|settings| settings.depth_of_field.is_some());
        if may_run {
            batch.add_pipeline(&self.blur.pipeline);
            self.split.collect_pipelines(requirements.may_have_backdrop(), batch);
            self.blend.collect_pipelines(requirements.may_have_backdrop(), batch);
        }
        may_run
    }

    fn is_active(&self, frame: &PostFrame<'_>) -> bool {
        frame.get_depth_of_field().is_some()
    }

    fn get_depth_use(&self, _: &PostFrame<'_>) -> DepthUse {
        DepthUse::Required(Stage::DepthOfField.name())
    }

    fn record_pass(
        &mut self,
        frame: &PostFrame<'_>,
        PassTarget { encoder, canvas, inspector, .. }: PassTarget<'_>,
    ) -> u32 {
        let Some((settings, depth)) = frame.get_depth_of_field().zip(canvas.get_depth().cloned()) else { return 0 };
        let (shared, [input, output]) = (&self.context.resources, canvas.swap_color());
        let backdrop = canvas.get_backdrop();
        let list_resources = |input_levels: [Option<&Texture>; MAX_LEVEL_COUNT],
                              output_level: &Texture|
         -> [Resource; SLOTS.len()] {
            let [level_0, level_1, level_2, level_3] =
                input_levels.map(|level| level.unwrap_or(&shared.fallback_input_array).into());
            let [input, depth, output_level, output] = [&input, &depth, output_level, &output].map(Into::into);
            let (sampler, backdrop) = (&shared.mirror_sampler, backdrop.unwrap_or(&shared.fallback_input_array));
            [input, depth, output_level, output, sampler.into(), level_0, level_1, level_2, level_3, backdrop.into()]
        };
        let mut parameters = Parameters { focus: settings.into(), ..Default::default() };
        self.levels.resize(settings.levels as usize, None);
        for (level_index, textures) in self.levels.iter_mut().enumerate() {
            let sigma = settings.blur * canvas.framing.scale * (level_index + 1) as f32 / settings.levels as f32;
            let (factor, sigma) = select_downsampling(sigma.min(MAX_SIGMA));
            (parameters.level_index, parameters.downsample_factors[level_index], parameters.sigma) =
                (level_index as u32, factor, sigma);
            let size = (input.size() + (factor - 1)) / factor;
            let create_texture = |_| {
                let (layer_count, usage) = (Some(BLUR_ARRAY_LAYER_COUNT), TextureUsages::STORAGE_BINDING);
                Texture::with_layers(&self.context.device, "depth of field", size, layer_count, Texture::HDR, usage)
            };
            textures.take_if(|[level, _]| level.size() != size);
            let [level, intermediate] = &*textures.get_or_insert_with(|| std::array::from_fn(create_texture));
            self.dispatcher.add_dispatch(
                self.split.get_variant(backdrop.is_some()),
                &parameters,
                &list_resources([None; MAX_LEVEL_COUNT], level),
                size.extend(1),
            );
            for (direction, source, destination) in [(IVec2::X, level, intermediate), (IVec2::Y, intermediate, level)] {
                let resources = list_resources([Some(source), None, None, None], destination);
                let thread_counts = size.extend(BLUR_ARRAY_LAYER_COUNT);
                self.dispatcher.add_dispatch(
                    &self.blur,
                    &Parameters { direction, ..parameters },
                    &resources,
                    thread_counts,
                );
            }
        }
        let levels = std::array::from_fn(|index| self.levels.get(index)?.as_ref().map(|[level, _]| level));
        let resources = list_resources(levels, &shared.fallback_output_array);
        self.dispatcher.add_dispatch(
            self.blend.get_variant(backdrop.is_some()),
            &parameters,
            &resources,
            output.size().extend(1),
        );
        self.dispatcher.record_pass(encoder, "depth_of_field");
        inspector.capture_target(encoder, "depth_of_field", &output, Visualization::Color);
        0
    }

    fn get_memory_bytes(&self) -> u64 {
        self.levels.iter().flatten().flatten().map(Texture::get_memory_bytes).sum()
    }
}

/// For a Gaussian of `sigma` pixels, returns the downsampling factor, and the standard deviation in downsampled texels
/// that remains after the variance of the box downsampling and the bilinear upsampling is subtracted.
fn select_downsampling(sigma: f32) -> (u32, f32) {
    let factor = ((sigma / 2.0) as u32).clamp(1, MAX_DOWNSAMPLE_FACTOR);
    let area = (factor * factor) as f32;
    let resampling_variance = (area - 1.0) * (1.0 / 12.0 + 1.0 / 6.0);
    (factor, ((sigma * sigma - resampling_variance) / area).sqrt().max(1e-3))
}

#[test]
fn struct_layout_matches_wgsl() {
    crate::gpu::shader_tests::assert_same_layout!(SHADER, Parameters, Parameters:
        downsample_factors focus level_index direction sigma ..);
}
