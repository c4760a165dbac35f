//! The format shared by scene, effect and scheme files, as serde types and a JSON Schema.
//!
//! Each key is declared once. Its documentation, default, unit and range go into the [`get_schema`], and files are
//! validated against that schema.

#[macro_use]
mod declare;

mod animated;
mod document;
mod file;
mod group;
mod parse;
mod post;
mod ramp;
mod schema;
mod sprite;
mod validate;
mod value;

pub use animated::{Animated, Ease, Keyframe, Keyframes, Loop};
pub use declare::Table;
pub(crate) use document::{Document, SpannedValue};
pub use file::{CameraDef, ParticlesDef, SceneFile, ViewDef};
pub use group::{EffectDef, EmitterDef, FragmentJitterDef};
pub use post::*;
pub use ramp::{ChildDef, JitterDef, LookName, RampDef, Sizes, TriggerName};
pub use schema::{generate_schema_text, get_schema};
pub use sprite::{BlendName, CollisionName, EncodingName, ShapeName, SpriteDef, TargetName};
pub(crate) use validate::normalize_name;
pub use value::{
    ColorText, ColorsDef, DirectionDef, DirectionName, ImageDef, ImageRef, Pair, RampRef, StopDef, parse_color_or_file,
};
