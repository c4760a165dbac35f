//! Frames with more sprites than the transient atlas or a buffer holds at once.

use sparkfield::glam::{dvec2, vec2};

use super::*;
use crate::common::harness::create_device;

/// Creates a device with the lowest limits that the library accepts, so that few sprites fill a batch.
fn create_limited_gpu() -> Gpu {
    let limits =
        wgpu::Limits { max_texture_dimension_2d: 2048, max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let (device, queue) = create_device(limits);
    Gpu::new(&device, &queue).unwrap()
}

/// Returns the output, the visualised depth, and the number of skipped sprites.
fn render_on(gpu: &Gpu, view_size: UVec2, output_size: UVec2, sprites: &[Sprite]) -> (Image, Image, u32) {
    let mut view = View::new(gpu, ViewSettings { size: view_size, ..Default::default() }, Texture::HDR).unwrap();
    let background = Background::Picture(create_image(uvec2(9, 7), compute_noise));
    view.set_post(PostSettings { background, ..Default::default() }).unwrap();
    view.set_inspecting(true);
    let output = Texture::new_hdr(gpu.device(), "output", output_size);
    submit_commands(gpu, |encoder| {
        view.prepare(encoder, &Camera::showing(view_size), sprites, output_size, &mut []);
        view.render(&mut gpu.render_pass(encoder, "host", [output.view()], Some(wgpu::Color::BLACK)));
    });
    let depth = view.stage_pictures().iter().find(|stage| stage.name == "depth").unwrap();
    (Image::from_texture(gpu, &output), Image::from_texture(gpu, &depth.texture), view.skipped_sprites())
}

#[track_caller]
fn assert_batches_match_one_pass(view_size: UVec2, output_size: UVec2, sprites: &[Sprite], invalid_count: u32) {
    let [expected, actual] =
        [get_shared_gpu(), &create_limited_gpu()].map(|gpu| render_on(gpu, view_size, output_size, sprites));
    assert_eq!((actual.2, expected.2), (invalid_count, invalid_count));
    assert_images_near(&actual.0, &expected.0, 0.0);
    assert_images_near(&actual.1, &expected.1, 0.0);
}

/// Four cells of nearly this size fill a texture of 2048x2048.
const LARGE_VIEW_SIZE: UVec2 = uvec2(720, 720);

#[test]
fn scene_sprites_beyond_the_transient_atlas_give_the_same_colour_and_depth() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut create_sprite = |index: u32| {
        let image = create_image(uvec2(5, 5), |pixel| compute_noise(pixel + 5 * index).map(|channel| channel / 4 * 3));
        let scenery = Scenery { depth: random.f32().round(), additive: index % 4 == 3, ..Default::default() };
        let sprite = Sprite::new(SpriteSource::Image(image), dvec2(360.0, 360.0), Vec2::splat(700.0), scenery);
        Sprite { opacity: 0.3 + 0.5 * random.f32(), rotation: 0.2 * random.f32(), ..sprite }
    };
    let mut sprites: Vec<_> = (0..13).map(&mut create_sprite).collect();
    sprites.insert(6, Sprite { opacity: f32::NAN, ..create_sprite(13) });
    assert_batches_match_one_pass(LARGE_VIEW_SIZE, LARGE_VIEW_SIZE / 2, &sprites, 1);
}

#[test]
fn glass_beyond_the_transient_atlas_gives_the_same_result() {
    let create_pane = |index: u32| {
        let beauty = index.is_multiple_of(2).then(|| create_uniform_image([40 * index as u8, 90, 0, 30]));
        let glass =
            Glass { strength: vec2(9.0, index as f32), depth: (index % 3) as f32, beauty, ..Default::default() };
        Sprite::new(Shape::Disc, dvec2(360.0, 360.0), Vec2::splat(700.0), glass)
    };
    assert_batches_match_one_pass(
        LARGE_VIEW_SIZE,
        LARGE_VIEW_SIZE / 2,
        &(0..7).map(create_pane).collect::<Vec<_>>(),
        0,
    );
}

#[test]
fn glass_objects_beyond_one_buffer_give_the_same_result() {
    let create_pane = |pixel: UVec2| {
        let glass = Glass { tint: Color::hex(0xc0ffe0ff), strength: Vec2::ZERO, ..Default::default() };
        Sprite::new(Shape::Rect, (6 * pixel + 3).as_dvec2(), Vec2::splat(2.0), glass)
    };
    let sprites: Vec<_> = iterate_pixels(UVec2::splat(118)).map(create_pane).collect();
    assert_batches_match_one_pass(LARGE_VIEW_SIZE, LARGE_VIEW_SIZE, &sprites, 0);
}

#[test]
fn every_sprite_of_a_deep_stack_adds_its_light() {
    let (count, intensity) = (70_000, 1.0 / 1024.0);
    let scenery = Scenery { additive: true, intensity, ..Default::default() };
    let sprites = vec![Sprite::new(Shape::Rect, dvec2(0.5, 0.5), Vec2::ONE, scenery); count];
    for gpu in [get_shared_gpu(), &create_limited_gpu()] {
        let [empty, stacked] = [&[], &sprites[..]].map(|sprites| render_on(gpu, UVec2::ONE, UVec2::ONE, sprites));
        assert_eq!(stacked.2, 0);
        let light = Vec4::new(1.0, 1.0, 1.0, 0.0) * count as f32 * intensity;
        assert_color_near(stacked.0.get_texel(0, 0), empty.0.get_texel(0, 0) + light, 0.07);
    }
}

#[test]
fn memory_stops_growing_with_the_number_of_full_view_sprites() {
    let view_size = uvec2(256, 256);
    let measure_bytes = |count| {
        let settings = ViewSettings { size: view_size, ..Default::default() };
        let mut view = View::new(get_shared_gpu(), settings, Texture::HDR).unwrap();
        let mut sprites = vec![create_square(dvec2(128.0, 128.0), 256.0, 0xff0000ff, 0.0); count];
        sprites.push(create_square(dvec2(128.0, 128.0), 256.0, 0x00ff00ff, 0.0));
        let output = render_view(&mut view, Camera::showing(view_size), &sprites, view_size);
        assert_eq!(output.get_texel(200, 200), Vec4::Y + Vec4::W);
        view.bytes()
    };
    assert_eq!(measure_bytes(300), measure_bytes(140));
}
