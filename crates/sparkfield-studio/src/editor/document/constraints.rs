//! Constraints between keys: the dependent changes that keep a file valid after an edit.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::text_edit::Change;
use crate::editor::schema::values::visit_strings;
use crate::editor::schema::{KeySchema, get_inapplicable_keys};

/// Returns `changes`, followed by the changes that they require in `values`.
pub fn add_dependent_changes(values: &Json, mut changes: Vec<Change>) -> Vec<Change> {
    let mut tables: BTreeMap<String, PendingTable> = BTreeMap::new();
    let mut renames = Vec::new();
    for change in &changes {
        let (pointer, new_value) = match change {
            Change::Set(pointer, value) => (pointer, Some(value)),
            Change::Remove(pointer) => (pointer, None),
            _ => continue,
        };
        let Some((parent, key)) = pointer.rsplit_once('/') else { continue };
        let Some(Json::Object(table)) = values.pointer(parent) else { continue };
        let create_table = || PendingTable { pointer: parent.into(), table: table.clone(), changes: Vec::new() };
        tables.entry(parent.into()).or_insert_with(create_table).apply_change(key, new_value);
        if let (true, "name", Some(old_name), Some(new_name)) =
            (parent.starts_with("/ramp/"), key, table.get(key), new_value)
        {
            let references = find_ramp_references(values, old_name);
            renames.extend(references.into_iter().map(|reference| Change::Set(reference, new_name.clone())));
        }
    }
    changes.extend(tables.into_values().flat_map(PendingTable::into_changes).chain(renames));
    changes
}

/// Returns the pointers of the keys that refer to the ramp `ramp_name`.
pub fn find_ramp_references(values: &Json, ramp_name: &Json) -> Vec<String> {
    let mut pointers = Vec::new();
    visit_strings("", values, &mut |pointer, text| {
        if ramp_name == text && KeySchema::from_pointer(pointer).has_format("ramp") {
            pointers.push(pointer.to_owned());
        }
    });
    pointers
}

/// A table with the requested changes applied, and the dependent changes found so far.
struct PendingTable {
    pointer: String,
    table: serde_json::Map<String, Json>,
    changes: Vec<Change>,
}

impl PendingTable {
    fn is_sprite(&self) -> bool {
        self.pointer.rsplit('/').nth(1) == Some("sprite")
    }

    fn get_string(&self, key: &str) -> &str {
        self.table.get(key).and_then(Json::as_str).unwrap_or_default()
    }

    fn set_string(&mut self, key: &str, value: &str) {
        self.table.insert(key.into(), json!(value));
        self.changes.push(Change::Set(format!("{}/{key}", self.pointer), json!(value)));
    }

    fn remove_key(&mut self, key: &str) {
        self.table.remove(key);
        self.changes.push(Change::Remove(format!("{}/{key}", self.pointer)));
    }

    /// Sets `key`, or removes it if `new_value` is `None`, and removes the keys that conflict with it.
    fn apply_change(&mut self, key: &str, new_value: Option<&Json>) {
        let Some(new_value) = new_value else {
            self.table.remove(key);
            return self.resolve_target_conflict(key);
        };
        self.table.insert(key.into(), new_value.clone());
        let (is_glass, is_haze) = (self.get_string("target") == "glass", self.get_string("shape") == "haze");
        let has_other_source = self.table.contains_key("image") || !is_haze && self.table.contains_key("shape");
        let conflicting_keys: &[&str] = match key {
            "scheme" => &["lut"],
            "lut" => &["scheme"],
            _ if !self.is_sprite() => &[],
            "rate" => &["burst"],
            "burst" => &["rate"],
            "shape" if is_glass || is_haze => &["image", "flow"],
            "shape" => &["image", "mask", "flow"],
            "image" if is_glass => &["shape"],
            "image" => &["shape", "mask", "flow"],
            "mask" if is_glass || is_haze => &[],
            "mask" => &["shape", "image", "flow"],
            "flow" => &["shape", "image", "mask"],
            "target" if !is_glass && has_other_source => &["mask"],
            _ => &[],
        };
        conflicting_keys.iter().for_each(|key| self.remove_key(key));
        self.resolve_target_conflict(key);
    }

    /// The `wave` and `haze` shapes require the distortion target. `changed_key` takes precedence.
    fn resolve_target_conflict(&mut self, changed_key: &str) {
        if matches!(self.get_string("shape"), "wave" | "haze") && self.get_string("target") != "distortion" {
            match changed_key {
                "shape" => self.set_string("target", "distortion"),
                _ if self.table.contains_key("mask") => self.remove_key("shape"),
                _ => self.set_string("shape", "disc"),
            }
        }
    }

    fn into_changes(mut self) -> Vec<Change> {
        // Two passes, because removing one key (`collision`) can make another (`bounce`) inapplicable.
        for _ in 0..2 {
            let keys = get_inapplicable_keys(&self.pointer, &self.table.clone().into());
            keys.into_iter().for_each(|key| self.remove_key(key));
        }
        if self.is_sprite() && !["shape", "image", "mask", "flow"].iter().any(|key| self.table.contains_key(*key)) {
            self.set_string("shape", "disc");
        }
        self.changes
    }
}
