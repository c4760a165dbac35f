use super::fixture::*;

#[test]
fn sprite_present_only_in_first_frame_spawns_particles() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture
        .step_frame(0.1, &[create_rect(CENTER, vec2(10.0, 20.0), create_emission(255, Emission::Density))])
        .step_frame(0.1, &[]);
    assert_eq!(fixture.get_counts().live, 80);
    assert_eq!(fixture.read_particles().len(), 80);
}

#[test]
fn spawn_rate_is_independent_of_frame_rate_and_sprite_size() {
    for (fps, size) in [(24.0, 0.01), (60.0, 0.5), (144.0, 7.3), (1000.0, 100.0)] {
        let sprite =
            Sprite::new(Shape::Disc, CENTER + 0.3, Vec2::splat(size), create_emission(255, Emission::Rate(1234.0)));
        let particles = Fixture::new([create_ramp(255)]).run_for(0.5, fps, &[sprite]).read_particles();
        assert_near(particles.len() as u32, 617, 1);
        assert!(
            particles.iter().all(|particle| particle.position.distance(CENTER + 0.3) < f64::from(size) / 2.0 + 0.01)
        );
        assert_near(compute_mean(&particles, |particle| particle.age.into()), 0.25, 0.00125);
    }
}

#[test]
fn density_is_per_world_area_for_every_shape_zoom_and_resolution() {
    for (shape, zoom, control_size) in [
        (Shape::Rect, 1.0, None),
        (Shape::Disc, 2.0, None),
        (Shape::Ring { hole: 0.8 }, 0.5, Some(uvec2(40, 30))),
        (Shape::Cone, 1.0, Some(uvec2(20, 60))),
    ] {
        let mut fixture = Fixture::new([create_ramp(255)]);
        fixture.camera.zoom = zoom;
        fixture.simulation.set_view(ViewSettings { control_size, ..fixture.simulation.view() }).unwrap();
        let sprite = Sprite::new(shape, CENTER, vec2(50.0, 40.0), create_emission(255, Emission::Density));
        let particles = fixture.run_for(0.5, 20.0, &[sprite]).read_particles();
        assert_near(particles.len() as u32, 4000.0 * shape.get_coverage(), 2);
        let to_local = |particle: &Particle| (particle.position - CENTER) / dvec2(25.0, 20.0);
        let is_inside = |point: DVec2| match shape {
            Shape::Disc => point.length() < 1.001,
            Shape::Ring { .. } => (0.799..1.001).contains(&point.length()),
            Shape::Cone => point.y.abs() < (point.x + 1.0) / 2.0 + 0.001,
            _ => point.abs().max_element() < 1.001,
        };
        assert!(particles.iter().map(to_local).all(is_inside), "{shape:?}");
        assert_near(
            compute_mean(&particles, |particle| to_local(particle).x),
            if shape == Shape::Cone { 1.0 / 3.0 } else { 0.0 },
            0.02,
        );
    }
}

#[test]
fn control_texel_sets_ramp_speed_direction_and_lifetime() {
    let image = create_image(4, &[[10, 255, 0, 255], [200, 191, 64, 51], [0, 255, 0, 255], [200, 255, 0, 0]]);
    let mut fixture = Fixture::new([create_ramp(1), Ramp { speed: 100.0, density: 8.0, ..create_ramp(220) }]);
    let sprite =
        Sprite::new(SpriteSource::Image(image), CENTER, vec2(40.0, 10.0), create_emission(0, Emission::Density));
    let particles = fixture.run_for(0.1, 50.0, &[sprite]).read_particles();
    assert_near(count_matching(&particles, |particle| particle.red == 10), 40, 3);
    assert_near(count_matching(&particles, |particle| particle.red == 200), 80, 3);
    for particle in particles {
        let (velocity, lifetime, left) = match particle.red {
            10 => (vec2(200.0, 0.0), 20.0, 60.0),
            _ => (100.0 * 63.0 / 127.0 * heading(360.0 * 64.0 / 255.0), 4.0, 70.0),
        };
        assert_vector_near(particle.velocity, velocity, 0.05);
        assert_near(particle.lifetime, lifetime, 1e-4);
        let spawn_position = particle.position - (particle.velocity * particle.age).as_dvec2();
        assert_near(spawn_position.x, left + 5.0, 5.15);
    }
}

#[test]
fn neutral_and_damping_texels_spawn_with_zero_velocity() {
    let image = create_image(3, &[[255, 127, 0, 255], [255, 128, 0, 255], [255, 40, 0, 255]]);
    let sprite = Sprite::new(SpriteSource::Image(image), CENTER, vec2(30.0, 10.0), Control::default());
    let particles = Fixture::new([create_ramp(255)]).run_for(0.25, 60.0, &[sprite]).read_particles();
    assert_near(particles.len() as u32, 300, 3);
    assert!(particles.iter().all(|particle| particle.velocity == Vec2::ZERO));
}

