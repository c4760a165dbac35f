use sparkfield::glam::Vec3;

use super::*;
use crate::common::harness::assert_near;

pub fn copy_texture(encoder: &mut wgpu::CommandEncoder, source: &Texture, destination: &Texture) {
    encoder.copy_texture_to_texture(
        source.texture().as_image_copy(),
        destination.texture().as_image_copy(),
        destination.texture().size(),
    );
}

/// Returns the distance that the chain decodes from the depth `texture` with `encoding`.
fn decode_depth(texture: &wgpu::Texture, encoding: DepthEncoding) -> Result<f32, SetupError> {
    let (color, mut chain, mut depth) = (create_coordinate_texture(VIEW_SIZE), PostChain::new(get_shared_gpu()), None);
    let mut record = |encoder: &mut wgpu::CommandEncoder, textures: StageTextures<'_>| {
        copy_texture(encoder, textures.input, textures.output);
        depth = textures.depth.cloned();
    };
    let host_image = HostPicture { depth: Some(HostDepth { texture, encoding }), ..HostPicture::new(color.texture()) };
    let stages = &mut [HostStage { after: Stage::Scene, record: &mut record }];
    submit_commands(get_shared_gpu(), |encoder| {
        chain.run(encoder, &host_image, &PostSettings::default(), &[], stages).map(drop)
    })?;
    // `Image` decodes every 4-byte texel as RGBA8, so the f32 is reassembled from its bytes.
    Ok(f32::from_le_bytes(
        Color(Image::from_texture(get_shared_gpu(), &depth.unwrap()).get_texel(50, 30).into()).to_bytes(),
    ))
}

#[test]
fn every_depth_encoding_decodes_to_distance() {
    let cases = [
        (DepthEncoding::Linear { near: 10.0, far: 50.0 }, 0.25, TextureFormat::Depth16Unorm, 1),
        (
            DepthEncoding::Standard { near: 1.0, far: 100.0 },
            100.0 * 19.0 / (99.0 * 20.0),
            TextureFormat::Depth24PlusStencil8,
            1,
        ),
        (DepthEncoding::Reversed { near: 0.5, far: f32::INFINITY }, 0.025, TextureFormat::Depth32Float, 4),
    ];
    for (encoding, stored_depth, format, sample_count) in cases {
        let buffer = create_attachment(VIEW_SIZE / 2, format, sample_count, TextureUsages::TEXTURE_BINDING);
        submit_commands(get_shared_gpu(), |encoder| {
            let depth_stencil_attachment = Some(create_depth_attachment(&buffer, stored_depth));
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
        });
        let actual = decode_depth(buffer.texture(), encoding);
        if sample_count > 1 && get_shared_gpu().device().adapter_info().backend == wgpu::Backend::Gl {
            assert!(actual.unwrap_err().to_string().contains("GL backend"));
        } else {
            assert_near(actual.unwrap(), 20.0, 0.01);
        }
    }
}

#[test]
fn world_position_decodes_to_distance_along_view_direction() {
    let positions = create_texture(VIEW_SIZE, |_| Vec4::new(7.0, 13.0, -16.0, 1.0));
    let encoding = DepthEncoding::WorldPosition { eye: Vec3::new(0.0, 1.0, 0.0), forward: Vec3::new(0.0, 3.0, -4.0) };
    assert_near(decode_depth(positions.texture(), encoding).unwrap(), 20.0, 1e-4);
}

