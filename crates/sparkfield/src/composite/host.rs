//! Copies a host's own image and depth onto the canvas.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec3, Vec4};
use wgpu::TextureAspect;

use super::ping_pong::PingPongTarget;
use crate::gpu::format::{DEPTH_FORMAT, is_color_format, needs_srgb_conversion};
use crate::gpu::{DeviceContext, Dispatcher, Kernel, PipelineBatch, Shader, Slot, Texture, include_shader};
use crate::model::{Camera, SetupError, ViewSettings};

const COLOR_SHADER: Shader = include_shader!("composite/host_color");
const DEPTH_SHADER: Shader = include_shader!("composite/host_depth");

/// A host's own image: the input of a [`PostChain`](crate::PostChain).
#[derive(Clone, Copy, Debug)]
pub struct HostPicture<'a> {
    /// Single-sampled and premultiplied. Float and sRGB formats are read as linear colour, the others as sRGB values.
    /// A NaN or an infinity is replaced by the mean of its finite neighbours.
    pub color: &'a wgpu::Texture,
    /// For depth of field, and for distortion sprites that have a depth.
    pub depth: Option<HostDepth<'a>>,
    /// The view that the image shows, which sets the size of a view pixel. It is scaled to fill the image.
    pub view: ViewSettings,
    /// Transforms the glass and distortion sprites.
    pub camera: Camera,
}

impl<'a> HostPicture<'a> {
    /// Wraps an image with no depth, whose pixels are both view pixels and world pixels.
    pub fn new(color: &'a wgpu::Texture) -> Self {
        let size = UVec2::new(color.width(), color.height());
        Self { color, depth: None, view: ViewSettings { size, ..Default::default() }, camera: Camera::showing(size) }
    }
}

/// A host's depth, stretched over its image. Distances are in the host's units.
#[derive(Clone, Copy, Debug)]
pub struct HostDepth<'a> {
    /// A depth or float texture of any size. Of a multisampled one, the first sample is read; GL refuses those.
    /// A NaN or an infinity is infinitely far.
    pub texture: &'a wgpu::Texture,
    /// How its texels encode distance.
    pub encoding: DepthEncoding,
}

/// How a texel encodes a distance along the view direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DepthEncoding {
    /// Linearly, as an orthographic projection does. With 0 and 1, a texel is the distance itself.
    Linear {
        /// The distance at 0.
        near: f32,
        /// The distance at 1.
        far: f32,
    },
    /// A perspective projection's depth, which increases with distance.
    Standard {
        /// The distance at 0.
        near: f32,
        /// The distance at 1. It may be infinite.
        far: f32,
    },
    /// A perspective projection's reversed depth.
    Reversed {
        /// The distance at 1.
        near: f32,
        /// The distance at 0. It may be infinite.
        far: f32,
    },
    /// R, G and B are a position in the host's world.
    WorldPosition {
        /// The position of the host's camera.
        eye: Vec3,
        /// Its view direction.
        forward: Vec3,
    },
}

/// `Parameters` in `composite/host_depth.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct DepthParameters {
    coefficients: [f32; 4],
    is_reciprocal: u32,
}

impl DepthEncoding {
    fn to_parameters(self) -> Result<DepthParameters, SetupError> {
        let fit_line = |value_at_0: f32, value_at_1: f32| Vec4::new(value_at_1 - value_at_0, 0.0, 0.0, value_at_0);
        let (coefficients, is_reciprocal, is_valid) = match self {
            Self::Linear { near, far } => (fit_line(near, far), false, near != far),
            Self::Standard { near, far } => (fit_line(near.recip(), far.recip()), true, 0.0 < near && near < far),
            Self::Reversed { near, far } => (fit_line(far.recip(), near.recip()), true, 0.0 < near && near < far),
            Self::WorldPosition { eye, forward } => (forward.extend(-forward.dot(eye)) / forward.length(), false, true),
        };
        if !(is_valid && coefficients.is_finite()) {
            return Err(SetupError::Setting(format!(
                "a depth encoding must have near != far, 0 < near < far in perspective, and a non-zero forward, got {self:?}"
            )));
        }
        Ok(DepthParameters { coefficients: coefficients.into(), is_reciprocal: is_reciprocal.into() })
    }
}

fn create_color_kernel(context: &DeviceContext) -> Kernel {
    Kernel::new(context, COLOR_SHADER, &[Slot::StorageTexture(Texture::HDR), Slot::Texture], "import_color", &[])
}

/// Repairs the NaN and infinite pixels that a host's stage has written to the canvas, as an import does.
pub(crate) struct CanvasSanitizer {
    kernel: Kernel,
    dispatcher: Dispatcher,
}

