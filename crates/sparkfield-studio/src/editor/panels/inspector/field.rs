//! Selects the input widget for a key from its schema.

use egui::{Button, RichText, Ui, vec2};
use serde_json::{Value as Json, json};
use sparkfield_scene::builtin::{self, Builtin};
use sparkfield_scene::format::parse_color_or_file;

use crate::editor::document::text_edit::Change;
use crate::editor::schema::values::{format_color, get_component, get_curve_points, resample_curve, to_color};
use crate::editor::schema::{KeySchema, format_title};
use crate::editor::state::EditorState;
use crate::editor::state::assets::RAMP_PRESETS;
use crate::editor::state::file_request::FileRequest;
use crate::editor::state::ramps::{format_ramp_label, to_ramp_reference};
use crate::editor::state::selection::Selection;
use crate::editor::widgets::fields::{NumberField, edit_angle, edit_color, edit_text, show_combo_box};
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::lists::{show_enum_list, show_gradient_list, show_gradient_row, show_list_row};
use crate::editor::widgets::theme;

/// The input field of one key.
pub struct Field<'a> {
    pub pointer: &'a str,
    pub key: &'a str,
    pub schema: KeySchema,
    /// The value at the playhead. Null if the key is unset and has no default.
    pub value: Json,
    pub width: f32,
}

