//! Rows of lists and menus.

use egui::{Color32, FontId, KeyboardShortcut, Rect, Response, Sense, Ui, vec2};
use sparkfield::Gradient;

use super::theme;
use crate::editor::schema::format_title;

pub const LIST_ROW_HEIGHT: f32 = 22.0;

/// Shows a selectable full-width row, with `label` at `indent` points from its left edge.
pub fn show_list_row(ui: &mut Ui, is_selected: bool, label: &str, indent: f32, color: Color32) -> Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width().max(1.0), LIST_ROW_HEIGHT), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, true, is_selected, label));
    if ui.is_rect_visible(rect) {
        if is_selected || response.contains_pointer() {
            ui.painter().rect_filled(rect, 4, if is_selected { ui.visuals().selection.bg_fill } else { theme::RAISED });
        }
        let (anchor, font) = (rect.left_center() + vec2(indent, 0.0), FontId::proportional(13.0));
        ui.painter_at(rect).text(anchor, egui::Align2::LEFT_CENTER, label, font, color);
    }
    response
}

/// Shows a selectable row with a swatch of `gradient`.
pub fn show_gradient_row(ui: &mut Ui, is_selected: bool, label: &str, gradient: &Gradient) -> Response {
    let response = show_list_row(ui, is_selected, label, 52.0, theme::TEXT);
    let swatch = Rect::from_min_size(response.rect.left_center() + vec2(5.0, -5.0), vec2(40.0, 10.0));
    if ui.is_rect_visible(swatch) {
        theme::paint_gradient(ui.painter(), swatch, gradient);
    }
    response
}

/// Shows a row for each `(label, gradient, value)`. Returns the value of the clicked row.
pub fn show_gradient_list<T: Clone>(ui: &mut Ui, items: &[(String, Gradient, T)]) -> Option<T> {
    ui.spacing_mut().item_spacing.y = 0.0;
    let mut clicked_value = None;
    for (label, gradient, value) in items {
        if show_gradient_row(ui, false, label, gradient).clicked() {
            clicked_value = Some(value.clone());
        }
    }
    clicked_value
}

/// Shows a row for each `(value, description)` of an enum. Returns the clicked value.
pub fn show_enum_list<'a>(ui: &mut Ui, current_value: &str, values: &[(&'a str, &str)]) -> Option<&'a str> {
    let mut clicked_value = None;
    for &(value, description) in values {
        let row = ui.selectable_label(value == current_value, format_title(value));
        if row.on_hover_text(description.replace('`', "")).clicked() {
            clicked_value = Some(value);
        }
    }
    clicked_value
}

/// Shows a menu item for each `(command, label, shortcut, is_enabled)`, and passes the clicked command to `on_click`.
pub fn show_menu_items<'a, T>(
    ui: &mut Ui,
    items: impl IntoIterator<Item = (T, &'a str, Option<KeyboardShortcut>, bool)>,
    mut on_click: impl FnMut(T),
) {
    for (command, label, shortcut, is_enabled) in items {
        let shortcut_text = shortcut.map(|shortcut| ui.ctx().format_shortcut(&shortcut));
        let button = egui::Button::new(label).shortcut_text(shortcut_text.unwrap_or_default());
        if ui.add_enabled(is_enabled, button).accessible_name(label).clicked() {
            on_click(command);
        }
    }
}
