//! File selection: the native file picker, and a path field for desktops that have none.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use egui::{RichText, TextEdit, Ui};

use crate::editor::state::file_request::FileRequest;
use crate::editor::widgets::theme;
use crate::output::get_lowercase_extension;

/// The parameters of a [`FilePicker`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PickerOptions {
    /// The window title.
    pub title: &'static str,
    /// The initial directory, which exists.
    pub directory: PathBuf,
    /// The accepted file extensions.
    pub extensions: &'static [&'static str],
    /// The suggested name of a file to write, or `None` to select an existing file.
    pub file_name: Option<String>,
}

type PickerFuture = Pin<Box<dyn Future<Output = Option<PathBuf>>>>;

/// Opens a file picker without blocking. The future gives `None` if the picker is cancelled or unavailable.
/// A picker that selects an existing file for writing must confirm the overwrite.
pub type FilePicker = Box<dyn Fn(PickerOptions) -> PickerFuture>;

/// Creates the platform's picker. On Linux, `rfd` tries the XDG desktop portal and then `zenity`.
pub fn create_native_picker(parent_window: &eframe::CreationContext<'_>) -> FilePicker {
    let template = rfd::AsyncFileDialog::new().set_parent(parent_window);
    Box::new(move |PickerOptions { title, directory, extensions, file_name }| {
        let dialog =
            template.clone().set_title(title).set_directory(directory).add_filter(extensions.join(", "), extensions);
        Box::pin(async move {
            let file = match file_name {
                Some(file_name) => dialog.set_file_name(file_name).save_file().await,
                None => dialog.pick_file().await,
            };
            file.map(PathBuf::from)
        })
    })
}

pub(super) enum FileDialogResult {
    Selected(PathBuf),
    Canceled,
}

/// A modal path field that stays usable while the picker is open, and after the picker has failed.
pub(super) struct FileDialog {
    pub request: FileRequest,
    /// The base of a relative `path_text`.
    directory: PathBuf,
    path_text: String,
    /// The picker's result while `path_text` displays it, which is lossy if the path is not UTF-8.
    picked_path: Option<PathBuf>,
    /// The existing files that the overwrite warning names.
    replaced_files: Vec<PathBuf>,
    error: Option<String>,
    needs_focus: bool,
    pending_picker: Option<PickerFuture>,
    /// True if the editor's window has lost focus since the picker was requested. `rfd` returns `None` both for a
    /// cancelled and for an unavailable picker, and only one that opened takes the focus.
    has_lost_window_focus: bool,
}

impl FileDialog {
    /// Creates the dialog and requests `picker`.
    pub fn new(request: FileRequest, directory: &Path, file_name: String, picker: &FilePicker) -> Self {
        let mut dialog = Self {
            request,
            directory: directory.into(),
            path_text: file_name,
            picked_path: None,
            replaced_files: Vec::new(),
            error: None,
            needs_focus: true,
            pending_picker: None,
            has_lost_window_focus: false,
        };
        dialog.open_picker(picker);
        dialog
    }

    fn open_picker(&mut self, picker: &FilePicker) {
        // A new document's directory may not exist yet, and `zenity` then fails to start.
        let directory = self.directory.ancestors().find(|ancestor| ancestor.is_dir()).unwrap_or(&self.directory);
        let file_name = Path::new(&self.path_text).file_name().unwrap_or_default().display().to_string();
        self.pending_picker = Some(picker(PickerOptions {
            title: self.request.get_title(),
            directory: directory.into(),
            extensions: self.request.get_extensions(),
            file_name: self.request.is_write().then_some(file_name),
        }));
        self.has_lost_window_focus = false;
    }

    fn poll_picker(&mut self, ui: &Ui) -> Option<FileDialogResult> {
        self.has_lost_window_focus |= ui.input(|input| input.events.contains(&egui::Event::WindowFocused(false)));
        // No waker is needed, because the editor repaints periodically even when idle.
        let poll = self.pending_picker.as_mut()?.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(path) = poll else { return None };
        self.pending_picker = None;
        match path {
            Some(path) if self.is_confirmed_by_picker(&path) => Some(FileDialogResult::Selected(path)),
            Some(path) => {
                (self.path_text, self.replaced_files) = (path.display().to_string(), Vec::new());
                self.picked_path = Some(path);
                self.submit_path()
            }
            None => self.has_lost_window_focus.then_some(FileDialogResult::Canceled),
        }
    }

