//! `sparkfield render`.

use std::cmp::Ordering::{Greater, Less};

use crate::studio::{FOUNTAIN_SCENE, Studio, check_exit_status, format_oversized_sprite, sum_color_channels};

pub fn read_particle_csv(studio: &Studio, name: &str) -> Vec<Vec<f64>> {
    let text = String::from_utf8(studio.read_file(name)).unwrap();
    assert_eq!(text.lines().next(), Some("x,y,vx,vy,age,lifetime,red"));
    text.lines().skip(1).map(|line| line.split(',').map(|cell| cell.parse().unwrap()).collect()).collect()
}

#[test]
fn csv_lists_the_live_particles_of_the_last_frame() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    // 0.27 s at 20 fps rounds to five frames, which is 0.25 s.
    studio.run_expecting_success("render scene.toml --time 0.27 --fps 20 --out new/a.png --particles new/a.csv");
    let particles = read_particle_csv(&studio, "new/a.csv");
    assert!(particles.len().abs_diff(300) <= 10, "{}", particles.len());
    for particle in particles {
        let [x, y, vx, vy, age, lifetime, ramp_id] = particle[..] else { panic!("{particle:?}") };
        assert!((vx.hypot(vy) - 60.0).abs() < 1.0 && vy < 0.0, "{particle:?}");
        assert!((x - vx * age - 32.0).hypot(y - vy * age - 40.0) < 3.5, "{particle:?}");
        assert!(age < 0.26 && (lifetime - 0.5).abs() < 0.01 && ramp_id == 200.0, "{particle:?}");
    }
    assert!(sum_color_channels(&studio.load_image("new/a.png")) > 10_000);
}

#[test]
fn scale_3_equals_nearest_neighbor_upscale_of_scale_1() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.run_expecting_success("render scene.toml --time 0.2 --out a.png");
    studio.run_expecting_success("render scene.toml --time 0.2 --out b.png --scale 3");
    let (small, large) = (studio.load_image("a.png"), studio.load_image("b.png"));
    assert_eq!((small.dimensions(), large.dimensions()), ((64, 48), (192, 144)));
    assert!(sum_color_channels(&small) > 10_000);
    assert!(large.enumerate_pixels().all(|(x, y, pixel)| pixel == small.get_pixel(x / 3, y / 3)));
}

#[test]
fn time_0_renders_only_the_background() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.run_expecting_success(
        "render scene.toml --time 0 --out a.png --particles a.csv --background #204060 --size 9x7",
    );
    assert_eq!(studio.load_image("a.png"), image::RgbaImage::from_pixel(9, 7, [0x20, 0x40, 0x60, 255].into()));
    assert!(read_particle_csv(&studio, "a.csv").is_empty());
}

#[test]
fn stage_images_are_written_for_enabled_stages_only() {
    let studio = Studio::with_scene(&format!("{FOUNTAIN_SCENE}\n[glow]\nthreshold = 0.1"));
    studio.run_expecting_success("render scene.toml --time 0.2 --out on.png --stages on");
    studio.run_expecting_success("render scene.toml --time 0.2 --out off.png --stages off --off glow,Depth-Of-Field");
    for name in ["control.png", "particles_0.png", "composed.png", "glow.png"] {
        let image = studio.load_image(&format!("on/{name}"));
        assert!(
            sum_color_channels(&image) > 0 && image.pixels().any(|pixel| pixel != image.get_pixel(0, 0)),
            "{name} is uniform"
        );
    }
    let stages = studio.list_directory("off");
    assert!(stages.contains(&"composed.png".into()) && !stages.contains(&"glow.png".into()), "{stages:?}");
    assert!(sum_color_channels(&studio.load_image("on.png")) > sum_color_channels(&studio.load_image("off.png")));
}

