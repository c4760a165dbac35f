use std::f32::consts::PI;

use super::fixture::*;

fn create_static_burst(ramp_id: u8, position: DVec2) -> Sprite {
    create_point_burst(ramp_id, 1.0, position, 0.0, 0.0)
}

fn create_flipbook(frames: Vec<Picture>, additive: bool) -> Flipbook {
    Flipbook { frames, fps: 0.0, looping: true, additive, spin: 0.0, align: false }
}

#[test]
fn pixel_look_shows_newest_particle_in_exact_stepped_color() {
    let colors = Gradient::steps(&[0x123456ff, 0xfedcbaff].map(Color::hex));
    let with_pixel_look = |ramp| Ramp { look: Look::Pixel, size: vec![2.0], lifetime: 1.0, ..ramp };
    let mut fixture = Fixture::new([
        with_pixel_look(create_colored_ramp(200, 0xff0000ff)),
        with_pixel_look(Ramp { colors, ..create_ramp(10) }),
        create_ramp(100),
    ]);
    let to_srgb_bytes = |linear: Vec4| {
        Color([Color::encode_srgb(linear.x), Color::encode_srgb(linear.y), Color::encode_srgb(linear.z), linear.w])
            .to_bytes()
    };
    fixture.step_frame(0.1, &[create_static_burst(200, CENTER), create_static_burst(100, CENTER)]);
    let first_image = fixture.render_frame(0.1, &[create_static_burst(10, CENTER)]);
    assert_eq!(
        (to_srgb_bytes(first_image.get_texel(80, 60)), first_image.sum_texels().w),
        ([0x12, 0x34, 0x56, 255], 4.0)
    );
    assert_eq!(to_srgb_bytes(fixture.render_frame(0.45, &[]).get_texel(81, 61)), [0xfe, 0xdc, 0xba, 255]);
}

#[test]
fn disc_profile_is_equal_on_every_render_path() {
    // A constant size is convolved from points, a small varying size is splatted, and a large size is rasterised.
    for size in [vec![7.0], vec![7.0, 7.0, 12.0], vec![7.0, 7.0, 40.0]] {
        let mut fixture = Fixture::new([Ramp { look: Look::Disc { additive: true }, size, ..create_ramp(255) }]);
        let image = fixture
            .render_frame(0.1, &[create_static_burst(255, CENTER + 0.5), create_static_burst(255, dvec2(-2.5, 20.5))]);
        for (x, y, radius) in [(81, 61, 0.0_f32), (83, 61, 2.0), (81, 58, 3.0), (81, 65, 4.0), (1, 21, 3.0)] {
            assert_near(image.get_texel(x, y).y, (1.0 - (radius / 3.5).powi(2)).max(0.0).powi(2), 0.002);
        }
        assert_eq!(image.sum_texels().w, 0.0);
    }
}

#[test]
fn size_follows_curve_and_zoom() {
    let mut fixture = Fixture::new([Ramp {
        look: Look::Disc { additive: true },
        size: vec![4.0, 24.0],
        lifetime: 1.0,
        ..create_ramp(255)
    }]);
    assert_near(
        fixture.render_frame(0.25, &[create_static_burst(255, CENTER)]).sum_texels().x,
        PI / 3.0 * 4.5 * 4.5,
        0.3,
    );
    fixture.camera.zoom = 2.0;
    assert_near(fixture.render_frame(0.5, &[]).sum_texels().x, PI / 3.0 * 19.0 * 19.0, 2.0);
}

#[test]
fn streak_extends_backward_along_velocity() {
    for (width, degrees) in [(1.0, 0.0), (1.0, 60.0), (6.0, 200.0)] {
        let mut fixture =
            Fixture::new([Ramp { look: Look::Streak { seconds: 0.1 }, size: vec![width], ..create_ramp(255) }]);
        let image = fixture.render_frame(0.125, &[create_point_burst(255, 1.0, CENTER + 0.5, 1.0, degrees)]);
        let mut total_intensity = 0.0;
        for (index, texel) in image.texels.iter().enumerate().filter(|(_, texel)| texel.x > 0.0) {
            let offset = uvec2(index as u32 % image.size.x, index as u32 / image.size.x).as_vec2() - vec2(81.0, 61.0);
            assert_near(offset.dot(heading(degrees)), 15.0, 10.6 + width / 2.0);
            assert_near(offset.perp_dot(heading(degrees)), 0.0, 0.6 + width / 2.0);
            total_intensity += texel.x;
        }
        assert_near(total_intensity, width * (12.0 + width), width * (2.0 + 0.3 * width));
    }
}