    /// The picker checks only `path` itself, and not the path with an added extension or the frames of a sequence.
    fn is_confirmed_by_picker(&self, path: &Path) -> bool {
        self.add_default_extension(path.into()) == path
            && self.request.find_replaced_files(path).iter().all(|file| file == path)
    }

    /// Returns `None` while the dialog stays open.
    pub fn show_contents(&mut self, ui: &mut Ui, picker: &FilePicker) -> Option<FileDialogResult> {
        let mut result = self.poll_picker(ui);
        ui.set_width(480.0);
        ui.heading(self.request.get_title());
        ui.label(match self.pending_picker {
            Some(_) => "Choose a file in the system dialog, or type its path here.",
            None => "Type the file's path. Browse needs a desktop with a system file dialog.",
        });
        ui.add(egui::Label::new(RichText::new(format!("Relative to {}", self.directory.display())).weak()).truncate());
        let mut is_submitted = self.show_path_field(ui);
        if let [first_file, other_files @ ..] = &self.replaced_files[..] {
            let file_name = first_file.file_name().unwrap_or_default().display();
            let warning = match other_files.len() {
                0 => format!("{file_name} already exists."),
                other_count => format!("{file_name} and {other_count} more already exist."),
            };
            ui.colored_label(theme::DANGER, warning);
        } else if let Some(error) = &self.error {
            ui.colored_label(theme::DANGER, error);
        }

        ui.add_space(4.0);
        ui.horizontal(|ui| {
            if ui.add_enabled(self.pending_picker.is_none(), egui::Button::new("Browse…")).clicked() {
                self.open_picker(picker);
            }
            ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                let label = match self.request.is_write() {
                    true if self.replaced_files.is_empty() => "Save",
                    true => "Replace",
                    false => "Open",
                };
                is_submitted |= theme::show_primary_button(ui, label).clicked();
                if ui.button("Cancel").clicked() {
                    result = Some(FileDialogResult::Canceled);
                }
            });
        });
        result.or_else(|| is_submitted.then(|| self.submit_path())?)
    }

    /// Returns true if Enter was pressed in the field.
    fn show_path_field(&mut self, ui: &mut Ui) -> bool {
        let hint = format!("A file name or path (.{})", self.request.get_extensions().join(", ."));
        let mut field = TextEdit::singleline(&mut self.path_text).desired_width(f32::INFINITY).hint_text(hint).show(ui);
        let response = field.response.response.clone().accessible_name("File path");
        let is_submitted = response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if !ui.is_sizing_pass() && std::mem::take(&mut self.needs_focus) {
            response.request_focus();
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
            field.state.store(ui.ctx(), response.id);
        }
        if response.changed() {
            (self.picked_path, self.replaced_files, self.error) = (None, Vec::new(), None);
        }
        is_submitted
    }

    /// Selects the typed path. Overwriting an existing file takes a second submission of the same path.
    fn submit_path(&mut self) -> Option<FileDialogResult> {
        self.needs_focus = true;
        let text = self.path_text.trim().trim_matches(['"', '\'']);
        let home_path = text.strip_prefix("~/").zip(std::env::home_dir()).map(|(suffix, home)| home.join(suffix));
        let path = self.picked_path.clone().or(home_path).unwrap_or_else(|| self.directory.join(text));
        if path.is_dir() || text.ends_with(['/', MAIN_SEPARATOR]) {
            self.error = Some(format!("{} is a directory. Add a file name.", path.display()));
            return None;
        }
        let path = self.add_default_extension(path);
        let replaced_files = self.request.find_replaced_files(&path);
        let is_confirmed = replaced_files.is_empty() || replaced_files == self.replaced_files;
        self.replaced_files = replaced_files;
        is_confirmed.then_some(FileDialogResult::Selected(path))
    }

    /// Appends the default extension to a path that will be written, unless it has an accepted one.
    fn add_default_extension(&self, path: PathBuf) -> PathBuf {
        let extensions = self.request.get_extensions();
        let is_accepted = get_lowercase_extension(&path).is_some_and(|actual| extensions.contains(&actual.as_str()));
        if self.request.is_write() && !is_accepted { path.with_added_extension(extensions[0]) } else { path }
    }
}
