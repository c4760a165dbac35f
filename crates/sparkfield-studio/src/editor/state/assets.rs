//! Assets that can be added to a document: shapes, built-in effects, ramp presets and image files.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use serde_json::{Value as Json, json};
use sparkfield::glam::DVec2;
use sparkfield::{Gradient, Picture};
use sparkfield_scene::{Loader, Scene, builtin};

use super::EditorState;
use super::playback::compute_total_duration;
use super::ramps::to_ramp_reference;
use super::selection::Selection;
use crate::editor::document::parse_values;
use crate::editor::schema::values::to_json;

/// A template for an entry. It is also the drag-and-drop payload from the asset browser to the viewport.
#[derive(Clone)]
pub struct Asset {
    /// The array that `table` is appended to.
    pub array_pointer: &'static str,
    pub table: Json,
    pub description: String,
    /// `None` if the asset plays indefinitely.
    duration_seconds: Option<f64>,
}

impl Asset {
    pub fn get_name(&self) -> &str {
        self.table["name"].as_str().unwrap_or_default()
    }
}

pub static SHAPES: LazyLock<Vec<Asset>> = LazyLock::new(|| {
    let file = parse_values("assets.toml", include_str!("assets.toml"));
    let create_asset = |array_pointer: &'static str, table: &Json| {
        let duration_seconds = (!table["burst"].is_null() || !table["fade"].is_null()).then_some(2.0);
        Asset {
            array_pointer,
            table: table.clone(),
            description: get_shape_description(table).into(),
            duration_seconds,
        }
    };
    let get_assets = |array_pointer| {
        let tables = file.pointer(array_pointer).and_then(Json::as_array).into_iter().flatten();
        tables.map(move |table| create_asset(array_pointer, table))
    };
    get_assets("/sprite").chain(get_assets("/emitter")).collect()
});

pub static EFFECTS: LazyLock<Vec<Asset>> = LazyLock::new(|| {
    let create_asset = |scene: Scene, name: &str| Asset {
        array_pointer: "/effect",
        table: json!({ "name": name }),
        duration_seconds: compute_total_duration(&scene),
        description: scene.file.description,
    };
    builtin::list_effects()
        .filter_map(|effect| Some(create_asset(Loader::default().load_effect(effect.name).ok()?, effect.name)))
        .collect()
});

/// The name, gradient and table of each ramp in the built-in schemes.
pub static RAMP_PRESETS: LazyLock<Vec<(String, Gradient, Json)>> = LazyLock::new(|| {
    let mut presets = Vec::new();
    for scheme in builtin::list_schemes() {
        let Ok(scene) = Loader::default().load_text("scheme.toml", scheme.text) else { continue };
        let ramps = scene.file.ramp.iter().zip(&scene.scheme.ramps);
        for (definition, ramp) in ramps.filter(|(definition, _)| definition.child.is_none()) {
            let (name, mut table) = (format!("{} {}", scheme.name, ramp.name), to_json(definition));
            table["name"] = name.as_str().into();
            presets.push((name, ramp.colors.clone(), table));
        }
    }
    presets
});

fn get_shape_description(table: &Json) -> &'static str {
    match table["name"].as_str().unwrap_or_default() {
        "fountain" => "Spawns a steady stream of particles",
        "burst" => "Spawns thousands of particles at once",
        "ring" => "Spawns particles on a circle",
        "cone" => "Spawns particles in a fan",
        "line" => "Spawns particles along a line, like rain",
        "wind" => "Pushes particles in one direction",
        "vortex" => "Pushes particles around its centre",
        "sink" => "Pulls particles toward its centre",
        "repel" => "Pushes particles away from its centre",
        "brake" => "Damps the particles that pass through it",
        "wall" => "Particles bounce off it",
        "drain" => "Kills the particles that enter it",
        "wave" => "A shockwave that distorts the image",
        "haze" => "Distorts the image like hot air",
        "lens" => "Glass that refracts what is behind it",
        "block" => "A visible, coloured rectangle",
        _ => "Spawns fragments that leave trails",
    }
}

impl EditorState {
    /// Adds `asset` at the world `position`. A one-shot asset rewinds playback, so that it is visible.
    pub fn add_asset(&mut self, asset: &Asset, position: DVec2) {
        let mut table = asset.table.clone();
        table["position"] = json!(position.round().to_array());
        for pointer in ["/ramp", "/sprite/0/ramp"] {
            if let Some(ramp) = table.pointer_mut(pointer) {
                *ramp = self.get_default_ramp_reference();
            }
        }
        // In a scene that never ends, a one-shot asset would be easy to miss.
        if let Some(duration_seconds) = asset.duration_seconds.filter(|_| self.get_scene().get_duration().is_none()) {
            table["repeat"] = duration_seconds.ceil().max(2.0).into();
        }
        self.append_table(asset.array_pointer, table);
        if asset.duration_seconds.is_some() && self.playback.is_playing {
            self.playback.seek_to(0.0);
        }
    }

    /// Returns the ramp for a new emitter: the selected ramp, or the document's last.
    fn get_default_ramp_reference(&self) -> Json {
        let last_index = self.document.get_item_count("/ramp").saturating_sub(1);
        let index = if let Selection::Ramp(index) = self.selection { index } else { last_index };
        let ramp = self.get_local_ramp(index).or_else(|| self.get_available_ramps().into_iter().next());
        ramp.map_or(json!(255), |ramp| to_ramp_reference(&ramp))
    }

    /// Adds `file` as a sprite at the world `position`: a control image if it is one, otherwise an emitter's mask.
    pub fn add_image_sprite(&mut self, file: &Path, position: DVec2) -> Result<()> {
        let reference = self.document.format_reference(file);
        let probe_text = format!("[[sprite]]\ntarget = 'scene'\nimage = {}", toml_edit::Value::from(&reference));
        let probe_scene = Loader::default()
            .load_text(self.document.get_path(), &probe_text)
            .map_err(|error| anyhow!("{}", error.problems[0].message))?;
        let Some(sparkfield::SpriteSource::Image(image)) =
            probe_scene.evaluate_sprite(0, 0.0).map(|sprite| sprite.source)
        else {
            return Ok(());
        };
        let stem = file.file_stem().with_context(|| format!("{} has no file name", file.display()))?.to_string_lossy();
        let mut sprite = if self.is_control_image(&image) {
            json!({ "image": reference })
        } else {
            let ramp = self.get_default_ramp_reference();
            json!({ "mask": reference, "ramp": ramp, "speed": 0.15, "direction": 90, "force": 0, "rate": 12_000 })
        };
        (sprite["name"], sprite["position"]) = (stem.into(), json!(position.round().to_array()));
        let (size, view_size) = (image.size().as_dvec2(), self.get_scene().view.size.as_dvec2());
        if size.cmpgt(view_size).any() {
            sprite["size"] = json!((size * (view_size * 0.8 / size).min_element()).ceil().to_array());
        }
        self.append_table("/sprite", sprite);
        Ok(())
    }

    /// Returns true if `image` is not greyscale and each of its R values is the id of an available ramp.
    fn is_control_image(&self, image: &Picture) -> bool {
        let is_grayscale = image.iter_texels().all(|[r, g, b, a]| a == 0 || r == g && g == b);
        let ramps = self.get_available_ramps();
        !is_grayscale && image.get_ramp_ids().iter().all(|&ramp_id| ramps.iter().any(|ramp| ramp.red == ramp_id))
    }
}
