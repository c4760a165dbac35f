use super::fixture::*;

/// Spawns one particle from `emitter` at time 0, and returns its state after `seconds` under `steering`.
fn simulate_particle(fixture: &mut Fixture, emitter: Sprite, seconds: f32, fps: f32, steering: &[Sprite]) -> Particle {
    let first_frame_sprites: Vec<_> = steering.iter().cloned().chain([emitter]).collect();
    fixture
        .step_frame(1.0 / fps, &first_frame_sprites)
        .run_for(seconds - 1.0 / fps, fps, steering)
        .read_single_particle()
}

#[test]
fn drag_gravity_push_and_wind_match_closed_form_from_24_to_1000_fps() {
    let (drag, gravity, wind) = (1.5_f64, vec2(10.0, 80.0), vec2(-25.0, 0.0));
    let acceleration = (gravity + wind + 0.1 * 600.0 * heading(120.0)).as_dvec2();
    let (initial_velocity, terminal_velocity) = (100.0 * heading(20.0).as_dvec2(), acceleration / drag);
    for fps in [24.0, 60.0, 240.0, 1000.0] {
        let mut fixture = Fixture::new([Ramp { drag: drag as f32, gravity, ..create_ramp(255) }]);
        fixture.wind = wind;
        let particle = simulate_particle(
            &mut fixture,
            create_point_burst(255, 1.0, CENTER, 0.5, 20.0),
            1.0,
            fps,
            &[create_global_sprite(create_steering(0.1, 120.0))],
        );
        assert_vector_near(
            particle.position,
            CENTER + terminal_velocity + (initial_velocity - terminal_velocity) * (1.0 - (-drag).exp()) / drag,
            0.3,
        );
        assert_vector_near(
            particle.velocity,
            terminal_velocity + (initial_velocity - terminal_velocity) * (-drag).exp(),
            0.6,
        );
    }
}

#[test]
fn particles_spawned_within_one_frame_advance_by_their_own_age() {
    let emitter = create_rect(
        CENTER,
        Vec2::splat(0.001),
        Control { speed: 1.0, ..create_emission(255, Emission::Rate(10_000.0)) },
    );
    let particles = Fixture::new([create_ramp(255)]).step_frame(0.1, &[emitter]).read_particles();
    assert_eq!(particles.len(), 1000);
    for particle in particles {
        assert_vector_near(particle.position, CENTER + DVec2::X * 200.0 * f64::from(particle.age), 0.15);
    }
}

#[test]
fn long_frame_preserves_trajectory() {
    let mut fixture = Fixture::new([Ramp { gravity: vec2(0.0, 100.0), ..create_ramp(255) }]);
    fixture.step_frame(3.0, &[create_point_burst(255, 1.0, CENTER, 1.0, 0.0)]).step_frame(7.0, &[]);
    assert_vector_near(fixture.read_single_particle().position, CENTER + dvec2(2000.0, 5000.0), 0.5);
}

#[test]
fn lifetime_of_60_seconds_and_speed_of_8000_are_supported() {
    let mut fixture = Fixture::new([Ramp { speed: 8000.0, lifetime: 60.0, ..create_ramp(255) }]);
    fixture.step_frame(
        1.0,
        &[create_point_burst(255, 1.0, CENTER, 1.0, 0.0), create_point_burst(255, 1.0, CENTER, 0.0, 0.0)],
    );
    assert_vector_near(fixture.read_particles()[0].position, CENTER + dvec2(8000.0, 0.0), 0.1);
    assert_near(fixture.run_for(58.5, 2.0, &[]).read_single_particle().age, 59.5, 0.002);
    assert_eq!(fixture.step_frame(0.6, &[]).get_counts().live, 0);
}

#[test]
fn slow_particle_keeps_precision_at_two_million_pixels_after_seven_days() {
    let mut fixture = Fixture::new([Ramp { speed: 2.0, ..create_ramp(255) }]);
    let distant_position = dvec2(2.0e6 + 0.3, -2.0e6);
    fixture.camera.position = distant_position;
    // Frames with an empty pool dispatch nothing, so simulating seven days is fast.
    fixture.step_frame(1.0, &[]).run_for(7.0 * 86_400.0, 1.0 / 60.0, &[]);
    let particle =
        simulate_particle(&mut fixture, create_point_burst(255, 1.0, distant_position, 1.0, 0.0), 1.0, 240.0, &[]);
    assert_vector_near(particle.position, distant_position + dvec2(2.0, 0.0), 0.1);
}

#[test]
fn camera_motion_does_not_move_particles_and_retires_distant_ones() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(0.1, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)]);
    fixture.camera = Camera { position: dvec2(20_000.5, 300.25), zoom: 3.0, rotation: 70.0 };
    assert_vector_near(fixture.step_frame(0.1, &[]).read_single_particle().position, CENTER, 0.005);
    fixture.camera = Camera::at(CENTER + dvec2(65_536.0, 0.0));
    assert_eq!(fixture.step_frame(0.1, &[]).get_counts().live, 0);
}

#[test]
fn origin_shift_does_not_change_image() {
    let mut fixture = Fixture::new([Ramp { follow_camera: 0.5, ..create_ramp(255) }]);
    let before = fixture.render_frame(0.1, &[create_point_burst(255, 1.0, CENTER + 10.5, 0.0, 0.0)]);
    assert_eq!(before.sum_texels().x, 1.0);
    let origin = dvec2(1_000_000.0, -77_777.0);
    fixture.simulation.shift_origin(origin);
    fixture.camera.position -= origin;
    assert_eq!(fixture.render_frame(0.1, &[]), before);
    assert_vector_near(fixture.read_single_particle().position, CENTER + 10.5 - origin, 0.005);
}

