use std::sync::LazyLock;

use super::fixture::*;

/// Returns a device limited to 65,536 particles per binding and 1,024 workgroups per dispatch dimension.
fn get_limited_gpu() -> &'static Gpu {
    static GPU: LazyLock<Gpu> = LazyLock::new(|| {
        let (device, queue) = create_device(wgpu::Limits {
            max_storage_buffer_binding_size: 1 << 20,
            max_compute_workgroups_per_dimension: 1024,
            ..Default::default()
        });
        Gpu::new(&device, &queue).unwrap()
    });
    &GPU
}

fn create_emitter(ramp_id: u8, x: f64, rate: f32) -> Sprite {
    create_rect(dvec2(x, 60.0), vec2(40.0, 100.0), create_emission(ramp_id, Emission::Rate(rate)))
}

#[test]
fn full_pool_drops_spawns_uniformly_counts_them_and_keeps_aging() {
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 10_000, [Ramp { lifetime: 0.5, ..create_ramp(255) }]);
    let sprites = [create_emitter(10, 30.0, 150_000.0), create_emitter(20, 130.0, 50_000.0)];
    for frame_count in 1..=30 {
        let counts = fixture.step_frame(0.04, &sprites).get_counts();
        assert!(counts.live <= 10_000);
        assert_near((counts.born + counts.dropped) as u32, 8000 * frame_count, 2);
    }
    let particles = fixture.read_particles();
    assert!(particles.len() > 9500 && particles.iter().all(|particle| particle.age < 0.5));
    let compute_fraction =
        |predicate: fn(&Particle) -> bool| f64::from(count_matching(&particles, predicate)) / particles.len() as f64;
    assert_near(compute_fraction(|particle| particle.red == 20), 0.25, 0.005);
    assert_near(compute_fraction(|particle| particle.position.y < 60.0), 0.5, 0.01);
    assert_eq!(fixture.run_for(0.6, 20.0, &[]).get_counts().live, 0);
}

#[test]
fn no_spawn_is_dropped_below_80_percent_occupancy_with_mixed_lifetimes() {
    let mut fixture = Fixture::with_capacity(
        get_shared_gpu(),
        20_000,
        [Ramp { lifetime: 0.1, ..create_ramp(10) }, Ramp { lifetime: 30.0, ..create_ramp(20) }],
    );
    let counts = fixture
        .run_for(40.0, 10.0, &[create_emitter(10, 30.0, 20_000.0), create_emitter(20, 130.0, 399.0)])
        .get_counts();
    assert_eq!(counts.dropped, 0);
    assert_near(counts.live, 2000 + 11_970, 20);
    assert_eq!(fixture.read_particles().len(), counts.live as usize);
}

#[test]
fn pool_spans_multiple_bindings_and_exceeds_dispatch_limit() {
    let child = Some(Child { red: 20, count: 1.0, on: ChildTrigger::Death });
    let ramps = [
        Ramp { lifetime: 0.25, child, ..create_colored_ramp(10, 0xff0000ff) },
        Ramp { speed: 0.0, ..create_colored_ramp(20, 0x00ff00ff) },
        create_colored_ramp(30, 0x0000ffff),
    ];
    let mut fixture = Fixture::with_capacity(get_limited_gpu(), 400_000, ramps);
    let create_burst =
        |ramp_id, count| create_rect(CENTER, Vec2::splat(100.0), create_emission(ramp_id, Emission::Burst(count)));
    let sum = fixture
        .render_frame(0.2, &[create_burst(30, 40_000.0), create_burst(10, 50_000.0), create_burst(30, 260_000.0)])
        .sum_texels();
    assert_eq!(sum, Vec4::new(50_000.0, 0.0, 300_000.0, 0.0));
    assert_eq!(
        fixture.step_frame(0.2, &[]).render_frame(0.2, &[]).sum_texels(),
        Vec4::new(0.0, 50_000.0, 300_000.0, 0.0)
    );
    assert_eq!((fixture.read_particles().len(), fixture.get_counts().died), (350_000, 50_000));
}

#[test]
fn capacity_change_preserves_live_particles() {
    let mut fixture = Fixture::with_capacity(get_limited_gpu(), 100_000, [Ramp { speed: 8.0, ..create_ramp(255) }]);
    let burst = create_rect(
        CENTER,
        Vec2::splat(100.0),
        Control { speed: 1.0, ..create_emission(255, Emission::Burst(90_000.0)) },
    );
    let before = fixture.step_frame(0.5, &[burst]).read_particles();
    let set_capacity = |fixture: &mut Fixture, capacity| {
        fixture.simulation.set_settings(ParticleSettings { capacity, ..Default::default() }).unwrap()
    };
    set_capacity(&mut fixture, 300_000);
    set_capacity(&mut fixture, 95_000);
    fixture.record_step(&mut get_limited_gpu().device().create_command_encoder(&Default::default()), 0.0, &[]);
    assert!(fixture.read_particles() == before);
    assert_vector_near(
        fixture.step_frame(0.5, &[]).read_particles()[77].position,
        before[77].position + dvec2(4.0, 0.0),
        0.01,
    );
    set_capacity(&mut fixture, 1000);
    let counts = fixture.step_frame(0.5, &[]).get_counts();
    assert_eq!((counts.live, counts.died, fixture.read_particles().len()), (1000, 89_000, 1000));
}

