//! Reference-counted images.

use std::ops::Range;
use std::sync::{Arc, OnceLock, Weak};

use glam::UVec2;

use crate::constants::{LUMA_BLUE, LUMA_GREEN, LUMA_RED, RAMP_COUNT};

/// Why a [`Picture`] cannot be created.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PictureError {
    /// A side is 0 or exceeds [`Picture::MAX_SIDE`].
    #[error("each side of an image must be in 1..={}, got {}x{}", Picture::MAX_SIDE, .0.x, .0.y)]
    Size(UVec2),
    /// The data does not have four channels per pixel.
    #[error("a {}x{} image must have {} RGBA channels, got {channel_count}", size.x, size.y, 4 * size.x * size.y)]
    Length {
        /// The requested size.
        size: UVec2,
        /// The length of the data.
        channel_count: usize,
    },
}

/// An RGBA image exactly as stored: straight alpha, with no gamma conversion.
///
/// Its use decides whether it is read as sRGB colour, as data or as a mask. Clones share the pixels, which take 4 bytes
/// each, or 8 if a channel needs more than 8 bits. An image is uploaded when it is first drawn, and can be evicted once
/// its last clone is dropped. Images compare by identity.
#[derive(Clone)]
pub struct Picture(Arc<ImageData>);

struct ImageData {
    size: UVec2,
    texels: Texels,
    is_opaque: OnceLock<bool>,
    statistics: OnceLock<ImageStatistics>,
}

/// An image's pixels in row-major order, at the smallest depth that holds them exactly.
enum Texels {
    Rgba8(Vec<[u8; 4]>),
    Rgba16(Vec<[u16; 4]>),
}

impl Texels {
    /// `texels` yields `count` items.
    fn from_wide(count: usize, mut texels: impl Iterator<Item = [u16; 4]>) -> Self {
        let mut narrow_texels = Vec::with_capacity(count);
        while let Some(texel) = texels.next() {
            let narrow_texel = texel.map(|channel| channel as u8);
            if widen_texel(narrow_texel) != texel {
                let mut wide_texels = Vec::with_capacity(count);
                wide_texels.extend(narrow_texels.into_iter().map(widen_texel).chain([texel]).chain(texels));
                return Self::Rgba16(wide_texels);
            }
            narrow_texels.push(narrow_texel);
        }
        Self::Rgba8(narrow_texels)
    }

    #[inline]
    fn get_texel(&self, index: usize) -> [u16; 4] {
        match self {
            Self::Rgba8(texels) => widen_texel(texels[index]),
            Self::Rgba16(texels) => texels[index],
        }
    }
}

fn widen_texel(texel: [u8; 4]) -> [u16; 4] {
    texel.map(|channel| u16::from(channel) * 257)
}

struct ImageStatistics {
    mask_mean: f32,
    emitting_fraction: f32,
    ramp_ids: Vec<u8>,
    ramp_fractions: Vec<f32>,
}

impl Picture {
    /// The maximum width and height, which is WebGPU's default limit.
    pub const MAX_SIDE: u32 = 8192;

    /// Creates an image from 8-bit RGBA, in row-major order from the top.
    pub fn from_rgba8(size: UVec2, channels: &[u8]) -> Result<Self, PictureError> {
        Ok(Self::from_texels(size, Texels::Rgba8(Self::split_channels(size, channels)?.to_vec())))
    }

    /// Creates an image from 16-bit RGBA, in row-major order from the top.
    pub fn from_rgba16(size: UVec2, channels: &[u16]) -> Result<Self, PictureError> {
        let texels = Self::split_channels(size, channels)?;
        Ok(Self::from_texels(size, Texels::from_wide(texels.len(), texels.iter().copied())))
    }

    /// Creates an image from a function of each pixel's coordinates.
    pub fn from_fn(size: UVec2, compute_texel: impl FnMut(UVec2) -> [u16; 4]) -> Result<Self, PictureError> {
        Self::check_size(size)?;
        let coordinates = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
        Ok(Self::from_texels(size, Texels::from_wide(size.element_product() as usize, coordinates.map(compute_texel))))
    }

