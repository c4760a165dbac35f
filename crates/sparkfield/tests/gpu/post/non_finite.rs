//! NaN and infinite texels in a host's inputs.

use super::host::copy_texture;
use super::*;

const NON_FINITE_VALUES: [f32; 3] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
const GREY: Vec4 = Vec4::new(0.5, 0.5, 0.5, 1.0);
/// A corner, and a pixel under the wave and the glass.
const INVALID_PIXELS: [UVec2; 2] = [UVec2::ZERO, uvec2(58, 32)];

/// Returns each post stage alone, and then all together.
fn list_stage_combinations() -> Vec<(PostSettings, Vec<Sprite>)> {
    let (glow, tone_mapping) = (Some(Glow::default()), Some(ToneMapping::default()));
    let depth_of_field = Some(DepthOfField { focus: 10.0, ..Default::default() });
    let glass = Sprite::new(Shape::Disc, CENTER, Vec2::splat(40.0), Glass { frost: 3.0, ..Default::default() });
    let wave = create_wave(CENTER, 10.0, 6.0, 3.0);
    vec![
        (PostSettings::default(), Vec::new()),
        (PostSettings { glow, ..Default::default() }, Vec::new()),
        (PostSettings { tone_mapping, ..Default::default() }, Vec::new()),
        (PostSettings::default(), vec![glass.clone()]),
        (PostSettings::default(), vec![wave.clone()]),
        (PostSettings { depth_of_field, ..Default::default() }, Vec::new()),
        (PostSettings { glow, tone_mapping, depth_of_field, ..Default::default() }, vec![glass, wave]),
    ]
}

fn get_texel(pixel: UVec2, valid: Vec4, invalid: Vec4) -> Vec4 {
    if INVALID_PIXELS.contains(&pixel) { invalid } else { valid }
}

fn create_half_texture(invalid: Vec4) -> Texture {
    let to_halves = |pixel| get_texel(pixel, GREY, invalid).to_array().map(half::f16::from_f32);
    let texels: Vec<_> = iterate_pixels(VIEW_SIZE).map(to_halves).collect();
    upload_texture(VIEW_SIZE, Texture::HDR, bytemuck::cast_slice(&texels))
}

fn run_with_depth(color: &Texture, depth: &Texture, (settings, sprites): &(PostSettings, Vec<Sprite>)) -> Image {
    run_chain(HostPicture { depth: to_linear_depth(depth), ..HostPicture::new(color.texture()) }, settings, sprites)
}

#[test]
fn non_finite_pixel_in_host_image_is_invisible_after_every_stage() {
    let depth = create_texture(VIEW_SIZE, |pixel| Vec4::splat(if pixel.y < 30 { 0.0 } else { 500.0 }));
    for stages in list_stage_combinations() {
        let expected = run_with_depth(&create_half_texture(GREY), &depth, &stages);
        for value in NON_FINITE_VALUES {
            let one_channel = create_texture(VIEW_SIZE, |pixel| get_texel(pixel, GREY, GREY.with_y(value)));
            for color in [create_half_texture(Vec4::splat(value)), one_channel] {
                assert_images_near(&run_with_depth(&color, &depth, &stages), &expected, 0.0);
            }
        }
    }
}

#[test]
fn image_without_finite_pixels_or_with_extreme_ones_gives_finite_result() {
    let depth = create_texture(VIEW_SIZE, |pixel| Vec4::splat(if pixel.y < 30 { 0.0 } else { 500.0 }));
    let extreme_values = [f32::MAX, f32::MIN, f32::NAN, 0.5];
    let get_extreme_texel = |pixel| Vec4::from(compute_noise(pixel).map(|byte| extreme_values[usize::from(byte % 4)]));
    for stages in list_stage_combinations() {
        for color in [create_texture(VIEW_SIZE, |_| Vec4::NAN), create_texture(VIEW_SIZE, get_extreme_texel)] {
            assert!(run_with_depth(&color, &depth, &stages).texels.iter().all(|texel| texel.is_finite()), "{stages:?}");
        }
    }
}

