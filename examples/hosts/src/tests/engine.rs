use sparkfield::glam::{dvec2, uvec2};

use super::*;
use crate::engine::Engine;

// Output pixel positions. The ship is 3 m right of the camera and 2 m above it, at 32 pixels per metre.
const NOZZLE_POSITION: UVec2 = uvec2(516, 206);
const HIT_POSITION: UVec2 = uvec2(616, 198);
const EXHAUST_POSITION: UVec2 = uvec2(430, 206);
const ESCORT_POSITION: UVec2 = uvec2(250, 234);

fn run_engine(headless: &Headless, throttle: f32, damage: f32) -> (Engine, RgbaImage) {
    let mut engine = Engine::new(&headless.gpu).unwrap();
    (engine.throttle, engine.damage) = (throttle, damage);
    let image = run_host(headless, &mut engine, 4, 0.25).unwrap();
    (engine, image)
}

#[test]
fn depth_test_orders_particle_layers_around_the_ship() {
    let headless = lock_headless();
    let [baseline, exhaust, sparks] =
        [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0)].map(|(throttle, damage)| run_engine(&headless, throttle, damage).1);
    let get_increase = |image, position| {
        compute_mean(&get_neighborhood(image, position, 6)) - compute_mean(&get_neighborhood(&baseline, position, 6))
    };
    assert_eq!(get_neighborhood(&exhaust, NOZZLE_POSITION, 6), get_neighborhood(&baseline, NOZZLE_POSITION, 6));
    assert!(get_increase(&exhaust, EXHAUST_POSITION).z > 100.0, "{}", get_increase(&exhaust, EXHAUST_POSITION));
    assert!(compute_mean(&get_neighborhood(&baseline, ESCORT_POSITION, 6)).x > 40.0);
    assert!(get_increase(&exhaust, ESCORT_POSITION).z > 5.0, "{}", get_increase(&exhaust, ESCORT_POSITION));
    assert!(get_increase(&sparks, HIT_POSITION).x > 15.0, "{}", get_increase(&sparks, HIT_POSITION));
}

#[test]
fn host_positions_use_meters_with_y_up_and_effect_files_use_pixels() {
    let headless = lock_headless();
    let (mut engine, _) = run_engine(&headless, 0.0, 1.0);
    run_host(&headless, &mut engine, 1, 0.01).unwrap();
    let new_particles: Vec<_> =
        read_particles(&headless, &mut engine.field).into_iter().filter(|particle| particle.age < 0.009).collect();
    assert!(new_particles.len() >= 6);
    for spark in new_particles {
        // The ship has moved from (3, 2) to (7, 2), and the emitter's offset from it is (1.5, 0.4).
        assert!(spark.position.distance(dvec2(8.5, -2.4) * 16.0) < 4.0, "{spark:?}");
        assert!((22.0..138.0).contains(&spark.velocity.length()), "{spark:?}");
    }
}
