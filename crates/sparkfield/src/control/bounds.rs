//! Axis-aligned boxes.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

#[repr(C)]
#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
pub(crate) struct Bounds {
    pub min: Vec2,
    pub max: Vec2,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };

    #[inline]
    pub fn from_extent(center: Vec2, half_size: Vec2) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    #[inline]
    pub fn from_points(points: impl IntoIterator<Item = Vec2>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).fold(Self::EMPTY, Self::to_union)
    }

    #[inline]
    pub fn to_union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn to_intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    #[inline]
    pub fn to_dilated(self, padding: f32) -> Self {
        Self { min: self.min - padding, max: self.max + padding }
    }

    /// Returns the Minkowski sum.
    #[inline]
    pub fn to_sum(self, other: Self) -> Self {
        Self { min: self.min + other.min, max: self.max + other.max }
    }

    #[inline]
    pub fn to_negated(self) -> Self {
        Self { min: -self.max, max: -self.min }
    }

    #[inline]
    pub fn has_overlap(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// Returns the width and height, which are 0 if it is empty.
    #[inline]
    pub fn get_size(self) -> Vec2 {
        (self.max - self.min).max(Vec2::ZERO)
    }

    pub fn get_corners(self) -> [Vec2; 4] {
        [self.min, self.min.with_x(self.max.x), self.min.with_y(self.max.y), self.max]
    }
}
