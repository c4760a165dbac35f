//! A loaded scene, its playback and its checks.

mod check;
mod loaded;
mod player;
mod spawn_estimate;

pub use loaded::Scene;
pub(crate) use player::sanitize_duration;
pub use player::{Frame, Player, prewarm};
