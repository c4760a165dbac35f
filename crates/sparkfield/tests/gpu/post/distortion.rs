use std::f32::consts::PI;

use sparkfield::glam::{dvec2, vec2};

use super::*;

fn compute_wave_offset(from_center: Vec2, radius: f32, width: f32, strength: f32) -> Vec2 {
    let phase = ((from_center.length() - radius) / width).clamp(-1.0, 1.0);
    from_center.normalize_or_zero() * strength * (1.0 + (PI * phase).cos()) / 2.0
}

fn create_map_sprite(image: Picture, encoding: Encoding, strength: Vec2) -> Sprite {
    let distortion = Distortion { warp: Warp::Map(encoding), strength, depth: None };
    Sprite::new(SpriteSource::Image(image), CENTER, Vec2::splat(32.0), distortion)
}

fn measure_center_offset(sprites: &[Sprite]) -> Vec2 {
    get_offset(&apply_sprites(&create_coordinate_texture(VIEW_SIZE), sprites), VIEW_SIZE / 2)
}

fn with_depth(mut sprite: Sprite, depth: f32) -> Sprite {
    let Target::Distortion(distortion) = &mut sprite.target else { unreachable!() };
    distortion.depth = Some(depth);
    sprite
}

#[test]
fn wave_matches_cosine_profile_with_either_sign() {
    for strength in [4.0, -3.0] {
        let distorted = apply_sprites(
            &create_coordinate_texture(VIEW_SIZE),
            &[create_wave(dvec2(47.3, 31.6), 16.0, 8.0, strength)],
        );
        for pixel in iterate_pixels(VIEW_SIZE) {
            assert_offset_near(
                get_offset(&distorted, pixel),
                compute_wave_offset(get_pixel_center(pixel) - vec2(47.3, 31.6), 16.0, 8.0, strength),
            );
        }
    }
}

#[test]
fn wave_is_correct_under_distant_rotated_zoomed_camera_at_double_output_size() {
    let camera = Camera { position: dvec2(2e6 + 0.3, -2e6), zoom: 1.25, rotation: 30.0 };
    let (position, texture) = (camera.position + dvec2(2.0, -1.0), create_coordinate_texture(VIEW_SIZE * 2));
    let host_image = HostPicture { view: get_view_settings(), camera, ..HostPicture::new(texture.texture()) };
    let distorted = run_chain(host_image, &PostSettings::default(), &[create_wave(position, 12.0, 9.0, 2.0)]);
    let framing = Framing::new(camera, VIEW_SIZE, VIEW_SIZE * 2, Scaling::Fill);
    for pixel in iterate_pixels(VIEW_SIZE * 2) {
        let world_position = framing.output_to_world(get_pixel_center(pixel));
        let sampled_position = framing.output_to_world(get_pixel_center(pixel) + get_offset(&distorted, pixel));
        assert_offset_near(
            (sampled_position - world_position).as_vec2(),
            compute_wave_offset((world_position - position).as_vec2(), 12.0, 9.0, 2.0),
        );
    }
}

#[test]
fn low_resolution_target_with_different_aspect_ratio_is_interpolated() {
    let texture = create_coordinate_texture(VIEW_SIZE);
    let view = ViewSettings { distortion_size: Some(uvec2(40, 32)), ..get_view_settings() };
    let host_image = HostPicture { view, ..HostPicture::new(texture.texture()) };
    let distorted = run_chain(host_image, &PostSettings::default(), &[create_wave(CENTER, 16.0, 12.0, 3.0)]);
    for pixel in iterate_pixels(VIEW_SIZE) {
        assert_offset_near(
            get_offset(&distorted, pixel),
            compute_wave_offset(get_pixel_center(pixel) - CENTER.as_vec2(), 16.0, 12.0, 3.0),
        );
    }
}

#[test]
fn each_encoding_matches_its_formula() {
    let cases = [
        (Encoding::Rg, [255, 64, 9, 255], Vec2::splat(6.0), vec2(6.0, -6.0 * 63.0 / 127.0)),
        (Encoding::Rg, [0, 255, 0, 51], Vec2::splat(10.0), vec2(-2.0, 2.0)),
        (Encoding::Split, [51, 255, 102, 0], Vec2::splat(5.0), vec2(4.0, -2.0)),
        (Encoding::Alpha, [1, 2, 3, 102], vec2(10.0, -5.0), vec2(4.0, -2.0)),
    ];
    for (encoding, texel, strength, expected) in cases {
        assert_offset_near(
            measure_center_offset(&[create_map_sprite(create_uniform_image(texel), encoding, strength)]),
            expected,
        );
    }
}

