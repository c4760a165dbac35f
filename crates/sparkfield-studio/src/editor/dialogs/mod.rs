//! File commands and their modal dialogs: open, save, import, export, recovery and quit.

mod export;
pub mod file_dialog;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use egui::Ui;
use serde_json::json;
use sparkfield::glam::DVec2;
use sparkfield_scene::Watcher;

use crate::editor::document::persistence::Backup;
use crate::editor::document::store::{RecoveryFile, StateStore};
use crate::editor::document::text_edit::Change;
use crate::editor::document::{BLANK_SCENE, DEMO_SCENE, Document};
use crate::editor::state::EditorState;
use crate::editor::state::commands::Command;
use crate::editor::state::file_request::{FileRequest, PALETTE_ONLY_EXTENSIONS};
use crate::editor::state::selection::Selection;
use crate::editor::widgets::theme;
use crate::output::{get_lowercase_extension, get_parent_directory};
use export::{ExportJob, ExportSettings};
use file_dialog::{FileDialog, FileDialogResult, FilePicker};

enum Dialog {
    /// Asks whether to save before a command closes the document.
    UnsavedChanges(Command),
    Recovery(RecoveryFile, Backup),
    File(FileDialog),
    ExportSettings,
    ExportProgress(ExportJob),
}

/// Executes file commands, shows their dialogs, and synchronizes the document with the disk.
pub struct FileController {
    store: StateStore,
    watcher: Watcher,
    watched_files: BTreeSet<PathBuf>,
    picker: FilePicker,
    dialog: Option<Dialog>,
    /// The command to resume after a successful save.
    deferred_command: Option<Command>,
    export_settings: ExportSettings,
    /// True once quitting needs no further confirmation.
    pub is_quitting: bool,
}

impl FileController {
    pub fn new(state_directory: &Path, picker: FilePicker, state: &mut EditorState) -> Result<Self> {
        let mut controller = Self {
            store: StateStore::new(state_directory),
            watcher: Watcher::new()?,
            watched_files: BTreeSet::new(),
            picker,
            dialog: None,
            deferred_command: None,
            export_settings: ExportSettings::default(),
            is_quitting: false,
        };
        controller.update_recent_files(state);
        controller.open_recovery_dialog();
        Ok(controller)
    }

    pub fn get_recent_files(&self) -> &[PathBuf] {
        &self.store.recent_files
    }

    pub fn has_dialog(&self) -> bool {
        self.dialog.is_some()
    }

    pub fn is_exporting(&self) -> bool {
        matches!(self.dialog, Some(Dialog::ExportProgress(_)))
    }

    fn open_recovery_dialog(&mut self) {
        self.dialog = self.store.find_orphaned_backup().map(|(file, backup)| Dialog::Recovery(file, backup));
    }

    fn update_recent_files(&mut self, state: &mut EditorState) {
        if state.document.is_titled() && state.document.get_path().exists() {
            let result = self.store.add_recent_file(state.document.get_path());
            state.report_result(result);
        }
    }

    /// Reloads the files that have changed on disk, and updates the recovery file. Returns true if a file changed.
    pub fn synchronize_files(&mut self, state: &mut EditorState) -> bool {
        let source_files = state.document.get_source_files();
        let mut changed_files = self.watcher.poll_changes();
        if source_files != self.watched_files {
            self.watcher.watch_files(source_files.iter().map(PathBuf::as_path));
            self.watched_files = source_files;
            // The watcher cannot detect a write between the load and this call.
            changed_files.extend(state.document.find_outdated_files());
        }
        if !changed_files.is_empty() {
            state.document.reload_files(&changed_files);
        }
        if !self.is_quitting {
            let result = self.store.update_backup(&state.document);
            state.report_result(result);
        }
        !changed_files.is_empty()
    }

