//! Effects played from code.

use sparkfield::glam::{DVec2, dvec2};
use sparkfield::{Ramp, Scheme, Units};
use sparkfield_scene::{Effects, Loader, Memory, Transform};

use crate::support::*;

const DT: f64 = 1.0 / 60.0;

fn create_effects_with_units(units: Units) -> Effects {
    let flash = "[[sprite]]\ntarget = 'scene'\nshape = 'disc'\nend = 0.5";
    let files = Memory::default()
        .with("jet.toml", format!("{EMITTER}rate = 600"))
        .with("pop.toml", format!("{EMITTER}burst = 100\n{flash}"))
        .with("lit.toml", format!("{EMITTER}rate = 600\n{flash}"))
        .with("drip.toml", "[[emitter]]\nrate = 60\nspeed = 0\n[[emitter.sprite]]\nshape = 'disc'\nramp = 'spark'")
        .with("bad.toml", format!("[[ramp]]\nname = 'spark'\n{EMITTER}[[effect]]\nname = 'none.toml'"));
    Effects::new(Loader::new(files), units)
}

fn create_effects() -> Effects {
    create_effects_with_units(Units::PIXELS)
}

/// Advances one frame, and returns the start and end positions of the first sprite's sweep.
fn advance_sweep(effects: &mut Effects) -> (Option<DVec2>, DVec2) {
    let sprite = &effects.advance(DT).sprites[0];
    (get_control(sprite).from.map(|from| from.position.round()), sprite.position.round())
}

fn advance_and_count_spawns(effects: &mut Effects, dt: f64) -> f64 {
    let frame = effects.advance(dt);
    count_spawns(frame.sprites, frame.dt)
}

#[test]
fn move_sweeps_and_teleport_does_not() {
    let mut effects = create_effects();
    let jet = effects.play("jet.toml", [10.0, 20.0]).unwrap();
    assert_eq!(advance_sweep(&mut effects), (None, dvec2(10.0, 20.0)));
    effects.move_to(jet, [50.0, 20.0]);
    assert_eq!(advance_sweep(&mut effects), (Some(dvec2(10.0, 20.0)), dvec2(50.0, 20.0)));
    effects.teleport(jet, [400.0, 20.0]);
    assert_eq!(advance_sweep(&mut effects), (None, dvec2(400.0, 20.0)));
}

#[test]
fn attached_effect_follows_parent_and_stops_with_it() {
    let mut effects = create_effects();
    let jet = effects.play("jet.toml", [0.0, 0.0]).unwrap();
    let ship = effects.anchor(Transform::at(100.0, 100.0).rotated(90.0));
    assert!(effects.attach(jet, ship, [-10.0, 0.0]));
    assert!(!effects.attach(ship, jet, [0.0, 0.0]));
    effects.move_to(ship, Transform::at(120.0, 100.0).rotated(90.0));
    assert_eq!(advance_sweep(&mut effects), (Some(dvec2(100.0, 110.0)), dvec2(120.0, 110.0)));
    effects.stop(ship);
    (0..2).for_each(|_| _ = effects.advance(DT));
    assert_eq!(effects.get_playing_count(), 0);
}

#[test]
fn detached_effect_keeps_world_position() {
    let mut effects = create_effects();
    let (jet, ship) = (effects.play("jet.toml", [0.0, 0.0]).unwrap(), effects.anchor([100.0, 0.0]));
    effects.attach(jet, ship, [5.0, 0.0]);
    effects.detach(jet);
    effects.move_to(ship, [0.0, 0.0]);
    assert_eq!(advance_sweep(&mut effects), (None, dvec2(105.0, 0.0)));
}

#[test]
fn stop_ends_emission_and_lets_finite_sprites_finish() {
    let mut effects = create_effects();
    let lit = effects.play("lit.toml", [0.0, 0.0]).unwrap();
    effects.set_intensity(lit, 2.5);
    assert_near(advance_and_count_spawns(&mut effects, 0.1), 150.0, 1e-3);
    effects.stop(lit);
    assert_eq!((advance_and_count_spawns(&mut effects, 0.1), effects.advance(0.1).sprites.len()), (0.0, 1));
    effects.advance(0.21);
    assert!(effects.has_ended(lit));
}