#[test]
fn obey_scales_steering_and_wind() {
    for obey in [0.0, 0.5] {
        let mut fixture = Fixture::new([Ramp { obey, ..create_ramp(255) }]);
        fixture.wind = vec2(0.0, 40.0);
        let particle = simulate_particle(
            &mut fixture,
            create_point_burst(255, 1.0, CENTER, 0.0, 0.0),
            0.5,
            30.0,
            &[create_global_sprite(create_steering(0.5, 0.0))],
        );
        assert_vector_near(particle.velocity, obey * vec2(150.0, 20.0), 0.2);
    }
}

#[test]
fn turning_particle_keeps_speed_and_converges_to_steering_direction() {
    for (seconds, degrees) in [(0.25, 45.0), (0.75, 90.0)] {
        let mut fixture = Fixture::new([Ramp { turn: 180.0, speed: 50.0, ..create_ramp(255) }]);
        let particle = simulate_particle(
            &mut fixture,
            create_point_burst(255, 1.0, CENTER, 1.0, 0.0),
            seconds,
            60.0,
            &[create_global_sprite(create_steering(1.0, 90.0))],
        );
        assert_vector_near(particle.velocity, 50.0 * heading(degrees), 0.3);
    }
}

#[test]
fn turbulence_advects_at_its_speed_and_preserves_density() {
    let mut fixture = Fixture::new([Ramp { turbulence: 20.0, turbulence_scale: 8.0, ..create_ramp(255) }]);
    let before = fixture
        .step_frame(0.001, &[create_rect(CENTER, vec2(200.0, 160.0), create_emission(255, Emission::Burst(8000.0)))])
        .read_particles();
    let after = fixture.step_frame(0.02, &[]).read_particles();
    let speed = before.iter().zip(after).map(|(old, new)| old.position.distance(new.position)).sum::<f64>() / 160.0;
    assert_near(speed, 20.0, 4.0);
    let advected = fixture.run_for(1.0, 50.0, &[]).read_particles();
    for corner in [dvec2(40.0, 20.0), dvec2(80.0, 60.0), dvec2(100.0, 30.0)] {
        let is_in_square = |particle: &Particle| (particle.position - corner - 10.0).abs().max_element() < 10.0;
        assert_near(count_matching(&advected, is_in_square), 100, 30);
    }
}

#[test]
fn spawned_particle_inherits_fraction_of_emitter_velocity() {
    let from = Some(Pose { position: CENTER - dvec2(10.0, 0.0), size: Vec2::ONE, rotation: 0.0 });
    let sprite = create_rect(CENTER, Vec2::ONE, Control { from, ..create_emission(255, Emission::Burst(1.0)) });
    let mut fixture = Fixture::new([Ramp { inherit: 0.25, ..create_ramp(255) }]);
    assert_vector_near(fixture.step_frame(0.1, &[sprite]).read_single_particle().velocity, vec2(25.0, 0.0), 0.02);
}

#[test]
fn particle_follows_fraction_of_camera_displacement() {
    let mut fixture = Fixture::new([Ramp { follow_camera: 0.75, ..create_ramp(255) }]);
    fixture.step_frame(0.1, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)]);
    fixture.camera.position.x += 100.5;
    assert_vector_near(fixture.step_frame(0.1, &[]).read_single_particle().position, CENTER + dvec2(75.375, 0.0), 0.02);
}

#[test]
fn wrapping_particles_stay_uniformly_distributed() {
    let mut fixture = Fixture::new([Ramp { wrap: true, gravity: vec2(0.0, 300.0), ..create_ramp(255) }]);
    fixture.step_frame(0.01, &[create_rect(CENTER, vec2(224.0, 184.0), create_emission(255, Emission::Burst(4000.0)))]);
    fixture.camera.position.x += 1000.0;
    let (particles, view_center) = (fixture.run_for(1.0, 20.0, &[]).read_particles(), fixture.camera.position);
    assert_eq!(
        count_matching(&particles, |particle| (particle.position - view_center).abs().cmple(dvec2(112.1, 92.1)).all()),
        4000
    );
    assert_near(count_matching(&particles, |particle| particle.position.x < view_center.x), 2000, 60);
    assert_near(count_matching(&particles, |particle| particle.position.y < view_center.y), 2000, 60);
}

#[test]
fn children_spawn_at_position_and_time_of_parent_death() {
    for fps in [10.0, 60.0] {
        let child = Some(Child { red: 20, count: 300.0, on: ChildTrigger::Death });
        let mut fixture = Fixture::new([
            Ramp { lifetime: 0.25, child, ..create_ramp(10) },
            Ramp { speed: 50.0, spread: 360.0, ..create_ramp(20) },
        ]);
        let particles = fixture
            .step_frame(1.0 / fps, &[create_point_burst(10, 1.0, CENTER, 1.0, 0.0)])
            .run_for(1.0 - 1.0 / fps, fps, &[])
            .read_particles();
        assert_eq!(count_matching(&particles, |particle| particle.red == 20), 300);
        assert_eq!((fixture.get_counts().born, fixture.get_counts().died), (301, 1));
        for particle in particles {
            assert_near(particle.position.distance(CENTER + dvec2(50.0, 0.0)), 37.5, 0.3);
        }
    }
}

#[test]
fn fractional_child_count_is_spawn_probability() {
    let child = Some(Child { red: 20, count: 0.25, on: ChildTrigger::Death });
    let mut fixture = Fixture::new([Ramp { lifetime: 0.1, child, ..create_ramp(10) }, create_ramp(20)]);
    fixture
        .step_frame(0.05, &[create_rect(CENTER, Vec2::splat(50.0), create_emission(10, Emission::Burst(8000.0)))])
        .run_for(0.3, 20.0, &[]);
    assert_near(fixture.get_counts().live, 2000, 120);
}