#[test]
fn unaffected_pixels_of_8_bit_image_are_unchanged() {
    let bytes: Vec<u8> = iterate_pixels(VIEW_SIZE).flat_map(compute_noise).collect();
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        let texture = upload_texture(VIEW_SIZE, format, &bytes);
        let (mut chain, mut presenter) =
            (PostChain::new(get_shared_gpu()), Presenter::new(get_shared_gpu(), format).unwrap());
        submit_commands(get_shared_gpu(), |encoder| {
            let (host_image, sprites) =
                (HostPicture::new(texture.texture()), [create_wave(DVec2::ZERO, 8.0, 4.0, 2.0)]);
            let result = chain.run(encoder, &host_image, &PostSettings::default(), &sprites, &mut []).unwrap();
            presenter.prepare(encoder, result, VIEW_SIZE);
        });
        let image = render_to_image(wgpu::Color::RED, VIEW_SIZE, format, |pass| presenter.render(pass));
        let is_changed = |pixel: &UVec2| Color(get_pixel(&image, *pixel).into()).to_bytes() != compute_noise(*pixel);
        let max_distance = iterate_pixels(VIEW_SIZE)
            .filter(is_changed)
            .map(|pixel| get_pixel_center(pixel).length())
            .fold(0.0, f32::max);
        assert!((10.0..12.0).contains(&max_distance), "{format:?}: {max_distance}");
    }
}

#[test]
fn host_stage_runs_after_requested_stage() {
    let coordinates = create_f16_coordinate_texture();
    for (after, is_distorted) in [(Stage::Glass, true), (Stage::Distortion, false)] {
        let mut view = create_view(PostSettings::default());
        let mut record = |encoder: &mut wgpu::CommandEncoder, textures: StageTextures<'_>| {
            copy_texture(encoder, &coordinates, textures.output)
        };
        let stages = &mut [HostStage { after, record: &mut record }];
        let sprites = [create_wave(DVec2::new(32.5, 32.5), 16.0, 8.0, 4.0)];
        submit_commands(get_shared_gpu(), |encoder| {
            view.prepare(encoder, &Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE, stages)
        });
        let image = render_to_image(wgpu::Color::BLACK, VIEW_SIZE, Texture::HDR, |pass| view.render(pass));
        assert_offset_near(get_offset(&image, VIEW_SIZE / 2), Vec2::X * if is_distorted { 4.0 } else { 0.0 });
    }
}

pub fn create_f16_coordinate_texture() -> Texture {
    let (texture, mut chain) = (create_coordinate_texture(VIEW_SIZE), PostChain::new(get_shared_gpu()));
    let host_image = HostPicture::new(texture.texture());
    submit_commands(get_shared_gpu(), |encoder| {
        chain.run(encoder, &host_image, &PostSettings::default(), &[], &mut []).unwrap().clone()
    })
}

#[test]
fn invalid_chain_input_is_rejected_with_its_cause() {
    let (color, mut chain) = (create_coordinate_texture(VIEW_SIZE), PostChain::new(get_shared_gpu()));
    let (valid_image, multisampled) =
        (HostPicture::new(color.texture()), create_attachment(VIEW_SIZE, Texture::HDR, 4, TextureUsages::empty()));
    let blur_settings = PostSettings { depth_of_field: Some(DepthOfField::default()), ..Default::default() };
    let nan_glow_settings =
        PostSettings { glow: Some(Glow { radius: f32::NAN, ..Default::default() }), ..Default::default() };
    let zero_near_depth =
        HostDepth { texture: color.texture(), encoding: DepthEncoding::Standard { near: 0.0, far: 9.0 } };
    let cases = [
        (valid_image, &blur_settings, "depth_of_field requires the image's depth"),
        (valid_image, &nan_glow_settings, "glow.radius must be in 0..=10000, got NaN"),
        (HostPicture { depth: Some(zero_near_depth), ..valid_image }, &blur_settings, "0 < near < far"),
        (HostPicture::new(multisampled.texture()), &PostSettings::default(), "resolve it first"),
    ];
    for (host_image, settings, expected_text) in cases {
        let error = submit_commands(get_shared_gpu(), |encoder| {
            chain.run(encoder, &host_image, settings, &[], &mut []).unwrap_err()
        });
        assert!(error.to_string().contains(expected_text), "{error}");
    }
    submit_commands(get_shared_gpu(), |encoder| {
        chain.run(encoder, &valid_image, &PostSettings::default(), &[], &mut []).map(drop)
    })
    .unwrap();
}
