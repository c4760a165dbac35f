use sparkfield::glam::{dvec2, vec2};

use super::*;
use crate::common::harness::assert_near;

fn create_noise_background() -> PostSettings {
    PostSettings { background: Background::Picture(create_image(VIEW_SIZE, compute_noise)), ..Default::default() }
}

fn compute_linear_noise(pixel: UVec2) -> Vec4 {
    Color::from_bytes(compute_noise(pixel)).to_linear()
}

fn get_scenery_mut(sprite: &mut Sprite) -> &mut Scenery {
    let Target::Scene(scenery) = &mut sprite.target else { unreachable!() };
    scenery
}

#[test]
fn background_image_fills_view_and_mirrors_outside_it() {
    let mut view = create_view(create_noise_background());
    let image = render_view(&mut view, Camera::at(CENTER + dvec2(-10.0, 2.0 * 64.0 * 15_000.0)), &[], VIEW_SIZE);
    for pixel in iterate_pixels(VIEW_SIZE) {
        let x = if pixel.x < 10 { 9 - pixel.x } else { pixel.x - 10 };
        assert_color_near(get_pixel(&image, pixel), compute_linear_noise(uvec2(x, pixel.y)), 1e-3);
    }
}

#[test]
fn image_keeps_its_pixels_when_flipped_or_rotated_90_degrees() {
    let sprite = Sprite::new(
        SpriteSource::Image(create_image(uvec2(8, 6), compute_noise)),
        CENTER,
        vec2(8.0, 6.0),
        Scenery::default(),
    );
    let [original, flipped, rotated] =
        [sprite.clone(), Sprite { flip_x: true, ..sprite.clone() }, Sprite { rotation: 90.0, ..sprite }]
            .map(|sprite| render_scene(PostSettings::default(), &[sprite]));
    for pixel in iterate_pixels(uvec2(8, 6)) {
        assert_color_near(original.get_texel(44 + pixel.x, 29 + pixel.y), compute_linear_noise(pixel), 1e-3);
        assert_color_near(flipped.get_texel(51 - pixel.x, 29 + pixel.y), compute_linear_noise(pixel), 1e-3);
        assert_color_near(rotated.get_texel(45 + pixel.y, 35 - pixel.x), compute_linear_noise(pixel), 1e-3);
    }
    assert_eq!(original.get_texel(43, 30), Vec4::W);
}

#[test]
fn sprites_are_ordered_by_depth_then_by_index() {
    let (create_red, create_green) =
        (|depth| create_square(CENTER, 8.0, 0xff0000ff, depth), |depth| create_square(CENTER, 8.0, 0x00ff00ff, depth));
    assert_eq!(
        render_scene(PostSettings::default(), &[create_red(0.0), create_green(1.0)]).get_texel(48, 32),
        Vec4::X + Vec4::W
    );
    assert_eq!(
        render_scene(PostSettings::default(), &[create_red(-0.0), create_green(0.0)]).get_texel(48, 32),
        Vec4::Y + Vec4::W
    );
}

#[test]
fn sprites_blend_in_linear_space_and_additive_sprites_exceed_one() {
    let mut additive_sprite = create_square(CENTER, 8.0, 0x0000ffff, 0.0);
    (get_scenery_mut(&mut additive_sprite).additive, get_scenery_mut(&mut additive_sprite).intensity) = (true, 6.0);
    let translucent_sprite = Sprite { opacity: 0.25, ..create_square(CENTER, 8.0, 0x00ff00ff, 0.0) };
    let image = render_scene(
        PostSettings::default(),
        &[create_square(CENTER, 8.0, 0xff0000ff, 0.0), translucent_sprite, additive_sprite],
    );
    assert_eq!(image.get_texel(48, 32), Vec4::new(0.75, 0.25, 6.0, 1.0));
}

#[test]
fn parallax_scales_camera_displacement_and_view_fixed_sprites_ignore_it() {
    let mut far = create_square(CENTER, 4.0, 0xff0000ff, 0.0);
    let fixed = Sprite { fixed_to_view: true, ..far.clone() };
    get_scenery_mut(&mut far).parallax = vec2(0.25, 0.5);
    let (mut view, camera) = (create_view(PostSettings::default()), Camera::at(CENTER + 20.0));
    assert_offset_near(compute_centroid(&render_view(&mut view, camera, &[far], VIEW_SIZE)), vec2(43.0, 22.0));
    let camera = Camera { zoom: 3.0, rotation: 40.0, ..camera };
    let image = render_view(&mut view, camera, &[fixed], VIEW_SIZE);
    assert_offset_near(compute_centroid(&image), vec2(48.0, 32.0));
    assert_eq!(image.sum_texels().x, 16.0);
}

