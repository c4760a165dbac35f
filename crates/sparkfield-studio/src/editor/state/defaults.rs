//! Initial values for keys that have no default in the schema, and for their first keyframes.

use serde_json::{Value as Json, json};

use super::EditorState;
use super::ramps::to_ramp_reference;
use crate::editor::schema::values::get_component;
use crate::editor::schema::{KeySchema, keyframes};

impl EditorState {
    /// Returns the value to write when the key at `pointer` is first set: where possible, its effective value.
    pub fn get_initial_value(&self, pointer: &str) -> Json {
        let (scene, schema) = (self.document.get_scene(), KeySchema::from_pointer(pointer));
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        match key {
            "position" => json!(scene.evaluate_camera(0.0).position.to_array()),
            "size" => {
                let entry = self.selection.as_entry().filter(|_| self.selection.to_pointer() == parent);
                let scale = self.get_current_value(&format!("{parent}/scale"));
                entry.and_then(|entry| scene.evaluate_pose(entry, self.playback.time)).map_or(json!(32), |pose| {
                    json!(
                        [0, 1].map(|axis| (f64::from(pose.size[axis]) / get_component(&scale, axis).max(1e-3)).round())
                    )
                })
            }
            "control_size" | "distortion_size" => json!(scene.view.size.to_array()),
            "red" => {
                let ramp = parent.rsplit('/').next().and_then(|index| self.get_local_ramp(index.parse().ok()?));
                json!(ramp.map_or(255, |ramp| ramp.red))
            }
            "end" => json!(self.document.get_value(&format!("{parent}/start")).as_f64().unwrap_or_default() + 1.0),
            "rate" | "burst" => json!(2000),
            "strength" => json!(if self.document.get_value(parent)["target"] == "glass" { 8 } else { 4 }),
            "depth" => json!(0),
            "fps" => json!(12),
            "neutral" => json!(128),
            "child" => json!({ "ramp": self.get_available_ramps().first().map(to_ramp_reference) }),
            _ if schema.is_table() => json!({}),
            _ if schema.get_fixed_length().is_some() => json!([1, 1]),
            _ => json!(1),
        }
    }

    /// Removes the keyframe at the playhead, or adds one with the current or initial value.
    pub fn toggle_keyframe(&mut self, pointer: &str) {
        self.playback.is_playing = false;
        let (old_value, time) = (self.document.get_value(pointer), self.get_entry_time(pointer));
        let new_value = match (keyframes::find_keyframe_index(old_value, time), self.get_current_value(pointer)) {
            (Some(index), _) => keyframes::remove_keyframe(old_value, index),
            (None, Json::Null) => keyframes::set_keyframe(old_value, time, self.get_initial_value(pointer)),
            (None, current_value) => keyframes::set_keyframe(old_value, time, current_value),
        };
        self.set_value(pointer, new_value);
    }
}
