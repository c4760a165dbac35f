use super::fixture::*;

fn create_single_particle_fixture() -> Fixture {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(0.125, &[create_point_burst(255, 1.0, CENTER, 0.04, 0.0)]);
    fixture
}

#[test]
fn invalid_sprites_are_skipped_and_counted() {
    let valid = create_global_sprite(Control { red: 255, ..create_steering(1.0, 90.0) });
    let with_control = |control| Sprite { target: Target::Control(control), ..valid.clone() };
    let from = Some(Pose { position: DVec2::NAN, size: Vec2::ONE, rotation: 0.0 });
    let invalid = [
        Sprite { position: DVec2::NAN, ..valid.clone() },
        Sprite { position: DVec2::MAX, ..valid.clone() },
        Sprite { size: Vec2::ZERO, ..valid.clone() },
        Sprite { size: Vec2::INFINITY, ..valid.clone() },
        Sprite { size: Vec2::splat(1e30), ..valid.clone() },
        Sprite { rotation: f32::INFINITY, ..valid.clone() },
        Sprite { opacity: f32::NAN, ..valid.clone() },
        Sprite { source: Shape::Ring { hole: f32::NAN }.into(), ..valid.clone() },
        with_control(create_steering(f32::NAN, 0.0)),
        with_control(Control { force: f32::INFINITY, ..create_steering(1.0, 0.0) }),
        with_control(create_emission(255, Emission::Rate(f32::NAN))),
        with_control(Control { from, ..create_emission(255, Emission::Density) }),
    ];
    let mut fixture = create_single_particle_fixture();
    assert_eq!(fixture.step_frame(0.125, &invalid).get_counts().skipped_sprites, 12);
    assert_vector_near(fixture.read_single_particle().position, CENTER + dvec2(2.0, 0.0), 0.01);
}

#[test]
fn extreme_rate_and_force_are_limited_by_capacity_and_max_speed() {
    let extreme = create_global_sprite(Control {
        red: 255,
        emission: Emission::Rate(1e30),
        force: 1e30,
        ..create_steering(1.0, 0.0)
    });
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 3000, [create_ramp(255)]);
    let particles =
        fixture.run_for(0.004, 1000.0, &[extreme.clone(), extreme.clone(), extreme.clone(), extreme]).read_particles();
    assert_eq!(particles.len(), 3000);
    assert!(particles.iter().all(|particle| (0.0..=MAX_SPEED).contains(&particle.velocity.x)));
}

#[test]
fn invalid_camera_and_wind_are_ignored() {
    let mut fixture = create_single_particle_fixture();
    let valid = fixture.camera;
    fixture.wind = Vec2::NAN;
    for camera in [
        Camera::at(DVec2::NAN),
        Camera::at(DVec2::splat(1e300)),
        Camera { zoom: 0.0, ..valid },
        Camera { rotation: f32::NAN, ..valid },
    ] {
        fixture.camera = camera;
        assert_eq!(fixture.step_frame(0.125, &[]).get_counts().skipped_sprites, 2);
    }
    assert_eq!(fixture.render_frame(0.0625, &[]).get_texel(86, 61).x + fixture.read_layer(0).get_texel(86, 60).x, 1.0);
}

#[test]
fn non_positive_dt_changes_nothing_and_one_hour_dt_reaches_steady_state() {
    let mut fixture = create_single_particle_fixture();
    let (before, emitter) = (
        fixture.read_single_particle(),
        [create_rect(CENTER, Vec2::ONE, create_emission(255, Emission::Rate(2000.0)))],
    );
    for dt in [0.0, -1.0, f32::NAN, f32::NEG_INFINITY] {
        assert_eq!(fixture.step_frame(dt, &emitter).read_single_particle(), before);
    }
    let counts = fixture.step_frame(3600.0, &emitter).get_counts();
    assert_near(counts.live, 40_000, 200);
    assert_eq!(counts.dropped, 0);
}

#[test]
fn unsubmitted_frames_do_not_change_state() {
    let mut fixture = create_single_particle_fixture();
    let before = fixture.read_single_particle();
    for _ in 0..40 {
        fixture.record_step(&mut get_shared_gpu().device().create_command_encoder(&Default::default()), 1.0, &[]);
    }
    assert_eq!(fixture.read_single_particle(), before);
    assert_eq!(fixture.render_frame(0.125, &[]).sum_texels().x, 1.0);
    assert_vector_near(fixture.read_single_particle().position, CENTER + dvec2(2.0, 0.0), 0.01);
    assert_eq!(fixture.step_frame(0.125, &[create_point_burst(255, 2.0, CENTER, 0.0, 0.0)]).get_counts().live, 3);
}