    pub fn execute_command(&mut self, command: Command, state: &mut EditorState) {
        if let Some(Dialog::ExportProgress(job)) = &mut self.dialog {
            // Any other dialog would replace the export's.
            job.is_quit_requested |= matches!(command, Command::Quit);
            return;
        }
        match command {
            Command::Save => self.save_document(state),
            Command::SaveAs => self.open_file_dialog(FileRequest::SaveAs, state),
            Command::Open => self.open_file_dialog(FileRequest::Open, state),
            Command::Export => {
                self.export_settings.bake.duration_seconds = state.playback.get_duration();
                self.dialog = Some(Dialog::ExportSettings);
            }
            _ if state.document.is_dirty() => self.dialog = Some(Dialog::UnsavedChanges(command)),
            _ => self.close_document(command, state),
        }
    }

    /// Executes a `command` that replaces the document or quits, discarding any unsaved edits.
    fn close_document(&mut self, command: Command, state: &mut EditorState) {
        let document = match command {
            Command::New => Ok(Document::from_text(BLANK_SCENE)),
            Command::OpenDemo => Ok(Document::from_text(DEMO_SCENE)),
            Command::OpenFile(file) => Document::open_file(&file, None),
            _ => {
                self.is_quitting = true;
                return self.store.remove_backup();
            }
        };
        let result = document.map(|document| *state = EditorState::new(document));
        if state.report_result(result) {
            self.update_recent_files(state);
        }
    }

    fn save_document(&mut self, state: &mut EditorState) {
        if !state.document.is_titled() {
            return self.open_file_dialog(FileRequest::SaveAs, state);
        }
        let result = state.document.save_changes();
        self.finish_save(result, state);
    }

    fn finish_save(&mut self, result: Result<()>, state: &mut EditorState) {
        let deferred_command = self.deferred_command.take();
        if state.report_result(result) {
            state.post_notification(format!("Saved {}", state.document.get_path().display()));
            self.update_recent_files(state);
            if let Some(command) = deferred_command {
                self.close_document(command, state);
            }
        }
    }

    pub fn open_file_dialog(&mut self, request: FileRequest, state: &EditorState) {
        let path = state.document.get_path();
        let file_name = match request {
            FileRequest::SaveAs => state.document.get_file_name(),
            FileRequest::Export(_) => {
                self.export_settings.get_default_file_name(&path.file_stem().unwrap_or_default().to_string_lossy())
            }
            _ => String::new(),
        };
        self.dialog = Some(Dialog::File(FileDialog::new(request, get_parent_directory(path), file_name, &self.picker)));
    }

    fn complete_request(&mut self, request: FileRequest, file: PathBuf, state: &mut EditorState) {
        let reference = json!(state.document.format_reference(&file));
        let result = match request {
            FileRequest::Open => return self.execute_command(Command::OpenFile(file), state),
            FileRequest::SaveAs => {
                let result = state.document.save_as(&file);
                return self.finish_save(result, state);
            }
            FileRequest::Export(_) => ExportJob::new(&self.export_settings, state, file)
                .map(|job| self.dialog = Some(Dialog::ExportProgress(job))),
            FileRequest::SpriteImage => {
                state.add_image_sprite(&file, state.get_scene().evaluate_camera(state.playback.time).position)
            }
            FileRequest::Palette(pointer) => state.import_palette(&file, pointer),
            FileRequest::KeyValue(pointer) => state.document.apply_changes(vec![Change::Set(pointer, reference)]),
            FileRequest::QuadImage(ramp_pointer) => {
                let set_key = |key: &str, value| Change::Set(format!("{ramp_pointer}/{key}"), value);
                let mut changes = vec![set_key("look", json!("quad")), set_key("image", reference)];
                changes.extend(
                    state.document.get_value(&ramp_pointer)["size"].is_null().then(|| set_key("size", json!(8))),
                );
                state.document.apply_changes(changes)
            }
        };
        state.report_result(result);
    }

    /// Opens a scene, imports a palette into the selected ramp or a new one, or adds an image at the world `position`.
    pub fn handle_dropped_file(&mut self, file: &Path, position: DVec2, state: &mut EditorState) {
        let colors_pointer =
            matches!(state.selection, Selection::Ramp(_)).then(|| format!("{}/colors", state.selection.to_pointer()));
        let result = match get_lowercase_extension(file).as_deref().unwrap_or_default() {
            "toml" => return self.execute_command(Command::OpenFile(file.into()), state),
            extension if PALETTE_ONLY_EXTENSIONS.contains(&extension) => state.import_palette(file, colors_pointer),
            _ => state.add_image_sprite(file, position),
        };
        state.report_result(result);
    }

