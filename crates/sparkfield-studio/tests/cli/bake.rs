//! `sparkfield bake`.

use std::io::Cursor;
use std::ops::ControlFlow;

use image::codecs::{gif::GifDecoder, png::PngDecoder};
use image::{AnimationDecoder, Rgba, RgbaImage};
use sparkfield_scene::Scene;
use sparkfield_studio::bake::{Bake, Format};
use sparkfield_studio::headless::Headless;
use sparkfield_studio::output::Output;

use crate::studio::{FOUNTAIN_SCENE, Studio, compute_max_difference, sum_color_channels};

const TRANSLUCENT_SPRITE: &str =
    "[[sprite]]\ntarget = 'scene'\nshape = 'rect'\nposition = [8, 8]\nsize = 8\ntint = '#80808080'\n";

/// Returns the decoded frames and their total duration in milliseconds.
fn decode_animation<'a>(decoder: impl AnimationDecoder<'a>) -> (Vec<RgbaImage>, u128) {
    let frames = decoder.into_frames().collect_frames().unwrap();
    let duration_ms = frames.iter().map(|frame| std::time::Duration::from(frame.delay()).as_millis()).sum();
    (frames.into_iter().map(image::Frame::into_buffer).collect(), duration_ms)
}

fn decode_gif(studio: &Studio, name: &str) -> (Vec<RgbaImage>, u128) {
    decode_animation(GifDecoder::new(Cursor::new(studio.read_file(name))).unwrap())
}

fn decode_apng(studio: &Studio, name: &str) -> (Vec<RgbaImage>, u128) {
    decode_animation(PngDecoder::new(Cursor::new(studio.read_file(name))).unwrap().apng().unwrap())
}

/// Alpha-blends `image` over a uniform `gray` background in sRGB space, as an image viewer does.
fn blend_over_gray(image: &RgbaImage, gray: u8) -> RgbaImage {
    RgbaImage::from_fn(image.width(), image.height(), |x, y| {
        let [r, g, b, alpha] = image.get_pixel(x, y).0.map(f32::from);
        let [r, g, b] =
            [r, g, b].map(|channel| ((channel * alpha + f32::from(gray) * (255.0 - alpha)) / 255.0).round() as u8);
        Rgba([r, g, b, 255])
    })
}

#[test]
fn every_format_contains_the_same_frames_as_render() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.run_expecting_success("render scene.toml --time 0.3 --fps 10 --out third.png");
    for output_path in ["a.gif", "a.apng", "a.png", "frames/f%02d.png"] {
        studio.run_expecting_success(&format!("bake scene.toml --time 0.5 --fps 10 --out {output_path}"));
    }
    let third_frame = studio.load_image("third.png");
    assert_eq!(studio.list_directory("frames"), ["f00.png", "f01.png", "f02.png", "f03.png", "f04.png"]);
    assert_eq!(studio.load_image("frames/f02.png"), third_frame);
    // Adjacent frames must differ by far more than the tolerances below, or a blank or misplaced frame would pass.
    assert!(compute_max_difference(&studio.load_image("frames/f01.png"), &third_frame) > 100);
    for ((frames, duration_ms), tolerance) in [(decode_apng(&studio, "a.apng"), 0), (decode_gif(&studio, "a.gif"), 6)] {
        assert_eq!((frames.len(), duration_ms), (5, 500));
        assert!(compute_max_difference(&frames[2], &third_frame) <= tolerance);
    }

    let sheet: serde_json::Value = serde_json::from_slice(&studio.read_file("a.json")).unwrap();
    let frame = &sheet["frames"]["2"];
    let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| frame["frame"][key].as_u64().unwrap() as u32);
    let image = studio.load_image(sheet["meta"]["image"].as_str().unwrap());
    assert_eq!(image::imageops::crop_imm(&image, x, y, w, h).to_image(), third_frame);
    assert_eq!(frame["duration"], 100);
}

#[test]
fn gif_preserves_duration_at_unrepresentable_frame_rates() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    for (fps, expected_frame_count) in [(30, 18), (60, 30)] {
        studio.run_expecting_success(&format!("bake scene.toml --time 0.6 --fps {fps} --out a.gif"));
        let (frames, duration_ms) = decode_gif(&studio, "a.gif");
        assert_eq!((frames.len(), duration_ms), (expected_frame_count, 600));
    }
}

#[test]
fn frame_delays_exceed_the_10_ms_that_browsers_play_slowly() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    for fps in [95, 100, 240] {
        for output_path in ["a.apng", "a.gif"] {
            studio.run_expecting_success(&format!("bake scene.toml --time 0.2 --fps {fps} --out {output_path}"));
        }
        let apng = PngDecoder::new(Cursor::new(studio.read_file("a.apng"))).unwrap().apng().unwrap();
        for frames in
            [apng.into_frames(), GifDecoder::new(Cursor::new(studio.read_file("a.gif"))).unwrap().into_frames()]
        {
            let delays: Vec<_> = frames.map(|frame| std::time::Duration::from(frame.unwrap().delay())).collect();
            assert!(delays.iter().all(|delay| delay.as_millis() > 10), "{fps} fps: {delays:?}");
            assert!((delays.iter().sum::<std::time::Duration>().as_secs_f64() - 0.2).abs() < 1e-3, "{delays:?}");
        }
    }
}

