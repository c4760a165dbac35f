//! The part of a sprite that emits, and its division into cells.

use glam::Vec2;

use super::emitters::Emitter;
use crate::constants::{EMITTER_CLIPPED_TO_TARGET, EMITTER_COARSE, EMITTER_UNIFORM};
use crate::control::{Bounds, FrameSprite};
use crate::model::SpriteSource;
use crate::sprite::{Overlap, SpriteInstance};

/// The minimum applies even to a sprite that is smaller than a texel.
const MIN_CELLS_PER_SIDE: f32 = 16.0;
const MAX_CELLS_PER_SIDE: f32 = 16_384.0;
/// A whole sprite, in its local coordinates.
pub(super) const LOCAL_BOUNDS: Bounds = Bounds { min: Vec2::splat(-0.5), max: Vec2::splat(0.5) };

/// The part of a sprite that emits.
#[derive(Clone, Copy)]
pub(super) struct EmissionArea {
    pub local_bounds: Bounds,
    pub is_clipped_to_target: bool,
}

impl EmissionArea {
    #[inline]
    pub fn new(local_bounds: Bounds) -> Self {
        Self { local_bounds: local_bounds.to_intersection(LOCAL_BOUNDS), is_clipped_to_target: false }
    }
}

/// Returns the part of a sprite that is within `source_bounds` at some time between `ages`. Unless it `is_large`, all
/// of it emits or none, so that its count is exact.
pub(super) fn find_emission_area(
    sprite: &FrameSprite<'_, '_>,
    ages: Vec2,
    source_bounds: Bounds,
    is_large: bool,
) -> Option<EmissionArea> {
    let instance = &sprite.encoded.instance;
    if !source_bounds.has_overlap(sprite.motion.compute_swept_bounds(instance, ages)) {
        return None;
    }
    let compute_bounds =
        |age| compute_local_bounds(&sprite.motion.rewind_instance(instance, age), source_bounds.get_corners());
    let area = EmissionArea::new(if is_large {
        compute_bounds(ages.x).to_union(compute_bounds(ages.y))
    } else {
        LOCAL_BOUNDS
    });
    (area.local_bounds.get_size().min_element() > 0.0).then_some(area)
}

/// Particles that wrap would enter the view from anywhere, so only the part of their sprite inside the target emits.
pub(super) fn clip_to_target(sprite: &FrameSprite<'_, '_>) -> Option<EmissionArea> {
    let (instance, corners) = (&sprite.encoded.instance, sprite.builder.grid.get_corners());
    let local_bounds = compute_local_bounds(instance, corners).to_intersection(LOCAL_BOUNDS);
    let target_right = (corners[1] - corners[0]).normalize();
    let is_aligned = (target_right.dot(instance.right) * target_right.perp_dot(instance.right)).abs() < 1e-5;
    (sprite.overlap != Overlap::Outside).then_some(EmissionArea { local_bounds, is_clipped_to_target: !is_aligned })
}

fn compute_local_bounds(instance: &SpriteInstance, corners: [Vec2; 4]) -> Bounds {
    let inverse_rotation = Vec2::new(instance.right.x, -instance.right.y);
    Bounds::from_points(corners.map(|corner| inverse_rotation.rotate(corner - instance.center) / instance.size))
}

/// Sets the cells of `emitter`, and the flags that describe them.
#[inline]
pub(super) fn divide_into_cells(
    emitter: &mut Emitter,
    sprite: &FrameSprite<'_, '_>,
    area: EmissionArea,
    is_count_known: bool,
) {
    let (instance, extent) = (&sprite.encoded.instance, area.local_bounds.get_size());
    let size_in_texels = (instance.size.abs() * sprite.builder.density).max(Vec2::ONE);
    let is_shape = matches!(sprite.source, SpriteSource::Shape(_));
    if is_shape && is_count_known {
        // The count is known, so cells only stratify the spawns and keep neighbours together in the pool.
        let max_counts = Vec2::splat((emitter.expected_count / 2.0).sqrt().min(MAX_CELLS_PER_SIDE));
        let counts = (size_in_texels * extent).min(max_counts).max(Vec2::ONE).as_u16vec2();
        (emitter.corner, emitter.cell_size) = (area.local_bounds.min, extent / counts.as_vec2());
        emitter.cell_counts = counts.into();
        emitter.flags |= EMITTER_UNIFORM;
        return;
    }
    let texel_resolution = size_in_texels.max(Vec2::splat(MIN_CELLS_PER_SIDE)).ceil();
    let image_size = instance.region.get_image_size().as_vec2();
    let exact_resolution = match (is_shape, is_count_known) {
        (true, _) => texel_resolution,
        (false, true) => image_size,
        // A clipped image's pixels are subdivided, so that its area is cut to within a texel.
        (false, false) => image_size * (size_in_texels / image_size).ceil(),
    };
    // However much of a sprite emits, it has at most about twice as many cells along a side as the target has texels.
    let max_resolution = (2.0 * size_in_texels).min(2.0 * sprite.builder.grid_size.max_element() / extent);
    let max_resolution = max_resolution.max(Vec2::splat(MIN_CELLS_PER_SIDE)).ceil();
    emitter.set_cells(exact_resolution.min(max_resolution), area.local_bounds);
    emitter.flags |= if exact_resolution.cmpgt(max_resolution).any() { EMITTER_COARSE } else { 0 }
        | if area.is_clipped_to_target { EMITTER_CLIPPED_TO_TARGET } else { 0 };
}
