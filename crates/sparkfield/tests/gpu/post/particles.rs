use sparkfield::glam::{dvec2, vec2};

use super::host::{copy_texture, create_f16_coordinate_texture};
use super::*;
use crate::common::harness::assert_near;

/// Creates a system with three ramps: 1 is an opaque red pixel on layer 0, 2 an additive green point on layer 1, and
/// 3 a distorting particle on layer 2.
fn create_sparkfield(format: impl Into<OutputFormat>, post: PostSettings) -> Sparkfield {
    let create_ramp = |ramp_id, rgba, look| Ramp {
        red: ramp_id,
        layer: ramp_id - 1,
        look,
        colors: Gradient::even(&[Color::hex(rgba)]),
        ..Default::default()
    };
    let distorting = Ramp { distortion: 3.0, size: vec![24.0], layer: 2, ..create_ramp(3, 0x000000ff, Look::Point) };
    let ramps = vec![create_ramp(1, 0xff0000ff, Look::Pixel), create_ramp(2, 0x00ff00ff, Look::Point), distorting];
    let particles = ParticleSettings { capacity: 4096, ..Default::default() };
    let mut sparkfield = Sparkfield::new(get_shared_gpu(), particles, get_view_settings(), format).unwrap();
    sparkfield.set_scheme(&Scheme { ramps }).unwrap();
    sparkfield.set_post(post).unwrap();
    sparkfield
}

fn create_burst(ramp_id: u8, position: DVec2, side: f32, count: f32) -> Sprite {
    Sprite::new(
        Shape::Rect,
        position,
        vec2(side, side),
        Control { red: ramp_id, emission: Emission::Burst(count), ..Default::default() },
    )
}

fn render_frame(sparkfield: &mut Sparkfield, camera: Camera, sprites: &[Sprite], output_size: UVec2) -> Image {
    submit_commands(get_shared_gpu(), |encoder| {
        sparkfield.prepare(encoder, &Frame::new(0.01, camera, sprites), output_size)
    });
    render_to_image(wgpu::Color::TRANSPARENT, output_size, Texture::HDR, |pass| sparkfield.render(pass))
}

#[test]
fn particle_only_frame_needs_no_intermediate_target_and_matches_composited_frame() {
    let post = PostSettings { background: Background::Color(Color::hex(0x203040ff)), ..Default::default() };
    let camera = Camera::at(CENTER + 0.3);
    for output_size in [VIEW_SIZE, VIEW_SIZE * 3, VIEW_SIZE * 5 / 2] {
        let mut sparkfield = create_sparkfield(Texture::HDR, post.clone());
        let direct = render_frame(&mut sparkfield, camera, &[create_burst(2, CENTER, 40.0, 200.0)], output_size);
        assert_eq!(sparkfield.view().bytes(), sparkfield.view().layers().get_memory_bytes());
        assert!(direct.texels.iter().any(|texel| texel.y > 0.9));
        sparkfield.set_inspecting(true);
        assert_images_near(&render_frame(&mut sparkfield, camera, &[], output_size), &direct, 0.02);
        let names: Vec<_> = sparkfield.stage_pictures().iter().map(|image| image.name).collect();
        assert!(names[0] == "control" && names.ends_with(&["particles_1", "composed", "depth"]), "{names:?}");
    }
}

#[test]
fn particle_layers_are_depth_sorted_with_sprites() {
    let mut sparkfield =
        create_sparkfield(Texture::HDR, PostSettings { layer_depths: [2.0, 0.0, 0.0, 0.0], ..Default::default() });
    let sprites = [
        create_burst(1, CENTER, 12.0, 2000.0),
        create_burst(2, CENTER, 4.0, 200.0),
        create_square(CENTER, 8.0, 0x0000ffff, 1.0),
    ];
    let image = render_frame(&mut sparkfield, Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE);
    assert_eq!([image.get_texel(43, 32), image.get_texel(45, 32)], [Vec4::X + Vec4::W, Vec4::Z + Vec4::W]);
    assert!(image.get_texel(48, 32).x == 0.0 && image.get_texel(48, 32).y >= 1.0 && image.get_texel(48, 32).z == 1.0);
}

