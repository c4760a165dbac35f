//! Rectangles of view-resolution texels, each with its own transform onto the canvas.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2};

use super::framing::{Framing, is_axis_aligned};
use crate::constants::TILE_SIDE;
use crate::model::Grid;

/// `ScreenQuad` in `composite/screen_quad.wgsl`, which documents the fields.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct ScreenQuad {
    pub origin: Vec2,
    pub x_step: Vec2,
    pub corner: IVec2,
    pub size: UVec2,
}

impl ScreenQuad {
    /// Its rows run along the unit vector `right`, and its texels are `texel_width` canvas pixels wide.
    pub fn new(framing: &Framing, origin: Vec2, right: Vec2, texel_width: f32, size: UVec2) -> Self {
        let origin = if is_axis_aligned(right) { framing.snap_position(origin) } else { origin };
        Self { origin, x_step: Vec2::new(right.x, -right.y) / texel_width, corner: IVec2::ZERO, size }
    }

    /// Creates the quad of a whole target at the view's resolution, such as a particle layer.
    pub fn from_grid(framing: &Framing, grid: &Grid) -> Self {
        let origin = framing.view_to_canvas(-grid.get_view_corner(), Vec2::ONE);
        Self::new(framing, origin, Vec2::X, framing.scale, grid.size())
    }

    pub fn canvas_to_quad(&self, canvas_position: Vec2) -> Vec2 {
        self.x_step.rotate(canvas_position - self.origin)
    }

    /// Returns the tiles that it overlaps when it is expanded by `margin` canvas pixels.
    pub fn compute_tiles(&self, framing: &Framing, margin: f32) -> TileRange {
        let texel_axis = Vec2::new(self.x_step.x, -self.x_step.y) / self.x_step.length_squared();
        let half_size = self.size.as_vec2() / 2.0;
        let center = self.origin + texel_axis.rotate(half_size);
        let extent = compute_rotated_bounds(half_size, texel_axis) + margin;
        let to_tile = |position: Vec2| (position / TILE_SIDE as f32).as_uvec2();
        let canvas = TileRange::for_canvas(framing);
        TileRange {
            start: to_tile(center - extent),
            end: to_tile(center + extent + TILE_SIDE as f32).min(canvas.end),
            ..canvas
        }
    }
}

/// Returns the size of the axis-aligned bounds of a rectangle of `size` whose rows run along `right`.
pub(super) fn compute_rotated_bounds(size: Vec2, right: Vec2) -> Vec2 {
    right.x.abs() * size + right.y.abs() * Vec2::new(size.y, size.x)
}

/// A rectangle of the canvas's tiles.
#[derive(Clone, Copy)]
pub(crate) struct TileRange {
    start: UVec2,
    end: UVec2,
    /// Of the whole canvas.
    pub tiles_per_row: u32,
}

impl TileRange {
    pub fn for_canvas(framing: &Framing) -> Self {
        let end = (framing.canvas_size + (TILE_SIDE - 1)) / TILE_SIDE;
        Self { start: UVec2::ZERO, end, tiles_per_row: end.x }
    }

    pub fn count_tiles(self) -> usize {
        self.end.saturating_sub(self.start).element_product() as usize
    }

    pub fn iter_coordinates(self) -> impl Iterator<Item = UVec2> {
        (self.start.y..self.end.y).flat_map(move |y| (self.start.x..self.end.x).map(move |x| UVec2::new(x, y)))
    }

    /// Returns each tile's row-major index in the whole canvas.
    pub fn iter_indices(self) -> impl Iterator<Item = usize> {
        self.iter_coordinates().map(move |tile| (tile.y * self.tiles_per_row + tile.x) as usize)
    }
}

#[test]
fn struct_layout_matches_wgsl() {
    use crate::gpu::{include_shader, shader_tests::assert_same_layout};
    assert_same_layout!(include_shader!("composite/layers"), ScreenQuad, ScreenQuad: origin x_step corner size);
}
