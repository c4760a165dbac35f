//! Sprites over time: windows, bursts, keyframes and sweeps.

use sparkfield::glam::dvec2;
use sparkfield::{Distortion, Target, Warp};
use sparkfield_scene::{Entry, Player, prewarm};

use crate::support::*;

const FRAME_RATES: [f64; 6] = [1.0, 7.0, 24.0, 60.0, 144.0, 1000.0];

#[test]
fn rate_integrates_over_active_interval_at_any_frame_rate() {
    let scene = load_scene(&format!("{EMITTER}rate = 10000\nstart = 0.105\nend = 0.3"));
    for fps in FRAME_RATES {
        assert_near(count_total_spawns(&scene, fps, 1.0), 1950.0, 0.01);
    }
}

#[test]
fn burst_spawns_once_at_any_start_time_and_frame_rate() {
    for start in [0.0, 0.25, 0.5, 1.0 / 3.0, 1.0] {
        for end in [String::new(), format!("end = {}", start + 0.3)] {
            let scene = load_scene(&format!("{EMITTER}burst = 500\nstart = {start}\n{end}"));
            for fps in FRAME_RATES {
                assert_eq!(count_total_spawns(&scene, fps, 2.0), 500.0, "at {start} s and {fps} fps");
            }
        }
    }
}

#[test]
fn repeated_burst_spawns_once_per_repetition_at_any_frame_rate() {
    let scene = load_scene(&format!("{EMITTER}burst = 10\nstart = 0.05\nrepeat = 0.1"));
    for fps in FRAME_RATES {
        assert_eq!(count_total_spawns(&scene, fps, 2.0), 200.0, "at {fps} fps");
    }
}

#[test]
fn keyframed_rate_spawns_its_integral() {
    let scene = load_scene(&format!("{EMITTER}rate = {{ keys = [[0, 0], [0.1, 9000], [0.5, 0]] }}"));
    for fps in [24.0, 60.0, 1000.0] {
        assert_near(count_total_spawns(&scene, fps, 1.0), 2250.0, 22.5);
    }
}

#[test]
fn keyframes_apply_ease_loop_and_delay() {
    for (options, expected) in [
        ("", [0.0, 25.0, 100.0, 100.0]),
        (", ease = 'in'", [0.0, 6.25, 100.0, 100.0]),
        (", ease = 'out'", [0.0, 43.75, 100.0, 100.0]),
        (", ease = 'step'", [0.0, 0.0, 100.0, 100.0]),
        (", loop = true", [0.0, 25.0, 25.0, 50.0]),
        (", loop = 'ping-pong'", [0.0, 25.0, 75.0, 50.0]),
        (", delay = 1", [0.0, 0.0, 25.0, 100.0]),
    ] {
        let scene = load_scene(&format!("{EMITTER}rotation = {{ keys = [[0, 0], [1, 100]]{options} }}"));
        for (time, expected) in [0.0, 0.25, 1.25, 2.5].into_iter().zip(expected) {
            assert_near(evaluate_sprites(&scene, time)[0].rotation, expected, 1e-4);
        }
    }
}

#[test]
fn overshooting_ease_is_clamped_to_key_range() {
    let scene = load_scene(&format!("{EMITTER}speed = {{ keys = [[0, 0, 'back'], [1, 1]] }}"));
    assert_eq!(get_control(&evaluate_sprites(&scene, 0.6)[0]).speed, 1.0);
}

#[test]
fn consecutive_sweeps_are_contiguous() {
    let frames = play_frames(&load_scene(&format!("{EMITTER}position = [2e6, 0]\nvelocity = [600, 0]")), 60.0, 0.5);
    for (index, frame) in frames.iter().enumerate() {
        let sprite = &frame.sprites[0];
        assert_near(get_control(sprite).from.unwrap().position.x, 2e6 + 10.0 * index as f64, 1e-4);
        assert_near(sprite.position.x, 2e6 + 10.0 * (index + 1) as f64, 1e-4);
    }
}

#[test]
fn position_discontinuity_is_not_swept() {
    for keys in ["[[0, [0, 0]], [0.51, [300, 0]]], ease = 'step'", "[[0, [0, 0]], [0.5, [30, 0]]], loop = true"] {
        let frames = play_frames(&load_scene(&format!("{EMITTER}position = {{ keys = {keys} }}")), 60.0, 2.0);
        let sprites: Vec<_> = frames.iter().map(|frame| &frame.sprites[0]).collect();
        let has_jump = sprites.array_windows().any(|[previous, next]| previous.position.distance(next.position) > 20.0);
        assert!(has_jump, "the position never jumps with keys = {keys}");
        for sprite in sprites {
            assert!(get_control(sprite).from.is_none_or(|from| from.position.distance(sprite.position) < 1.01));
        }
    }
}

#[test]
fn wave_is_static_unless_expand_and_fade_are_set() {
    let evaluate_wave = |keys: &str, time| {
        let scene = load_scene(&format!("[[sprite]]\ntarget = 'distortion'\nshape = 'wave'\nradius = 10\n{keys}"));
        evaluate_sprites(&scene, time).pop().map(|sprite| match sprite.target {
            Target::Distortion(Distortion { warp: Warp::Wave { radius, .. }, strength, .. }) => (radius, strength.x),
            other => panic!("{other:?}"),
        })
    };
    assert_eq!(evaluate_wave("", 50.0), Some((10.0, 4.0)));
    let moving = "start = 1\nexpand = 100\nfade = 2";
    assert_eq!([0.5, 2.0, 3.0].map(|time| evaluate_wave(moving, time)), [None, Some((110.0, 2.0)), None]);
}

#[test]
fn zero_or_invalid_dt_repeats_frame_without_spawning() {
    let mut player = Player::new(load_scene(&format!("{EMITTER}burst = 5\nend = 1\nvelocity = [60, 0]")));
    for dt in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        let frame = player.advance(dt);
        assert_eq!((frame.time, count_spawns(&frame.sprites, frame.dt)), (0.0, 0.0));
    }
    assert_eq!(count_spawns(&player.advance(0.5).sprites, 0.5), 5.0);
    assert!(player.advance(0.0).sprites[0].position.abs_diff_eq(dvec2(30.0, 0.0), 1e-4));
}

#[test]
fn frame_reports_source_entries_and_omits_hidden_ones() {
    let scene = load_scene(&format!("{EMITTER}hidden = true\n{EMITTER}end = 2"));
    assert_eq!(play_frames(&scene, 60.0, 0.1)[0].entries, [Entry::Sprite(1)]);
    assert_eq!(scene.get_duration(), Some(2.0));
}

#[test]
fn prewarm_covers_duration_with_bounded_frame_count() {
    assert_near(prewarm(2.0).sum::<f64>(), 2.0, 1e-9);
    assert_eq!([0.0, 1e9, f64::NAN].map(|time| prewarm(time).len()), [0, 120, 0]);
}
