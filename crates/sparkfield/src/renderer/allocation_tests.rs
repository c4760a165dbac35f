//! Exhausts a mock of the device's memory at each allocation of a frame in turn. The device has wgpu's default error
//! handler, so any use of a failed resource panics.

use std::sync::mpsc;

use glam::{DVec2, UVec2, Vec2};

use super::{Frame, Gpu, PostChain, Presenter, Sparkfield, View};
use crate::composite::{DepthEncoding, HostDepth, HostPicture};
use crate::gpu::Texture;
use crate::gpu::allocation::mock::REMAINING_ALLOCATIONS;
use crate::model::*;
use crate::post::{HostStage, StageTextures};

/// A row of [`Texture::HDR`] needs no padding in a buffer.
const VIEW_SIZE: UVec2 = UVec2::new(32, 24);
const CENTER: DVec2 = DVec2::new(16.0, 12.0);
const PARTICLES_PER_RAMP: u32 = 100;
const CHILD_RAMP_ID: u8 = 200;

fn create_gpu() -> Gpu {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(wgpu::util::initialize_adapter_from_env_or_default(&instance, None)).unwrap();
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
    Gpu::new(&device, &queue).unwrap()
}

fn submit_commands<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    gpu.queue().submit([encoder.finish()]);
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    result
}

/// Calls `work` on a device that has memory for `allocation_count` more allocations.
fn limit_allocations<T>(allocation_count: u32, work: impl FnOnce() -> T) -> T {
    REMAINING_ALLOCATIONS.set(Some(allocation_count));
    let result = work();
    REMAINING_ALLOCATIONS.set(None);
    result
}

/// Returns the bytes that `draw` leaves in a target.
fn render_to_bytes(gpu: &Gpu, draw: impl FnOnce(&mut wgpu::RenderPass<'_>)) -> Vec<u8> {
    let target = Texture::new_hdr(gpu.device(), "output", VIEW_SIZE);
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    let buffer = crate::gpu::buffer::create_buffer(gpu.device(), "output", target.get_memory_bytes(), usage);
    submit_commands(gpu, |encoder| {
        draw(&mut gpu.render_pass(encoder, "host", [target.view()], Some(wgpu::Color::TRANSPARENT)));
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(8 * VIEW_SIZE.x), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(target.texture().as_image_copy(), destination, target.texture().size());
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., Result::unwrap);
    });
    buffer.get_mapped_range(..).unwrap().to_vec()
}

fn create_post_settings() -> PostSettings {
    let depth_of_field = Some(DepthOfField { levels: 1, blur: 1.0, ..Default::default() });
    PostSettings { glow: Some(Glow { radius: 4.0, ..Default::default() }), depth_of_field, ..Default::default() }
}

/// Its particles are static, and use every render path and a child queue.
fn create_scheme() -> Scheme {
    let ramp = Ramp { lifetime: 60.0, speed: 0.0, obey: 0.0, ..Default::default() };
    let child = Some(Child { red: CHILD_RAMP_ID, count: 1.0, on: ChildTrigger::Death });
    let ramps = vec![
        Ramp { red: 1, child, ..ramp.clone() },
        Ramp { red: 2, look: Look::Disc { additive: true }, size: vec![3.0], layer: 1, ..ramp.clone() },
        Ramp { red: 3, look: Look::Disc { additive: false }, distortion: 1.0, layer: 2, ..ramp.clone() },
        Ramp { red: CHILD_RAMP_ID, ..ramp },
    ];
    Scheme { ramps }
}

/// Returns sprites for every target. None emits, and no particle is near the solid.
fn create_sprites() -> Vec<Sprite> {
    let solid = Control { collision: Collision::Solid { bounce: 0.0, friction: 0.0 }, ..Default::default() };
    let wave = Distortion { warp: Warp::Wave { radius: 6.0, width: 3.0 }, strength: Vec2::ONE, depth: Some(1.0) };
    let mut sprites = vec![
        Sprite::new(Shape::Rect, DVec2::ONE, Vec2::ONE, solid),
        Sprite::new(Shape::Rect, CENTER, Vec2::splat(4.0), Scenery::default()),
        Sprite::new(Shape::Rect, CENTER, Vec2::ONE, wave),
        Sprite::new(Shape::Disc, CENTER, Vec2::splat(8.0), Glass { frost: 1.0, ..Default::default() }),
    ];
    // More than a new instance buffer holds.
    let steering = Sprite::new(Shape::Rect, CENTER, Vec2::ONE, Control { speed: 0.5, ..Default::default() });
    sprites.extend(vec![steering; 16]);
    sprites
}

