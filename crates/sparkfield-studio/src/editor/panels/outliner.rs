//! The list of the document's settings, entries and ramps.

use egui::{Color32, ScrollArea, Ui, vec2};
use sparkfield_scene::Entry;

use crate::editor::state::EditorState;
use crate::editor::state::assets::RAMP_PRESETS;
use crate::editor::state::file_request::FileRequest;
use crate::editor::state::ramps::format_ramp_label;
use crate::editor::state::selection::Selection;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::lists::{
    LIST_ROW_HEIGHT, show_gradient_list, show_gradient_row, show_list_row, show_menu_items,
};
use crate::editor::widgets::theme;

const SETTINGS_ROWS: [(Selection, Icon); 4] = [
    (Selection::Scene, Icon::VIEW),
    (Selection::Camera, Icon::CAMERA),
    (Selection::Particles, Icon::PARTICLES),
    (Selection::Stages, Icon::STAGES),
];

pub fn show_outliner(ui: &mut Ui, state: &mut EditorState) {
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (selection, icon) in SETTINGS_ROWS {
            show_row(ui, state, selection, icon, theme::MUTED);
        }
        show_heading(ui, "Sprites", |ui| {
            if state.selection.as_entry().is_some() {
                show_selection_buttons(ui, state);
            }
        });
        for array_pointer in ["/sprite", "/effect", "/emitter"] {
            let indices = 0..state.document.get_item_count(array_pointer);
            for entry in indices.filter_map(|index| Selection::from_array_item(array_pointer, index).as_entry()) {
                show_entry_row(ui, state, entry);
            }
        }
        show_heading(ui, "Ramps", |ui| {
            egui::Popup::menu(&Icon::PLUS.show_button(ui, "Add a ramp", false))
                .show(|ui| show_add_ramp_menu(ui, state));
            if let Selection::Ramp(_) = state.selection {
                show_selection_buttons(ui, state);
            }
        });
        show_ramp_rows(ui, state);
    });
}

fn show_heading(ui: &mut Ui, text: &str, add_buttons: impl FnOnce(&mut Ui)) {
    ui.add_space(6.0);
    ui.horizontal(|ui| {
        ui.set_min_height(24.0);
        theme::show_caption(ui, text);
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), add_buttons);
    });
}

fn show_selection_buttons(ui: &mut Ui, state: &mut EditorState) {
    if Icon::DELETE.show_button(ui, "Delete", false).clicked() {
        state.delete_selection();
    }
    if Icon::DUPLICATE.show_button(ui, "Duplicate", false).clicked() {
        state.duplicate_selection();
    }
}

fn show_row(ui: &mut Ui, state: &mut EditorState, selection: Selection, icon: Icon, tint: Color32) -> egui::Response {
    let opacity = if selection.as_entry().is_none_or(|entry| state.is_active(entry)) { 1.0 } else { 0.4 };
    let name = state.get_display_name(selection);
    let response = show_list_row(ui, state.selection == selection, &name, 28.0, theme::TEXT.gamma_multiply(opacity));
    icon.paint_at(ui.painter(), response.rect.left_center() + vec2(13.0, 0.0), 14.0, tint.gamma_multiply(opacity));
    if response.clicked() || response.secondary_clicked() {
        state.selection = selection;
    }
    response
}

fn show_entry_row(ui: &mut Ui, state: &mut EditorState, entry: Entry) {
    if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, vec2(1.0, LIST_ROW_HEIGHT))) {
        return ui.add_space(LIST_ROW_HEIGHT);
    }
    let table = state.document.get_value(&Selection::Entry(entry).to_pointer());
    let (icon, tint) = match (entry, table["target"].as_str()) {
        (Entry::Effect(_), _) => (Icon::EFFECT, theme::ACCENT),
        (Entry::Emitter(_), _) => (Icon::FRAGMENTS, theme::ACCENT),
        (_, Some("distortion")) => (Icon::WAVE, theme::DISTORTION),
        (_, Some("glass")) => (Icon::LENS, theme::DISTORTION),
        (_, Some(_)) => (Icon::IMAGE, theme::TEXT),
        _ if !table["image"].is_null() => (Icon::IMAGE, theme::ACCENT),
        _ if !table["ramp"].is_null() => (Icon::EMITTER, theme::ACCENT),
        _ if !table["collision"].is_null() => (Icon::WALL, theme::TEXT),
        _ if table["speed"].as_f64().is_some_and(|speed| speed < 0.0) => (Icon::DAMP, theme::DAMP),
        _ => (Icon::PUSH, theme::PUSH),
    };
    let name = state.get_display_name(Selection::Entry(entry));
    let response = show_row(ui, state, Selection::Entry(entry), icon, tint);
    let idle_color = theme::MUTED.gamma_multiply(if response.contains_pointer() { 1.0 } else { 0.45 });
    let show_toggle = |icon: Icon, verb: &str, id_salt: &str, right_offset: f32, color: Color32| {
        let center = response.rect.right_center() - vec2(right_offset, 0.0);
        icon.show_overlay_button(ui, response.id.with(id_salt), center, &format!("{verb} {name}"), color)
    };
    let (visibility_icon, verb) = if state.is_hidden(entry) { (Icon::HIDDEN, "Show") } else { (Icon::VISIBLE, "Hide") };
    if show_toggle(visibility_icon, verb, "visibility", 14.0, idle_color).clicked() {
        state.toggle_hidden(entry);
    }
    let solo_color = if state.solo_entry == Some(entry) { theme::ACCENT } else { idle_color };
    if show_toggle(Icon::SOLO, "Solo", "solo", 33.0, solo_color).clicked() {
        state.toggle_solo(entry);
    }
    response.context_menu(|ui| show_menu_items(ui, state.get_entry_menu(), |command| state.execute_command(&command)));
}

fn show_ramp_rows(ui: &mut Ui, state: &mut EditorState) {
    let (ramps, local_count) = (state.get_available_ramps(), state.document.get_scene().file.ramp.len());
    let (inherited_ramps, local_ramps) = ramps.split_at(ramps.len().saturating_sub(local_count));
    for (index, ramp) in local_ramps.iter().enumerate() {
        let is_selected = state.selection == Selection::Ramp(index);
        if show_gradient_row(ui, is_selected, &format_ramp_label(ramp), &ramp.colors).clicked() {
            state.selection = Selection::Ramp(index);
        }
    }
    if !inherited_ramps.is_empty() {
        show_heading(ui, "From the scheme", |_| {});
    }
    for ramp in inherited_ramps {
        let row = show_gradient_row(ui, false, &format_ramp_label(ramp), &ramp.colors);
        if row.on_hover_text("Double-click to copy it into this file, and edit it").double_clicked() {
            state.select_ramp(ramp);
        }
    }
}

fn show_add_ramp_menu(ui: &mut Ui, state: &mut EditorState) {
    ui.set_width(190.0);
    if ui.button("From a palette file…").clicked() {
        state.file_request = Some(FileRequest::Palette(None));
    }
    let scroll_area = ScrollArea::vertical().max_height(380.0).min_scrolled_height(380.0);
    if let Some(preset) = scroll_area.show(ui, |ui| show_gradient_list(ui, &RAMP_PRESETS)).inner {
        state.add_ramp(preset);
    }
}
