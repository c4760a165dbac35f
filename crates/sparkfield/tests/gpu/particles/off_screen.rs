//! The edge of the control target must not show.

use super::fixture::*;

fn is_in_view(particle: &Particle, center: DVec2) -> bool {
    (particle.position - center).abs().cmplt(VIEW_SIZE.as_dvec2() / 2.0).all()
}

/// Creates an emitter of 500 particles a second, which is `distance` pixels left of the view and aims at it.
fn create_jet(distance: f64, speed: f32) -> Sprite {
    create_rect(
        dvec2(-distance, 60.0),
        Vec2::splat(4.0),
        Control { speed, ..create_emission(255, Emission::Rate(500.0)) },
    )
}

#[test]
fn emitter_emits_if_its_particles_can_reach_view() {
    let ramp = Ramp { lifetime: 1.0, speed: 1500.0, ..create_ramp(255) };
    let child = Some(Child { red: 9, count: 1.0, on: ChildTrigger::Death });
    let push =
        create_rect(dvec2(-300.0, 60.0), vec2(1200.0, 200.0), Control { force: 4.0, ..create_steering(1.0, 0.0) });
    for (name, ramps, wind, sprites) in [
        ("speed", vec![ramp.clone()], 0.0, vec![create_jet(800.0, 1.0)]),
        ("gravity", vec![Ramp { gravity: vec2(2400.0, 0.0), ..ramp.clone() }], 0.0, vec![create_jet(800.0, 0.0)]),
        ("wind", vec![ramp.clone()], 2400.0, vec![create_jet(800.0, 0.0)]),
        ("push", vec![ramp.clone()], 0.0, vec![create_jet(800.0, 0.0), push]),
        (
            "child",
            vec![Ramp { lifetime: 0.1, speed: 10.0, child, ..ramp.clone() }, Ramp { red: 9, ..ramp.clone() }],
            0.0,
            vec![create_jet(800.0, 1.0)],
        ),
    ] {
        let [far_count, near_count] = [CENTER, dvec2(-800.0, 60.0)].map(|position| {
            let mut fixture = Fixture::new(ramps.clone());
            (fixture.camera, fixture.wind) = (Camera::at(position), vec2(wind, 0.0));
            count_matching(&fixture.run_for(1.0, 20.0, &sprites).read_particles(), |particle| {
                is_in_view(particle, CENTER)
            })
        });
        assert!(far_count > 30 && far_count.abs_diff(near_count) <= 5, "{name}: {far_count}, {near_count}");
    }
}

#[test]
fn distant_sprites_spawn_nothing_and_allocate_nothing() {
    let mut fixture = Fixture::new([Ramp { lifetime: 1.0, ..create_ramp(255) }]);
    let idle_bytes = fixture.step_frame(0.1, &[]).simulation.bytes();
    let control = Control { force: 1.0, speed: 1.0, ..create_emission(255, Emission::Density) };
    let sprites: Vec<_> = (0..500)
        .map(|index| create_rect(dvec2(2000.0 + 10.0 * f64::from(index), 60.0), Vec2::splat(8.0), control))
        .collect();
    assert_eq!((fixture.run_for(0.5, 20.0, &sprites).get_counts().born, fixture.simulation.bytes()), (0, idle_bytes));
}

#[test]
fn torch_is_already_burning_after_camera_cut() {
    let mut fixture = Fixture::new([Ramp { lifetime: 1.0, speed: 40.0, ..create_ramp(255) }]);
    let torch = [create_jet(5000.0, 1.0)];
    assert_eq!(fixture.run_for(0.5, 20.0, &torch).get_counts().born, 0);
    fixture.camera = Camera::at(torch[0].position);
    assert_near(fixture.step_frame(0.05, &torch).get_counts().live, 275, 1);
    for (camera_x, seconds) in [(0.0, 3.0), (-5000.0, 0.05), (0.0, 0.3), (-5000.0, 0.05)] {
        fixture.camera.position.x = camera_x;
        fixture.run_for(seconds, 20.0, &torch);
    }
    let particles = fixture.read_particles();
    assert_near(particles.len() as u32, 500, 2);
    assert!(
        particles.iter().all(|particle| (particle.position.x + 5000.0 - 40.0 * f64::from(particle.age)).abs() < 2.1)
    );
}