    pub fn show_dialog(&mut self, context: &egui::Context, state: &mut EditorState) {
        let Some(dialog) = self.dialog.take() else { return };
        let frame = egui::Frame::popup(&context.global_style()).inner_margin(16).corner_radius(8);
        let modal = egui::Modal::new(egui::Id::unique(std::mem::discriminant(&dialog))).frame(frame);
        let is_dismissible = !matches!(dialog, Dialog::ExportProgress(_));
        let response = modal.show(context, |ui| {
            ui.set_width(340.0);
            ui.spacing_mut().item_spacing.y = 7.0;
            self.show_dialog_contents(ui, state, dialog)
        });
        let is_dismissed =
            is_dismissible && !response.any_popup_open && context.input(|input| input.key_pressed(egui::Key::Escape));
        self.dialog = self.dialog.take().or(response.inner.filter(|_| !is_dismissed));
        if self.dialog.is_none() {
            self.deferred_command = None;
        }
    }

    /// Returns `dialog` if it stays open.
    fn show_dialog_contents(&mut self, ui: &mut Ui, state: &mut EditorState, dialog: Dialog) -> Option<Dialog> {
        match dialog {
            Dialog::UnsavedChanges(command) => {
                ui.heading(format!("Save {}?", state.document.get_file_name()));
                ui.label("It has changes that will otherwise be lost.");
                match show_buttons(ui, &["Save", "Don't save", "Cancel"]) {
                    Some(0) => {
                        self.deferred_command = Some(command);
                        self.save_document(state);
                    }
                    Some(1) => self.close_document(command, state),
                    Some(_) => {}
                    None => return Some(Dialog::UnsavedChanges(command)),
                }
            }
            Dialog::Recovery(file, backup) => {
                ui.heading("Recover unsaved work?");
                ui.label(format!("The editor stopped before {} was saved.", backup.path.0.display()));
                match show_buttons(ui, &["Recover", "Discard", "Later"]) {
                    Some(0) => {
                        *state = EditorState::new(Document::from_backup(backup));
                        self.store.set_recovery_file(file);
                    }
                    Some(1) => {
                        file.remove_files();
                        self.open_recovery_dialog();
                    }
                    Some(_) => {}
                    None => return Some(Dialog::Recovery(file, backup)),
                }
            }
            Dialog::File(mut dialog) => match dialog.show_contents(ui, &self.picker) {
                Some(FileDialogResult::Selected(file)) => self.complete_request(dialog.request, file, state),
                Some(FileDialogResult::Canceled) => {}
                None => return Some(Dialog::File(dialog)),
            },
            Dialog::ExportSettings => {
                ui.heading("Export");
                self.export_settings.show_form(ui, state);
                match show_buttons(ui, &["Export to…", "Cancel"]) {
                    Some(0) => self.open_file_dialog(FileRequest::Export(self.export_settings.bake), state),
                    Some(_) => {}
                    None => return Some(Dialog::ExportSettings),
                }
            }
            Dialog::ExportProgress(mut job) => {
                ui.heading("Exporting");
                if !job.show_progress(ui, state) {
                    return Some(Dialog::ExportProgress(job));
                }
                if job.is_quit_requested {
                    self.execute_command(Command::Quit, state);
                }
            }
        }
        None
    }
}

/// Shows buttons from right to left, with the first as the primary button. Returns the index of the clicked one.
fn show_buttons(ui: &mut Ui, labels: &[&str]) -> Option<usize> {
    let mut clicked_index = None;
    ui.add_space(4.0);
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for (index, label) in labels.iter().enumerate() {
                let button = if index == 0 { theme::show_primary_button(ui, label) } else { ui.button(*label) };
                clicked_index = clicked_index.or(button.clicked().then_some(index));
            }
        });
    });
    clicked_index
}
