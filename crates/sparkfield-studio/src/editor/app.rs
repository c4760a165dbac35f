//! The application: panel layout, command dispatch and the frame loop.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use egui::{Key, Panel, Pos2, Rect, Ui, ViewportCommand};
use sparkfield::Counts;
use sparkfield::glam::DVec2;

use crate::editor::dialogs::FileController;
use crate::editor::dialogs::file_dialog::FilePicker;
use crate::editor::document::{BLANK_SCENE, DEMO_SCENE, Document};
use crate::editor::panels::asset_browser::AssetBrowser;
use crate::editor::panels::statistics::StatisticsPanel;
use crate::editor::panels::timeline::Timeline;
use crate::editor::panels::viewport::Viewport;
use crate::editor::panels::{banners, inspector, menu_bar, outliner};
use crate::editor::preview::Preview;
use crate::editor::schema::keyframes;
use crate::editor::state::EditorState;
use crate::editor::state::commands::Command;
use crate::editor::widgets::theme;

/// The repaint interval when idle, at which the file watcher and the file picker are polled.
const IDLE_INTERVAL: Duration = Duration::from_millis(200);

/// The editor, as an [`eframe::App`].
pub struct Editor {
    state: EditorState,
    files: FileController,
    preview: Preview,
    viewport: Viewport,
    asset_browser: AssetBrowser,
    timeline: Timeline,
    statistics: StatisticsPanel,
    window_title: String,
    /// The egui time of the previous frame, if playback was running.
    previous_frame_time: Option<f64>,
}

impl Editor {
    /// Opens `file`, which need not exist yet, or the demo if it is `None`. The recent files and recovery files are
    /// stored in `state_directory`, and file dialogs use `picker`.
    pub fn new(
        creation: &eframe::CreationContext<'_>,
        file: Option<&Path>,
        state_directory: &Path,
        picker: FilePicker,
    ) -> Result<Self> {
        Self::with_document(creation, open_initial_document(file)?, state_directory, picker)
    }

    pub(super) fn with_document(
        creation: &eframe::CreationContext<'_>,
        document: Document,
        state_directory: &Path,
        picker: FilePicker,
    ) -> Result<Self> {
        theme::apply_theme(&creation.egui_ctx);
        let render_state = creation.wgpu_render_state.as_ref().context("the window has no wgpu device")?;
        let mut state = EditorState::new(document);
        Ok(Self {
            files: FileController::new(state_directory, picker, &mut state)?,
            preview: Preview::new(render_state, Document::from_text(BLANK_SCENE).get_scene().clone())?,
            state,
            viewport: Viewport::default(),
            asset_browser: AssetBrowser::default(),
            timeline: Timeline::default(),
            statistics: StatisticsPanel::default(),
            window_title: String::new(),
            previous_frame_time: None,
        })
    }

    /// Returns the document's text, as a save would write it.
    pub fn get_text(&self) -> &str {
        self.state.document.get_text()
    }

    /// Returns the scene that the preview plays.
    pub fn get_scene(&self) -> &sparkfield_scene::Scene {
        self.state.document.get_scene()
    }

    /// Returns the playhead time in seconds.
    pub fn get_time(&self) -> f64 {
        self.state.playback.time
    }

    /// Returns the latest particle counts read back from the GPU.
    pub fn get_counts(&self) -> Counts {
        self.preview.get_counts()
    }

    /// Returns true while a seek, a render or a readback is pending.
    pub fn has_pending_work(&self) -> bool {
        self.state.playback.request.is_some() || self.preview.has_pending_work(self.viewport.get_render_options())
    }

    /// Returns the screen position of the world `point` in the last frame.
    pub fn world_to_screen(&self, point: DVec2) -> Option<Pos2> {
        self.viewport.transform.map(|transform| transform.world_to_screen(point))
    }

