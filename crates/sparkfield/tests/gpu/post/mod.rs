//! Tests of layer composition, the post stages and the final blit.

mod batches;
mod composite;
mod depth_of_field;
mod distortion;
mod glass;
mod glow;
mod host;
mod images;
mod non_finite;
mod output;
mod particles;
mod robustness;
mod translucent_focus;

use sparkfield::glam::{DVec2, UVec2, UVec3, Vec2, Vec4, uvec2};
use sparkfield::*;
use wgpu::{TextureFormat, TextureUsages};

use crate::common::harness::{Image, get_shared_gpu, submit_commands};

const VIEW_SIZE: UVec2 = uvec2(96, 64);
const CENTER: DVec2 = DVec2::new(48.0, 32.0);

fn iterate_pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
}

fn get_pixel_center(pixel: UVec2) -> Vec2 {
    pixel.as_vec2() + 0.5
}

fn get_pixel(image: &Image, pixel: UVec2) -> Vec4 {
    image.get_texel(pixel.x, pixel.y)
}

fn create_image(size: UVec2, get_texel: impl Fn(UVec2) -> [u8; 4]) -> Picture {
    Picture::from_fn(size, |pixel| get_texel(pixel).map(|channel| u16::from(channel) * 257)).unwrap()
}

fn create_uniform_image(rgba: [u8; 4]) -> Picture {
    create_image(uvec2(4, 4), |_| rgba)
}

/// Returns an opaque colour that is a hash of `pixel`.
fn compute_noise(pixel: UVec2) -> [u8; 4] {
    let bits = UVec3::new(pixel.x, pixel.y, 1).wrapping_mul(UVec3::new(0x9e37_79b1, 0x85eb_ca6b, 77));
    let [_, r, g, b] = (bits.x ^ bits.y.rotate_left(13) ^ bits.z).wrapping_mul(0xc2b2_ae35).to_le_bytes();
    [r, g, b, 255]
}

fn compute_noise_color(pixel: UVec2) -> Vec4 {
    Vec4::from(compute_noise(pixel).map(f32::from)) / 256.0
}

fn upload_texture(size: UVec2, format: TextureFormat, bytes: &[u8]) -> Texture {
    let texture = Texture::new(get_shared_gpu().device(), "host texture", size, format, TextureUsages::empty());
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / size.y), ..Default::default() };
    get_shared_gpu().queue().write_texture(texture.texture().as_image_copy(), bytes, layout, texture.texture().size());
    texture
}

fn create_texture(size: UVec2, get_texel: impl Fn(UVec2) -> Vec4) -> Texture {
    let texels: Vec<Vec4> = iterate_pixels(size).map(get_texel).collect();
    upload_texture(size, TextureFormat::Rgba32Float, bytemuck::cast_slice(&texels))
}

/// Creates a texture whose texels store their own position, relative to the centre so that f16 represents it exactly.
fn create_coordinate_texture(size: UVec2) -> Texture {
    create_texture(size, |pixel| (get_pixel_center(pixel) - size.as_vec2() / 2.0).extend(0.0).extend(1.0))
}

/// Returns the offset at which `pixel` of a `distorted` coordinate texture was sampled.
fn get_offset(distorted: &Image, pixel: UVec2) -> Vec2 {
    get_pixel(distorted, pixel).truncate().truncate() + distorted.size.as_vec2() / 2.0 - get_pixel_center(pixel)
}

fn to_linear_depth(texture: &Texture) -> Option<HostDepth<'_>> {
    Some(HostDepth { texture: texture.texture(), encoding: DepthEncoding::Linear { near: 0.0, far: 1.0 } })
}

fn run_chain(host_image: HostPicture<'_>, settings: &PostSettings, sprites: &[Sprite]) -> Image {
    let mut chain = PostChain::new(get_shared_gpu());
    let result = submit_commands(get_shared_gpu(), |encoder| {
        chain.run(encoder, &host_image, settings, sprites, &mut []).unwrap().clone()
    });
    Image::from_texture(get_shared_gpu(), &result)
}

