//! The `--size` option of `render` and `bake`.

use image::{Rgba, RgbaImage, imageops::crop_imm};

use crate::studio::{Studio, compute_max_difference, sum_color_channels};

/// Everything that depends on the view's size, with the control sprites near its edges.
const SCENE: &str = r##"
view = { size = [160, 120], margin = 8, background = "sky.png", control_size = [80, 60], distortion_size = [80, 60] }
camera.velocity = [10, 0]
particles.capacity = 20_000
ramp = [
    { name = "spark", colors = ["#ffc060"], lifetime = 2, speed = 260, spread = 30 },
    { name = "flake", colors = ["#ffffff"], lifetime = 2, speed = 500, spread = 20, wrap = true },
]
sprite = [
    { shape = "disc", position = [80, 112], size = 6, ramp = "spark", rate = 600, speed = 1, direction = 90, force = 0 },
    { shape = "rect", position = [80, 100], size = [40, 8], speed = 1, direction = 0 },
    { shape = "rect", position = [80, 6], size = [140, 8], collision = "solid" },
    { shape = "disc", position = [10, 60], size = 6, ramp = "flake", rate = 300, speed = 1, force = 0, fixed_to_view = true },
    { target = "scene", shape = "rect", position = [72, 56], size = 8, tint = "#ff0000", fixed_to_view = true },
    { target = "scene", shape = "disc", position = [88, 62], size = 8, tint = "#00ff00", parallax = 0.5 },
    { target = "distortion", shape = "wave", position = [70, 60], radius = 14, width = 6, strength = 3, fixed_to_view = true },
]
"##;

fn create_studio(scene: &str) -> Studio {
    let studio = Studio::with_scene(scene);
    let sky = RgbaImage::from_fn(8, 6, |x, y| Rgba([x as u8 * 12, y as u8 * 16, 60, 255]));
    sky.save(studio.get_path("sky.png")).unwrap();
    studio
}

/// Returns the image and the particle rows at 0.8 s.
fn render_scene(studio: &Studio, options: &str) -> (RgbaImage, Vec<u8>) {
    studio.run_expecting_success(&format!(
        "render scene.toml --time 0.8 --fps 10 --out a.png --particles a.csv {options}"
    ));
    (studio.load_image("a.png"), studio.read_file("a.csv"))
}

#[test]
fn smaller_size_is_an_exact_crop() {
    let studio = create_studio(&format!("{SCENE}[glow]\nthreshold = 0.2\n[depth_of_field]\nfocus = 500"));
    for (scale, [x, y, width, height]) in [(1.0, [59, 45, 41, 30]), (2.5, [148, 113, 103, 75])] {
        let (full_image, full_rows) = render_scene(&studio, &format!("--scale {scale}"));
        let (image, rows) = render_scene(&studio, &format!("--scale {scale} --size 41x30"));
        assert!(rows == full_rows && rows.len() > 10_000);
        assert!(image == crop_imm(&full_image, x, y, width, height).to_image(), "scale {scale}");

        let options = format!("--start 0.7 --time 0.1 --fps 10 --scale {scale} --size 41x30");
        studio.run_expecting_success(&format!("bake scene.toml {options} --out f#.png"));
        assert!(studio.load_image("f0.png") == image, "scale {scale}");
    }
}

#[test]
fn small_crop_at_a_large_scale_is_exact_without_rendering_the_whole_view() {
    let scene = SCENE.replace("strength = 3,", "strength = 3, end = 0.3,");
    let studio = create_studio(&scene);
    let (full_image, image) =
        (render_scene(&studio, "--scale 21").0, render_scene(&studio, "--scale 21 --size 23x16").0);
    assert_eq!(
        compute_max_difference(&image, &crop_imm(&full_image, 68 * 21, 52 * 21, 23 * 21, 16 * 21).to_image()),
        0
    );

    // The whole view would be 40,000 pixels wide.
    let studio = create_studio(&scene.replace("[160, 120]", "[1000, 120]"));
    let [small, large] = [1, 40].map(|scale| render_scene(&studio, &format!("--scale {scale} --size 8x8")).0);
    assert!(
        large.width() == 320 && large.enumerate_pixels().all(|(x, y, pixel)| pixel == small.get_pixel(x / 40, y / 40))
    );
}

#[test]
fn larger_size_keeps_the_particles_and_the_layout_of_the_view() {
    let studio = create_studio(SCENE);
    let (view_image, view_rows) = render_scene(&studio, "--scale 2");
    // Each size with the position of the view's corner in it.
    for (size, x, y) in [("260x181", 100, 62), ("200x120", 40, 0)] {
        let (image, rows) = render_scene(&studio, &format!("--scale 2 --size {size}"));
        assert!(rows == view_rows, "{size}");
        // The offsets of the distortion target are rounded at different coordinates.
        let difference = compute_max_difference(&crop_imm(&image, x, y, 320, 240).to_image(), &view_image);
        assert!(difference <= 1, "{size}: {difference}");
        assert_eq!(image.get_pixel(x - 30, y + 2), image.get_pixel(x + 29 - 32, y + 2), "the background is mirrored");
    }
}

#[test]
fn larger_size_shows_an_emitter_that_cannot_reach_the_view() {
    let studio = Studio::with_scene(
        "view.size = [32, 32]\nramp = [{ name = 'still', speed = 0, lifetime = 2 }]\n\
         sprite = [{ shape = 'disc', position = [-150, 16], size = 10, ramp = 'still', burst = 200, start = 0.3 }]",
    );
    let (image, rows) = render_scene(&studio, "--size 400x20");
    assert_eq!(rows.iter().filter(|&&byte| byte == b'\n').count(), 1 + 200);
    let emitter_brightness = sum_color_channels(&crop_imm(&image, 28, 4, 12, 12).to_image());
    assert!(emitter_brightness > 5000 && emitter_brightness == sum_color_channels(&image));
}
