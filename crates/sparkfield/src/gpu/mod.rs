//! The wgpu plumbing that every stage shares. It knows no stage.

pub(crate) mod allocation;
mod binding;
pub(crate) mod buffer;
mod capabilities;
mod context;
pub(crate) mod format;
mod kernel;
mod pipeline;
pub(crate) mod readback;
mod resources;
mod shader;
#[cfg(test)]
pub(crate) mod shader_tests;
mod texture;
mod timer;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use binding::{CachedBindGroup, Layout, Resource, Slot};
pub(crate) use capabilities::check_capabilities;
pub(crate) use context::DeviceContext;
pub(crate) use kernel::{Dispatcher, Kernel};
pub(crate) use pipeline::{
    ADD_BLEND, ComputePipeline, MAX_BLEND, OVER_BLEND, PipelineBatch, Program, RenderPipeline, RenderTarget,
};
pub(crate) use shader::{Shader, include_shader};
pub use texture::Texture;
pub use timer::StageTime;

/// Ignores poisoning, because a panic leaves none of the shared state inconsistent.
pub(crate) fn lock_mutex<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
