use super::fixture::*;

/// Returns the velocity after 0.25 s under `steering` of a particle that starts at `speed` px/s along +x.
fn measure_velocity(speed: f32, steering: &[Sprite]) -> Vec2 {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture
        .step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, speed / 200.0, 0.0)])
        .run_for(0.25, 60.0, steering)
        .read_single_particle()
        .velocity
}

fn create_texel_sprite(texel: [u8; 4]) -> Sprite {
    Sprite { source: SpriteSource::Image(create_image(1, &[texel])), ..create_global_sprite(Control::default()) }
}

#[test]
fn pushes_add_as_vectors_in_any_order() {
    let mut steering = [
        create_texel_sprite([0, 255, 5, 255]),
        create_texel_sprite([0, 255, 250, 255]),
        create_global_sprite(create_steering(0.5, 90.0)),
    ];
    let expected = 150.0 * (vec2(2.0 * heading(360.0 * 5.0 / 255.0).x, 0.0) + vec2(0.0, -0.5));
    assert_vector_near(measure_velocity(0.0, &steering), expected, 0.4);
    steering.reverse();
    assert_vector_near(measure_velocity(0.0, &steering), expected, 0.4);
}

#[test]
fn alpha_opacity_mask_and_force_scale_push() {
    let forced_sprite = create_global_sprite(Control { force: 4.0, ..create_steering(1.0, 0.0) });
    let masked = Sprite { source: SpriteSource::Mask(create_image(1, &[[0, 0, 0, 51]])), ..forced_sprite.clone() };
    assert_vector_near(measure_velocity(0.0, &[create_texel_sprite([0, 255, 0, 51])]), vec2(30.0, 0.0), 0.2);
    assert_vector_near(measure_velocity(0.0, &[create_texel_sprite([0, 255, 0, 0])]), Vec2::ZERO, 0.0);
    assert_vector_near(
        measure_velocity(0.0, &[Sprite { opacity: 0.5, ..forced_sprite.clone() }]),
        vec2(300.0, 0.0),
        0.2,
    );
    assert_vector_near(measure_velocity(0.0, &[masked]), vec2(120.0, 0.0), 0.2);
    assert_vector_near(measure_velocity(0.0, &[forced_sprite]), vec2(600.0, 0.0), 0.2);
}

#[test]
fn damping_matches_formula_and_saturates_at_full_stop() {
    let create_damping = |speed| create_global_sprite(create_steering(speed, 0.0));
    assert_near(measure_velocity(200.0, &[create_damping(-0.1)]).x, 200.0 * 0.9_f32.powf(7.5), 0.4);
    assert_near(
        measure_velocity(200.0, &[create_damping(-0.1), create_damping(-0.15)]).x,
        200.0 * 0.75_f32.powf(7.5),
        0.2,
    );
    assert_eq!(measure_velocity(200.0, &[create_damping(-0.6), create_damping(-0.6)]), Vec2::ZERO);
}

#[test]
fn stop_zone_overrides_push_gravity_and_wind() {
    let mut fixture = Fixture::new([Ramp { gravity: vec2(0.0, 500.0), turbulence: 30.0, ..create_ramp(255) }]);
    fixture.wind = vec2(300.0, 0.0);
    let steering = [
        create_texel_sprite([0, 0, 0, 255]),
        create_global_sprite(create_steering(1.0, 45.0)),
        create_point_burst(255, 1.0, CENTER, 1.0, 0.0),
    ];
    let particle = fixture.step_frame(0.125, &steering).run_for(1.0, 60.0, &steering[..2]).read_single_particle();
    assert_vector_near(particle.position, CENTER, 0.005);
    assert_eq!(particle.velocity, Vec2::ZERO);
}

#[test]
fn sink_with_damping_captures_particles() {
    let create_disc = |control| Sprite::new(Shape::Disc, CENTER, Vec2::splat(100.0), control);
    let steering = [
        create_disc(Control { direction: Direction::In, ..create_steering(1.0, 0.0) }),
        create_disc(create_steering(-0.3, 0.0)),
    ];
    let mut fixture = Fixture::new([create_ramp(255)]);
    let particles = fixture
        .step_frame(1e-6, &[create_rect(CENTER, Vec2::splat(60.0), create_emission(255, Emission::Burst(200.0)))])
        .run_for(2.0, 60.0, &steering)
        .read_particles();
    assert_eq!(count_matching(&particles, |particle| particle.position.distance(CENTER) < 2.0), 200);
}

#[test]
fn replace_blend_overrides_steering_but_not_emission() {
    let underlying =
        create_global_sprite(Control { red: 255, emission: Emission::Rate(0.0), ..create_steering(1.0, 0.0) });
    let replacing = create_global_sprite(Control { blend: Blend::Replace, ..create_steering(0.5, 90.0) });
    let steering = [underlying, create_global_sprite(create_steering(-1.0, 0.0)), replacing.clone()];
    assert_vector_near(measure_velocity(0.0, &steering), vec2(0.0, -75.0), 0.2);
    let emitter = create_rect(CENTER, Vec2::ONE, create_emission(255, Emission::Rate(100.0)));
    assert_eq!(Fixture::new([create_ramp(255)]).step_frame(0.5, &[emitter, replacing]).get_counts().live, 50);
}

