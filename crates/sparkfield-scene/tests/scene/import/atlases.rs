use image::{ImageFormat, imageops};
use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;

pub fn decode_atlas(json: &[u8], sheet: &RgbaImage) -> Result<Animation, ImportError> {
    decode_animation("images/sheet.json", json, &mut |path| match path {
        "sheet.png" => Ok(encode_image(sheet.clone(), ImageFormat::Png)),
        _ => Err("no such file".into()),
    })
}

fn decode_json(json: Value) -> Result<Animation, ImportError> {
    decode_atlas(json.to_string().as_bytes(), &create_image(3, &[RED, GREEN, BLUE]))
}

fn create_frame(name: &str, x: i32) -> Value {
    json!({"filename": name, "frame": {"x": x, "y": 0, "w": 1, "h": 1}})
}

#[test]
fn frames_are_sorted_in_natural_order() {
    let hash = json!({"puff 1": create_frame("", 0), "puff 10": create_frame("", 2), "puff 2": create_frame("", 1)});
    let array = json!([create_frame("puff 1", 0), create_frame("puff 10", 2), create_frame("Puff 002", 1)]);
    for listed in [hash, array] {
        assert_eq!(read_frames(&decode_json(json!({"frames": listed})).unwrap()), [[RED], [GREEN], [BLUE]]);
    }
}

pub const ASEPRITE_JSON: &str = r#"{"frames": {
  "walk 0": {"frame": {"x": 0, "y": 0, "w": 1, "h": 1}, "duration": 50},
  "walk 1": {"frame": {"x": 1.0, "y": 0, "w": 1, "h": 1}, "duration": 250},
  "idle 0": {"frame": {"x": 2, "y": 0, "w": 1, "h": 1}, "duration": 500}},
 "meta": {"image": "C:\\Users\\me\\sheet.png",
  "frameTags": [{"name": "walk", "from": 0, "to": 1, "direction": "reverse"}]}}"#;

#[test]
fn aseprite_order_durations_and_tags_are_preserved() {
    let with_bom_and_crlf = format!("\u{feff}{}", ASEPRITE_JSON.replace('\n', "\r\n"));
    let animation = decode_atlas(with_bom_and_crlf.as_bytes(), &create_image(3, &[RED, GREEN, BLUE])).unwrap();
    assert_eq!(read_frames(&animation), [[RED], [GREEN], [BLUE]]);
    assert_eq!(animation.durations, [0.05, 0.25, 0.5]);
    assert_eq!((&*animation.tags[0].name, &*animation.tags[0].frames), ("walk", &[1, 0][..]));
}

/// Returns the sheet column of each frame of each tag, for a hash of `(name, column)` in the given order.
fn decode_tag_columns(frames: &[(String, u8)], tags: Value) -> Vec<Vec<u8>> {
    let entries: Vec<_> =
        frames.iter().map(|(name, x)| format!("{name:?}: {}", create_frame("", (*x).into()))).collect();
    let json = format!(r#"{{"frames": {{{}}}, "meta": {{"frameTags": {tags}}}}}"#, entries.join(","));
    let animation = decode_atlas(json.as_bytes(), &RgbaImage::from_fn(16, 1, |x, _| [x as u8; 4].into())).unwrap();
    let frames = read_frames(&animation);
    animation.tags.iter().map(|tag| tag.frames.iter().map(|&index| frames[index][0][0]).collect()).collect()
}

#[test]
fn tags_that_differ_only_in_digits_keep_their_frames() {
    let tags = json!([{"name": "cut2", "from": 0, "to": 1}, {"name": "cut1", "from": 2, "to": 3}]);
    for names in [
        ["fx #cut2 0.ase", "fx #cut2 1.ase", "fx #cut1 0.ase", "fx #cut1 1.ase"],
        ["0 cut2", "1 cut2", "0 cut1", "1 cut1"],
        ["cut20", "cut21", "cut10", "cut11"],
    ] {
        // A sheet in frame order, and a packed one.
        for columns in [[0, 1, 2, 3], [5, 2, 9, 0]] {
            let mut frames: Vec<_> = names.into_iter().map(String::from).zip(columns).collect();
            let expected = [&columns[..2], &columns[2..]];
            assert_eq!(decode_tag_columns(&frames, tags.clone()), expected, "{names:?}");
            let with_untagged_frame = [&frames[..], &[("fx 4".into(), 12)]].concat();
            assert_eq!(decode_tag_columns(&with_untagged_frame, tags.clone()), expected, "{names:?}");
            frames.sort();
            assert_eq!(decode_tag_columns(&frames, tags.clone()), expected, "sorted {names:?}");
        }
    }
}

#[test]
fn alphabetically_sorted_keys_keep_their_tags() {
    let mut frames: Vec<_> = (0..12).map(|index| (format!("fx2 {index}.ase"), index)).collect();
    frames.sort();
    assert_eq!(decode_tag_columns(&frames, json!([{"name": "end", "from": 8, "to": 11}])), [[8, 9, 10, 11]]);
}

#[test]
fn texturepacker_animations_become_tags() {
    let atlas =
        json!({"frames": [create_frame("b", 0), create_frame("a", 1)], "animations": {"blink": ["b", "a", "b"]}});
    assert_eq!(decode_json(atlas).unwrap().tags[0].frames, [1, 0, 1]);
}

#[test]
fn invalid_atlas_reports_its_cause() {
    assert_rejected(decode_json(json!({"frames": []})), "no frames");
    assert_rejected(decode_json(json!({"frames": [create_frame("far", 3)]})), "`far` lies outside");
    assert_rejected(decode_json(json!({"frames": [create_frame("a", 0)], "meta": {"image": "lost.png"}})), "lost.png");
    let oversized = json!({"frame": {"w": 1, "h": 1}, "sourceSize": {"w": 900_000, "h": 900_000}});
    assert_rejected(decode_json(json!({"frames": [oversized]})), "limit");
    let decode_edited = |from, to| decode_standalone_animation("a.json", ASEPRITE_JSON.replace(from, to).as_bytes());
    assert_rejected(decode_edited("reverse", "sideways"), "unknown direction");
    assert_rejected(decode_edited("1.0", "1.5"), "line 3:");
    assert_rejected(decode_edited("\"to\": 1", "\"to\": 3"), "tag `walk`");
}

proptest! {
    #![proptest_config(create_proptest_config())]

    #[test]
    fn trimmed_and_rotated_frame_is_restored(
        [w, h] in [1..6_u32, 1..6], [left, top, right, bottom, x, y] in [const { 0..4_u32 }; 6], rotated: bool,
    ) {
        let trimmed = RgbaImage::from_fn(w, h, |x, y| [x as u8, y as u8, 1, 255].into());
        let mut untrimmed = RgbaImage::new(left + w + right, top + h + bottom);
        imageops::replace(&mut untrimmed, &trimmed, left.into(), top.into());
        let mut sheet = RgbaImage::from_pixel(10, 10, RED.into());
        let stored = if rotated { imageops::rotate90(&trimmed) } else { trimmed };
        imageops::replace(&mut sheet, &stored, x.into(), y.into());
        let atlas = json!({"frames": [{
            "frame": {"x": x, "y": y, "w": w, "h": h},
            "rotated": rotated,
            "spriteSourceSize": {"x": left, "y": top, "w": w, "h": h},
            "sourceSize": {"w": untrimmed.width(), "h": untrimmed.height()},
        }]});
        let animation = decode_atlas(atlas.to_string().as_bytes(), &sheet).unwrap();
        prop_assert_eq!(read_frames(&animation)[0].concat(), untrimmed.into_raw());
    }
}
