//! The panel that shows every key of the selection.

mod field;
mod table;

use egui::{RichText, ScrollArea, Ui};
use serde_json::Value as Json;
use sparkfield_scene::Entry;

use crate::editor::document::text_edit::Change;
use crate::editor::schema::KeySchema;
use crate::editor::state::EditorState;
use crate::editor::state::ramps::{format_ramp_label, to_ramp_reference};
use crate::editor::state::selection::Selection;
use crate::editor::widgets::fields::show_label;
use crate::editor::widgets::lists::show_gradient_row;
use crate::editor::widgets::theme;
use table::{show_key, show_section, show_table};

/// The uses of a sprite's image, as `(label, key, target, tooltip)`.
const IMAGE_USAGES: [(&str, &str, &str, &str); 6] = [
    ("Mask", "mask", "control", "Spawns or steers particles wherever the image is opaque"),
    ("Control", "image", "control", "Its channels are painted: R ramp, G speed, B direction, A lifetime"),
    ("Flow", "flow", "control", "Its R and G are a flow map"),
    ("Scene", "image", "scene", "It is drawn in the scene"),
    ("Distortion", "image", "distortion", "It distorts the image behind it"),
    ("Glass", "image", "glass", "It refracts what is behind it"),
];

const VIEWPORT_HELP: [(&str, &str); 7] = [
    ("Add", "Drag in a shape, or drop an image"),
    ("Move", "Drag a sprite, or press the arrow keys"),
    ("Snap", "Hold Shift as you move or rotate"),
    ("Paint", "B emits, P pushes, D damps, E erases"),
    ("Zoom, pan", "Scroll, or drag empty space; F fits"),
    ("See the field", "Press O, or hover over it"),
    ("Play", "Space; comma and full stop step"),
];

pub fn show_inspector(ui: &mut Ui, state: &mut EditorState) {
    let (selection, pointer) = (state.selection, state.selection.to_pointer());
    let description = match selection {
        Selection::Scene => "The file's description and view.".to_owned(),
        Selection::Stages => "Post-processing, applied after the particles are drawn.".to_owned(),
        Selection::Entry(Entry::Sprite(_)) => {
            let target = state.document.get_value(&format!("{pointer}/target"));
            let targets = KeySchema::from_pointer("/sprite/0/target").get_enum_values();
            targets.iter().find(|(name, _)| target == name).map_or("", |(_, description)| description).to_owned()
        }
        _ => KeySchema::from_pointer(selection.as_array_item().map_or(&pointer, |(array, _)| array)).get_description(),
    };
    ui.add(egui::Label::new(RichText::new(state.get_display_name(selection)).heading()).truncate());
    ui.label(RichText::new(description).small().weak());
    ui.add_space(4.0);

    ScrollArea::vertical().id_salt(selection).auto_shrink(false).show(ui, |ui| {
        // The scroll bar overlaps the right edge, where it would intercept drags on a curve's last point.
        ui.set_max_width(ui.available_width() - ui.spacing().scroll.bar_width);
        show_selection_keys(ui, state, selection);
    });
}

fn show_selection_keys(ui: &mut Ui, state: &mut EditorState, selection: Selection) {
    let pointer = selection.to_pointer();
    match selection {
        Selection::Scene => {
            show_key(ui, state, "/description");
            // The statistics panel edits `off`.
            show_table(ui, state, "/view", &["off"]);
            show_section(ui, "In the viewport", show_viewport_help);
        }
        Selection::Stages => {
            let root = KeySchema::from_pointer("");
            let is_stage =
                |key: &&str| root.get_property(key).is_table() && !["view", "camera", "particles"].contains(key);
            for key in root.get_property_names().filter(is_stage) {
                show_key(ui, state, &format!("/{key}"));
                ui.separator();
            }
        }
        Selection::Ramp(_) => {
            show_key(ui, state, &format!("{pointer}/name"));
            show_table(ui, state, &pointer, &["name"]);
        }
        _ => {
            if let Selection::Entry(Entry::Sprite(_)) = selection {
                show_image_usages(ui, state, &pointer);
                show_ramp_link(ui, state);
            }
            show_table(ui, state, &pointer, &["hidden"]);
        }
    }
}

fn show_viewport_help(ui: &mut Ui) {
    for (action, input) in VIEWPORT_HELP {
        ui.horizontal(|ui| {
            show_label(ui, action, 84.0, true);
            ui.add(egui::Label::new(RichText::new(input).size(12.0).weak()).truncate());
        });
    }
}

/// Shows a button for each of [`IMAGE_USAGES`], if the sprite at `pointer` has an image.
fn show_image_usages(ui: &mut Ui, state: &mut EditorState, pointer: &str) {
    let sprite = state.document.get_value(pointer).clone();
    let is_source = |key: &&str| !sprite[key].is_null() && sprite["shape"].is_null();
    let Some(source_key) = ["image", "flow", "mask"].into_iter().find(is_source) else { return };
    let current_usage = (source_key, sprite["target"].as_str().unwrap_or("control"));
    theme::show_caption(ui, "Use the image as");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        for (label, key, target, tooltip) in IMAGE_USAGES {
            let is_current = current_usage == (key, target);
            if ui.selectable_label(is_current, label).on_hover_text(tooltip).clicked() && !is_current {
                let set_key = |key: &str, value: Json| Change::Set(format!("{pointer}/{key}"), value);
                let mut changes = vec![
                    Change::Remove(format!("{pointer}/{source_key}")),
                    set_key("target", target.into()),
                    set_key(key, sprite[source_key].clone()),
                ];
                if key == "mask" {
                    changes.extend(
                        state.get_available_ramps().first().map(|ramp| set_key("ramp", to_ramp_reference(ramp))),
                    );
                }
                state.apply_changes(changes);
            }
        }
    });
    ui.add_space(4.0);
}

/// Shows a row that selects the ramp of the selected sprite.
fn show_ramp_link(ui: &mut Ui, state: &mut EditorState) {
    let reference = &state.document.get_value(&state.selection.to_pointer())["ramp"];
    let mut ramps = state.get_available_ramps().into_iter();
    let Some(ramp) = ramps.find(|ramp| *reference == ramp.name.as_str() || *reference == ramp.red) else { return };
    let row = show_gradient_row(ui, false, &format!("Edit the {} ramp", format_ramp_label(&ramp)), &ramp.colors);
    if row.on_hover_text("The colours, lifetime, gravity and look of its particles").clicked() {
        state.select_ramp(&ramp);
    }
}
