//! The editor's colours and style.

use egui::{Color32, CornerRadius, FontId, Mesh, Painter, Rect, RichText, Stroke, TextStyle, Ui, pos2, vec2};
use sparkfield::{Color, Gradient};

pub const ACCENT: Color32 = Color32::from_rgb(255, 168, 64);
pub const PUSH: Color32 = Color32::from_rgb(96, 200, 255);
pub const DAMP: Color32 = Color32::from_rgb(186, 150, 255);
pub const DISTORTION: Color32 = Color32::from_rgb(110, 224, 176);
pub const DANGER: Color32 = Color32::from_rgb(255, 112, 104);
pub const TEXT: Color32 = Color32::from_rgb(222, 225, 232);
pub const MUTED: Color32 = Color32::from_rgb(146, 152, 168);
pub const LINE: Color32 = Color32::from_rgb(52, 56, 68);
pub const RAISED: Color32 = Color32::from_rgb(43, 47, 58);
pub const PANEL: Color32 = Color32::from_rgb(29, 32, 40);
pub const SUNKEN: Color32 = Color32::from_rgb(18, 20, 26);

pub fn apply_theme(context: &egui::Context) {
    context.set_theme(egui::Theme::Dark);
    // A text field must commit its value before the press changes the selection.
    context.options_mut(|options| options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses);
    context.global_style_mut(|style| {
        for (text_style, size) in
            [(TextStyle::Body, 13.0), (TextStyle::Button, 13.0), (TextStyle::Small, 11.0), (TextStyle::Heading, 17.0)]
        {
            style.text_styles.insert(text_style, FontId::proportional(size));
        }
        style.spacing.item_spacing = vec2(5.0, 4.0);
        style.spacing.button_padding = vec2(6.0, 2.0);
        style.spacing.interact_size = vec2(20.0, 21.0);
        style.spacing.indent = 14.0;
        style.spacing.tooltip_width = 320.0;
        style.interaction.selectable_labels = false;

        let visuals = &mut style.visuals;
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, SUNKEN);
        (visuals.window_stroke, visuals.error_fg_color) = (Stroke::new(1.0, LINE), DANGER);
        (visuals.weak_text_color, visuals.indent_has_left_vline) = (Some(MUTED), false);
        visuals.selection.bg_fill = Color32::from_rgb(92, 64, 34);
        visuals.selection.stroke = Stroke::new(1.0, Color32::from_rgb(255, 214, 160));
        let widgets = &mut visuals.widgets;
        let states = [
            (&mut widgets.noninteractive, PANEL, TEXT),
            (&mut widgets.inactive, RAISED, TEXT),
            (&mut widgets.open, LINE, TEXT),
            (&mut widgets.hovered, Color32::from_rgb(60, 65, 80), Color32::WHITE),
            (&mut widgets.active, Color32::from_rgb(74, 80, 98), Color32::WHITE),
        ];
        for (state, fill, text_color) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, text_color);
            (state.corner_radius, state.expansion, state.bg_stroke) = (CornerRadius::same(4), 0.0, Stroke::NONE);
        }
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
    });
}

fn to_color32(color: Color) -> Color32 {
    let [r, g, b, a] = color.to_bytes();
    Color32::from_rgba_unmultiplied(r, g, b, a)
}

/// Returns the normalized colour near the middle of `gradient`. Most ramps start white and end transparent.
pub fn get_representative_color(gradient: &Gradient) -> Color32 {
    let [r, g, b, _] = gradient.sample_color(0.45).0;
    let maximum = r.max(g).max(b);
    if maximum < 0.02 { MUTED } else { to_color32(Color([r / maximum, g / maximum, b / maximum, 1.0])) }
}

/// Shows a small upper-case heading.
pub fn show_caption(ui: &mut Ui, text: &str) -> egui::Response {
    ui.label(RichText::new(text.to_uppercase()).size(10.5).color(MUTED).extra_letter_spacing(0.8))
}

/// Shows a dialog's default button.
pub fn show_primary_button(ui: &mut Ui, text: &str) -> egui::Response {
    ui.add(egui::Button::new(RichText::new(text).color(SUNKEN)).fill(ACCENT).min_size(vec2(72.0, 0.0)))
}

/// Paints the background that indicates transparency.
pub fn paint_checkerboard(painter: &Painter, rect: Rect, cell_size: f32) {
    let (painter, visible_rect) = (painter.with_clip_rect(rect), rect.intersect(painter.clip_rect()));
    let mut mesh = Mesh::default();
    mesh.add_colored_rect(visible_rect, Color32::from_gray(24));
    let [first, last] = [visible_rect.min, visible_rect.max].map(|corner| (corner - rect.min) / cell_size);
    for y in first.y as i32..=last.y as i32 {
        for x in (first.x as i32..=last.x as i32).filter(|x| (x + y) % 2 == 0) {
            let corner = rect.min + vec2(x as f32, y as f32) * cell_size;
            mesh.add_colored_rect(Rect::from_min_size(corner, vec2(cell_size, cell_size)), Color32::from_gray(40));
        }
    }
    painter.add(mesh);
}

pub fn paint_gradient(painter: &Painter, rect: Rect, gradient: &Gradient) {
    paint_checkerboard(painter, rect, (rect.height() / 2.0).min(7.0));
    let (mut mesh, slice_count) = (Mesh::default(), (rect.width() / 2.0).ceil().max(1.0));
    for index in 0..slice_count as u32 {
        let [left, right] = [index, index + 1].map(|edge| egui::lerp(rect.x_range(), edge as f32 / slice_count));
        let color = to_color32(gradient.sample_color((index as f32 + 0.5) / slice_count));
        mesh.add_colored_rect(Rect::from_min_max(pos2(left, rect.top()), pos2(right, rect.bottom())), color);
    }
    painter.add(mesh);
}
