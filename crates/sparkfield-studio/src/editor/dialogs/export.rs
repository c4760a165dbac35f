//! Export of the scene to a GIF, an APNG, a sprite sheet or a PNG sequence, on a worker thread.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};
use std::thread::JoinHandle;

use anyhow::{Result, anyhow, ensure};
use egui::Ui;
use sparkfield::{Background, Color};

use crate::bake::{Bake, Format};
use crate::editor::document::paths::normalize_path;
use crate::editor::state::EditorState;
use crate::editor::widgets::fields::{NumberField, show_combo_box};
use crate::headless::Headless;
use crate::omissions::Omissions;
use crate::output::Output;

const FORMAT_LABELS: [(Format, &str); 4] = [
    (Format::Gif, "GIF"),
    (Format::Apng, "Animated PNG"),
    (Format::Sheet, "Sprite sheet"),
    (Format::Sequence, "PNG sequence"),
];

#[derive(Clone, Default)]
pub struct ExportSettings {
    pub bake: Bake,
    is_transparent: bool,
}

impl ExportSettings {
    /// Returns the default output name for the scene file with `stem`.
    pub fn get_default_file_name(&self, stem: &str) -> String {
        match self.bake.format {
            Format::Gif => format!("{stem}.gif"),
            Format::Apng => format!("{stem}.apng"),
            Format::Sheet => format!("{stem}-sheet.png"),
            Format::Sequence => format!("{stem}_###.png"),
        }
    }

    pub fn show_form(&mut self, ui: &mut Ui, state: &EditorState) {
        let bake = &mut self.bake;
        egui::Grid::new("export").spacing([16.0, 6.0]).show(ui, |ui| {
            ui.weak("Format");
            let selected_text =
                FORMAT_LABELS.iter().find(|(format, _)| *format == bake.format).map_or("", |(_, label)| label);
            show_combo_box(ui, "Format", selected_text, 240.0, |ui| {
                FORMAT_LABELS
                    .iter()
                    .for_each(|&(format, label)| _ = ui.selectable_value(&mut bake.format, format, label));
                None::<()>
            });
            ui.end_row();
            let fields = [
                ("Duration", &mut bake.duration_seconds, 0.02..=600.0, "s"),
                ("Start at", &mut bake.start_seconds, 0.0..=600.0, "s"),
                ("Frame rate", &mut bake.fps, 1.0..=240.0, "frames/s"),
                ("Output scale", &mut bake.scale, 0.1..=16.0, "×"),
            ];
            for (label, value, range, unit) in fields {
                ui.weak(label);
                *value = NumberField { label, range, unit, is_integer: false }
                    .edit_value(ui, *value, 240.0)
                    .unwrap_or(*value);
                ui.end_row();
            }
        });
        ui.checkbox(&mut bake.is_seamless, "Seamless loop");
        ui.checkbox(&mut self.is_transparent, "Transparent background");
        let size = (state.document.get_scene().view.size.as_dvec2() * bake.scale).round();
        ui.weak(format!("{} frames of {}×{}", (bake.duration_seconds * bake.fps).round(), size.x, size.y));
    }
}

#[derive(Default)]
struct Progress {
    completed_frame_count: AtomicU32,
    total_frame_count: AtomicU32,
    is_canceled: AtomicBool,
}

/// An export in progress. Dropping it waits for the export to end.
pub struct ExportJob {
    path: PathBuf,
    progress: Arc<Progress>,
    /// Returns `None` if the export was cancelled.
    thread: Option<JoinHandle<Result<Option<Omissions>>>>,
    /// True if the user has asked to quit during the export.
    pub is_quit_requested: bool,
}

impl ExportJob {
    /// Starts an export to `path`.
    pub fn new(settings: &ExportSettings, state: &EditorState, path: PathBuf) -> Result<Self> {
        ensure!(state.document.get_error().is_none(), "cannot export while the scene has errors");
        let output_path = normalize_path(&path);
        let output = Output::new(state.document.get_source_files().into_iter().collect());
        let mut scene = (*state.get_scene()).clone();
        if settings.is_transparent {
            scene.post.background = Background::Color(Color::CLEAR);
        }
        let progress = Arc::new(Progress::default());
        let (bake, worker_progress) = (settings.bake, progress.clone());
        let report_progress = move |completed_count: u32, total_count: u32| {
            worker_progress.completed_frame_count.store(completed_count, Relaxed);
            worker_progress.total_frame_count.store(total_count, Relaxed);
            if worker_progress.is_canceled.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let thread = std::thread::spawn(move || {
            bake.write_animation(&Headless::new()?, scene, output, &output_path, report_progress)
        });
        Ok(Self { path, progress, thread: Some(thread), is_quit_requested: false })
    }

    /// Shows a progress bar. When the export ends, posts its result as a notification and returns true. An error or
    /// a warning withdraws a request to quit, so that the user sees it.
    pub fn show_progress(&mut self, ui: &mut Ui, state: &mut EditorState) -> bool {
        let completed_count = self.progress.completed_frame_count.load(Relaxed);
        let total_count = self.progress.total_frame_count.load(Relaxed);
        ui.label(self.path.display().to_string());
        let fraction = completed_count as f32 / total_count.max(1) as f32;
        ui.add(egui::ProgressBar::new(fraction).text(format!("Frame {completed_count} of {total_count}")));
        if self.is_quit_requested {
            ui.label("The editor quits when the export ends.");
        }
        if ui.button("Cancel").clicked() {
            self.progress.is_canceled.store(true, Relaxed);
        }
        let Some(thread) = self.thread.take_if(|thread| thread.is_finished()) else { return false };
        let path = self.path.display();
        let result = thread.join().unwrap_or_else(|_| Err(anyhow!("the export crashed"))).and_then(|omissions| {
            let Some(warnings) = omissions.as_ref().map(Omissions::format_warnings) else {
                state.post_notification("Export cancelled: no file has changed");
                return Ok(());
            };
            ensure!(warnings.is_empty(), "Exported {path}, but {}", warnings.join("; and "));
            state.post_notification(format!("Exported {path}"));
            Ok(())
        });
        self.is_quit_requested &= state.report_result(result);
        true
    }
}

impl Drop for ExportJob {
    /// The platform can end the event loop without a close request, as Cmd+Q does on macOS.
    fn drop(&mut self) {
        self.thread.take().map(JoinHandle::join);
    }
}
