//! The offset maps and highlights of refractive objects.

use sparkfield::Picture;
use sparkfield::glam::{IVec2, UVec2, Vec2};

use super::create_image;

pub struct GlassImages {
    /// An RG offset map, whose alpha is the object's coverage.
    pub offsets: Picture,
    pub highlights: Picture,
}

impl GlassImages {
    /// Creates a cut gem: a flat face surrounded by a ring of facets.
    pub(super) fn create_crystal() -> Self {
        let normals = [[1.0, 0.0], [0.8, 0.5], [-0.8, 0.5], [-1.0, 0.0], [-0.8, -0.5], [0.8, -0.5]].map(Vec2::from);
        let project_position = |normal: Vec2, position: Vec2| normal.dot(position * Vec2::new(1.0, 2.0));
        let get_facet_normal = |position: Vec2| {
            let normal = normals
                .into_iter()
                .max_by(|a, b| project_position(*a, position).total_cmp(&project_position(*b, position)))?;
            let distance = project_position(normal, position);
            (distance < 0.92).then_some(if distance < 0.45 { Vec2::ZERO } else { normal })
        };
        Self::new([28, 48], |position, pixel_size| {
            let normal = get_facet_normal(position)?;
            let neighbors = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y]
                .map(|direction| get_facet_normal(position + direction * pixel_size));
            let highlight = match neighbors {
                _ if neighbors.contains(&None) => 0xb0f0ffd0,
                [right, below, ..] if right != Some(normal) || below != Some(normal) => 0x90d8ff60,
                _ => 0x60c0ff00 + (26.0 - 20.0 * normal.dot(Vec2::new(0.4, 1.2))) as u32,
            };
            Some((-normal - position * 0.3, highlight))
        })
    }

    /// Creates a magnifying sphere.
    pub(super) fn create_bubble() -> Self {
        Self::new([24, 24], |position, pixel_size| {
            let is_glint = position.distance(Vec2::new(-0.4, -0.5)) < 0.16;
            let rim = if position.length() > 1.0 - pixel_size.x { 0x90e0ff90 } else { 0x60c0ff08 };
            (position.length() < 1.0).then_some((-position * 0.9, if is_glint { 0xffffffd0 } else { rim }))
        })
    }

    /// `sample_surface` maps a position in `-1..=1` and the pixel size to the offset and the highlight colour there.
    fn new(size: [u32; 2], sample_surface: impl Fn(Vec2, Vec2) -> Option<(Vec2, u32)>) -> Self {
        let pixel_size = 2.0 / UVec2::from(size).as_vec2();
        let sample_pixel = |position: IVec2| sample_surface((position.as_vec2() + 0.5) * pixel_size - 1.0, pixel_size);
        let encode_offset = |(offset, _): (Vec2, u32)| {
            let [red, green] = (offset * 127.0 + 128.0).to_array().map(|code| code as u8);
            u32::from_be_bytes([red, green, 0, 255])
        };
        Self {
            offsets: create_image(size, |position| sample_pixel(position).map_or(0x80800000, encode_offset)),
            highlights: create_image(size, |position| sample_pixel(position).map_or(0, |(_, highlight)| highlight)),
        }
    }
}
