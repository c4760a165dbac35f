//! `[[ramp]]`: the appearance and motion of the particles with one ramp id.

use sparkfield::{Jitter, MAX_CHILDREN, Ramp};

use super::declare::Condition;
use super::value::{ColorsDef, ImageRef, RampRef};

const QUAD: Condition<RampDef> = Condition("`look = \"quad\"`", |ramp| ramp.look == LookName::Quad);
const STREAK: Condition<RampDef> = Condition("`look = \"streak\"`", |ramp| ramp.look == LookName::Streak);
const BLENDED: Condition<RampDef> =
    Condition("`look = \"disc\"` or `\"quad\"`", |ramp| matches!(ramp.look, LookName::Disc | LookName::Quad));
const SIZED: Condition<RampDef> = Condition("a `look` other than `\"point\"`, or a ramp with `distortion`", |ramp| {
    ramp.look != LookName::Point || ramp.distortion != 0.0
});

/// Files write a vector as `[x, y]`.
type Vec2 = [f32; 2];

/// Declares a table from alternating lists of its own keys, in brackets, and groups of the library's parameters.
macro_rules! parameter_table {
    (
        $(#[$attribute:meta])*
        pub struct $table:ident for $model:ident {$(
            [$($own_keys:tt)*]
            {$(
                $(#[doc = $doc:literal])+
                $key:ident: $type:ident = $default:expr $(, unit($unit:literal))?
                    $(, range($min:expr, $max:expr))? $(, api_range $api_range:tt)?;
            )*}
        )*}
    ) => {
        table! {
            $(#[$attribute])*
            pub struct $table {$(
                $($own_keys)*
                $($(#[doc = $doc])+ $key: $type = $model::default().$key.into() $(, unit($unit))? $(, range($min, $max))?;)*
            )*}
        }

        impl $table {
            /// Returns the library's value with these parameters, and defaults for everything else.
            pub(crate) fn to_parameters(&self) -> $model {
                let mut value = $model::default();
                $($(value.$key = self.$key.into();)*)*
                value
            }
        }
    };
}

macro_rules! ramp_tables {
    (basic $basic:tt advanced $advanced:tt jitter $jitter:tt) => {
        parameter_table! {
            /// The appearance and motion of the particles with one ramp id.
            pub struct RampDef for Ramp {
                [
                    /// The name that sprites refer to it by.
                    name: String = String::new();
                    /// The ramp id, which the R channel selects. An id with no ramp uses the nearest. By default, the
                    /// highest unused id.
                    red: Option<u8> = None, range(1, 255);
                    /// Matches only its own id, never as the nearest to another.
                    private: bool = false;
                    /// Colours over the lifetime, with alpha last: evenly spaced, or each as
                    /// `[lifetime fraction, colour]`. Or a palette or gradient file. By default, white.
                    colors: Option<ColorsDef> = None;
                    /// Holds each colour until the next instead of interpolating.
                    hard: bool = false;
                ]
                $basic
                [
                    /// How a particle is drawn.
                    look: LookName = LookName::Point;
                    /// A particle's width: one number, or several evenly spaced over its lifetime.
                    [SIZED] size: Sizes = Sizes::Constant(Ramp::default().sample_size(0.0)), unit("px"), range(0, 4096);
                    /// Uses additive blending. Otherwise, alpha blending.
                    [BLENDED] additive: bool = true;
                    /// A streak's length, as the distance that the particle travels in this time.
                    [STREAK] streak: f32 = 0.03, unit("s"), range(0, 10);
                    /// A quad's image or flipbook, multiplied by the colours.
                    [QUAD] image: Option<ImageRef> = None;
                    /// A quad's angular velocity, counter-clockwise.
                    [QUAD] spin: f32 = 0.0, unit("°/s"), symmetric_range(1e5);
                    /// Aligns a quad's +x axis with its velocity.
                    [QUAD] align: bool = false;
                    /// Random variation between particles.
                    jitter: JitterDef = JitterDef::default();
                ]
                $advanced
                [
                    /// Particles spawned when one of this ramp dies.
                    child: Option<ChildDef> = None;
                ]
                {}
            }
        }

        parameter_table! {
            /// Random variation between particles.
            pub struct JitterDef for Jitter { [] $jitter }
        }
    };
}
sparkfield::expand_ramp_parameters!(ramp_tables);

/// A width over the lifetime.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(untagged)]
pub enum Sizes {
    /// A constant.
    Constant(f32),
    /// Values at evenly spaced ages.
    OverLifetime(#[schemars(length(min = 1, max = 256))] Vec<f32>),
}

table! {
    /// Particles spawned at the position where another dies.
    #[schemars(extend("required" = ["ramp"]))]
    pub struct ChildDef {
        /// The children's ramp, by name or id.
        ramp: Option<RampRef> = None, range(1, 255);
        /// The number of children. The fractional part is the probability of one more.
        count: f32 = 1.0, range(0, MAX_CHILDREN);
        /// The event that spawns them.
        on: TriggerName = TriggerName::Death;
    }
}

string_enum! {
    /// How a particle is drawn.
    pub enum LookName {
        /// One view pixel, blended additively.
        Point = "point",
        /// An opaque square in the exact colour. Newer particles are drawn on top.
        Pixel = "pixel",
        /// A disc with a soft edge.
        Disc = "disc",
        /// A line that trails the particle.
        Streak = "streak",
        /// An image or flipbook.
        Quad = "quad",
    }
}

string_enum! {
    /// The event that spawns children.
    pub enum TriggerName for sparkfield::ChildTrigger {
        /// The parent dies, of age or in a kill zone.
        Death = "death",
        /// The parent hits a solid or a kill zone, which kills it.
        Impact = "impact",
    }
}
