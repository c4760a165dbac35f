//! Visualizations of the control field: its channels as images, and the overlay of tints, hatching and arrows.

use std::sync::{Arc, Weak};

use egui::{Color32, ColorImage, Painter, Pos2, Rect, Shape, Stroke, TextureHandle, TextureOptions, pos2, vec2};
use sparkfield::glam::{UVec2, Vec2};
use sparkfield::{Scheme, heading};

use super::transform::ViewTransform;
use crate::editor::preview::control_readback::{ControlField, Texel};
use crate::editor::widgets::theme;

pub const FULL_UV_RECT: Rect = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
/// A larger control target is subsampled to this width and height.
const MAX_IMAGE_DIMENSION: u32 = 1024;
/// In points.
const ARROW_SPACING: f32 = 20.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visualization {
    Rgb,
    /// One of R, G, B and A, as greyscale.
    Channel(usize),
    /// Emitters tinted by their ramp, and markings for steering and collision.
    Overlay,
}

/// A texture of one visualization, cached until the field or the visualization changes.
#[derive(Default)]
pub struct FieldTextureCache(Option<(Weak<ControlField>, Visualization, TextureHandle)>);

impl FieldTextureCache {
    pub fn paint_field(
        &mut self,
        painter: &Painter,
        transform: ViewTransform,
        field: &Arc<ControlField>,
        scheme: &Scheme,
        visualization: Visualization,
    ) {
        self.0.take_if(|(source, cached, _)| source.as_ptr() != Arc::as_ptr(field) || *cached != visualization);
        let (.., texture) = self.0.get_or_insert_with(|| {
            let image = create_image(field, scheme, visualization);
            (Arc::downgrade(field), visualization, painter.ctx().load_texture("field", image, TextureOptions::NEAREST))
        });
        let pixels_per_texel = field.grid.get_view_size().as_vec2() / field.grid.get_resolution().as_vec2();
        let corners = [Vec2::ZERO, field.grid.size().as_vec2()];
        let [min, max] =
            corners.map(|texel| transform.view_to_screen((texel - field.grid.get_view_corner()) * pixels_per_texel));
        painter.image(texture.id(), Rect::from_min_max(min, max), FULL_UV_RECT, Color32::WHITE);
    }
}

fn create_image(field: &ControlField, scheme: &Scheme, visualization: Visualization) -> ColorImage {
    let stride = field.grid.size().max_element().div_ceil(MAX_IMAGE_DIMENSION);
    let size = (field.grid.size() / stride).max(UVec2::ONE);
    let mut tint_cache = [None; 256];
    let mut get_tint = |ramp_id: u8| {
        *tint_cache[usize::from(ramp_id)].get_or_insert_with(|| {
            scheme.find_ramp(ramp_id).map_or(theme::MUTED, |ramp| theme::get_representative_color(&ramp.colors))
        })
    };
    let clear_color = if visualization == Visualization::Overlay { Color32::TRANSPARENT } else { Color32::BLACK };
    let mut pixels = vec![clear_color; size.element_product() as usize];
    for (y, row) in (0..).zip(pixels.chunks_mut(size.x as usize)) {
        for (x, pixel) in (0..).zip(row) {
            let Some(texel) = field.get_texel(x * stride, y * stride) else { continue };
            let bytes = texel.control.to_array().map(|channel| (channel * 255.0).round() as u8);
            *pixel = match visualization {
                Visualization::Rgb => Color32::from_rgb(bytes[0], bytes[1], bytes[2]),
                Visualization::Channel(index) => Color32::from_gray(bytes[index]),
                Visualization::Overlay => {
                    get_overlay_color(&texel, (x + y) % 5 == 0, texel.get_ramp_id().map(&mut get_tint))
                }
            };
        }
    }
    ColorImage::new([size.x as usize, size.y as usize], pixels)
}

fn get_overlay_color(texel: &Texel, is_on_hatch_line: bool, ramp_tint: Option<Color32>) -> Color32 {
    match ramp_tint {
        _ if texel.is_kill_zone => theme::DANGER.gamma_multiply(if is_on_hatch_line { 0.7 } else { 0.2 }),
        _ if texel.is_solid => theme::TEXT.gamma_multiply(0.45),
        _ if texel.damping > 0.005 && is_on_hatch_line => {
            theme::DAMP.gamma_multiply(0.35 + 0.5 * texel.damping.min(1.0))
        }
        Some(tint) => tint.gamma_multiply(0.45),
        None if texel.push.length_squared() > 1e-6 => theme::PUSH.gamma_multiply(0.07),
        None => Color32::TRANSPARENT,
    }
}

/// Paints a grid of arrows, scaled by magnitude: white for spawn velocity, and blue for push.
pub fn paint_arrows(painter: &Painter, transform: ViewTransform, field: &ControlField) {
    let (clip_rect, view_rotation) = (painter.clip_rect(), heading(-transform.camera.rotation));
    let grid_origin = transform.origin + ((clip_rect.min - transform.origin) / ARROW_SPACING).floor() * ARROW_SPACING;
    let cell_count = clip_rect.size() / ARROW_SPACING;
    let sample_texel = |point: Pos2| field.sample_texel(transform.screen_to_world(point));
    let sample_emitter = |point: Pos2| {
        Some((point, sample_texel(point).filter(|texel| texel.get_ramp_id().is_some())?.get_spawn_velocity()))
    };
    for (x, y) in (0..cell_count.y as u32 + 2).flat_map(|y| (0..cell_count.x as u32 + 2).map(move |x| (x, y))) {
        let center = grid_origin + vec2(x as f32, y as f32) * ARROW_SPACING;
        // Emitters are often smaller than a cell, so they are sampled 3x3 times.
        let offsets = [0.0, -ARROW_SPACING / 3.0, ARROW_SPACING / 3.0];
        let mut sample_points = offsets.into_iter().flat_map(|y| offsets.map(|x| center + vec2(x, y)));
        if let Some((point, velocity)) = sample_points.find_map(sample_emitter) {
            paint_arrow(painter, point, velocity, Color32::WHITE);
        } else if let Some(texel) = sample_texel(center) {
            paint_arrow(painter, center, view_rotation.rotate(texel.push), theme::PUSH);
        }
    }
}

fn paint_arrow(painter: &Painter, center: Pos2, vector: Vec2, color: Color32) {
    if vector.length() < 0.01 {
        return;
    }
    let direction = vec2(vector.x, vector.y).normalized();
    let half_shaft = direction * (2.5 + 6.0 * vector.length().min(1.2).sqrt());
    let tip = center + half_shaft;
    let [left, right] = [2.5, -2.5].map(|offset| tip - direction * 3.5 + direction.rot90() * offset);
    // The dark outline keeps the arrow visible over bright particles.
    for stroke in [Stroke::new(3.0, Color32::from_black_alpha(110)), Stroke::new(1.0, color)] {
        painter.line_segment([center - half_shaft, tip], stroke);
        painter.add(Shape::line(vec![left, tip, right], stroke));
    }
}