#[test]
fn level_wide_emitter_has_uniform_density_wherever_camera_goes() {
    let ramp = Ramp { lifetime: 2.0, speed: 0.0, density: 0.05, ..create_ramp(255) };
    for source in [SpriteSource::Shape(Shape::Rect), SpriteSource::Mask(create_image(1, &[[255; 4]]))] {
        let dust = [Sprite::new(source, CENTER, Vec2::splat(20_000.0), create_emission(255, Emission::Density))];
        let mut fixture = Fixture::new([ramp.clone()]);
        fixture.run_for(2.5, 10.0, &dust);
        for offset in [150.0, 0.0, 150.0, 3000.0, 3100.0] {
            fixture.camera.position.x = CENTER.x + offset;
            let (center, particles) = (fixture.camera.position, fixture.step_frame(0.1, &dust).read_particles());
            assert_near(count_matching(&particles, |particle| is_in_view(particle, center)), 1920, 100);
        }
    }
}

#[test]
fn debris_stays_on_tiles_that_camera_has_left() {
    let create_tile =
        |index| create_rect(dvec2(-20.0 + 8.0 * f64::from(index), 104.0), Vec2::splat(8.0), create_solid(0.0, 0.0));
    let tiles: Vec<_> = (0..60).map(create_tile).collect();
    let mut fixture = Fixture::new([Ramp { gravity: vec2(0.0, 400.0), ..create_ramp(255) }]);
    let burst = create_rect(dvec2(80.0, 90.0), vec2(100.0, 5.0), create_emission(255, Emission::Burst(100.0)));
    let resting = fixture.step_frame(1e-6, &[burst]).run_for(0.5, 20.0, &tiles).read_particles();
    for offset in [30.0, 100.0, 150.0, 2000.0, 20_000.0, 150.0, 0.0] {
        fixture.camera.position.x = CENTER.x + offset;
        let particles = fixture.run_for(0.3, 20.0, &tiles).read_particles();
        assert_eq!(particles.len(), 100);
        resting
            .iter()
            .zip(particles)
            .for_each(|(before, after)| assert_vector_near(after.position, before.position, 0.2));
    }
}

#[test]
fn solids_beyond_target_match_collision_texture() {
    let mask = Picture::from_fn(UVec2::splat(60), |pixel| {
        [0, 0, 0, (20_000 * (2 * pixel.y as i32 - pixel.x as i32 - 30)).clamp(0, 65_535) as u16]
    });
    let shapes = [Shape::Rect, Shape::Disc, Shape::Ring { hole: 0.9 }, Shape::Cone].map(SpriteSource::from);
    for source in shapes.into_iter().chain([SpriteSource::Mask(mask.unwrap())]) {
        let solid = [Sprite {
            rotation: 15.0,
            flip_x: true,
            ..Sprite::new(source.clone(), dvec2(80.0, 80.0), Vec2::splat(60.0), create_solid(0.5, 0.0))
        }];
        let control =
            Control { speed: 1.0, direction: Direction::Angle(270.0), ..create_emission(255, Emission::Burst(40.0)) };
        let [drawn, evaluated] = [0.0, 3000.0].map(|offset| {
            let mut fixture = Fixture::new([create_ramp(255)]);
            fixture.step_frame(1e-6, &[create_rect(dvec2(85.0, 30.0), vec2(24.0, 1.0), control)]).camera.position.x +=
                offset;
            fixture.run_for(0.35, 20.0, &solid).read_particles()
        });
        assert_eq!(count_matching(&drawn, |particle| particle.velocity.y < 150.0), 40, "{source:?}");
        for (drawn, evaluated) in drawn.iter().zip(evaluated) {
            // The texture's normals are accurate to about 4°.
            assert_vector_near(evaluated.velocity, drawn.velocity, 25.0);
            assert_vector_near(evaluated.position, drawn.position, 6.0);
        }
    }
}

