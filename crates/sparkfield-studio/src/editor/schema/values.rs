//! Conversions between JSON values and numbers, colours and gradients.

use serde_json::{Value as Json, json};
use sparkfield::{Color, ColorStop, Gradient};
use sparkfield_scene::format::ColorText;

/// Serializes a scene file, or part of one. Keys at their defaults are omitted.
pub fn to_json(value: &impl serde::Serialize) -> Json {
    // The round trip through text keeps the f32 0.6 from widening to 0.6000000238.
    serde_json::to_string(value).and_then(|text| text.parse()).unwrap_or_default()
}

/// Calls `visitor` with the pointer and text of every string in `value`, which is at `pointer`.
pub fn visit_strings(pointer: &str, value: &Json, visitor: &mut impl FnMut(&str, &str)) {
    match value {
        Json::String(text) => visitor(pointer, text),
        Json::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                visit_strings(&format!("{pointer}/{index}"), item, visitor);
            }
        }
        Json::Object(table) => {
            table.iter().for_each(|(name, item)| visit_strings(&format!("{pointer}/{name}"), item, visitor))
        }
        _ => {}
    }
}

/// Rounds to the precision that the editor writes to files.
pub fn round_to_thousandths(number: f64) -> f64 {
    (number * 1e3).round() / 1e3
}

pub fn format_color(color: Color) -> String {
    match color.to_bytes() {
        [r, g, b, 255] => format!("#{r:02x}{g:02x}{b:02x}"),
        [r, g, b, a] => format!("#{r:02x}{g:02x}{b:02x}{a:02x}"),
    }
}

pub fn to_color(value: &Json) -> Color {
    ColorText(value.as_str().unwrap_or_default().into()).to_color()
}

/// Returns component `index` of a vector or colour. A scalar has the same value in every component.
pub fn get_component(value: &Json, index: usize) -> f64 {
    match value {
        Json::String(_) => to_color(value).0[index].into(),
        Json::Array(components) => components.get(index).and_then(Json::as_f64).unwrap_or_default(),
        scalar => scalar.as_f64().unwrap_or_default(),
    }
}

/// Returns the points of a curve over lifetime. A scalar is a curve of one point.
pub fn get_curve_points(curve: &Json) -> Vec<f64> {
    (0..curve.as_array().map_or(1, Vec::len)).map(|index| get_component(curve, index)).collect()
}

/// Resamples a curve to `point_count` points. Returns a scalar if `point_count` is 1.
pub fn resample_curve(points: &[f64], point_count: usize) -> Json {
    let ramp = sparkfield::Ramp { size: points.iter().map(|&point| point as f32).collect(), ..Default::default() };
    let sample_point = |index: usize| {
        (f64::from(ramp.sample_size(index as f32 / (point_count - 1).max(1) as f32)) * 10.0).round() / 10.0
    };
    if point_count == 1 { json!(points[0]) } else { (0..point_count).map(sample_point).collect() }
}

/// Returns `gradient` as a ramp's `colors`. Stop positions are written only if they are not uniform.
pub fn serialize_gradient(gradient: &Gradient) -> Json {
    let colors: Vec<_> = gradient.stops.iter().map(|stop| stop.color).collect();
    let is_uniform = if gradient.hard { Gradient::steps(&colors) } else { Gradient::even(&colors) } == *gradient;
    let serialize_stop = |stop: &ColorStop| match is_uniform {
        true => json!(format_color(stop.color)),
        false => json!([round_to_thousandths(stop.position.into()), format_color(stop.color)]),
    };
    gradient.stops.iter().map(serialize_stop).collect()
}