#[test]
fn alpha_blended_particles_are_drawn_in_spawn_order() {
    let white = create_image(1, &[[255; 4]]);
    let with_quad_look =
        |ramp| Ramp { look: Look::Quad(create_flipbook(vec![white.clone()], false)), size: vec![10.0], ..ramp };
    let mut fixture = Fixture::new([
        with_quad_look(create_colored_ramp(200, 0xff0000ff)),
        with_quad_look(create_colored_ramp(10, 0x0000ff80)),
        Ramp { lifetime: 0.15, ..create_ramp(100) },
    ]);
    let filler_emitter = create_rect(dvec2(20.0, 20.0), Vec2::ONE, create_emission(100, Emission::Rate(50_000.0)));
    fixture
        .step_frame(0.1, &[create_static_burst(200, CENTER), filler_emitter.clone()])
        .step_frame(0.1, &[filler_emitter.clone(), create_static_burst(10, CENTER)]);
    for _ in 0..3 {
        let actual = fixture.render_frame(0.1, std::slice::from_ref(&filler_emitter)).get_texel(81, 61);
        assert!(actual.abs_diff_eq(Vec4::new(0.498, 0.0, 0.502, 1.0), 0.002), "{actual}");
    }
}

#[test]
fn flipbook_plays_over_lifetime_or_loops_at_its_frame_rate() {
    let frames: Vec<_> =
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map(|color| create_image(2, &[color; 4])).into();
    for (fps, expected) in [(0.0, [Vec4::X, Vec4::Y, Vec4::Z]), (8.0, [Vec4::Z, Vec4::Y, Vec4::Y])] {
        let look = Look::Quad(Flipbook { fps, ..create_flipbook(frames.clone(), true) });
        let mut fixture = Fixture::new([Ramp { look, size: vec![2.0], lifetime: 1.0, ..create_ramp(255) }]);
        let sums = [
            fixture.render_frame(0.3, &[create_static_burst(255, CENTER + 0.3)]),
            fixture.render_frame(0.3, &[]),
            fixture.render_frame(0.3, &[]),
        ]
        .map(|image| image.sum_texels());
        assert_eq!(sums, expected.map(|color| 4.0 * color));
    }
}

#[test]
fn quad_spins_or_aligns_with_velocity() {
    let arrow = create_image(2, &[[255, 0, 0, 255], [0, 255, 0, 255]]);
    for (width, spin, align) in [(12.0, 180.0, false), (40.0, 180.0, false), (12.0, 0.0, true)] {
        let look = Look::Quad(Flipbook { spin, align, ..create_flipbook(vec![arrow.clone()], true) });
        let mut fixture = Fixture::new([Ramp { look, size: vec![width], speed: 0.5, ..create_ramp(255) }]);
        let image = fixture.render_frame(0.5, &[create_point_burst(255, 1.0, CENTER + 0.5, 1.0, 90.0)]);
        let sample_distance = (width * 0.4) as u32;
        assert!(
            image.get_texel(81, 61 - sample_distance).y > 0.9 && image.get_texel(81, 61 + sample_distance).x > 0.9,
            "{width}"
        );
        assert_eq!(image.get_texel(81 + sample_distance, 61), Vec4::ZERO);
    }
}

#[test]
fn size_and_color_jitter_vary_per_particle_and_are_constant_over_time() {
    let colors = Gradient::even(&[0xff0000ff, 0x0000ffff].map(Color::hex));
    let jitter = Jitter { size: 0.5, color: 0.5, ..Default::default() };
    let mut fixture = Fixture::new([Ramp {
        look: Look::Disc { additive: true },
        size: vec![8.0],
        colors,
        jitter,
        ..create_ramp(255)
    }]);
    let row: Vec<_> =
        (0..10).map(|index| create_static_burst(255, dvec2(8.5 + 15.0 * f64::from(index), 60.5))).collect();
    let (first, later) = (fixture.render_frame(0.01, &row), fixture.render_frame(0.01, &[]));
    let compute_range = |get_value: &dyn Fn(u32) -> f32| {
        let values = (0..10).map(|index| get_value(9 + 15 * index));
        values.clone().fold(0.0, f32::max) - values.fold(f32::MAX, f32::min)
    };
    assert!(compute_range(&|x| first.get_texel(x, 61).x) > 0.2);
    assert!(compute_range(&|x| first.get_texel(x + 3, 61).x / first.get_texel(x, 61).x) > 0.2);
    assert!(first.texels.iter().zip(later.texels).all(|(old, new)| old.abs_diff_eq(new, 0.02)));
}

