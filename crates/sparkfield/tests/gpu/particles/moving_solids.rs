use super::fixture::*;

const FRAME_RATES: [f32; 3] = [20.0, 60.0, 150.0];

/// Returns 50 particles at rest in a square of `side` at `position`.
fn create_cloud(ramp: Ramp, position: DVec2, side: f32) -> Fixture {
    let mut fixture = Fixture::new([ramp]);
    fixture.step_frame(1e-6, &[create_rect(position, Vec2::splat(side), create_emission(255, Emission::Burst(50.0)))]);
    fixture
}

#[test]
fn paddle_pushes_particles_at_its_speed_and_bounce() {
    let mask = SpriteSource::Mask(create_image(1, &[[255; 4]]));
    for (fps, speed, bounce, source) in [
        (20.0, 180.0, 0.0, Shape::Rect.into()),
        (150.0, 180.0, 0.0, mask.clone()),
        (20.0, 3000.0, 0.0, mask),
        (60.0, 300.0, 0.5, Shape::Rect.into()),
    ] {
        let get_x = |time: f32| f64::from(30.0 + speed * time);
        let create_paddle =
            |time| Sprite::new(source.clone(), dvec2(get_x(time), 60.0), vec2(2.0, 50.0), create_solid(bounce, 0.0));
        let particles = create_cloud(create_ramp(255), dvec2(50.0, 60.0), 20.0)
            .run_moving(0.3, fps, &[], create_paddle)
            .read_particles();
        assert_eq!(particles.len(), 50);
        for particle in particles {
            assert_vector_near(particle.velocity, vec2(speed * (1.0 + bounce), 0.0), 0.5);
            assert!(particle.position.x > get_x(0.3) + 0.9, "{fps} {speed} {particle:?}");
        }
    }
}

#[test]
fn turning_blade_flings_particles_as_on_rotating_rod() {
    for (fps, turns_per_second) in [(20.0, 0.5), (150.0, 0.5), (30.0, 5.0)] {
        let (seconds, spin) = (0.1 / turns_per_second * 2.0 / 3.0 * 2.5, std::f32::consts::TAU * turns_per_second);
        let seconds = (seconds * fps).round() / fps;
        let create_blade = |time: f32| Sprite {
            rotation: (spin * time).to_degrees(),
            ..create_rect(CENTER, vec2(200.0, 2.0), create_solid(0.0, 0.0))
        };
        let mut fixture = create_cloud(create_ramp(255), CENTER + dvec2(30.0, -1.1), 0.01);
        let offset =
            (fixture.run_moving(seconds, fps, &[], create_blade).read_particles()[0].position - CENTER).as_vec2();
        let axis = heading((spin * seconds).to_degrees());
        // Without friction, the distance along the blade is r cosh(spin t).
        assert_near(offset.dot(axis), 30.0 * (spin * seconds).cosh(), 2.5);
        assert_near(offset.perp_dot(axis), 1.3, 0.4);
    }
}

#[test]
fn rough_platform_carries_particles_sideways_and_up() {
    for fps in FRAME_RATES {
        let create_platform = |time: f32| {
            create_rect(
                dvec2(60.0, 100.0) + dvec2(30.0, -40.0) * f64::from(time),
                vec2(60.0, 4.0),
                create_solid(0.0, 1.0),
            )
        };
        let mut fixture = create_cloud(Ramp { gravity: vec2(0.0, 600.0), ..create_ramp(255) }, dvec2(60.0, 97.5), 0.01);
        let particle = fixture.run_moving(0.6, fps, &[], create_platform).read_particles()[0];
        assert_vector_near(particle.position, dvec2(78.0, 74.0), 1.2);
        assert_near(particle.velocity.x, 30.0, 0.5);
    }
}

#[test]
fn growing_disc_pushes_particles_outward() {
    for fps in FRAME_RATES {
        let create_disc =
            |time: f32| Sprite::new(Shape::Disc, CENTER, Vec2::splat(4.0 + 200.0 * time), create_solid(0.0, 0.0));
        let mut fixture = create_cloud(create_ramp(255), CENTER + 10.0, 8.0);
        for particle in fixture.run_moving(0.4, fps, &[], create_disc).read_particles() {
            assert_near(particle.position.distance(CENTER), 42.0, 0.3);
            assert_near(particle.velocity.length(), 100.0, 1.0);
        }
    }
}

#[test]
fn paddle_sweeps_debris_along_static_floor() {
    let floor = create_rect(dvec2(80.0, 100.0), vec2(200.0, 4.0), create_solid(0.0, 0.5));
    for fps in FRAME_RATES {
        let create_paddle = |time: f32| {
            create_rect(dvec2(20.0 + 200.0 * f64::from(time), 90.0), vec2(4.0, 30.0), create_solid(0.0, 0.0))
        };
        let mut fixture = create_cloud(Ramp { gravity: vec2(0.0, 600.0), ..create_ramp(255) }, dvec2(50.0, 96.0), 2.0);
        for particle in fixture.run_moving(0.4, fps, std::slice::from_ref(&floor), create_paddle).read_particles() {
            assert_vector_near(particle.position, dvec2(102.0, 98.0), 0.5);
        }
    }
}

#[test]
fn moving_kill_zone_kills_what_it_passes_within_one_frame() {
    let control = Control { collision: Collision::Kill, ..Default::default() };
    let create_zone = |time: f32| create_rect(dvec2(2000.0 * f64::from(time), 60.0), vec2(2.0, 100.0), control);
    assert_eq!(
        create_cloud(create_ramp(255), CENTER, 20.0).run_moving(0.1, 10.0, &[], create_zone).read_particles().len(),
        0
    );
}

#[test]
fn roller_does_not_press_debris_through_floor() {
    let floor = create_rect(dvec2(80.0, 103.0), vec2(4000.0, 6.0), create_solid(0.0, 0.5));
    let create_roller = |time: f32| {
        Sprite::new(Shape::Disc, dvec2(20.0 + 150.0 * f64::from(time), 86.0), Vec2::splat(30.0), create_solid(0.0, 0.0))
    };
    for fps in [20.0, 60.0] {
        let mut fixture = create_cloud(Ramp { gravity: vec2(0.0, 400.0), ..create_ramp(255) }, dvec2(50.0, 98.0), 2.0);
        let particles = fixture.run_moving(0.6, fps, std::slice::from_ref(&floor), create_roller).read_particles();
        assert_eq!(count_matching(&particles, |particle| particle.position.y < 100.5), 50);
    }
}

#[test]
fn shaken_ring_keeps_its_particles() {
    let get_center = |time: f32| CENTER + dvec2(30.0 * f64::from((15.0 * time).sin()), 0.0);
    let create_ring =
        |time| Sprite::new(Shape::Ring { hole: 0.9 }, get_center(time), Vec2::splat(60.0), create_solid(0.5, 0.0));
    let mut fixture = create_cloud(Ramp { gravity: vec2(0.0, 300.0), ..create_ramp(255) }, CENTER, 20.0);
    let particles = fixture.run_moving(2.0, 30.0, &[], create_ring).read_particles();
    assert_eq!(count_matching(&particles, |particle| particle.position.distance(get_center(2.0)) < 27.5), 50);
}
