//! Particle counts, GPU times and a toggle for each stage.

use std::collections::VecDeque;

use egui::{Align2, Color32, FontId, Mesh, Rect, RichText, Sense, Ui, vec2};
use indicatif::HumanCount;
use serde_json::json;
use sparkfield::{Stage, StageTime};

use crate::editor::document::text_edit::Change;
use crate::editor::preview::Preview;
use crate::editor::schema::{KeySchema, format_title};
use crate::editor::state::EditorState;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::theme;

const PLOT_FRAME_COUNT: usize = 120;
/// The number of recent frames in each displayed mean.
const MEAN_FRAME_COUNT: usize = 20;
/// One row for each of [`Stage::ALL`], and a last row for the output passes, which have no toggle.
const ROW_COUNT: usize = Stage::ALL.len() + 1;
const ROW_COLORS: [Color32; ROW_COUNT] = [
    theme::ACCENT,
    Color32::from_rgb(150, 200, 110),
    Color32::from_rgb(250, 226, 110),
    Color32::from_rgb(240, 130, 180),
    theme::PUSH,
    theme::DISTORTION,
    theme::DAMP,
    theme::MUTED,
];

#[derive(Default)]
pub struct StatisticsPanel {
    /// The GPU milliseconds of each row, for each frame.
    history: VecDeque<[f32; ROW_COUNT]>,
    latest_pass_times: Vec<StageTime>,
    /// The exponential moving average of the frame interval during playback.
    frame_seconds: f64,
    /// Whether the stage rows are shown. With `None`, they are shown if the window is tall enough.
    is_expanded: Option<bool>,
}

/// Returns the row that the time of the pass `pass_name` is added to.
fn get_row_index(pass_name: &str) -> usize {
    let stage = match pass_name {
        "compose" => Some(Stage::Scene),
        "distortion_target" => Some(Stage::Distortion),
        "present" | "inspect" => None,
        _ => Some(pass_name.parse().unwrap_or(Stage::Particles)),
    };
    Stage::ALL.iter().position(|candidate| Some(*candidate) == stage).unwrap_or(ROW_COUNT - 1)
}

impl StatisticsPanel {
    pub fn record_frame(&mut self, preview: &Preview, elapsed_seconds: f64) {
        self.frame_seconds += (elapsed_seconds - self.frame_seconds) * 0.1;
        self.latest_pass_times = preview.get_stage_times();
        let mut rows = [0.0; ROW_COUNT];
        self.latest_pass_times.iter().for_each(|time| rows[get_row_index(time.stage)] += time.milliseconds);
        self.history.push_back(rows);
        self.history.drain(..self.history.len().saturating_sub(PLOT_FRAME_COUNT));
    }

    fn compute_mean_milliseconds(&self, row_index: usize) -> f32 {
        let frames = self.history.iter().rev().take(MEAN_FRAME_COUNT);
        frames.clone().map(|rows| rows[row_index]).sum::<f32>() / frames.len().max(1) as f32
    }

    pub fn show_panel(&mut self, ui: &mut Ui, state: &mut EditorState, preview: &Preview) {
        let is_expanded = self.is_expanded.unwrap_or(ui.ctx().content_rect().height() >= 760.0);
        let corner = ui.max_rect().right_top() + vec2(-8.0, 8.0);
        let (icon, label) =
            if is_expanded { (Icon::COLLAPSE, "Hide the stages") } else { (Icon::EXPAND, "Show the stages") };
        if icon.show_overlay_button(ui, ui.make_persistent_id("expand"), corner, label, theme::MUTED).clicked() {
            self.is_expanded = Some(!is_expanded);
        }
        ui.columns(3, |columns| {
            let counts = preview.get_counts();
            let counters = [("Live", counts.live.into()), ("Spawned", counts.born), ("Dropped", counts.dropped)];
            for (ui, (name, count)) in columns.iter_mut().zip(counters) {
                ui.spacing_mut().item_spacing.y = 0.0;
                theme::show_caption(ui, name);
                let color = if name == "Dropped" && count > 0 { theme::DANGER } else { theme::TEXT };
                let text = RichText::new(HumanCount(count).to_string()).size(15.0).color(color);
                let label = ui.add(egui::Label::new(text).truncate());
                if name == "Dropped" {
                    label.on_hover_text("Not spawned, because the pool was full. Raise the capacity under Particles.");
                }
            }
        });
        for warning in preview.format_warnings() {
            ui.label(RichText::new(format!("Warning: {warning}.")).size(11.5).color(theme::DANGER));
        }
        if !is_expanded {
            return;
        }
        self.show_plot(ui, preview.has_timestamps);
        ui.spacing_mut().item_spacing = vec2(12.0, 0.0);
        ui.spacing_mut().interact_size.y = 18.0;
        ui.columns(2, |columns| {
            (0..ROW_COUNT).for_each(|index| self.show_row(&mut columns[index * 2 / ROW_COUNT], state, index));
        });
    }

