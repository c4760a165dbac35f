//! Validates a document against the schema, and reports problems at their source spans.

use serde_json::{Map, Value};
use toml::de::DeValue;

use super::document::SpannedValue;
use super::schema::get_schema;
use crate::diagnostics::{Error, MAX_PROBLEMS, Problem, find_closest_name, suggest_name};
use crate::import::parse_color;

/// Returns the document's values, normalized for serde: `1e6` becomes an integer, and `"Disc"` becomes `"disc"`.
pub(super) fn validate_document(root: SpannedValue<'_>) -> Result<Value, Error> {
    let mut validator = Validator::default();
    let value = validator.validate_value("the file", root, get_schema());
    validator.problems.sort_by_key(|problem| problem.line);
    if validator.problems.is_empty() { Ok(value) } else { Err(Error { problems: validator.problems }) }
}

#[derive(Default)]
struct Validator {
    problems: Vec<Problem>,
}

impl Validator {
    fn is_full(&self) -> bool {
        self.problems.len() >= MAX_PROBLEMS
    }

    fn report_problem(&mut self, problem: Problem) -> Value {
        self.problems.push(problem);
        Value::Null
    }

    fn validate_value(&mut self, key: &str, node: SpannedValue<'_>, schema: &Value) -> Value {
        if self.is_full() {
            return Value::Null;
        }
        let Some(variant) = select_variant(node.get_value(), schema) else {
            return self.report_problem(create_type_problem(key, node, schema));
        };
        match node.get_value() {
            DeValue::Boolean(flag) => (*flag).into(),
            DeValue::String(text) => self.validate_string(key, node, text, variant),
            DeValue::Array(_) => self.validate_array(key, node, variant),
            DeValue::Table(_) => self.validate_table(key, node, variant),
            _ => self.validate_number(key, node, variant),
        }
    }

    fn validate_number(&mut self, key: &str, node: SpannedValue<'_>, variant: &Value) -> Value {
        let number = node.to_number().unwrap_or(f64::NAN);
        let minimum = variant["minimum"].as_f64().unwrap_or(f32::MIN.into());
        let maximum = variant["maximum"].as_f64().unwrap_or(f32::MAX.into());
        let is_integer = variant["type"] == "integer";
        let requirement = if !number.is_finite() {
            "a finite number".into()
        } else if number < minimum || number > maximum {
            format!("in {minimum}..={maximum}")
        } else if is_integer && number.fract() != 0.0 {
            "an integer".into()
        } else {
            return if is_integer { (number as i64).into() } else { number.into() };
        };
        let help = format!("use {} from {minimum} to {maximum}", describe_schema(variant));
        self.report_problem(
            node.create_problem(format!("`{key}` must be {requirement}, got {}", node.get_source_text()), help),
        )
    }

    fn validate_string(&mut self, key: &str, node: SpannedValue<'_>, text: &str, variant: &Value) -> Value {
        if variant["enum"].is_array() {
            let normalized = normalize_name(text);
            return match iter_strings(&variant["enum"]).find(|name| normalize_name(name) == normalized) {
                Some(name) => name.into(),
                None => {
                    let help = suggest_name(text, iter_strings(&variant["enum"]));
                    self.report_problem(node.create_problem(format!("invalid value {text:?} for `{key}`"), help))
                }
            };
        }
        if variant["format"] == "color"
            && let Err(error) = parse_color(text)
        {
            return self.report_problem(node.create_problem(error.message, error.help.unwrap_or_default()));
        }
        text.into()
    }

    fn validate_array(&mut self, key: &str, node: SpannedValue<'_>, variant: &Value) -> Value {
        let item_count = node.iter_items().count() as u64;
        let (min_count, max_count) =
            (variant["minItems"].as_u64().unwrap_or(0), variant["maxItems"].as_u64().unwrap_or(u64::MAX));
        if !(min_count..=max_count).contains(&item_count) {
            let message = format!("invalid array length {item_count} for `{key}`");
            return self.report_problem(node.create_problem(message, format!("use {}", describe_schema(variant))));
        }
        let get_item_schema = |index: usize| variant["items"].get(index).unwrap_or(&variant["items"]);
        node.iter_items()
            .enumerate()
            .map(|(index, item)| self.validate_value(key, item, get_item_schema(index)))
            .collect()
    }

