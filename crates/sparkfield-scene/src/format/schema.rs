//! The format's JSON Schema, and its compact form for text editors.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::file::SceneFile;

/// Subschemas with fewer bytes than this are always inlined, because a reference would save little.
const MIN_DEFINITION_BYTES: usize = 150;

/// Returns the JSON Schema of the format, with no `$ref`s.
///
/// In addition to `description`, `default`, `minimum` and `maximum`, a key may have `x-unit`; `x-only`, which describes
/// what it applies to ([`Table::get_unmet_condition`](super::Table::get_unmet_condition) evaluates the condition); and `x-animated` if it accepts
/// keyframes, in which case its last `anyOf` variant is the keyframed one. A table's `x-order` lists its keys in
/// display order. A string may have the `format` `color`, `file` or `ramp`.
pub fn get_schema() -> &'static Value {
    static SCHEMA: LazyLock<Value> = LazyLock::new(|| {
        let settings = schemars::generate::SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
        settings.into_generator().into_root_schema_for::<SceneFile>().to_value()
    });
    &SCHEMA
}

/// Returns the [`get_schema`] as JSON text, with repeated subschemas moved to `definitions`.
pub fn generate_schema_text() -> String {
    let mut schema = get_schema().clone();
    let mut use_counts = HashMap::new();
    count_uses(&mut schema, &mut use_counts);
    let (mut names, mut definitions) = (HashMap::new(), Map::new());
    extract_definitions(&mut schema, &use_counts, &mut names, &mut definitions);
    schema["definitions"] = definitions.into();
    format!("{schema:#}\n")
}

/// Returns the direct subschemas of `schema`.
fn iter_subschemas(schema: &mut Value) -> impl Iterator<Item = &mut Value> {
    schema.as_object_mut().into_iter().flatten().flat_map(|(key, value)| match (key.as_str(), value) {
        ("properties", Value::Object(keys)) => keys.values_mut().collect(),
        ("anyOf" | "items", Value::Array(variants)) => variants.iter_mut().collect(),
        ("items", item) => vec![item],
        _ => Vec::new(),
    })
}

fn count_uses(schema: &mut Value, use_counts: &mut HashMap<String, usize>) {
    for subschema in iter_subschemas(schema) {
        if *use_counts.entry(subschema.to_string()).and_modify(|count| *count += 1).or_insert(1) == 1 {
            count_uses(subschema, use_counts);
        }
    }
}

fn extract_definitions(
    schema: &mut Value,
    use_counts: &HashMap<String, usize>,
    names: &mut HashMap<String, String>,
    definitions: &mut Map<String, Value>,
) {
    for subschema in iter_subschemas(schema) {
        let text = subschema.to_string();
        extract_definitions(subschema, use_counts, names, definitions);
        if text.len() >= MIN_DEFINITION_BYTES && use_counts[&text] > 1 {
            let name = names.entry(text).or_insert_with(|| format!("part{:02}", definitions.len()));
            let reference = json!({ "$ref": format!("#/definitions/{name}") });
            definitions.insert(name.clone(), std::mem::replace(subschema, reference));
        }
    }
}
