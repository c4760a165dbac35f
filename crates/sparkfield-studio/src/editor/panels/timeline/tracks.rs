//! Tracks for the active intervals of entries, and for keyframes.

use egui::{Align2, Color32, FontId, Rect, Response, Sense, Ui, pos2, vec2};
use serde_json::{Value as Json, json};
use sparkfield_scene::Entry;

use super::axis::{NAME_COLUMN_WIDTH, TimeAxis};
use crate::editor::document::text_edit::Change;
use crate::editor::schema::keyframes::{
    edit_keyframes, evaluate_value, get_delay, get_keyframes, get_time, remove_keyframe,
};
use crate::editor::schema::values::round_to_thousandths;
use crate::editor::schema::{KeySchema, format_title};
use crate::editor::state::EditorState;
use crate::editor::state::selection::Selection;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::lists::show_enum_list;
use crate::editor::widgets::theme;

const ROW_HEIGHT: f32 = 20.0;

/// Returns the pointer of the selected table, if it can have keyframes.
pub fn get_animatable_table(selection: Selection) -> Option<String> {
    matches!(selection, Selection::Entry(_) | Selection::Camera | Selection::Particles).then(|| selection.to_pointer())
}

/// Shows the selection's tracks, or every entry's interval if the selection cannot be animated.
pub fn show_tracks(
    ui: &mut Ui,
    state: &mut EditorState,
    axis: TimeAxis,
    selected_keyframe: &mut Option<(String, usize)>,
) {
    ui.spacing_mut().item_spacing.y = 0.0;
    let Some(table_pointer) = get_animatable_table(state.selection) else {
        return state.get_scene().iter_entries().for_each(|entry| show_interval_track(ui, state, axis, entry));
    };
    if let Some(entry) = state.selection.as_entry() {
        show_interval_track(ui, state, axis, entry);
    }
    let pointers =
        KeySchema::from_pointer(&table_pointer).get_property_names().map(|key| format!("{table_pointer}/{key}"));
    let animated_pointers: Vec<String> =
        pointers.filter(|pointer| !get_keyframes(state.document.get_value(pointer)).is_empty()).collect();
    animated_pointers.iter().for_each(|pointer| show_keyframe_track(ui, state, axis, pointer, selected_keyframe));
    if animated_pointers.is_empty() {
        let hint = "To animate a value, click the diamond beside it, move the playhead, and change it.";
        let (rect, _) = show_row(ui, "", theme::MUTED);
        let position = pos2(axis.x_range.min + 4.0, rect.bottom());
        ui.painter().text(position, Align2::LEFT_CENTER, hint, FontId::proportional(12.0), theme::MUTED);
    }
}

fn show_row(ui: &mut Ui, name: &str, color: Color32) -> (Rect, Response) {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(1.0), ROW_HEIGHT), Sense::click());
    let painter = ui.painter_at(rect.with_max_x(rect.left() + NAME_COLUMN_WIDTH - 12.0));
    painter.text(rect.left_center() + vec2(6.0, 0.0), Align2::LEFT_CENTER, name, FontId::proportional(12.5), color);
    (rect, response)
}

/// Shows a bar from the entry's `start` to its `end`, with a drag handle for each.
fn show_interval_track(ui: &mut Ui, state: &mut EditorState, axis: TimeAxis, entry: Entry) {
    if !ui.is_rect_visible(Rect::from_min_size(ui.cursor().min, vec2(1.0, ROW_HEIGHT))) {
        return ui.add_space(ROW_HEIGHT);
    }
    let (table_pointer, name) = (Selection::Entry(entry).to_pointer(), state.get_display_name(Selection::Entry(entry)));
    let (rect, response) = show_row(ui, &name, theme::TEXT);
    if response.clicked() {
        state.selection = Selection::Entry(entry);
    }
    let table = state.document.get_value(&table_pointer);
    let (start, repeat) = (table["start"].as_f64().unwrap_or_default(), table["repeat"].as_f64());
    let is_burst = matches!(entry, Entry::Sprite(_)) && table["burst"].is_number();
    let implicit_end = table["fade"].as_f64().or(is_burst.then_some(0.0)).or(repeat).map(|duration| start + duration);
    let end = table["end"].as_f64().or(implicit_end).unwrap_or(f64::INFINITY);
    let to_x = |time: f64| axis.to_x(time.clamp(0.0, axis.duration_seconds));
    let offsets =
        (0..500).map_while(|index| repeat.or((index == 0).then_some(0.0)).map(|repeat| f64::from(index) * repeat));
    for offset in offsets.take_while(|offset| start + offset < axis.duration_seconds) {
        let left = to_x(start + offset);
        let bar = Rect::from_x_y_ranges(left..=(to_x(end + offset) - 1.0).max(left + 4.0), rect.y_range().shrink(5.0));
        ui.painter().rect_filled(bar, 3, theme::PUSH.gamma_multiply(if offset == 0.0 { 0.35 } else { 0.16 }));
    }
    for (key, time) in [("end", end), ("start", start)] {
        let handle_rect = Rect::from_center_size(pos2(to_x(time), rect.center().y), vec2(10.0, ROW_HEIGHT));
        let handle = ui
            .interact(handle_rect, response.id.with(key), Sense::drag())
            .on_hover_cursor(egui::CursorIcon::ResizeHorizontal);
        handle.widget_info(|| {
            egui::WidgetInfo::slider(true, time.min(axis.duration_seconds), format!("{} of {name}", format_title(key)))
        });
        let color = if handle.hovered() { Color32::WHITE } else { theme::PUSH };
        ui.painter().rect_filled(handle_rect.shrink2(vec2(3.5, 4.0)), 1, color);
        let Some(point) = handle.interact_pointer_pos().filter(|_| handle.drag_delta().x != 0.0) else { continue };
        let (pointer, time) = (format!("{table_pointer}/{key}"), axis.to_time(point.x));
        let explicit_end = state.document.get_value(&table_pointer)["end"].as_f64();
        state.apply_changes(vec![match key {
            "end" if time >= axis.duration_seconds => Change::Remove(pointer),
            "end" => Change::Set(pointer, time.max(round_to_thousandths(start + 0.01)).into()),
            _ => {
                Change::Set(pointer, explicit_end.map_or(time, |end| time.min(round_to_thousandths(end - 0.01))).into())
            }
        }]);
    }
}

