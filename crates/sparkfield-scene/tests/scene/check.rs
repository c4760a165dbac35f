//! Warnings for scenes that load but show nothing or exceed their capacity.

use proptest::{prelude::*, test_runner::Config};
use sparkfield_scene::{Memory, Problem};

use crate::support::*;

fn check_scene(text: &str) -> Vec<Problem> {
    let files = Memory::default()
        .with("transparent.png", encode_png(1, &[[255, 255, 0, 0]]))
        .with("wind.png", encode_png(1, &[[0, 255, 0, 255]]))
        .with("idle.png", encode_png(1, &[[0, 128, 0, 255]]))
        .with("half.png", encode_png(2, &[RED, TRANSPARENT]))
        .with("empty.toml", "format = 1")
        .with("late.toml", format!("{EMITTER}rate = 100\nstart = 1"))
        .with("area.toml", "[[sprite]]\nshape = 'rect'\nramp = 'spark'\nsize = 10")
        .with("pulse.toml", format!("{EMITTER}burst = 1\nrepeat = 0.01"))
        .with("pulses.toml", "[[effect]]\nname = 'pulse.toml'\nrepeat = 0.05");
    load_with_files(files, text).unwrap().find_problems()
}

#[test]
fn entry_without_visible_result_is_reported() {
    for (text, line, expected_text) in [
        ("[[sprite]]\nimage = 'transparent.png'", 2, "alpha is 0 everywhere"),
        ("[[sprite]]\nimage = 'wind.png'\nrate = 100", 2, "R is 0 everywhere"),
        ("[[sprite]]\nimage = 'idle.png'", 2, "R is 0 everywhere"),
        ("[[sprite]]\nmask = 'transparent.png'\nramp = 'spark'", 2, "all transparent"),
        ("[[sprite]]\nshape = 'disc'", 2, "neither emits nor steers"),
        ("[[sprite]]\nshape = 'disc'\nspeed = 1\nrate = 100", 1, "no ramp"),
        (&format!("{EMITTER}start = 2\nend = 1"), 5, "`end` is not greater than `start`"),
        (&format!("{EMITTER}size = [0, 4]"), 4, "`size` has zero area"),
        ("[[ramp]]\ncolors = ['#ff000000']", 2, "alpha is the last component"),
        ("[[ramp]]\ncolors = 'black'", 2, "only black"),
        ("[[effect]]\nname = 'empty.toml'", 2, "this effect has no sprites"),
        ("[[emitter]]\nburst = 1", 1, "have no sprites or effects"),
    ] {
        assert_problem(&check_scene(text), line, expected_text);
    }
}

const DISC: &str = "[[sprite]]\ntarget = 'scene'\nshape = 'disc'\n";

#[test]
fn key_that_is_zero_while_its_entry_plays_is_reported() {
    let wave = "[[sprite]]\ntarget = 'distortion'\nshape = 'wave'\n";
    let additive_disc = format!("{DISC}additive = true\n");
    for (entry, key, [visible, invisible]) in [
        (DISC, "opacity", ["1", "0"]),
        (DISC, "size", ["[4, 4]", "[4, 0]"]),
        (DISC, "scale", ["1", "0"]),
        (DISC, "tint", ["'red'", "'#ff000000'"]),
        (&additive_disc, "tint", ["'red'", "'black'"]),
        (&additive_disc, "intensity", ["1", "0"]),
        (wave, "strength", ["[4, 0]", "0"]),
        (wave, "width", ["4", "0"]),
        (EMITTER, "rate", ["9", "0"]),
        (EMITTER, "lifetime", ["1", "0"]),
        (&format!("{EMITTER}burst = 9\n"), "opacity", ["1", "0"]),
        ("[[sprite]]\nshape = 'disc'\nspeed = 1\n", "force", ["1", "0"]),
        ("[[sprite]]\nimage = 'wind.png'\n", "force", ["1", "0"]),
        ("[[effect]]\nname = 'area.toml'\n", "intensity", ["1", "0"]),
        ("[[effect]]\nname = 'area.toml'\n", "scale", ["1", "0"]),
    ] {
        let check_with_delay = |delay: f64| {
            let keys = format!("[[0, {visible}], [0.25, {invisible}]]");
            check_scene(&format!("{entry}{key} = {{ keys = {keys}, delay = {delay} }}\nstart = 2\nend = 3"))
        };
        assert_problem(
            &check_with_delay(0.0),
            entry.lines().count() + 1,
            &format!("`{key}`").replace("`rate`", "count"),
        );
        assert_eq!(check_with_delay(2.0), [], "{entry}{key}");
    }
}

proptest! {
    #![proptest_config(Config { cases: 256, ..create_proptest_config() })]

    #[test]
    fn opacity_warning_agrees_with_playback(
        values in prop::collection::vec(prop::bool::weighted(0.3), 1..6),
        ease in prop::sample::select(&["linear", "step", "in-out"][..]),
        loop_mode in prop::sample::select(&["once", "repeat", "ping-pong"][..]),
        [delay, start, duration] in [-4..8_i32, 0..40, 1..12],
    ) {
        let keys: Vec<_> = values.iter().zip(0..).map(|(&is_opaque, time)| [time, i32::from(is_opaque)]).collect();
        let [delay, start, end] = [delay, start, start + duration].map(|halves| f64::from(halves) / 2.0);
        let scene = load_scene(&format!(
            "{DISC}start = {start}\nend = {end}\nopacity = {{ keys = {keys:?}, ease = '{ease}', loop = '{loop_mode}', delay = {delay} }}"
        ));
        let is_drawn = (0..duration).any(|index| !evaluate_sprites(&scene, start + f64::from(index) / 2.0 + 0.25).is_empty());
        prop_assert_eq!(scene.find_problems().is_empty(), is_drawn);
    }
}

