//! Generates the bytes that the atlas stores for an image's mip levels.
//!
//! Level 0 is the image as stored, and shaders convert it for each usage. The smaller levels are 16-bit linear colour,
//! premultiplied so that filtering leaves no dark fringe. Their alpha is the mask weight, which for an opaque image is
//! its brightness. So one copy serves every usage.

use std::ops::Range;
use std::sync::LazyLock;

use glam::{UVec2, Vec4};

use crate::model::{Color, Picture, compute_mask_weight};

static SRGB_TO_LINEAR: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..=u16::MAX).map(|srgb| Color::decode_srgb(f32::from(srgb) / 65535.0)).collect());

/// Passes the bytes of `levels` to `write_bytes`, in order. `levels` is either level 0 alone or a range of smaller ones.
pub(super) fn generate_levels(image: &Picture, levels: Range<u32>, mut write_bytes: impl FnMut(&[u8])) {
    if levels.start == 0 {
        return write_bytes(image.get_stored_bytes());
    }
    let (srgb_to_linear, is_opaque) = (&**SRGB_TO_LINEAR, image.is_opaque());
    let convert_texel = |texel: [u16; 4]| {
        let [r, g, b] = [0, 1, 2].map(|channel| srgb_to_linear[usize::from(texel[channel])] * f32::from(texel[3]));
        Vec4::new(r, g, b, compute_mask_weight(texel, is_opaque).into())
    };
    let create_filter = |level| {
        let source_level = if level == levels.start { 0 } else { level - 1 };
        BoxFilter::new(image.get_mip_size(source_level), image.get_mip_size(level))
    };
    let mut filters: Vec<_> = levels.clone().map(create_filter).collect();
    let mut row = Vec::new();
    for y in 0..image.size().y {
        row.clear();
        row.extend((0..image.size().x).map(|x| convert_texel(image.get_texel(UVec2::new(x, y)))));
        for filter in &mut filters {
            if !filter.push_row(&mut row) {
                break;
            }
        }
        // The largest level is written row by row, so that it is never in memory twice.
        write_bytes(bytemuck::cast_slice(&filters[0].texels));
        filters[0].texels.clear();
    }
    filters.iter().for_each(|filter| write_bytes(bytemuck::cast_slice(&filter.texels)));
}

/// Downsamples rows as they arrive. Weighting by area preserves the mean and the alignment of odd sizes too.
struct BoxFilter {
    source_size: UVec2,
    size: UVec2,
    y_phase: u32,
    /// The source row, filtered horizontally.
    filtered_row: Vec<Vec4>,
    /// The incomplete row.
    sums: Vec<Vec4>,
    /// The complete rows.
    texels: Vec<[u16; 4]>,
}

impl BoxFilter {
    fn new(source_size: UVec2, size: UVec2) -> Self {
        let [filtered_row, sums] = [(); 2].map(|()| vec![Vec4::ZERO; size.x as usize]);
        Self { source_size, size, y_phase: 0, filtered_row, sums, texels: Vec::new() }
    }

    /// Adds the next source row. If that completes a row, replaces `row` with it and returns true.
    fn push_row(&mut self, row: &mut Vec<Vec4>) -> bool {
        let (mut x, mut sum, mut x_phase) = (0, Vec4::ZERO, 0);
        for &texel in &*row {
            let (weight, next_weight) = advance_phase(&mut x_phase, self.source_size.x, self.size.x);
            sum += texel * weight;
            if let Some(next_weight) = next_weight {
                self.filtered_row[x] = std::mem::replace(&mut sum, texel * next_weight);
                x += 1;
            }
        }
        let (weight, next_weight) = advance_phase(&mut self.y_phase, self.source_size.y, self.size.y);
        self.sums.iter_mut().zip(&self.filtered_row).for_each(|(sum, texel)| *sum += texel * weight);
        let Some(next_weight) = next_weight else { return false };
        row.clone_from(&self.sums);
        self.texels.extend(row.iter().map(|sum| (sum + 0.5).to_array().map(|channel| channel as u16)));
        self.sums.iter_mut().zip(&self.filtered_row).for_each(|(sum, texel)| *sum = texel * next_weight);
        true
    }
}

/// Advances by one source texel along an axis. `phase` is the position within the current output texel, which is
/// `source_length` units long while a source texel is `length`. Returns the source texel's weight in that output texel
/// and, if it completes it, in the next one.
#[inline]
fn advance_phase(phase: &mut u32, source_length: u32, length: u32) -> (f32, Option<f32>) {
    let excess = (*phase + length).checked_sub(source_length);
    *phase = excess.unwrap_or(*phase + length);
    let to_weight = |overlap: u32| overlap as f32 / source_length as f32;
    (to_weight(length - excess.unwrap_or(0)), excess.map(to_weight))
}

#[test]
fn every_level_preserves_the_mean_and_the_alignment_of_odd_sizes() {
    for size in [UVec2::new(37, 21), UVec2::new(1, 99), UVec2::new(130, 3)] {
        // An alpha gradient along each axis.
        let get_alpha = |position: glam::Vec2| 20_000.0 * position.x + 40_000.0 * position.y;
        let get_center = |position: UVec2, size: UVec2| (position.as_vec2() + 0.5) / size.as_vec2();
        let image = Picture::from_fn(size, |pixel| [0, 0, 0, get_alpha(get_center(pixel, size)) as u16]).unwrap();
        for levels in [1..2, 2..image.count_mip_levels()] {
            let mut bytes = Vec::new();
            generate_levels(&image, levels.clone(), |chunk| bytes.extend_from_slice(chunk));
            assert_eq!(bytes.len() as u64, image.compute_atlas_bytes(levels.clone()));
            let mut alphas = bytes.chunks(8).map(|texel| f32::from(u16::from_ne_bytes([texel[6], texel[7]])));
            for level_size in levels.map(|level| image.get_mip_size(level)) {
                let mut sum = 0.0;
                for (index, alpha) in (0..level_size.element_product()).zip(&mut alphas) {
                    let center = get_center(UVec2::new(index % level_size.x, index / level_size.x), level_size);
                    assert!((alpha - get_alpha(center)).abs() < 1500.0, "{alpha} at {center} of {level_size}");
                    sum += alpha;
                }
                let mean = sum / level_size.element_product() as f32;
                assert!((mean - 30_000.0).abs() < 1.5, "the mean of {level_size} of {size} is {mean}");
            }
        }
    }
}
