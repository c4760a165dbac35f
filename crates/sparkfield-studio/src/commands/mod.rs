//! One module for each subcommand, with its `Args` and `run_command`. The shared arguments are in [`options`].

pub mod bake;
pub mod bench;
pub mod check;
pub mod edit;
pub mod effects;
pub mod generate;
pub mod new;
pub mod options;
pub mod render;
pub mod schema;