    fn split_channels<T>(size: UVec2, channels: &[T]) -> Result<&[[T; 4]], PictureError> {
        Self::check_size(size)?;
        if channels.len() != 4 * size.element_product() as usize {
            return Err(PictureError::Length { size, channel_count: channels.len() });
        }
        Ok(channels.as_chunks().0)
    }

    fn from_texels(size: UVec2, texels: Texels) -> Self {
        Self(Arc::new(ImageData { size, texels, is_opaque: OnceLock::new(), statistics: OnceLock::new() }))
    }

    /// Checks that an image may have this size, so that a decoder can refuse it before allocating.
    pub fn check_size(size: UVec2) -> Result<(), PictureError> {
        let is_valid = size.min_element() > 0 && size.max_element() <= Self::MAX_SIDE;
        if is_valid { Ok(()) } else { Err(PictureError::Size(size)) }
    }

    /// Returns the width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.0.size
    }

    /// Returns every pixel, in row-major order. An 8-bit value `v` is returned as `257 v`.
    pub fn iter_texels(&self) -> impl ExactSizeIterator<Item = [u16; 4]> + Clone {
        (0..self.0.size.element_product() as usize).map(|index| self.0.texels.get_texel(index))
    }

    /// Returns the pixel at `position`, which must be inside the image.
    #[inline]
    pub fn get_texel(&self, position: UVec2) -> [u16; 4] {
        self.0.texels.get_texel((position.y * self.0.size.x + position.x) as usize)
    }

    /// Returns the size of its pixels in CPU memory.
    pub fn get_memory_bytes(&self) -> u64 {
        self.get_stored_bytes().len() as u64
    }

    pub(crate) fn is_16_bit(&self) -> bool {
        matches!(self.0.texels, Texels::Rgba16(_))
    }

    pub(crate) fn get_stored_bytes(&self) -> &[u8] {
        match &self.0.texels {
            Texels::Rgba8(texels) => texels.as_flattened(),
            Texels::Rgba16(texels) => bytemuck::cast_slice(texels),
        }
    }

    /// Returns the number of mip levels, from the image itself down to one pixel.
    pub(crate) fn count_mip_levels(&self) -> u32 {
        self.0.size.max_element().next_power_of_two().ilog2() + 1
    }

    /// Each level is half the size of the previous one, rounded up.
    pub(crate) fn get_mip_size(&self, level: u32) -> UVec2 {
        ((self.0.size - 1) >> level) + 1
    }

    /// Returns the size of its mip `levels` in the atlas, whose texels are 8 bytes. Every level but 0 is 16-bit.
    pub(crate) fn compute_atlas_bytes(&self, levels: Range<u32>) -> u64 {
        let compute_level_bytes = |level| match level {
            0 => self.get_memory_bytes().next_multiple_of(8),
            _ => 8 * u64::from(self.get_mip_size(level).element_product()),
        };
        levels.map(compute_level_bytes).sum()
    }

    /// Returns the 8-bit value nearest to a 16-bit channel.
    pub fn narrow_channel(channel: u16) -> u8 {
        ((u32::from(channel) + 128) / 257) as u8
    }

    /// Returns the ramp ids that it emits as a painted control sprite, in ascending order.
    pub fn get_ramp_ids(&self) -> &[u8] {
        &self.get_statistics().ramp_ids
    }

    /// Returns the fraction of its pixels that emit each of its [ramp ids](Self::get_ramp_ids), in the same order.
    pub fn get_ramp_fractions(&self) -> &[f32] {
        &self.get_statistics().ramp_fractions
    }

    /// Returns the fraction of its pixels that emit when it is a painted control sprite.
    pub fn get_emitting_fraction(&self) -> f32 {
        self.get_statistics().emitting_fraction
    }

    /// Returns true if every pixel is fully opaque.
    pub fn is_opaque(&self) -> bool {
        *self.0.is_opaque.get_or_init(|| self.iter_texels().all(|texel| texel[3] == u16::MAX))
    }

    /// Returns its mean weight as a mask, in 0..=1.
    pub fn get_mask_mean(&self) -> f32 {
        self.get_statistics().mask_mean
    }

    /// Returns each pixel's weight as a mask: its alpha, or its brightness if the whole image is opaque.
    pub fn iter_mask_weights(&self) -> impl Iterator<Item = u16> {
        let is_opaque = self.is_opaque();
        self.iter_texels().map(move |texel| compute_mask_weight(texel, is_opaque))
    }

    fn get_statistics(&self) -> &ImageStatistics {
        self.0.statistics.get_or_init(|| {
            let is_opaque = self.is_opaque();
            let (mut id_histogram, mut weight_sum) = ([0_u32; RAMP_COUNT], 0_u64);
            for texel in self.iter_texels() {
                id_histogram[usize::from(Self::narrow_channel(texel[0]))] += u32::from(texel[3] > 0);
                weight_sum += u64::from(compute_mask_weight(texel, is_opaque));
            }
            let texel_count = self.0.size.element_product() as f32;
            let ramp_ids: Vec<_> = (1..=u8::MAX).filter(|&ramp_id| id_histogram[usize::from(ramp_id)] > 0).collect();
            let get_fraction = |&ramp_id: &u8| id_histogram[usize::from(ramp_id)] as f32 / texel_count;
            ImageStatistics {
                mask_mean: weight_sum as f32 / 65535.0 / texel_count,
                emitting_fraction: id_histogram[1..].iter().sum::<u32>() as f32 / texel_count,
                ramp_fractions: ramp_ids.iter().map(get_fraction).collect(),
                ramp_ids,
            }
        })
    }

    /// Returns a number that is the same for its clones, and different for every other image that exists.
    pub fn get_id(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn to_weak(&self) -> WeakImage {
        WeakImage(Arc::downgrade(&self.0))
    }
}

