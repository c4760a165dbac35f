//! What shaders read from the atlas, for each shape, depth, usage and mip level.

use super::*;

fn create_image_sprite(source: SpriteSource, corner: DVec2, size: UVec2) -> Sprite {
    Sprite::new(source, corner + size.as_dvec2() / 2.0, size.as_vec2(), Scenery::default())
}

/// Draws the view's part of `source`, whose top left corner is at `corner`, over a transparent background.
fn render_source(view: &mut View, source: SpriteSource, corner: DVec2, size: UVec2) -> Image {
    render_view(view, Camera::showing(VIEW_SIZE), &[create_image_sprite(source, corner, size)], VIEW_SIZE)
}

fn create_transparent_view() -> View {
    create_view(PostSettings { background: Background::Color(Color::hex(0)), ..Default::default() })
}

fn compute_color(texel: [u16; 4]) -> Vec4 {
    Color(texel.map(|channel| f32::from(channel) / 65535.0)).to_linear()
}

fn compute_mask_weight(image: &Picture, texel: [u16; 4]) -> Vec4 {
    let value = Vec4::from(texel.map(f32::from)) / 65535.0;
    Vec4::splat(if image.is_opaque() { value.dot(Vec4::new(0.2126, 0.7152, 0.0722, 0.0)) } else { value.w })
}

/// Half of its channels are below 1/16, so that many texels are dark or nearly transparent.
fn create_random_image(random: &mut fastrand::Rng, size: UVec2, is_16_bit: bool, is_opaque: bool) -> Picture {
    let mut create_channel = || {
        let channel = random.u16(..) >> (4 * random.u16(..2));
        if is_16_bit { channel } else { (channel >> 8) * 257 }
    };
    Picture::from_fn(size, |_| {
        std::array::from_fn(|index| if index == 3 && is_opaque { 0xffff } else { create_channel() })
    })
    .unwrap()
}

/// Allows the rounding to 16 bits and to half floats.
#[track_caller]
fn assert_precise(actual: Vec4, expected: Vec4, description: impl Fn() -> String) {
    let is_precise = (actual - expected).abs().cmple(expected * 0.002 + 3.0 / 65535.0).all();
    assert!(is_precise, "{}: expected {expected}, got {actual}", description());
}

#[test]
fn every_shape_and_depth_is_read_precisely_as_colour_and_as_mask_at_each_mip_level() {
    let (mut random, mut view) = (fastrand::Rng::with_seed(3), create_transparent_view());
    // Odd pixel counts, and runs that cross the atlas's rows and array layers.
    let sizes = [uvec2(1, 1), uvec2(7, 3), uvec2(8192, 1), uvec2(1, 8192), uvec2(331, 257), uvec2(48, 16)];
    for (size, flags) in sizes.into_iter().flat_map(|size| (0..4).map(move |flags| (size, flags))) {
        let image = create_random_image(&mut random, size, flags & 1 != 0, flags & 2 != 0);
        let level_count = if size == uvec2(48, 16) { 5_u32 } else { 1 };
        for (level, is_mask) in (0..level_count).flat_map(|level| [(level, false), (level, true)]) {
            let source = if is_mask { SpriteSource::Mask(image.clone()) } else { SpriteSource::Image(image.clone()) };
            let (level_size, block_size) = (size >> level, UVec2::ONE << level);
            // The view shows the end of the image.
            let first_pixel = level_size.saturating_sub(VIEW_SIZE);
            let output = render_source(&mut view, source, -first_pixel.as_dvec2(), level_size);
            for pixel in iterate_pixels(level_size - first_pixel) {
                let texels = iterate_pixels(block_size)
                    .map(|offset| image.get_texel((first_pixel + pixel) * block_size + offset));
                let values =
                    texels.map(|texel| if is_mask { compute_mask_weight(&image, texel) } else { compute_color(texel) });
                let expected = values.sum::<Vec4>() / block_size.element_product() as f32;
                let describe = || format!("{pixel} of {size}, flags {flags}, level {level}, mask {is_mask}");
                assert_precise(get_pixel(&output, pixel), expected, describe);
            }
        }
    }
}
