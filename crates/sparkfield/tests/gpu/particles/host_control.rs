use wgpu::{TextureFormat, TextureUsages};

use super::fixture::*;

fn create_host_control<T: bytemuck::NoUninit>(
    format: TextureFormat,
    size: UVec2,
    get_texel: impl Fn(UVec2) -> T,
) -> Option<PaintedControl> {
    let texture = Texture::new(get_shared_gpu().device(), "host control", size, format, TextureUsages::empty());
    let texels: Vec<T> = (0..size.y).flat_map(|y| (0..size.x).map(move |x| uvec2(x, y))).map(get_texel).collect();
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(size.x * size_of::<T>() as u32), ..Default::default() };
    get_shared_gpu().queue().write_texture(
        texture.texture().as_image_copy(),
        bytemuck::cast_slice(&texels),
        layout,
        texture.texture().size(),
    );
    Some(PaintedControl::new(texture.view()).unwrap())
}

#[test]
fn host_texture_spawns_its_density_at_any_resolution() {
    for divisor in [1, 4] {
        let mut fixture = Fixture::new([create_ramp(255)]);
        let is_in_region = |position: UVec2| {
            (position * divisor).cmpge(uvec2(32, 32)).all() && (position * divisor).cmplt(uvec2(52, 72)).all()
        };
        fixture.painted = create_host_control(TextureFormat::Rgba8Unorm, uvec2(224, 184) / divisor, |position| {
            [77, 128, 0, 102 * u8::from(is_in_region(position))]
        });
        let particles = fixture.run_for(0.5, 30.0, &[]).read_particles();
        assert_near(particles.len() as u32, 1600, 4);
        assert!(particles.iter().all(|particle| particle.red == 77 && (particle.lifetime - 8.0).abs() < 1e-4));
        let is_inside = |position: DVec2| (position - dvec2(10.0, 20.0)).abs().cmple(dvec2(10.01, 20.01)).all();
        assert!(particles.iter().all(|particle| is_inside(particle.position)));
    }
}

#[test]
fn host_texture_directions_are_relative_to_target_axes() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    fixture.camera.rotation = 30.0;
    fixture.painted = create_host_control(TextureFormat::Rgba32Float, uvec2(8, 8), |_| [0.0_f32, 1.0, 0.25, 0.5]);
    assert_vector_near(
        fixture.step_frame(0.125, &[create_point_burst(255, 1.0, CENTER, 0.0, 0.0)]).read_single_particle().velocity,
        75.0 * heading(120.0),
        0.2,
    );
}

#[test]
fn non_finite_texels_are_ignored_and_counted() {
    let mut fixture = Fixture::new([create_ramp(255)]);
    let texels = [[f32::NAN; 4], [1.0, f32::INFINITY, 0.0, 1.0], [1.0, 1.0, f32::NAN, 1.0], [0.0; 4]];
    fixture.painted = create_host_control(TextureFormat::Rgba32Float, uvec2(2, 2), |position| {
        texels[(position.x + 2 * position.y) as usize]
    });
    let particle =
        fixture.step_frame(0.125, &[create_point_burst(255, 1.0, dvec2(20.0, 20.0), 0.5, 0.0)]).read_single_particle();
    assert_vector_near(particle.position, dvec2(32.5, 20.0), 0.01);
    assert_eq!(fixture.get_counts().broken_texels, 3);
}

#[test]
fn out_of_range_texels_are_clamped() {
    let [out_of_range, in_range] =
        [[1e30, 1e30, 0.0, 1e30_f32], [1.0, 1.0, 0.0, 1.0]].map(|texel| {
            let mut fixture = Fixture::new([create_ramp(255)]);
            let negated = texel.map(|channel| -channel);
            fixture.painted = create_host_control(TextureFormat::Rgba32Float, uvec2(8, 8), |position| {
                if position.x == 4 { texel } else { negated }
            });
            fixture.step_frame(0.05, &[]).read_particles()
        });
    assert!(in_range.len() > 500 && out_of_range == in_range);
}

#[test]
fn unsupported_texture_format_is_rejected_with_its_cause() {
    for (format, expected_text) in [
        (TextureFormat::Rgba8UnormSrgb, "sRGB"),
        (TextureFormat::Rgba8Uint, "Rgba8Uint"),
        (TextureFormat::R8Unorm, "four"),
    ] {
        let texture =
            Texture::new(get_shared_gpu().device(), "host control", VIEW_SIZE, format, TextureUsages::empty());
        assert!(PaintedControl::new(texture.view()).unwrap_err().to_string().contains(expected_text));
    }
}
