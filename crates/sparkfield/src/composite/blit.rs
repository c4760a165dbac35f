//! The last step of a frame: one cheap draw in the host's pass.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2, Vec4};
use wgpu::{CommandEncoder, CompareFunction, RenderPass, SurfaceColorSpace, TextureFormat};

use super::framing::Framing;
use super::screen_quad::ScreenQuad;
use crate::constants::LAYER_COUNT;
use crate::gpu::buffer::DynamicBuffer;
use crate::gpu::format::{is_color_format, needs_srgb_conversion};
use crate::gpu::{
    CachedBindGroup, DeviceContext, Layout, OVER_BLEND, PipelineBatch, Program, RenderPipeline, RenderTarget, Slot,
    Texture, include_shader,
};
use crate::model::{Scaling, SetupError};
use crate::splat::ParticleLayers;

const LAYOUT: Layout = Layout::for_render(&[Slot::Uniform, Slot::FilterableTexture, Slot::Sampler]);
const PROGRAM: Program<'_> = Program { shader: include_shader!("composite/blit"), layouts: &[LAYOUT] };

/// The attachments of the host's pass. Convert a surface's `&SurfaceConfiguration`, or a texture's format, into one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OutputFormat {
    /// The format of the colour attachment's view. Every format shows the same image.
    pub color: TextureFormat,
    /// With `Auto`, float and sRGB formats receive linear colour, and the others sRGB values. With `Srgb` or
    /// `ExtendedSrgb`, a float format receives sRGB values, as a browser's canvas needs.
    pub color_space: SurfaceColorSpace,
    /// Samples per pixel.
    pub samples: u32,
    /// The depth attachment's format, if the pass has one. Depth is never written.
    pub depth: Option<TextureFormat>,
    /// The depth test of a particle layer that is drawn alone.
    pub depth_compare: CompareFunction,
}

impl From<TextureFormat> for OutputFormat {
    fn from(color: TextureFormat) -> Self {
        Self {
            color,
            color_space: SurfaceColorSpace::Auto,
            samples: 1,
            depth: None,
            depth_compare: CompareFunction::LessEqual,
        }
    }
}

impl From<&wgpu::SurfaceConfiguration> for OutputFormat {
    fn from(configuration: &wgpu::SurfaceConfiguration) -> Self {
        let color_space = match configuration.color_space {
            // A browser's canvas is sRGB-encoded in every format.
            SurfaceColorSpace::Auto if cfg!(target_family = "wasm") => SurfaceColorSpace::Srgb,
            color_space => color_space,
        };
        Self { color_space, ..configuration.format.into() }
    }
}

impl OutputFormat {
    /// Returns true if the shader must encode the colour as sRGB.
    fn needs_srgb_encoding(&self) -> Result<bool, SetupError> {
        match self.color_space {
            SurfaceColorSpace::Auto => Ok(needs_srgb_conversion(self.color)),
            SurfaceColorSpace::Srgb | SurfaceColorSpace::ExtendedSrgb => Ok(!self.color.is_srgb()),
            SurfaceColorSpace::ExtendedSrgbLinear => Ok(false),
            other => Err(SetupError::Texture(format!(
                "color_space must be Auto, Srgb, ExtendedSrgb or ExtendedSrgbLinear, got {other:?}"
            ))),
        }
    }

