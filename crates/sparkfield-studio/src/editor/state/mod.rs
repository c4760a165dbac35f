//! The state common to all panels, and the editing operations on it. Nothing here draws UI.

pub mod assets;
pub mod commands;
mod defaults;
pub mod file_request;
pub mod playback;
pub mod ramps;
pub mod selection;

use std::sync::Arc;
use std::time::Instant;

use serde_json::{Value as Json, json};
use sparkfield_scene::{Entry, Scene};

use crate::editor::document::Document;
use crate::editor::document::text_edit::Change;
use crate::editor::schema::keyframes;
use file_request::FileRequest;
use playback::{ClockRequest, Playback};
use selection::Selection;

/// The latest playhead time at which an edit resimulates a paused scene.
const MAX_RESIMULATION_SECONDS: f64 = 30.0;

/// A message that is displayed for a few seconds.
pub struct Notification {
    pub text: String,
    pub is_error: bool,
    pub created_at: Instant,
}

pub struct EditorState {
    pub document: Document,
    pub selection: Selection,
    /// If set, only this entry plays.
    pub solo_entry: Option<Entry>,
    /// True while the selection is dragged. Its emitters then spawn along the swept path instead of teleporting.
    pub is_dragging: bool,
    pub playback: Playback,
    pub notification: Option<Notification>,
    /// Set by a panel to open the file dialog.
    pub file_request: Option<FileRequest>,
}

impl EditorState {
    pub fn new(document: Document) -> Self {
        // The demo starts with an entry selected, so that handles and keyframes are discoverable.
        let first_entry = document.get_scene().iter_entries().next().filter(|_| !document.is_titled());
        Self {
            document,
            selection: first_entry.map_or(Selection::Scene, Selection::Entry),
            solo_entry: None,
            is_dragging: false,
            playback: Playback::default(),
            notification: None,
            file_request: None,
        }
    }

    pub fn get_scene(&self) -> Arc<Scene> {
        self.document.get_scene().clone()
    }

    pub fn post_notification(&mut self, text: impl Into<String>) {
        self.notification = Some(Notification { text: text.into(), is_error: false, created_at: Instant::now() });
    }

    /// Posts a notification if `result` is an error. Returns true if it is `Ok`.
    pub fn report_result(&mut self, result: anyhow::Result<()>) -> bool {
        let Err(error) = result else { return true };
        self.notification =
            Some(Notification { text: format!("{error:#}"), is_error: true, created_at: Instant::now() });
        false
    }

    /// Applies `changes` and reports any error. Returns true on success.
    pub fn apply_changes(&mut self, changes: Vec<Change>) -> bool {
        let result = self.document.apply_changes(changes);
        self.report_result(result)
    }

    pub fn set_value(&mut self, pointer: impl Into<String>, value: Json) {
        self.apply_changes(vec![Change::Set(pointer.into(), value)]);
    }

    /// Sets a constant, or the keyframe at the playhead. The latter pauses playback, or every frame would add one.
    pub fn set_current_value(&mut self, pointer: &str, mut value: Json) {
        let old_value = self.document.get_value(pointer);
        if !keyframes::get_keyframes(old_value).is_empty() {
            self.playback.is_playing = false;
            value = keyframes::set_keyframe(old_value, self.get_entry_time(pointer), value);
        }
        self.set_value(pointer, value);
    }

    /// Returns the value at `pointer`, evaluated at the playhead.
    pub fn get_current_value(&self, pointer: &str) -> Json {
        keyframes::evaluate_value(self.document.get_value(pointer), self.get_entry_time(pointer))
    }

    /// Returns the playhead time on the clock of the entry that contains `pointer`, which wraps at each `repeat`.
    pub fn get_entry_time(&self, pointer: &str) -> f64 {
        let entry_pointer = pointer.split('/').take(3).collect::<Vec<_>>().join("/");
        let (entry, time) = (self.document.get_value(&entry_pointer), self.playback.time);
        let start = entry["start"].as_f64().unwrap_or_default();
        entry["repeat"].as_f64().filter(|_| time > start).map_or(time, |repeat| start + (time - start) % repeat)
    }