#[test]
fn height_map_offset_is_slope_per_world_pixel() {
    let height_map = create_image(uvec2(16, 16), |pixel| {
        let height = (100 + 10 * pixel.x - 5 * pixel.y) as u8;
        [height, height, height, 255]
    });
    let slope = vec2(10.0, -5.0) / 255.0 / 2.0;
    assert_offset_near(
        measure_center_offset(&[create_map_sprite(height_map, Encoding::Height, Vec2::splat(200.0))]),
        slope * 200.0,
    );
}

#[test]
fn offsets_follow_sprite_rotation_flip_and_opacity() {
    let sprite = create_map_sprite(create_uniform_image([255, 255, 0, 255]), Encoding::Rg, vec2(4.0, 2.0));
    assert_offset_near(measure_center_offset(&[Sprite { rotation: 90.0, ..sprite.clone() }]), vec2(2.0, -4.0));
    assert_offset_near(measure_center_offset(&[Sprite { flip_x: true, ..sprite.clone() }]), vec2(-4.0, 2.0));
    assert_offset_near(measure_center_offset(&[Sprite { flip_y: true, ..sprite.clone() }]), vec2(4.0, -2.0));
    assert_offset_near(measure_center_offset(&[Sprite { opacity: 0.5, ..sprite }]), vec2(2.0, 1.0));
}

#[test]
fn sources_add_in_any_order_without_clipping() {
    let create_offset_sprite =
        |x| create_map_sprite(create_uniform_image([255, 128, 0, 255]), Encoding::Rg, vec2(x, 0.0));
    let mut sprites = vec![
        create_offset_sprite(20.0),
        create_wave(dvec2(40.0, 30.0), 9.0, 6.0, 3.3),
        create_offset_sprite(17.0),
        create_offset_sprite(-7.0),
    ];
    let forward = apply_sprites(&create_coordinate_texture(VIEW_SIZE), &sprites);
    assert_offset_near(get_offset(&forward, uvec2(60, 44)), vec2(30.0, 0.0));
    sprites.reverse();
    assert_images_near(&forward, &apply_sprites(&create_coordinate_texture(VIEW_SIZE), &sprites), 0.07);
}

#[test]
fn uncovered_neutral_and_canceled_pixels_are_bit_identical() {
    let texture = create_texture(VIEW_SIZE, compute_noise_color);
    let original = apply_sprites(&texture, &[]);
    let create_neutral_sprite =
        |value| create_map_sprite(create_uniform_image([value, 255 - value, 0, 255]), Encoding::Rg, Vec2::splat(50.0));
    let canceling = [
        create_wave(CENTER, 14.0, 7.0, 3.7),
        create_neutral_sprite(127),
        create_neutral_sprite(128),
        create_wave(CENTER, 14.0, 7.0, -3.7),
    ];
    assert_images_near(&apply_sprites(&texture, &canceling), &original, 0.0);

    let distorted = apply_sprites(&texture, &canceling[..1]);
    let changed: Vec<_> = iterate_pixels(VIEW_SIZE)
        .filter(|&pixel| get_pixel(&distorted, pixel) != get_pixel(&original, pixel))
        .collect();
    assert!(changed.len() > 1000);
    assert!(changed.iter().all(|&pixel| (get_pixel_center(pixel).distance(CENTER.as_vec2()) - 14.0).abs() < 7.0));
}

#[test]
fn haze_is_bounded_by_strength_and_shape_and_scrolls() {
    let render_haze = |scroll| {
        let distortion =
            Distortion { warp: Warp::Haze { scale: 6.0, scroll }, strength: Vec2::splat(3.0), depth: None };
        apply_sprites(
            &create_coordinate_texture(VIEW_SIZE),
            &[Sprite::new(Shape::Rect, CENTER, Vec2::splat(48.0), distortion)],
        )
    };
    let (before, after) = (render_haze(Vec2::ZERO), render_haze(vec2(0.0, -5.0)));
    let max_offset =
        iterate_pixels(VIEW_SIZE).map(|pixel| get_offset(&before, pixel).abs().max_element()).fold(0.0, f32::max);
    assert!((1.5..=3.0).contains(&max_offset), "{max_offset}");
    assert_eq!(get_offset(&before, uvec2(22, 32)), Vec2::ZERO);
    for pixel in iterate_pixels(uvec2(20, 20)).map(|pixel| pixel + uvec2(38, 24)) {
        assert_offset_near(get_offset(&after, pixel - uvec2(0, 5)), get_offset(&before, pixel));
    }
}

