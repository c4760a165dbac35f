//! The desktop platform: a command line, a native window and blocking futures.

use anyhow::{Error, Result};
use clap::Parser;
pub use pollster::block_on as run_future;
use winit::dpi::LogicalSize;
use winit::event_loop::EventLoop;
use winit::window::{Window, WindowAttributes};

use crate::game::VIEW_SIZE;
use crate::headless::{BenchArgs, RecordArgs};
use crate::window::{App, GameWindow, open_window};

/// Arrows or WASD move, Space fires and X throws a black hole. 1 to 7 toggle the stages, Tab the autopilot and P pause.
#[derive(Parser)]
struct Cli {
    /// Start with the autopilot enabled.
    #[arg(long)]
    autoplay: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Record(RecordArgs),
    Bench(BenchArgs),
}

pub fn run_game() -> Result<()> {
    let cli = Cli::parse();
    match cli.command {
        Some(Command::Record(record)) => record.record_clip(),
        Some(Command::Bench(bench)) => bench.measure_frames(),
        None => open_window(cli.autoplay),
    }
}

pub fn create_window_attributes() -> WindowAttributes {
    Window::default_attributes()
        .with_title("Sparkfield shmup")
        .with_inner_size(LogicalSize::new(VIEW_SIZE.x * 2, VIEW_SIZE.y * 2))
}

pub fn run_event_loop(event_loop: EventLoop<Result<GameWindow>>, mut app: App) -> Result<()> {
    Ok(event_loop.run_app(&mut app)?)
}

pub fn report_fatal_error(error: Error) {
    sparkfield_studio::console::print_message(format_args!("error: {error:#}"));
    std::process::exit(1);
}
