//! Brushes that paint the image of a control sprite.

use std::io::Cursor;
use std::path::PathBuf;

use anyhow::{Context, Result};
use egui::Pos2;
use image::{DynamicImage, GenericImage, GenericImageView, ImageFormat, Rgba, RgbaImage};
use serde_json::json;
use sparkfield::glam::{UVec2, Vec2};
use sparkfield::{Picture, heading};
use sparkfield_scene::Entry;
use sparkfield_scene::format::{ImageRef, TargetName};
use sparkfield_scene::import::encode_direction;

use super::outline::{Outline, get_active_outlines};
use super::transform::ViewTransform;
use crate::editor::state::EditorState;
use crate::editor::state::selection::Selection;

/// Transparent, with a G value that is neutral even if alpha is ignored.
const EMPTY_TEXEL: Rgba<u8> = Rgba([0, 128, 0, 0]);
/// The maximum width and height of a new image. It bounds the cost of a stroke in a large view.
const MAX_IMAGE_DIMENSION: u32 = 960;
/// The name of a new painted sprite. A sprite with this prefix receives strokes without being selected.
const PAINTED_SPRITE_NAME: &str = "painting";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Select,
    Emit,
    Push,
    Damp,
    Erase,
}

pub struct Brush {
    /// In world pixels, indexed by [`Tool`].
    pub diameters: [f64; 5],
    /// The spawn speed, push or damping in 0..=1, indexed by [`Tool`].
    pub strengths: [f64; 5],
    /// `None` uses the first available ramp.
    pub ramp_id: Option<u8>,
    pub lifetime_fraction: f64,
    /// The spawn direction, unless `emits_along_stroke`.
    pub direction_degrees: f64,
    pub emits_along_stroke: bool,
}

impl Default for Brush {
    fn default() -> Self {
        Self {
            diameters: [0.0, 6.0, 40.0, 32.0, 24.0],
            strengths: [0.0, 0.3, 1.0, 0.3, 0.0],
            ramp_id: None,
            lifetime_fraction: 1.0,
            direction_degrees: 90.0,
            emits_along_stroke: false,
        }
    }
}

/// A brush stroke, from press to release.
pub struct BrushStroke {
    tool: Tool,
    file: PathBuf,
    image: DynamicImage,
    entry: Entry,
    /// In the sprite's local space.
    previous_point: Option<Vec2>,
    smoothed_direction: Option<Vec2>,
}

impl BrushStroke {
    /// Starts a stroke at the screen `point`: on the selected sprite, a painted sprite, or a new sprite that covers
    /// the view, in that order of preference.
    pub fn begin_at(
        state: &mut EditorState,
        transform: ViewTransform,
        tool: Tool,
        point: Pos2,
    ) -> Result<Option<Self>> {
        let outlines = get_active_outlines(state, transform);
        let is_selected = |entry: Entry| state.selection == Selection::Entry(entry);
        let accepts_strokes = |entry: Entry| {
            is_selected(entry) || state.get_display_name(Selection::Entry(entry)).starts_with(PAINTED_SPRITE_NAME)
        };
        let hits = outlines.iter().filter(|outline| outline.contains_point(point) && accepts_strokes(outline.entry));
        let candidates = hits.filter_map(|outline| Some((outline.entry, get_paintable_file(state, outline.entry)?)));
        let (entry, file) = match candidates.max_by_key(|(entry, _)| is_selected(*entry)) {
            Some(candidate) => candidate,
            None if tool == Tool::Erase || !transform.get_view_rect().contains(point) => return Ok(None),
            None => create_painted_sprite(state, transform)?,
        };
        state.selection = Selection::Entry(entry);
        let read_image = || -> Result<DynamicImage> { Ok(image::load_from_memory(&state.document.read_file(&file)?)?) };
        let image = read_image().with_context(|| format!("cannot paint on {}", file.display()))?;
        let is_16_bit = image.color().bytes_per_pixel() > image.color().channel_count();
        let image = if is_16_bit { image.into_rgba16().into() } else { image.into_rgba8().into() };
        Ok(Some(Self { tool, file, image, entry, previous_point: None, smoothed_direction: None }))
    }

    /// Extends the stroke through the screen `points`.
    pub fn add_points(
        &mut self,
        state: &mut EditorState,
        transform: ViewTransform,
        brush: &Brush,
        points: &[Pos2],
    ) -> Result<()> {
        let Some(outline) = Outline::from_entry(state, transform, self.entry) else { return Ok(()) };
        let ramp_id = brush.ramp_id.or(state.get_available_ramps().first().map(|ramp| ramp.red)).unwrap_or(255);
        let follows_stroke = self.tool == Tool::Push || self.tool == Tool::Emit && brush.emits_along_stroke;
        let mut has_changed = false;
        for end in points.iter().map(|&point| outline.screen_to_local(point) * outline.flip) {
            let start = *self.previous_point.get_or_insert(end);
            // A segment of one or two pixels would quantize the direction to eight angles.
            if follows_stroke && start.distance(end) * outline.transform.get_scale() < 6.0 {
                continue;
            }
            let tangent = (end - start).normalize_or_zero();
            self.smoothed_direction = Some(
                self.smoothed_direction.map_or(tangent, |previous| previous.lerp(tangent, 0.6).normalize_or(tangent)),
            );
            let brush_direction = heading(brush.direction_degrees as f32 - outline.pose.rotation) * outline.flip;
            let direction = self.smoothed_direction.filter(|_| follows_stroke).unwrap_or(brush_direction);
            has_changed |= self.paint_segment([start, end], outline.pose.size, brush, ramp_id, direction);
            self.previous_point = Some(end);
        }
        if has_changed {
            state.document.set_painted_image(&self.file, encode_png(&self.image)?);
        }
        Ok(())
    }

