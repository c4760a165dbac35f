//! The particle pool, and the passes that spawn, step and gather its particles.

mod active_ramps;
mod backlog;
mod collector;
mod deferred;
mod emission_area;
mod emitters;
mod gather;
mod history;
mod live_bound;
mod migration;
mod pool;
mod ramp_table;
mod reach;
mod readback;
mod spawn;
mod state;
mod step;
mod store;

pub(crate) use active_ramps::ActiveRampSet;
pub(crate) use collector::{EmitterCollector, FrameClock};
pub(crate) use deferred::DeferredEmissions;
pub(crate) use emitters::EmitterList;
pub(crate) use gather::{GatherFilter, GatherPass, ParticleQueue, RampMask};
pub(crate) use history::EmitterHistory;
pub(crate) use migration::Migration;
pub(crate) use pool::CHUNK_LAYOUT;
pub(crate) use ramp_table::{RampRecord, RampTable};
pub(crate) use reach::{CameraRange, Environment};
pub use readback::Particle;
pub(crate) use readback::read_particles;
pub(crate) use spawn::{SWEEP_COUNT, SpawnPass};
pub use state::Counts;
pub(crate) use state::{Anchor, FrameUniforms};
pub(crate) use step::{CatchUp, StepFeatures, StepPass, StepVariant};
pub(crate) use store::{ParticleStore, STATE_LAYOUT};
