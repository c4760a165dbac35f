//! Evaluation and editing of values that are either constant or keyframed. Times are in seconds.

use serde::Deserialize;
use serde_json::{Value as Json, json};
use sparkfield::Color;
use sparkfield::glam::DVec2;
use sparkfield_scene::format::Animated;

use super::values::{format_color, get_component, round_to_thousandths};

/// The time step for stepping, scrubbing and keyframe snapping. It matches the default of `sparkfield render`.
pub const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// Returns the `[time, value]` or `[time, value, ease]` keyframes. A constant has none.
pub fn get_keyframes(value: &Json) -> &[Json] {
    value["keys"].as_array().map_or(&[], Vec::as_slice)
}

pub fn get_time(keyframe: &Json) -> f64 {
    keyframe[0].as_f64().unwrap_or_default()
}

pub fn get_delay(value: &Json) -> f64 {
    value["delay"].as_f64().unwrap_or_default()
}

/// Returns the time of the last keyframe anywhere in `values`, or 0.
pub fn get_last_keyframe_time(values: &Json) -> f64 {
    match (get_keyframes(values).last(), values) {
        (Some(keyframe), _) => get_time(keyframe) + get_delay(values),
        (None, Json::Object(table)) => table.values().map(get_last_keyframe_time).fold(0.0, f64::max),
        (None, Json::Array(items)) => items.iter().map(get_last_keyframe_time).fold(0.0, f64::max),
        _ => 0.0,
    }
}

fn evaluate_scalar(value: &Json, time: f64) -> f64 {
    Animated::<f64>::deserialize(value).map_or(0.0, |curve| curve.evaluate(time))
}

/// Returns the scalar, vector or colour that `value` has at `time`.
pub fn evaluate_value(value: &Json, time: f64) -> Json {
    let Some(first) = get_keyframes(value).first() else { return value.clone() };
    let evaluate_component =
        |index: usize| evaluate_scalar(&map_values(value, |value| get_component(value, index).into()), time);
    if first[1].is_string() {
        format_color(Color([0, 1, 2, 3].map(|index| evaluate_component(index).clamp(0.0, 1.0) as f32))).into()
    } else if get_keyframes(value).iter().any(|keyframe| keyframe[1].is_array()) {
        json!([0, 1].map(|index| round_to_thousandths(evaluate_component(index))))
    } else {
        round_to_thousandths(evaluate_component(0)).into()
    }
}

/// Applies `transform` to a constant, or to the value of every keyframe.
fn map_values(value: &Json, transform: impl Fn(&Json) -> Json) -> Json {
    if get_keyframes(value).is_empty() {
        return transform(value);
    }
    edit_keyframes(value, |keyframes| keyframes.iter_mut().for_each(|keyframe| keyframe[1] = transform(&keyframe[1])))
}

/// Adds `offset` to a constant position, or to every keyframe.
pub fn translate_position(position: &Json, offset: DVec2) -> Json {
    map_values(position, |point| {
        json!([0, 1].map(|axis| round_to_thousandths(get_component(point, axis) + offset[axis])))
    })
}

/// Maps `time` to keyframe time by applying the `delay` and `loop` of `value`.
fn to_local_time(value: &Json, time: f64) -> f64 {
    let duration = get_keyframes(value).last().map_or(0.0, get_time);
    let is_looping = matches!(value["loop"].as_str(), Some("repeat" | "ping-pong"));
    let time = (time - get_delay(value)).max(0.0);
    if !is_looping || time <= duration || duration == 0.0 {
        return time;
    }
    evaluate_scalar(&json!({ "keys": [[0, 0], [duration, duration]], "loop": value["loop"] }), time)
}

/// Returns the index of the keyframe at `time`, to the nearest frame.
pub fn find_keyframe_index(value: &Json, time: f64) -> Option<usize> {
    let local_time = to_local_time(value, time);
    get_keyframes(value).iter().rposition(|keyframe| (get_time(keyframe) - local_time).abs() < FRAME_SECONDS * 0.75)
}

/// Returns `value` with the keyframe at `time` inserted or replaced by `new_value`.
pub fn set_keyframe(value: &Json, time: f64, new_value: Json) -> Json {
    let local_time = round_to_thousandths((to_local_time(value, time) / FRAME_SECONDS).round() * FRAME_SECONDS);
    edit_keyframes(value, |keyframes| match find_keyframe_index(value, time) {
        Some(index) => keyframes[index][1] = new_value,
        None => {
            let index = keyframes.partition_point(|keyframe| get_time(keyframe) < local_time);
            keyframes.insert(index, json!([local_time, new_value]));
        }
    })
}

/// Returns `value` without keyframe `index`. Removing the only keyframe leaves its value as a constant.
pub fn remove_keyframe(value: &Json, index: usize) -> Json {
    match get_keyframes(value) {
        [keyframe] => keyframe[1].clone(),
        _ => edit_keyframes(value, |keyframes| _ = keyframes.remove(index)),
    }
}

/// Returns `value` with `edit` applied to its keyframes, and without the settings that are at their defaults.
pub fn edit_keyframes(value: &Json, edit: impl FnOnce(&mut Vec<Json>)) -> Json {
    let mut keyframes = get_keyframes(value).to_vec();
    edit(&mut keyframes);
    let mut table = value.as_object().cloned().unwrap_or_default();
    table.insert("keys".into(), keyframes.into());
    table.retain(|_, setting| *setting != "once" && setting.as_f64() != Some(0.0));
    table.into()
}
