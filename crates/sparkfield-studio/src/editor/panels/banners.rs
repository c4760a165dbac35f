//! Errors, conflicts and notifications, drawn over the viewport.

use std::time::Duration;

use egui::{Align2, Color32, Rect, RichText, Ui, vec2};

use crate::editor::state::EditorState;
use crate::editor::widgets::theme;

pub fn show_banners(context: &egui::Context, viewport: Rect, state: &mut EditorState, gpu_error: Option<String>) {
    let conflicts: Vec<String> =
        state.document.get_conflicts().into_iter().map(|file| state.document.format_reference(file)).collect();
    let error = state.document.get_error().map(str::to_owned).or(gpu_error);
    if !conflicts.is_empty() || error.is_some() {
        show_anchored_area(context, viewport, Align2::CENTER_TOP, |ui| {
            if !conflicts.is_empty() {
                show_banner(ui, theme::ACCENT, |ui| show_conflict_prompt(ui, state, &conflicts.join(" and ")));
            }
            if let Some(error) = error {
                show_banner(ui, theme::DANGER, |ui| {
                    ui.colored_label(theme::DANGER, "Showing the last valid version");
                    let lines: Vec<&str> = error.lines().take(12).collect();
                    ui.label(RichText::new(lines.join("\n")).monospace().size(11.5));
                });
            }
        });
    }
    state.notification.take_if(|notification| {
        notification.created_at.elapsed() > Duration::from_secs(if notification.is_error { 10 } else { 3 })
    });
    if let Some(notification) = &state.notification {
        let color = if notification.is_error { theme::DANGER } else { theme::DISTORTION };
        show_anchored_area(context, viewport, Align2::CENTER_BOTTOM, |ui| {
            show_banner(ui, color, |ui| _ = ui.label(&notification.text));
        });
    }
}

fn show_conflict_prompt(ui: &mut Ui, state: &mut EditorState, file_names: &str) {
    ui.label(format!("{file_names} changed on disk while you had unsaved edits."));
    ui.horizontal(|ui| {
        if ui.button("Keep mine").on_hover_text("The next save overwrites the file on disk").clicked() {
            state.document.keep_local_changes();
        }
        if ui.button("Load from disk").on_hover_text("Undo restores your edits").clicked() {
            state.document.accept_disk_changes();
        }
    });
}

fn show_anchored_area(context: &egui::Context, viewport: Rect, anchor: Align2, add_contents: impl FnOnce(&mut Ui)) {
    let position = anchor.pos_in_rect(&viewport.shrink2(vec2(0.0, 10.0)));
    let area = egui::Area::new(egui::Id::unique(anchor)).pivot(anchor).fixed_pos(position);
    area.interactable(anchor == Align2::CENTER_TOP).show(context, |ui| {
        ui.set_max_width((viewport.width() - 40.0).max(120.0));
        add_contents(ui);
    });
}

fn show_banner(ui: &mut Ui, color: Color32, add_contents: impl FnOnce(&mut Ui)) {
    egui::Frame::new().fill(theme::PANEL).stroke((1.0, color)).corner_radius(6).inner_margin(9).show(ui, add_contents);
}
