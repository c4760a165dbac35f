//! An entry's oriented bounding box, for drawing and picking.

use egui::{Color32, Painter, Pos2, Stroke};
use sparkfield::glam::{DVec2, Vec2};
use sparkfield::{Pose, Shape, SpriteSource, Target, Warp, heading};
use sparkfield_scene::Entry;

use super::transform::ViewTransform;
use crate::editor::state::EditorState;
use crate::editor::state::selection::Selection;

/// The minimum half-extent of an entry for picking, in points.
const MIN_PICK_RADIUS: f32 = 9.0;

pub struct Outline {
    pub entry: Entry,
    pub pose: Pose,
    pub transform: ViewTransform,
    /// -1 on each mirrored axis, otherwise 1.
    pub flip: Vec2,
    shape: Shape,
}

impl Outline {
    pub fn from_entry(state: &EditorState, transform: ViewTransform, entry: Entry) -> Option<Self> {
        let (scene, time) = (state.document.get_scene(), state.playback.time);
        let mut outline =
            Self { entry, pose: scene.evaluate_pose(entry, time)?, transform, flip: Vec2::ONE, shape: Shape::Rect };
        match entry {
            Entry::Sprite(index) => {
                let sprite = scene.evaluate_sprite(index, time)?;
                let parallax = if let Target::Scene(target) = sprite.target { target.parallax } else { Vec2::ONE };
                outline.transform = transform.with_parallax(sprite.fixed_to_view, parallax);
                outline.flip =
                    Vec2::from([sprite.flip_x, sprite.flip_y].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }));
                match (&sprite.target, sprite.source) {
                    // A wave's outline uses its initial radius, so that the handles do not expand with it.
                    (Target::Distortion(target), _) if matches!(target.warp, Warp::Wave { .. }) => {
                        let radius =
                            state.get_current_value(&format!("/sprite/{index}/radius")).as_f64().unwrap_or_default();
                        (outline.shape, outline.pose.size) = (Shape::Disc, Vec2::splat(2.0 * radius as f32));
                    }
                    (_, SpriteSource::Shape(shape)) => outline.shape = shape,
                    _ => {}
                }
            }
            Entry::Effect(index) => {
                outline.transform = transform.with_parallax(scene.file.effect[index].fixed_to_view, Vec2::ONE)
            }
            Entry::Emitter(_) => {}
        }
        Some(outline)
    }

    pub fn from_selection(state: &EditorState, transform: ViewTransform) -> Option<Self> {
        Self::from_entry(state, transform, state.selection.as_entry()?)
    }

    /// Returns the JSON pointer of the entry's `key`.
    pub fn get_key_pointer(&self, key: &str) -> String {
        format!("{}/{key}", Selection::Entry(self.entry).to_pointer())
    }

    /// Returns half the size in world pixels, enlarged to [`MIN_PICK_RADIUS`].
    pub fn get_half_extent(&self) -> Vec2 {
        (self.pose.size / 2.0).max(Vec2::splat(MIN_PICK_RADIUS / self.transform.get_scale()))
    }

    pub fn local_to_screen(&self, point: Vec2) -> Pos2 {
        self.transform.world_to_screen(self.pose.position + heading(self.pose.rotation).rotate(point).as_dvec2())
    }

    pub fn screen_to_local(&self, point: Pos2) -> Vec2 {
        let offset: DVec2 = self.transform.screen_to_world(point) - self.pose.position;
        heading(-self.pose.rotation).rotate(offset.as_vec2())
    }

    pub fn contains_point(&self, point: Pos2) -> bool {
        self.screen_to_local(point).abs().cmple(self.get_half_extent()).all()
    }

    pub fn paint_shape(&self, painter: &Painter, color: Color32) {
        let half_size = self.pose.size / 2.0 * self.flip;
        let paint_polygon = |points: &[Vec2]| {
            let points = points.iter().map(|&point| self.local_to_screen(point * half_size)).collect();
            painter.add(egui::Shape::closed_line(points, Stroke::new(1.0, color)));
        };
        let paint_circle = |radius: f32| {
            paint_polygon(&std::array::from_fn::<_, 48, _>(|index| heading(index as f32 * 7.5) * radius));
        };
        match self.shape {
            Shape::Disc => paint_circle(1.0),
            Shape::Ring { hole } => [1.0, hole].into_iter().for_each(paint_circle),
            Shape::Cone => paint_polygon(&[Vec2::NEG_X, Vec2::new(1.0, -1.0), Vec2::ONE]),
            Shape::Rect | Shape::Line => {
                paint_polygon(&[Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::ONE, Vec2::new(-1.0, 1.0)])
            }
        }
        painter.circle_filled(self.local_to_screen(Vec2::ZERO), 1.5, color);
    }
}

/// Returns the outlines of the active entries.
pub fn get_active_outlines(state: &EditorState, transform: ViewTransform) -> Vec<Outline> {
    let entries = state.document.get_scene().iter_entries().filter(|&entry| state.is_active(entry));
    entries.filter_map(|entry| Outline::from_entry(state, transform, entry)).collect()
}

/// Returns the smallest active entry at the screen `point`. An entry that fills the view is picked only at its
/// centre, or it would prevent panning.
pub fn pick_outline(state: &EditorState, transform: ViewTransform, point: Pos2) -> Option<Outline> {
    let is_hit = |outline: &Outline| {
        let view_size = outline.transform.view_size.as_vec2() / outline.transform.camera.zoom;
        if outline.pose.size.cmpge(view_size * 0.9).all() {
            outline.local_to_screen(Vec2::ZERO).distance(point) <= MIN_PICK_RADIUS
        } else {
            outline.contains_point(point)
        }
    };
    let get_area = |outline: &Outline| outline.get_half_extent().element_product();
    get_active_outlines(state, transform)
        .into_iter()
        .rev()
        .filter(is_hit)
        .min_by(|a, b| get_area(a).total_cmp(&get_area(b)))
}
