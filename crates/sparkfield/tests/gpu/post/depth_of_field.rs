use super::*;
use crate::common::harness::assert_near;

const DEPTH_OF_FIELD: DepthOfField =
    DepthOfField { focus: 10.0, range: 1.0, transition: 4.0, falloff: Falloff::Linear, blur: 3.0, levels: 4 };

fn apply_depth_of_field(
    depth_of_field: DepthOfField,
    get_color: impl Fn(UVec2) -> Vec4,
    get_depth: impl Fn(UVec2) -> f32,
) -> Image {
    let (color_texture, depth) =
        (create_texture(VIEW_SIZE, get_color), create_texture(VIEW_SIZE, |pixel| Vec4::splat(get_depth(pixel))));
    let settings = PostSettings { depth_of_field: Some(depth_of_field), ..Default::default() };
    run_chain(
        HostPicture { depth: to_linear_depth(&depth), ..HostPicture::new(color_texture.texture()) },
        &settings,
        &[],
    )
}

fn compute_gaussian_blur(get_color: impl Fn(UVec2) -> Vec4, sigma: f32) -> Image {
    let blur_axis = |image: Image, axis: usize| {
        let (radius, extent) = ((4.0 * sigma) as i32, VIEW_SIZE[axis] as i32);
        let compute_weight = |tap: i32| (-0.5 * (tap as f32 / sigma).powi(2)).exp();
        let sample_tap = |mut pixel: UVec2, tap: i32| {
            let wrapped = (pixel[axis] as i32 + tap).rem_euclid(2 * extent);
            pixel[axis] = wrapped.min(2 * extent - 1 - wrapped) as u32;
            get_pixel(&image, pixel) * compute_weight(tap)
        };
        let total_weight: f32 = (-radius..=radius).map(compute_weight).sum();
        let texels = iterate_pixels(VIEW_SIZE)
            .map(|pixel| (-radius..=radius).map(|tap| sample_tap(pixel, tap)).sum::<Vec4>() / total_weight);
        Image { size: VIEW_SIZE, texels: texels.collect() }
    };
    blur_axis(blur_axis(Image { size: VIEW_SIZE, texels: iterate_pixels(VIEW_SIZE).map(get_color).collect() }, 0), 1)
}

fn compute_block_noise(pixel: UVec2) -> Vec4 {
    compute_noise_color(pixel / 5).with_w(1.0)
}

fn is_in_square(pixel: UVec2) -> bool {
    (40..56).contains(&pixel.x) && (24..40).contains(&pixel.y)
}

#[test]
fn maximum_blur_is_gaussian_on_both_sides_of_focus() {
    for blur in [0.8, 3.0, 8.0] {
        for depth in [100.0, 0.0] {
            assert_images_near(
                &apply_depth_of_field(DepthOfField { blur, ..DEPTH_OF_FIELD }, compute_block_noise, |_| depth),
                &compute_gaussian_blur(compute_block_noise, blur),
                0.01,
            );
        }
    }
}

#[test]
fn blur_increases_with_distance_according_to_falloff() {
    let render_blurred = |falloff, depth| {
        apply_depth_of_field(DepthOfField { falloff, ..DEPTH_OF_FIELD }, compute_block_noise, |_| depth)
    };
    assert_images_near(&render_blurred(Falloff::Linear, 12.0), &compute_gaussian_blur(compute_block_noise, 0.75), 0.01);
    assert_images_near(&render_blurred(Falloff::Linear, 14.0), &compute_gaussian_blur(compute_block_noise, 2.25), 0.01);
    assert_images_near(&render_blurred(Falloff::Smooth, 13.0), &compute_gaussian_blur(compute_block_noise, 1.5), 0.01);
    assert_images_near(&render_blurred(Falloff::Smooth, 12.0), &render_blurred(Falloff::Linear, 11.625), 0.002);
    assert_images_near(&render_blurred(Falloff::Hard, 11.01), &compute_gaussian_blur(compute_block_noise, 3.0), 0.01);
}

#[test]
fn pixels_within_focus_range_are_bit_identical() {
    let image = apply_depth_of_field(DEPTH_OF_FIELD, compute_noise_color, |pixel| 9.0 + (pixel.x % 3) as f32);
    assert!(iterate_pixels(VIEW_SIZE).all(|pixel| get_pixel(&image, pixel) == compute_noise_color(pixel)));
}

#[test]
fn sharp_object_has_no_halo_on_blurred_background() {
    let get_color =
        |pixel| if is_in_square(pixel) { Vec4::new(8.0, 0.0, 0.0, 1.0) } else { Vec4::new(0.0, 0.5, 0.0, 1.0) };
    for blur in [2.0, 9.0] {
        let image = apply_depth_of_field(DepthOfField { blur, ..DEPTH_OF_FIELD }, get_color, |pixel| {
            if is_in_square(pixel) { 10.0 } else { 50.0 }
        });
        iterate_pixels(VIEW_SIZE)
            .for_each(|pixel| assert_color_near(get_pixel(&image, pixel), get_color(pixel), 0.002));
    }
}

#[test]
fn blurred_foreground_spreads_over_sharp_background() {
    let get_color =
        |pixel| if is_in_square(pixel) { Vec4::new(1.0, 0.0, 0.0, 1.0) } else { Vec4::new(0.0, 1.0, 0.0, 1.0) };
    let image = apply_depth_of_field(DEPTH_OF_FIELD, get_color, |pixel| if is_in_square(pixel) { 0.0 } else { 10.0 });
    assert_images_near(&image, &compute_gaussian_blur(get_color, 3.0), 0.01);
}

#[test]
fn scene_sprites_write_depth_and_blur_is_in_view_pixels() {
    let post =
        PostSettings { depth_of_field: Some(DepthOfField { blur: 2.0, ..DEPTH_OF_FIELD }), ..Default::default() };
    let sprites =
        [create_square(DVec2::new(20.0, 32.0), 2.0, 0xff0000ff, 50.0), create_square(CENTER, 2.0, 0x00ff00ff, 10.0)];
    let image = render_view(&mut create_view(post), Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE * 3);
    assert_eq!((image.get_texel(141, 96).y, image.get_texel(140, 96).y), (1.0, 0.0));
    let second_moments = iterate_pixels(image.size)
        .map(|pixel| (get_pixel_center(pixel).x / 3.0 - 20.0).powi(2) * get_pixel(&image, pixel).x);
    assert_near(second_moments.sum::<f32>() / image.sum_texels().x, 2.0 * 2.0 + 4.0 / 12.0, 0.2);
}
