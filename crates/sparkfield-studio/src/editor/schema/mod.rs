//! Queries on the format's JSON Schema, and operations on JSON values. The editor has no key list of its own.

pub mod keyframes;
pub mod values;

use std::ops::RangeInclusive;

use serde::Deserialize;
use serde_json::Value as Json;
use sparkfield_scene::format::{self, RampDef, SpriteDef, Table};

/// The schema of one key, or of one of its `anyOf` variants. An unknown key has an empty schema.
#[derive(Clone, Copy)]
pub struct KeySchema(&'static Json);

impl KeySchema {
    const UNKNOWN: Self = Self(&Json::Null);

    /// Returns the schema of the key at a JSON pointer into a scene file.
    pub fn from_pointer(pointer: &str) -> Self {
        let descend = |schema: Self, segment: &str| {
            if segment.parse::<usize>().is_ok() { schema.get_item() } else { schema.get_property(segment) }
        };
        pointer.split('/').skip(1).fold(Self(format::get_schema()), descend)
    }

    /// Returns the first variant that satisfies `predicate`.
    fn find_variant(self, predicate: &impl Fn(&Json) -> bool) -> Option<Self> {
        let mut variants = self.0["anyOf"].as_array().into_iter().flatten();
        if predicate(self.0) { Some(self) } else { variants.find_map(|variant| Self(variant).find_variant(predicate)) }
    }

    /// Returns the variant whose JSON Schema `type` is `type_name`.
    pub fn get_variant(self, type_name: &str) -> Option<Self> {
        self.find_variant(&|variant| variant["type"] == type_name)
    }

    /// Returns the `number` or `integer` variant.
    pub fn get_numeric_variant(self) -> Option<Self> {
        self.get_variant("number").or(self.get_variant("integer"))
    }

    /// Returns true if a variant is a string of `format`: `color`, `file` or `ramp`.
    pub fn has_format(self, format: &str) -> bool {
        self.find_variant(&|variant| variant["format"] == format).is_some()
    }

    pub fn is_animated(self) -> bool {
        self.find_variant(&|variant| variant["x-animated"] == true).is_some()
    }

    pub fn is_table(self) -> bool {
        self.0["type"] == "object"
    }

    pub fn is_table_array(self) -> bool {
        self.0["items"]["type"] == "object"
    }

    pub fn is_integer(self) -> bool {
        self.0["type"] == "integer"
    }

    pub fn get_property(self, name: &str) -> Self {
        self.get_variant("object").map_or(Self::UNKNOWN, |table| Self(&table.0["properties"][name]))
    }

    pub fn get_item(self) -> Self {
        self.get_variant("array").map_or(Self::UNKNOWN, |array| Self(&array.0["items"]))
    }

    /// Returns the length of the array variant, if that length is fixed.
    pub fn get_fixed_length(self) -> Option<usize> {
        let array = self.get_variant("array")?.0;
        array["minItems"].as_u64().filter(|&minimum| array["maxItems"] == minimum).map(|length| length as usize)
    }

    /// Returns a table's keys in declaration order.
    pub fn get_property_names(self) -> impl Iterator<Item = &'static str> {
        get_strings(&self.get_variant("object").unwrap_or(Self::UNKNOWN).0["x-order"])
    }

    /// Returns true if this table requires the key `name`.
    pub fn is_required(self, name: &str) -> bool {
        self.get_variant("object").is_some_and(|table| get_strings(&table.0["required"]).any(|key| key == name))
    }

    /// Returns each enum value with its description.
    pub fn get_enum_values(self) -> Vec<(&'static str, &'static str)> {
        let variant = self.find_variant(&|variant| variant["enum"].is_array()).unwrap_or(Self::UNKNOWN).0;
        get_strings(&variant["enum"]).zip(get_strings(&variant["enumDescriptions"])).collect()
    }

    /// Returns the default value, or null if the key has none.
    pub fn get_default(self) -> &'static Json {
        &self.0["default"]
    }

    pub fn get_description(self) -> String {
        self.0["description"].as_str().unwrap_or_default().replace('\n', " ").replace('`', "")
    }

    pub fn get_unit(self) -> &'static str {
        self.0["x-unit"].as_str().unwrap_or_default()
    }

    pub fn get_range(self) -> RangeInclusive<f64> {
        self.0["minimum"].as_f64().unwrap_or(-1e9)..=self.0["maximum"].as_f64().unwrap_or(1e9)
    }
}

fn get_strings(array: &'static Json) -> impl Iterator<Item = &'static str> {
    array.as_array().into_iter().flatten().filter_map(Json::as_str)
}

/// Returns the keys that do not apply to `table`, the current value at `pointer`.
pub fn get_inapplicable_keys(pointer: &str, table: &Json) -> Vec<&'static str> {
    let definition: Option<Box<dyn Table>> = match pointer.rsplit('/').nth(1) {
        Some("sprite") => SpriteDef::deserialize(table).ok().map(|sprite| Box::new(sprite) as _),
        _ if pointer.starts_with("/ramp/") && pointer.matches('/').count() == 2 || pointer.ends_with("/physics") => {
            RampDef::deserialize(table).ok().map(|ramp| Box::new(ramp) as _)
        }
        _ => None,
    };
    let is_inapplicable =
        |name: &&str| definition.as_ref().is_some_and(|table| table.get_unmet_condition(name).is_some());
    KeySchema::from_pointer(pointer).get_property_names().filter(is_inapplicable).collect()
}

/// Formats a key or enum value for display: `flip_x` becomes "Flip x".
pub fn format_title(name: &str) -> String {
    let name = match name {
        "cw" => "clockwise".into(),
        "ccw" => "counter-clockwise".into(),
        "rg" => "RG".into(),
        _ => name.replace('_', " ").replace("color", "colour"),
    };
    let mut characters = name.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
