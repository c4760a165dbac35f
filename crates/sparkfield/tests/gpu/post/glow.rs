use super::*;
use crate::common::harness::assert_near;

const HARD_THRESHOLD: Glow = Glow { threshold: 1.0, softness: 0.0, intensity: 0.5, radius: 12.0, tint: Color::WHITE };

fn apply_glow(glow: Glow, get_texel: impl Fn(UVec2) -> Vec4) -> Image {
    let settings = PostSettings { glow: Some(glow), ..Default::default() };
    run_chain(HostPicture::new(create_texture(VIEW_SIZE, get_texel).texture()), &settings, &[])
}

fn render_bright_pixel(glow: Glow, position: UVec2) -> Image {
    apply_glow(glow, |pixel| if pixel == position { Vec4::new(201.0, 0.0, 0.0, 1.0) } else { Vec4::W })
}

#[test]
fn color_below_threshold_is_unchanged() {
    assert_images_near(
        &apply_glow(HARD_THRESHOLD, compute_noise_color),
        &apply_sprites(&create_texture(VIEW_SIZE, compute_noise_color), &[]),
        0.0,
    );
}

#[test]
fn glow_of_moving_point_is_stable_and_centered() {
    let mut ring_sums = Vec::new();
    for step_index in 0..8 {
        let position = uvec2(44 + step_index, 28 + step_index * 3 % 8);
        let image = render_bright_pixel(HARD_THRESHOLD, position);
        assert_near(image.sum_texels().x, 201.0 + 200.0 * HARD_THRESHOLD.intensity, 1.0);
        assert!(compute_centroid(&image).distance(get_pixel_center(position)) < 0.1);
        let is_in_ring =
            |pixel: &UVec2| (4.0..9.0).contains(&get_pixel_center(*pixel).distance(get_pixel_center(position)));
        ring_sums
            .push(iterate_pixels(VIEW_SIZE).filter(is_in_ring).map(|pixel| get_pixel(&image, pixel).x).sum::<f32>());
    }
    assert!(ring_sums[0] > 10.0);
    ring_sums.iter().for_each(|&ring_sum| assert_near(ring_sum / ring_sums[0], 1.0, 0.03));
}

#[test]
fn larger_radius_extends_glow_which_decreases_with_distance() {
    let (narrow, wide) = (
        render_bright_pixel(Glow { radius: 4.0, ..HARD_THRESHOLD }, VIEW_SIZE / 2),
        render_bright_pixel(Glow { radius: 32.0, ..HARD_THRESHOLD }, VIEW_SIZE / 2),
    );
    assert!(wide.get_texel(68, 32).x > 0.002 && narrow.get_texel(68, 32).x < 1e-4);
    assert!((49..80).all(|x| wide.get_texel(x, 32).x > wide.get_texel(x + 1, 32).x));
}

#[test]
fn every_tone_curve_is_monotonic_from_zero_to_at_most_one() {
    let gradient = create_texture(VIEW_SIZE, |pixel| Vec4::splat(pixel.x.pow(2) as f32 / 400.0).with_w(1.0));
    let apply_tone_mapping = |curve, exposure| {
        let settings = PostSettings { tone_mapping: Some(ToneMapping { curve, exposure }), ..Default::default() };
        run_chain(HostPicture::new(gradient.texture()), &settings, &[])
    };
    for curve in [ToneCurve::Soft, ToneCurve::Reinhard, ToneCurve::Filmic] {
        let image = apply_tone_mapping(curve, 1.0);
        assert_eq!(image.get_texel(0, 0), Vec4::W);
        assert!((0..95).all(|x| image.get_texel(x, 0).x <= image.get_texel(x + 1, 0).x));
        assert!((0.9..=1.0).contains(&image.get_texel(95, 0).x));
    }
    assert_eq!(apply_tone_mapping(ToneCurve::Soft, 1.0).get_texel(10, 0).x, 0.25);
    assert_near(apply_tone_mapping(ToneCurve::Reinhard, 3.0).get_texel(20, 0).x, 0.75, 1e-3);
}