#[test]
fn scaled_and_rotated_image_does_not_interpolate_ramp_id_or_direction() {
    let image = create_image(2, &[[10, 255, 5, 255], [250, 255, 250, 255]]);
    let mut sprite = Sprite::new(
        SpriteSource::Image(image),
        CENTER + 0.37,
        vec2(33.3, 21.0),
        create_emission(0, Emission::Rate(9000.0)),
    );
    sprite.rotation = 30.0;
    let particles = Fixture::new([create_ramp(255)]).step_frame(0.1, &[sprite]).read_particles();
    assert_eq!(particles.len(), 900);
    assert_near(count_matching(&particles, |particle| particle.red == 10), 450, 20);
    for particle in particles {
        let degrees = if particle.red == 10 { 5.0 } else { f32::from(particle.red) } * 360.0 / 255.0;
        assert_vector_near(particle.velocity, 200.0 * heading(degrees + 30.0), 0.05);
        assert!([10, 250].contains(&particle.red));
    }
}

#[test]
fn sprite_rotation_and_flip_transform_direction_under_rotated_camera() {
    for (rotation, flip_x, flip_y, expected) in
        [(90.0, false, false, 120.0), (0.0, true, false, 150.0), (0.0, false, true, -30.0), (90.0, true, false, 240.0)]
    {
        let mut fixture = Fixture::new([create_ramp(255)]);
        fixture.camera.rotation = 40.0;
        fixture.step_frame(
            0.01,
            &[Sprite { rotation, flip_x, flip_y, ..create_point_burst(255, 1.0, CENTER, 1.0, 30.0) }],
        );
        assert_vector_near(fixture.read_single_particle().velocity, 200.0 * heading(expected), 0.05);
    }
}

#[test]
fn radial_and_tangential_directions_depend_on_spawn_position() {
    for (direction, degrees) in [
        (Direction::Out, 0.0),
        (Direction::In, 180.0),
        (Direction::Clockwise, -90.0),
        (Direction::CounterClockwise, 90.0),
    ] {
        let control = Control { speed: 0.5, direction, ..create_emission(255, Emission::Burst(50.0)) };
        let sprite = Sprite::new(Shape::Ring { hole: 0.5 }, CENTER, Vec2::splat(60.0), control);
        let particles = Fixture::new([create_ramp(255)]).step_frame(0.001, &[sprite]).read_particles();
        assert_eq!(particles.len(), 50);
        for particle in particles {
            let outward = (particle.position - CENTER).normalize().as_vec2();
            assert_vector_near(particle.velocity, 100.0 * heading(degrees).rotate(outward), 1.5);
        }
    }
}

#[test]
fn overlapping_emitters_keep_their_own_rate_and_channels() {
    let create_emitter = |ramp_id, rate, degrees, lifetime| {
        create_rect(
            CENTER,
            Vec2::splat(8.0),
            Control {
                red: ramp_id,
                emission: Emission::Rate(rate),
                lifetime,
                force: 0.0,
                ..create_steering(1.0, degrees)
            },
        )
    };
    let sprites =
        [create_emitter(10, 4000.0, 0.0, 1.0), Sprite { opacity: 0.5, ..create_emitter(20, 80.0, 90.0, 0.5) }];
    let particles = Fixture::new([create_ramp(255)]).run_for(0.5, 60.0, &sprites).read_particles();
    let count_with_channels = |ramp_id, velocity, lifetime: f32| {
        count_matching(&particles, |particle| {
            particle.red == ramp_id
                && particle.velocity.distance(velocity) < 0.05
                && (particle.lifetime - lifetime).abs() < 1e-3
        })
    };
    assert_eq!(count_with_channels(10, vec2(200.0, 0.0), 20.0), 2000);
    assert_eq!(count_with_channels(20, vec2(0.0, -200.0), 10.0), 20);
    assert_eq!(particles.len(), 2020);
}

#[test]
fn sprite_spawns_only_within_its_time_window() {
    let control = Control { window: [0.25, 0.5], ..create_emission(255, Emission::Rate(1000.0)) };
    let particles =
        Fixture::new([create_ramp(255)]).step_frame(0.4, &[create_rect(CENTER, Vec2::ONE, control)]).read_particles();
    assert_eq!(particles.len(), 100);
    assert!(particles.iter().all(|particle| (0.199..0.301).contains(&particle.age)));
}

