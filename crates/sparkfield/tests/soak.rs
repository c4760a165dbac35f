//! Plays random effects and checks that memory usage is constant. Resident memory is measured per process, so this
//! target must contain exactly one test.
//!
//! `SPARKFIELD_SOAK_FRAMES` sets the frame count. Every frame spawns and steps particles, but only every
//! `SPARKFIELD_SOAK_DRAW_EVERY`th frame is rendered and submitted. That interval defaults to 50 if the frame count is
//! set, so that a debug build can run a million frames, and to 4 otherwise.

#[expect(dead_code, reason = "the `gpu` target uses the rest")]
mod common;

use std::collections::VecDeque;
use std::time::Instant;

use sparkfield::glam::dvec2;
use sparkfield::{Sprite, SpriteSource};
use sparkfield_scene::{EffectId, Transform, builtin};

use crate::common::game::*;
use crate::common::harness::{create_gpu, submit_commands};
use crate::common::memory::MemoryUsage;

const CHECKPOINT_COUNT: u32 = 10;
const MAX_PLAYING_EFFECTS: usize = 6;
const MAX_SUBMISSIONS_IN_FLIGHT: usize = 2;
/// Staging buffers and vectors keep their peak size, which a random sequence may reach after the first checkpoint.
const PEAK_TOLERANCE_BYTES: u32 = 256 << 10;
/// Covers the pools of the driver and of the C allocator.
const RESIDENT_TOLERANCE_BYTES: u64 = 32 << 20;

fn parse_environment_variable(name: &str) -> Option<u32> {
    let text = std::env::var(name).ok()?;
    let number = text.replace(['_', ','], "").parse().ok().filter(|&number| number > 0);
    Some(number.unwrap_or_else(|| panic!("{name} must be a positive integer, got {text:?}")))
}

/// Returns the resident set size of the process, which includes the driver. Returns `None` except on Linux.
fn read_resident_bytes() -> Option<u64> {
    cfg!(target_os = "linux").then(|| {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
        kibibytes.expect("/proc/self/status has no VmRSS line").parse::<u64>().unwrap() << 10
    })
}

struct RandomWorkload {
    random: fastrand::Rng,
    effect_names: Vec<&'static str>,
    playing_effects: Vec<EffectId>,
    started_count: u32,
}

impl RandomWorkload {
    /// Moves the camera, randomly starts, moves or stops an effect, and returns the frame's `dt`.
    fn update_game(&mut self, game: &mut Game) -> f64 {
        let (random, World { effects, camera, static_sprites, .. }) = (&mut self.random, &mut game.world);
        let displacement = dvec2(random.f64(), random.f64() - 0.5);
        camera.position += displacement;
        static_sprites.iter_mut().for_each(|sprite| sprite.position += displacement);
        let position = camera.position + (dvec2(random.f64(), random.f64()) - 0.5) * VIEW_SIZE.as_dvec2();
        let transform = Transform::from(position).rotated(random.f32() * 360.0);
        let selected_effect = random.choice(&self.playing_effects).copied();
        match (random.u32(..100), selected_effect) {
            (0..20, _) if self.playing_effects.len() < MAX_PLAYING_EFFECTS => {
                self.playing_effects.push(effects.play(random.choice(&self.effect_names).unwrap(), transform).unwrap());
                self.started_count += 1;
            }
            (20..40, Some(effect)) => effects.stop(effect),
            (40..50, Some(effect)) => effects.move_to(effect, transform),
            _ => {}
        }
        self.playing_effects.retain(|&effect| !effects.has_ended(effect));
        if random.u32(..100) == 0 {
            game.shift_origin(game.world.camera.position.round());
        }
        if random.u32(..50) == 0 { 0.0 } else { random.f64() / 15.0 }
    }
}

/// Records `frame_count` frames and renders the last. `update_game` returns each frame's `dt`.
fn record_batch(
    game: &mut Game,
    frame_count: u32,
    mut update_game: impl FnMut(&mut Game) -> f64,
) -> wgpu::CommandBuffer {
    let mut encoder = game.gpu.device().create_command_encoder(&Default::default());
    for remaining_count in (0..frame_count).rev() {
        let dt = update_game(game);
        game.record_frame(&mut encoder, dt, &[], remaining_count == 0);
    }
    encoder.finish()
}