#[test]
fn negative_window_emits_earlier_particles_and_their_descendants() {
    let create_parent = |red, child_id| Ramp {
        lifetime: 0.5,
        child: Some(Child { red: child_id, count: 2.0, on: ChildTrigger::Death }),
        ..create_ramp(red)
    };
    let mut fixture =
        Fixture::new([create_parent(255, 10), create_parent(10, 20), Ramp { lifetime: 1.0, ..create_ramp(20) }]);
    let control = Control { window: [-1e6, 1.0], ..create_emission(255, Emission::Rate(100.0)) };
    let particles = fixture.step_frame(0.01, &[create_rect(CENTER, Vec2::ONE, control)]).read_particles();
    for (red, expected) in [(255, 50), (10, 100), (20, 400)] {
        assert_near(count_matching(&particles, |particle| particle.red == red), expected, 4);
    }
}

#[test]
fn emitter_that_speeds_up_into_reach_has_no_backlog() {
    for size in [Vec2::splat(4.0), vec2(4.0, 2000.0)] {
        let mut fixture = Fixture::new([Ramp { lifetime: 1.0, speed: 1500.0, ..create_ramp(255) }]);
        let [slow, fast] = [0.0, 1.0].map(|speed| Sprite { size, ..create_jet(800.0, speed) });
        assert_eq!(fixture.run_for(1.0, 10.0, &[slow]).get_counts().born, 0);
        assert_near(fixture.step_frame(0.1, &[fast]).get_counts().live, 50, 1);
    }
}

#[test]
fn children_survive_camera_cut_within_range_of_positions() {
    let child = Some(Child { red: 20, count: 1.0, on: ChildTrigger::Death });
    for (distance, expected_count) in [(10_000.0, 1), (65_536.0, 0)] {
        let mut fixture = Fixture::new([Ramp { lifetime: 0.05, child, ..create_ramp(10) }, create_ramp(20)]);
        fixture.step_frame(0.1, &[create_point_burst(10, 1.0, CENTER, 0.0, 0.0)]).camera.position.x += distance;
        assert_eq!(fixture.step_frame(0.1, &[]).read_particles().len(), expected_count);
    }
}

#[test]
fn old_particles_of_backlog_meet_thin_zones_and_solids() {
    let impact = Some(Child { red: 20, count: 1.0, on: ChildTrigger::Impact });
    let ramps = [Ramp { speed: 30.0, child: impact, ..create_ramp(255) }, Ramp { speed: 0.0, ..create_ramp(20) }];
    let control = Control { window: [-300.0, 1.0], speed: 1.0, ..create_emission(255, Emission::Rate(10.0)) };
    let emitter = create_rect(dvec2(10.0, 60.0), Vec2::ONE, control);
    // They reach the wall at an age of 4 s. Those that it stops live for 20 s, and the children for 20 s more.
    for (wall, ramp_id, expected_count) in [(create_steering(-1.0, 0.0), 255, 160), (create_solid(0.0, 0.0), 20, 200)] {
        let sprites = [emitter.clone(), create_rect(dvec2(131.0, 60.0), vec2(2.0, 50.0), wall)];
        let particles = Fixture::new(ramps.clone()).step_frame(0.1, &sprites).read_particles();
        let is_at_wall = |particle: &Particle| particle.red == ramp_id && (particle.position.x - 130.0).abs() < 1.0;
        assert_near(count_matching(&particles, is_at_wall), expected_count, 1);
        assert_near(particles.len() as u32, expected_count + 40, 1);
    }
}

#[test]
fn nearby_particles_are_there_for_wind_that_begins_later() {
    let mut fixture = Fixture::new([Ramp { lifetime: 2.0, ..create_ramp(255) }]);
    fixture.step_frame(0.1, &[create_point_burst(255, 10.0, dvec2(-420.0, 60.0), 0.0, 0.0)]).wind = vec2(1000.0, 0.0);
    assert_eq!(
        count_matching(&fixture.run_for(1.0, 10.0, &[]).read_particles(), |particle| is_in_view(particle, CENTER)),
        10
    );
}
