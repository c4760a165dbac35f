//! The rows of a table, generated from its schema.

use egui::{CollapsingHeader, Ui, vec2};
use serde_json::json;

use super::field::Field;
use crate::editor::document::text_edit::Change;
use crate::editor::schema::values::{get_curve_points, serialize_gradient};
use crate::editor::schema::{KeySchema, format_title, get_inapplicable_keys, keyframes};
use crate::editor::state::EditorState;
use crate::editor::state::file_request::FileRequest;
use crate::editor::state::ramps::to_ramp_reference;
use crate::editor::widgets::fields::show_label;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::over_lifetime::{edit_curve, edit_gradient};
use crate::editor::widgets::theme;

/// The space at the right of each row, for its keyframe and reset buttons.
const GUTTER_WIDTH: f32 = 36.0;

/// Returns the sections of the table at `pointer` in display order, as `(heading, first key)`. A section extends, in
/// schema order, to the first key of another.
fn get_sections(pointer: &str) -> &'static [(&'static str, &'static str)] {
    match pointer.rsplit('/').nth(1) {
        Some("sprite") => {
            &[("", "name"), ("Behaviour", "ramp"), ("Transform", "position"), ("Timing", "start"), ("Source", "target")]
        }
        Some("effect") => &[("", "name"), ("Transform", "position"), ("Timing", "start")],
        Some("emitter") => &[
            ("", "name"),
            ("Fragments", "burst"),
            ("Transform", "position"),
            ("Timing", "start"),
            ("Children", "sprite"),
        ],
        Some("ramp") => &[
            ("Colour", "colors"),
            ("Motion", "lifetime"),
            ("Rendering", "layer"),
            ("Variation", "jitter"),
            ("Steering", "obey"),
            ("Identity", "name"),
        ],
        _ => &[("", "")],
    }
}

/// Shows the rows of the table at `pointer`, except `excluded_keys`.
pub fn show_table(ui: &mut Ui, state: &mut EditorState, pointer: &str, excluded_keys: &[&str]) {
    let inapplicable_keys = get_inapplicable_keys(pointer, state.document.get_value(pointer));
    let (sections, mut heading) = (get_sections(pointer), "");
    let mut rows: Vec<(&str, &str)> = Vec::new();
    for key in KeySchema::from_pointer(pointer).get_property_names() {
        heading = sections.iter().find(|(_, first_key)| *first_key == key).map_or(heading, |(heading, _)| heading);
        rows.extend((!inapplicable_keys.contains(&key) && !excluded_keys.contains(&key)).then_some((heading, key)));
    }
    for (heading, _) in sections {
        let keys: Vec<&str> = rows.iter().filter(|row| row.0 == *heading).map(|row| row.1).collect();
        let mut show_keys = |ui: &mut Ui| keys.iter().for_each(|key| show_key(ui, state, &format!("{pointer}/{key}")));
        if heading.is_empty() {
            show_keys(ui);
        } else if !keys.is_empty() {
            show_section(ui, heading, show_keys);
        }
    }
}

pub fn show_section(ui: &mut Ui, heading: &str, add_contents: impl FnOnce(&mut Ui)) {
    ui.add_space(4.0);
    let bar = egui::Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), ui.spacing().interact_size.y));
    ui.painter().rect_filled(bar, 4, theme::SUNKEN);
    CollapsingHeader::new(heading).default_open(true).show_unindented(ui, add_contents);
}

/// Shows the key at `pointer` and its descendants.
pub fn show_key(ui: &mut Ui, state: &mut EditorState, pointer: &str) {
    let (schema, key) = (KeySchema::from_pointer(pointer), pointer.rsplit('/').next().unwrap_or_default());
    ui.push_id(pointer, |ui| {
        if schema.is_table_array() {
            show_table_array(ui, state, pointer, key);
        } else if schema.is_table() {
            show_nested_table(ui, state, pointer, key);
        } else {
            show_row(ui, state, pointer, key);
            show_full_width_editor(ui, state, pointer, key);
        }
    });
}

/// Shows a key's label, with its description as the tooltip. Returns the width that remains for the field.
fn show_key_label(ui: &mut Ui, schema: KeySchema, key: &str, is_set: bool) -> f32 {
    // The column is measured from the panel's edge, so that the fields of nested tables align with the others.
    let (indent, panel_width) = (ui.cursor().left() - ui.clip_rect().left(), ui.clip_rect().width());
    let width = ((panel_width * 0.33).clamp(70.0, 140.0) - indent).max(50.0);
    show_label(ui, &format_title(key), width, is_set).on_hover_ui(|ui| {
        ui.label(schema.get_description());
        let default = Some(schema.get_default()).filter(|default| !default.is_null() && !default.is_object());
        ui.weak(default.map_or(key.to_owned(), |default| format!("{key} = {default} {}", schema.get_unit())));
    });
    (ui.available_width() - GUTTER_WIDTH).max(60.0)
}