impl CanvasSanitizer {
    pub fn new(context: &DeviceContext) -> Self {
        Self { kernel: create_color_kernel(context), dispatcher: Dispatcher::new(context) }
    }

    pub fn record_pass(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: &mut PingPongTarget) {
        let ([input, output], decodes_srgb) = (&canvas.swap_color(), 0_u32);
        let resources = [output.into(), input.into()];
        self.dispatcher.add_dispatch(&self.kernel, &decodes_srgb, &resources, output.size().extend(1));
        self.dispatcher.record_pass(encoder, "host_picture");
    }
}

pub(crate) struct HostImporter {
    is_gl: bool,
    color: Kernel,
    depth: Kernel,
    multisampled_depth: Kernel,
    dispatcher: Dispatcher,
}

impl HostImporter {
    pub fn new(context: &DeviceContext) -> Self {
        const DEPTH_SLOTS: &[Slot] = &[Slot::StorageTexture(DEPTH_FORMAT), Slot::Texture];
        const MULTISAMPLED_SLOTS: &[Slot] = &[Slot::StorageTexture(DEPTH_FORMAT), Slot::MultisampledTexture];
        Self {
            is_gl: context.device.adapter_info().backend == wgpu::Backend::Gl,
            color: create_color_kernel(context),
            depth: Kernel::new(context, DEPTH_SHADER, DEPTH_SLOTS, "import_depth", &[]),
            multisampled_depth: Kernel::new(
                context,
                DEPTH_SHADER,
                MULTISAMPLED_SLOTS,
                "import_multisampled_depth",
                &[],
            ),
            dispatcher: Dispatcher::new(context),
        }
    }

    pub fn collect_pipelines(&self, batch: &mut PipelineBatch) {
        [&self.color, &self.depth, &self.multisampled_depth]
            .into_iter()
            .for_each(|kernel| batch.add_pipeline(&kernel.pipeline));
    }

    /// Records nothing if it returns an error.
    pub fn import_image(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &PingPongTarget,
        image: &HostPicture<'_>,
    ) -> Result<(), SetupError> {
        let (format, sample_count) = (image.color.format(), image.color.sample_count());
        if !is_color_format(format) || sample_count > 1 {
            return Err(SetupError::Texture(format!(
                "the host's image must have a colour format and one sample per pixel, got {format:?} with {sample_count}: resolve it first"
            )));
        }
        let (color, thread_counts) =
            (create_readable_view(image.color, "image")?, canvas.framing.canvas_size.extend(1));
        if let Some((HostDepth { texture, encoding }, output)) = image.depth.zip(canvas.get_depth()) {
            let sample_count = texture.sample_count();
            if sample_count > 1 && self.is_gl {
                return Err(SetupError::Texture(format!(
                    "wgpu's GL backend cannot read a multisampled depth texture: sample_count must be 1, got {sample_count}"
                )));
            }
            let kernel = if sample_count > 1 { &self.multisampled_depth } else { &self.depth };
            let (parameters, depth) = (encoding.to_parameters()?, create_readable_view(texture, "depth")?);
            self.dispatcher.add_dispatch(kernel, &parameters, &[output.into(), (&depth).into()], thread_counts);
        }
        let decodes_srgb = u32::from(needs_srgb_conversion(format));
        self.dispatcher.add_dispatch(
            &self.color,
            &decodes_srgb,
            &[canvas.get_color().into(), (&color).into()],
            thread_counts,
        );
        self.dispatcher.record_pass(encoder, "host_picture");
        Ok(())
    }
}

/// `name` identifies the texture in an error.
fn create_readable_view(texture: &wgpu::Texture, name: &str) -> Result<wgpu::TextureView, SetupError> {
    let (format, dimension, layer_count) = (texture.format(), texture.dimension(), texture.depth_or_array_layers());
    let problem = if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
        "must have TextureUsages::TEXTURE_BINDING".to_owned()
    } else if dimension != wgpu::TextureDimension::D2 || layer_count > 1 {
        format!("must be 2D with one layer, got {dimension:?} with {layer_count}")
    } else if !is_color_format(format) && !format.has_depth_aspect() {
        format!("must have a float, normalised or depth format, got {format:?}")
    } else {
        let aspect = if format.has_depth_aspect() { TextureAspect::DepthOnly } else { TextureAspect::All };
        return Ok(texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() }));
    };
    Err(SetupError::Texture(format!("the host's {name} {problem}")))
}

#[test]
fn struct_layout_matches_wgsl() {
    crate::gpu::shader_tests::assert_same_layout!(DEPTH_SHADER, Parameters, DepthParameters: coefficients is_reciprocal ..);
}
