//! The public objects, which own the stages and record them in order.

#[cfg(test)]
mod allocation_tests;
mod facade;
mod frame;
mod gpu;
mod overscan;
mod post_chain;
mod presenter;
mod simulation;
mod view;

pub use facade::Sparkfield;
pub use frame::Frame;
pub use gpu::Gpu;
pub use post_chain::PostChain;
pub use presenter::Presenter;
pub use simulation::Simulation;
pub use view::View;