#[test]
fn moving_emitter_spawns_particles_at_uniform_spacing() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    let get_position = |frame_index: u32| dvec2(-60.0 + 40.0 * f64::from(frame_index), 60.0);
    for frame_index in 1..=6 {
        let from = Some(Pose { position: get_position(frame_index - 1), size: Vec2::splat(0.01), rotation: 0.0 });
        fixture.step_frame(
            0.02,
            &[create_rect(
                get_position(frame_index),
                Vec2::splat(0.01),
                Control { from, ..create_emission(255, Emission::Rate(925.0)) },
            )],
        );
    }
    let particles = fixture.read_particles();
    assert_eq!(particles.len(), 111);
    for pair in particles.windows(2) {
        assert_near(pair[1].position.x - pair[0].position.x, 2000.0 / 925.0, 0.03);
        assert_near(pair[1].position.x, 180.0 - 2000.0 * pair[1].age, 1.1);
    }
}

#[test]
fn teleported_emitter_spawns_nothing_between_positions() {
    let create_sprites = |x| [create_rect(dvec2(x, 60.0), Vec2::ONE, create_emission(255, Emission::Rate(1000.0)))];
    let particles = Fixture::new([create_ramp(255)])
        .step_frame(0.1, &create_sprites(10.0))
        .step_frame(0.1, &create_sprites(150.0))
        .read_particles();
    assert_eq!(
        (particles.len(), count_matching(&particles, |particle| (11.0..149.0).contains(&particle.position.x))),
        (200, 0)
    );
}

#[test]
fn mask_weights_emission_by_alpha_or_by_brightness_if_opaque() {
    let alpha_mask = create_image(3, &[[9, 9, 9, 255], [255, 255, 255, 51], [255, 255, 255, 0]]);
    let brightness_mask = create_image(3, &[[255, 255, 255, 255], [51, 51, 51, 255], [0, 0, 0, 255]]);
    for mask in [alpha_mask, brightness_mask] {
        let sprite =
            Sprite::new(SpriteSource::Mask(mask), CENTER, vec2(60.0, 25.0), create_emission(255, Emission::Density));
        let particles = Fixture::new([create_ramp(255)]).run_for(0.5, 10.0, &[sprite]).read_particles();
        let count_in_column =
            |left: f64| count_matching(&particles, |particle| (left..left + 20.0).contains(&particle.position.x));
        assert_near(count_in_column(50.0), 1000, 5);
        assert_near(count_in_column(70.0), 200, 5);
        assert_near(particles.len() as u32, count_in_column(50.0) + count_in_column(70.0), 1);
    }
}

#[test]
fn sprite_larger_than_target_spawns_its_density_around_target_only() {
    for source in [
        SpriteSource::Shape(Shape::Disc),
        SpriteSource::Mask(create_image(2, &[[255; 4]; 4])),
        SpriteSource::Image(create_image(1, &[[255, 128, 0, 255]])),
    ] {
        let sprite = Sprite::new(source, CENTER, Vec2::splat(50_000.0), create_emission(255, Emission::Density));
        let particles =
            Fixture::new([Ramp { speed: 0.0, ..create_ramp(255) }]).run_for(0.1, 20.0, &[sprite]).read_particles();
        let count_within = |extent: DVec2| {
            count_matching(&particles, |particle| (particle.position - CENTER).abs().cmplt(extent).all())
        };
        assert_near(count_within(dvec2(112.0, 92.0)), 0.4 * 224.0 * 184.0, 80);
        assert_eq!(count_within(dvec2(112.0, 92.0) + 66.0), particles.len() as u32);
    }
}

#[test]
fn spread_and_jitter_are_uniformly_distributed() {
    let jitter = Jitter { speed: 0.5, lifetime: 0.25, ..Default::default() };
    let mut fixture = Fixture::new([Ramp { spread: 60.0, jitter, ..create_ramp(255) }]);
    let particles = fixture.step_frame(0.01, &[create_point_burst(255, 20_000.0, CENTER, 1.0, 0.0)]).read_particles();
    let get_degrees = |particle: &Particle| f64::from(particle.velocity.to_angle().to_degrees());
    assert!(particles.iter().all(|particle| get_degrees(particle).abs() < 30.05));
    assert!(particles.iter().all(|particle| (15.0 * 0.996..=25.0 * 1.004).contains(&particle.lifetime)));
    assert_near(compute_mean(&particles, |particle| get_degrees(particle).abs()), 15.0, 0.2);
    assert_near(compute_mean(&particles, |particle| particle.velocity.length().into()), 200.0, 1.0);
    assert_near(compute_mean(&particles, |particle| (particle.velocity.length() - 200.0).abs().into()), 50.0, 1.0);
    assert_near(compute_mean(&particles, |particle| particle.lifetime.into()), 20.0, 0.1);
}