#[test]
fn sheet_frames_are_keyed_by_index_in_playback_order() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.run_expecting_success("bake scene.toml --time 0.6 --fps 20 --out a.png");
    let text = String::from_utf8(studio.read_file("a.json")).unwrap();
    let keys: Vec<String> = (0..12).map(|frame_index| frame_index.to_string()).collect();
    assert!(keys.iter().map(|key| text.find(&format!("\"{key}\": {{")).unwrap()).is_sorted());
    let sheet: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&sheet["animations"]["a"], &sheet["meta"]["frameTags"][0]["to"]), (&keys.into(), &11.into()));
    studio.run_expecting_success("check a.json");
}

#[test]
fn gif_with_few_colors_is_lossless() {
    let studio = Studio::with_scene(&FOUNTAIN_SCENE.replace("spread = 60", "spread = 60\nlook = 'pixel'\nhard = true"));
    for output_path in ["a.apng", "a.gif"] {
        studio.run_expecting_success(&format!("bake scene.toml --time 0.6 --fps 20 --out {output_path}"));
    }
    let frames = decode_gif(&studio, "a.gif").0;
    assert!(frames[10] != frames[11]);
    assert!(frames == decode_apng(&studio, "a.apng").0);
}

#[test]
fn transparent_bake_matches_render_over_black_and_white() {
    let studio =
        Studio::with_scene(&format!("{FOUNTAIN_SCENE}{TRANSLUCENT_SPRITE}\n[glow]\nthreshold = 0.3\nradius = 8"));
    studio.run_expecting_success("bake scene.toml --start 0.2 --time 0.1 --fps 10 --transparent --out a.apng");
    studio.run_expecting_success("render scene.toml --time 0.3 --fps 10 --out black.png");
    studio.run_expecting_success("render scene.toml --time 0.3 --fps 10 --background white --off glow --out white.png");
    let baked = &decode_apng(&studio, "a.apng").0[0];
    assert_eq!(baked.get_pixel(63, 0)[3], 0);
    assert!(compute_max_difference(&blend_over_gray(baked, 0), &studio.load_image("black.png")) <= 1);

    let (over_white, rendered) = (blend_over_gray(baked, 255), studio.load_image("white.png"));
    assert!(
        over_white.get_pixel(8, 8)[0].abs_diff(rendered.get_pixel(8, 8)[0]) <= 1 && rendered.get_pixel(8, 8)[0] < 230
    );
    // Additive light may tint a white background, but must not darken its strongest channel.
    assert!(over_white.rows().skip(16).flatten().all(|pixel| pixel[0] >= 254));
}

#[test]
fn loop_starts_in_steady_state_and_wraps_without_discontinuity() {
    let studio = Studio::with_scene(
        &FOUNTAIN_SCENE.replace("speed = 60", "speed = 10").replace("1200", "60").replace("size = 4", "size = 16"),
    );
    studio.run_expecting_success("bake scene.toml --time 0.5 --fps 50 --loop --out a.apng");
    let (frames, _) = decode_apng(&studio, "a.apng");
    let sum_differences = |first: &RgbaImage, second: &RgbaImage| -> u32 {
        first.iter().zip(second.iter()).map(|(first, second)| u32::from(first.abs_diff(*second))).sum()
    };
    let max_adjacent_difference = frames.windows(2).map(|pair| sum_differences(&pair[0], &pair[1])).max().unwrap();
    assert!(sum_differences(&frames[24], &frames[0]) <= max_adjacent_difference * 5 / 4);
    assert!(
        sum_differences(&frames[12], &frames[0]) > max_adjacent_difference * 5 / 4,
        "distant frames must differ more than adjacent ones"
    );
    assert!(sum_color_channels(&frames[0]) > sum_color_channels(&frames[10]) * 3 / 4);
}

#[test]
fn shorter_sequence_removes_only_stale_frames() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    studio.run_expecting_success("bake scene.toml --time 0.4 --fps 10 --out frames");
    studio.write_file("frames/notes.txt", "mine");
    studio.run_expecting_success("bake scene.toml --time 0.2 --fps 10 --out frames");
    assert_eq!(studio.list_directory("frames"), ["frame_0000.png", "frame_0001.png", "notes.txt"]);
}

#[test]
fn cancelled_bake_leaves_files_unchanged() {
    let (studio, headless) = (Studio::with_scene(FOUNTAIN_SCENE), Headless::new().unwrap());
    let scene = Scene::load(studio.get_path("scene.toml")).unwrap();
    for (name, existing_file) in [("a.gif", "a.gif"), ("a.apng", "a.apng"), ("a.png", "a.png"), ("a#.png", "a0.png")] {
        studio.write_file(existing_file, "old");
        let bake = Bake { format: Format::from_path(name.as_ref()).unwrap(), ..Bake::default() };
        let cancel_after_three_frames =
            |completed_count, _| if completed_count < 3 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        assert!(
            bake.write_animation(
                &headless,
                scene.clone(),
                Output::default(),
                &studio.get_path(name),
                cancel_after_three_frames
            )
            .unwrap()
            .is_none()
        );
        assert_eq!(studio.read_file(existing_file), b"old");
    }
    assert_eq!(studio.list_directory(""), ["a.apng", "a.gif", "a.png", "a0.png", "scene.toml"]);
}

#[test]
fn invalid_arguments_fail_without_writing_files() {
    let studio = Studio::with_scene(FOUNTAIN_SCENE);
    for (arguments, expected_fragment) in [
        ("--time 1 --out a.mp4", "must be .gif"),
        ("--time 0 --out a.gif", "must give at least one frame"),
        ("--time 600 --scale 8 --out a.png", "a sheet holds at most"),
    ] {
        let message = studio.run_expecting_failure(&format!("bake scene.toml {arguments}"));
        assert!(message.contains(expected_fragment), "{arguments}: {message}");
    }
    assert_eq!(studio.list_directory(""), ["scene.toml"]);
}