/// Returns a field that has live particles, has drawn nothing, and must migrate them into a new pool.
fn create_field(gpu: &Gpu) -> Sparkfield {
    let (particles, view) = (ParticleSettings { capacity: 1000, ..Default::default() }, get_view_settings());
    let mut field = Sparkfield::new(gpu, particles, view, Texture::HDR).unwrap();
    field.set_scheme(&create_scheme()).unwrap();
    field.set_post(create_post_settings()).unwrap();
    field.set_inspecting(true);
    let bursts = [1, 2, 3].map(|red| {
        let control = Control { red, emission: Emission::Burst(PARTICLES_PER_RAMP as f32), ..Default::default() };
        Sprite::new(Shape::Rect, CENTER, Vec2::splat(12.0), control)
    });
    submit_commands(gpu, |encoder| field.advance(encoder, &Frame::new(0.01, Camera::at(CENTER), &bursts)));
    field.simulation_mut().set_settings(ParticleSettings { capacity: 2000, ..particles }).unwrap();
    field
}

fn get_view_settings() -> ViewSettings {
    ViewSettings { size: VIEW_SIZE, margin: 4.0, ..Default::default() }
}

fn copy_stage_input(encoder: &mut wgpu::CommandEncoder, StageTextures { input, output, .. }: StageTextures<'_>) {
    let (input, output) = (input.texture(), output.texture());
    encoder.copy_texture_to_texture(input.as_image_copy(), output.as_image_copy(), output.size());
}

/// Returns the images of both views, and the number of particles that were read back.
fn run_frame(gpu: &Gpu, field: &mut Sparkfield, second_view: &mut View) -> ([Vec<u8>; 2], Option<usize>) {
    let (sprites, camera, (sender, receiver)) = (create_sprites(), Camera::at(CENTER), mpsc::channel());
    submit_commands(gpu, |encoder| {
        let host_stages = &mut [HostStage { after: Stage::Glow, record: &mut copy_stage_input }];
        field.prepare_with(encoder, &Frame::new(0.01, camera, &sprites), VIEW_SIZE, host_stages);
        field.simulation_mut().splat(encoder, &camera, second_view.layers_mut());
        second_view.prepare_layers(encoder, VIEW_SIZE);
        field.simulation_mut().read_particles(encoder, move |particles| sender.send(particles.len()).unwrap());
    });
    let first_image = render_to_bytes(gpu, |pass| field.render(pass));
    ([first_image, render_to_bytes(gpu, |pass| second_view.render_layer(pass, 2, 0.0))], receiver.try_recv().ok())
}

#[test]
fn failed_allocation_in_frame_is_counted_and_next_frame_is_complete() {
    let gpu = create_gpu();
    let create_objects = || (create_field(&gpu), View::new(&gpu, get_view_settings(), Texture::HDR).unwrap());
    let (mut field, mut second_view) = create_objects();
    let expected = run_frame(&gpu, &mut field, &mut second_view);
    assert!(expected.0.iter().all(|image| image.iter().any(|&byte| byte != 0)));
    assert_eq!(expected.1, Some(3 * PARTICLES_PER_RAMP as usize));

    for allocation_count in 0.. {
        let (mut field, mut second_view) = create_objects();
        let result = limit_allocations(allocation_count, || run_frame(&gpu, &mut field, &mut second_view));
        let count_failures =
            |field: &Sparkfield, view: &View| field.counts().failed_allocations + view.count_failed_allocations();
        if count_failures(&field, &second_view) == 0 {
            assert!(result == expected && allocation_count > 40, "{allocation_count} allocations sufficed");
            break;
        }
        limit_allocations(allocation_count % 3, || run_frame(&gpu, &mut field, &mut second_view));
        let failure_count = count_failures(&field, &second_view);
        assert!(run_frame(&gpu, &mut field, &mut second_view) == expected, "after {allocation_count} allocations");
        let counts = field.counts();
        assert_eq!((counts.live, counts.died), (3 * PARTICLES_PER_RAMP, 0), "after {allocation_count} allocations");
        assert_eq!(count_failures(&field, &second_view), failure_count);
    }
}