#[test]
fn out_of_bounds_samples_are_mirrored() {
    let sprite = create_map_sprite(create_uniform_image([0, 128, 0, 255]), Encoding::Rg, Vec2::splat(10.0));
    let texture = create_texture(VIEW_SIZE, compute_noise_color);
    let distorted = apply_sprites(&texture, &[Sprite { size: Vec2::splat(200.0), ..sprite }]);
    for x in 0..10 {
        assert_eq!(distorted.get_texel(x, 20), compute_noise_color(uvec2(9 - x, 20)));
    }
}

#[test]
fn nearest_sampling_does_not_interpolate_colors() {
    let texture = create_texture(VIEW_SIZE, |pixel| Vec4::splat(((pixel.x + pixel.y) % 2) as f32));
    let distortion = DistortionSettings { sampling: Sampling::Nearest, ..Default::default() };
    let settings = PostSettings { distortion, ..Default::default() };
    let distorted = run_chain(HostPicture::new(texture.texture()), &settings, &[create_wave(CENTER, 16.0, 8.0, 2.5)]);
    assert!(distorted.texels.iter().all(|texel| texel.x == 0.0 || texel.x == 1.0));
    assert_ne!(distorted, apply_sprites(&texture, &[]));
}

#[test]
fn fringe_offsets_red_more_than_blue() {
    let texture = create_texture(VIEW_SIZE, |pixel| Vec4::splat(pixel.x as f32 - 48.0));
    let settings =
        PostSettings { distortion: DistortionSettings { fringe: 0.25, ..Default::default() }, ..Default::default() };
    let sprite = create_map_sprite(create_uniform_image([255, 128, 0, 255]), Encoding::Rg, Vec2::splat(8.0));
    let distorted = run_chain(HostPicture::new(texture.texture()), &settings, &[sprite]);
    assert_color_near(distorted.get_texel(48, 32), Vec4::new(10.0, 8.0, 6.0, 8.0), 0.02);
}

#[test]
fn wave_behind_sprite_neither_distorts_nor_samples_it() {
    let background = create_image(VIEW_SIZE, |pixel| [0, compute_noise(pixel)[1], compute_noise(pixel)[2], 255]);
    let post = PostSettings { background: Background::Picture(background), ..Default::default() };
    let occluder = create_square(dvec2(64.0, 32.0), 10.0, 0xff0000ff, 1.0);
    let render_with_wave = |depth| {
        render_scene(post.clone(), &[occluder.clone(), with_depth(create_wave(CENTER, 16.0, 12.0, 4.5), depth)])
    };
    let (undistorted, behind, in_front) =
        (render_scene(post.clone(), std::slice::from_ref(&occluder)), render_with_wave(2.0), render_with_wave(0.0));
    let get_red_channel = |image: &Image| image.texels.iter().map(|texel| texel.x).collect::<Vec<_>>();
    assert!(get_red_channel(&behind) == get_red_channel(&undistorted));
    assert!(get_red_channel(&in_front) != get_red_channel(&undistorted));
    assert_ne!(behind.get_texel(32, 32), undistorted.get_texel(32, 32));
    assert_eq!(behind.get_texel(32, 32), in_front.get_texel(32, 32));
}

#[test]
fn pixels_are_distorted_only_by_sources_in_front_of_them() {
    let (texture, depth) =
        (create_coordinate_texture(VIEW_SIZE), create_texture(VIEW_SIZE, |pixel| Vec4::splat((pixel.y / 16) as f32)));
    let create_offset_sprite = |x, depth| {
        let sprite = create_map_sprite(create_uniform_image([255, 128, 0, 255]), Encoding::Rg, vec2(x, 0.0));
        with_depth(Sprite { size: Vec2::splat(200.0), ..sprite }, depth)
    };
    let host_image = HostPicture { depth: to_linear_depth(&depth), ..HostPicture::new(texture.texture()) };
    let distorted = run_chain(
        host_image,
        &PostSettings::default(),
        &[create_offset_sprite(4.0, 2.5), create_offset_sprite(1.0, 0.5), create_offset_sprite(2.0, 1.5)],
    );
    for (y, expected) in [(8, 0.0), (24, 1.0), (40, 3.0), (56, 7.0)] {
        assert_offset_near(get_offset(&distorted, uvec2(40, y)), vec2(expected, 0.0));
    }
}
