//! The File, Edit and View menus.

use std::path::PathBuf;

use egui::Ui;

use crate::editor::state::EditorState;
use crate::editor::state::commands::Command;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::lists::show_menu_items;

/// Returns the clicked command, unless it is an entry command, which is executed immediately.
pub fn show_menu_bar(ui: &mut Ui, state: &mut EditorState, recent_files: &[PathBuf]) -> Option<Command> {
    ui.visuals_mut().widgets.inactive.weak_bg_fill = egui::Color32::TRANSPARENT;
    let mut clicked_command = None;
    let mut show_item = |ui: &mut Ui, command: Command, label: &str, is_enabled: bool| {
        show_menu_items(ui, [command.into_menu_item(label, is_enabled)], |command| clicked_command = Some(command));
    };
    let (can_undo, can_redo) = (state.document.can_undo(), state.document.can_redo());
    ui.menu_button("File", |ui| {
        show_item(ui, Command::New, "New", true);
        show_item(ui, Command::Open, "Open…", true);
        ui.menu_button("Open recent", |ui| {
            for file in recent_files {
                show_item(ui, Command::OpenFile(file.clone()), &file.display().to_string(), true);
            }
            show_item(ui, Command::OpenDemo, "The demo", true);
        });
        ui.separator();
        show_item(ui, Command::Save, "Save", true);
        show_item(ui, Command::SaveAs, "Save as…", true);
        show_item(ui, Command::Export, "Export…", true);
        ui.separator();
        show_item(ui, Command::Quit, "Quit", true);
    });
    ui.menu_button("Edit", |ui| {
        show_item(ui, Command::Undo, "Undo", can_undo);
        show_item(ui, Command::Redo, "Redo", can_redo);
        ui.separator();
        show_menu_items(ui, state.get_entry_menu(), |command| state.execute_command(&command));
    });
    ui.menu_button("View", |ui| {
        show_item(ui, Command::FitView, "Fit the image", true);
        show_item(ui, Command::ToggleOverlay, "Show the field", true);
        ui.separator();
        egui::gui_zoom::zoom_menu_buttons(ui);
    });
    ui.separator();
    for (command, icon, is_enabled) in [(Command::Undo, Icon::UNDO, can_undo), (Command::Redo, Icon::REDO, can_redo)] {
        if ui.add_enabled_ui(is_enabled, |ui| icon.show_button(ui, &format!("{command:?}"), false)).inner.clicked() {
            clicked_command = Some(command);
        }
    }
    clicked_command
}
