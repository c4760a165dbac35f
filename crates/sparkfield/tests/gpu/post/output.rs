use super::*;

fn create_solid_background(color: u32) -> PostSettings {
    PostSettings { background: Background::Color(Color::hex(color)), ..Default::default() }
}

fn render_in_format(
    format: impl Into<OutputFormat>,
    clear_color: wgpu::Color,
    post: PostSettings,
    sprites: &[Sprite],
) -> Image {
    let format = format.into();
    let mut view = View::new(get_shared_gpu(), get_view_settings(), format).unwrap();
    view.set_post(post).unwrap();
    submit_commands(get_shared_gpu(), |encoder| {
        view.prepare(encoder, &Camera::showing(VIEW_SIZE), sprites, VIEW_SIZE, &mut [])
    });
    render_to_image(clear_color, VIEW_SIZE, format.color, |pass| view.render(pass))
}

#[test]
fn every_8_bit_format_reproduces_source_image() {
    let post =
        PostSettings { background: Background::Picture(create_image(VIEW_SIZE, compute_noise)), ..Default::default() };
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb};
    for format in [Rgba8Unorm, Rgba8UnormSrgb, Bgra8Unorm, Bgra8UnormSrgb] {
        let image = render_in_format(format, wgpu::Color::RED, post.clone(), &[]);
        for pixel in iterate_pixels(VIEW_SIZE) {
            let [r, g, b, a] = compute_noise(pixel);
            let expected = if matches!(format, Rgba8Unorm | Rgba8UnormSrgb) { [r, g, b, a] } else { [b, g, r, a] };
            assert_eq!(Color(get_pixel(&image, pixel).into()).to_bytes(), expected, "{format:?}");
        }
    }
}

#[test]
fn float_surface_receives_the_encoding_of_its_color_space() {
    use wgpu::SurfaceColorSpace::{Auto, ExtendedSrgb, ExtendedSrgbLinear, Srgb};
    let light = Scenery { intensity: 4.0, ..Default::default() };
    let sprites = [Sprite::new(Shape::Rect, CENTER, Vec2::splat(8.0), light)];
    // The values of sRGB grey 128, and of four times white.
    let (linear, encoded) = ([0.2159, 4.0], [0.502, 1.825]);
    for (color_space, expected) in
        [(Auto, linear), (ExtendedSrgbLinear, linear), (Srgb, encoded), (ExtendedSrgb, encoded)]
    {
        let configuration = wgpu::SurfaceConfiguration {
            usage: TextureUsages::RENDER_ATTACHMENT,
            format: Texture::HDR,
            color_space,
            width: VIEW_SIZE.x,
            height: VIEW_SIZE.y,
            present_mode: Default::default(),
            desired_maximum_frame_latency: 2,
            alpha_mode: Default::default(),
            view_formats: Vec::new(),
        };
        let image = render_in_format(&configuration, wgpu::Color::RED, create_solid_background(0x808080ff), &sprites);
        for (actual, expected) in [image.get_texel(0, 0), image.get_texel(48, 32)].into_iter().zip(expected) {
            assert_color_near(actual, Vec4::splat(expected).with_w(1.0), 0.002);
        }
    }
}

#[test]
fn transparent_background_preserves_host_pixels() {
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb, Texture::HDR] {
        let image = render_in_format(
            format,
            wgpu::Color::BLUE,
            create_solid_background(0),
            &[create_square(CENTER, 8.0, 0xff0000ff, 0.0)],
        );
        assert_eq!([image.get_texel(0, 0), image.get_texel(48, 32)], [Vec4::Z + Vec4::W, Vec4::X + Vec4::W]);
    }
}

#[test]
fn each_scaling_mode_positions_viewport_in_output() {
    let output_size = uvec2(250, 200);
    let cases = [
        (Scaling::Integer, uvec2(29, 36), uvec2(192, 128), 2.0),
        (Scaling::Fit, uvec2(0, 16), uvec2(250, 167), 250.0 / 96.0),
        (Scaling::Fill, UVec2::ZERO, output_size, 200.0 / 64.0),
    ];
    for (scaling, origin, size, scale) in cases {
        let mut view = create_view(PostSettings { scaling, ..create_solid_background(0x0000ffff) });
        let position = CENTER + DVec2::new(20.0, -10.0);
        for sprites in [&[][..], &[create_square(position, 8.0, 0xff0000ff, 0.0)]] {
            let image = render_view(&mut view, Camera::showing(VIEW_SIZE), sprites, output_size);
            let is_in_viewport = |pixel: UVec2| pixel.cmpge(origin).all() && pixel.cmplt(origin + size).all();
            assert!(
                iterate_pixels(output_size).all(|pixel| (get_pixel(&image, pixel).w == 1.0) == is_in_viewport(pixel)),
                "{scaling:?}"
            );
            if !sprites.is_empty() {
                assert!(
                    view.framing().output_to_world(compute_centroid(&image)).distance(position) < 0.2,
                    "{scaling:?}"
                );
                assert!((image.sum_texels().x.sqrt() - 8.0 * scale).abs() < 0.5, "{scaling:?}");
            }
        }
    }
}

#[test]
fn unsupported_output_format_is_rejected_with_its_cause() {
    let base_format = OutputFormat::from(TextureFormat::Rgba8Unorm);
    let cases = [
        (TextureFormat::Rgba8Uint.into(), "Rgba8Uint"),
        (TextureFormat::Depth32Float.into(), "Depth32Float"),
        (OutputFormat { color_space: wgpu::SurfaceColorSpace::Bt2100Pq, ..base_format }, "got Bt2100Pq"),
        (OutputFormat { samples: 3, ..base_format }, "samples must be 1 or 4 for Rgba8Unorm on this device, got 3"),
        (
            OutputFormat { depth: Some(TextureFormat::R32Float), ..base_format },
            "depth must be a depth format, got R32Float",
        ),
    ];
    for (format, expected_text) in cases {
        let error = View::new(get_shared_gpu(), get_view_settings(), format).err().unwrap().to_string();
        assert!(error.contains(expected_text), "{error}");
    }
}

#[test]
fn two_views_render_in_one_submission_and_one_pass() {
    let mut views = [create_view(PostSettings::default()), create_view(PostSettings::default())];
    let sprites = [create_square(CENTER, 4.0, 0xff0000ff, 0.0)];
    submit_commands(get_shared_gpu(), |encoder| {
        views[0].prepare(encoder, &Camera::at(CENTER), &sprites, VIEW_SIZE, &mut []);
        views[1].prepare(encoder, &Camera::at(CENTER + 10.0), &sprites, VIEW_SIZE, &mut []);
    });
    let image = render_to_image(wgpu::Color::BLACK, VIEW_SIZE * uvec2(2, 1), Texture::HDR, |pass| {
        for (view, left) in views.iter().zip([0.0, 96.0]) {
            pass.set_viewport(left, 0.0, 96.0, 64.0, 0.0, 1.0);
            view.render(pass);
        }
    });
    assert_eq!([image.get_texel(48, 32).x, image.get_texel(96 + 38, 22).x, image.sum_texels().x], [1.0, 1.0, 32.0]);
}
