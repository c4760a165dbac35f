//! The viewport's settings, and the toolbar and status bar that edit them.

use egui::{ComboBox, Key, Label, RichText, Ui, vec2};
use sparkfield::glam::DVec2;

use super::brush::{Brush, Tool};
use super::overlay::Visualization;
use crate::editor::preview::Preview;
use crate::editor::state::EditorState;
use crate::editor::state::ramps::format_ramp_label;
use crate::editor::state::selection::Selection;
use crate::editor::widgets::fields::{NumberField, edit_angle};
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::lists::show_gradient_row;
use crate::editor::widgets::theme;

/// Each tool with its icon, shortcut and hint, in declaration order.
const TOOLS: [(Tool, Icon, Key, &str); 5] = [
    (
        Tool::Select,
        Icon::SELECT,
        Key::V,
        "Drag a sprite to move it, its squares to resize it, its circle to rotate it.",
    ),
    (Tool::Emit, Icon::EMITTER, Key::B, "Paint where particles spawn."),
    (Tool::Push, Icon::PUSH, Key::P, "Paint a force. It pushes in the direction of the stroke."),
    (Tool::Damp, Icon::DAMP, Key::D, "Paint where particles slow down."),
    (Tool::Erase, Icon::ERASE, Key::E, "Erase painted strokes."),
];

/// The image that the viewport displays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DisplayTarget {
    Final,
    ControlField(Visualization),
    /// One of the library's stage textures, by name.
    Stage(&'static str),
}

const DISPLAY_TARGETS: [(DisplayTarget, &str); 9] = [
    (DisplayTarget::Final, "Final image"),
    (DisplayTarget::ControlField(Visualization::Rgb), "Control"),
    (DisplayTarget::ControlField(Visualization::Channel(0)), "Control R: ramp"),
    (DisplayTarget::ControlField(Visualization::Channel(1)), "Control G: speed"),
    (DisplayTarget::ControlField(Visualization::Channel(2)), "Control B: direction"),
    (DisplayTarget::ControlField(Visualization::Channel(3)), "Control A: lifetime"),
    (DisplayTarget::Stage("distortion"), "Distortion"),
    (DisplayTarget::Stage("depth"), "Depth"),
    (DisplayTarget::Stage("composed"), "Before the post stages"),
];
const LAYER_TEXTURE_NAMES: [&str; sparkfield::LAYER_COUNT] =
    ["particles_0", "particles_1", "particles_2", "particles_3"];

pub struct ViewportSettings {
    pub(super) tool: Tool,
    pub(super) brush: Brush,
    pub is_overlay_enabled: bool,
    pub(super) display_target: DisplayTarget,
    pub(super) output_scale: u32,
    /// The zoom, and the offset of the view's centre from the panel's. `None` fits the view to the panel.
    pub(super) zoom_and_pan: Option<(f32, egui::Vec2)>,
}

impl Default for ViewportSettings {
    fn default() -> Self {
        Self {
            tool: Tool::Select,
            brush: Brush::default(),
            is_overlay_enabled: false,
            display_target: DisplayTarget::Final,
            output_scale: 1,
            zoom_and_pan: None,
        }
    }
}

impl ViewportSettings {
    pub fn fit_view(&mut self) {
        self.zoom_and_pan = None;
    }

    pub fn scale_brush(&mut self, factor: f64) {
        let diameter = &mut self.brush.diameters[self.tool as usize];
        *diameter =
            if factor > 1.0 { (*diameter * factor).ceil() } else { (*diameter * factor).floor() }.clamp(1.0, 256.0);
    }

    /// Selects the first tool whose shortcut `is_pressed`.
    pub fn handle_tool_shortcuts(&mut self, is_pressed: impl Fn(Key) -> bool) {
        self.tool = TOOLS.into_iter().find(|(_, _, key, _)| is_pressed(*key)).map_or(self.tool, |(tool, ..)| tool);
    }

    pub(super) fn is_overlay_visible(&self) -> bool {
        self.is_overlay_enabled || self.tool != Tool::Select
    }

    pub(super) fn show_toolbar(&mut self, ui: &mut Ui, state: &mut EditorState) {
        ui.spacing_mut().interact_size.y = 24.0;
        for (tool, icon, key, _) in TOOLS {
            if icon.show_button(ui, &format!("{tool:?} ({})", key.name()), self.tool == tool).clicked() {
                self.tool = tool;
            }
        }
        ui.separator();
        let (brush, tool_index) = (&mut self.brush, self.tool as usize);
        let edit_number = |ui: &mut Ui, name: &str, value: &mut f64, range, unit| {
            // Wrap before the label, so that it stays on the same line as its field.
            if ui.available_size_before_wrap().x < 120.0 {
                ui.end_row();
            }
            ui.weak(name);
            let label = &format!("Brush {}", name.to_lowercase());
            let field = NumberField { label, range, unit, is_integer: !unit.is_empty() };
            *value = field.edit_value(ui, *value, 58.0).unwrap_or(*value);
        };
        if self.tool != Tool::Select {
            edit_number(ui, "Size", &mut brush.diameters[tool_index], 1.0..=256.0, "px");
        }
        match self.tool {
            Tool::Emit => {
                show_ramp_selector(ui, state, brush);
                edit_number(ui, "Speed", &mut brush.strengths[tool_index], 0.0..=1.0, "");
                edit_number(ui, "Lifetime", &mut brush.lifetime_fraction, 0.0..=1.0, "");
                if !brush.emits_along_stroke
                    && let Some(degrees) = edit_angle(ui, "Brush direction", brush.direction_degrees, 22.0)
                {
                    brush.direction_degrees = degrees;
                }
                ui.checkbox(&mut brush.emits_along_stroke, "Along stroke");
            }
            Tool::Push | Tool::Damp => edit_number(ui, "Strength", &mut brush.strengths[tool_index], 0.0..=1.0, ""),
            Tool::Select | Tool::Erase => {}
        }
        if self.tool != Tool::Emit {
            ui.add(Label::new(RichText::new(TOOLS[tool_index].3).weak()).truncate());
        }
    }

