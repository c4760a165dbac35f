//! Five ways to embed Sparkfield, one per module: `cargo run -p hosts -- --help`.

mod engine;
mod lens;
mod painter;
mod panel;
mod split_screen;
#[cfg(test)]
mod tests;
mod wgpu_utils;

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use image::RgbaImage;
use sparkfield::{Gpu, glam::UVec2};
use sparkfield_studio::headless::Headless;
use sparkfield_studio::output::Output;

/// The size and format of every host's render target, which stands in for a window surface.
const OUTPUT_SIZE: UVec2 = UVec2::new(960, 540);
const OUTPUT_FORMAT: wgpu::TextureFormat = Headless::FORMAT;

/// An engine that embeds Sparkfield.
trait Host {
    /// Records one frame of `dt` seconds.
    fn record_frame(&mut self, encoder: &mut wgpu::CommandEncoder, dt: f32, output: &wgpu::TextureView) -> Result<()>;
}

/// Five ways to embed Sparkfield. All except `panel` run without a window and save their last frame.
#[derive(Parser)]
enum Command {
    /// Two particle layers inside an engine's own multisampled HDR pass, in metres with y up.
    Engine(OutputArgs),
    /// A control texture rendered by the engine's own pipeline, with a rotated camera.
    Painter(OutputArgs),
    /// Only distortion and depth of field, applied to a 3D image.
    Lens(OutputArgs),
    /// An eframe paint callback, in a window.
    Panel,
    /// Two distant players and a close-up, in one submission.
    SplitScreen(OutputArgs),
}

#[derive(clap::Args)]
struct OutputArgs {
    /// The PNG to write.
    image_path: PathBuf,
}

impl OutputArgs {
    fn save_last_frame<H: Host>(&self, frame_count: u32, create_host: impl FnOnce(&Gpu) -> Result<H>) -> Result<()> {
        let headless = Headless::new()?;
        let last_frame = run_host(&headless, &mut create_host(&headless.gpu)?, frame_count, 1.0 / 20.0)?;
        let mut output = Output::default();
        output.add_png(&self.image_path, &last_frame)?;
        output.commit()
    }
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Engine(output) => output.save_last_frame(60, engine::Engine::new),
        Command::Painter(output) => {
            output.save_last_frame(60, |gpu| painter::Painter::new(gpu, wgpu::TextureFormat::Rgba8Unorm))
        }
        Command::Lens(output) => output.save_last_frame(1, lens::Lens::new),
        Command::Panel => panel::open_window(),
        Command::SplitScreen(output) => output.save_last_frame(60, split_screen::SplitScreen::new),
    }
}

/// Runs `host` for `frame_count` frames of `dt` seconds, one submission each, and returns the last frame.
fn run_host(headless: &Headless, host: &mut impl Host, frame_count: u32, dt: f32) -> Result<RgbaImage> {
    let output = headless.create_output_texture(OUTPUT_SIZE)?;
    for _ in 0..frame_count {
        headless.submit_commands(|encoder| host.record_frame(encoder, dt, output.view()))??;
    }
    headless.read_image(&output)
}
