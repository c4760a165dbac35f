//! Values that may be keyframed.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::diagnostics::limits::MAX_TIME;

/// A constant or keyframes: `{ keys = [[0, 1.0], [0.5, 0.0]], ease = "out" }`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Animated<T> {
    /// A constant.
    Fixed(T),
    /// Keyframes.
    Keyed(Box<Keyframes<T>>),
}

impl<T> From<T> for Animated<T> {
    fn from(value: T) -> Self {
        Self::Fixed(value)
    }
}

/// A value over time. The first key's value holds before it, and the last key's value after it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframes<T> {
    /// Sorted by time. Two keys with the same time create a discontinuity.
    pub keys: Vec<Keyframe<T>>,
    /// The easing of keys that specify none. By default, linear.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ease: Option<Ease>,
    /// The behaviour after the last key.
    #[serde(default = "get_default_loop", deserialize_with = "deserialize_loop")]
    pub r#loop: Loop,
    /// Seconds added to the time of every key.
    #[serde(default)]
    pub delay: f64,
}

fn get_default_loop() -> Loop {
    Loop::Once
}

fn deserialize_loop<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Loop, D::Error> {
    match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Bool(repeats) => Ok(if repeats { Loop::Repeat } else { Loop::Once }),
        name => Loop::deserialize(name).map_err(serde::de::Error::custom),
    }
}

/// `[time, value]`, or `[time, value, ease]` with the easing toward the next key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyframe<T>(pub f64, pub T, #[serde(default, skip_serializing_if = "Option::is_none")] pub Option<Ease>);

string_enum! {
    /// The interpolation from one key to the next.
    pub enum Ease {
        /// Constant rate.
        Linear = "linear",
        /// Holds, then jumps at the next key.
        Step = "step",
        /// Quadratic; starts slowly.
        In = "in",
        /// Quadratic; ends slowly.
        Out = "out",
        /// Smoothstep; starts and ends slowly.
        InOut = "in-out",
        /// Cubic; starts very slowly.
        InCubic = "in-cubic",
        /// Cubic; ends very slowly.
        OutCubic = "out-cubic",
        /// Half a cosine period. With `"ping-pong"`, a sinusoidal oscillation.
        Sine = "sine",
        /// Overshoots, then settles.
        Back = "back",
    }
}

string_enum! {
    /// The behaviour after the last key. A loop runs from time 0 to the last key.
    pub enum Loop {
        /// Holds the last value. Also written `false`.
        Once = "once",
        /// Restarts. Also written `true`.
        Repeat = "repeat",
        /// Alternates between forward and reverse.
        PingPong = "ping-pong",
    }
}

impl Ease {
    /// Returns the interpolation weight after `fraction` of the time between two keys.
    pub fn map_fraction(self, fraction: f64) -> f64 {
        let remaining = 1.0 - fraction;
        match self {
            Self::Linear => fraction,
            Self::Step => fraction.floor(),
            Self::In => fraction * fraction,
            Self::Out => 1.0 - remaining * remaining,
            Self::InOut => fraction * fraction * (3.0 - 2.0 * fraction),
            Self::InCubic => fraction * fraction * fraction,
            Self::OutCubic => 1.0 - remaining * remaining * remaining,
            Self::Sine => 0.5 - 0.5 * (fraction * std::f64::consts::PI).cos(),
            Self::Back => 1.0 - remaining * remaining * (2.7 * remaining - 1.7),
        }
    }
}

impl<T: JsonSchema> JsonSchema for Animated<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Animated{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let (value, ease) = (T::json_schema(generator), Ease::json_schema(generator));
        let time = json_schema!({ "type": "number", "minimum": 0, "maximum": MAX_TIME });
        let key = json_schema!({
            "type": "array", "minItems": 2, "maxItems": 3, "items": [time, value, ease],
            "title": "[time, value] or [time, value, ease]",
        });
        let mut default_ease = ease;
        default_ease.insert("description".into(), "The easing of keys that specify none.".into());
        default_ease.insert("default".into(), "linear".into());
        let keyed = json_schema!({
            "type": "object", "additionalProperties": false, "required": ["keys"],
            "title": "keyframes such as { keys = [[0, a], [1, b]] }",
            "x-order": ["keys", "ease", "loop", "delay"],
            "properties": {
                "keys": {
                    "type": "array", "minItems": 1, "items": key,
                    "description": "Each is `[time, value]`, or `[time, value, ease]` with the easing toward the next \
                        key. The first value holds before the first key.",
                },
                "ease": default_ease,
                "loop": {
                    "anyOf": [{ "type": "boolean" }, Loop::json_schema(generator)], "default": "once",
                    "description": "The behaviour after the last key. A loop runs from time 0 to the last key.",
                },
                "delay": {
                    "type": "number", "minimum": -MAX_TIME, "maximum": MAX_TIME, "default": 0, "x-unit": "s",
                    "description": "Added to the time of every key.",
                },
            },
        });
        json_schema!({ "anyOf": [value, keyed], "x-animated": true })
    }
}
