//! What a sprite instance samples.

use glam::UVec2;

use crate::constants::{
    REGION_16_BIT, REGION_COLOR, REGION_CONE, REGION_DATA, REGION_LAYER_SHIFT, REGION_LINE, REGION_MASK, REGION_MIPMAP,
    REGION_OPAQUE, REGION_RING,
};
use crate::model::{Picture, Shape};

/// How an image's channels are interpreted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImageUsage {
    /// sRGB with straight alpha: scene sprites and particle images.
    Color,
    /// Exactly as stored: painted control sprites and offset maps.
    Data,
    /// One weight per pixel: its alpha, or its brightness if the image is opaque.
    Mask,
}

/// `Region` in `sprite/atlas.wgsl`: a shape, or one mip level of an image. The default is a rectangle.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct Region {
    pub kind: u32,
    pub origin: u32,
    pub size: u32,
}

impl Region {
    pub fn from_shape(shape: Shape) -> Self {
        let (kind, inner_radius) = match shape {
            Shape::Rect => return Self::default(),
            Shape::Line => (REGION_LINE, 0.0),
            Shape::Disc => (REGION_RING, 0.0),
            Shape::Ring { hole } => (REGION_RING, hole.clamp(0.0, 1.0)),
            Shape::Cone => (REGION_CONE, 0.0),
        };
        Self { kind, origin: 0, size: f32::to_bits(inner_radius) }
    }

    /// `offset` is the level's byte offset in an atlas texture whose array layers are `layer_height` rows high.
    pub(super) fn from_image(image: &Picture, usage: ImageUsage, level: u32, offset: u32, layer_height: u32) -> Self {
        let kind = match usage {
            ImageUsage::Mask => REGION_MASK,
            ImageUsage::Color => REGION_COLOR,
            ImageUsage::Data => REGION_DATA,
        };
        let flags = (u32::from(level > 0 || image.is_16_bit()) * REGION_16_BIT)
            | (u32::from(level > 0) * REGION_MIPMAP)
            | (u32::from(usage != ImageUsage::Data && image.is_opaque()) * REGION_OPAQUE);
        let size = image.get_mip_size(level);
        Self {
            kind: kind | flags | layer_height.ilog2() << REGION_LAYER_SHIFT,
            origin: offset / 4,
            size: size.x | size.y << 16,
        }
    }

    pub fn get_image_size(&self) -> UVec2 {
        UVec2::new(self.size & 0xffff, self.size >> 16)
    }
}
