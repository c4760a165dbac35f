//! Allocates one batch's cells of the transient atlas. Once it has grown to its peak, it allocates no memory.

use etagere::BucketedAtlasAllocator;
use glam::UVec2;

/// The side of a page, and the atlas's initial side.
const PAGE_SIDE: u32 = 256;
/// Cells up to this side are allocated within pages.
const MAX_PAGED_SIDE: u32 = 64;
/// A batch holds about this many times the area of the view or the canvas, so that its own pass over the canvas is a
/// small part of its cost.
const BATCH_AREA_FACTOR: u64 = 32;
/// 32 MiB of half floats.
const MIN_BATCH_SIDE: u32 = 2048;
/// 512 MiB.
const MAX_BATCH_SIDE: u32 = 8192;
/// The area of an etagere allocator must fit an `i32`.
const MAX_ATLAS_SIDE: u32 = 32768;

/// An etagere allocator has at most 4,095 buckets, and searches them linearly. Small cells would exhaust them, and take
/// quadratic time, so a second allocator packs those into one page at a time.
pub(super) struct CellAllocator {
    atlas: BucketedAtlasAllocator,
    page: BucketedAtlasAllocator,
    page_corner: Option<UVec2>,
    max_side: u32,
    /// The atlas grows beyond this side only for the cells of a single sprite.
    batch_side: u32,
}

impl CellAllocator {
    pub fn new(max_texture_side: u32) -> Self {
        let [atlas, page] = [UVec2::splat(PAGE_SIDE); 2].map(create_allocator);
        Self {
            atlas,
            page,
            page_corner: None,
            max_side: max_texture_side.min(MAX_ATLAS_SIDE),
            batch_side: MIN_BATCH_SIDE,
        }
    }

    /// `frame_size` is the larger of the view's size and the canvas's.
    pub fn set_frame_size(&mut self, frame_size: UVec2) {
        let side = (BATCH_AREA_FACTOR * frame_size.as_u64vec2().element_product()).isqrt() as u32;
        self.batch_side = side.next_power_of_two().clamp(MIN_BATCH_SIDE, MAX_BATCH_SIDE).min(self.max_side);
    }

    pub fn get_size(&self) -> UVec2 {
        UVec2::new(self.atlas.size().width as u32, self.atlas.size().height as u32)
    }

    pub fn clear_cells(&mut self) {
        self.atlas.clear();
        self.page_corner = None;
    }

    /// Returns the cell's top left corner.
    pub fn allocate_cell(&mut self, size: UVec2) -> Option<UVec2> {
        let paged_corner = if size.max_element() <= MAX_PAGED_SIDE { self.allocate_in_page(size) } else { None };
        paged_corner.or_else(|| allocate_rectangle(&mut self.atlas, size))
    }

    fn allocate_in_page(&mut self, size: UVec2) -> Option<UVec2> {
        if let Some(page_corner) = self.page_corner
            && let Some(corner) = allocate_rectangle(&mut self.page, size)
        {
            return Some(page_corner + corner);
        }
        let page_corner = allocate_rectangle(&mut self.atlas, UVec2::splat(PAGE_SIDE))?;
        self.page_corner = Some(page_corner);
        self.page.clear();
        Some(page_corner + allocate_rectangle(&mut self.page, size)?)
    }

    /// Grows the atlas after a cell of `cell_size` did not fit, which clears it. Returns false if it cannot grow.
    /// `is_first_sprite` is true if the cell would not fit the next batch either.
    pub fn grow_for_cell(&mut self, cell_size: UVec2, is_first_sprite: bool) -> bool {
        let (old_size, batch_side) = (self.get_size(), self.batch_side);
        let widens = old_size.x < batch_side && (cell_size.x > old_size.x || old_size.x < old_size.y);
        let factor = if widens || old_size.y >= batch_side { UVec2::new(2, 1) } else { UVec2::new(1, 2) };
        let mut size = (old_size * factor).min(UVec2::splat(batch_side)).max(old_size);
        if size == old_size && is_first_sprite {
            let padded_size = cell_size.map(|side| side.next_multiple_of(PAGE_SIDE));
            size = if padded_size.cmpgt(size).any() { size.max(padded_size) } else { size + UVec2::Y * padded_size.y };
            size = size.min(UVec2::splat(self.max_side));
        }
        let grows = size != old_size && cell_size.max_element() <= self.max_side;
        if grows {
            self.atlas = create_allocator(size);
        }
        grows
    }
}

