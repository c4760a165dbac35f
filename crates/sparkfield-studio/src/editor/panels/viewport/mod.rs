//! The panel that displays the preview and handles pointer gestures on it.

mod brush;
mod handles;
mod outline;
mod overlay;
mod toolbar;
mod transform;

use egui::{Align2, Color32, CursorIcon, FontId, Painter, PointerButton, Pos2, Rect, Response, Sense, Ui, vec2};
use sparkfield::glam::DVec2;

use crate::editor::preview::{Preview, RenderOptions};
use crate::editor::state::EditorState;
use crate::editor::state::assets::Asset;
use crate::editor::state::selection::Selection;
use crate::editor::widgets::lists::show_menu_items;
use crate::editor::widgets::theme;
use brush::{BrushStroke, Tool};
use handles::{Handle, HandleDrag};
use outline::{Outline, get_active_outlines, pick_outline};
use overlay::{FULL_UV_RECT, FieldTextureCache, Visualization};
use toolbar::{DisplayTarget, ViewportSettings};
use transform::ViewTransform;

enum Gesture {
    Pan,
    Drag(Box<HandleDrag>),
    Paint(Box<BrushStroke>),
}

#[derive(Default)]
pub struct Viewport {
    pub settings: ViewportSettings,
    gesture: Option<Gesture>,
    target_texture: FieldTextureCache,
    overlay_texture: FieldTextureCache,
    /// The transform of the last frame.
    pub transform: Option<ViewTransform>,
    /// The world position under the pointer.
    pub hovered_position: Option<DVec2>,
}

impl Viewport {
    /// Ends the drag or stroke in progress. Call it before an edit that may invalidate the gesture's entry.
    pub fn cancel_gesture(&mut self) {
        self.gesture = None;
    }

    pub fn get_render_options(&self) -> RenderOptions {
        let settings = &self.settings;
        RenderOptions {
            output_scale: settings.output_scale,
            reads_control_field: settings.is_overlay_visible()
                || self.hovered_position.is_some()
                || matches!(settings.display_target, DisplayTarget::ControlField(_)),
            captures_stages: matches!(settings.display_target, DisplayTarget::Stage(_)),
        }
    }

