use sparkfield::glam::{DVec2, dvec2};
use wgpu::TextureFormat;

use super::*;
use crate::painter::{Painter, ZONE_ORIGIN};

#[test]
fn zones_keep_world_position_and_direction_for_any_camera_and_format() {
    let headless = lock_headless();
    // GL cannot render to 32-bit float textures.
    let is_gl = headless.adapter.backend == wgpu::Backend::Gl;
    let widest_format = if is_gl { TextureFormat::Rgba16Float } else { TextureFormat::Rgba32Float };
    for (format, rotation, zoom) in
        [(TextureFormat::Rgba8Unorm, 20.0, 1.0), (TextureFormat::Rgba16Float, -115.0, 0.8), (widest_format, 200.0, 1.5)]
    {
        let mut painter = Painter::new(&headless.gpu, format).unwrap();
        (painter.camera.rotation, painter.camera.zoom) = (rotation, zoom);
        let image = run_host(&headless, &mut painter, 1, 0.05).unwrap();

        let spawned: Vec<_> =
            read_particles(&headless, &mut painter.field).into_iter().filter(|particle| particle.red == 200).collect();
        let count = spawned.len() as f64;
        assert!((count / (24.0 * 10.0 * 60.0 * 0.05) - 1.0).abs() < 0.04, "{format:?}: {count}");
        let get_spawn_position =
            |particle: &Particle| particle.position - ZONE_ORIGIN - (particle.velocity * particle.age).as_dvec2();
        let mean_spawn_position = spawned.iter().map(get_spawn_position).sum::<DVec2>() / count;
        assert!(mean_spawn_position.distance(dvec2(-10.0, 70.0)) < 1.0, "{format:?}: {mean_spawn_position}");
        let mean_direction = spawned.iter().map(|particle| particle.velocity.as_dvec2()).sum::<DVec2>().normalize();
        assert!(mean_direction.angle_to(DVec2::NEG_Y).abs() < 1.5_f64.to_radians(), "{format:?}: {mean_direction}");

        let output_position =
            painter.camera.world_to_view(UVec2::new(480, 270), ZONE_ORIGIN + dvec2(-10.0, 66.0)) * 2.0;
        assert!(compute_mean(&get_neighborhood(&image, output_position.as_uvec2(), 5)).x > 80.0, "{format:?}");
    }
}

#[test]
fn painted_wind_accelerates_particles_along_world_x() {
    let headless = lock_headless();
    let mut painter = Painter::new(&headless.gpu, TextureFormat::Rgba8Unorm).unwrap();
    run_host(&headless, &mut painter, 15, 0.1).unwrap();
    let particles = read_particles(&headless, &mut painter.field);
    let compute_mean_velocity_x = |ages: Range<f32>| {
        let velocities: Vec<_> = particles
            .iter()
            .filter(|particle| ages.contains(&particle.age))
            .map(|particle| particle.velocity.x)
            .collect();
        velocities.iter().sum::<f32>() / velocities.len() as f32
    };
    // Particles enter the wind after about 0.55 s, and it accelerates them at 90 px/s².
    assert!(compute_mean_velocity_x(0.0..0.4).abs() < 4.0, "{}", compute_mean_velocity_x(0.0..0.4));
    assert!((65.0..90.0).contains(&compute_mean_velocity_x(1.4..1.5)), "{}", compute_mean_velocity_x(1.4..1.5));
}

#[test]
fn srgb_control_texture_error_names_the_format() {
    let error = Painter::new(&lock_headless().gpu, TextureFormat::Rgba8UnormSrgb).err().unwrap().to_string();
    assert!(error.contains("Rgba8UnormSrgb") && error.contains("create it as Rgba8Unorm"), "{error}");
}