    /// Paints the texels within the brush radius of a segment in local space. Returns true if any texel changed.
    fn paint_segment(
        &mut self,
        [start, end]: [Vec2; 2],
        sprite_size: Vec2,
        brush: &Brush,
        ramp_id: u8,
        direction: Vec2,
    ) -> bool {
        let resolution = UVec2::from(self.image.dimensions()).as_vec2();
        let radius =
            (brush.diameters[self.tool as usize] as f32 / 2.0).max((sprite_size / resolution).max_element() * 0.71);
        let to_texel = |point: Vec2| ((point / sprite_size + 0.5) * resolution).clamp(Vec2::ZERO, resolution);
        let min = to_texel(start.min(end) - radius).as_uvec2();
        let max = to_texel(start.max(end) + radius).ceil().as_uvec2();
        let mut has_changed = false;
        for (x, y) in (min.y..max.y).flat_map(|y| (min.x..max.x).map(move |x| (x, y))) {
            let center = ((UVec2::new(x, y).as_vec2() + 0.5) / resolution - 0.5) * sprite_size;
            let fraction = ((center - start).dot(end - start) / start.distance_squared(end).max(1e-6)).clamp(0.0, 1.0);
            if center.distance(start.lerp(end, fraction)) <= radius {
                let old_texel = self.image.get_pixel(x, y);
                let new_texel = apply_tool(self.tool, brush, ramp_id, direction, old_texel);
                has_changed |= new_texel != old_texel;
                self.image.put_pixel(x, y, new_texel);
            }
        }
        has_changed
    }
}

/// Returns `texel` after painting. Push and Damp preserve the ramp id and lifetime of an emitting texel.
fn apply_tool(tool: Tool, brush: &Brush, ramp_id: u8, direction: Vec2, texel: Rgba<u8>) -> Rgba<u8> {
    let strength = (brush.strengths[tool as usize] * 127.0).round() as u8;
    let blue = Picture::narrow_channel(encode_direction(direction));
    let (old_ramp_id, old_lifetime) = if texel[0] > 0 && texel[3] > 0 { (texel[0], texel[3]) } else { (0, 255) };
    match tool {
        Tool::Emit => Rgba([ramp_id, 128 + strength, blue, (brush.lifetime_fraction * 255.0).round().max(1.0) as u8]),
        Tool::Push => Rgba([old_ramp_id, 128 + strength, blue, old_lifetime]),
        Tool::Damp => Rgba([old_ramp_id, 127 - strength, 0, old_lifetime]),
        Tool::Erase => EMPTY_TEXEL,
        Tool::Select => texel,
    }
}

/// Returns the image file of `entry`, if it is a control sprite whose image is a single-frame PNG.
fn get_paintable_file(state: &EditorState, entry: Entry) -> Option<PathBuf> {
    let Entry::Sprite(index) = entry else { return None };
    let sprite =
        state.document.get_scene().file.sprite.get(index).filter(|sprite| sprite.target == TargetName::Control)?;
    let Some(ImageRef::File(reference)) = &sprite.image else { return None };
    let file = state.document.resolve_reference(reference);
    let bytes = state.document.read_file(&file).ok()?;
    png::Decoder::new(Cursor::new(bytes)).read_info().ok().filter(|png| !png.info().is_animated()).map(|_| file)
}

/// Adds a control sprite with an empty image that covers the view.
fn create_painted_sprite(state: &mut EditorState, transform: ViewTransform) -> Result<(Entry, PathBuf)> {
    let (file, ViewTransform { camera, view_size, .. }) = (state.document.find_unused_image_path(), transform);
    let resolution = (view_size / view_size.max_element().div_ceil(MAX_IMAGE_DIMENSION)).max(UVec2::ONE);
    let image = RgbaImage::from_pixel(resolution.x, resolution.y, EMPTY_TEXEL);
    state.document.set_painted_image(&file, encode_png(&image.into())?);
    let (size, position) = ((view_size.as_vec2() / camera.zoom).round(), (camera.position * 2.0).round() / 2.0);
    let reference = state.document.format_reference(&file);
    let mut sprite = json!({ "name": PAINTED_SPRITE_NAME, "image": reference, "position": position.to_array() });
    if size != resolution.as_vec2() {
        sprite["size"] = json!(size.to_array());
    }
    if camera.rotation != 0.0 {
        sprite["rotation"] = camera.rotation.round().into();
    }
    let entry = Entry::Sprite(state.document.get_item_count("/sprite"));
    state.append_table("/sprite", sprite);
    Ok((entry, file))
}

fn encode_png(image: &DynamicImage) -> Result<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    image.write_to(&mut png, ImageFormat::Png)?;
    Ok(png.into_inner())
}