#[test]
fn failed_allocation_in_post_chain_is_an_error_and_next_run_is_complete() {
    let (gpu, settings, sprites) = (create_gpu(), create_post_settings(), create_sprites());
    let color = Texture::new_hdr(gpu.device(), "host image", VIEW_SIZE);
    submit_commands(&gpu, |encoder| drop(gpu.render_pass(encoder, "host", [color.view()], Some(wgpu::Color::GREEN))));
    let depth = HostDepth { texture: color.texture(), encoding: DepthEncoding::Linear { near: 5.0, far: 9.0 } };
    let image = HostPicture { depth: Some(depth), ..HostPicture::new(color.texture()) };
    let create_objects = || (PostChain::new(&gpu), Presenter::new(&gpu, Texture::HDR).unwrap());
    let run_chain = |(chain, presenter): &mut (PostChain, Presenter)| {
        submit_commands(&gpu, |encoder| {
            let result = chain.run(encoder, &image, &settings, &sprites, &mut []);
            result.map(|texture| presenter.prepare(encoder, texture, VIEW_SIZE))
        })
        .map(|()| render_to_bytes(&gpu, |pass| presenter.render(pass)))
    };
    let expected = run_chain(&mut create_objects()).unwrap();

    for allocation_count in 0.. {
        let mut objects = create_objects();
        match limit_allocations(allocation_count, || run_chain(&mut objects)) {
            Err(error) => assert_eq!(error, SetupError::OutOfMemory),
            Ok(bytes) if objects.1.count_failed_allocations() > 0 => assert!(bytes.iter().all(|&byte| byte == 0)),
            Ok(bytes) => {
                assert!(bytes == expected && allocation_count > 10);
                break;
            }
        }
        assert!(run_chain(&mut objects).unwrap() == expected, "after {allocation_count} allocations");
    }
}

#[test]
fn failed_allocation_in_setup_is_an_error_and_changes_nothing() {
    let gpu = create_gpu();
    let particles = ParticleSettings { capacity: 1000, ..Default::default() };
    for allocation_count in 0.. {
        match limit_allocations(allocation_count, || {
            Sparkfield::new(&gpu, particles, get_view_settings(), Texture::HDR)
        }) {
            Err(error) => assert!(matches!(error, SetupError::OutOfMemory | SetupError::Memory { .. }), "{error}"),
            Ok(_) => {
                assert!(allocation_count > 10);
                break;
            }
        }
    }

    let (mut field, mut second_view) =
        (create_field(&gpu), View::new(&gpu, get_view_settings(), Texture::HDR).unwrap());
    let expected = run_frame(&gpu, &mut field, &mut second_view);
    limit_allocations(0, || {
        assert_eq!(field.set_scheme(&Scheme::default()), Err(SetupError::OutOfMemory));
        assert_eq!(field.set_view(ViewSettings::default()), Err(SetupError::OutOfMemory));
    });
    assert!(run_frame(&gpu, &mut field, &mut second_view) == expected);
}

#[test]
fn failed_growth_of_the_atlas_is_counted_and_next_frame_draws_the_image() {
    let create_sprite = |side: u32| {
        let image = Picture::from_fn(UVec2::splat(side), |_| [0xffff, 0, 0x8080, 0xffff]).unwrap();
        Sprite::new(SpriteSource::Image(image), CENTER, Vec2::splat(side as f32), Scenery::default())
    };
    let gpu = create_gpu();
    let mut view = View::new(&gpu, get_view_settings(), Texture::HDR).unwrap();
    let mut render_sprite = |sprite: &Sprite, allocation_count| {
        let (camera, sprites) = (Camera::at(CENTER), std::slice::from_ref(sprite));
        submit_commands(&gpu, |encoder| {
            limit_allocations(allocation_count, || view.prepare(encoder, &camera, sprites, VIEW_SIZE, &mut []))
        });
        (render_to_bytes(&gpu, |pass| view.render(pass)), view.count_failed_allocations())
    };
    let (expected, _) = render_sprite(&create_sprite(64), u32::MAX);
    let (large_sprite, initial_bytes) = (create_sprite(512), gpu.atlas_bytes());
    assert_eq!((render_sprite(&large_sprite, 0).1, gpu.atlas_bytes()), (1, initial_bytes));
    assert!(render_sprite(&large_sprite, u32::MAX) == (expected, 1) && gpu.atlas_bytes() > initial_bytes);
}
