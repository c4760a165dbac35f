//! Drag handles for the selection's position, rotation, size and direction.

use egui::{Color32, CursorIcon, Painter, Pos2, Rect, Shape, Stroke, StrokeKind};
use serde_json::{Value as Json, json};
use sparkfield::glam::Vec2;
use sparkfield::heading;
use sparkfield_scene::Entry;

use super::outline::Outline;
use crate::editor::schema::get_inapplicable_keys;
use crate::editor::schema::keyframes::{get_keyframes, translate_position};
use crate::editor::schema::values::{get_component, round_to_thousandths};
use crate::editor::state::EditorState;
use crate::editor::state::selection::Selection;
use crate::editor::widgets::icons::Icon;
use crate::editor::widgets::theme;

/// The hit radius of a handle, in points.
const HIT_RADIUS: f32 = 7.0;
/// The base distance of the rotation and direction handles from the bounding box, in points.
const HANDLE_OFFSET: f32 = 24.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Handle {
    Position,
    Rotation,
    Direction,
    /// A corner or an edge midpoint, as -1, 0 or 1 on each axis.
    Size(Vec2),
}

impl Handle {
    pub fn get_cursor(self) -> CursorIcon {
        match self {
            Self::Position => CursorIcon::Move,
            Self::Rotation | Self::Direction => CursorIcon::Grab,
            Self::Size(side) if side.y == 0.0 => CursorIcon::ResizeHorizontal,
            Self::Size(side) if side.x == 0.0 => CursorIcon::ResizeVertical,
            Self::Size(side) if side.x == side.y => CursorIcon::ResizeNwSe,
            Self::Size(_) => CursorIcon::ResizeNeSw,
        }
    }
}

/// Returns the handles of `outline` with their screen positions.
fn get_handles(state: &EditorState, outline: &Outline) -> Vec<(Handle, Pos2)> {
    let (extent, scale) = (outline.get_half_extent(), outline.transform.get_scale());
    let (offset, has_edge_handles) = (HANDLE_OFFSET / scale, get_size_key(state, outline) == "size");
    let is_long_edge = |side: Vec2| (extent * side.perp()).length() * scale > 2.0 * HIT_RADIUS;
    let sides = (0..9).map(|index| Vec2::new((index % 3 - 1) as f32, (index / 3 - 1) as f32));
    let sides = sides
        .filter(|&side| side.element_product() != 0.0 || side != Vec2::ZERO && has_edge_handles && is_long_edge(side));
    let mut handles: Vec<_> = sides.map(|side| (Handle::Size(side), side * extent)).collect();
    handles.push((Handle::Rotation, Vec2::new(extent.x + offset * 0.6, -extent.y - offset * 0.6)));
    if let Some(degrees) = get_direction_degrees(state, outline) {
        let direction = heading(degrees) * outline.flip;
        handles.push((Handle::Direction, direction * ((extent / direction.abs()).min_element() + 1.3 * offset)));
    }
    handles.into_iter().map(|(handle, position)| (handle, outline.local_to_screen(position))).collect()
}

/// Returns the entry's `direction`, if the key applies, is an angle, and `speed` is positive.
fn get_direction_degrees(state: &EditorState, outline: &Outline) -> Option<f32> {
    let pointer = Selection::Entry(outline.entry).to_pointer();
    let is_applicable = !get_inapplicable_keys(&pointer, state.document.get_value(&pointer)).contains(&"direction");
    let get_number = |key: &str| state.get_current_value(&outline.get_key_pointer(key)).as_f64();
    let has_speed = get_number("speed").is_some_and(|speed| speed > 0.0);
    get_number("direction").filter(|_| is_applicable && has_speed).map(|degrees| degrees as f32)
}

/// Returns the key that the size handles edit.
fn get_size_key(state: &EditorState, outline: &Outline) -> &'static str {
    match outline.entry {
        Entry::Effect(_) => "scale",
        _ if *state.document.get_value(&outline.get_key_pointer("shape")) == "wave" => "radius",
        _ => "size",
    }
}

/// Returns the nearest handle within [`HIT_RADIUS`] of the screen `point`.
pub fn pick_handle(state: &EditorState, outline: &Outline, point: Pos2) -> Option<Handle> {
    let get_distance = |(_, position): &(Handle, Pos2)| position.distance(point);
    let hits = get_handles(state, outline).into_iter().filter(|handle| get_distance(handle) <= HIT_RADIUS);
    hits.min_by(|a, b| get_distance(a).total_cmp(&get_distance(b))).map(|(handle, _)| handle)
}

pub fn paint_handles(painter: &Painter, state: &EditorState, outline: &Outline) {
    paint_motion_path(painter, state, outline);
    outline.paint_shape(painter, theme::ACCENT);
    let (center, stroke) = (outline.local_to_screen(Vec2::ZERO), Stroke::new(1.2, theme::ACCENT));
    for (handle, position) in get_handles(state, outline) {
        match handle {
            Handle::Direction => {
                let direction = (position - center).normalized();
                painter.line_segment([center, position], Stroke::new(1.2, theme::PUSH));
                let (base, normal) = (position - direction * 4.0, direction.rot90() * 5.0);
                let arrowhead = vec![position + direction * 7.0, base - normal, base + normal];
                painter.add(Shape::convex_polygon(arrowhead, theme::PUSH, Stroke::new(1.0, Color32::BLACK)));
            }
            Handle::Rotation => {
                let corner = outline.local_to_screen(outline.get_half_extent() * Vec2::new(1.0, -1.0));
                painter.line_segment([corner, position], stroke);
                painter.circle(position, 4.5, theme::SUNKEN, stroke);
            }
            _ => {
                let rect = Rect::from_center_size(position, egui::Vec2::splat(6.0));
                painter.rect(rect, 1, theme::SUNKEN, stroke, StrokeKind::Middle);
            }
        }
    }
}

