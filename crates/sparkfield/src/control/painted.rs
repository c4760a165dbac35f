//! A control texture that the host paints.

use glam::UVec2;

use crate::gpu::format::is_color_format;
use crate::model::SetupError;

/// WGSL that encodes and decodes control texels, for hosts that paint them with their own shaders.
///
/// `sparkfield_encode(red, speed, direction, life)` returns a whole texel. Every name in it starts with `sparkfield_`
/// or `SPARKFIELD_`.
pub const CONTROL_WGSL: &str = include_str!("../../../../shaders/common/texel.wgsl");

/// A host's own control texture. It may have any size, and is stretched over
/// [`Simulation::control_grid`](crate::Simulation::control_grid).
#[derive(Clone, Debug)]
pub struct PaintedControl {
    pub(super) view: wgpu::TextureView,
}

impl PaintedControl {
    /// Wraps the texture of `view`, whose first mip level is read as stored.
    ///
    /// It must be a single-sampled 2D texture with four float or normalised channels and
    /// [`TEXTURE_BINDING`](wgpu::TextureUsages::TEXTURE_BINDING). An sRGB format is refused.
    pub fn new(view: &wgpu::TextureView) -> Result<Self, SetupError> {
        let texture = view.texture();
        let (format, sample_count) = (texture.format(), texture.sample_count());
        let (dimension, layer_count) = (texture.dimension(), texture.depth_or_array_layers());
        let problem = if format.is_srgb() {
            format!("is sRGB, but its channels are data: create it as {:?}", format.remove_srgb_suffix())
        } else if format.components() != 4 || !is_color_format(format) {
            "must have four float or normalised channels, as Rgba8Unorm and Rgba16Float do".into()
        } else if sample_count > 1 {
            format!(
                "is multisampled, which would blend ramp ids and angles: sample_count must be 1, got {sample_count}"
            )
        } else if dimension != wgpu::TextureDimension::D2 || layer_count > 1 {
            format!("must be 2D with one layer, got {dimension:?} with {layer_count}")
        } else if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
            "must have TextureUsages::TEXTURE_BINDING".into()
        } else {
            // The host's view may reinterpret the texture as sRGB.
            return Ok(Self { view: texture.create_view(&wgpu::TextureViewDescriptor::default()) });
        };
        Err(SetupError::Texture(format!("the control texture ({format:?}) {problem}")))
    }

    pub(super) fn get_size(&self) -> UVec2 {
        UVec2::new(self.view.texture().width(), self.view.texture().height())
    }
}
