//! The `sparkfield` command, with one module in [`commands`] for each subcommand.
//!
//! A module imports only from the layers above its own:
//!
//! 1. [`color`], [`console`], `crop`, [`omissions`], [`output`], [`progress`], `readback`, [`starter_image`]
//!    and [`subject`]: utilities without a device.
//! 2. [`headless`]: a GPU device without a window.
//! 3. [`recorder`]: runs a scene on that device.
//! 4. [`bake`] and [`mod@bench`]: animation export and benchmarks.
//! 5. [`editor`]: the graphical editor.
//! 6. [`commands`]: argument parsing and console output.

// The print macros panic on a closed pipe.
#![deny(clippy::print_stdout, clippy::print_stderr)]

pub mod bake;
pub mod bench;
pub mod color;
pub mod commands;
pub mod console;
mod crop;
pub mod editor;
pub mod headless;
pub mod omissions;
pub mod output;
pub mod progress;
mod readback;
pub mod recorder;
pub mod starter_image;
pub mod subject;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// 2D GPU effects, steered by sprites.
#[derive(Parser)]
#[command(name = "sparkfield", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Edit(commands::edit::Args),
    Render(commands::render::Args),
    Bake(commands::bake::Args),
    Generate(commands::generate::Args),
    Bench(commands::bench::Args),
    Check(commands::check::Args),
    New(commands::new::Args),
    Effects(commands::effects::Args),
    Schema(commands::schema::Args),
}

/// Runs the subcommand given on the command line, and prints any error to stderr.
pub fn run_cli() -> ExitCode {
    let result = match Cli::parse().command {
        Some(Command::Render(args)) => commands::render::run_command(&args),
        Some(Command::Bake(args)) => commands::bake::run_command(&args),
        Some(Command::Generate(args)) => commands::generate::run_command(&args),
        Some(Command::Bench(args)) => commands::bench::run_command(&args),
        Some(Command::Check(args)) => commands::check::run_command(&args),
        Some(Command::New(args)) => commands::new::run_command(&args),
        Some(Command::Effects(args)) => commands::effects::run_command(&args),
        Some(Command::Schema(args)) => commands::schema::run_command(&args),
        Some(Command::Edit(args)) => commands::edit::run_command(&args),
        None => commands::edit::run_command(&commands::edit::Args::default()),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::print_message(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    }
}
