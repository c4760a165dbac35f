//! Vector icons, which are sharp at any scale and need no font.

use egui::{Color32, Painter, Pos2, Rect, Response, Sense, Shape, Stroke, Ui, Vec2, vec2};

use super::theme;

/// Primitives on a 16x16 grid, separated by `;`. A polyline `l` and a filled polygon `f` take points. A circle `c` and
/// a disc `d` take a centre and a radius.
#[derive(Clone, Copy)]
pub struct Icon(&'static str);

impl Icon {
    pub const PLAY: Self = Self("f 4 2.5 13.5 8 4 13.5");
    pub const PAUSE: Self = Self("f 3.5 3 6.5 3 6.5 13 3.5 13; f 9.5 3 12.5 3 12.5 13 9.5 13");
    pub const REWIND: Self = Self("l 2 3 2 13; f 9 3.5 9 12.5 3 8; f 15 3.5 15 12.5 9 8");
    pub const STEP_BACKWARD: Self = Self("l 12 3.5 12 12.5; f 9.5 3.5 9.5 12.5 3 8");
    pub const STEP_FORWARD: Self = Self("l 4 3.5 4 12.5; f 6.5 3.5 13 8 6.5 12.5");
    pub const LOOP: Self = Self("l 2 9 2 6 4 4 12 4; f 11 1 15 4 11 7; l 14 8 14 10 12 12 4 12; f 5 9 5 15 1 12");
    pub const UNDO: Self = Self("l 6 2.5 2.5 6 6 9.5; l 2.5 6 10 6 12.5 7 13.5 9.5 12.5 12 10 13 6 13");
    pub const REDO: Self = Self("l 10 2.5 13.5 6 10 9.5; l 13.5 6 6 6 3.5 7 2.5 9.5 3.5 12 6 13 10 13");
    pub const KEYFRAME: Self = Self("f 8 3 13 8 8 13 3 8");
    pub const KEYFRAME_OUTLINE: Self = Self("l 8 4 12 8 8 12 4 8 8 4");
    pub const RESET: Self = Self("l 5 5 11 11; l 11 5 5 11");
    pub const COLLAPSE: Self = Self("l 4 6 8 10 12 6");
    pub const EXPAND: Self = Self("l 4 10 8 6 12 10");
    pub const LINK: Self = Self("c 5.5 8 3; c 10.5 8 3");
    pub const PLUS: Self = Self("l 8 3 8 13; l 3 8 13 8");
    pub const DUPLICATE: Self = Self("l 6 6 14 6 14 14 6 14 6 6; l 3.5 10 2 10 2 2 10 2 10 3.5");
    pub const DELETE: Self = Self("l 2 4 14 4; l 6 4 6 2 10 2 10 4; l 4 4 4.5 14 11.5 14 12 4; l 8 7 8 11");
    pub const VISIBLE: Self = Self("l 1 8 4 4.8 8 3.6 12 4.8 15 8 12 11.2 8 12.4 4 11.2 1 8; d 8 8 2.2");
    pub const HIDDEN: Self = Self("l 1 7 4 10 8 11 12 10 15 7; l 4 10 3 12.5; l 8 11 8 13.5; l 12 10 13 12.5");
    pub const SOLO: Self = Self("c 8 8 5.5; d 8 8 2");
    pub const SELECT: Self = Self("f 3.5 1.5 12.5 9.5 3.5 13.5; l 8 10 10.5 15");
    pub const ERASE: Self = Self("l 9.5 2 14.5 7 8 13.5 4.5 13.5 1.5 10 9.5 2; l 5.5 6 10.5 11; l 8 13.5 14 13.5");
    pub const VIEW: Self = Self("l 1.5 3 14.5 3 14.5 11.5 1.5 11.5 1.5 3; l 5 14 11 14");
    pub const CAMERA: Self = Self("l 1.5 4 10.5 4 10.5 12 1.5 12 1.5 4; l 10.5 7 14.5 4.5 14.5 11.5 10.5 9");
    pub const PARTICLES: Self = Self("d 4 11 1.8; d 9 7 1.4; d 4.5 4.5 1; d 12.5 11.5 1.2; d 13 3.5 1");
    pub const STAGES: Self = Self("l 8 2 14.5 5.5 8 9 1.5 5.5 8 2; l 1.5 10 8 13.5 14.5 10");
    pub const IMAGE: Self = Self("l 1.5 3 14.5 3 14.5 13 1.5 13 1.5 3; l 1.5 12 6 7.5 9 10.5 11 9 14.5 12; d 11 6 1.1");
    pub const EFFECT: Self = Self("l 8 1 9.8 6.2 15 8 9.8 9.8 8 15 6.2 9.8 1 8 6.2 6.2 8 1");
    pub const EMITTER: Self = Self("d 8 13.5 1.8; l 8 9.5 8 2; l 6 10 4.5 6 2 4; l 10 10 11.5 6 14 4");
    pub const PUSH: Self = Self("l 1.5 5 10 5; l 7.5 2.5 10 5 7.5 7.5; l 4 11 14.5 11; l 12 8.5 14.5 11 12 13.5");
    pub const DAMP: Self = Self("l 2 8 8 2; l 2 13.5 13.5 2; l 7.5 14 14 7.5");
    pub const WAVE: Self = Self("c 8 8 6.5; c 8 8 3.5");
    pub const LENS: Self = Self("c 8 8 6.5; l 4.2 7.5 5.2 5.2 7.5 4.2");
    pub const WALL: Self = Self("f 1.5 11.5 14.5 11.5 14.5 14 1.5 14; l 3 2.5 8 9.5 12.5 4; d 13 3.3 1.2");
    pub const FRAGMENTS: Self =
        Self("l 2 14 6 6.5; d 7 4 1.6; l 2 14 10 8.5; d 12.5 6.5 1.6; l 2 14 10 13; d 13 13 1.4");

    /// Returns the icon of the shape `name` in the asset browser.
    pub fn from_shape_name(name: &str) -> Self {
        match name {
            "fountain" => Self::EMITTER,
            "burst" => Self(
                "d 8 8 1.5; l 8 1 8 4.5; l 8 11.5 8 15; l 1 8 4.5 8; l 11.5 8 15 8; l 3 3 5.5 5.5; l 13 3 10.5 5.5; l 3 13 5.5 10.5; l 13 13 10.5 10.5",
            ),
            "ring" => Self(
                "c 8 8 4; d 8 1.2 0.9; d 8 14.8 0.9; d 1.2 8 0.9; d 14.8 8 0.9; d 3.2 3.2 0.9; d 12.8 3.2 0.9; d 3.2 12.8 0.9; d 12.8 12.8 0.9",
            ),
            "cone" => Self("l 11 3 1.5 8 11 13; d 10 8 0.9; d 14 5.5 0.9; d 14 10.5 0.9"),
            "line" => Self("l 1.5 2.5 14.5 2.5; l 3.5 6 3.5 10; l 8 8 8 14; l 12.5 5.5 12.5 11"),
            "wind" => Self::PUSH,
            "vortex" => Self(
                "l 8 8 9.5 7.5 10 9.5 8 11 5.5 10 4.8 7.2 6.5 4.8 9.8 4.4 12.6 6.6 13.2 10 11 13.2 7 14.2 3.2 12.4 1.6 8.6 2.4 4.6",
            ),
            "sink" => Self(
                "d 8 8 1.4; l 5.5 2 8 4.5 10.5 2; l 5.5 14 8 11.5 10.5 14; l 2 5.5 4.5 8 2 10.5; l 14 5.5 11.5 8 14 10.5",
            ),
            "repel" => Self(
                "d 8 8 1.4; l 5.5 4 8 1.5 10.5 4; l 5.5 12 8 14.5 10.5 12; l 4 5.5 1.5 8 4 10.5; l 12 5.5 14.5 8 12 10.5",
            ),
            "brake" => Self::DAMP,
            "wall" => Self::WALL,
            "drain" => Self("c 8 8 6.5; l 5.5 5.5 10.5 10.5; l 10.5 5.5 5.5 10.5"),
            "wave" => Self::WAVE,
            "haze" => Self("l 3.5 14 2.5 11 4.5 6 3.5 2; l 8 14 7 11 9 6 8 2; l 12.5 14 11.5 11 13.5 6 12.5 2"),
            "lens" => Self::LENS,
            "block" => Self("f 2.5 4 13.5 4 13.5 12 2.5 12"),
            "debris" => Self::FRAGMENTS,
            _ => Self::IMAGE,
        }
    }

    pub fn paint_at(self, painter: &Painter, center: Pos2, size: f32, color: Color32) {
        let (scale, stroke) = (size / 16.0, Stroke::new((size / 14.0).clamp(1.1, 1.6), color));
        for (kind, arguments) in self.0.split(';').filter_map(|primitive| primitive.trim().split_once(' ')) {
            let arguments: Vec<f32> = arguments.split(' ').filter_map(|number| number.parse().ok()).collect();
            let to_screen = |&[x, y]: &[f32; 2]| center + vec2(x - 8.0, y - 8.0) * scale;
            let points: Vec<Pos2> = arguments.as_chunks().0.iter().map(to_screen).collect();
            painter.add(match kind {
                "c" => Shape::circle_stroke(points[0], arguments[2] * scale, stroke),
                "d" => Shape::circle_filled(points[0], arguments[2] * scale, color),
                "f" => Shape::convex_polygon(points, color, Stroke::NONE),
                _ => Shape::line(points, stroke),
            });
        }
    }

    /// Shows a toolbar button. `label` is its tooltip and accessible name.
    pub fn show_button(self, ui: &mut Ui, label: &str, is_selected: bool) -> Response {
        let (rect, response) = ui.allocate_exact_size(vec2(26.0, ui.spacing().interact_size.y), Sense::click());
        if is_selected || response.hovered() {
            ui.painter().rect_filled(rect, 4, if is_selected { ui.visuals().selection.bg_fill } else { theme::RAISED });
        }
        self.paint_at(ui.painter(), rect.center(), 15.0, if is_selected { theme::ACCENT } else { theme::TEXT });
        response.widget_info(|| egui::WidgetInfo::selected(egui::Role::Button, ui.is_enabled(), is_selected, label));
        response.on_hover_text(label)
    }

    /// Shows a small button at `center`, without allocating layout space.
    pub fn show_overlay_button(self, ui: &Ui, id: egui::Id, center: Pos2, label: &str, color: Color32) -> Response {
        let response = ui.interact(Rect::from_center_size(center, Vec2::splat(17.0)), id, Sense::click());
        self.paint_at(ui.painter(), center, 14.0, if response.hovered() { Color32::WHITE } else { color });
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, label));
        response.on_hover_text(label)
    }
}