#[test]
fn effect_origin_is_centered_and_scene_origin_is_top_left() {
    let effect = "[[sprite]]\ntarget = 'scene'\nshape = 'disc'";
    let studio = Studio::with_scene(&format!("[view]\n{effect}"));
    studio.write_file("effect.toml", effect);
    for (subject, expected_ordering) in [("explosion", Greater), ("effect.toml", Greater), ("scene.toml", Less)] {
        studio.run_expecting_success(&format!("render {subject} --time 0.1 --out a.png"));
        let image = studio.load_image("a.png");
        let sum_region = |x, y| sum_color_channels(&image::imageops::crop_imm(&image, x, y, 40, 40).to_image());
        let (center, corner) = (sum_region(image.width() / 2 - 20, image.height() / 2 - 20), sum_region(0, 0));
        assert_eq!(center.cmp(&corner), expected_ordering, "{subject}");
    }
}

#[test]
fn source_image_of_the_scene_is_never_overwritten() {
    let studio = Studio::with_scene("[[sprite]]\nimage = 'jet.png'");
    studio.run_expecting_success("generate jet");
    let original_bytes = studio.read_file("jet.png");
    for command in ["render --out ./jet.png", "bake --out jet.json"] {
        assert!(studio.run_expecting_failure(&format!("{command} scene.toml --time 1")).contains("is a source file"));
        assert_eq!(studio.read_file("jet.png"), original_bytes);
    }
}

#[test]
fn warning_is_printed_only_when_the_pool_overflows() {
    for (capacity, should_warn) in [("50", true), ("20_000", false)] {
        let studio = Studio::with_scene(&FOUNTAIN_SCENE.replace("20_000", capacity));
        let stderr = studio.run_expecting_success("render scene.toml --time 0.3 --out a.png");
        assert_eq!(stderr.contains("raise `capacity`"), should_warn, "capacity {capacity}: {stderr}");
    }
}

#[test]
fn sprites_skipped_in_an_early_frame_are_reported() {
    for (command, target) in [("render --out a.png", "control"), ("bake --out a.gif", "scene")] {
        let studio = Studio::with_scene(&format!("{FOUNTAIN_SCENE}{}", format_oversized_sprite(target)));
        let stderr = studio.run_expecting_success(&format!("{command} scene.toml --time 0.5 --fps 20"));
        assert!(stderr.contains("sprites were skipped, up to 1 in one frame"), "{command}: {stderr}");
    }
}

#[test]
fn invalid_arguments_are_reported_and_leave_the_output_unchanged() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.write_file("a.png", "old");
    studio.write_file("broken.toml", "[view]\nsise = [1, 1]");
    for (arguments, expected_fragment) in [
        ("broken.toml --time 1", "sise"),
        ("missing.toml --time 1", "missing.toml"),
        ("explosoin --time 1", "explosion"),
        ("scene.toml --time -1", "expected a number in 0..="),
        ("scene.toml --time NaN", "expected a number in 0..="),
        ("scene.toml --time 1 --fps 0", "--fps"),
        ("scene.toml --time 80000 --fps 9000", "must be at most 10368000 frames"),
        ("scene.toml --time 1 --off bloom", "glow"),
        ("scene.toml --time 1 --size 4000x8 --scale 256", "width and height must be at most"),
        ("scene.toml --time 1 --particles a.png", "--out and --particles must differ"),
        ("scene.toml --time 1 --particles scene.toml/a.csv", "cannot write"),
    ] {
        let message = studio.run_expecting_failure(&format!("render {arguments} --out a.png"));
        assert!(message.contains(expected_fragment), "{arguments}: {message}");
    }
    assert!(studio.run_expecting_failure("render scene.toml --time 1 --out a.jpg").contains(".png"));
    assert_eq!(studio.read_file("a.png"), b"old");
    assert_eq!(studio.list_directory(""), ["a.png", "broken.toml", "scene.toml"]);
}

#[test]
fn missing_adapter_error_includes_driver_install_hint() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    let unavailable_backend = if cfg!(target_os = "macos") { "dx12" } else { "metal" };
    let output = studio
        .create_command("render scene.toml --time 1 --out a.png")
        .env("WGPU_BACKEND", unavailable_backend)
        .output();
    let message = check_exit_status(output.unwrap(), false);
    assert!(message.contains("no GPU adapter") && message.contains("Install"), "{message}");
}