impl Field<'_> {
    /// Shows the field. Returns the new value if the user changes it.
    pub fn edit_value(&self, ui: &mut Ui, state: &mut EditorState) -> Option<Json> {
        let (schema, label) = (self.schema, format_title(self.key));
        let text = self.value.as_str().unwrap_or_default();
        if schema.has_format("ramp") {
            self.edit_ramp_reference(ui, state)
        } else if schema.has_format("file") {
            self.show_file_button(ui, state);
            None
        } else if self.key == "colors" {
            if ui.add_sized(vec2(self.width, 21.0), Button::new("Import a palette…")).clicked() {
                state.file_request = Some(FileRequest::Palette(Some(self.pointer.into())));
            }
            None
        } else if self.key == "background" || schema.has_format("color") {
            self.edit_color_or_image(ui, state)
        } else if self.key == "scheme" {
            self.edit_builtin_name(ui, state, builtin::list_schemes())
        } else if self.key == "name" && self.pointer.rsplit('/').nth(2) == Some("effect") {
            self.edit_builtin_name(ui, state, builtin::list_effects())
        } else if self.key == "direction" {
            self.edit_direction(ui)
        } else if !schema.get_enum_values().is_empty() {
            let selected_text = format_title(self.value.as_str().unwrap_or("none"));
            let show_rows = |ui: &mut Ui| show_enum_list(ui, text, &schema.get_enum_values());
            show_combo_box(ui, &label, &selected_text, self.width, show_rows).map(Json::from)
        } else if schema.get_variant("boolean").is_some() {
            let mut is_checked = self.value == true;
            ui.add(egui::Checkbox::without_text(&mut is_checked))
                .accessible_name(label)
                .changed()
                .then_some(is_checked.into())
        } else if schema.get_variant("string").is_some() {
            edit_text(ui, &label, text, self.width).map(Json::from)
        } else if self.value.is_null() {
            let button = ui.add_sized(vec2(self.width, 21.0), Button::new(RichText::new("not set").weak()));
            button.accessible_name(format!("Set {}", self.key)).clicked().then(|| state.get_initial_value(self.pointer))
        } else if let Some(length) = schema.get_fixed_length() {
            self.edit_vector(ui, length)
        } else if schema.get_variant("array").is_some() && schema.get_numeric_variant().is_some() {
            self.edit_scalar_or_curve(ui)
        } else if schema.get_variant("array").is_some() {
            self.edit_set(ui)
        } else if self.key == "rotation" && schema.get_unit() == "°" {
            let dial_angle = edit_angle(ui, "Rotation dial", get_component(&self.value, 0), 21.0);
            self.edit_component(ui, &label, schema, 0, self.width - 26.0).or(dial_angle).map(Json::from)
        } else {
            self.edit_component(ui, &label, schema, 0, self.width).map(Json::from)
        }
    }

    fn edit_component(&self, ui: &mut Ui, label: &str, schema: KeySchema, index: usize, width: f32) -> Option<f64> {
        let (schema, unit) = (schema.get_numeric_variant()?, self.schema.get_unit());
        let field = NumberField { label, range: schema.get_range(), unit, is_integer: schema.is_integer() };
        field.edit_value(ui, get_component(&self.value, index), width)
    }

    /// Edits an array of fixed `length`. If the key also accepts a scalar, a link button converts between the two.
    fn edit_vector(&self, ui: &mut Ui, length: usize) -> Option<Json> {
        let label = format_title(self.key);
        let (accepts_scalar, is_scalar) = (self.schema.get_numeric_variant().is_some(), self.value.is_number());
        let width = self.width - if accepts_scalar { 31.0 } else { 0.0 };
        let mut components: Vec<f64> = (0..length).map(|index| get_component(&self.value, index)).collect();
        let mut new_value = None;
        if is_scalar {
            new_value = self.edit_component(ui, &label, self.schema, 0, width).map(Json::from);
        }
        for index in (0..length).filter(|_| !is_scalar) {
            let label = if length == 2 { format!("{label} {}", ["x", "y"][index]) } else { format!("{label} {index}") };
            let component_width = (width + 5.0) / length as f32 - 5.0;
            if let Some(component) = self.edit_component(ui, &label, self.schema.get_item(), index, component_width) {
                components[index] = component;
                new_value = Some(json!(components));
            }
        }
        if accepts_scalar && Icon::LINK.show_button(ui, &format!("One {} for x and y", self.key), is_scalar).clicked() {
            new_value = Some(if is_scalar { json!(components) } else { json!(components[0]) });
        }
        new_value
    }

    /// Edits a scalar, or the point count of a curve over lifetime.
    fn edit_scalar_or_curve(&self, ui: &mut Ui) -> Option<Json> {
        let points = get_curve_points(&self.value);
        if self.value.is_number() {
            let scalar = self.edit_component(ui, &format_title(self.key), self.schema, 0, self.width - 57.0);
            let button = ui.button("Curve").on_hover_text("Vary it over the particle's lifetime");
            return button.clicked().then(|| resample_curve(&points, 4)).or(scalar.map(Json::from));
        }
        let field = NumberField { label: "Points", range: 1.0..=256.0, unit: "points", is_integer: true };
        field.edit_value(ui, points.len() as f64, self.width).map(|count| resample_curve(&points, count as usize))
    }

    /// Edits a set of enum values or small integers.
    fn edit_set(&self, ui: &mut Ui) -> Option<Json> {
        let (item_schema, members) = (self.schema.get_item(), self.value.as_array()?);
        let options: Vec<Json> = match item_schema.get_numeric_variant() {
            Some(number_schema) => (0..=*number_schema.get_range().end() as u8).map(Json::from).collect(),
            None => item_schema.get_enum_values().into_iter().map(|(value, _)| value.into()).collect(),
        };
        let show_toggle = |option: &&Json| {
            let text = option.as_str().map_or_else(|| option.to_string(), format_title);
            ui.selectable_label(members.contains(option), text).clicked()
        };
        let toggled: Vec<&Json> = options.iter().filter(show_toggle).collect();
        let is_member = |option: &&Json| members.contains(option) != toggled.contains(option);
        (!toggled.is_empty()).then(|| options.iter().filter(is_member).cloned().collect())
    }

    fn edit_direction(&self, ui: &mut Ui) -> Option<Json> {
        let modes = [vec![("angle", "The same direction everywhere.")], self.schema.get_enum_values()].concat();
        let current_mode = self.value.as_str().unwrap_or("angle");
        let mut new_value =
            self.value.as_f64().and_then(|angle| edit_angle(ui, "Direction dial", angle, 46.0)).map(Json::from);
        let width = self.width - if self.value.is_number() { 51.0 } else { 0.0 };
        ui.vertical(|ui| {
            if modes.len() > 1 {
                let show_rows = |ui: &mut Ui| show_enum_list(ui, current_mode, &modes);
                match show_combo_box(ui, "Direction mode", &format_title(current_mode), width, show_rows) {
                    Some("angle") if current_mode != "angle" => new_value = Some(json!(90)),
                    Some(mode) if mode != current_mode => new_value = Some(mode.into()),
                    _ => {}
                }
            }
            if self.value.is_number() {
                new_value =
                    self.edit_component(ui, "Direction", self.schema, 0, width).map(Json::from).or(new_value.take());
            }
        });
        new_value
    }

    fn edit_color_or_image(&self, ui: &mut Ui, state: &mut EditorState) -> Option<Json> {
        let (label, text) = (format_title(self.key), self.value.as_str().unwrap_or_default());
        let accepts_file = !self.schema.has_format("color");
        let color = if matches!(parse_color_or_file(text), Ok(None)) {
            sparkfield::Color::BLACK
        } else {
            to_color(&self.value)
        };
        let picked_text = edit_color(ui, &label, color).map(format_color);
        let text_width = self.width - if accepts_file { 72.0 } else { 41.0 };
        let typed_text = edit_text(ui, &format!("{label} as text"), text, text_width);
        if accepts_file && Icon::IMAGE.show_button(ui, "Use an image", false).clicked() {
            state.file_request = Some(FileRequest::KeyValue(self.pointer.into()));
        }
        typed_text.or(picked_text).map(Json::from)
    }

    fn show_file_button(&self, ui: &mut Ui, state: &mut EditorState) {
        let path = self.value.as_str().or(self.value["file"].as_str());
        let text =
            path.map_or(RichText::new("choose…").weak(), |path| path.rsplit('/').next().unwrap_or(path).into());
        let button = ui.add_sized(vec2(self.width, 21.0), Button::new(text).truncate());
        let button = button.accessible_name(format!("Choose {}", self.key));
        if path.iter().fold(button, |button, path| button.on_hover_text(*path)).clicked() {
            let suffix = if self.value.is_object() { "/file" } else { "" };
            state.file_request = Some(FileRequest::KeyValue(format!("{}{suffix}", self.pointer)));
        }
    }

    fn edit_builtin_name(
        &self,
        ui: &mut Ui,
        state: &mut EditorState,
        builtins: impl Iterator<Item = Builtin>,
    ) -> Option<Json> {
        let current_name = self.value.as_str().unwrap_or("none");
        show_combo_box(ui, &format_title(self.key), current_name, self.width, |ui| {
            if ui.button("From a file…").clicked() {
                state.file_request = Some(FileRequest::KeyValue(self.pointer.into()));
            }
            let show_row = |builtin: &Builtin| {
                let row = ui.selectable_label(builtin.name == current_name, builtin.name);
                row.on_hover_ui(|ui| _ = ui.label(builtin.parse_description())).clicked()
            };
            builtins.filter(show_row).last().map(|builtin| builtin.name.into())
        })
    }

    fn edit_ramp_reference(&self, ui: &mut Ui, state: &mut EditorState) -> Option<Json> {
        let selected_text = match &self.value {
            Json::Null => "none: only steers".into(),
            value => value.as_str().map_or_else(|| format!("R {value}"), str::to_owned),
        };
        show_combo_box(ui, &format_title(self.key), &selected_text, self.width, |ui| {
            ui.set_min_width(170.0);
            if !self.pointer.contains("/child/")
                && show_list_row(ui, self.value.is_null(), "None: only steer", 52.0, theme::MUTED).clicked()
            {
                state.apply_changes(vec![Change::Remove(self.pointer.into())]);
            }
            let mut clicked_reference = None;
            for ramp in state.get_available_ramps() {
                let reference = to_ramp_reference(&ramp);
                if show_gradient_row(ui, reference == self.value, &format_ramp_label(&ramp), &ramp.colors).clicked() {
                    clicked_reference = Some(reference);
                }
            }
            ui.separator();
            theme::show_caption(ui, "New ramp");
            let Some(preset) = show_gradient_list(ui, &RAMP_PRESETS) else { return clicked_reference };
            // `add_ramp` selects the new ramp, so the selection is saved and restored.
            let previous_selection = std::mem::replace(&mut state.selection, Selection::Scene);
            state.add_ramp(preset);
            let new_ramp = std::mem::replace(&mut state.selection, previous_selection);
            Some(state.document.get_value(&new_ramp.to_pointer())["name"].clone()).filter(Json::is_string)
        })
    }
}
