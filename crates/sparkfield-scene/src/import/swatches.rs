//! Palettes stored as images.

use sparkfield::{Color, Picture, glam::UVec2};

/// Returns the colours of a strip or grid of equally sized swatches, in row-major order.
pub(super) fn read_swatches(image: &Picture) -> impl Iterator<Item = Color> {
    let cell_size = detect_swatch_size(image);
    let grid_size = image.size() / cell_size;
    let get_swatch =
        move |index: u32| image.get_texel(UVec2::new(index % grid_size.x, index / grid_size.x) * cell_size);
    let mut swatch_count = grid_size.element_product();
    // Editors pad a grid's last row with transparent pixels. In a strip, a transparent end is an intentional fade.
    while grid_size.min_element() > 1 && swatch_count > 0 && get_swatch(swatch_count - 1)[3] == 0 {
        swatch_count -= 1;
    }
    (0..swatch_count).map(move |index| Color(get_swatch(index).map(|channel| f32::from(channel) / 65535.0)))
}

/// Returns the largest cell size for which every cell has a uniform colour.
fn detect_swatch_size(image: &Picture) -> UVec2 {
    let size = image.size();
    let is_edge = |position: UVec2, step: UVec2| image.get_texel(position) != image.get_texel(position - step);
    let width = find_common_step(size.x, |x| (0..size.y).any(|y| is_edge(UVec2::new(x, y), UVec2::X)));
    let height = find_common_step(size.y, |y| (0..size.x).any(|x| is_edge(UVec2::new(x, y), UVec2::Y)));
    // Square swatches are preferred, so that a repeated colour counts twice.
    if height == size.y && width.is_multiple_of(height) {
        UVec2::splat(height)
    } else if width == size.x && height.is_multiple_of(width) {
        UVec2::splat(width)
    } else {
        UVec2::new(width, height)
    }
}

/// Returns the greatest common divisor of `length` and every index below it for which `is_boundary` is true.
fn find_common_step(length: u32, is_boundary: impl Fn(u32) -> bool) -> u32 {
    (1..length).fold(length, |step, index| {
        if !index.is_multiple_of(step) && is_boundary(index) { compute_gcd(step, index) } else { step }
    })
}

fn compute_gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { compute_gcd(b, a % b) }
}
