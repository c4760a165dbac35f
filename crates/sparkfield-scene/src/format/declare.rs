//! Macros that declare the format's tables and string enums.

use schemars::Schema;
use schemars::transform::Transform;
use serde::Serialize;
use serde_json::{Value, json};

/// A table of the format.
pub trait Table {
    /// If `key` does not apply given this table's other values, returns a description of what it applies to.
    fn get_unmet_condition(&self, key: &str) -> Option<&'static str>;
}

/// The condition under which a key applies: a description, and a predicate.
pub(super) struct Condition<T>(pub &'static str, pub fn(&T) -> bool);

/// The schema annotations of a key, in addition to its type.
pub(super) struct KeyMetadata {
    annotations: Vec<(&'static str, Value)>,
    range: Option<[f64; 2]>,
}

impl KeyMetadata {
    pub fn new(default: impl Serialize) -> Self {
        // Converted through text, so that the f32 0.6 does not become 0.6000000238.
        let default = serde_json::to_string(&default).and_then(|text| text.parse()).unwrap_or_default();
        Self { annotations: vec![("default", default)], range: None }
    }

    // The modifiers below are nouns because they are the keywords of `table!`.
    pub fn annotation(mut self, name: &'static str, text: &str) -> Self {
        self.annotations.push((name, text.into()));
        self
    }

    pub fn unit(self, unit: &str) -> Self {
        self.annotation("x-unit", unit)
    }

    pub fn range(self, minimum: impl Into<f64>, maximum: impl Into<f64>) -> Self {
        Self { range: Some([minimum.into(), maximum.into()]), ..self }
    }

    pub fn symmetric_range(self, limit: impl Into<f64> + Copy) -> Self {
        self.range(-limit.into(), limit)
    }
}

impl Transform for KeyMetadata {
    fn transform(&mut self, schema: &mut Schema) {
        let mut value = std::mem::take(schema).to_value();
        if let Some(range) = self.range {
            apply_range(&mut value, range);
        }
        *schema = value.try_into().expect("the schema is still a JSON object");
        for (name, annotation) in &self.annotations {
            match annotation {
                Value::Null => schema.remove(*name),
                _ => schema.insert((*name).into(), annotation.clone()),
            };
        }
    }
}

/// Sets `range` on every variant of a key's schema, including the keyframed one.
fn apply_range(schema: &mut Value, range: [f64; 2]) {
    if !matches!(schema["type"].as_str(), Some("string" | "object")) {
        (schema["minimum"], schema["maximum"]) = (json!(range[0]), json!(range[1]));
    }
    for pointer in ["/anyOf", "/items", "/properties/keys/items/items/1"] {
        match schema.pointer_mut(pointer) {
            Some(Value::Array(variants)) => variants.iter_mut().for_each(|variant| apply_range(variant, range)),
            Some(variant) => apply_range(variant, range),
            None => {}
        }
    }
}

/// Declares a table. Each key is `[CONDITION] name: Type = default, unit(..), range(..);`. The other modifiers are
/// `symmetric_range(limit)` and `annotation(name, text)`.
macro_rules! table {
    (
        $(#[$attribute:meta])*
        pub struct $table:ident {$(
            $(#[doc = $doc:literal])+
            $([$condition:ident])? $key:ident: $type:ty = $default:expr $(, $annotation:ident($($argument:expr),*))*;
        )*}
    ) => {
        #[derive(Clone, Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
        #[serde(default, deny_unknown_fields)]
        #[schemars(extend("x-order" = (vec![$(stringify!($key).trim_start_matches("r#")),*])))]
        $(#[$attribute])*
        pub struct $table {$(
            $(#[doc = $doc])+
            #[schemars(required, transform = super::declare::KeyMetadata::new(Self::default().$key)
                $(.annotation("x-only", $condition.0))? $(.$annotation($($argument),*))*)]
            pub $key: $type,
        )*}

        impl Default for $table {
            fn default() -> Self {
                Self { $($key: $default),* }
            }
        }

        /// Serializes only the keys that differ from their defaults.
        impl serde::Serialize for $table {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                use serde::ser::SerializeMap;
                let (mut table, default) = (serializer.serialize_map(None)?, Self::default());
                $(if self.$key != default.$key {
                    table.serialize_entry(stringify!($key).trim_start_matches("r#"), &self.$key)?;
                })*
                table.end()
            }
        }

        impl super::declare::Table for $table {
            fn get_unmet_condition(&self, _key: &str) -> Option<&'static str> {
                $($(if _key == stringify!($key) && !$condition.1(self) {
                    return Some($condition.0);
                })?)*
                None
            }
        }
    };
}

/// Declares the strings that a key accepts. `for Type` adds a conversion to the library's enum with the same variants.
macro_rules! string_enum {
    ($(#[$attribute:meta])* pub enum $name:ident for $model:ty { $($(#[doc = $doc:literal])+ $variant:ident = $text:literal,)* }) => {
        string_enum! { $(#[$attribute])* pub enum $name { $($(#[doc = $doc])+ $variant = $text,)* } }

        impl From<$name> for $model {
            fn from(name: $name) -> Self {
                match name {
                    $($name::$variant => Self::$variant,)*
                }
            }
        }
    };
    ($(#[$attribute:meta])* pub enum $name:ident { $($(#[doc = $doc:literal])+ $variant:ident = $text:literal,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[doc = $doc])+ #[serde(rename = $text)] $variant,)*
        }

        impl schemars::JsonSchema for $name {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let descriptions = [$(concat!($($doc),+).trim()),*];
                schemars::json_schema!({ "type": "string", "enum": [$($text),*], "enumDescriptions": descriptions })
            }
        }
    };
}
