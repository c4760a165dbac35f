//! TOML edits that preserve comments, key order and formatting.

use anyhow::{Context, Result};
use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use crate::editor::schema::KeySchema;

/// Marks the line of a removed key or table. Deleting the line after serialization preserves the comments above it.
const REMOVAL_MARKER: &str = "sparkfield-removed-line";

/// One change, at a JSON pointer such as `/sprite/2/position`.
#[derive(Clone, Debug)]
pub enum Change {
    Set(String, Json),
    Remove(String),
    /// Appends a table to an array.
    Append(String, Json),
    /// Inserts a copy of the table at an index directly after it.
    Duplicate(String, usize),
    /// Swaps the table at an index with the next one.
    SwapWithNext(String, usize),
}

/// Returns `text` with `changes` applied. The byte order mark and line endings are preserved.
pub fn apply_changes(text: &str, changes: &[Change]) -> Result<String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body.parse()?;
    for change in changes {
        let (Change::Set(pointer, _)
        | Change::Remove(pointer)
        | Change::Append(pointer, _)
        | Change::Duplicate(pointer, _)
        | Change::SwapWithNext(pointer, _)) = change;
        apply_change(document.as_item_mut(), change).with_context(|| format!("the file has no entry at {pointer}"))?;
    }
    let edited = document.to_string();
    let lines = edited.lines().filter(|line| !line.contains(REMOVAL_MARKER));
    let line_ending = if body.contains("\r\n") { "\r\n" } else { "\n" };
    Ok(lines.fold(text[..text.len() - body.len()].to_owned(), |text, line| text + line + line_ending))
}

fn apply_change(root: &mut Item, change: &Change) -> Option<()> {
    match change {
        Change::Set(pointer, value) => {
            merge_value(get_or_create_item(root, pointer)?, value, KeySchema::from_pointer(pointer))
        }
        Change::Remove(pointer) => {
            let (parent, key) = pointer.rsplit_once('/')?;
            remove_child(get_or_create_item(root, parent)?, key);
        }
        Change::Append(pointer, table) => {
            let schema = KeySchema::from_pointer(pointer).get_item();
            let is_inline = get_or_create_item(root, pointer.rsplit_once('/')?.0)?.is_inline_table();
            let empty = if is_inline { Array::new().into() } else { Item::ArrayOfTables(ArrayOfTables::new()) };
            match get_or_create_item(root, pointer)?.or_insert(empty) {
                Item::ArrayOfTables(tables) => tables.push(to_toml_table(table, schema)),
                array => insert_element(array.as_array_mut()?, usize::MAX, to_toml_value(table, schema)),
            }
        }
        Change::Duplicate(pointer, index) => match get_or_create_item(root, pointer)? {
            Item::ArrayOfTables(tables) => {
                let mut copy = tables.get(*index)?.clone();
                copy.decor_mut().clear();
                set_table_position(&mut copy, None);
                tables.insert(index + 1, copy);
            }
            array => {
                let copy = array.as_array()?.get(*index)?.clone();
                insert_element(array.as_array_mut()?, index + 1, copy);
            }
        },
        Change::SwapWithNext(pointer, index) => {
            let array = get_or_create_item(root, pointer)?;
            let mut pair = [array.get(index + 1)?.clone(), array.get(index)?.clone()];
            let position = pair[1].as_table().and_then(Table::position);
            pair.iter_mut().filter_map(Item::as_table_mut).for_each(|table| set_table_position(table, position));
            for (offset, item) in pair.into_iter().enumerate() {
                *array.get_mut(index + offset)? = item;
            }
        }
    }
    Some(())
}

/// Returns the item at `pointer`. Missing parents are created as `[sections]` at the top level, and inline below it.
fn get_or_create_item<'a>(root: &'a mut Item, pointer: &str) -> Option<&'a mut Item> {
    let segments: Vec<&str> = pointer.split('/').skip(1).collect();
    if let Some(&first) = segments.first()
        && KeySchema::from_pointer(&format!("/{first}")).is_table()
    {
        root.get_mut(first)?.or_insert(toml_edit::table());
    }
    segments.into_iter().try_fold(root, |item, segment| match segment.parse::<usize>() {
        Ok(index) => item.get_mut(index),
        Err(_) => item.get_mut(segment),
    })
}