#[test]
fn emitting_texel_also_steers() {
    let control = Control { red: 255, emission: Emission::Burst(1.0), ..create_steering(0.25, 0.0) };
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(0.125, &[create_rect(CENTER, Vec2::splat(150.0), control)]);
    assert_vector_near(fixture.read_single_particle().velocity, vec2(68.75, 0.0), 0.1);
}

#[test]
fn zone_is_fixed_in_world_under_rotated_camera_and_continues_beyond_margin() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.camera = Camera { position: CENTER + 7.3, zoom: 1.5, rotation: 33.0 };
    let zone = create_rect(dvec2(110.0, 60.0), vec2(20.0, 60.0), create_steering(-1.0, 0.0));
    fixture.step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 0.5, 0.0)]).run_for(0.5, 200.0, &[zone]);
    assert_vector_near(fixture.read_single_particle().position, dvec2(100.5, 60.0), 1.0);

    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)]).run_for(
        2.0,
        240.0,
        &[create_global_sprite(create_steering(1.0, 0.0))],
    );
    assert_near(fixture.read_single_particle().velocity.x, (2.0 * 600.0 * 500.0_f32).sqrt(), 3.0);
}

#[test]
fn layer_mask_restricts_steering() {
    let mut fixture = Fixture::new([create_ramp(10), Ramp { layer: 2, ..create_ramp(20) }]);
    let steering = [
        create_global_sprite(Control { layers: 0b100, ..create_steering(1.0, 0.0) }),
        create_global_sprite(create_steering(0.5, 270.0)),
    ];
    fixture
        .step_frame(
            1e-6,
            &[create_point_burst(10, 1.0, CENTER, 0.0, 0.0), create_point_burst(20, 1.0, CENTER, 0.0, 0.0)],
        )
        .run_for(0.25, 60.0, &steering);
    let particles = fixture.read_particles();
    assert_vector_near(particles[0].velocity, vec2(0.0, 75.0), 0.2);
    assert_vector_near(particles[1].velocity, vec2(150.0, 75.0), 0.2);
}

#[test]
fn control_image_stores_directions_in_target_axes() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.camera.rotation = 90.0;
    fixture.step_frame(
        0.01,
        &[create_rect(CENTER, Vec2::splat(10.0), Control { red: 51, lifetime: 0.5, ..create_steering(1.0, 180.0) })],
    );
    let image = Image::from_texture(
        get_shared_gpu(),
        &submit_commands(get_shared_gpu(), |encoder| fixture.simulation.draw_control(encoder)),
    );
    let texel = image.get_texel(112, 92);
    assert!(texel.abs_diff_eq(Vec4::new(0.2, 1.0, 0.25, 0.5), 0.001), "{texel}");
    assert_eq!(image.get_texel(100, 92), Vec4::ZERO);
}

#[test]
fn reach_scales_spawn_velocity_and_push() {
    let control = Control { red: 255, emission: Emission::Burst(1.0), reach: 2.0, ..create_steering(0.25, 0.0) };
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(0.125, &[create_rect(CENTER, Vec2::splat(150.0), control)]);
    assert_vector_near(fixture.read_single_particle().velocity, vec2(137.5, 0.0), 0.1);
}

#[test]
fn forces_beyond_half_float_range_add_exactly() {
    let create_push = |force, degrees| create_global_sprite(Control { force, ..create_steering(1.0, degrees) });
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.simulation.set_settings(ParticleSettings { push: 0.01, capacity: 50_000, ..Default::default() }).unwrap();
    let sprites = [
        create_push(65_536.0, 0.0),
        create_push(262_144.0, 0.0),
        create_push(131_072.0, 180.0),
        create_push(64.0, 90.0),
    ];
    fixture.step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)]).step_frame(0.125, &sprites);
    assert_vector_near(fixture.read_single_particle().velocity, 0.00125 * vec2(196_608.0, -64.0), 0.3);
}

#[test]
fn large_force_keeps_its_direction_at_max_speed() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    let push = create_global_sprite(Control { force: 1e6, ..create_steering(1.0, 30.0) });
    let particle = fixture
        .step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)])
        .step_frame(0.01, &[push])
        .read_single_particle();
    let expected = MAX_SPEED * heading(30.0) / heading(30.0).x;
    assert_vector_near(particle.velocity, expected, 10.0);
    assert_vector_near(particle.position - CENTER, 0.01 * expected, 0.2);
}

#[test]
fn damping_acts_only_during_its_window() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    let zone = create_global_sprite(Control { window: [0.0, 0.25], ..create_steering(-0.5, 0.0) });
    fixture.step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 1.0, 0.0)]).step_frame(0.1, &[zone]);
    assert_near(fixture.read_single_particle().velocity.x, 200.0 * 0.5_f32.powf(30.0 * 0.025), 0.5);
}
