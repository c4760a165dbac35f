//! Support code shared by the `gpu` and `soak` test targets.

pub mod game;
pub mod harness;
pub mod memory;