    fn dispatch_command(&mut self, command: Command) {
        use Command::{DecreaseBrushSize, IncreaseBrushSize, ToggleOverlay, TogglePlayback};
        if !matches!(command, DecreaseBrushSize | IncreaseBrushSize | TogglePlayback | ToggleOverlay) {
            self.viewport.cancel_gesture();
        }
        let (state, viewport_settings) = (&mut self.state, &mut self.viewport.settings);
        match (command, self.timeline.selected_keyframe.take()) {
            (Command::Delete, Some((pointer, index)))
                if index < keyframes::get_keyframes(state.document.get_value(&pointer)).len() =>
            {
                state.set_value(&*pointer, keyframes::remove_keyframe(state.document.get_value(&pointer), index));
            }
            (Command::Undo, _) => {
                state.document.undo_step();
                state.request_resimulation();
            }
            (Command::Redo, _) => {
                state.document.redo_step();
                state.request_resimulation();
            }
            (Command::FitView, _) => viewport_settings.fit_view(),
            (ToggleOverlay, _) => viewport_settings.is_overlay_enabled ^= true,
            (DecreaseBrushSize, _) => viewport_settings.scale_brush(0.8),
            (IncreaseBrushSize, _) => viewport_settings.scale_brush(1.25),
            (command, _) if command.is_file_command() => self.files.execute_command(command, state),
            (command, _) => state.execute_command(&command),
        }
        state.clear_stale_selection();
    }

    /// Applies tool shortcuts and arrow-key moves, and returns the commands of the other shortcuts.
    fn handle_keyboard(&mut self, context: &egui::Context) -> Vec<Command> {
        let commands = Command::consume_shortcuts(context);
        if context.text_edit_focused() {
            // Commit the focused field, so that the save includes its text.
            if !commands.is_empty() {
                context.memory_mut(|memory| memory.stop_text_input());
            }
            return commands;
        }
        let count_presses =
            |key: Key| context.input_mut(|input| input.count_and_consume_key(egui::Modifiers::NONE, key)) as f64;
        self.viewport.settings.handle_tool_shortcuts(|key| count_presses(key) > 0.0);
        if self.state.selection.as_entry().is_some() && context.memory(|memory| memory.focused().is_none()) {
            let offset = DVec2::new(
                count_presses(Key::ArrowRight) - count_presses(Key::ArrowLeft),
                count_presses(Key::ArrowDown) - count_presses(Key::ArrowUp),
            );
            if offset != DVec2::ZERO {
                let pointer = format!("{}/position", self.state.selection.to_pointer());
                let step = if context.input(|input| input.modifiers.shift) { 10.0 } else { 1.0 };
                let position = keyframes::translate_position(self.state.document.get_value(&pointer), offset * step);
                self.state.set_value(pointer, position);
                context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            }
        }
        commands
    }

    /// Returns the viewport's rectangle, and the command clicked in the menu bar.
    fn show_panels(&mut self, ui: &mut Ui, elapsed_seconds: f64) -> (Rect, Option<Command>) {
        let Self { state, preview, .. } = self;
        let frame = egui::Frame::new().inner_margin(8);
        let nested_frame = frame.inner_margin(egui::Margin { top: 8, ..Default::default() });
        let menu = Panel::top("menu").frame(frame.inner_margin(egui::Margin::symmetric(8, 3))).show(ui, |ui| {
            let bar = egui::MenuBar::new().style(|_: &mut egui::Style| {});
            bar.ui(ui, |ui| menu_bar::show_menu_bar(ui, state, self.files.get_recent_files())).inner
        });
        state.clear_stale_selection();
        let available_size = ui.available_size();
        let mut show_timeline = |ui: &mut Ui, state: &mut EditorState| {
            let panel = Panel::bottom("timeline").frame(frame).resizable(true).default_size(176.0);
            let panel = panel.size_range(76.0..=(available_size.y * 0.3).max(76.0));
            panel.show(ui, |ui| self.timeline.show_panel(ui, state, preview));
        };
        // In a narrow window the timeline takes the full width, because it does not fit between the side panels.
        let is_narrow = available_size.x < 1200.0;
        if is_narrow {
            show_timeline(ui, state);
        }
        let right_panel = Panel::right("inspector").frame(frame).default_size(330.0);
        right_panel.size_range(290.0..=(available_size.x * 0.3).max(290.0)).show(ui, |ui| {
            let panel = Panel::bottom("statistics").frame(nested_frame).resizable(false);
            panel.show(ui, |ui| self.statistics.show_panel(ui, state, preview));
            inspector::show_inspector(ui, state);
        });
        let left_panel = Panel::left("outliner").frame(frame).default_size(228.0);
        left_panel.size_range(170.0..=(available_size.x * 0.2).max(170.0)).show(ui, |ui| {
            let panel = Panel::bottom("asset browser").frame(nested_frame).resizable(true).default_size(290.0);
            let panel = panel.max_size(ui.available_height() * if is_narrow { 0.4 } else { 0.7 });
            panel.show(ui, |ui| self.asset_browser.show_panel(ui, state, preview.get_camera().position));
            outliner::show_outliner(ui, state);
        });
        if !is_narrow {
            show_timeline(ui, state);
        }
        let viewport =
            egui::CentralPanel::no_frame().show(ui, |ui| self.viewport.show_panel(ui, state, preview, elapsed_seconds));
        (viewport.inner, menu.inner)
    }