    /// Requests that a paused scene be simulated again from the seed, so that the preview reflects an edit.
    pub fn request_resimulation(&mut self) {
        if !self.playback.is_playing && self.playback.time <= MAX_RESIMULATION_SECONDS {
            self.playback.request = Some(ClockRequest::Resimulate);
            self.playback.seek_to(self.playback.time);
        }
    }

    /// Clears the selection and the solo entry if their indices are out of range, as after an undo or a reload.
    pub fn clear_stale_selection(&mut self) {
        let is_valid = |selection: Selection| {
            selection
                .as_array_item()
                .is_none_or(|(array_pointer, index)| index < self.document.get_item_count(array_pointer))
        };
        self.solo_entry = self.solo_entry.filter(|&entry| is_valid(Selection::Entry(entry)));
        self.selection = if is_valid(self.selection) { self.selection } else { Selection::Scene };
    }

    pub fn get_display_name(&self, selection: Selection) -> String {
        let Some((array_pointer, index)) = selection.as_array_item() else { return format!("{selection:?}") };
        let table = self.document.get_value(&selection.to_pointer());
        let image =
            ["image", "mask", "flow"].iter().find_map(|key| table[key].as_str().or(table[key]["file"].as_str()));
        match table["name"].as_str().or(image).or(table["shape"].as_str()) {
            Some(name) => name.rsplit(['/', '\\']).next().unwrap_or(name).to_owned(),
            None => format!("{} {}", &array_pointer[1..], index + 1),
        }
    }

    /// Returns `requested_name`, with a numeric suffix if a table in the array at `array_pointer` has that name.
    fn find_unique_name(&self, array_pointer: &str, requested_name: &str) -> String {
        let tables = self.document.get_value(array_pointer).as_array().into_iter().flatten();
        let used_names: Vec<&str> = tables.filter_map(|table| table["name"].as_str()).collect();
        let stem = requested_name.trim_end_matches(|character: char| character.is_ascii_digit()).trim_end();
        let mut names = [requested_name.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
        names.find(|name| !used_names.contains(&name.as_str())).unwrap_or_default()
    }

    /// Appends `table` to the array at `array_pointer`, and selects it.
    pub fn append_table(&mut self, array_pointer: &str, mut table: Json) {
        if let Some(name) = table["name"].as_str().filter(|_| array_pointer != "/effect") {
            table["name"] = self.find_unique_name(array_pointer, name).into();
        }
        let index = self.document.get_item_count(array_pointer);
        if self.apply_changes(vec![Change::Append(array_pointer.into(), table)]) {
            self.selection = Selection::from_array_item(array_pointer, index);
            self.solo_entry = self.solo_entry.filter(|_| array_pointer == "/ramp");
        }
    }

    pub fn is_hidden(&self, entry: Entry) -> bool {
        self.document.get_value(&Selection::Entry(entry).to_pointer())["hidden"] == true
    }

    /// Returns true if `entry` is neither hidden nor muted by another entry's solo.
    pub fn is_active(&self, entry: Entry) -> bool {
        !self.is_hidden(entry) && self.solo_entry.is_none_or(|solo_entry| solo_entry == entry)
    }

    pub fn toggle_hidden(&mut self, entry: Entry) {
        let pointer = format!("{}/hidden", Selection::Entry(entry).to_pointer());
        let change = if self.is_hidden(entry) { Change::Remove(pointer) } else { Change::Set(pointer, json!(true)) };
        self.apply_changes(vec![change]);
    }

    pub fn toggle_solo(&mut self, entry: Entry) {
        self.solo_entry = Some(entry).filter(|&entry| self.solo_entry != Some(entry));
        self.request_resimulation();
    }
}