#[test]
fn bursts_spawn_once_and_release_their_slots_within_one_long_frame() {
    let mut effects = create_effects();
    let old: Vec<_> = (0..5000).map(|x| effects.play("pop.toml", [x.into(), 0.0]).unwrap()).collect();
    assert_eq!(
        (effects.get_playing_count(), advance_and_count_spawns(&mut effects, 10.0), effects.get_playing_count()),
        (5000, 500_000.0, 0)
    );

    let new = effects.play("jet.toml", [0.0, 0.0]).unwrap();
    old.iter().for_each(|&id| effects.stop(id));
    effects.advance(DT);
    assert!(!effects.has_ended(new) && old.iter().all(|&id| effects.has_ended(id)));
    effects.clear();
    assert!(effects.has_ended(new) && effects.advance(DT).sprites.is_empty());
}

#[test]
fn pause_defers_burst_and_speed_scales_dt() {
    let mut effects = create_effects();
    effects.set_paused(true);
    effects.play("pop.toml", [0.0, 0.0]).unwrap();
    assert_eq!((advance_and_count_spawns(&mut effects, 5.0), effects.get_playing_count()), (0.0, 1));
    effects.set_paused(false);
    effects.set_speed(0.25);
    assert_eq!(
        (advance_and_count_spawns(&mut effects, 1.0), effects.advance(0.5).dt, effects.get_playing_count()),
        (100.0, 0.125, 1)
    );
}

#[test]
fn fragments_of_moving_effect_keep_spawn_position() {
    let mut effects = create_effects();
    let drip = effects.play("drip.toml", [0.0, 0.0]).unwrap();
    for frame in 1..=30 {
        effects.move_to(drip, [10.0 * f64::from(frame), 0.0]);
        effects.advance(DT);
    }
    effects.shift_origin(dvec2(5.0, 0.0));
    let positions: Vec<f64> = effects.advance(0.0).sprites.iter().map(|sprite| sprite.position.x.round()).collect();
    assert_eq!(positions, (0..30).map(|index| 10.0 * f64::from(index)).collect::<Vec<_>>());
}

#[test]
fn unit_conversion_and_origin_shift_do_not_sweep() {
    let mut effects = create_effects_with_units(Units { pixels_per_unit: 16.0, y_up: true });
    effects.play("jet.toml", [1000.0, 2.0]).unwrap();
    assert_eq!(advance_sweep(&mut effects), (None, dvec2(16_000.0, -32.0)));
    effects.shift_origin(dvec2(999.0, 1.0));
    assert_eq!(advance_sweep(&mut effects), (None, dvec2(16.0, -16.0)));
}

#[test]
fn scheme_is_returned_only_after_a_change() {
    let mut effects = create_effects();
    effects.play("jet.toml", [0.0, 0.0]).unwrap();
    assert_eq!(effects.advance(DT).scheme.unwrap().ramps.len(), 2);
    effects.play("jet.toml", [0.0, 0.0]).unwrap();
    assert!(effects.advance(DT).scheme.is_none());

    effects.set_scheme(Scheme { ramps: vec![Ramp { red: 1, ..Ramp::default() }] }, &[2]).unwrap();
    let frame = effects.advance(DT);
    assert_eq!((get_control(&frame.sprites[0]).red, frame.scheme.unwrap().ramps[1].red), (3, 3));
}

#[test]
fn failed_load_allocates_no_ramp_id() {
    let mut effects = create_effects();
    assert!(effects.play("explosoin", [0.0, 0.0]).unwrap_err().to_string().contains("did you mean `explosion`?"));
    assert_problem(&effects.load("bad.toml").unwrap_err().problems, 7, "no such file");
    effects.load("jet.toml").unwrap();
    assert_eq!((effects.get_playing_count(), effects.get_scheme().ramps.len()), (0, 2));
}