    fn handle_dropped_files(&mut self, context: &egui::Context, viewport_rect: Rect) {
        let (dropped_files, is_hovering) =
            context.input(|input| (input.raw.dropped_files.clone(), !input.raw.hovered_files.is_empty()));
        if is_hovering {
            let painter = context.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
            painter.rect_stroke(viewport_rect, 6, (2.0, theme::ACCENT), egui::StrokeKind::Inside);
        }
        for file in dropped_files {
            let position = self.viewport.hovered_position.unwrap_or(self.preview.get_camera().position);
            self.files.handle_dropped_file(file.path(), position, &mut self.state);
        }
    }

    fn update_window_title(&mut self, context: &egui::Context) {
        let document = &self.state.document;
        let title = format!("{}{} – Sparkfield", if document.is_dirty() { "*" } else { "" }, document.get_file_name());
        if title != self.window_title {
            context.send_viewport_cmd(ViewportCommand::Title(title.clone()));
            self.window_title = title;
        }
    }
}

pub(super) fn open_initial_document(file: Option<&Path>) -> Result<Document> {
    file.map_or_else(|| Ok(Document::from_text(DEMO_SCENE)), |file| Document::open_file(file, Some(BLANK_SCENE)))
}

impl eframe::App for Editor {
    /// The clear colour is the panels' background: on a software GPU, filling them costs more than the particles.
    fn clear_color(&self, _: &egui::Visuals) -> [f32; 4] {
        theme::PANEL.to_normalized_gamma_f32()
    }

    /// Also runs while the window is minimised.
    fn logic(&mut self, context: &egui::Context, _: &mut eframe::Frame) {
        if self.files.synchronize_files(&mut self.state) {
            self.state.clear_stale_selection();
        }
        if context.input(|input| input.viewport().close_requested()) && !self.files.is_quitting {
            self.files.execute_command(Command::Quit, &mut self.state);
            if !self.files.is_quitting {
                context.send_viewport_cmd(ViewportCommand::CancelClose);
                context.send_viewport_cmd(ViewportCommand::Minimized(false));
            }
        }
        context.request_repaint_after(IDLE_INTERVAL);
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        let context = &ui.ctx().clone();
        // Some platforms resize a minimised window to zero, and egui would persist the collapsed panel sizes.
        if ui.available_size().min_elem() < 200.0 {
            return;
        }
        let (time, revision) = (context.input(|input| input.time), self.state.document.get_revision());
        // The preview stops during an export, to leave the GPU to it.
        let elapsed_seconds =
            self.previous_frame_time.filter(|_| !self.files.is_exporting()).map_or(0.0, |previous| time - previous);
        let mut commands = if self.files.has_dialog() { Vec::new() } else { self.handle_keyboard(context) };

        let (viewport_rect, menu_command) = self.show_panels(ui, elapsed_seconds);
        commands.extend(menu_command);
        if !self.files.has_dialog() {
            self.handle_dropped_files(context, viewport_rect);
        }
        banners::show_banners(context, viewport_rect, &mut self.state, self.preview.get_error());
        self.files.show_dialog(context, &mut self.state);
        commands.into_iter().for_each(|command| self.dispatch_command(command));
        if let Some(request) = self.state.file_request.take() {
            self.files.open_file_dialog(request, &self.state);
        }

        let state = &mut self.state;
        if !context.input(|input| input.pointer.any_down()) {
            if state.document.close_undo_step() {
                state.request_resimulation();
            }
            let last_keyframe_time = keyframes::get_last_keyframe_time(state.document.get_values());
            state.playback.update_duration(state.document.get_scene(), last_keyframe_time);
        }
        if elapsed_seconds > 0.0 && self.preview.get_seek_progress().is_none() {
            self.statistics.record_frame(&self.preview, elapsed_seconds);
        }
        self.previous_frame_time = state.playback.is_playing.then_some(time);
        let has_changed = state.document.get_revision() != revision;
        if state.playback.is_playing && !self.files.is_exporting() || has_changed || self.has_pending_work() {
            context.request_repaint();
        }
        self.update_window_title(context);
        if self.files.is_quitting {
            context.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
