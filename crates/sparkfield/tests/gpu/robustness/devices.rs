use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::*;

#[test]
fn missing_compute_or_insufficient_limit_returns_typed_error() {
    let get_setup_error = |limits| {
        let (device, queue) = create_device(limits);
        Gpu::new(&device, &queue).err()
    };
    assert_eq!(get_setup_error(wgpu::Limits::downlevel_webgl2_defaults()), Some(SetupError::NoCompute));
    let expected = SetupError::Limit { name: "max_storage_buffers_per_shader_stage", actual: 4, required: 8 };
    assert_eq!(get_setup_error(wgpu::Limits::downlevel_defaults()), Some(expected));
}

#[test]
fn frames_after_device_loss_do_not_panic_and_game_rebuilds_from_cpu_state() {
    let create_fountain_world = || {
        let mut world = World::new();
        world.effects.play("fountain", CENTER).unwrap();
        world
    };
    let mut game = Game::new(&create_gpu(), create_fountain_world());
    assert!(game.run_frame(0.25, &[]).get_counts().live > 100);

    let is_lost = Arc::new(AtomicBool::new(false));
    let (device, flag) = (game.gpu.device().clone(), is_lost.clone());
    device.set_device_lost_callback(move |_, _| flag.store(true, Ordering::Relaxed));
    // wgpu reports any use of a lost device's buffers as an error. A game replaces the default handler, which panics.
    let flag = is_lost.clone();
    device.on_uncaptured_error(Arc::new(move |error| assert!(flag.load(Ordering::Relaxed), "{error}")));
    device.destroy();
    device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
    assert!(is_lost.load(Ordering::Relaxed));

    // A game is notified of the loss asynchronously, and keeps recording frames until then.
    for size in [VIEW_SIZE, VIEW_SIZE * 3] {
        game.resize_output(size);
        game.sparkfield.set_view(ViewSettings { size, ..Default::default() }).unwrap();
        game.sparkfield.set_scheme(&Scheme::default()).unwrap();
        let capacity = size.element_product();
        game.sparkfield.simulation_mut().set_settings(ParticleSettings { capacity, ..Default::default() }).unwrap();
        let mut encoder = device.create_command_encoder(&Default::default());
        game.record_frame(&mut encoder, 0.25, &create_sprite_per_target(&create_image(size, 1)), true);
        game.gpu.queue().submit([encoder.finish()]);
    }

    let mut rebuilt = Game::new(get_shared_gpu(), game.world);
    let mut reference = Game::new(get_shared_gpu(), create_fountain_world());
    for _ in 0..3 {
        reference.world.effects.advance(0.25);
    }
    assert!(rebuilt.run_frame(0.25, &[]).read_output() == reference.run_frame(0.25, &[]).read_output());
    assert!(rebuilt.get_counts().live > 100);
}

#[test]
fn public_types_are_send_and_sync_and_render_concurrently() {
    fn assert_send_sync<T: Send + Sync + 'static>() {}
    assert_send_sync::<(Gpu, Sparkfield, Simulation, View, ParticleLayers, PostChain, Presenter, PaintedControl)>();
    assert_send_sync::<(Sprite, Scheme, Picture, PostSettings, Texture, SetupError, Effects, sparkfield_scene::Player)>(
    );

    // Each thread's images force a repack of the shared atlas while the other thread is rendering.
    let render_frames = |green| {
        let mut game = Game::new(get_shared_gpu(), World::new());
        (0..4)
            .map(|_| {
                game.run_frame(0.1, &create_sprite_per_target(&create_image(uvec2(150, 150), green))).read_output()
            })
            .last()
    };
    let concurrent = std::thread::scope(|scope| {
        [0, 0xffff].map(|green| scope.spawn(move || render_frames(green))).map(|thread| thread.join().unwrap())
    });
    assert!(concurrent == [0, 0xffff].map(render_frames) && concurrent[0] != concurrent[1]);
}