fn show_row(ui: &mut Ui, state: &mut EditorState, pointer: &str, key: &str) {
    let (schema, is_set) = (KeySchema::from_pointer(pointer), state.document.get_values().pointer(pointer).is_some());
    ui.horizontal(|ui| {
        let right = ui.max_rect().right();
        let width = show_key_label(ui, schema, key, is_set);
        let field = Field { pointer, key, schema, value: state.get_current_value(pointer), width };
        match field.edit_value(ui, state) {
            // `look = "quad"` is invalid without an image, so both are set once a file is selected.
            Some(value) if value == "quad" && field.value != value && key == "look" => {
                state.file_request = Some(FileRequest::QuadImage(pointer.trim_end_matches("/look").into()));
            }
            // Colours are the only strings that can be keyframed.
            Some(value) if value.is_string() && !schema.has_format("color") => state.set_value(pointer, value),
            Some(value) => state.set_current_value(pointer, value),
            None => {}
        }

        let show_gutter_button = |icon: Icon, verb: &str, right_offset: f32, color: egui::Color32| {
            let center = egui::pos2(right - right_offset, ui.min_rect().center().y);
            icon.show_overlay_button(ui, ui.make_persistent_id(verb), center, &format!("{verb} {key}"), color)
        };
        let parent_schema = KeySchema::from_pointer(pointer.rsplit_once('/').unwrap_or_default().0);
        if is_set
            && !parent_schema.is_required(key)
            && ui.rect_contains_pointer(ui.max_rect().with_max_y(ui.min_rect().bottom()))
            && show_gutter_button(Icon::RESET, "Reset", 8.0, theme::MUTED).clicked()
        {
            state.apply_changes(vec![Change::Remove(pointer.into())]);
        }
        if schema.is_animated() && !field.value.is_null() && (!field.value.is_string() || schema.has_format("color")) {
            let (value, time) = (state.document.get_value(pointer), state.get_entry_time(pointer));
            let (icon, color) = match (keyframes::get_keyframes(value), keyframes::find_keyframe_index(value, time)) {
                ([], _) => (Icon::KEYFRAME_OUTLINE, theme::MUTED.gamma_multiply(0.6)),
                (_, None) => (Icon::KEYFRAME_OUTLINE, theme::ACCENT),
                (_, Some(_)) => (Icon::KEYFRAME, theme::ACCENT),
            };
            if show_gutter_button(icon, "Keyframe", 25.0, color).clicked() {
                state.toggle_keyframe(pointer);
            }
        }
    });
}

/// Shows the gradient editor, curve editor or image options below a row, if its key has one.
fn show_full_width_editor(ui: &mut Ui, state: &mut EditorState, pointer: &str, key: &str) {
    let (schema, value) = (KeySchema::from_pointer(pointer), state.document.get_value(pointer).clone());
    if key == "colors" {
        let ramp_index = pointer.strip_prefix("/ramp/").and_then(|suffix| suffix.split('/').next()?.parse().ok());
        let ramp = ramp_index.and_then(|index| state.get_local_ramp(index));
        if let Some(gradient) = ramp.and_then(|ramp| edit_gradient(ui, &ramp.colors)) {
            state.set_value(pointer, serialize_gradient(&gradient));
        }
    } else if value.is_array()
        && schema.get_fixed_length().is_none()
        && let Some(number_schema) = schema.get_numeric_variant()
    {
        if let Some(curve) = edit_curve(ui, &get_curve_points(&value), *number_schema.get_range().end()) {
            state.set_value(pointer, curve);
        }
    } else if schema.has_format("file") && schema.get_variant("object").is_some() && !value.is_null() {
        let mut has_options = value.is_object();
        ui.indent("options", |ui| {
            if ui.checkbox(&mut has_options, "Frames and options").changed() {
                state.set_value(pointer, if has_options { json!({ "file": value }) } else { value["file"].clone() });
            } else if has_options {
                show_table(ui, state, pointer, &["file"]);
            }
        });
    }
}

/// Shows a nested table, with a checkbox if it is optional.
fn show_nested_table(ui: &mut Ui, state: &mut EditorState, pointer: &str, key: &str) {
    let schema = KeySchema::from_pointer(pointer);
    let mut is_present = !state.document.get_value(pointer).is_null();
    ui.horizontal(|ui| {
        show_key_label(ui, schema, key, is_present);
        if schema.get_default().is_null()
            && ui.add(egui::Checkbox::without_text(&mut is_present)).accessible_name(format_title(key)).changed()
        {
            let insertion = Change::Set(pointer.into(), state.get_initial_value(pointer));
            state.apply_changes(vec![if is_present { insertion } else { Change::Remove(pointer.into()) }]);
        }
    });
    if !state.document.get_value(pointer).is_null() {
        let excluded_keys: &[&str] = if key == "physics" { &["name", "red", "private", "colors"] } else { &[] };
        ui.indent("nested", |ui| show_table(ui, state, pointer, excluded_keys));
    }
}

/// Shows the child sprites or effects of an emitter's fragments.
fn show_table_array(ui: &mut Ui, state: &mut EditorState, pointer: &str, key: &str) {
    for index in 0..state.document.get_item_count(pointer) {
        let item_pointer = format!("{pointer}/{index}");
        CollapsingHeader::new(format!("{} {}", format_title(key), index + 1)).show(ui, |ui| {
            if state.document.get_values().pointer(&item_pointer).is_some() {
                show_table(ui, state, &item_pointer, &[]);
            }
            if ui.button(format!("Remove this {key}")).clicked() {
                state.apply_changes(vec![Change::Remove(item_pointer)]);
            }
        });
    }
    let button = egui::Button::new(format!("Add a child {key}")).min_size(vec2(150.0, 0.0));
    if ui.add(button).on_hover_text(KeySchema::from_pointer(pointer).get_description()).clicked() {
        let ramp = state.get_available_ramps().first().map(to_ramp_reference);
        let table = match key {
            "effect" => json!({ "name": "explosion" }),
            _ => json!({ "shape": "disc", "size": 3, "ramp": ramp, "rate": 400 }),
        };
        state.apply_changes(vec![Change::Append(pointer.into(), table)]);
    }
}