    /// Handles input, updates `preview` and paints it. Returns the panel's rectangle without its bars.
    pub fn show_panel(
        &mut self,
        ui: &mut Ui,
        state: &mut EditorState,
        preview: &mut Preview,
        elapsed_seconds: f64,
    ) -> Rect {
        if let Selection::Ramp(index) = state.selection {
            self.settings.brush.ramp_id = state.get_local_ramp(index).map(|ramp| ramp.red);
        }
        let bar_frame = egui::Frame::new().inner_margin(egui::Margin::symmetric(8, 4));
        egui::Panel::top("tools").frame(bar_frame).show(ui, |ui| {
            ui.horizontal_wrapped(|ui| self.settings.show_toolbar(ui, state));
        });
        egui::Panel::bottom("status").frame(bar_frame).exact_size(30.0).show(ui, |ui| {
            let zoom = self.transform.map_or(1.0, |transform| transform.zoom);
            self.settings.show_status_bar(ui, state, preview, zoom, self.hovered_position);
        });

        let (response, painter) = ui.allocate_painter(ui.available_size().max(vec2(1.0, 1.0)), Sense::click_and_drag());
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "Viewport"));
        let transform = self.handle_navigation(ui, &response, state, preview);
        self.hovered_position = response.hover_pos().map(|point| transform.screen_to_world(point));
        self.handle_editing(ui, &response, state, transform);
        preview.update_frame(state, self.get_render_options(), elapsed_seconds);

        let transform =
            ViewTransform { camera: state.document.get_scene().evaluate_camera(state.playback.time), ..transform };
        self.transform = Some(transform);
        paint_letterbox(&painter, response.rect, transform.get_view_rect());
        self.paint_preview(&painter, state, preview, transform);
        self.paint_gizmos(&painter, &response, state, transform);
        response.rect
    }

    /// Applies pan and zoom input, and returns the resulting transform.
    fn handle_navigation(
        &mut self,
        ui: &Ui,
        response: &Response,
        state: &EditorState,
        preview: &Preview,
    ) -> ViewTransform {
        let (panel, view_size, pixels_per_point) =
            (response.rect, state.document.get_scene().view.size, ui.pixels_per_point());
        let view_extent = vec2(view_size.x as f32, view_size.y as f32);
        let fit_scale = ((panel.size() - vec2(16.0, 16.0)) / view_extent).min_elem().max(0.01) * pixels_per_point;
        // An integer scale keeps pixels sharp, and is preferred if it shrinks the view by at most 15%.
        let fit_scale = if fit_scale.floor() >= 0.85 * fit_scale { fit_scale.floor() } else { fit_scale };
        let previous = self.settings.zoom_and_pan.unwrap_or((fit_scale / pixels_per_point, egui::Vec2::ZERO));
        let (mut zoom, mut pan) = previous;
        if let Some(pointer) = response.hover_pos() {
            let factor = ui.input(|input| input.zoom_delta() * (input.smooth_scroll_delta().y / 300.0).exp());
            let (new_zoom, anchor) = ((zoom * factor).clamp(0.01, 64.0), pointer - panel.center());
            if factor != 1.0 {
                (pan, zoom) = (anchor + (pan - anchor) * new_zoom / zoom, new_zoom);
            }
        }
        let is_non_primary_drag = response.dragged() && !response.dragged_by(PointerButton::Primary);
        if is_non_primary_drag || matches!(self.gesture, Some(Gesture::Pan)) {
            pan += response.drag_delta();
        }
        if (zoom, pan) != previous {
            self.settings.zoom_and_pan = Some((zoom, pan));
        }
        let origin = ((panel.center() + pan - view_extent * zoom / 2.0) * pixels_per_point).round() / pixels_per_point;
        ViewTransform { camera: preview.get_camera(), view_size, origin, zoom }
    }

    fn handle_editing(&mut self, ui: &Ui, response: &Response, state: &mut EditorState, transform: ViewTransform) {
        let (was_pressed, is_down, is_shift_down) =
            ui.input(|input| (input.pointer.primary_pressed(), input.pointer.primary_down(), input.modifiers.shift));
        let path = ui.input(|input| get_pointer_path(&input.events));
        if let Some(&point) = path.first().filter(|_| was_pressed && response.contains_pointer()) {
            self.gesture = self.begin_gesture(state, transform, point);
        }
        match (&mut self.gesture, path.last()) {
            (Some(Gesture::Drag(drag)), Some(&point)) => drag.move_to(state, point, is_shift_down),
            (Some(Gesture::Paint(stroke)), _) => {
                let result = stroke.add_points(state, transform, &self.settings.brush, &path);
                state.report_result(result);
            }
            _ => {}
        }
        state.is_dragging = matches!(self.gesture, Some(Gesture::Drag(_)));
        self.gesture.take_if(|_| !is_down);

        if response.clicked() && self.settings.tool == Tool::Select && !state.is_dragging {
            state.selection = Selection::Scene;
        }
        if let Some(point) = response.interact_pointer_pos().filter(|_| response.secondary_clicked())
            && let Some(outline) = pick_outline(state, transform, point)
        {
            state.selection = Selection::Entry(outline.entry);
        }
        if state.selection.as_entry().is_some() {
            response.context_menu(|ui| {
                show_menu_items(ui, state.get_entry_menu(), |command| state.execute_command(&command))
            });
        }
        if let Some((asset, point)) = response.dnd_release_payload::<Asset>().zip(ui.ctx().pointer_latest_pos()) {
            state.add_asset(&asset, transform.screen_to_world(point));
            self.settings.tool = Tool::Select;
        }
    }

    fn begin_gesture(&self, state: &mut EditorState, transform: ViewTransform, point: Pos2) -> Option<Gesture> {
        if self.settings.tool != Tool::Select {
            let result = BrushStroke::begin_at(state, transform, self.settings.tool, point);
            return result
                .map_err(|error| state.report_result(Err(error)))
                .ok()?
                .map(|stroke| Gesture::Paint(stroke.into()));
        }
        let Some((outline, handle)) = pick_drag_target(state, transform, point) else { return Some(Gesture::Pan) };
        state.selection = Selection::Entry(outline.entry);
        Some(Gesture::Drag(HandleDrag::new(state, outline, handle, point).into()))
    }

    fn paint_preview(&mut self, painter: &Painter, state: &EditorState, preview: &Preview, transform: ViewTransform) {
        let (view_rect, scene, target) =
            (transform.get_view_rect(), state.document.get_scene(), self.settings.display_target);
        let pixels_per_texel = transform.zoom * painter.pixels_per_point() / self.settings.output_scale as f32;
        let is_pixel_exact = pixels_per_texel >= 3.0 || (pixels_per_texel - pixels_per_texel.round()).abs() < 1e-3;
        let filter = if is_pixel_exact { wgpu::FilterMode::Nearest } else { wgpu::FilterMode::Linear };
        if target != DisplayTarget::Final {
            painter.rect_filled(view_rect, 0, theme::SUNKEN);
        }
        match (target, preview.get_control_field()) {
            (DisplayTarget::Final, _) => {
                if !matches!(scene.post.background, sparkfield::Background::Color(color) if color.0[3] == 1.0) {
                    theme::paint_checkerboard(painter, view_rect, 12.0);
                }
                painter.image(preview.bind_texture(None, filter), view_rect, FULL_UV_RECT, Color32::WHITE);
            }
            (DisplayTarget::ControlField(visualization), Some(field)) => {
                self.target_texture.paint_field(painter, transform, field, &scene.scheme, visualization)
            }
            (DisplayTarget::ControlField(_), None) => {}
            (DisplayTarget::Stage(name), _) => {
                match preview.get_stage_textures().iter().find(|stage| stage.name == name) {
                    Some(stage) => {
                        let visible_size = match name {
                            "depth" | "composed" => stage.texture.size(),
                            "distortion" => scene.view.distortion_size.unwrap_or(scene.view.size),
                            _ => scene.view.size,
                        };
                        // Crop the target's margin, which lies outside the view.
                        let fraction = visible_size.as_vec2() / stage.texture.size().as_vec2();
                        let uv = Rect::from_center_size(
                            FULL_UV_RECT.center(),
                            vec2(fraction.x, fraction.y).min(FULL_UV_RECT.size()),
                        );
                        painter.image(preview.bind_texture(Some(stage), filter), view_rect, uv, Color32::WHITE);
                    }
                    None => paint_hint(painter, view_rect, "Nothing is drawn into this target now"),
                }
            }
        }
        painter.rect_stroke(view_rect, 0, (1.0, theme::LINE), egui::StrokeKind::Outside);
        if let Some(field) = preview.get_control_field().filter(|_| self.settings.is_overlay_visible()) {
            self.overlay_texture.paint_field(painter, transform, field, &scene.scheme, Visualization::Overlay);
            overlay::paint_arrows(painter, transform, field);
        }
        if scene.iter_entries().next().is_none() && target == DisplayTarget::Final {
            paint_hint(
                painter,
                view_rect,
                "Drag a fountain in from Shapes, drop an image here, or paint with the Emit brush",
            );
        }
    }

    /// Paints the brush cursor, or the entries' outlines and the selection's handles.
    fn paint_gizmos(&self, painter: &Painter, response: &Response, state: &EditorState, transform: ViewTransform) {
        let (pointer, tool) = (response.hover_pos(), self.settings.tool);
        if tool != Tool::Select {
            let Some(pointer) = pointer else { return };
            let radius = self.settings.brush.diameters[tool as usize] as f32 * transform.get_scale() / 2.0;
            painter.circle_stroke(pointer, radius + 1.0, (1.0, Color32::BLACK));
            painter.circle_stroke(pointer, radius, (1.0, Color32::WHITE));
            return painter.ctx().set_cursor_icon(CursorIcon::Crosshair);
        }
        // Most sprites are invisible, so all are outlined while the pointer can pick one.
        if let Some(pointer) = pointer.filter(|_| self.gesture.is_none()) {
            for outline in get_active_outlines(state, transform) {
                outline.paint_shape(painter, Color32::from_white_alpha(50));
            }
            if let Some((outline, handle)) = pick_drag_target(state, transform, pointer) {
                outline.paint_shape(painter, theme::TEXT);
                painter.ctx().set_cursor_icon(handle.get_cursor());
                let (name, font) =
                    (state.get_display_name(Selection::Entry(outline.entry)), FontId::proportional(12.0));
                let (galley, position) = (painter.layout_no_wrap(name, font, theme::TEXT), pointer + vec2(16.0, 16.0));
                painter.rect_filled(
                    Rect::from_min_size(position, galley.size()).expand2(vec2(4.0, 2.0)),
                    4,
                    theme::PANEL,
                );
                painter.galley(position, galley, theme::TEXT);
            }
        }
        if let Some(outline) = Outline::from_selection(state, transform) {
            handles::paint_handles(painter, state, &outline);
        }
    }
}