    fn validate_table(&mut self, name: &str, node: SpannedValue<'_>, variant: &Value) -> Value {
        let (mut table, initial_problem_count) = (Map::new(), self.problems.len());
        for (key, span, value) in node.iter_entries() {
            match variant["properties"].get(key) {
                // Messages about keyframes name the animated key, not `keys`.
                Some(variant) => {
                    _ = table
                        .insert(key.into(), self.validate_value(if key == "keys" { name } else { key }, value, variant))
                }
                None if self.is_full() => {}
                None => self.problems.push(
                    node.create_problem_at(span, format!("unknown key `{key}`")).with_help(suggest_key(key, variant)),
                ),
            }
        }
        if self.problems.len() > initial_problem_count || self.is_full() {
            return Value::Null;
        }
        if let Some(key) = iter_strings(&variant["required"]).find(|key| !table.contains_key(*key)) {
            return self.report_problem(node.create_problem(
                format!("`{name}` is missing the required key `{key}`"),
                format!("add `{key} = ...`"),
            ));
        }
        let times: Vec<SpannedValue<'_>> =
            node.get_or_self("keys").iter_items().filter_map(|key| key.iter_items().next()).collect();
        if let Some([previous, current]) =
            times.array_windows().find(|[first, second]| second.to_number() < first.to_number())
        {
            let (time, previous_time) = (current.get_source_text(), previous.get_source_text());
            let message = format!("keyframe times of `{name}` must not decrease, got {time} after {previous_time}");
            return self.report_problem(current.create_problem(message, "sort the keys by time"));
        }
        table.into()
    }
}

/// Normalizes `name` for comparison: case is ignored, and `-`, `_` and space are equivalent.
pub(crate) fn normalize_name(name: &str) -> String {
    name.trim().to_lowercase().replace(['-', ' '], "_")
}

fn iter_strings(array: &Value) -> impl Iterator<Item = &str> {
    array.as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Returns the variant of `schema` that has the type of `value`. The variants of a key all differ in type.
fn select_variant<'a>(value: &DeValue<'_>, schema: &'a Value) -> Option<&'a Value> {
    if let Some(variants) = schema["anyOf"].as_array() {
        return variants.iter().find_map(|variant| select_variant(value, variant));
    }
    let has_type = matches!(
        (value, schema["type"].as_str()?),
        (DeValue::Integer(_) | DeValue::Float(_), "number" | "integer")
            | (DeValue::String(_), "string")
            | (DeValue::Boolean(_), "boolean")
            | (DeValue::Array(_), "array")
            | (DeValue::Table(_), "object")
    );
    has_type.then_some(schema)
}

fn create_type_problem(key: &str, node: SpannedValue<'_>, schema: &Value) -> Problem {
    let actual_type = match node.get_value() {
        DeValue::String(_) => "a string",
        DeValue::Integer(_) | DeValue::Float(_) => "a number",
        DeValue::Boolean(_) => "a boolean",
        DeValue::Datetime(_) => "a date or time",
        DeValue::Array(_) => "an array",
        DeValue::Table(_) => "a table",
    };
    let help = if schema["items"]["type"] == "object" {
        format!("start each entry with double brackets: [[{key}]]")
    } else {
        format!("use {}", describe_schema(schema))
    };
    node.create_problem(format!("invalid type for `{key}`: got {actual_type}"), help)
}

fn describe_schema(schema: &Value) -> String {
    if let Some(title) = schema["title"].as_str() {
        return title.into();
    }
    if let Some(variants) = schema["anyOf"].as_array() {
        return variants.iter().map(describe_schema).collect::<Vec<_>>().join(", or ");
    }
    match (schema["type"].as_str().unwrap_or_default(), schema["minItems"].as_u64(), schema["maxItems"].as_u64()) {
        ("string", ..) if schema["enum"].is_array() => format!("one of {}", schema["enum"]),
        ("string", ..) if schema["format"] == "color" => "a colour such as \"#ff8000\"".into(),
        ("string", ..) => "a string in quotes".into(),
        ("number", ..) => "a number".into(),
        ("integer", ..) => "an integer".into(),
        ("boolean", ..) => "true or false, without quotes".into(),
        ("array", Some(2), Some(2)) => "two numbers, as [x, y]".into(),
        ("array", Some(min_count), Some(max_count)) if min_count == max_count => {
            format!("an array of {max_count} items")
        }
        ("array", Some(min_count), Some(max_count)) => format!("an array of {min_count} to {max_count} items"),
        ("array", Some(min_count), None) => format!("an array of length {min_count} or more"),
        ("array", ..) => "an array in square brackets".into(),
        _ => "a table of keys".into(),
    }
}

/// Returns a hint for a `key` that `table` does not define: it is misspelled, or belongs in another table.
fn suggest_key(key: &str, table: &Value) -> String {
    let known_keys: Vec<String> =
        table["properties"].as_object().map(|keys| keys.keys().cloned().collect()).unwrap_or_default();
    let known_keys = || known_keys.iter().map(String::as_str);
    let tables = get_schema()["properties"].as_object().into_iter().flatten();
    let owning_tables: Vec<String> = tables
        .filter_map(|(name, table_schema)| match table_schema.get("items") {
            Some(item) => item["properties"].get(key).map(|_| format!("[[{name}]]")),
            None => table_schema["properties"].get(key).map(|_| format!("[{name}]")),
        })
        .collect();
    match find_closest_name(key, known_keys()) {
        _ if owning_tables.is_empty() => suggest_name(key, known_keys()),
        Some(closest) => format!("did you mean `{closest}`? `{key}` belongs under {}", owning_tables.join(" or ")),
        None => format!("it belongs under {}", owning_tables.join(" or ")),
    }
}
