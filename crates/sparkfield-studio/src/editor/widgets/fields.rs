//! Input fields. Each shows a value, and returns a new value only when the user changes it.

use std::ops::RangeInclusive;

use egui::ecolor::Hsva;
use egui::{Align2, ComboBox, DragValue, FontId, Rect, Sense, Stroke, TextEdit, Ui, vec2};
use sparkfield::{Color, heading};

use super::theme;
use crate::editor::schema::values::round_to_thousandths;

/// A number that can be dragged or typed. One with a small range is drawn as a slider.
pub struct NumberField<'a> {
    pub label: &'a str,
    pub range: RangeInclusive<f64>,
    pub unit: &'a str,
    pub is_integer: bool,
}

impl NumberField<'_> {
    pub fn edit_value(&self, ui: &mut Ui, value: f64, width: f32) -> Option<f64> {
        let (min, max) = (*self.range.start(), *self.range.end());
        let is_slider = max - min <= 2.0 && !self.is_integer || (min, max) == (0.0, 360.0);
        let drag_speed = match self.unit {
            _ if is_slider => (max - min) / 150.0,
            "px" | "°" | "texels" => 0.5,
            _ if self.is_integer => (value.abs() * 0.01).max(0.05),
            "s" | "1/s" | "1/px²/s" | "" => (value.abs() * 0.01).max(0.01),
            _ => (value.abs() * 0.01).max(0.5),
        };
        let suffix = match self.unit {
            "" | "°" => self.unit.to_owned(),
            unit => format!(" {}", unit.trim_start_matches('1')),
        };
        let mut new_value = value;
        let field = DragValue::new(&mut new_value)
            .speed(drag_speed)
            .range(self.range.clone())
            .clamp_existing_to_range(false)
            .update_while_editing(false)
            .custom_formatter(|number, _| ((number * 1e6).round() / 1e6).to_string())
            .max_decimals(if self.is_integer { 0 } else { 3 })
            .suffix(if width >= 56.0 { suffix } else { String::new() })
            .clip_text(true)
            .min_size(vec2(width, 0.0));
        let response =
            ui.add_sized(vec2(width.max(1.0), ui.spacing().interact_size.y), field).accessible_name(self.label);
        if is_slider {
            let to_x = |number: f64| egui::remap_clamp(number as f32, min as f32..=max as f32, response.rect.x_range());
            let fill_rect =
                Rect::from_x_y_ranges(to_x(new_value.min(0.0))..=to_x(new_value.max(0.0)), response.rect.y_range());
            ui.painter().rect_filled(fill_rect, 4, theme::ACCENT.gamma_multiply(0.2));
        }
        if self.is_integer {
            new_value = new_value.round();
        } else if response.dragged() {
            new_value = round_to_thousandths(new_value);
        }
        (response.changed() && new_value != value && new_value.is_finite()).then_some(new_value.clamp(min, max))
    }
}

/// Shows a dial for an angle in degrees, counter-clockwise from the right. Shift snaps to 15°.
pub fn edit_angle(ui: &mut Ui, label: &str, degrees: f64, diameter: f32) -> Option<f64> {
    let (rect, response) = ui.allocate_exact_size(vec2(diameter, diameter), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::slider(true, degrees, label));
    let (center, radius) = (rect.center(), diameter / 2.0 - 1.0);
    let to_screen =
        |degrees: f32, fraction: f32| center + vec2(heading(degrees).x, heading(degrees).y) * radius * fraction;
    let outline_color = if response.hovered() { theme::MUTED } else { theme::LINE };
    ui.painter().circle(center, radius, theme::SUNKEN, (1.0, outline_color));
    for tick_degrees in (0..8).map(|index| index as f32 * 45.0) {
        ui.painter().line_segment([to_screen(tick_degrees, 0.82), to_screen(tick_degrees, 1.0)], (1.0, theme::LINE));
    }
    ui.painter().line_segment([center, to_screen(degrees as f32, 0.8)], Stroke::new(1.6, theme::PUSH));
    ui.painter().circle_filled(to_screen(degrees as f32, 0.75), 2.5, theme::PUSH);
    let step = if ui.input(|input| input.modifiers.shift) { 15.0 } else { 1.0 };
    let angle = -f64::from((response.interact_pointer_pos()? - center).angle().to_degrees());
    Some(((angle / step).round() * step).rem_euclid(360.0)).filter(|&new_degrees| new_degrees != degrees)
}

/// Shows a text field that commits on Enter or on loss of focus.
pub fn edit_text(ui: &mut Ui, label: &str, value: &str, width: f32) -> Option<String> {
    let id = ui.make_persistent_id(label);
    let mut buffer: String = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_else(|| value.to_owned());
    let field = TextEdit::singleline(&mut buffer).id(id);
    let response = ui.add_sized(vec2(width.max(1.0), ui.spacing().interact_size.y), field).accessible_name(label);
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, buffer.clone()));
    }
    let is_canceled = ui.input(|input| input.key_pressed(egui::Key::Escape));
    (response.lost_focus() && !is_canceled && buffer != value).then_some(buffer)
}

/// Shows a swatch that opens a colour picker.
pub fn edit_color(ui: &mut Ui, label: &str, color: Color) -> Option<Color> {
    // RGB loses the hue of grey and the saturation of black, so the HSV value is cached while it matches `color`.
    let (id, bytes) = (ui.make_persistent_id((label, "picker")), color.to_bytes());
    let cached = ui.data(|data| data.get_temp::<Hsva>(id)).filter(|cached| cached.to_srgba_unmultiplied() == bytes);
    let mut hsva = cached.unwrap_or_else(|| Hsva { a: color.0[3], ..Hsva::from_srgb([bytes[0], bytes[1], bytes[2]]) });
    let button = ui.scope(|ui| {
        ui.spacing_mut().interact_size.x = 36.0;
        egui::color_picker::color_edit_button_hsva(ui, &mut hsva, egui::color_picker::Alpha::OnlyBlend)
    });
    ui.data_mut(|data| data.insert_temp(id, hsva));
    button.inner.accessible_name(label).changed().then(|| Color::from_bytes(hsva.to_srgba_unmultiplied()))
}

/// Shows a combo box, and returns the result of `show_rows` while it is open.
pub fn show_combo_box<T>(
    ui: &mut Ui,
    label: &str,
    selected_text: &str,
    width: f32,
    show_rows: impl FnOnce(&mut Ui) -> Option<T>,
) -> Option<T> {
    let combo_box = ComboBox::from_id_salt(label).width(width).height(420.0).truncate().selected_text(selected_text);
    let size = vec2(width.max(1.0), ui.spacing().interact_size.y);
    let output = ui.allocate_ui(size, |ui| combo_box.show_ui(ui, show_rows)).inner;
    output.response.accessible_name(label);
    output.inner.flatten()
}

/// Shows a fixed-width row label, dimmed unless `is_set`.
pub fn show_label(ui: &mut Ui, label: &str, width: f32, is_set: bool) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ui.spacing().interact_size.y), Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Label, true, label));
    let color = if is_set { theme::TEXT } else { theme::MUTED };
    ui.painter_at(rect).text(rect.left_center(), Align2::LEFT_CENTER, label, FontId::proportional(13.0), color);
    response
}
