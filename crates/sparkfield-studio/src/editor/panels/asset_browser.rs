//! Tiles for the shapes and built-in effects, which a click or a drag adds to the scene.

use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, FontId, Response, ScrollArea, Sense, Ui, vec2};
use sparkfield::glam::DVec2;

use crate::editor::preview::thumbnails::{BACKGROUND_COLOR, THUMBNAIL_SIZE, ThumbnailCache};
use crate::editor::schema::format_title;
use crate::editor::state::EditorState;
use crate::editor::state::assets::{Asset, EFFECTS, SHAPES};
use crate::editor::state::file_request::FileRequest;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::theme;

#[derive(Default)]
pub struct AssetBrowser {
    is_effects_tab: bool,
    thumbnails: ThumbnailCache,
}

impl AssetBrowser {
    /// A clicked asset is added at `view_center`, in world coordinates.
    pub fn show_panel(&mut self, ui: &mut Ui, state: &mut EditorState, view_center: DVec2) {
        ui.horizontal(|ui| {
            ui.selectable_value(&mut self.is_effects_tab, false, "Shapes");
            ui.selectable_value(&mut self.is_effects_tab, true, "Effects");
        });
        ScrollArea::vertical().id_salt(self.is_effects_tab).auto_shrink(false).show(ui, |ui| {
            let mut handle_input = |tile: Response, asset: &Asset| {
                if tile.drag_started() {
                    tile.dnd_set_drag_payload(asset.clone());
                }
                if tile.accessible_name(format!("Add {}", asset.get_name())).on_hover_text(&asset.description).clicked()
                {
                    state.add_asset(asset, view_center);
                }
            };
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            let (row_width, min_width) = (ui.available_width() + 3.0, if self.is_effects_tab { 68.0 } else { 50.0 });
            let width = (row_width / (row_width / min_width).floor().max(1.0) - 3.0).floor().max(1.0);
            if self.is_effects_tab {
                ui.horizontal_wrapped(|ui| {
                    for asset in EFFECTS.iter() {
                        handle_input(show_thumbnail_tile(ui, asset.get_name(), &mut self.thumbnails, width), asset);
                    }
                });
                return;
            }
            let image_tile = ui.horizontal_wrapped(|ui| {
                for asset in SHAPES.iter() {
                    handle_input(show_icon_tile(ui, asset.get_name(), get_tint(asset), width), asset);
                }
                show_icon_tile(ui, "image", theme::TEXT, width).accessible_name("Add an image")
            });
            if image_tile
                .inner
                .on_hover_text("An image file of your own. You can also drop it on the window.")
                .clicked()
            {
                state.file_request = Some(FileRequest::SpriteImage);
            }
        });
        paint_drag_preview(ui.ctx());
    }
}

fn get_tint(asset: &Asset) -> Color32 {
    match asset.table["target"].as_str() {
        Some("scene") => theme::TEXT,
        Some(_) => theme::DISTORTION,
        None if asset.array_pointer != "/sprite" || !asset.table["ramp"].is_null() => theme::ACCENT,
        None if asset.table["speed"].as_f64().is_some_and(|speed| speed > 0.0) => theme::PUSH,
        None => theme::DAMP,
    }
}

fn show_labeled_tile(ui: &mut Ui, name: &str, size: egui::Vec2) -> Response {
    let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Button, true, name));
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 5, ui.style().interact(&response).bg_fill);
    let mut job = LayoutJob::simple_singleline(format_title(name), FontId::proportional(10.5), theme::TEXT);
    job.wrap = TextWrapping::truncate_at_width(size.x - 2.0);
    let galley = painter.layout_job(job);
    painter.galley(rect.center_bottom() - vec2(galley.size().x / 2.0, galley.size().y + 3.0), galley, theme::TEXT);
    response.on_hover_cursor(egui::CursorIcon::Grab)
}

fn show_icon_tile(ui: &mut Ui, name: &str, tint: Color32, width: f32) -> Response {
    let response = show_labeled_tile(ui, name, vec2(width, 48.0));
    Icon::from_shape_name(name).paint_at(ui.painter(), response.rect.center() - vec2(0.0, 7.0), 21.0, tint);
    response
}

/// Shows an effect's thumbnail, which animates while hovered.
fn show_thumbnail_tile(ui: &mut Ui, name: &str, thumbnails: &mut ThumbnailCache, width: f32) -> Response {
    let height = (width * THUMBNAIL_SIZE.y as f32 / THUMBNAIL_SIZE.x as f32).round();
    let response = show_labeled_tile(ui, name, vec2(width, height + 17.0));
    let image_rect = response.rect.with_max_y(response.rect.top() + height).shrink(1.0);
    ui.painter().rect_filled(image_rect, 4, BACKGROUND_COLOR);
    let time = response.hovered().then(|| ui.input(|input| input.time));
    match ui.is_rect_visible(image_rect).then(|| thumbnails.get_or_request(ui.ctx(), name)).flatten() {
        Some(thumbnail) => thumbnail.get_frame(time).corner_radius(4).paint_at(ui, image_rect),
        None => Icon::EFFECT.paint_at(ui.painter(), image_rect.center(), 21.0, theme::LINE),
    }
    if time.is_some() {
        ui.ctx().request_repaint();
    }
    response
}

/// Paints the dragged asset's icon at the pointer.
fn paint_drag_preview(context: &egui::Context) {
    let Some((asset, position)) = egui::DragAndDrop::payload::<Asset>(context).zip(context.pointer_latest_pos()) else {
        return;
    };
    let painter = context.layer_painter(egui::LayerId::new(egui::Order::Tooltip, egui::Id::unique("dragged asset")));
    painter.circle(position, 18.0, Color32::from_black_alpha(160), (1.0, get_tint(&asset)));
    let icon = if asset.array_pointer == "/effect" { Icon::EFFECT } else { Icon::from_shape_name(asset.get_name()) };
    icon.paint_at(&painter, position, 21.0, get_tint(&asset));
}