#[test]
fn entry_that_never_starts_is_reported() {
    let fragment_sprite =
        "[[emitter]]\nburst = 1\nlifetime = 2\n[[emitter.sprite]]\ntarget = 'scene'\nshape = 'disc'\n";
    for (text, line, expected_text) in [
        (format!("{DISC}start = -2\nend = -1"), 4, "ends before time 0"),
        (format!("{fragment_sprite}start = 2"), 7, "the emitter's `lifetime`"),
        (format!("{fragment_sprite}opacity = {{ keys = [[2, 0], [3, 1]] }}"), 7, "`opacity` is 0"),
        (fragment_sprite.replace("burst = 1", "rate = 1\nend = 0.4"), 2, "spawns no fragments"),
        ("[[effect]]\nname = 'late.toml'\nend = 0.5".into(), 3, "stopped before"),
    ] {
        assert_problem(&check_scene(&text), line, expected_text);
    }
}

#[test]
fn physics_key_without_effect_is_reported() {
    let check_physics = |key: &str| check_scene(&format!("[particles]\nlut = 'half.png'\n[particles.physics]\n{key}"));
    for key in ["name = 'ember'", "red = 9", "colors = 'red'"] {
        assert_problem(&check_physics(key), 4, "has no effect in `physics`");
    }
    assert_problem(&check_physics("lifetime = 0"), 4, "die at spawn");
    assert_eq!(check_physics("hard = true"), []);
}

#[test]
fn steering_solid_and_hidden_sprites_have_no_warning() {
    for keys in ["image = 'wind.png'", "shape = 'disc'\nspeed = -1", "shape = 'rect'\ncollision = 'solid'"] {
        assert_eq!(check_scene(&format!("[[sprite]]\n{keys}")), []);
    }
    assert_eq!(check_scene("[[sprite]]\nshape = 'disc'\nhidden = true"), []);
}

#[test]
fn peak_particle_count_is_estimated_within_two_percent() {
    let ramps =
        "[[ramp]]\nname = 'spark'\nlifetime = 2\n[[ramp]]\nname = 'shell'\nred = 9\nchild = { ramp = 255, count = 9 }";
    for (keys, peak_count) in [
        ("shape = 'disc'\nramp = 'spark'\nrate = 1000", 2000.0),
        ("shape = 'disc'\nramp = 'spark'\nrate = 1000\nstart = 30\nend = 30.5", 500.0),
        ("shape = 'disc'\nramp = 'spark'\nburst = 1000\nrepeat = 0.9", 3000.0),
        ("shape = 'rect'\nramp = 'spark'\nsize = 10", 800.0),
        ("shape = 'disc'\nramp = 'shell'\nrate = 100", 1900.0),
        ("image = 'half.png'\nsize = 10", 400.0),
        ("shape = 'disc'\nramp = 'spark'\nburst = 1000\nrepeat = 2", 1000.0),
        ("shape = 'disc'\nramp = 'spark'\nrate = 1000\nrepeat = 0.3", 2000.0),
        ("shape = 'disc'\nramp = 'spark'\nrate = 1000\nstart = -9\nend = -1", 1000.0),
        ("shape = 'disc'\nramp = 'spark'\nrate = { keys = [[0, 0], [10, 1000], [10, 0]] }", 1800.0),
        ("shape = 'disc'\nramp = 'spark'\nrate = { keys = [[0, 0], [1, 1000]], loop = true }", 1000.0),
    ] {
        let check_with_capacity = |fraction: f64| {
            check_scene(&format!("[[sprite]]\n{keys}\n{ramps}\n[particles]\ncapacity = {:.0}", peak_count * fraction))
        };
        assert_eq!(check_with_capacity(1.02), [], "{keys}");
        assert_problem(&check_with_capacity(0.98), 1, "would be alive at once");
    }
}

#[track_caller]
fn assert_peak_count(entries: &str, peak_count: f64, line: usize) {
    let check_with_capacity =
        |fraction: f64| check_scene(&format!("{entries}\n[particles]\ncapacity = {:.0}", peak_count * fraction));
    assert_eq!(check_with_capacity(1.02), []);
    assert_problem(&check_with_capacity(0.98), line, "would be alive at once");
}

#[test]
fn peak_count_includes_effects_and_fragments() {
    let fragment_sprite = EMITTER.replace("sprite", "emitter.sprite");
    for (entries, peak_count) in [
        ("[[effect]]\nname = 'area.toml'\nscale = 2\nintensity = 0.5\ntime_scale = 3".into(), 800.0),
        ("[[effect]]\nname = 'late.toml'\nend = 1.5\nintensity = { keys = [[1, 0], [1.5, 40]] }".into(), 1000.0),
        (format!("[[emitter]]\nburst = 10\nlifetime = 0.5\n{fragment_sprite}rate = 100"), 500.0),
        (format!("[[emitter]]\nrate = 500\nlifetime = 3\n{fragment_sprite}rate = 10"), 15_000.0),
    ] {
        assert_peak_count(&entries, peak_count, 1);
    }
}

#[test]
fn peak_count_is_independent_of_time_span() {
    let late_burst = format!("{EMITTER}burst = 50000\nstart = 86400\n");
    let repeated_bursts = format!("{EMITTER}burst = 2\nrepeat = 0.1\n").repeat(5000);
    assert_peak_count(&format!("{late_burst}{repeated_bursts}"), 150_000.0, 1);
    // Three nested levels of repetition, with 100 spawns per second.
    assert_peak_count(
        &format!("{late_burst}[[effect]]\nname = 'pulses.toml'\nrepeat = 0.5\nintensity = 200"),
        70_000.0,
        1,
    );
}
