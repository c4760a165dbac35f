use super::fixture::*;

#[test]
fn particle_is_one_pixel_of_ramp_color_at_its_age() {
    let colors = Gradient::even(&[0xffffffff, 0xff8000ff, 0x40000000].map(Color::hex));
    let mut fixture = Fixture::new([Ramp { colors: colors.clone(), lifetime: 1.0, ..create_ramp(255) }]);
    let mut sprites = vec![create_point_burst(255, 1.0, dvec2(30.5, 40.5), 0.0, 0.0)];
    for age in [0.2, 0.4, 0.6, 0.8] {
        let image = fixture.render_frame(0.2, &std::mem::take(&mut sprites));
        let expected = colors.sample_color(age).to_linear().truncate().extend(0.0);
        assert!(image.get_texel(31, 41).abs_diff_eq(expected, 0.002), "{} for {expected}", image.get_texel(31, 41));
        assert_eq!(image.sum_texels(), image.get_texel(31, 41));
    }
}

#[test]
fn accumulation_does_not_overflow_or_carry_between_channels() {
    for (rgba, intensity) in
        [(0xff0000ff, 1.0), (0x00ff00ff, 0.37), (0x0000ffff, 1.0), (0xff8040ff, 0.01), (0xffff00ff, 9000.0)]
    {
        // Colour jitter selects the extended kernel.
        for color in [0.0, 0.5] {
            let mut fixture = Fixture::new([Ramp {
                intensity,
                jitter: Jitter { color, ..Default::default() },
                ..create_colored_ramp(255, rgba)
            }]);
            let actual = fixture
                .render_frame(
                    0.01,
                    &[create_rect(CENTER + 0.5, Vec2::splat(0.9), create_emission(255, Emission::Burst(40_000.0)))],
                )
                .get_texel(81, 61)
                .truncate();
            let expected = (Color::hex(rgba).to_linear().truncate() * intensity * 40_000.0).min(Vec3::splat(65504.0));
            assert!((actual - expected).abs().cmple(expected * 0.003).all(), "{actual} for {expected}");
        }
    }
}

#[test]
fn color_below_quantum_is_rounded_without_bias() {
    let mut fixture = Fixture::new([Ramp { intensity: 0.0001, ..create_ramp(255) }]);
    let image = fixture.render_frame(
        0.01,
        &[create_rect(CENTER, Vec2::splat(100.0), create_emission(255, Emission::Burst(40_000.0)))],
    );
    assert_near(image.sum_texels().x, 4.0, 0.15);
}

fn create_fountain() -> (Vec<Ramp>, Vec<Sprite>) {
    let colors = Gradient::even(&[0xffffffff, 0xff8000ff, 0x40000000].map(Color::hex));
    let jitter = Jitter { speed: 0.5, lifetime: 0.9, color: 0.2, ..Default::default() };
    let spark = Ramp { colors, jitter, lifetime: 0.3, spread: 360.0, drag: 1.0, ..create_ramp(10) };
    let smoke = Ramp { red: 20, look: Look::Disc { additive: false }, size: vec![2.0, 9.0], ..spark.clone() };
    let create_emitter = |ramp_id, rate| {
        create_rect(CENTER, Vec2::splat(9.0), Control { speed: 0.5, ..create_emission(ramp_id, Emission::Rate(rate)) })
    };
    (
        vec![spark, smoke],
        vec![create_emitter(10, 60_000.0), create_emitter(20, 900.0), create_global_sprite(create_steering(0.3, 90.0))],
    )
}

#[test]
fn merged_and_unmerged_kernels_give_identical_images() {
    let (extended_ramps, mut sprites) = create_fountain();
    // Enough particles on one pixel to carry out of every channel, in the merge table and in the buffer.
    sprites.push(create_point_burst(10, 9000.0, CENTER + 0.5, 0.0, 0.0));
    let basic_ramps = vec![Ramp { jitter: Jitter::default(), ..extended_ramps[0].clone() }];
    let (device, queue) = create_device(wgpu::Limits::default());
    let gpu = Gpu::new(&device, &queue).unwrap();
    for ramps in [basic_ramps, extended_ramps] {
        let [unmerged, merged] = [false, true].map(|merges| {
            let mut fixture = Fixture::with_capacity(&gpu.with_splat_merging(merges), 50_000, ramps.clone());
            let count_before = gpu.count_compiled_pipelines();
            let fused = fixture.run_for(0.1, 30.0, &sprites).render_frame(0.02, &sprites);
            assert!(gpu.count_compiled_pipelines() > count_before, "merges = {merges} must select another kernel");
            fixture.layers = ParticleLayers::new(&fixture.gpu, VIEW_SIZE).unwrap();
            submit_commands(&gpu, |encoder| fixture.simulation.splat(encoder, &fixture.camera, &mut fixture.layers));
            assert!(fixture.read_layer(0) == fused, "the splat-only kernel differs with merges = {merges}");
            fused
        });
        assert!(merged.get_texel(81, 61).z > 100.0, "{}", merged.get_texel(81, 61));
        assert!(merged == unmerged);
    }
}