/// Removes the child of `parent` whose key or index is `segment`.
fn remove_child(parent: &mut Item, segment: &str) {
    let is_inline = parent.is_value();
    let index = segment.parse::<usize>().ok();
    let child = match index {
        Some(index) => parent.get_mut(index),
        None => parent.as_table_like_mut().and_then(|table| table.get_mut(segment)),
    };
    match child {
        Some(Item::Table(table)) if !table.is_dotted() => {
            // A comment that is separated from the table by a blank line does not belong to it.
            let prefix =
                table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or_default().replace('\r', "");
            let retained_prefix = prefix.rfind("\n\n").map_or("", |offset| &prefix[..=offset]);
            table.clear();
            table.set_implicit(false);
            *table.decor_mut() = toml_edit::Decor::new(retained_prefix, format!(" # {REMOVAL_MARKER}"));
        }
        Some(item @ Item::Value(_)) if !is_inline => *item = REMOVAL_MARKER.into(),
        Some(_) => match (index, parent) {
            (Some(index), Item::Value(Value::Array(array))) => remove_element(array, index),
            (_, Item::Value(Value::InlineTable(table))) => {
                table.remove(segment);
                format_single_line_table(table);
            }
            (_, parent) => _ = parent.as_table_like_mut().map(|table| table.remove(segment)),
        },
        None => {}
    }
}

/// Makes `item` equal to `new_value`, rewriting only the parts that differ.
fn merge_value(item: &mut Item, new_value: &Json, schema: KeySchema) {
    match (new_value, &mut *item) {
        (Json::Object(entries), table) if table.is_table_like() => {
            let keys = table.as_table_like().into_iter().flat_map(|table| table.iter().map(|(key, _)| key.to_owned()));
            let removed_keys: Vec<String> = keys.filter(|key| !entries.contains_key(key)).collect();
            removed_keys.iter().for_each(|key| remove_child(table, key));
            for (key, value) in get_sorted_entries(new_value, schema) {
                merge_value(&mut table[key], value, schema.get_property(key));
            }
            table.as_inline_table_mut().map(format_single_line_table);
        }
        (Json::Array(elements), Item::Value(Value::Array(array))) => {
            let mismatch_index = array.iter().zip(elements).take_while(|(old, new)| is_equal(old, new)).count();
            while array.len() > elements.len() {
                remove_element(array, mismatch_index);
            }
            while array.len() < elements.len() {
                insert_element(array, mismatch_index, to_toml_value(&elements[mismatch_index], schema.get_item()));
            }
            for (index, element) in elements.iter().enumerate() {
                merge_value(&mut item[index], element, schema.get_item());
            }
        }
        (_, Item::Value(value)) if is_equal(value, new_value) => {}
        (_, Item::Value(value)) => {
            let decor = value.decor().clone();
            *value = to_toml_value(new_value, schema);
            *value.decor_mut() = decor;
        }
        _ => *item = to_toml_value(new_value, schema).into(),
    }
}

fn format_single_line_table(table: &mut InlineTable) {
    if !table.to_string().contains('\n') {
        table.fmt();
    }
}

fn format_single_line_array(array: &mut Array) {
    if !array.to_string().contains('\n') {
        array.fmt();
    }
}

/// Splits the text before element `index`, or before the closing bracket, at its first newline. The first part is the
/// previous element's trailing comment. Returns `None` if there is no newline.
fn split_prefix(array: &Array, index: usize) -> Option<(String, String)> {
    let prefix = array.get(index).map_or(Some(array.trailing()), |element| element.decor().prefix())?.as_str()?;
    let (comment, remainder) = prefix.split_at(prefix.find('\n')?);
    Some((comment.into(), remainder.into()))
}

