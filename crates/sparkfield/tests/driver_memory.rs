//! Checks that frames leave nothing allocated in the C heap, which holds a software driver's memory. The heap is
//! measured per process, so this target must contain exactly one test.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

#[expect(dead_code, reason = "the `gpu` target uses the rest")]
mod common;

use sparkfield::glam::Vec2;
use sparkfield::*;
use sparkfield_scene::builtin;

use crate::common::game::*;
use crate::common::harness::{create_gpu, submit_commands};

const FRAMES_PER_WINDOW: usize = 4;
/// A leak grows the heap in every window. A pipeline's first use or a larger buffer grows it in only a few.
const MAX_WINDOW_COUNT: usize = 8;
/// Lavapipe's copy of even a small shader is larger.
const TOLERANCE_BYTES_PER_FRAME: usize = 4 << 10;

/// Returns the bytes that are allocated with `malloc`, by every thread.
fn read_c_heap_bytes() -> usize {
    #[expect(unsafe_code, reason = "only the C library can measure its heap")]
    // SAFETY: `mallinfo2` has no preconditions.
    let statistics = unsafe { libc::mallinfo2() };
    statistics.uordblks + statistics.hblkhd
}

/// Returns the heap's growth per frame in the last window, unless it was constant in any window.
fn measure_leak(mut run_frame: impl FnMut()) -> Option<usize> {
    let mut bytes_per_frame = 0;
    for _ in 0..MAX_WINDOW_COUNT {
        let initial_bytes = read_c_heap_bytes();
        (0..FRAMES_PER_WINDOW).for_each(|_| run_frame());
        bytes_per_frame = read_c_heap_bytes().saturating_sub(initial_bytes) / FRAMES_PER_WINDOW;
        if bytes_per_frame <= TOLERANCE_BYTES_PER_FRAME {
            return None;
        }
    }
    Some(bytes_per_frame)
}

/// Returns the name and the bytes per frame of each way of running `game` that leaks.
fn find_leaks(game: &mut Game, sprites: &[Sprite]) -> Vec<(&'static str, usize)> {
    const DT: f64 = 1.0 / 240.0;
    let gpu = game.gpu.clone();
    let view_settings = ViewSettings { size: VIEW_SIZE, ..Default::default() };
    let mut second_view = View::new(&gpu, view_settings, Texture::HDR).unwrap();
    let drawn = measure_leak(|| _ = game.run_frame(DT, sprites));
    let skipped = measure_leak(|| submit_commands(&gpu, |encoder| game.record_frame(encoder, DT, sprites, false)));
    let camera = game.world.camera;
    let splatted = measure_leak(|| {
        submit_commands(&gpu, |encoder| {
            game.sparkfield.simulation_mut().splat(encoder, &camera, second_view.layers_mut())
        })
    });
    let layered = measure_leak(|| {
        let frame = Frame::new(DT as f32, camera, sprites);
        submit_commands(&gpu, |encoder| game.sparkfield.prepare_layers(encoder, &frame, VIEW_SIZE))
    });
    let results = [("drawn", drawn), ("skipped", skipped), ("second view", splatted), ("layers", layered)];
    results.into_iter().filter_map(|(name, bytes)| Some((name, bytes?))).collect()
}

/// Its particles need none of the kernels' extended features.
fn create_plain_game(gpu: &Gpu) -> Game {
    let mut world = World::new();
    world.effects.set_scheme(Scheme { ramps: vec![Ramp { red: 255, ..Default::default() }] }, &[]).unwrap();
    let mut game = Game::new(gpu, world);
    game.world.static_sprites.clear();
    game.sparkfield.set_post(PostSettings::default()).unwrap();
    game
}

#[test]
fn no_scene_or_stage_leaks_driver_memory() {
    let gpu = create_gpu();
    let control = Control { red: 255, emission: Emission::Rate(500.0), ..Default::default() };
    let sparks = [Sprite::new(Shape::Disc, CENTER, Vec2::splat(20.0), control)];
    let mut leaks = Vec::new();
    let mut check_game = |name: &str, game: &mut Game, sprites: &[Sprite]| {
        leaks.extend(find_leaks(game, sprites).iter().map(|(mode, bytes)| format!("{name}, {mode}: {bytes} B/frame")));
        assert!(game.get_counts().born > 0, "{name} spawned no particle");
    };
    for merges_splats in [false, true] {
        let gpu = gpu.with_splat_merging(merges_splats);
        check_game("plain sparks", &mut create_plain_game(&gpu), &sparks);

        let mut game = Game::new(&gpu, World::new());
        game.sparkfield.set_inspecting(true);
        check_game("every stage", &mut game, &sparks);
        for effect in builtin::list_effects() {
            game.world.effects.play(effect.name, CENTER).unwrap();
        }
        check_game("every stage and effect", game.run_frame(0.05, &[]), &sparks);
    }
    assert_eq!(leaks, [""; 0]);
}