#[test]
fn steady_state_count_is_rate_times_lifetime_at_every_frame_rate() {
    for fps in [24.0, 60.0, 500.0] {
        let sprite = create_rect(CENTER, Vec2::splat(30.0), create_emission(255, Emission::Rate(10_000.0)));
        let counts =
            Fixture::new([Ramp { lifetime: 0.3, ..create_ramp(255) }]).run_for(0.5, fps, &[sprite]).get_counts();
        assert_near(counts.live, 3000, 15);
        assert_near(counts.born as u32, 5000, 1);
    }
}

#[test]
fn view_fixed_sprite_follows_camera() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.camera = Camera { position: dvec2(1000.0, -500.0), zoom: 2.0, rotation: 90.0 };
    fixture.step_frame(
        0.01,
        &[Sprite { fixed_to_view: true, ..create_point_burst(255, 1.0, CENTER + dvec2(40.0, 0.0), 0.0, 0.0) }],
    );
    assert_vector_near(fixture.read_single_particle().position, dvec2(1000.0, -520.0), 0.01);
}

#[test]
fn count_is_integral_of_rate_that_host_changes_every_frame() {
    let mut fixture = Fixture::new([create_ramp(10), create_ramp(20)]);
    let mut integral = 0.0;
    for frame_index in 0..120 {
        let rate = 6.0 - 0.05 * frame_index as f32;
        integral += rate / 8.0;
        let create_emitter =
            |red, id| create_rect(CENTER, Vec2::ONE, Control { id, ..create_emission(red, Emission::Rate(rate)) });
        // The emitter with an id changes its index in the list.
        let mut sprites = vec![create_emitter(10, 0), create_emitter(20, 7)];
        sprites.rotate_left(frame_index % 2);
        fixture.step_frame(0.125, &sprites);
        if frame_index % 10 == 9 {
            let particles = fixture.read_particles();
            for red in [10, 20] {
                assert_near(count_matching(&particles, |particle| particle.red == red), integral, 1.0);
            }
        }
    }
}

#[test]
fn particles_take_changing_values_of_their_spawn_time() {
    let change = Change { rate: 2.0, speed: 1.0, direction: 90.0, lifetime: 1.0, reach: 0.0 };
    let control = Control {
        change: Some(change),
        speed: 0.5,
        direction: Direction::Angle(45.0),
        ..create_emission(255, Emission::Rate(2000.0))
    };
    let particles =
        Fixture::new([create_ramp(255)]).step_frame(0.5, &[create_rect(CENTER, Vec2::ONE, control)]).read_particles();
    assert_eq!(particles.len(), 1000);
    assert_near(count_matching(&particles, |particle| particle.age > 0.25), 250, 5);
    for particle in particles {
        let fraction = 1.0 - particle.age / 0.5;
        assert_vector_near(particle.velocity, 200.0 * fraction * heading(90.0 * fraction), 0.5);
        assert_near(particle.lifetime, 20.0 * (0.5 + fraction), 0.15);
    }
}

#[test]
fn coarsened_cells_spawn_only_on_emitting_pixels() {
    // The 72 masks have more pixels than the emission layer has cells.
    let mask = Picture::from_fn(UVec2::splat(256), |pixel| {
        [u16::MAX, u16::MAX, u16::MAX, u16::MAX * u16::from(pixel.y % 8 == 3)]
    });
    let sprite = Sprite::new(
        SpriteSource::Mask(mask.unwrap()),
        CENTER,
        Vec2::splat(256.0),
        create_emission(255, Emission::Burst(50.0)),
    );
    let particles = Fixture::new([create_ramp(255)]).step_frame(0.01, &vec![sprite; 72]).read_particles();
    let is_on_line = |particle: &Particle| (2.99..4.01).contains(&(particle.position.y - CENTER.y).rem_euclid(8.0));
    assert_eq!((particles.len(), count_matching(&particles, is_on_line)), (3600, 3600));
}

#[test]
fn short_lived_descendants_have_same_count_at_every_frame_rate() {
    let create_parent = |red, lifetime, child_id| Ramp {
        lifetime,
        child: Some(Child { red: child_id, count: 2.0, on: ChildTrigger::Death }),
        ..create_ramp(red)
    };
    let ramps = [create_parent(10, 0.1, 20), create_parent(20, 0.02, 30), Ramp { lifetime: 0.05, ..create_ramp(30) }];
    let emitter = [create_rect(CENTER, Vec2::ONE, create_emission(10, Emission::Rate(2000.0)))];
    for fps in [10.0, 100.0] {
        let particles = Fixture::new(ramps.clone()).run_for(0.3, fps, &emitter).read_particles();
        for (red, expected) in [(10, 200), (20, 80), (30, 400)] {
            // Spawn times are rounded to 1/1024 s, at each end of a lifetime.
            assert_near(count_matching(&particles, |particle| particle.red == red), expected, 16);
        }
    }
}