    /// Shows the display controls at the right, and a description of the texel at `hovered_position` at the left.
    pub(super) fn show_status_bar(
        &mut self,
        ui: &mut Ui,
        state: &EditorState,
        preview: &Preview,
        zoom: f32,
        hovered_position: Option<DVec2>,
    ) {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            let zoom_text = format!("{:.0}%", zoom * ui.pixels_per_point() * 100.0);
            ui.menu_button(zoom_text, |ui| self.show_zoom_menu(ui)).response.accessible_name("Magnification");
            ui.toggle_value(&mut self.is_overlay_enabled, "Field")
                .on_hover_text("Arrows, hatching and tints for what steers particles (O)");
            self.show_target_selector(ui, &state.document.get_scene().scheme.ramps);

            let size = vec2(ui.available_width(), ui.available_height());
            ui.allocate_ui_with_layout(size, egui::Layout::left_to_right(egui::Align::Center), |ui| {
                if let Some(simulated_time) = preview.get_seek_progress() {
                    let text = format!("Simulating from the seed: {simulated_time:.1} of {:.1} s", state.playback.time);
                    ui.add(Label::new(RichText::new(text).color(theme::PUSH)).truncate());
                } else if let Some(position) = hovered_position {
                    ui.weak(format!("{:.0}, {:.0}", position.x.floor(), position.y.floor()));
                    let texel = preview.get_control_field().and_then(|field| field.sample_texel(position));
                    let text =
                        texel.map(|texel| texel.format_description(state.document.get_scene(), &preview.get_camera()));
                    ui.add_space(6.0);
                    ui.add(Label::new(text.unwrap_or_default()).truncate());
                }
            });
        });
    }

    fn show_target_selector(&mut self, ui: &mut Ui, ramps: &[sparkfield::Ramp]) {
        let layers = (0..)
            .zip(LAYER_TEXTURE_NAMES)
            .filter(|(layer, _)| *layer == 0 || ramps.iter().any(|ramp| ramp.layer == *layer))
            .map(|(layer, name)| (DisplayTarget::Stage(name), format!("Particle layer {layer}")));
        let targets: Vec<_> =
            DISPLAY_TARGETS.iter().map(|&(target, label)| (target, label.to_owned())).chain(layers).collect();
        let selected_text =
            targets.iter().find(|(target, _)| *target == self.display_target).map_or("", |(_, label)| label);
        let combo_box =
            ComboBox::from_id_salt("display target").width(150.0).height(400.0).selected_text(selected_text);
        let output = combo_box.show_ui(ui, |ui| {
            targets
                .iter()
                .for_each(|(target, label)| _ = ui.selectable_value(&mut self.display_target, *target, label));
        });
        output.response.accessible_name("Displayed target");
    }

    fn show_zoom_menu(&mut self, ui: &mut Ui) {
        if ui.add(egui::Button::new("Fit").shortcut_text("F")).clicked() {
            self.fit_view();
        }
        for zoom in [1.0, 2.0, 3.0, 4.0, 8.0] {
            if ui.button(format!("{:.0}%", zoom * 100.0)).clicked() {
                self.zoom_and_pan = Some((zoom / ui.pixels_per_point(), egui::Vec2::ZERO));
            }
        }
        ui.separator();
        theme::show_caption(ui, "Output scale")
            .on_hover_text("The post stages' resolution, as a multiple of the view's size");
        ui.horizontal(|ui| {
            (1..=4).for_each(|scale| _ = ui.selectable_value(&mut self.output_scale, scale, format!("{scale}×")))
        });
    }
}

fn show_ramp_selector(ui: &mut Ui, state: &mut EditorState, brush: &mut Brush) {
    let ramps = state.get_available_ramps();
    let current_ramp =
        brush.ramp_id.and_then(|ramp_id| state.document.get_scene().scheme.find_ramp(ramp_id)).or(ramps.first());
    let current_label = current_ramp.map(format_ramp_label).unwrap_or_default();
    let combo_box = ComboBox::from_id_salt("brush ramp").width(90.0).truncate().selected_text(&current_label);
    let output = combo_box.show_ui(ui, |ui| {
        ui.set_min_width(160.0);
        for ramp in &ramps {
            let label = format_ramp_label(ramp);
            if show_gradient_row(ui, label == current_label, &label, &ramp.colors).clicked() {
                brush.ramp_id = Some(ramp.red);
                // A selected ramp would overwrite `ramp_id` in the next frame.
                if matches!(state.selection, Selection::Ramp(_)) {
                    state.selection = Selection::Scene;
                }
            }
        }
    });
    output.response.accessible_name("Brush ramp");
}