/// Shows the keyframes at `pointer`. A double-click adds one, a drag moves it, and a right-click opens its menu.
fn show_keyframe_track(
    ui: &mut Ui,
    state: &mut EditorState,
    axis: TimeAxis,
    pointer: &str,
    selected_keyframe: &mut Option<(String, usize)>,
) {
    let value = state.document.get_value(pointer).clone();
    let name = format_title(pointer.rsplit('/').next().unwrap_or_default());
    let (rect, response) = show_row(ui, &format!("   {name}"), theme::MUTED);
    let (keyframes, delay) = (get_keyframes(&value), get_delay(&value));
    let get_x = |keyframe: &Json| axis.to_x(get_time(keyframe) + delay);
    let (first_x, last_x) = (get_x(&keyframes[0]), get_x(&keyframes[keyframes.len() - 1]));
    ui.painter().hline(first_x..=last_x, rect.center().y, (2.0, theme::ACCENT.gamma_multiply(0.4)));
    if value["loop"] != "once" && last_x < axis.x_range.max {
        let line = [pos2(last_x, rect.center().y), pos2(axis.x_range.max, rect.center().y)];
        ui.painter().extend(egui::Shape::dashed_line(&line, (1.0, theme::ACCENT.gamma_multiply(0.4)), 4.0, 4.0));
    }
    if let Some(point) =
        response.interact_pointer_pos().filter(|point| response.double_clicked() && point.x >= axis.x_range.min)
    {
        let time = axis.to_time(point.x);
        // The time is not wrapped by `loop`, so a keyframe past the last one extends the loop.
        let keyframe = json!([round_to_thousandths((time - delay).max(0.0)), evaluate_value(&value, time)]);
        let index = keyframes.partition_point(|other| get_time(other) <= get_time(&keyframe));
        state.set_value(pointer, edit_keyframes(&value, |keyframes| keyframes.insert(index, keyframe)));
    }

    for (index, keyframe) in keyframes.iter().enumerate() {
        let (center, time) = (pos2(get_x(keyframe), rect.center().y), get_time(keyframe));
        let marker_rect = Rect::from_center_size(center, vec2(13.0, ROW_HEIGHT));
        let marker = ui.interact(marker_rect, response.id.with(index), Sense::click_and_drag());
        marker.widget_info(|| egui::WidgetInfo::slider(true, time, format!("{name} keyframe {}", index + 1)));
        if marker.is_pointer_button_down_on() || marker.clicked() {
            *selected_keyframe = Some((pointer.into(), index));
        }
        let is_highlighted = marker.hovered() || *selected_keyframe == Some((pointer.into(), index));
        Icon::KEYFRAME.paint_at(
            ui.painter(),
            center,
            19.0,
            if is_highlighted { Color32::WHITE } else { theme::ACCENT },
        );
        if marker.clicked() {
            state.playback.is_playing = false;
            state.playback.seek_to(time + delay);
        }
        if let Some(point) = marker.interact_pointer_pos().filter(|_| marker.dragged_by(egui::PointerButton::Primary)) {
            let min_time = index.checked_sub(1).map_or(0.0, |previous_index| get_time(&keyframes[previous_index]));
            let max_time = keyframes.get(index + 1).map_or(f64::MAX, get_time);
            let new_time = round_to_thousandths(axis.to_time(point.x) - delay).clamp(min_time, max_time);
            state.set_value(pointer, edit_keyframes(&value, |keyframes| keyframes[index][0] = new_time.into()));
        }
        marker.on_hover_ui(|ui| _ = ui.label(format!("{} at {} s", keyframe[1], time + delay))).context_menu(|ui| {
            if let Some(new_value) = show_keyframe_menu(ui, &value, index) {
                state.set_value(pointer, new_value);
            }
        });
    }
}

/// Shows the context menu of keyframe `index`. Returns the edited `value` if an item is clicked.
fn show_keyframe_menu(ui: &mut Ui, value: &Json, index: usize) -> Option<Json> {
    // All animated keys have the same `ease` and `loop` schema.
    let get_options = |key: &str| KeySchema::from_pointer("/camera/zoom").get_property(key).get_enum_values();
    let mut new_value = ui.button("Delete the keyframe").clicked().then(|| remove_keyframe(value, index));
    ui.menu_button("Ease to the next", |ui| {
        let keyframe = &value["keys"][index];
        let current_ease = keyframe[2].as_str().or(value["ease"].as_str()).unwrap_or("linear");
        if let Some(ease) = show_enum_list(ui, current_ease, &get_options("ease")) {
            new_value =
                Some(edit_keyframes(value, |keyframes| keyframes[index] = json!([keyframe[0], keyframe[1], ease])));
        }
    });
    ui.menu_button("After the last keyframe", |ui| {
        if let Some(loop_mode) = show_enum_list(ui, value["loop"].as_str().unwrap_or_default(), &get_options("loop")) {
            let mut edited = value.clone();
            edited["loop"] = loop_mode.into();
            new_value = Some(edit_keyframes(&edited, |_| {}));
        }
    });
    new_value
}