#[test]
fn invalid_ramp_or_setting_is_rejected_without_changing_state() {
    let mut fixture = create_single_particle_fixture();
    let get_state = |simulation: &Simulation| (simulation.scheme().clone(), simulation.settings(), simulation.view());
    let expected_state = get_state(&fixture.simulation);
    let ramp = Ramp { name: "smoke".into(), ..create_ramp(1) };
    for (invalid, expected) in [
        (Ramp { drag: -2.0, ..ramp.clone() }, "drag must be in 0..=1e9, got -2"),
        (Ramp { drag: f32::NAN, ..ramp.clone() }, "drag must be in 0..=1e9, got NaN"),
        (Ramp { lifetime: 0.0, ..ramp.clone() }, "lifetime must be in 1.1754944e-38..=1e9, got 0"),
        (Ramp { layer: 4, ..ramp.clone() }, "layer must be in 0..=3, got 4"),
        (Ramp { gravity: vec2(0.0, f32::INFINITY), ..ramp.clone() }, "gravity must be in -1e9..=1e9, got inf"),
        (Ramp { jitter: Jitter { size: 1.5, ..ramp.jitter }, ..ramp.clone() }, "jitter.size must be in 0..=1, got 1.5"),
    ] {
        let expected = SetupError::Setting(format!("ramp \"smoke\" (red = 1): {expected}"));
        assert_eq!(fixture.simulation.set_scheme(&Scheme { ramps: vec![invalid] }), Err(expected));
    }
    assert!(fixture.simulation.set_settings(ParticleSettings { push: f32::NAN, ..Default::default() }).is_err());
    let oversized = ViewSettings { size: UVec2::MAX, ..Default::default() };
    assert!(matches!(fixture.simulation.set_view(oversized), Err(SetupError::TargetSize { .. })));
    assert_eq!(get_state(&fixture.simulation), expected_state);
    assert_eq!(fixture.step_frame(0.125, &[]).get_counts().live, 1);
}

#[test]
fn default_limits_support_more_particles_than_one_binding_or_dispatch_row() {
    const PARTICLE_COUNT: u32 = 17_000_000;
    let limits = get_shared_gpu().device().limits();
    assert!(16 * u64::from(PARTICLE_COUNT) > 2 * limits.max_storage_buffer_binding_size);
    assert!(PARTICLE_COUNT > 256 * limits.max_compute_workgroups_per_dimension);

    let mut fixture =
        Fixture::with_capacity(get_shared_gpu(), PARTICLE_COUNT + 1000, [Ramp { lifetime: 0.5, ..create_ramp(255) }]);
    let sum = fixture
        .render_frame(
            0.01,
            &[create_rect(CENTER, Vec2::splat(100.0), create_emission(255, Emission::Burst(PARTICLE_COUNT as f32)))],
        )
        .sum_texels();
    assert_near(fixture.get_counts().live, PARTICLE_COUNT, 8);
    assert_near(sum.x, PARTICLE_COUNT, PARTICLE_COUNT / 1000);
    assert_eq!(fixture.step_frame(0.6, &[]).get_counts().live, 0);
}

#[test]
fn motion_is_uniform_after_seven_idle_days_and_two_active_hours() {
    let mut fixture = Fixture::with_capacity(
        get_shared_gpu(),
        100,
        [Ramp { lifetime: 60.0, ..create_ramp(10) }, Ramp { speed: 6.0, ..create_ramp(255) }],
    );
    let distant_position = dvec2(2.0e6 + 0.3, -2.0e6);
    fixture.camera.position = distant_position;
    fixture.step_frame(1.0, &[]).run_for(7.0 * 86_400.0, 1.0 / 60.0, &[]);
    // The GPU clock resets while the pool is empty. From here on it advances, and wraps every 64 seconds.
    fixture.run_for(
        2.0 * 3600.0,
        1.0 / 60.0,
        &[create_rect(distant_position, Vec2::ONE, create_emission(10, Emission::Rate(0.05)))],
    );
    assert_near(fixture.get_counts().born as u32, 360, 2);

    let read_tracer =
        |fixture: &mut Fixture| fixture.read_particles().into_iter().find(|particle| particle.red == 255).unwrap();
    let start = read_tracer(fixture.step_frame(0.01, &[create_point_burst(255, 1.0, distant_position, 1.0, 0.0)]));
    for frame_count in 1..=12 {
        let (current, seconds) = (read_tracer(fixture.step_frame(1.0 / 240.0, &[])), f64::from(frame_count) / 240.0);
        assert_vector_near(current.position, start.position + dvec2(6.0 * seconds, 0.0), 0.02);
        assert_near(current.age - start.age, seconds, 0.002);
    }
}