#[test]
fn same_seed_gives_same_image_and_zero_dt_repeats_it() {
    let (ramps, sprites) = create_fountain();
    let mut fixture = Fixture::new(ramps);
    let render_sequence = |fixture: &mut Fixture| fixture.run_for(0.5, 30.0, &sprites).render_frame(0.02, &sprites);
    let first = render_sequence(&mut fixture);
    assert!(first.sum_texels().x > 1000.0);
    assert!(fixture.render_frame(0.0, &sprites) == first);
    fixture.simulation.clear();
    assert!(render_sequence(&mut fixture) == first);
    fixture.simulation.clear();
    fixture.simulation.set_settings(ParticleSettings { seed: 2, ..fixture.simulation.settings() }).unwrap();
    assert!(render_sequence(&mut fixture) != first);
}

#[test]
fn second_view_renders_same_particles_from_its_own_camera() {
    let (ramps, sprites) = create_fountain();
    let mut fixture = Fixture::new(ramps);
    let first = fixture.run_for(0.3, 30.0, &sprites).render_frame(0.02, &sprites);
    assert!(first.sum_texels().x > 1000.0);
    // New layers, so that the first image cannot satisfy the comparison.
    fixture.layers = ParticleLayers::new(get_shared_gpu(), VIEW_SIZE).unwrap();
    submit_commands(get_shared_gpu(), |encoder| {
        fixture.simulation.splat(encoder, &fixture.camera, &mut fixture.layers)
    });
    assert!(fixture.read_layer(0) == first);

    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.step_frame(0.1, &[create_point_burst(255, 1.0, dvec2(90.2, 60.2), 0.0, 0.0)]);
    let camera = Camera { position: dvec2(70.0, 60.0), zoom: 2.0, rotation: 90.0 };
    submit_commands(get_shared_gpu(), |encoder| fixture.simulation.splat(encoder, &camera, &mut fixture.layers));
    assert_eq!(fixture.read_layer(0).get_texel(80, 101), Vec4::new(1.0, 1.0, 1.0, 0.0));
}

#[test]
fn view_larger_than_one_binding_renders_identically_in_bands() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let (device, queue) = create_device(limits);
    let (mut ramps, mut sprites) = create_fountain();
    ramps.push(Ramp { red: 30, look: Look::Disc { additive: true }, size: vec![3.0], ..ramps[0].clone() });
    sprites.push(create_rect(CENTER, Vec2::splat(100.0), create_emission(30, Emission::Rate(9000.0))));
    let [banded, unbanded] = [&Gpu::new(&device, &queue).unwrap(), get_shared_gpu()].map(|gpu| {
        let mut fixture = Fixture::with_capacity(gpu, 60_000, ramps.clone());
        fixture.layers = ParticleLayers::new(gpu, uvec2(320, 240)).unwrap();
        fixture.camera.zoom = 2.0;
        fixture.run_for(0.2, 30.0, &sprites).render_frame(0.02, &sprites)
    });
    assert!(unbanded.sum_texels().x > 1000.0);
    assert!(banded == unbanded);
}

#[test]
fn scheme_change_recolors_live_particles() {
    let mut fixture = Fixture::new([create_colored_ramp(255, 0xff0000ff)]);
    fixture.render_frame(0.1, &[create_point_burst(255, 1.0, CENTER + 0.5, 0.0, 0.0)]);
    fixture.simulation.set_scheme(&Scheme { ramps: vec![create_colored_ramp(1, 0x0000ffff)] }).unwrap();
    assert_eq!(fixture.render_frame(0.1, &[]).get_texel(81, 61), Vec4::Z);
}

#[test]
fn lut_image_maps_x_to_ramp_id_and_y_to_age() {
    let lut = create_image(2, &[[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255, 255, 0, 255]]);
    let base_ramp = Ramp { colors: Gradient::steps(&[]), lifetime: 1.0, ..create_ramp(255) };
    let mut fixture = Fixture::new(Scheme::from_lut(&lut, &base_ramp).ramps);
    let early = fixture.render_frame(
        0.25,
        &[
            create_point_burst(20, 1.0, dvec2(10.5, 10.5), 0.0, 0.0),
            create_point_burst(240, 1.0, dvec2(20.5, 10.5), 0.0, 0.0),
        ],
    );
    let late = fixture.render_frame(0.5, &[]);
    assert_eq!(
        [early.get_texel(11, 11), early.get_texel(21, 11), late.get_texel(11, 11), late.get_texel(21, 11)],
        [Vec4::X, Vec4::Y, Vec4::Z, Vec4::X + Vec4::Y]
    );
}

#[test]
fn ramp_renders_to_its_layer_and_inactive_layer_has_no_texture() {
    let mut fixture = Fixture::new([
        create_colored_ramp(10, 0xff0000ff),
        Ramp { layer: 3, lifetime: 0.2, ..create_colored_ramp(20, 0x00ff00ff) },
    ]);
    let first_layer = fixture.render_frame(
        0.1,
        &[create_point_burst(10, 2.0, CENTER, 0.0, 0.0), create_point_burst(20, 3.0, CENTER, 0.0, 0.0)],
    );
    assert_eq!((first_layer.sum_texels(), fixture.read_layer(3).sum_texels()), (2.0 * Vec4::X, 3.0 * Vec4::Y));
    assert!(fixture.layers.get_texture(1).is_none());
    fixture.step_frame(0.5, &[]).render_frame(0.1, &[]);
    assert!(fixture.layers.get_texture(3).is_none());
}