fn apply_sprites(texture: &Texture, sprites: &[Sprite]) -> Image {
    run_chain(HostPicture::new(texture.texture()), &PostSettings::default(), sprites)
}

fn get_view_settings() -> ViewSettings {
    ViewSettings { size: VIEW_SIZE, ..Default::default() }
}

fn create_view(post: PostSettings) -> View {
    let mut view = View::new(get_shared_gpu(), get_view_settings(), Texture::HDR).unwrap();
    view.set_post(post).unwrap();
    view
}

/// Clears a new target to `clear_color`, calls `draw` in a render pass on it, and returns its texels.
fn render_to_image(
    clear_color: wgpu::Color,
    size: UVec2,
    format: TextureFormat,
    draw: impl FnOnce(&mut wgpu::RenderPass<'_>),
) -> Image {
    let target = Texture::new(get_shared_gpu().device(), "output", size, format, TextureUsages::RENDER_ATTACHMENT);
    submit_commands(get_shared_gpu(), |encoder| {
        draw(&mut get_shared_gpu().render_pass(encoder, "host", [target.view()], Some(clear_color)))
    });
    Image::from_texture(get_shared_gpu(), &target)
}

fn render_view(view: &mut View, camera: Camera, sprites: &[Sprite], output_size: UVec2) -> Image {
    submit_commands(get_shared_gpu(), |encoder| view.prepare(encoder, &camera, sprites, output_size, &mut []));
    render_to_image(wgpu::Color::TRANSPARENT, output_size, Texture::HDR, |pass| view.render(pass))
}

fn render_scene(post: PostSettings, sprites: &[Sprite]) -> Image {
    render_view(&mut create_view(post), Camera::showing(VIEW_SIZE), sprites, VIEW_SIZE)
}

fn create_square(position: DVec2, side: f32, rgba: u32, depth: f32) -> Sprite {
    let scenery = Scenery { tint: Color::hex(rgba), depth, ..Default::default() };
    Sprite::new(Shape::Rect, position, Vec2::splat(side), scenery)
}

fn create_wave(position: DVec2, radius: f32, width: f32, strength: f32) -> Sprite {
    let warp = Warp::Wave { radius, width };
    Sprite::new(Shape::Rect, position, Vec2::ONE, Distortion { warp, strength: Vec2::splat(strength), depth: None })
}

/// Returns the centroid of the red channel of `image`.
fn compute_centroid(image: &Image) -> Vec2 {
    iterate_pixels(image.size).map(|pixel| get_pixel_center(pixel) * get_pixel(image, pixel).x).sum::<Vec2>()
        / image.sum_texels().x
}

#[track_caller]
fn assert_color_near(actual: Vec4, expected: Vec4, tolerance: f32) {
    assert!(actual.abs_diff_eq(expected, tolerance), "expected {expected}, got {actual}");
}

#[track_caller]
fn assert_offset_near(actual: Vec2, expected: Vec2) {
    assert!(actual.distance(expected) <= 0.1, "expected {expected}, got {actual}");
}

#[track_caller]
fn assert_images_near(actual: &Image, expected: &Image, tolerance: f32) {
    assert_eq!(actual.size, expected.size);
    for pixel in iterate_pixels(actual.size) {
        let (actual, expected) = (get_pixel(actual, pixel), get_pixel(expected, pixel));
        assert!(actual.abs_diff_eq(expected, tolerance), "pixel {pixel}: expected {expected}, got {actual}");
    }
}

fn create_attachment(size: UVec2, format: TextureFormat, sample_count: u32, usage: TextureUsages) -> wgpu::TextureView {
    let texture = get_shared_gpu().device().create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: TextureUsages::RENDER_ATTACHMENT | usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

fn create_depth_attachment(view: &wgpu::TextureView, depth: f32) -> wgpu::RenderPassDepthStencilAttachment<'_> {
    let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(depth), ..Default::default() });
    wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None }
}
