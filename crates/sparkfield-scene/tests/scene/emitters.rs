//! CPU emitters and their fragments.

use sparkfield::glam::dvec2;

use crate::support::*;

fn load_emitter(keys: &str, sprite_keys: &str) -> sparkfield_scene::Scene {
    load_scene(&format!("[[emitter]]\n{keys}\n[[emitter.sprite]]\nshape = 'disc'\nramp = 'spark'\n{sprite_keys}"))
}

#[test]
fn each_fragment_emits_its_rate_for_its_lifetime() {
    let scene = load_emitter("burst = 40\nlifetime = 0.5\nspin = 90", "rate = 1000");
    assert_eq!((evaluate_sprites(&scene, 0.25).len(), evaluate_sprites(&scene, 0.51).len()), (40, 0));
    for fps in [1.0, 24.0, 240.0] {
        assert_near(count_total_spawns(&scene, fps, 1.0), 20_000.0, 0.1);
    }
}

#[test]
fn fragment_rate_is_independent_of_frame_rate() {
    let scene = load_emitter("rate = 50\nend = 1\nlifetime = 0.01\njitter = { lifetime = 0.5 }", "burst = 3");
    for fps in [1.0, 24.0, 60.0, 1000.0] {
        assert_eq!(count_total_spawns(&scene, fps, 2.0), 150.0, "at {fps} fps");
    }
}

#[test]
fn fragment_position_matches_closed_form_with_drag_and_gravity() {
    let scene = load_emitter("burst = 1\nlifetime = 2\nspread = 0\ndirection = 90\ndrag = 2\ngravity = [40, 0]", "");
    let velocity_factor = (1.0 - (-2.0_f64).exp()) / 2.0;
    assert!(
        evaluate_sprites(&scene, 1.0)[0]
            .position
            .abs_diff_eq(dvec2(20.0 * (1.0 - velocity_factor), -100.0 * velocity_factor), 1e-3)
    );
}

#[test]
fn aligned_fragment_rotation_matches_velocity() {
    let scene = load_emitter("burst = 1\nlifetime = 2\nspread = 0\ngravity = [0, 100]\nalign = true", "");
    assert_near(evaluate_sprites(&scene, 1.0)[0].rotation, -45.0, 1e-3);
}

#[test]
fn fragments_use_world_space_unless_attached() {
    let keys = "burst = 1\nspeed = 0\nposition = { keys = [[0, [0, 0]], [1, [100, 0]]] }";
    assert_near(evaluate_sprites(&load_emitter(keys, ""), 0.5)[0].position.x, 0.0, 1e-3);
    assert_near(
        evaluate_sprites(&load_emitter(&format!("{keys}\nattached = true"), ""), 0.5)[0].position.x,
        50.0,
        1e-3,
    );
}

#[test]
fn seed_determines_fragment_trajectories() {
    let evaluate_fragments =
        |seed: u32| evaluate_sprites(&load_emitter("burst = 5", &format!("[particles]\nseed = {seed}")), 0.5);
    assert_eq!(evaluate_fragments(1), evaluate_fragments(1));
    assert_ne!(evaluate_fragments(1), evaluate_fragments(2));
}