#[test]
fn static_particles_stay_aligned_with_background_in_subpixel_pan() {
    let dot = create_image(VIEW_SIZE, |pixel| [255 * u8::from(pixel == uvec2(40, 30)), 0, 0, 255]);
    let mut sparkfield =
        create_sparkfield(Texture::HDR, PostSettings { background: Background::Picture(dot), ..Default::default() });
    render_frame(
        &mut sparkfield,
        Camera::showing(VIEW_SIZE),
        &[create_burst(2, dvec2(40.5, 30.5), 1.0, 1.0)],
        VIEW_SIZE,
    );
    for (step_index, output_size) in (0..12).zip([VIEW_SIZE * 4, VIEW_SIZE * 5 / 2].into_iter().cycle()) {
        let image = render_frame(&mut sparkfield, Camera::at(CENTER + f64::from(step_index) * 0.125), &[], output_size);
        assert!(image.sum_texels().y > 6.0);
        assert!(image.texels.iter().all(|texel| (texel.x - texel.y).abs() < 0.02), "at step {step_index}");
    }
}

#[test]
fn in_focus_particles_stay_sharp_over_blurred_background() {
    let stripes = create_image(VIEW_SIZE, |pixel| [255 * (pixel.x % 2) as u8, 0, 0, 255]);
    let depth_of_field = Some(DepthOfField::default());
    let mut sparkfield = create_sparkfield(
        Texture::HDR,
        PostSettings { background: Background::Picture(stripes), depth_of_field, ..Default::default() },
    );
    let image = render_frame(
        &mut sparkfield,
        Camera::showing(VIEW_SIZE),
        &[create_burst(2, dvec2(40.5, 30.5), 1.0, 1.0)],
        VIEW_SIZE,
    );
    assert!(image.get_texel(40, 30).y > 0.98 && image.sum_texels().y == image.get_texel(40, 30).y);
    assert_color_near(image.get_texel(70, 30), Vec4::new(0.5, 0.0, 0.0, 1.0), 0.01);
}

#[test]
fn distorting_particle_offsets_image_at_its_position() {
    let (mut sparkfield, coordinates) =
        (create_sparkfield(Texture::HDR, PostSettings::default()), create_f16_coordinate_texture());
    sparkfield.set_view(ViewSettings { distortion_size: Some(VIEW_SIZE / 2), ..get_view_settings() }).unwrap();
    let mut record = |encoder: &mut wgpu::CommandEncoder, textures: StageTextures<'_>| {
        copy_texture(encoder, &coordinates, textures.output)
    };
    let (sprites, (sender, receiver)) = ([create_burst(3, dvec2(70.5, 20.5), 1.0, 1.0)], std::sync::mpsc::channel());
    submit_commands(get_shared_gpu(), |encoder| {
        let stages = &mut [HostStage { after: Stage::Glass, record: &mut record }];
        sparkfield.prepare_with(encoder, &Frame::new(0.01, Camera::showing(VIEW_SIZE), &sprites), VIEW_SIZE, stages);
        sparkfield.simulation_mut().read_particles(encoder, move |particles| sender.send(particles).unwrap());
    });
    let image = render_to_image(wgpu::Color::BLACK, VIEW_SIZE, Texture::HDR, |pass| sparkfield.render(pass));
    let get_squared_offset = |pixel| get_offset(&image, pixel).length_squared();
    let centroid =
        iterate_pixels(VIEW_SIZE).map(|pixel| get_pixel_center(pixel) * get_squared_offset(pixel)).sum::<Vec2>()
            / iterate_pixels(VIEW_SIZE).map(get_squared_offset).sum::<f32>();
    assert_offset_near(centroid, receiver.recv().unwrap()[0].position.as_vec2());
    assert_near(iterate_pixels(VIEW_SIZE).map(get_squared_offset).fold(0.0, f32::max).sqrt(), 3.0, 0.2);
}

