//! Runs the shaders on the default adapter, with WebGPU's default limits and no optional features.

#[path = "../common/mod.rs"]
mod common;
mod particles;
mod pipelines;
mod post;
mod robustness;
