//! Enforces the import order of the workspace's modules and shaders. Needs no GPU.

mod checker;
mod checker_tests;
mod source;
mod workspace;
