//! Precision at large times and coordinates.

use super::*;

const WEEK_SECONDS: f64 = 7.0 * 86_400.0;
/// Stored positions wrap at 65,536 pixels and seed the dither, so an offset by a multiple gives identical particles.
const DISTANT_OFFSET: DVec2 = dvec2(32.0 * 65_536.0, -31.0 * 65_536.0);

/// Creates a game that plays `effect`, with the camera and all sprites translated by `offset`.
fn create_game(effect: &str, offset: DVec2) -> Game {
    let mut world = World::new();
    world.camera.position += offset;
    world.static_sprites.iter_mut().for_each(|sprite| sprite.position += offset);
    world.effects.play(effect, CENTER + offset + dvec2(0.0, 20.0)).unwrap();
    Game::new(get_shared_gpu(), world)
}

/// Returns the sum of absolute differences between two images, as a fraction of the RGB sum of `reference`.
fn compute_relative_difference(reference: &Image, image: &Image) -> f32 {
    let difference = reference.texels.iter().zip(&image.texels).map(|(left, right)| (left - right).abs().element_sum());
    difference.sum::<f32>() / reference.sum_texels().truncate().element_sum()
}

#[test]
fn subpixel_pan_at_two_million_pixels_matches_images_at_origin() {
    let [near, far] = [DVec2::ZERO, DISTANT_OFFSET].map(|offset| {
        // This effect has no turbulence, which depends on the world position.
        let mut game = create_game("welding", offset);
        game.resize_output(VIEW_SIZE * 4);
        game.run_frame(0.3, &[]);
        [(); 4].map(|()| {
            // The resolution of an f32 at this distance is 0.25 pixels.
            game.world.camera.position.x += 9.0 / 128.0;
            game.run_frame(0.01, &[]).read_output()
        })
    });
    assert!(compute_relative_difference(&near[0], &near[1]) > 0.01);
    assert!(near == far, "{}", compute_relative_difference(&near[0], &far[0]));
}

#[test]
fn effect_animates_as_smoothly_after_seven_days_as_at_start() {
    let mut game = create_game("fire", DVec2::ZERO);
    // Disables the random particles and the scene sprites, so that only the haze animates.
    let background = Background::Picture(create_image(VIEW_SIZE, 0x4000));
    game.sparkfield.set_post(PostSettings { background, ..Default::default() }).unwrap();
    game.sparkfield.set_stage(Stage::Particles, false);
    game.sparkfield.set_stage(Stage::Scene, false);
    let [first, later] = [1.0, WEEK_SECONDS].map(|elapsed_seconds| {
        game.run_frame(elapsed_seconds, &[]);
        let images = [(); 9].map(|()| game.run_frame(1.0 / 240.0, &[]).read_output());
        images.windows(2).map(|pair| compute_relative_difference(&pair[0], &pair[1])).collect::<Vec<_>>()
    });
    let mean_difference = first.iter().sum::<f32>() / first.len() as f32;
    assert!(
        mean_difference > 0.0 && later.iter().all(|difference| (0.5..2.0).contains(&(difference / mean_difference))),
        "differences at 1 s: {first:?}, at 7 days: {later:?}"
    );
}

#[test]
fn origin_shift_during_playback_does_not_change_image() {
    let [mut reference, mut shifted] = [DISTANT_OFFSET; 2].map(|offset| create_game("fire", offset));
    for origin in [DISTANT_OFFSET, dvec2(-70_000.0, 33.0), dvec2(1.0, 1.0e9)] {
        let [expected, actual] = [&mut reference, &mut shifted].map(|game| {
            game.world.camera.position.x += 1.25;
            game.run_frame(0.15, &[]).read_output()
        });
        let after_shift = shifted.shift_origin(origin).run_frame(0.0, &[]).read_output();
        let differences = [actual, after_shift].map(|image| compute_relative_difference(&expected, &image));
        assert!(differences.iter().all(|&difference| difference < 1e-3), "origin {origin}: {differences:?}");
    }
    assert!(reference.get_counts().live > 100);
    assert_eq!(shifted.get_counts(), reference.get_counts());
}

#[test]
fn non_positive_dt_repeats_image_and_long_dt_has_bounded_sprite_count() {
    let mut game = create_game("fire", DVec2::ZERO);
    let before = game.run_frame(0.3, &[]).run_frame(0.0, &[]).read_output();
    for dt in [0.0, -1.0, f64::NAN, f64::NEG_INFINITY] {
        assert!(game.run_frame(dt, &[]).read_output() == before, "{dt}");
    }

    let [minute_sprite_count, hour_sprite_count] = [61.0, 3600.0].map(|dt| {
        let mut effects = Effects::default();
        for effect in sparkfield_scene::builtin::list_effects() {
            effects.play(effect.name, CENTER).unwrap();
        }
        effects.advance(dt).sprites.len()
    });
    assert!(minute_sprite_count > 0);
    assert!(
        hour_sprite_count <= minute_sprite_count + minute_sprite_count / 10,
        "{minute_sprite_count} sprites for 61 s, {hour_sprite_count} for 3600 s"
    );
    assert!(game.run_frame(3600.0, &[]).get_counts().live > 100);
    assert!(game.read_output().texels.iter().all(|texel| texel.is_finite()));
}