#[test]
fn palette_and_frame_jitter_are_uniform_and_constant_over_lifetime() {
    let colors = Gradient::steps(&[0xff0000ff, 0x00ff00ff, 0x0000ffff].map(Color::hex));
    let frames = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map(|color| create_image(1, &[color])).into();
    let look = Look::Quad(Flipbook { fps: 0.01, ..create_flipbook(frames, true) });
    for ramp in [
        Ramp { colors, jitter: Jitter { palette: 1.0, ..Default::default() }, ..create_ramp(255) },
        Ramp { look, jitter: Jitter { frame: 1.0, ..Default::default() }, ..create_ramp(255) },
    ] {
        let mut fixture = Fixture::new([ramp]);
        let first = fixture
            .render_frame(0.5, &[create_rect(CENTER, Vec2::splat(100.0), create_emission(255, Emission::Rate(6000.0)))])
            .sum_texels();
        assert!(first.truncate().abs_diff_eq(Vec3::splat(1000.0), 90.0), "{first}");
        assert_eq!(fixture.render_frame(10.0, &[]).sum_texels(), first);
    }
}

#[test]
fn burst_without_lifetime_jitter_has_many_constant_appearances() {
    let colors = Gradient::even(&[Color::hex(0x000000ff), Color::WHITE]);
    let jitter = Jitter { palette: 1.0, ..Default::default() };
    let mut fixture = Fixture::new([Ramp { look: Look::Pixel, colors, jitter, speed: 16.0, ..create_ramp(255) }]);
    let burst = create_rect(
        CENTER,
        Vec2::splat(100.0),
        Control { speed: 1.0, ..create_emission(255, Emission::Burst(1500.0)) },
    );
    let [first, later] = [(1e-6, vec![burst]), (0.5, vec![])].map(|(dt, sprites)| {
        let image = fixture.render_frame(dt, &sprites);
        image.texels.iter().filter(|texel| texel.w > 0.0).map(|texel| texel.x.to_bits()).collect::<Vec<_>>()
    });
    assert!(first.iter().collect::<std::collections::HashSet<_>>().len() > 230);
    assert_eq!(first, later);
}

#[test]
fn aligned_quad_keeps_its_heading_at_rest() {
    let bar = Look::Quad(Flipbook { align: true, ..create_flipbook(vec![create_image(8, &[[255; 4]; 8])], true) });
    let stop = create_global_sprite(create_steering(-1.0, 0.0));
    for (drag, sprites) in [(8.0, vec![]), (0.0, vec![stop])] {
        let mut fixture = Fixture::new([Ramp { look: bar.clone(), size: vec![48.0], drag, ..create_ramp(255) }]);
        fixture.step_frame(1e-6, &[create_point_burst(255, 1.0, CENTER, 0.5, 60.0)]).run_for(2.0, 60.0, &sprites);
        let (image, particle) = (fixture.render_frame(0.0, &[]), fixture.read_single_particle());
        let tip = (particle.position.as_vec2() + 1.0 + 20.0 * heading(60.0)).as_uvec2();
        assert!(particle.velocity.length() < 0.01 && image.get_texel(tip.x, tip.y).x > 0.9, "{particle:?}");
        // A scheme that no longer aligns it leaves it at rest.
        fixture.simulation.set_scheme(&Scheme { ramps: vec![create_ramp(255)] }).unwrap();
        assert_vector_near(fixture.step_frame(0.1, &[]).read_single_particle().position, particle.position, 0.01);
    }
}

#[test]
fn flipbook_that_does_not_loop_holds_its_last_frame() {
    let frames = [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]].map(|color| create_image(1, &[color]));
    let look = Look::Quad(Flipbook { fps: 10.0, looping: false, ..create_flipbook(frames.into(), true) });
    let mut fixture = Fixture::new([Ramp { look, size: vec![4.0], ..create_ramp(255) }]);
    let image = fixture.render_frame(0.35, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)]);
    assert_eq!(image.get_texel(81, 61).truncate(), Vec3::Z);
}