#[test]
fn negative_pixel_does_not_darken_glow() {
    let color = create_half_texture(Vec4::new(-5.0, -5.0, -5.0, 1.0));
    let settings = PostSettings { glow: Some(Glow { softness: 0.0, ..Default::default() }), ..Default::default() };
    let image = run_chain(HostPicture::new(color.texture()), &settings, &[]);
    assert!(iterate_pixels(VIEW_SIZE).all(|pixel| get_pixel(&image, pixel) == GREY || INVALID_PIXELS.contains(&pixel)));
}

#[test]
fn non_finite_depth_is_infinitely_far_in_every_encoding() {
    let settings = PostSettings {
        depth_of_field: Some(DepthOfField { focus: 4.0, range: 1.0, transition: 1.0, ..Default::default() }),
        ..Default::default()
    };
    let color = create_texture(VIEW_SIZE, compute_noise_color);
    // Each encoding, with a texel in focus and a distant one.
    for (encoding, focused, distant) in [
        (DepthEncoding::Linear { near: 0.0, far: 8.0 }, 0.5, 1e6),
        (DepthEncoding::Standard { near: 1.0, far: f32::INFINITY }, 0.75, 1.0),
        (DepthEncoding::Reversed { near: 1.0, far: f32::INFINITY }, 0.25, 0.0),
        (DepthEncoding::WorldPosition { eye: glam::Vec3::ZERO, forward: glam::Vec3::Z }, 4.0, 1e6),
    ] {
        let render_with = |value| {
            let depth = create_texture(VIEW_SIZE, |pixel| get_texel(pixel, Vec4::splat(focused), Vec4::splat(value)));
            let depth = Some(HostDepth { texture: depth.texture(), encoding });
            run_chain(HostPicture { depth, ..HostPicture::new(color.texture()) }, &settings, &[])
        };
        let expected = render_with(distant);
        NON_FINITE_VALUES.into_iter().for_each(|value| assert_images_near(&render_with(value), &expected, 0.0));
    }
}

#[test]
fn non_finite_pixel_from_host_stage_is_invisible_after_later_stages() {
    let (settings, sprites) = list_stage_combinations().pop().unwrap();
    for after in [Stage::Scene, Stage::Glow, Stage::Glass, Stage::Distortion, Stage::DepthOfField] {
        let render_with = |texel| {
            let (mut view, source) = (create_view(settings.clone()), create_half_texture(texel));
            let mut record = |encoder: &mut wgpu::CommandEncoder, textures: StageTextures<'_>| {
                copy_texture(encoder, &source, textures.output)
            };
            submit_commands(get_shared_gpu(), |encoder| {
                let stages = &mut [HostStage { after, record: &mut record }];
                view.prepare(encoder, &Camera::showing(VIEW_SIZE), &sprites, VIEW_SIZE, stages)
            });
            render_to_image(wgpu::Color::BLACK, VIEW_SIZE, Texture::HDR, |pass| view.render(pass))
        };
        let expected = render_with(GREY);
        for value in NON_FINITE_VALUES {
            assert_images_near(&render_with(Vec4::splat(value)), &expected, 0.0);
        }
    }
}

#[test]
fn presenter_draws_non_finite_channel_as_zero() {
    let mut presenter = Presenter::new(get_shared_gpu(), Texture::HDR).unwrap();
    for value in NON_FINITE_VALUES {
        let source = create_half_texture(GREY.with_x(value));
        submit_commands(get_shared_gpu(), |encoder| presenter.prepare(encoder, &source, VIEW_SIZE));
        let image = render_to_image(wgpu::Color::BLACK, VIEW_SIZE, Texture::HDR, |pass| presenter.render(pass));
        assert!(
            iterate_pixels(VIEW_SIZE).all(|pixel| get_pixel(&image, pixel) == get_texel(pixel, GREY, GREY.with_x(0.0)))
        );
    }
}