#[test]
fn subpixel_pan_at_integer_scale_translates_pixels_unchanged() {
    let sprite = Sprite::new(
        SpriteSource::Image(create_image(uvec2(9, 9), compute_noise)),
        dvec2(40.3, 30.0),
        vec2(9.0, 9.0),
        Scenery::default(),
    );
    let sprites = [Sprite { rotation: 20.0, position: dvec2(60.0, 30.0), ..sprite.clone() }, sprite];
    let mut view = create_view(create_noise_background());
    let mut render_panned = |displacement: f64| {
        render_view(&mut view, Camera::at(CENTER + dvec2(displacement, 0.0)), &sprites, VIEW_SIZE * 4)
    };
    let first = render_panned(0.0);
    for step_index in 1..=12 {
        let displacement = f64::from(step_index) * 0.11;
        let (image, shift_pixels) = (render_panned(displacement), (displacement * 4.0).round() as u32);
        assert!(
            (0..370).all(|x| image.get_texel(x, 120) == first.get_texel(x + shift_pixels, 120)),
            "displacement {displacement} px"
        );
    }
}

#[test]
fn subpixel_motion_at_fractional_scale_is_smooth_and_preserves_brightness() {
    let mut view = create_view(PostSettings::default());
    let stripes = create_image(uvec2(8, 8), |pixel| [255 * u8::from(pixel.x == 2 || pixel.x == 5), 0, 0, 255]);
    for step_index in 0..10 {
        let position = CENTER + f64::from(step_index) * 0.07;
        let sprite = Sprite::new(SpriteSource::Image(stripes.clone()), position, vec2(8.0, 8.0), Scenery::default());
        let image = render_view(&mut view, Camera::showing(VIEW_SIZE), &[sprite], VIEW_SIZE * 5 / 2);
        assert_near(compute_centroid(&image).x / 2.5, position.x, 0.02);
        assert_near(image.sum_texels().x, 16.0 * 2.5 * 2.5, 1.0);
    }
}

#[test]
fn adjacent_tiles_have_no_seam_under_any_camera() {
    let create_tile = |cell: UVec2| create_square(cell.as_dvec2() * 8.0 - 40.0, 8.0, 0xff0000ff, 0.0);
    let tiles: Vec<_> = iterate_pixels(uvec2(24, 20)).map(create_tile).collect();
    let mut view = create_view(PostSettings::default());
    for (zoom, rotation, output_size) in
        [(1.0, 0.0, VIEW_SIZE * 3 / 2), (1.3, 0.0, VIEW_SIZE * 2), (0.9, 33.0, VIEW_SIZE * 2)]
    {
        let image = render_view(&mut view, Camera { position: CENTER + 0.37, zoom, rotation }, &tiles, output_size);
        assert_eq!(image.texels.iter().filter(|texel| texel.x != 1.0).count(), 0, "zoom {zoom}, rotation {rotation}");
    }
}

#[test]
fn thousands_of_sprites_and_an_oversized_sprite_are_all_drawn() {
    let pixel_sprites = iterate_pixels(VIEW_SIZE).map(|pixel| Sprite {
        opacity: 0.5,
        ..create_square(get_pixel_center(pixel).as_dvec2(), 1.0, 0xff0000ff, 0.0)
    });
    let sprites: Vec<_> = pixel_sprites.chain([create_square(CENTER, 1e6, 0x00ff00ff, 1.0)]).collect();
    let image = render_scene(PostSettings::default(), &sprites);
    assert!(image.texels.iter().all(|&texel| texel == Vec4::new(0.5, 0.5, 0.0, 1.0)));
}

#[test]
fn disabled_stage_has_no_effect_and_no_inspection_image() {
    let (glow, tone_mapping) = (Some(Glow::default()), Some(ToneMapping::default()));
    let post =
        PostSettings { glow, tone_mapping, depth_of_field: Some(DepthOfField::default()), ..create_noise_background() };
    let glass = Sprite::new(Shape::Disc, CENTER, vec2(30.0, 30.0), Glass::default());
    let sprites = [create_square(CENTER, 8.0, 0xffffffff, 0.0), glass, create_wave(CENTER, 20.0, 6.0, 3.0)];
    let mut view = create_view(post);
    view.set_inspecting(true);
    let get_image_names = |view: &View| view.stage_pictures().iter().map(|image| image.name).collect::<Vec<_>>();
    let mut image = render_view(&mut view, Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE);
    let expected_names =
        ["composed", "depth", "glow_light", "glow", "glass", "distortion", "distorted", "depth_of_field"];
    assert_eq!(get_image_names(&view), expected_names);
    for stage in Stage::ALL.into_iter().skip(1).rev() {
        view.set_stage(stage, false);
        let before =
            std::mem::replace(&mut image, render_view(&mut view, Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE));
        assert!(image != before, "disabling {stage} did not change the image");
    }
    assert_eq!(get_image_names(&view), ["composed", "depth"]);
    assert_images_near(&image, &render_scene(create_noise_background(), &[]), 0.0);
}

#[test]
fn magnified_image_is_filtered_only_if_smooth() {
    let edge = SpriteSource::Image(create_image(uvec2(2, 1), |pixel| [255 * pixel.x as u8, 0, 0, 255]));
    let [nearest, smooth] = [false, true].map(|smooth| {
        let sprite = Sprite::new(edge.clone(), CENTER, vec2(32.0, 8.0), Scenery { smooth, ..Default::default() });
        render_scene(PostSettings::default(), &[sprite])
    });
    for x in 40..56 {
        assert_eq!(nearest.get_texel(x, 32).x, f32::from(x >= 48));
        assert_near(smooth.get_texel(x, 32).x, (x as f32 - 39.5) / 16.0, 0.005);
    }
}
