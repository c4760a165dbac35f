use sparkfield::glam::{dvec2, vec2};

use super::*;

/// Creates a square glass sprite that samples the image behind it at a constant `offset`.
fn create_pane(position: DVec2, side: f32, offset: Vec2, glass: Glass) -> Sprite {
    Sprite::new(
        SpriteSource::Image(create_uniform_image([255, 255, 0, 255])),
        position,
        Vec2::splat(side),
        Glass { strength: offset, ..glass },
    )
}

fn create_glass_at_depth(depth: f32) -> Glass {
    Glass { depth, ..Default::default() }
}

#[test]
fn glass_offsets_only_covered_pixels() {
    let distorted = apply_sprites(
        &create_coordinate_texture(VIEW_SIZE),
        &[create_pane(CENTER, 20.0, vec2(5.5, -3.0), Glass::default())],
    );
    for pixel in iterate_pixels(VIEW_SIZE) {
        if (get_pixel_center(pixel) - CENTER.as_vec2()).abs().max_element() < 10.0 {
            assert_offset_near(get_offset(&distorted, pixel), vec2(5.5, -3.0));
        } else {
            assert_eq!(get_offset(&distorted, pixel), Vec2::ZERO);
        }
    }
}

#[test]
fn overlapping_glass_refracts_twice_in_any_sprite_order() {
    let near = create_pane(dvec2(40.0, 32.0), 16.0, vec2(30.0, 0.0), create_glass_at_depth(0.0));
    let far = create_pane(dvec2(70.0, 32.0), 8.0, vec2(0.0, 7.0), create_glass_at_depth(1.0));
    for sprites in [[near.clone(), far.clone()], [far, near]] {
        let distorted = apply_sprites(&create_coordinate_texture(VIEW_SIZE), &sprites);
        assert_offset_near(get_offset(&distorted, uvec2(40, 32)), vec2(30.0, 7.0));
        assert_offset_near(get_offset(&distorted, uvec2(33, 32)), vec2(30.0, 0.0));
        assert_offset_near(get_offset(&distorted, uvec2(70, 32)), vec2(0.0, 7.0));
    }
}

#[test]
fn far_glass_does_not_sample_near_glass() {
    let far = create_pane(dvec2(40.0, 32.0), 16.0, vec2(30.0, 0.0), create_glass_at_depth(1.0));
    let near = create_pane(dvec2(70.0, 32.0), 8.0, vec2(0.0, 7.0), create_glass_at_depth(0.0));
    assert_offset_near(
        get_offset(&apply_sprites(&create_coordinate_texture(VIEW_SIZE), &[near, far]), uvec2(40, 32)),
        vec2(30.0, 0.0),
    );
}

#[test]
fn stack_of_12_panes_refracts_once_per_pane() {
    let stack: Vec<_> =
        (0..12).map(|depth| create_pane(CENTER, 60.0, vec2(1.0, 0.5), create_glass_at_depth(depth as f32))).collect();
    assert_offset_near(
        get_offset(&apply_sprites(&create_coordinate_texture(VIEW_SIZE), &stack), VIEW_SIZE / 2),
        vec2(12.0, 6.0),
    );
}

#[test]
fn offsets_rotate_with_sprite_and_scale_with_zoom_and_output_size() {
    let texture = create_coordinate_texture(VIEW_SIZE * 2);
    let camera = Camera { position: CENTER, zoom: 1.5, rotation: 90.0 };
    let host_image = HostPicture { view: get_view_settings(), camera, ..HostPicture::new(texture.texture()) };
    let sprite = Sprite { rotation: 120.0, ..create_pane(CENTER, 20.0, vec2(4.0, 0.0), Glass::default()) };
    assert_offset_near(
        get_offset(&run_chain(host_image, &PostSettings::default(), &[sprite]), VIEW_SIZE),
        heading(30.0) * 12.0,
    );
}

#[test]
fn mask_limits_refraction_and_beauty_image_is_drawn_on_top() {
    let mask = create_image(uvec2(20, 20), |pixel| [9, 9, 9, if pixel.x < 10 { 255 } else { 0 }]);
    let beauty = create_image(uvec2(20, 20), |pixel| [0, 0, 255, if pixel.y < 5 { 255 } else { 0 }]);
    let glass = Glass { mask: Some(mask), beauty: Some(beauty), ..Default::default() };
    let distorted =
        apply_sprites(&create_coordinate_texture(VIEW_SIZE), &[create_pane(CENTER, 20.0, vec2(3.0, 0.0), glass)]);
    assert_offset_near(get_offset(&distorted, uvec2(42, 34)), vec2(3.0, 0.0));
    assert_eq!(get_offset(&distorted, uvec2(54, 34)), Vec2::ZERO);
    assert_eq!([distorted.get_texel(42, 24), distorted.get_texel(54, 24)], [Vec4::new(0.0, 0.0, 1.0, 1.0); 2]);
}

#[test]
fn frost_blurs_and_tint_multiplies_color() {
    let stripes = create_texture(VIEW_SIZE, |pixel| Vec4::splat((pixel.x / 2 % 2) as f32).with_w(1.0));
    let glass = Glass { frost: 6.0, tint: Color::hex(0xff00ffff), ..Default::default() };
    let image = apply_sprites(&stripes, &[create_pane(CENTER, 20.0, Vec2::ZERO, glass)]);
    for x in 40..56 {
        assert_color_near(image.get_texel(x, 32), Vec4::new(0.5, 0.0, 0.5, 1.0), 0.06);
    }
}

#[test]
fn moving_sprite_behind_two_panes_is_refracted_by_both() {
    let panes = [
        create_pane(CENTER, 40.0, vec2(6.0, 0.0), create_glass_at_depth(1.0)),
        create_pane(CENTER, 40.0, vec2(0.0, 3.0), create_glass_at_depth(0.0)),
    ];
    let mut view = create_view(PostSettings::default());
    for position in [CENTER, CENTER + 5.0] {
        let sprites = [&panes[..], &[create_square(position, 4.0, 0xff0000ff, 2.0)]].concat();
        let image = render_view(&mut view, Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE);
        assert_offset_near(compute_centroid(&image), position.as_vec2() - vec2(6.0, 3.0));
    }
}