/// Makes every allocation that is retained at its peak size.
fn warm_up(game: &mut Game, effect_names: &[&str], draw_interval: u32) {
    // Playing every effect allocates every particle layer and render path.
    for name in effect_names {
        game.world.effects.play(name, CENTER).unwrap();
    }
    // One more batch than is ever in flight, to fill wgpu's command encoder and staging pools.
    let batches: [_; MAX_SUBMISSIONS_IN_FLIGHT + 2] =
        std::array::from_fn(|_| record_batch(game, draw_interval, |_| 0.4 / f64::from(draw_interval)));
    game.gpu.queue().submit(batches);
    submit_commands(&game.gpu, |_| ());
    game.world.effects.clear();
    // More sprites on every target than the effects ever draw, to grow the transient atlases and instance buffers.
    let image = create_image(VIEW_SIZE, 0x8000);
    let emitter = Sprite { source: SpriteSource::Mask(image.clone()), ..create_persistent_burst(1.0) };
    let templates = create_sprite_per_target(&image).into_iter().chain([emitter]);
    let sprites: Vec<_> =
        templates.map(|sprite| Sprite { size: 2.0 * VIEW_SIZE.as_vec2(), ..sprite }).cycle().take(120).collect();
    game.run_frame(0.01, &sprites);
}

#[test]
fn random_effects_keep_memory_constant_and_counts_consistent() {
    let requested_frame_count = parse_environment_variable("SPARKFIELD_SOAK_FRAMES");
    let total_frame_count = requested_frame_count.unwrap_or(200);
    let draw_interval =
        parse_environment_variable("SPARKFIELD_SOAK_DRAW_EVERY").unwrap_or(requested_frame_count.map_or(4, |_| 50));
    let effect_names: Vec<_> = builtin::list_effects().map(|effect| effect.name).collect();
    let gpu = create_gpu();
    let mut game = Game::new(&gpu, World::new());
    warm_up(&mut game, &effect_names, draw_interval);

    let random = fastrand::Rng::with_seed(7);
    let mut workload = RandomWorkload { random, effect_names, playing_effects: Vec::new(), started_count: 0 };
    let (start_time, mut in_flight, mut first_checkpoint, mut frame_count) = (Instant::now(), VecDeque::new(), None, 0);
    for checkpoint in 1..=CHECKPOINT_COUNT {
        while u64::from(frame_count) * u64::from(CHECKPOINT_COUNT)
            < u64::from(total_frame_count) * u64::from(checkpoint)
        {
            let batch = record_batch(&mut game, draw_interval, |game| workload.update_game(game));
            in_flight.push_back(gpu.queue().submit([batch]));
            frame_count += draw_interval;
            if in_flight.len() > MAX_SUBMISSIONS_IN_FLIGHT {
                let oldest = wgpu::PollType::Wait { submission_index: in_flight.pop_front(), timeout: None };
                gpu.device().poll(oldest).unwrap();
            }
            let counts = game.get_counts();
            assert!(counts.live <= game.sparkfield.simulation().settings().capacity && counts.skipped_sprites == 0);
        }

        submit_commands(&gpu, |_| ());
        let counts = game.run_frame(0.01, &[]).get_counts();
        assert_eq!(game.read_particles().len(), counts.live as usize);
        assert!(game.read_output().texels.iter().all(|texel| texel.is_finite()));
        let (usage, resident_bytes) = (MemoryUsage::from_game(&game), read_resident_bytes());
        println!(
            "{frame_count} frames, {} effects, {:.0?}: {counts:?}, {usage:?}, resident bytes {resident_bytes:?}",
            workload.started_count,
            start_time.elapsed()
        );
        let (baseline, baseline_resident_bytes) = *first_checkpoint.get_or_insert((usage, resident_bytes));
        assert!(
            usage.heap_bytes <= baseline.heap_bytes + i64::from(PEAK_TOLERANCE_BYTES)
                && usage.gpu_bytes <= baseline.gpu_bytes + u64::from(PEAK_TOLERANCE_BYTES),
            "memory usage grew from {baseline:?} to {usage:?}"
        );
        match baseline_resident_bytes.zip(resident_bytes) {
            Some((baseline, current)) => assert!(
                current <= baseline + RESIDENT_TOLERANCE_BYTES,
                "resident memory grew from {baseline} to {current} bytes"
            ),
            None => println!("resident memory is not checked: it is measured only on Linux"),
        }
    }

    let counts = game.get_counts();
    assert!(workload.started_count > total_frame_count / 40 && counts.died > u64::from(total_frame_count));
    game.world.effects.clear();
    assert_eq!(game.run_frame(64.0, &[]).run_frame(64.0, &[]).get_counts().live, 0);
}