#[test]
fn single_layers_are_depth_tested_in_multisampled_pass() {
    let depth_format = TextureFormat::Depth24PlusStencil8;
    let mut sparkfield = create_sparkfield(
        OutputFormat { samples: 4, depth: Some(depth_format), ..Texture::HDR.into() },
        PostSettings::default(),
    );
    let [multisampled, depth] =
        [Texture::HDR, depth_format].map(|format| create_attachment(VIEW_SIZE, format, 4, TextureUsages::empty()));
    let resolved = Texture::new_hdr(get_shared_gpu().device(), "resolved", VIEW_SIZE);
    let sprites = [create_burst(1, dvec2(20.0, 32.0), 4.0, 400.0), create_burst(2, CENTER, 4.0, 400.0)];
    // The depth buffer is cleared to 0.5, so layer 0 (red) fails the test at 0.6 and passes it at 0.45.
    for (layer_depth, expected_color) in [(0.6, Vec4::Z + Vec4::W), (0.45, Vec4::X + Vec4::W)] {
        submit_commands(get_shared_gpu(), |encoder| {
            sparkfield.prepare_layers(encoder, &Frame::new(0.01, Camera::showing(VIEW_SIZE), &sprites), VIEW_SIZE);
            let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLUE), ..Default::default() };
            let color = wgpu::RenderPassColorAttachment {
                view: &multisampled,
                depth_slice: None,
                resolve_target: Some(resolved.view()),
                ops,
            };
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(color)],
                depth_stencil_attachment: Some(create_depth_attachment(&depth, 0.5)),
                ..Default::default()
            });
            sparkfield.render_layer(&mut pass, 0, layer_depth);
            sparkfield.render_layer(&mut pass, 1, 0.4);
            sparkfield.render_layer(&mut pass, 3, 0.0);
        });
        let image = Image::from_texture(get_shared_gpu(), &resolved);
        assert_eq!(image.get_texel(20, 32), expected_color);
        assert!(image.get_texel(48, 32).y > 5.0 && image.get_texel(48, 32).z == 1.0);
    }
}

#[test]
fn disabled_particle_stage_neither_renders_nor_steps() {
    let [mut sparkfield, mut reference] = [(); 2].map(|()| create_sparkfield(Texture::HDR, PostSettings::default()));
    let moving = Control { red: 2, emission: Emission::Burst(50.0), speed: 1.0, ..Default::default() };
    let (camera, sprites) = (Camera::showing(VIEW_SIZE), [Sprite::new(Shape::Rect, CENTER, Vec2::splat(9.0), moving)]);
    let [first, second] = [&sprites[..], &[]].map(|sprites| render_frame(&mut reference, camera, sprites, VIEW_SIZE));
    assert!(first.sum_texels().y > 0.0 && first != second, "the particles must be visible and moving");

    render_frame(&mut sparkfield, camera, &sprites, VIEW_SIZE);
    sparkfield.set_stage(Stage::Particles, false);
    assert_eq!(render_frame(&mut sparkfield, camera, &sprites, VIEW_SIZE).sum_texels().y, 0.0);
    sparkfield.set_stage(Stage::Particles, true);
    assert_images_near(&render_frame(&mut sparkfield, camera, &[], VIEW_SIZE), &second, 0.02);
}

#[test]
fn distant_wave_does_not_change_particle_pixels() {
    let post = PostSettings { background: Background::Color(Color::hex(0x4a7bc3ff)), ..Default::default() };
    let format = TextureFormat::Rgba8UnormSrgb;
    let (mut sparkfield, camera) = (create_sparkfield(format, post), Camera::showing(VIEW_SIZE));
    let dim_ramp = Ramp { red: 2, intensity: 0.0137, ..Default::default() };
    sparkfield.set_scheme(&Scheme { ramps: vec![dim_ramp] }).unwrap();
    let mut render_sprites = |sprites: &[Sprite], dt| {
        submit_commands(get_shared_gpu(), |encoder| {
            sparkfield.prepare(encoder, &Frame::new(dt, camera, sprites), VIEW_SIZE * 2)
        });
        render_to_image(wgpu::Color::BLACK, VIEW_SIZE * 2, format, |pass| sparkfield.render(pass))
    };
    render_sprites(&[create_burst(2, CENTER, 12.0, 3000.0)], 0.01);
    let expected = render_sprites(&[], 0.0);
    assert_ne!(get_pixel(&expected, VIEW_SIZE), expected.get_texel(0, 0), "the particles are not visible");
    assert_images_near(&render_sprites(&[create_wave(DVec2::ZERO, 8.0, 4.0, 2.0)], 0.0), &expected, 0.0);
}
