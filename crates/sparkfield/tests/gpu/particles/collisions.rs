use super::fixture::*;

fn create_wall(control: Control) -> Sprite {
    create_rect(dvec2(122.0, 60.0), vec2(4.0, 1000.0), control)
}

fn create_area_burst(ramp_id: u8) -> Sprite {
    create_rect(CENTER, Vec2::splat(30.0), Control { speed: 1.0, ..create_emission(ramp_id, Emission::Burst(500.0)) })
}

#[test]
fn particles_do_not_tunnel_through_thin_wall_at_2000_px_per_second() {
    for (fps, thickness) in [(24.0, 4.0), (60.0, 4.0), (500.0, 4.0), (60.0, 0.5)] {
        let mut fixture = Fixture::new([Ramp { speed: 2000.0, spread: 90.0, ..create_ramp(255) }]);
        let wall = Sprite { size: vec2(thickness, 1000.0), rotation: 10.0, ..create_wall(create_solid(0.5, 0.0)) };
        let particles =
            fixture.step_frame(1e-6, &[create_area_burst(255)]).run_for(0.125, fps, &[wall]).read_particles();
        assert_eq!(
            count_matching(&particles, |particle| particle.velocity.dot(heading(10.0)) < 0.0),
            500,
            "{fps} {thickness}"
        );
    }
}

#[test]
fn bounce_reflects_fraction_of_normal_velocity() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    let particle = fixture
        .step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 1.0, 30.0)])
        .run_for(0.5, 60.0, &[create_wall(create_solid(0.6, 0.0))])
        .read_single_particle();
    let speed = 200.0 * heading(30.0).x;
    assert_vector_near(particle.velocity, vec2(-0.6 * speed, -100.0), 0.5);
    assert_vector_near(particle.position, vec2(120.0 - 0.6 * (0.5 * speed - 40.0), 10.0), 0.3);
}

#[test]
fn particles_slide_on_frictionless_slope_and_rest_on_rough_slope() {
    for (friction, expected) in [(0.0, 0.5 * 200.0 * 20.0_f64.to_radians().sin()), (1.0, 0.0)] {
        let slope = Sprite { rotation: -20.0, ..create_rect(CENTER, vec2(400.0, 6.0), create_solid(0.0, friction)) };
        let start = CENTER + 3.3 * heading(70.0).as_dvec2();
        let mut fixture = Fixture::new([Ramp { gravity: vec2(0.0, 200.0), ..create_ramp(255) }]);
        let particle = fixture
            .step_frame(1e-6, &[create_point_burst(255, 1.0, start, 0.0, 0.0)])
            .run_for(1.0, 60.0, &[slope])
            .read_single_particle();
        assert_vector_near(particle.position, start + expected * heading(-20.0).as_dvec2(), 0.5 + 0.12 * expected);
    }
}

#[test]
fn resting_particle_does_not_drift_on_rough_slope() {
    let slope = [Sprite { rotation: -20.0, ..create_rect(CENTER, vec2(400.0, 6.0), create_solid(0.0, 1.0)) }];
    let mut fixture = Fixture::new([Ramp { gravity: vec2(0.0, 200.0), lifetime: 10.0, ..create_ramp(255) }]);
    let resting = fixture
        .step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER - dvec2(0.0, 5.0), 0.0, 0.0)])
        .run_for(0.5, 60.0, &slope)
        .read_single_particle();
    assert_vector_near(fixture.run_for(4.0, 60.0, &slope).read_single_particle().position, resting.position, 0.2);
}

#[test]
fn resting_particles_do_not_penetrate_floor() {
    let mut fixture =
        Fixture::new([Ramp { gravity: vec2(0.0, 900.0), speed: 10.0, spread: 360.0, ..create_ramp(255) }]);
    let floor = create_rect(dvec2(80.0, 100.3), vec2(1000.0, 2.0), create_solid(0.2, 0.3));
    let particles = fixture.step_frame(1e-6, &[create_area_burst(255)]).run_for(4.0, 60.0, &[floor]).read_particles();
    assert_eq!(count_matching(&particles, |particle| (98.5..99.7).contains(&particle.position.y)), 500);
}

#[test]
fn kill_zone_affects_only_layers_in_its_mask() {
    let mut fixture =
        Fixture::new([Ramp { speed: 2000.0, ..create_ramp(10) }, Ramp { speed: 2000.0, layer: 1, ..create_ramp(20) }]);
    let zone = create_wall(Control { collision: Collision::Kill, layers: 0b01, ..Default::default() });
    let particles = fixture
        .step_frame(1e-6, &[create_area_burst(10), create_area_burst(20)])
        .run_for(0.1, 30.0, &[zone])
        .read_particles();
    assert_eq!(
        (particles.len(), count_matching(&particles, |particle| particle.red == 20), fixture.get_counts().died),
        (500, 500, 500)
    );
}

#[test]
fn impact_spawns_children_moving_away_from_surface() {
    let child = Some(Child { red: 20, count: 3.0, on: ChildTrigger::Impact });
    let ramps = [Ramp { child, lifetime: 0.3, ..create_ramp(10) }, Ramp { speed: 40.0, ..create_ramp(20) }];
    let bursts = [create_point_burst(10, 1.0, CENTER, 1.0, 0.0), create_point_burst(10, 1.0, CENTER, 1.0, 180.0)];
    let particles = Fixture::new(ramps)
        .step_frame(1e-6, &bursts)
        .run_for(0.5, 60.0, &[create_wall(create_solid(1.0, 0.0))])
        .read_particles();
    assert_eq!(particles.len(), 3);
    assert_vector_near(particles[0].velocity, vec2(-40.0, 0.0), 0.3);
    assert_vector_near(particles[0].position, dvec2(108.0, 60.0), 0.3);
}
