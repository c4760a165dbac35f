//! Resource lifetimes under repeated reconfiguration and invalid input.

use super::*;
use crate::common::memory::MemoryUsage;

/// Calls `run_round` `round_count` times, and returns the maximum memory usage measured after a round.
///
/// Every frame of a round waits for the GPU, so the number of staging buffers does not depend on timing.
fn measure_peak_usage(game: &mut Game, round_count: u32, mut run_round: impl FnMut(&mut Game)) -> MemoryUsage {
    let measure_round = |_| {
        run_round(game);
        MemoryUsage::from_game(game)
    };
    (0..round_count).map(measure_round).reduce(MemoryUsage::compute_maximum).unwrap()
}

#[test]
fn changing_size_capacity_and_scheme_every_frame_preserves_particles_image_and_memory() {
    let mut game = Game::new(&create_gpu(), World::new());
    let before = game.run_frame(0.01, &[create_persistent_burst(2000.0)]).run_frame(0.0, &[]).read_output();
    let particles = game.read_particles();
    let change_settings = |game: &mut Game| {
        for (output_size, view_size, capacity, look) in [
            (UVec2::ZERO, uvec2(33, 17), 2001, Look::Disc { additive: false }),
            (UVec2::ONE, UVec2::ZERO, 50_000, Look::Pixel),
            (uvec2(0, 7), UVec2::ONE, 4097, Look::Streak { seconds: 0.1 }),
            (uvec2(101, 3), uvec2(1, 59), 9999, Look::Disc { additive: true }),
            (VIEW_SIZE, VIEW_SIZE, 30_000, Look::Point),
        ] {
            game.resize_output(output_size);
            game.sparkfield.set_view(ViewSettings { size: view_size, margin: 8.0, ..Default::default() }).unwrap();
            game.sparkfield.simulation_mut().set_settings(ParticleSettings { capacity, ..Default::default() }).unwrap();
            game.sparkfield.set_scheme(&Scheme { ramps: vec![Ramp { look, ..create_persistent_ramp() }] }).unwrap();
            assert_eq!(game.run_frame(0.01, &[]).get_counts().live, 2000);
        }
    };
    let baseline = measure_peak_usage(&mut game, 3, change_settings);
    measure_peak_usage(&mut game, 10, change_settings).assert_no_growth(baseline);

    assert!(game.read_output() == before);
    let get_position = |particle: &Particle| particle.position;
    assert!(game.read_particles().iter().map(get_position).eq(particles.iter().map(get_position)));
}

#[test]
fn replacing_images_every_frame_does_not_grow_memory() {
    let mut game = Game::new(&create_gpu(), World::new());
    let before = game.run_frame(0.01, &[create_persistent_burst(2000.0)]).run_frame(0.0, &[]).read_output();
    let (mut green, mut texel_count) = (0, 0);
    let mut render_new_images = |game: &mut Game| {
        for size in [uvec2(120, 70), uvec2(31, 129), uvec2(64, 64)] {
            (green, texel_count) = (green + 1, texel_count + u64::from(size.element_product()));
            let sprites = create_sprite_per_target(&create_image(size, green));
            assert_eq!(game.run_frame(0.01, &sprites).get_counts().skipped_sprites, 0);
        }
    };
    let baseline = measure_peak_usage(&mut game, 6, &mut render_new_images);
    measure_peak_usage(&mut game, 20, &mut render_new_images).assert_no_growth(baseline);

    assert!(texel_count * 8 > 2 * game.gpu.atlas_bytes(), "the images were too few to fill the atlas");
    assert!(game.run_frame(0.0, &[]).read_output() == before);
}

#[test]
fn invalid_sprites_on_every_target_are_counted_and_affect_neither_particles_nor_image() {
    let mutations: [fn(&mut Sprite); 7] = [
        |sprite| sprite.position.x = f64::NAN,
        |sprite| sprite.position.y = f64::INFINITY,
        |sprite| sprite.size = Vec2::ZERO,
        |sprite| sprite.size.y = f32::NAN,
        |sprite| sprite.size = Vec2::MAX,
        |sprite| sprite.rotation = f32::NEG_INFINITY,
        |sprite| sprite.opacity = f32::NAN,
    ];
    let mut invalid_sprites = Vec::new();
    for (mutate, fixed_to_view) in mutations.into_iter().flat_map(|mutate| [(mutate, false), (mutate, true)]) {
        let image = create_image(uvec2(5, 3), 0);
        for sprite in create_sprite_per_target(&image).into_iter().chain([create_persistent_burst(50.0)]) {
            invalid_sprites.push(Sprite { fixed_to_view, ..sprite });
            mutate(invalid_sprites.last_mut().unwrap());
        }
    }
    let [mut reference, mut game] = [&[], &invalid_sprites[..]].map(|extra_sprites| {
        let mut game = Game::new(get_shared_gpu(), World::new());
        game.world.effects.play("fountain", CENTER).unwrap();
        game.run_frame(0.2, &[]).run_frame(0.1, extra_sprites);
        game
    });
    let mut expected_counts = reference.get_counts();
    expected_counts.skipped_sprites = invalid_sprites.len() as u32;
    assert_eq!(game.get_counts(), expected_counts);
    assert!(reference.get_counts().live > 100 && game.read_particles() == reference.read_particles());
    assert!(game.read_output() == reference.read_output());
}

#[test]
fn unsubmitted_frames_neither_lose_particles_nor_grow_memory() {
    let mut game = Game::new(&create_gpu(), World::new());
    let before = game.run_frame(0.01, &[create_persistent_burst(2000.0)]).run_frame(0.0, &[]).read_output();
    let particles = game.read_particles();
    let drop_frames = |game: &mut Game| {
        for should_finish in [false, true].repeat(6) {
            let mut encoder = game.gpu.device().create_command_encoder(&Default::default());
            game.record_frame(&mut encoder, 30.0, &[create_persistent_burst(500.0)], true);
            drop(should_finish.then(|| encoder.finish()));
        }
        assert_eq!(game.run_frame(0.0, &[]).get_counts().live, 2000);
    };
    let baseline = measure_peak_usage(&mut game, 2, drop_frames);
    measure_peak_usage(&mut game, 6, drop_frames).assert_no_growth(baseline);

    assert!(game.read_particles() == particles && game.read_output() == before);
    assert_eq!(game.run_frame(0.01, &[create_persistent_burst(500.0)]).get_counts().live, 2500);
}