/// Returns the entry and handle that a press at the screen `point` would drag. The selection's handles take priority.
fn pick_drag_target(state: &EditorState, transform: ViewTransform, point: Pos2) -> Option<(Outline, Handle)> {
    Outline::from_selection(state, transform)
        .and_then(|outline| handles::pick_handle(state, &outline, point).map(|handle| (outline, handle)))
        .or_else(|| Some((pick_outline(state, transform, point)?, Handle::Position)))
}

/// Returns this frame's pointer positions, from any press to any release. A slow frame has many move events.
fn get_pointer_path(events: &[egui::Event]) -> Vec<Pos2> {
    let mut path = Vec::new();
    for event in events {
        match *event {
            egui::Event::PointerMoved(pos) => path.push(pos),
            egui::Event::PointerButton { pos, button: PointerButton::Primary, pressed: true, .. } => path = vec![pos],
            egui::Event::PointerButton { button: PointerButton::Primary, .. } => break,
            _ => {}
        }
    }
    path
}

/// Fills the part of `panel` outside `view_rect`.
fn paint_letterbox(painter: &Painter, panel: Rect, view_rect: Rect) {
    let middle_band = Rect::from_x_y_ranges(panel.x_range(), view_rect.y_range());
    let borders = [
        panel.with_max_y(view_rect.top()),
        panel.with_min_y(view_rect.bottom()),
        middle_band.with_max_x(view_rect.left()),
        middle_band.with_min_x(view_rect.right()),
    ];
    let mut mesh = egui::Mesh::default();
    borders.into_iter().filter(Rect::is_positive).for_each(|border| mesh.add_colored_rect(border, theme::SUNKEN));
    painter.add(mesh);
}

fn paint_hint(painter: &Painter, view_rect: Rect, text: &str) {
    painter.text(view_rect.center(), Align2::CENTER_CENTER, text, FontId::proportional(14.0), theme::MUTED);
}
