use sparkfield::glam::{dvec2, vec2};

use super::*;

fn create_scene_with_all_stages() -> (PostSettings, Vec<Sprite>) {
    let post = PostSettings {
        background: Background::Picture(create_image(uvec2(7, 5), compute_noise)),
        glow: Some(Glow::default()),
        tone_mapping: Some(ToneMapping::default()),
        depth_of_field: Some(DepthOfField::default()),
        ..Default::default()
    };
    let glass = Sprite::new(Shape::Disc, CENTER, vec2(30.0, 30.0), Glass { frost: 1.0, ..Default::default() });
    (post, vec![create_square(CENTER, 8.0, 0xffffffff, 0.0), glass, create_wave(CENTER, 20.0, 6.0, 3.0)])
}

#[test]
fn resizing_every_frame_preserves_image_and_memory_usage() {
    let (post, sprites) = create_scene_with_all_stages();
    let (mut view, camera) = (create_view(post), Camera::showing(VIEW_SIZE));
    let (before, expected_bytes) = (render_view(&mut view, camera, &sprites, VIEW_SIZE), view.bytes());
    for output_size in [UVec2::ZERO, UVec2::ONE, uvec2(0, 9), uvec2(3, 200), uvec2(211, 131), uvec2(47, 33)] {
        assert!(render_view(&mut view, camera, &sprites, output_size).sum_texels().is_finite());
    }
    for size in [UVec2::ZERO, uvec2(1, 77), VIEW_SIZE] {
        view.set_settings(ViewSettings { size, ..get_view_settings() }).unwrap();
        assert!(render_view(&mut view, camera, &sprites, VIEW_SIZE).sum_texels().is_finite());
    }
    assert_images_near(&render_view(&mut view, camera, &sprites, VIEW_SIZE), &before, 0.0);
    assert_eq!(view.bytes(), expected_bytes);
}

#[test]
fn invalid_sprites_are_skipped_and_counted_and_invalid_camera_is_ignored() {
    let (post, valid_sprites) = create_scene_with_all_stages();
    let (mut view, camera) = (create_view(post), Camera::at(CENTER + 3.0));
    let before = render_view(&mut view, camera, &valid_sprites, VIEW_SIZE);
    let mut sprites = valid_sprites.clone();
    for sprite in &valid_sprites {
        sprites.push(Sprite { position: dvec2(f64::NAN, 0.0), ..sprite.clone() });
        sprites.push(Sprite { rotation: f32::INFINITY, ..sprite.clone() });
        sprites.push(Sprite { opacity: f32::NAN, ..sprite.clone() });
    }
    sprites.extend([
        create_square(CENTER, 0.0, !0, 0.0),
        create_square(CENTER, 1e30, !0, 0.0),
        create_square(CENTER, 9.0, !0, f32::NAN),
    ]);
    sprites.extend([
        create_wave(CENTER, f32::NAN, 3.0, 1.0),
        create_wave(CENTER, 9.0, 0.0, 1.0),
        create_wave(CENTER, 9.0, 3.0, f32::INFINITY),
    ]);
    sprites.push(Sprite::new(Shape::Disc, CENTER, Vec2::ONE, Glass { strength: Vec2::NAN, ..Default::default() }));
    assert_images_near(&render_view(&mut view, Camera { zoom: f32::NAN, ..camera }, &sprites, VIEW_SIZE), &before, 0.0);
    assert_eq!(view.skipped_sprites() as usize, sprites.len() - valid_sprites.len());
}

#[test]
fn extreme_finite_values_give_finite_image() {
    let additive = Scenery { intensity: 1e30, additive: true, ..Default::default() };
    let glass = Glass { strength: Vec2::splat(1e30), frost: 1e30, ..Default::default() };
    let mut sprites = vec![Sprite::new(Shape::Disc, CENTER, vec2(9.0, 9.0), additive); 4];
    sprites.push(Sprite::new(Shape::Disc, CENTER, vec2(30.0, 30.0), glass));
    sprites.extend(vec![create_wave(CENTER, 20.0, 9.0, 1e30); 9]);
    assert!(render_scene(create_scene_with_all_stages().0, &sprites).texels.iter().all(|texel| texel.is_finite()));
}

#[test]
fn unsubmitted_frame_does_not_affect_next_frame() {
    let (post, sprites) = create_scene_with_all_stages();
    let (expected, mut view) = (render_scene(post.clone(), &sprites), create_view(post));
    let mut dropped_encoder = get_shared_gpu().device().create_command_encoder(&Default::default());
    view.prepare(&mut dropped_encoder, &Camera::at(CENTER + 9.0), &sprites, VIEW_SIZE, &mut []);
    drop(dropped_encoder);
    assert_images_near(&render_view(&mut view, Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE), &expected, 0.0);
}
