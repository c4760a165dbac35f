//! The test project of `check-package.sh`. Plays a built-in effect, and fails unless particles are rendered.

use sparkfield::{Camera, Frame, Gpu, Sparkfield, Stage, Texture, ViewSettings, glam::UVec2};
use sparkfield_scene::Effects;

const SIZE: UVec2 = UVec2::new(256, 256);
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8UnormSrgb;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let output = Texture::new(&device, "output", SIZE, FORMAT, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let readback_buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: output.get_memory_bytes(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });

    let gpu = Gpu::new(&device, &queue)?;
    let view = ViewSettings { size: SIZE, ..Default::default() };
    let mut field = Sparkfield::new(&gpu, Default::default(), view, FORMAT)?;
    field.set_stage(Stage::Scene, false);
    let (mut effects, camera) = (Effects::default(), Camera::showing(SIZE));
    effects.play("fountain", camera.position)?;
    field.set_scheme(effects.get_scheme())?;

    let mut encoder = device.create_command_encoder(&Default::default());
    let effects_frame = effects.advance(0.5);
    field.prepare(&mut encoder, &Frame::new(effects_frame.dt, camera, effects_frame.sprites), SIZE);
    field.render(&mut gpu.render_pass(&mut encoder, "game", [output.view()], Some(wgpu::Color::BLACK)));
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIZE.x), ..Default::default() };
    let destination = wgpu::TexelCopyBufferInfo { buffer: &readback_buffer, layout };
    encoder.copy_texture_to_buffer(output.texture().as_image_copy(), destination, output.texture().size());
    encoder.map_buffer_on_submit(&readback_buffer, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;

    let lit_pixel_count = readback_buffer.get_mapped_range(..)?.chunks(4).filter(|pixel| pixel[..3] != [0; 3]).count();
    let live_count = field.counts().live;
    println!("rendered {live_count} particles to {lit_pixel_count} pixels");
    assert!(live_count > 100 && lit_pixel_count > 100, "expected more than 100 of each");
    Ok(())
}