pub(crate) struct WeakImage(Weak<ImageData>);

impl WeakImage {
    pub fn is_dropped(&self) -> bool {
        self.0.strong_count() == 0
    }
}

pub(crate) fn compute_mask_weight([r, g, b, a]: [u16; 4], is_image_opaque: bool) -> u16 {
    let brightness = (LUMA_RED * u32::from(r) + LUMA_GREEN * u32::from(g) + LUMA_BLUE * u32::from(b)) >> 16;
    if is_image_opaque { brightness as u16 } else { a }
}

impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Picture({}x{})", self.0.size.x, self.0.size.y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texels_are_stored_exactly_at_the_smallest_depth() {
        let size = UVec2::new(3, 1);
        for (last_texel, texel_bytes) in [([0, 257, 514, 65535], 4), ([0, 257, 515, 65535], 8)] {
            let texels = [[257 * 200; 4], [0; 4], last_texel];
            let from_fn = Picture::from_fn(size, |position| texels[position.x as usize]);
            for image in [from_fn.unwrap(), Picture::from_rgba16(size, texels.as_flattened()).unwrap()] {
                assert_eq!(image.iter_texels().collect::<Vec<_>>(), texels);
                assert_eq!(image.get_memory_bytes(), 3 * texel_bytes);
            }
        }
    }

    #[test]
    fn ramp_fractions_count_the_emitting_pixels_of_each_id() {
        let texels = [[9, 0, 0, 1], [2, 0, 0, 255], [9, 0, 0, 255], [5, 0, 0, 0]];
        let image = Picture::from_rgba8(UVec2::splat(2), texels.as_flattened()).unwrap();
        assert_eq!((image.get_ramp_ids(), image.get_ramp_fractions()), (&[2, 9][..], &[0.25, 0.5][..]));
    }
}
