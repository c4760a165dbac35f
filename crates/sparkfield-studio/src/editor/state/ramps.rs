//! Adding and removing ramps while preserving the ramp ids that sprites and painted images use.
//!
//! A local ramp is defined in the document. An inherited ramp comes from its scheme.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};
use sparkfield::{Gradient, Ramp, Scheme};
use sparkfield_scene::builtin;
use sparkfield_scene::import::{Palette, decode_palette};

use super::EditorState;
use super::selection::Selection;
use crate::editor::document::constraints::find_ramp_references;
use crate::editor::document::parse_values;
use crate::editor::document::text_edit::Change;
use crate::editor::schema::values::{format_color, serialize_gradient};

/// A copied or imported gradient with more stops is resampled to this count.
const MAX_STOP_COUNT: usize = 16;

impl EditorState {
    /// Returns the ramps that the document's sprites can refer to: inherited ramps first, then local ones.
    pub fn get_available_ramps(&self) -> Vec<Ramp> {
        let scene = self.document.get_scene();
        let is_local = |ramp: &Ramp| scene.file.ramp.iter().any(|local| local.private && local.name == ramp.name);
        let mut ramps: Vec<Ramp> = Vec::new();
        for ramp in &scene.scheme.ramps {
            if !ramp.private || is_local(ramp) && ramps.iter().all(|previous| previous.name != ramp.name) {
                ramps.push(ramp.clone());
            }
        }
        ramps
    }

    /// Returns the loaded form of the document's `[[ramp]]` table at `index`.
    pub fn get_local_ramp(&self, index: usize) -> Option<Ramp> {
        let mut ramps = self.get_available_ramps().into_iter();
        ramps.nth_back(self.document.get_scene().file.ramp.len().checked_sub(index + 1)?)
    }

    /// Adds the table `ramp` with a unique name and ramp id, and selects it.
    pub fn add_ramp(&mut self, mut ramp: Json) {
        let (scene, ramps) = (self.get_scene(), self.get_available_ramps());
        // A file's first ramp replaces the default ramp, which existing sprites may use, so that is copied first.
        if scene.file.ramp.is_empty() && scene.file.particles.scheme.is_none() && scene.file.particles.lut.is_none() {
            self.append_table("/ramp", to_minimal_table(&Scheme::default().ramps[0]));
        }
        let stem = ramp["name"].as_str().unwrap_or("ramp");
        let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
        let name = names.find(|name| ramps.iter().all(|ramp| ramp.name != *name));
        // The id farthest from all others best tolerates inexact R values in painted images.
        let get_distance = |ramp_id: &u8| ramps.iter().map(|ramp| ramp.red.abs_diff(*ramp_id)).min();
        (ramp["name"], ramp["red"]) = (json!(name), json!((32..=255).max_by_key(get_distance)));
        self.append_table("/ramp", ramp);
    }

    /// Copies an inherited ramp into the document, where it overrides the original and is editable.
    fn override_ramp(&mut self, ramp: &Ramp) {
        let particles = self.document.get_value("/particles");
        let scheme_name = particles["scheme"].as_str().unwrap_or_default();
        let text = match builtin::list_schemes().find(|scheme| scheme.name.eq_ignore_ascii_case(scheme_name)) {
            Some(scheme) => scheme.text.to_owned(),
            None => std::fs::read_to_string(self.document.resolve_reference(scheme_name)).unwrap_or_default(),
        };
        let scheme = parse_values(scheme_name, &text);
        let original =
            scheme["ramp"].as_array().into_iter().flatten().find(|table| table["name"] == ramp.name.as_str());
        let mut table = original.unwrap_or(&particles["physics"]).clone();
        for (key, value) in to_minimal_table(ramp).as_object().into_iter().flatten() {
            if table[key].is_null() {
                table[key] = value.clone();
            }
        }
        self.append_table("/ramp", table);
    }

