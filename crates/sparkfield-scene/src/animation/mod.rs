//! Evaluates a loaded file over a time interval into sprites. Evaluation is stateless, so any time can be requested.

mod context;
mod control;
mod curve;
mod emitter;
mod group;
mod sprite;
mod timing;
mod transform;

pub(crate) use context::{EvaluationContext, GroupState, derive_seed};
pub(crate) use curve::{Curve, Interpolable, Motion};
pub(crate) use emitter::Emitter;
pub use group::Entry;
pub(crate) use group::{Group, NestedEffect};
pub(crate) use sprite::{AnimatedSprite, BURST_DURATION, FlipbookTrack, Setter};
pub(crate) use timing::Timing;
pub use transform::Transform;
