//! Editors for values that vary over a particle's lifetime: the colour gradient and the size curve.

use egui::{Color32, Pos2, Rect, Sense, Shape, Stroke, Ui, pos2, vec2};
use serde_json::{Value as Json, json};
use sparkfield::{ColorStop, Gradient};

use super::fields::{NumberField, edit_color, edit_text};
use super::icons::Icon;
use super::theme;
use crate::editor::schema::values::{format_color, to_color};

/// Shows a bar with a marker per stop. A click adds a stop, a drag moves it, and a right-click removes it.
pub fn edit_gradient(ui: &mut Ui, gradient: &Gradient) -> Option<Gradient> {
    let id = ui.make_persistent_id("stops");
    let mut edited = gradient.clone();
    let mut selected_index =
        ui.data(|data| data.get_temp::<usize>(id)).unwrap_or(0).min(edited.stops.len().checked_sub(1)?);
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width().max(20.0), 46.0), Sense::hover());
    let bar = Rect::from_min_size(rect.min + vec2(6.0, 0.0), vec2(rect.width() - 12.0, 28.0));
    let to_fraction = |point: Pos2| (((point.x - bar.left()) / bar.width()).clamp(0.0, 1.0) * 100.0).round() / 100.0;
    theme::paint_gradient(ui.painter(), bar, gradient);

    let tooltip = "The colour over a particle's lifetime. Click to add a colour.";
    let response = ui.interact(bar, id.with("bar"), Sense::click()).on_hover_text(tooltip);
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, "Add a colour"));
    let mut removed_index = None;
    for (index, stop) in gradient.stops.iter().enumerate() {
        let tip = pos2(egui::lerp(bar.x_range(), stop.position), bar.bottom() + 1.0);
        let marker_rect = Rect::from_min_size(tip - vec2(6.0, 0.0), vec2(12.0, 16.0));
        let marker = ui.interact(marker_rect, id.with(index), Sense::click_and_drag());
        marker
            .widget_info(|| egui::WidgetInfo::slider(true, stop.position.into(), format!("Colour stop {}", index + 1)));
        selected_index = if marker.is_pointer_button_down_on() { index } else { selected_index };
        removed_index = removed_index.or(marker.secondary_clicked().then_some(index));
        if let Some(point) = marker.interact_pointer_pos().filter(|_| marker.dragged()) {
            edited.stops[index].position = clamp_stop_position(gradient, index, to_fraction(point));
        }
        let vertices = [(0.0, 0.0), (5.5, 6.0), (5.5, 15.0), (-5.5, 15.0), (-5.5, 6.0)].map(|(x, y)| tip + vec2(x, y));
        let [r, g, b, _] = stop.color.to_bytes();
        let stroke =
            if index == selected_index { Stroke::new(2.0, Color32::WHITE) } else { Stroke::new(1.0, theme::MUTED) };
        ui.painter().add(Shape::convex_polygon(vertices.into(), Color32::from_rgb(r, g, b), stroke));
    }

    ui.horizontal(|ui| {
        let stop = gradient.stops[selected_index];
        let picked_color = edit_color(ui, "Stop colour", stop.color);
        let text = edit_text(ui, "Stop colour as text", &format_color(stop.color), 84.0);
        if let Some(color) = text.and_then(|text| sparkfield_scene::import::parse_color(&text).ok()).or(picked_color) {
            edited.stops[selected_index].color = to_color(&format_color(color).into());
        }
        let field = NumberField { label: "Stop position", range: 0.0..=100.0, unit: "%", is_integer: true };
        if let Some(percent) = field.edit_value(ui, f64::from(stop.position * 100.0).round(), 60.0) {
            edited.stops[selected_index].position =
                clamp_stop_position(gradient, selected_index, percent as f32 / 100.0);
        }
        let remove_button = Icon::DELETE.show_button(ui, "Remove this colour", false);
        removed_index = removed_index.or(remove_button.clicked().then_some(selected_index));
    });
    if let Some(index) = removed_index.filter(|_| edited.stops.len() > 1) {
        edited.stops.remove(index);
    } else if let Some(position) = response.interact_pointer_pos().filter(|_| response.clicked()).map(to_fraction) {
        selected_index = edited.stops.partition_point(|stop| stop.position <= position);
        edited.stops.insert(selected_index, ColorStop { position, color: gradient.sample_color(position) });
    }
    ui.data_mut(|data| data.insert_temp(id, selected_index));
    (edited != *gradient).then_some(edited)
}

/// Clamps `position` to the range between the neighbours of stop `index`.
fn clamp_stop_position(gradient: &Gradient, index: usize, position: f32) -> f32 {
    let get_position = |index: Option<usize>| Some(gradient.stops.get(index?)?.position);
    position.max(get_position(index.checked_sub(1)).unwrap_or(0.0)).min(get_position(Some(index + 1)).unwrap_or(1.0))
}

/// Shows a curve of uniformly spaced `points`, which can be dragged within `0..=max_value`.
pub fn edit_curve(ui: &mut Ui, points: &[f64], max_value: f64) -> Option<Json> {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(20.0), 72.0), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Slider, true, "Curve over lifetime"));
    let plot = rect.shrink(8.0);
    let segment_count = (points.len() - 1).max(1) as f32;
    // The axis range and the point index are fixed during a drag, or rescaling would move the point off the pointer.
    let drag =
        ui.data(|data| data.get_temp::<(f64, usize)>(response.id)).filter(|_| response.is_pointer_button_down_on());
    let axis_max = drag.map_or(points.iter().copied().fold(2.0, f64::max) * 1.5, |(axis_max, _)| axis_max);
    let to_screen = |(index, value): (usize, &f64)| {
        plot.lerp_inside(vec2(index as f32 / segment_count, 1.0 - (value / axis_max) as f32))
    };
    let vertices: Vec<Pos2> = points.iter().enumerate().map(to_screen).collect();

    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 4, theme::SUNKEN);
    for [start, end] in vertices.array_windows() {
        let area = vec![*start, *end, pos2(end.x, plot.bottom()), pos2(start.x, plot.bottom())];
        painter.add(Shape::convex_polygon(area, theme::ACCENT.gamma_multiply(0.12), Stroke::NONE));
    }
    painter.line(vertices.clone(), (1.5, theme::ACCENT));
    for (vertex, value) in vertices.iter().zip(points) {
        painter.circle(*vertex, 3.5, theme::SUNKEN, (1.5, theme::ACCENT));
        if points.len() <= 8 {
            let anchor = pos2(vertex.x.clamp(plot.left() + 6.0, plot.right() - 6.0), vertex.y - 5.0);
            painter.text(anchor, egui::Align2::CENTER_BOTTOM, value, egui::FontId::proportional(10.0), theme::MUTED);
        }
    }

    let Some(pointer) = response.interact_pointer_pos().filter(|_| response.is_pointer_button_down_on()) else {
        ui.data_mut(|data| data.remove::<(f64, usize)>(response.id));
        return None;
    };
    let nearest_index =
        (((pointer.x - plot.left()) / plot.width() * segment_count).round() as usize).min(points.len() - 1);
    let index = drag.map_or(nearest_index, |(_, index)| index);
    ui.data_mut(|data| data.insert_temp(response.id, (axis_max, index)));
    let mut edited = points.to_vec();
    let value = f64::from((plot.bottom() - pointer.y) / plot.height()) * axis_max;
    *edited.get_mut(index)? = ((value * 10.0).round() / 10.0).clamp(0.0, max_value);
    (edited != points).then(|| json!(edited))
}
