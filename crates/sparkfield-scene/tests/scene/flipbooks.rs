//! Images and flipbooks on sprites.

use sparkfield::Background;
use sparkfield_scene::Memory;

use crate::support::*;

fn create_files() -> Memory {
    Memory::default()
        .with("sheet.png", encode_png(3, &[RED, GREEN, BLUE]))
        .with("up.png", encode_png(1, &[[128, 0, 9, 255]]))
}

fn sample_flipbook(options: &str, times: &[f64]) -> Vec<[u8; 4]> {
    let text =
        format!("[[sprite]]\ntarget = 'scene'\nstart = 1\nimage = {{ file = 'sheet.png', grid = [3, 1]{options} }}");
    let scene = load_with_files(create_files(), &text).unwrap();
    times.iter().map(|time| read_sprite_pixels(&evaluate_sprites(&scene, 1.0 + time)[0])[0]).collect()
}

#[test]
fn flipbook_time_is_relative_to_sprite_start() {
    assert_eq!(sample_flipbook("", &[0.0, 0.099, 0.1, 0.2, 0.3, 30.1]), [RED, RED, GREEN, BLUE, RED, GREEN]);
    assert_eq!(sample_flipbook(", fps = 2, loop = false", &[0.4, 0.5, 9.0]), [RED, GREEN, BLUE]);
    assert_eq!(sample_flipbook(", frames = [3, 2]", &[0.0, 0.1, 0.2]), [BLUE, GREEN, BLUE]);
}

#[test]
fn atlas_tag_selects_frames_from_relative_sheet_path() {
    let format_frame = |x| format!(r#""f{x}": {{ "frame": {{ "x": {x}, "y": 0, "w": 1, "h": 1 }} }}"#);
    let frames = [0, 1, 2].map(format_frame).join(",");
    let atlas = format!(
        r#"{{ "frames": {{ {frames} }}, "animations": {{ "late": ["f2"] }}, "meta": {{ "image": "../sheet.png" }} }}"#
    );
    let load_tag = |tag| {
        let text = format!("[[sprite]]\ntarget = 'scene'\nimage = {{ file = 'in/a.json', tag = '{tag}' }}");
        load_with_files(create_files().with("in/a.json", atlas.clone()), &text)
    };
    assert_eq!(read_sprite_pixels(&evaluate_sprites(&load_tag("late").unwrap(), 0.0)[0]), [BLUE]);
    assert_problem(&load_tag("lote").unwrap_err().problems, 3, "did you mean `late`?");
}

#[test]
fn atlas_frame_or_series_is_selected_by_name() {
    let frames = [("fx/puff_10.png", 2), ("fx/puff_9.png", 1), ("gem.png", 0), ("gem2.png", 2)]
        .map(|(name, x)| serde_json::json!({"filename": name, "frame": {"x": x, "y": 0, "w": 1, "h": 1}}));
    let files = create_files().with("sheet.json", serde_json::json!({ "frames": frames }).to_string());
    let load_image = |options: &str| {
        load_with_files(
            files.clone(),
            &format!("[[sprite]]\ntarget = 'scene'\nimage = {{ file = 'sheet.json', {options} }}"),
        )
    };
    for (name, expected) in
        [("gem.png", [RED; 3]), ("gem", [RED; 3]), ("fx/puff_10", [BLUE; 3]), ("fx/puff", [GREEN, BLUE, GREEN])]
    {
        let scene = load_image(&format!("frame = '{name}'")).unwrap();
        assert_eq!([0.0, 0.1, 0.2].map(|time| read_sprite_pixels(&evaluate_sprites(&scene, time)[0])[0]), expected);
    }
    for (options, expected_text) in [
        ("frame = 'gen.png'", "did you mean `gem.png`?"),
        ("tag = 'fx/puff'", "use `frame = \"fx/puff\"`"),
        ("tag = 'a', frame = 'gem'", "mutually exclusive"),
    ] {
        assert_problem(&load_image(options).unwrap_err().problems, 3, expected_text);
    }
}

#[test]
fn flow_map_steers_and_emits_only_with_a_ramp() {
    let load_texel = |keys: &str| {
        read_sprite_pixels(
            &evaluate_sprites(&load_with_files(create_files(), &format!("[[sprite]]\n{keys}")).unwrap(), 0.0)[0],
        )[0]
    };
    assert_eq!(load_texel("flow = 'up.png'"), [0, 255, 64, 255]);
    assert_eq!(load_texel("flow = { file = 'up.png', invert_y = true }\nramp = 'spark'"), [255, 255, 191, 255]);
    assert_eq!(load_texel("image = 'up.png'\ntarget = 'distortion'"), [128, 0, 9, 255]);
    assert_eq!(load_texel("image = { file = 'up.png', invert_y = true }\ntarget = 'distortion'"), [128, 255, 9, 255]);
}

#[test]
fn background_accepts_an_image() {
    let scene = load_with_files(create_files(), "[view]\nbackground = 'sheet.png'").unwrap();
    assert!(matches!(scene.post.background, Background::Picture(image) if read_pixels(&image) == [RED, GREEN, BLUE]));
}

#[test]
fn equivalent_paths_share_one_decoded_image() {
    let scene =
        load_with_files(create_files(), "[[sprite]]\nimage = 'sheet.png'\n[[sprite]]\nimage = './in/../sheet.png'")
            .unwrap();
    let sprites = evaluate_sprites(&scene, 0.0);
    assert_eq!(sprites[0].source, sprites[1].source);
}