    fn show_plot(&self, ui: &mut Ui, has_timestamps: bool) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width().max(1.0), 50.0), Sense::hover());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "GPU time"));
        ui.painter().rect_filled(rect, 4, theme::SUNKEN);
        let mut totals: Vec<f32> = self.history.iter().map(|rows| rows.iter().sum()).collect();
        totals.sort_by(f32::total_cmp);
        // The axis is scaled to the 90th percentile, so that one slow frame does not flatten the others.
        let percentile_90 = totals.get(totals.len() * 9 / 10).copied().unwrap_or(0.0);
        let (axis_max, plot_top) = ((1.3 * percentile_90).max(0.01), rect.top() + 16.0);
        let (mut mesh, bar_width) = (Mesh::default(), rect.width() / PLOT_FRAME_COUNT as f32);
        for (age, rows) in self.history.iter().rev().enumerate() {
            let (right, mut bottom) = (rect.right() - age as f32 * bar_width, rect.bottom());
            for (milliseconds, color) in rows.iter().zip(ROW_COLORS) {
                let top = (bottom - milliseconds / axis_max * (rect.bottom() - plot_top)).max(plot_top);
                let bar = Rect::from_x_y_ranges(right - bar_width..=right, top..=bottom);
                mesh.add_colored_rect(bar, color.gamma_multiply(0.75));
                bottom = top;
            }
        }
        ui.painter().add(mesh);
        let total: f32 = (0..ROW_COUNT).map(|index| self.compute_mean_milliseconds(index)).sum();
        let gpu_text =
            if has_timestamps { format!("GPU {total:.2} ms") } else { "This GPU cannot time its stages".into() };
        let frame_text = format!("Frame {:.1} ms", self.frame_seconds * 1e3);
        for (text, anchor) in [(gpu_text, Align2::LEFT_TOP), (frame_text, Align2::RIGHT_TOP)] {
            let position = anchor.pos_in_rect(&rect.shrink2(vec2(5.0, 2.0)));
            ui.painter().text(position, anchor, text, FontId::proportional(11.0), theme::MUTED);
        }
        if !self.latest_pass_times.is_empty() {
            response.on_hover_ui(|ui| {
                ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
                for time in &self.latest_pass_times {
                    ui.label(format!("{}: {:.3} ms", format_title(time.stage), time.milliseconds));
                }
            });
        }
    }

    fn show_row(&self, ui: &mut Ui, state: &mut EditorState, row_index: usize) {
        ui.horizontal(|ui| {
            match Stage::ALL.get(row_index) {
                Some(&stage) => show_stage_toggle(ui, state, stage),
                None => {
                    ui.add_space(18.0);
                    ui.label(RichText::new("Output").size(12.0).weak());
                }
            }
            let milliseconds = self.compute_mean_milliseconds(row_index);
            if milliseconds > 0.0 {
                let position = egui::pos2(ui.max_rect().right(), ui.min_rect().center().y);
                let (text, font) = (format!("{milliseconds:.2}"), FontId::proportional(11.5));
                ui.painter().text(position, Align2::RIGHT_CENTER, text, font, ROW_COLORS[row_index]);
            }
        });
    }
}

/// Enabling a stage whose table is missing from the document adds the table.
fn show_stage_toggle(ui: &mut Ui, state: &mut EditorState, stage: Stage) {
    let pointer = format!("/{}", stage.name());
    let is_missing = KeySchema::from_pointer(&pointer).is_table() && state.document.get_value(&pointer).is_null();
    let mut disabled_stages = state.document.get_value("/view/off").as_array().cloned().unwrap_or_default();
    let mut is_enabled = !is_missing && !disabled_stages.contains(&stage.name().into());
    let label = format_title(stage.name());
    if ui
        .checkbox(&mut is_enabled, RichText::new(&label).size(12.0))
        .accessible_name(format!("{label} stage"))
        .changed()
    {
        disabled_stages.retain(|name| name != stage.name());
        disabled_stages.extend((!is_enabled).then(|| stage.name().into()));
        let mut changes = vec![if disabled_stages.is_empty() {
            Change::Remove("/view/off".into())
        } else {
            Change::Set("/view/off".into(), disabled_stages.into())
        }];
        changes.extend(is_missing.then(|| Change::Set(pointer, json!({}))));
        state.apply_changes(changes);
    }
}
