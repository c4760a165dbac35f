//! The reference and the schema in docs/, which are generated from the types.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;
use sparkfield_scene::format::{SceneFile, generate_schema_text, get_schema};

fn get_doc_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(name)
}

fn read_doc(name: &str) -> String {
    std::fs::read_to_string(get_doc_path(name)).unwrap().replace("\r\n", "\n")
}

fn assert_up_to_date(name: &str, text: &str) {
    if std::env::var_os("UPDATE_DOCS").is_some() {
        // Replaced atomically, because other tests read the file concurrently.
        let temporary_path = get_doc_path(&format!("{name}.tmp"));
        std::fs::write(&temporary_path, text).unwrap();
        std::fs::rename(temporary_path, get_doc_path(name)).unwrap();
    }
    assert!(read_doc(name) == text, "docs/{name} is out of date: run this test again with UPDATE_DOCS=1");
}

/// Returns `schema` and its variants, recursing into arrays but not into tables.
fn collect_variants(schema: &Value) -> Vec<&Value> {
    let inner = schema["anyOf"].as_array().into_iter().flatten().chain(schema.get("items"));
    [schema].into_iter().chain(inner.flat_map(collect_variants)).collect()
}

fn find_table(path: &str) -> &'static Value {
    let path = if path == "keyframes" { "camera.zoom" } else { path };
    let find_child = |table: &'static Value, key| {
        collect_variants(&table["properties"][key]).into_iter().find(|variant| variant["type"] == "object").unwrap()
    };
    path.split_terminator('.').fold(get_schema(), find_child)
}

fn iter_strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().map(|item| item.as_str().unwrap())
}

fn format_number(value: &Value) -> String {
    let number = value.as_f64().unwrap();
    if number.abs() >= 1e5 && number.abs().log10().fract() == 0.0 { format!("{number:e}") } else { number.to_string() }
}

fn format_literal(value: &Value) -> String {
    match value {
        Value::Number(_) => format_number(value),
        Value::Array(items) => format!("[{}]", items.iter().map(format_literal).collect::<Vec<_>>().join(", ")),
        _ => value.to_string(),
    }
}

fn format_row(name: &str, key: &Value, required: bool) -> String {
    let animated = if collect_variants(key).iter().any(|variant| variant["x-animated"] == true) { " †" } else { "" };
    let default = match format_literal(&key["default"]).as_str() {
        _ if required => "required".into(),
        "null" | "{}" | "[]" | "\"\"" => String::new(),
        default => format!("`{default}`"),
    };
    let range =
        key.get("minimum").map(|minimum| format!("{} to {}", format_number(minimum), format_number(&key["maximum"])));
    let range = [range.as_deref().unwrap_or_default(), key["x-unit"].as_str().unwrap_or_default()].join(" ");
    let mut description = key["description"].as_str().unwrap().replace('\n', " ");
    for variant in collect_variants(key) {
        for (name, variant_description) in
            iter_strings(&variant["enum"]).zip(iter_strings(&variant["enumDescriptions"]))
        {
            description += &format!("<br>`\"{name}\"`: {variant_description}");
        }
    }
    format!("| `{name}`{animated} | {default} | {} | {description} |\n", range.trim())
}

/// Formats one Markdown table for each set of keys with the same condition.
fn format_tables(table: &Value) -> String {
    let mut groups: Vec<(Option<&str>, String)> = Vec::new();
    for name in iter_strings(&table["x-order"]) {
        let key = &table["properties"][name];
        let (condition, row) = (
            key["x-only"].as_str(),
            format_row(name, key, iter_strings(&table["required"]).any(|required_name| required_name == name)),
        );
        match groups.iter_mut().find(|(other, _)| *other == condition) {
            Some((_, rows)) => *rows += &row,
            None => groups.push((condition, row)),
        }
    }
    let format_group = |(condition, rows): &(Option<&str>, String)| {
        let heading = condition.map_or(String::new(), |condition| format!("For {condition}:\n\n"));
        format!("\n{heading}| Key | Default | Range | Meaning |\n|---|---|---|---|\n{rows}")
    };
    groups.iter().map(format_group).collect()
}

fn collect_tables(schema: &Value, key_lists: &mut BTreeSet<String>) {
    for table in collect_variants(schema).into_iter().filter(|variant| variant["type"] == "object") {
        key_lists.insert(table["x-order"].to_string());
        table["properties"].as_object().unwrap().values().for_each(|key| collect_tables(key, key_lists));
    }
}

#[test]
fn reference_documents_every_declared_key() {
    let old = read_doc("reference.md");
    let mut sections = old.split("<!-- keys:");
    let (mut new, mut documented) = (sections.next().unwrap().to_owned(), BTreeSet::new());
    for section in sections {
        let (path, rest) = section.split_once("-->").unwrap();
        let table = find_table(path.trim());
        new += &format!("<!-- keys:{path}-->\n{}\n{}", format_tables(table), &rest[rest.find("<!-- end").unwrap()..]);
        documented.insert(table["x-order"].to_string());
    }
    assert_up_to_date("reference.md", &new);
    let mut declared = BTreeSet::new();
    collect_tables(get_schema(), &mut declared);
    assert_eq!(documented, declared);
}

#[test]
fn reference_examples_parse() {
    let reference = read_doc("reference.md");
    let examples: Vec<_> = reference.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    assert!(examples.len() >= 5);
    for example in examples {
        SceneFile::parse("reference.md", example).unwrap();
    }
}

fn inline_references(value: &Value, definitions: &Value) -> Value {
    if let Some(name) = value["$ref"].as_str() {
        return inline_references(&definitions[name.strip_prefix("#/definitions/").unwrap()], definitions);
    }
    match value {
        Value::Array(items) => items.iter().map(|item| inline_references(item, definitions)).collect(),
        Value::Object(keys) => {
            keys.iter().map(|(key, value)| (key.clone(), inline_references(value, definitions))).collect()
        }
        _ => value.clone(),
    }
}

#[test]
fn published_schema_equals_validation_schema() {
    assert_up_to_date("sparkfield.schema.json", &generate_schema_text());
    let mut published: Value = serde_json::from_str(&generate_schema_text()).unwrap();
    let definitions = published.as_object_mut().unwrap().remove("definitions").unwrap();
    assert!(inline_references(&published, &definitions) == *get_schema());
}
