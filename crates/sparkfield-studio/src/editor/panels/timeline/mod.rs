//! The playback controls, the ruler and the selection's tracks.

mod axis;
mod tracks;

use egui::{Align2, FontId, Rangef, Rect, ScrollArea, Sense, Shape, Ui, pos2, vec2};

use crate::editor::preview::Preview;
use crate::editor::schema::keyframes::FRAME_SECONDS;
use crate::editor::schema::values::round_to_thousandths;
use crate::editor::schema::{KeySchema, format_title, get_inapplicable_keys};
use crate::editor::state::EditorState;
use crate::editor::state::playback::Playback;
use crate::editor::widgets::fields::NumberField;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::theme;
use axis::{NAME_COLUMN_WIDTH, TimeAxis};

#[derive(Default)]
pub struct Timeline {
    /// The track pointer and index of the keyframe that the Delete key removes.
    pub selected_keyframe: Option<(String, usize)>,
}

impl Timeline {
    pub fn show_panel(&mut self, ui: &mut Ui, state: &mut EditorState, preview: &Preview) {
        ui.horizontal(|ui| show_playback_controls(ui, &mut state.playback));
        let (rect, playback) = (ui.available_rect_before_wrap(), &state.playback);
        // Without looping, the axis doubles in duration whenever the playhead passes its end.
        let exponent =
            if playback.is_looping { 0.0 } else { (playback.time / playback.get_duration()).log2().ceil().max(0.0) };
        let left = rect.left() + NAME_COLUMN_WIDTH;
        let x_range = Rangef::new(left, (rect.right() - 16.0).max(left + 1.0));
        let axis = TimeAxis { x_range, duration_seconds: playback.get_duration() * exponent.exp2() };
        if ui.input(|input| input.pointer.any_pressed()) {
            self.selected_keyframe = None;
        }

        let ruler = show_ruler(ui, &mut state.playback, axis, rect.bottom());
        let mut name_column = ui.new_child(egui::UiBuilder::new().max_rect(ruler.with_max_x(left - 12.0)));
        if let Some(table_pointer) = tracks::get_animatable_table(state.selection) {
            name_column.menu_button("Add a keyframe", |ui| show_add_keyframe_menu(ui, state, &table_pointer));
        }
        let scroll_area = ScrollArea::vertical().auto_shrink(false);
        scroll_area.show(ui, |ui| tracks::show_tracks(ui, state, axis, &mut self.selected_keyframe));

        if let Some(simulated_time) = preview.get_seek_progress() {
            let progress_x = axis.to_x(simulated_time.min(axis.duration_seconds));
            ui.painter().hline(left..=progress_x, ruler.bottom() - 1.0, (2.0, theme::PUSH));
        }
        let playhead_x = axis.to_x(state.playback.time.min(axis.duration_seconds));
        ui.painter().vline(playhead_x, ruler.top()..=rect.bottom(), (1.0, theme::ACCENT));
        let marker = [(-5.0, 0.0), (5.0, 0.0), (5.0, 6.0), (0.0, 11.0), (-5.0, 6.0)]
            .map(|(dx, dy)| pos2(playhead_x + dx, ruler.top() + dy));
        ui.painter().add(Shape::convex_polygon(marker.into(), theme::ACCENT, egui::Stroke::NONE));
    }
}

fn show_playback_controls(ui: &mut Ui, playback: &mut Playback) {
    ui.spacing_mut().item_spacing.x = 2.0;
    if Icon::REWIND.show_button(ui, "Rewind (Home)", false).clicked() {
        playback.seek_to(0.0);
    }
    if Icon::STEP_BACKWARD.show_button(ui, "Step back (,)", false).clicked() {
        playback.step_backward();
    }
    let (icon, label) = if playback.is_playing { (Icon::PAUSE, "Pause (Space)") } else { (Icon::PLAY, "Play (Space)") };
    playback.is_playing ^= icon.show_button(ui, label, false).clicked();
    if Icon::STEP_FORWARD.show_button(ui, "Step forward (.)", false).clicked() {
        playback.step_forward();
    }
    playback.is_looping ^= Icon::LOOP.show_button(ui, "Loop", playback.is_looping).clicked();

    ui.spacing_mut().item_spacing.x = 5.0;
    ui.add_space(10.0);
    let edit_number = |ui: &mut Ui, label, value, range, unit| {
        NumberField { label, range, unit, is_integer: false }.edit_value(ui, value, 62.0)
    };
    let time_field = ui.scope(|ui| edit_number(ui, "Time", (playback.time * 100.0).round() / 100.0, 0.0..=3600.0, "s"));
    // A press on the field pauses playback, which would otherwise overwrite the typed text.
    playback.is_playing &= !(time_field.response.contains_pointer() && ui.input(|input| input.pointer.any_pressed()));
    if let Some(time) = time_field.inner {
        playback.seek_to(time);
    }
    ui.weak("of");
    if let Some(duration) = edit_number(ui, "Timeline duration", playback.get_duration(), 0.1..=3600.0, "s") {
        playback.duration_override = Some(duration);
    }
    ui.add_space(10.0);
    ui.weak("Speed");
    playback.speed = edit_number(ui, "Playback speed", playback.speed, 0.05..=4.0, "×").unwrap_or(playback.speed);
}

/// Shows the ruler, which scrubs when pressed, and grid lines down to `bottom`. Returns the ruler's rectangle.
fn show_ruler(ui: &mut Ui, playback: &mut Playback, axis: TimeAxis, bottom: f32) -> Rect {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width().max(1.0), 22.0), Sense::hover());
    let scrub_rect = Rect::from_x_y_ranges(axis.x_range.expand(8.0), rect.y_range());
    let response = ui.interact(scrub_rect, ui.make_persistent_id("ruler"), Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::slider(true, playback.time, "Ruler"));
    let (painter, label_interval) = (ui.painter(), axis.get_label_interval());
    painter.rect_filled(scrub_rect.with_max_y(bottom), 4, theme::SUNKEN);
    for tick_index in 0..=(axis.duration_seconds / label_interval * 5.0 + 1e-6) as u32 {
        let time = f64::from(tick_index) * label_interval / 5.0;
        let x = axis.to_x(time);
        painter.vline(x, rect.bottom() - 4.0..=rect.bottom(), (1.0, theme::LINE));
        if tick_index % 5 == 0 {
            painter.vline(x, rect.bottom()..=bottom, (1.0, theme::PANEL));
            let (position, font) = (pos2(x, rect.top() + 3.0), FontId::proportional(11.0));
            painter.text(position, Align2::CENTER_TOP, round_to_thousandths(time), font, theme::MUTED);
        }
    }
    if let Some(time) = response.interact_pointer_pos().map(|point| axis.to_time(point.x))
        && (std::mem::take(&mut playback.is_playing) || (time - playback.time).abs() > FRAME_SECONDS / 2.0)
    {
        playback.seek_to(time);
    }
    rect
}

fn show_add_keyframe_menu(ui: &mut Ui, state: &mut EditorState, table_pointer: &str) {
    let inapplicable_keys = get_inapplicable_keys(table_pointer, state.document.get_value(table_pointer));
    let table_schema = KeySchema::from_pointer(table_pointer);
    for key in table_schema.get_property_names().filter(|key| !inapplicable_keys.contains(key)) {
        let (pointer, schema) = (format!("{table_pointer}/{key}"), table_schema.get_property(key));
        let is_enum_value = state.document.get_value(&pointer).is_string() && !schema.has_format("color");
        if schema.is_animated() && !is_enum_value && ui.button(format_title(key)).clicked() {
            state.toggle_keyframe(&pointer);
        }
    }
}
