//! Operations on rendered images, whose pixels are premultiplied in linear space and encoded as sRGB.

use std::sync::LazyLock;

use image::RgbaImage;
use sparkfield::{Color, glam::Vec3};

static SRGB_TO_LINEAR: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|code| Color::decode_srgb(code as f32 / 255.0)));

/// Converts `image` from premultiplied to straight alpha.
///
/// The renderer blends additively in linear space, but an image viewer only alpha-blends, in sRGB. Each pixel gets the
/// colour and alpha that reproduce the render exactly over black, and as closely as possible over white.
pub fn convert_to_straight_alpha(image: &mut RgbaImage) {
    for pixel in image.pixels_mut().filter(|pixel| pixel[3] < u8::MAX && pixel.0 != [0; 4]) {
        let [r, g, b, alpha] = pixel.0;
        let transparency = 1.0 - f32::from(alpha) / 255.0;
        let over_black = Vec3::from([r, g, b].map(f32::from));
        let over_white = [r, g, b]
            .map(|code| Color::encode_srgb((SRGB_TO_LINEAR[usize::from(code)] + transparency).min(1.0)) * 255.0);
        // A tint needs a different transmittance for each channel. Their midrange minimizes the largest error.
        let transmittances = Vec3::from(over_white) - over_black;
        let alpha = (255.0 - transmittances.min_element().midpoint(transmittances.max_element()))
            .round()
            .max(over_black.max_element());
        let color = over_black * 255.0 / alpha.max(1.0);
        pixel.0 = color.extend(alpha).round().to_array().map(|channel| channel as u8);
    }
}

/// Interpolates `image` toward `target` by `fraction`, in linear space.
pub fn blend_images(image: &mut RgbaImage, target: &RgbaImage, fraction: f32) {
    let lerp = |from: f32, to: f32| from + (to - from) * fraction;
    for (pixel, target) in image.pixels_mut().zip(target.pixels()).filter(|(pixel, target)| **pixel != **target) {
        for channel in 0..3 {
            let linear =
                lerp(SRGB_TO_LINEAR[usize::from(pixel[channel])], SRGB_TO_LINEAR[usize::from(target[channel])]);
            pixel[channel] = (Color::encode_srgb(linear) * 255.0).round() as u8;
        }
        pixel[3] = lerp(pixel[3].into(), target[3].into()).round() as u8;
    }
}

#[test]
fn straight_alpha_is_exact_over_black_and_optimal_over_white() {
    let codes = [0, 20, 70, 130, 200, 255];
    for index in 0..codes.len().pow(4) {
        let pixel: [u8; 4] =
            std::array::from_fn(|channel| codes[index / codes.len().pow(channel as u32) % codes.len()]);
        let mut image = RgbaImage::from_pixel(1, 1, pixel.into());
        convert_to_straight_alpha(&mut image);
        let [r, g, b, alpha] = image.get_pixel(0, 0).0.map(f32::from);
        let over_black = Vec3::from([0, 1, 2].map(|channel| f32::from(pixel[channel])));
        assert!((Vec3::new(r, g, b) * alpha / 255.0 - over_black).abs().max_element() <= 0.5, "{pixel:?}");

        let transparency = 1.0 - f32::from(pixel[3]) / 255.0;
        let over_white = over_black
            .map(|code| Color::encode_srgb((Color::decode_srgb(code / 255.0) + transparency).min(1.0)) * 255.0);
        let compute_error = |alpha: f32| (over_black + (255.0 - alpha) - over_white).abs().max_element();
        let feasible_alphas = (over_black.max_element() as u8..=255).map(f32::from);
        let min_error = feasible_alphas.map(compute_error).fold(f32::MAX, f32::min);
        assert!(compute_error(alpha) <= min_error + 0.01, "{pixel:?}: {} > {min_error}", compute_error(alpha));
    }
}