/// Paints a polyline through the keyframes of the entry's position.
fn paint_motion_path(painter: &Painter, state: &EditorState, outline: &Outline) {
    let keyframes = get_keyframes(state.document.get_value(&outline.get_key_pointer("position")));
    let to_screen = |keyframe: &Json| {
        outline.transform.world_to_screen([0, 1].map(|axis| get_component(&keyframe[1], axis)).into())
    };
    let points: Vec<Pos2> = keyframes.iter().map(to_screen).collect();
    painter.line(points.clone(), Stroke::new(1.0, theme::ACCENT.gamma_multiply(0.35)));
    for point in points {
        Icon::KEYFRAME.paint_at(painter, point, 11.0, theme::ACCENT.gamma_multiply(0.8));
    }
}

/// A drag in progress. Each update is computed from the state at the press, so rounding errors do not accumulate.
pub struct HandleDrag {
    handle: Handle,
    /// False until the pointer passes the drag threshold, so that a click only selects.
    has_moved: bool,
    outline: Outline,
    press_position: Pos2,
    /// The JSON pointer of the edited key.
    pointer: String,
    /// The key's value in the document, including any keyframes.
    initial_definition: Json,
    /// The key's value at the playhead.
    initial_value: Json,
}

impl HandleDrag {
    pub fn new(state: &EditorState, outline: Outline, handle: Handle, press_position: Pos2) -> Self {
        let pointer = outline.get_key_pointer(match handle {
            Handle::Position => "position",
            Handle::Rotation => "rotation",
            Handle::Direction => "direction",
            Handle::Size(_) => get_size_key(state, &outline),
        });
        let mut initial_value = state.get_current_value(&pointer);
        if initial_value.is_null() {
            let scale = state.get_current_value(&outline.get_key_pointer("scale"));
            initial_value =
                json!([0, 1].map(|axis| f64::from(outline.pose.size[axis]) / get_component(&scale, axis).max(1e-3)));
        }
        let initial_definition = state.document.get_value(&pointer).clone();
        Self { handle, has_moved: false, outline, press_position, pointer, initial_definition, initial_value }
    }

    /// Moves the handle to the screen `point`. Shift locks a move to one axis, snaps angles to 15°, and unlocks the
    /// aspect ratio of a corner.
    pub fn move_to(&mut self, state: &mut EditorState, point: Pos2, is_shift_down: bool) {
        self.has_moved |= point.distance(self.press_position) > 3.0;
        if !self.has_moved {
            return;
        }
        let (start, end) = (self.outline.screen_to_local(self.press_position), self.outline.screen_to_local(point));
        let snap_angle = |degrees: f32| if is_shift_down { (degrees / 15.0).round() * 15.0 } else { degrees.round() };
        let value = match self.handle {
            Handle::Position => {
                let transform = self.outline.transform;
                let mut offset =
                    (transform.screen_to_world(point) - transform.screen_to_world(self.press_position)).round();
                if is_shift_down {
                    let minor_axis = offset.abs().min_position();
                    offset[minor_axis] = 0.0;
                }
                // During playback, all keyframes move together.
                if state.playback.is_playing {
                    return state.set_value(&*self.pointer, translate_position(&self.initial_definition, offset));
                }
                translate_position(&self.initial_value, offset)
            }
            Handle::Rotation => {
                snap_angle(get_component(&self.initial_value, 0) as f32 - start.angle_to(end).to_degrees()).into()
            }
            Handle::Direction => {
                snap_angle(-(end * self.outline.flip).to_angle().to_degrees()).rem_euclid(360.0).into()
            }
            Handle::Size(side) => self.compute_size(side, end - start, is_shift_down),
        };
        state.set_current_value(&self.pointer, value);
    }

    /// Returns the size key's value after the handle at `side` moves by `offset`. The centre stays fixed.
    fn compute_size(&self, side: Vec2, offset: Vec2, is_aspect_unlocked: bool) -> Json {
        let (half_size, growth) = ((self.outline.pose.size / 2.0).max(Vec2::splat(0.5)), offset * side);
        let is_uniform = side.element_product() != 0.0 && !(is_aspect_unlocked && self.pointer.ends_with("/size"));
        let factor = match is_uniform {
            true => Vec2::splat(1.0 + growth.dot(half_size) / half_size.length_squared()),
            false => 1.0 + growth / half_size,
        };
        let [width, height] = [0, 1]
            .map(|axis| (get_component(&self.initial_value, axis).max(1.0) * f64::from(factor[axis])).round().max(1.0));
        match self.outline.entry {
            Entry::Effect(_) => {
                let scale = get_component(&self.initial_value, 0).max(0.05) * f64::from(factor.x);
                round_to_thousandths((scale * 20.0).round().max(1.0) / 20.0).into()
            }
            _ if self.initial_value.is_number() && width == height => width.into(),
            _ => json!([width, height]),
        }
    }
}