fn set_prefix(array: &mut Array, index: usize, prefix: String) {
    match array.get_mut(index) {
        Some(element) => element.decor_mut().set_prefix(prefix),
        None => array.set_trailing(prefix),
    }
}

/// Inserts `element` at `index`, on its own line if `array` has one element per line.
fn insert_element(array: &mut Array, index: usize, mut element: Value) {
    let index = index.min(array.len());
    let indent = split_prefix(array, array.len().saturating_sub(1))
        .and_then(|(_, remainder)| Some(remainder.rsplit_once('\n')?.1.to_owned()));
    let (comment, remainder) = split_prefix(array, index).unzip();
    let prefix = indent.map_or(" ".into(), |indent| format!("{}\n{indent}", comment.unwrap_or_default()));
    if let Some(remainder) = remainder.filter(|_| prefix != " ") {
        set_prefix(array, index, remainder);
    }
    *element.decor_mut() = toml_edit::Decor::new(prefix, "");
    array.insert_formatted(index, element);
    format_single_line_array(array);
}

/// Removes element `index` and its trailing comment, and preserves the previous element's comment.
fn remove_element(array: &mut Array, index: usize) {
    let prefixes = split_prefix(array, index).zip(split_prefix(array, index + 1));
    array.remove(index);
    if let Some(((comment, _), (_, remainder))) = prefixes {
        set_prefix(array, index, comment + &remainder);
    }
    format_single_line_array(array);
}

fn is_equal(toml: &Value, json: &Json) -> bool {
    match (toml, json) {
        (Value::Array(toml), Json::Array(json)) => {
            toml.len() == json.len() && toml.iter().zip(json).all(|(toml, json)| is_equal(toml, json))
        }
        (Value::Integer(toml), _) => json.as_f64() == Some(*toml.value() as f64),
        (Value::Float(toml), _) => json.as_f64() == Some(*toml.value()),
        (Value::String(toml), _) => json.as_str() == Some(toml.value()),
        (Value::Boolean(toml), _) => json.as_bool() == Some(*toml.value()),
        _ => false,
    }
}

/// Sets the file position of `table` and its descendants. With `None`, they follow the preceding table.
fn set_table_position(table: &mut Table, position: Option<isize>) {
    table.set_position(position);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(child) => set_table_position(child, position),
            Item::ArrayOfTables(children) => children.iter_mut().for_each(|child| set_table_position(child, position)),
            _ => {}
        }
    }
}

/// Returns the entries of `table` in schema order.
fn get_sorted_entries(table: &Json, schema: KeySchema) -> Vec<(&str, &Json)> {
    let mut entries: Vec<_> =
        table.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value)).collect();
    entries.sort_by_key(|(key, _)| (*key != "keys", schema.get_property_names().position(|name| name == *key)));
    entries
}

fn to_toml_table(table: &Json, schema: KeySchema) -> Table {
    let to_item = |key: &str, value: &Json| match (value, schema.get_property(key)) {
        (Json::Array(children), schema) if schema.is_table_array() => {
            Item::ArrayOfTables(children.iter().map(|child| to_toml_table(child, schema.get_item())).collect())
        }
        (_, schema) => to_toml_value(value, schema).into(),
    };
    get_sorted_entries(table, schema).into_iter().map(|(key, value)| (key, to_item(key, value))).collect()
}

fn to_toml_value(value: &Json, schema: KeySchema) -> Value {
    match value {
        Json::Bool(boolean) => (*boolean).into(),
        Json::String(text) => text.into(),
        Json::Array(elements) => elements.iter().map(|element| to_toml_value(element, schema.get_item())).collect(),
        Json::Object(_) => {
            let entries = get_sorted_entries(value, schema).into_iter();
            entries.map(|(key, value)| (key, to_toml_value(value, schema.get_property(key)))).collect()
        }
        Json::Number(_) | Json::Null => match value.as_f64().unwrap_or_default() {
            integer if integer.fract() == 0.0 && integer.abs() < 1e15 => (integer as i64).into(),
            float => float.into(),
        },
    }
}