    /// Returns the changes that must precede the removal of local ramp `index`: they remove the references to it, and
    /// make the ids of later ramps explicit.
    pub(super) fn get_ramp_removal_changes(&self, index: usize) -> Vec<Change> {
        let document = &self.document;
        let references =
            find_ramp_references(document.get_values(), &document.get_value(&format!("/ramp/{index}"))["name"]);
        let remove_reference = |pointer: String| match pointer.strip_suffix("/child/ramp") {
            Some(parent) => vec![Change::Remove(format!("{parent}/child"))],
            None => ["ramp", "rate", "burst"]
                .map(|key| Change::Remove(format!("{}{key}", pointer.trim_end_matches("ramp"))))
                .into(),
        };
        let pin_id =
            |index: usize| Some(Change::Set(format!("/ramp/{index}/red"), self.get_local_ramp(index)?.red.into()));
        let has_scheme = document.get_value("/particles/scheme").is_string();
        let dangling = references.into_iter().filter(|_| !has_scheme || !self.is_override(index));
        dangling
            .flat_map(remove_reference)
            .chain((index + 1..document.get_item_count("/ramp")).filter_map(pin_id))
            .collect()
    }

    /// Returns true if the scheme has a ramp with the same name as local ramp `index`.
    fn is_override(&self, index: usize) -> bool {
        let text = format!("particles.scheme = {}", self.document.get_value("/particles/scheme"));
        let base = sparkfield_scene::Loader::default().load_text(self.document.get_path(), &text);
        let name = &self.document.get_value(&format!("/ramp/{index}"))["name"];
        base.is_ok_and(|base| base.scheme.ramps.iter().any(|ramp| *name == ramp.name.as_str()))
    }

    /// Imports a palette or gradient file into the `colors` at `pointer`, or into a new ramp if that is `None`.
    pub fn import_palette(&mut self, file: &Path, pointer: Option<String>) -> Result<()> {
        let read_palette =
            || -> Result<Palette> { Ok(decode_palette(&file.to_string_lossy(), &self.document.read_file(file)?)?) };
        let colors = match read_palette().with_context(|| format!("cannot import {}", file.display()))? {
            Palette::Colors(colors) => colors.into_iter().take(4096).map(format_color).collect(),
            Palette::Gradient(gradient) => downsample_gradient(&gradient),
        };
        match pointer {
            Some(pointer) => self.set_value(pointer, colors),
            None => {
                let name = file.file_stem().unwrap_or_default().to_string_lossy();
                self.add_ramp(json!({ "name": name, "colors": colors }));
            }
        }
        Ok(())
    }

    /// Selects `ramp` for editing. An inherited ramp is first copied into the document.
    pub fn select_ramp(&mut self, ramp: &Ramp) {
        let has_same_id = |index: &usize| self.get_local_ramp(*index).is_some_and(|local| local.red == ramp.red);
        match (0..self.document.get_item_count("/ramp")).find(has_same_id) {
            Some(index) => self.selection = Selection::Ramp(index),
            None => self.override_ramp(ramp),
        }
    }
}

/// Returns the value of a sprite's `ramp` key that refers to `ramp`: its name, or its id if it has no name.
pub fn to_ramp_reference(ramp: &Ramp) -> Json {
    if ramp.name.is_empty() { ramp.red.into() } else { ramp.name.as_str().into() }
}

pub fn format_ramp_label(ramp: &Ramp) -> String {
    if ramp.name.is_empty() { format!("R {}", ramp.red) } else { ramp.name.clone() }
}

fn to_minimal_table(ramp: &Ramp) -> Json {
    json!({ "name": ramp.name, "red": ramp.red, "colors": downsample_gradient(&ramp.colors) })
}

/// Returns `gradient` as a ramp's `colors`, with at most [`MAX_STOP_COUNT`] stops.
fn downsample_gradient(gradient: &Gradient) -> Json {
    if gradient.stops.len() <= MAX_STOP_COUNT {
        return serialize_gradient(gradient);
    }
    (0..MAX_STOP_COUNT)
        .map(|index| format_color(gradient.sample_color(index as f32 / (MAX_STOP_COUNT - 1) as f32)))
        .collect()
}