    fn check_support(&self, device: &wgpu::Device) -> Result<(), SetupError> {
        let (features, Self { color, samples, .. }) = (device.features(), *self);
        let guaranteed = color.guaranteed_format_features(features);
        let is_blendable = features.contains(color.required_features())
            && guaranteed.allowed_usages.contains(wgpu::TextureUsages::RENDER_ATTACHMENT)
            && guaranteed.flags.contains(wgpu::TextureFormatFeatureFlags::BLENDABLE)
            && is_color_format(color);
        let has_adapter_formats = features.contains(wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES);
        let problem = if !is_blendable {
            format!(
                "color must be a format that this device can blend, such as an 8-bit format or Rgba16Float, got {color:?}"
            )
        } else if !(guaranteed.flags.sample_count_supported(samples)
            || has_adapter_formats && [2, 8, 16].contains(&samples))
        {
            format!("samples must be 1 or 4 for {color:?} on this device, got {samples}")
        } else if let Some(depth) = self.depth.filter(|depth| !depth.is_depth_stencil_format()) {
            format!("depth must be a depth format, got {depth:?}")
        } else {
            return Ok(());
        };
        Err(SetupError::Texture(problem))
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Parameters {
    unused: [u32; 4],
    clip_bounds: [Vec2; 2],
    texel_bounds: [Vec2; 2],
    background: [f32; 4],
    footprint: f32,
    padding: [u32; 3],
}

/// One texture that is ready to be drawn.
struct BlitBinding {
    parameters: DynamicBuffer,
    group: CachedBindGroup,
    is_prepared: bool,
}

impl BlitBinding {
    fn new(device: &wgpu::Device) -> Self {
        let (parameters, group) = (DynamicBuffer::new_uniform(device, "blit"), CachedBindGroup::new(device, LAYOUT));
        Self { parameters, group, is_prepared: false }
    }

    fn prepare_texture(
        &mut self,
        context: &DeviceContext,
        encoder: &mut CommandEncoder,
        framing: &Framing,
        (texture, quad): (&Texture, ScreenQuad),
        background: Vec4,
    ) {
        let corners = [Vec2::ZERO, framing.canvas_size.as_vec2()];
        let to_output_fraction = |corner| (corner + framing.get_corner().as_vec2()) / framing.output_size.as_vec2();
        let is_pixel_aligned =
            quad.origin.fract() == Vec2::ZERO && (quad.x_step.x == 1.0 || framing.has_integer_scale());
        let parameters = Parameters {
            unused: [0; 4],
            clip_bounds: corners.map(|corner| (to_output_fraction(corner) - 0.5) * Vec2::new(2.0, -2.0)),
            texel_bounds: corners.map(|corner| quad.canvas_to_quad(corner)),
            background: background.into(),
            footprint: if is_pixel_aligned { 0.0 } else { quad.x_step.x },
            padding: [0; 3],
        };
        self.parameters.write_items(encoder, &[parameters]);
        self.group.bind_resources(&[
            (&self.parameters).into(),
            texture.into(),
            (&context.resources.mirror_sampler).into(),
        ]);
        self.is_prepared = true;
    }

    fn draw_texture(&self, pass: &mut RenderPass<'_>, pipeline: &RenderPipeline, depth: f32) {
        if self.is_prepared {
            pass.set_pipeline(pipeline.get_or_compile());
            pass.set_bind_group(0, self.group.get_group(), &[]);
            pass.draw(0..4, depth.to_bits()..depth.to_bits() + 1);
        }
    }
}

pub(crate) struct BlitPass {
    context: DeviceContext,
    opaque_pipeline: RenderPipeline,
    blend_pipeline: RenderPipeline,
    depth_tested_pipeline: RenderPipeline,
    image: BlitBinding,
    is_image_opaque: bool,
    layers: [BlitBinding; LAYER_COUNT],
}

impl BlitPass {
    pub fn new(context: &DeviceContext, format: OutputFormat) -> Result<Self, SetupError> {
        format.check_support(&context.device)?;
        let overrides = [("ENCODE_SRGB", format.needs_srgb_encoding()?.into())];
        let request_pipeline = |blend, depth_compare| {
            let depth_stencil = format.depth.map(|format| wgpu::DepthStencilState {
                format,
                depth_write_enabled: format.has_depth_aspect().then_some(false),
                depth_compare: format.has_depth_aspect().then_some(depth_compare),
                stencil: Default::default(),
                bias: Default::default(),
            });
            let target = RenderTarget { format: format.color, blend, depth_stencil, sample_count: format.samples };
            context.pipelines.request_render(PROGRAM, ["transform_blit", "shade_blit"], &overrides, target)
        };
        Ok(Self {
            context: context.clone(),
            opaque_pipeline: request_pipeline(None, CompareFunction::Always),
            blend_pipeline: request_pipeline(Some(OVER_BLEND), CompareFunction::Always),
            depth_tested_pipeline: request_pipeline(Some(OVER_BLEND), format.depth_compare),
            image: BlitBinding::new(&context.device),
            is_image_opaque: false,
            layers: std::array::from_fn(|_| BlitBinding::new(&context.device)),
        })
    }

    /// Without a depth attachment, the last two are the same pipeline.
    pub fn collect_pipelines(&self, batch: &mut PipelineBatch) {
        let pipelines = [&self.opaque_pipeline, &self.blend_pipeline, &self.depth_tested_pipeline];
        pipelines.into_iter().for_each(|pipeline| batch.add_pipeline(pipeline));
    }

    /// Makes [`draw_image`](Self::draw_image) fill the canvas with `image`, if there is one, over `background`.
    pub fn prepare_image(
        &mut self,
        encoder: &mut CommandEncoder,
        framing: &Framing,
        image: Option<(&Texture, ScreenQuad)>,
        background: Vec4,
        is_opaque: bool,
    ) {
        let image = image.unwrap_or((&self.context.resources.fallback_input, ScreenQuad::zeroed()));
        self.image.prepare_texture(&self.context, encoder, framing, image, background);
        self.is_image_opaque = is_opaque;
    }

    /// Prepares every particle layer for [`draw_layer`](Self::draw_layer).
    pub fn prepare_layers(
        &mut self,
        encoder: &mut CommandEncoder,
        layers: &ParticleLayers,
        output_size: UVec2,
        scaling: Scaling,
    ) {
        let grid = layers.get_grid();
        let framing = Framing::new(grid.get_camera(), grid.get_view_size(), output_size, scaling);
        let quad = ScreenQuad::from_grid(&framing, &grid);
        for (layer_index, binding) in self.layers.iter_mut().enumerate() {
            binding.is_prepared = false;
            if let Some(texture) = layers.get_texture(layer_index) {
                binding.prepare_texture(&self.context, encoder, &framing, (texture, quad), Vec4::ZERO);
            }
        }
    }

    /// Makes every draw do nothing until it is prepared again.
    pub fn clear_bindings(&mut self) {
        self.layers.iter_mut().chain([&mut self.image]).for_each(|binding| binding.is_prepared = false);
    }

    pub fn draw_image(&self, pass: &mut RenderPass<'_>) {
        self.image.draw_texture(
            pass,
            if self.is_image_opaque { &self.opaque_pipeline } else { &self.blend_pipeline },
            0.0,
        );
    }

    pub fn draw_layer(&self, pass: &mut RenderPass<'_>, layer_index: usize, depth: f32) {
        if let Some(binding) = self.layers.get(layer_index) {
            binding.draw_texture(pass, &self.depth_tested_pipeline, if depth > 0.0 { depth.min(1.0) } else { 0.0 });
        }
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::shader_tests::assert_same_layout;
    assert_same_layout!(PROGRAM.shader, Parameters, Parameters: unused clip_bounds texel_bounds background footprint);
}