fn create_allocator(size: UVec2) -> BucketedAtlasAllocator {
    BucketedAtlasAllocator::new(etagere::size2(size.x as i32, size.y as i32))
}

fn allocate_rectangle(allocator: &mut BucketedAtlasAllocator, size: UVec2) -> Option<UVec2> {
    let corner = allocator.allocate(etagere::size2(size.x as i32, size.y as i32))?.rectangle.min;
    Some(UVec2::new(corner.x as u32, corner.y as u32))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the atlas's size and the corner of each cell that fits, after growing as a batch does.
    fn pack_cells(sizes: &[UVec2], is_one_sprite: bool) -> (UVec2, Vec<UVec2>) {
        let mut allocator = CellAllocator::new(16384);
        allocator.set_frame_size(UVec2::new(1920, 1080));
        loop {
            allocator.clear_cells();
            let corners: Vec<_> = sizes.iter().map_while(|&size| allocator.allocate_cell(size)).collect();
            if sizes.get(corners.len()).is_none_or(|&size| !allocator.grow_for_cell(size, is_one_sprite)) {
                return (allocator.get_size(), corners);
            }
        }
    }

    #[test]
    fn only_the_cells_of_a_single_sprite_exceed_the_batch_size() {
        let (size, corners) = pack_cells(&[UVec2::new(3840, 2160); 7], false);
        assert_eq!((size, corners.len()), (UVec2::splat(MAX_BATCH_SIDE), 6));
        // The three cells of a glass object, and the bounds of a rotated view.
        assert_eq!(pack_cells(&[UVec2::new(7680, 4320); 3], true).1.len(), 3);
        assert_eq!(pack_cells(&[UVec2::splat(8490)], true), (UVec2::splat(8704), vec![UVec2::ZERO]));
        assert_eq!(pack_cells(&[UVec2::new(16385, 1)], true), (UVec2::splat(PAGE_SIDE), vec![]));
    }

    #[test]
    fn random_cells_are_disjoint_and_inside_the_atlas() {
        let mut random = fastrand::Rng::with_seed(1);
        for max_side in [4, 40, 100, 400] {
            let sizes: Vec<_> =
                (0..300).map(|_| UVec2::new(random.u32(1..=max_side), random.u32(1..=max_side))).collect();
            let (atlas_size, corners) = pack_cells(&sizes, false);
            assert_eq!(corners.len(), sizes.len());
            let bounds: Vec<_> = corners.iter().zip(&sizes).map(|(corner, size)| (*corner, corner + size)).collect();
            for (index, (min, max)) in bounds.iter().enumerate() {
                assert!(max.cmple(atlas_size).all(), "cell {index} ends at {max}, outside {atlas_size}");
                let overlaps = |(other_min, other_max): &(UVec2, UVec2)| {
                    min.cmplt(*other_max).all() && other_min.cmplt(*max).all()
                };
                assert!(!bounds[..index].iter().any(overlaps), "cell {index} overlaps an earlier one");
            }
        }
    }

    #[test]
    fn large_scenes_fit_despite_the_bucket_limit() {
        for (size, count) in [(UVec2::splat(8), 200_000), (UVec2::splat(65), 10_000), (UVec2::new(1920, 1080), 24)] {
            let (_, corners) = pack_cells(&vec![size; count], false);
            assert_eq!(corners.len(), count, "cells of {size}");
        }
    }
}