#[test]
fn pool_uses_16_to_17_bytes_per_particle() {
    let pool_bytes =
        Fixture::with_capacity(get_shared_gpu(), 1_000_000, [create_ramp(255)]).simulation.get_pool_bytes();
    assert!((16_000_000..=17_000_000).contains(&pool_bytes), "{pool_bytes}");
}

#[test]
fn capacity_out_of_range_returns_typed_error() {
    for capacity in [0, 1 << 30] {
        let result =
            Simulation::new(get_limited_gpu(), ParticleSettings { capacity, ..Default::default() }, Default::default());
        assert!(matches!(result, Err(SetupError::Capacity { requested: asked, .. }) if asked == capacity));
    }
}

#[test]
fn clear_removes_all_particles_and_keeps_counts_consistent() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(0.1, &[create_emitter(255, 80.0, 5000.0)]).simulation.clear();
    assert_eq!(fixture.read_particles().len(), 0);
    let counts = fixture.step_frame(0.1, &[create_emitter(255, 80.0, 100.0)]).get_counts();
    assert_eq!((counts.live, counts.died, fixture.read_particles().len()), (10, 500, 10));
}

#[test]
fn burst_into_full_pool_keeps_its_proportional_part() {
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 8000, [create_ramp(10), create_ramp(20)]);
    fixture.run_for(1.0, 10.0, &[create_emitter(10, 30.0, 12_000.0)]);
    let particles = fixture.step_frame(0.1, &[create_point_burst(20, 4000.0, CENTER, 0.0, 0.0)]).read_particles();
    assert_near(count_matching(&particles, |particle| particle.red == 20), 2000, 30);
    let counts = fixture.get_counts();
    assert_eq!((counts.live, counts.dropped), (8000, 8000));
}

#[test]
fn overloaded_emitter_has_no_gaps_in_time() {
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 10_000, [Ramp { lifetime: 1.0, ..create_ramp(10) }]);
    let particles = fixture.run_for(2.5, 20.0, &[create_emitter(10, 80.0, 40_000.0)]).read_particles();
    for tenth in 0..10 {
        assert_near(count_matching(&particles, |particle| (10.0 * particle.age) as u32 == tenth), 1000, 130);
    }
}

#[test]
fn full_pool_thins_children_of_every_parent_and_counts_them() {
    let parent = Ramp {
        lifetime: 0.15,
        child: Some(Child { red: 20, count: 60.0, on: ChildTrigger::Death }),
        ..create_ramp(10)
    };
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 4000, [parent, Ramp { speed: 0.0, ..create_ramp(20) }]);
    let bursts = [20.0, 140.0].map(|x| create_point_burst(10, 100.0, dvec2(x, 60.0), 0.0, 0.0));
    let particles = fixture.step_frame(0.1, &bursts).run_for(0.3, 10.0, &[]).read_particles();
    assert_near(count_matching(&particles, |particle| particle.position.x < 80.0), 2000, 2);
    assert_eq!((particles.len(), fixture.get_counts().dropped), (4000, 8000));
}

#[test]
fn nothing_is_dropped_while_population_fits() {
    let parent =
        Ramp { lifetime: 0.15, child: Some(Child { red: 20, count: 1.0, on: ChildTrigger::Death }), ..create_ramp(10) };
    let ramps = [parent, Ramp { lifetime: 0.3, ..create_ramp(20) }];
    let mut fixture = Fixture::with_capacity(get_shared_gpu(), 20_000, ramps);
    fixture.step_frame(0.1, &[create_point_burst(10, 18_000.0, CENTER, 0.0, 0.0)]);
    assert_eq!(fixture.run_for(0.2, 10.0, &[]).get_counts().live, 18_000);
    // A third of this stream is replaced in each frame.
    let counts = fixture.run_for(0.3, 10.0, &[]).run_for(1.0, 10.0, &[create_emitter(20, 80.0, 60_000.0)]).get_counts();
    assert_near(counts.live, 18_000, 100);
    assert_eq!(counts.dropped, 0);
}

#[test]
fn cycle_of_child_ramps_runs_until_its_last_particle_and_then_goes_idle() {
    let create_link = |red, child_id, count| Ramp {
        lifetime: 0.1,
        speed: 0.0,
        child: Some(Child { red: child_id, count, on: ChildTrigger::Death }),
        ..create_ramp(red)
    };
    for (count, expected_live_count) in [(1.0, 8), (0.3, 0)] {
        let mut fixture = Fixture::new([create_link(10, 20, count), create_link(20, 10, count)]);
        fixture.step_frame(0.01, &[create_point_burst(10, 8.0, CENTER, 0.0, 0.0)]);
        for _ in 0..50 {
            fixture.step_frame(0.05, &[]);
        }
        let frame = Frame::new(0.02, fixture.camera, &[]);
        submit_commands(&fixture.gpu, |encoder| {
            fixture.simulation.step_and_splat(encoder, &frame, &mut fixture.layers)
        });
        assert_eq!(
            (fixture.get_counts().live, fixture.layers.get_texture(0).is_some()),
            (expected_live_count, expected_live_count > 0)
        );
    }
}
