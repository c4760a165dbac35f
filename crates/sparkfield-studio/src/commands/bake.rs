//! `sparkfield bake`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;

use super::options::{SceneArgs, parse_frame_rate, parse_seconds};
use crate::bake::{Bake, Format};
use crate::headless::Headless;
use crate::output::Output;
use crate::progress::FrameProgress;

/// Write a scene or an effect as a GIF, an APNG, a sprite sheet or a PNG sequence.
#[derive(clap::Args)]
pub struct Args {
    /// The duration of the animation.
    #[arg(long, short, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    time: f64,
    /// NAME.gif, NAME.apng, NAME.png or NAME.json for a sheet, or a directory or NAME_###.png for a sequence.
    #[arg(long, short, value_name = "PATH")]
    out: PathBuf,
    /// Frames per second.
    #[arg(long, value_name = "N", default_value_t = 30.0, value_parser = parse_frame_rate)]
    #[arg(allow_negative_numbers = true)]
    fps: f64,
    /// The file format, overriding the extension of --out.
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Run the scene for this long before the first frame.
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = parse_seconds)]
    #[arg(allow_negative_numbers = true)]
    start: f64,
    /// Cross-fade the end into the start, so that the animation loops seamlessly.
    #[arg(long = "loop", alias = "seamless")]
    seamless: bool,
    #[command(flatten)]
    scene_args: SceneArgs,
}

/// Exports the animation, showing a progress bar.
pub fn run_command(args: &Args) -> Result<()> {
    let format = args.format.map_or_else(|| Format::from_path(&args.out), Ok)?;
    let bake = Bake {
        format,
        duration_seconds: args.time,
        fps: args.fps,
        start_seconds: args.start,
        is_seamless: args.seamless,
        scale: args.scene_args.scale,
        size: args.scene_args.size,
    };
    let (scene, inputs) = args.scene_args.load_scene()?;
    let (output, progress) = (Output::new(inputs), FrameProgress::default());
    // Checked before the GPU driver opens files, whose descriptors a path such as /dev/fd/3 could otherwise name.
    output.check_paths((format != Format::Sequence).then_some(&args.out))?;
    let omissions =
        bake.write_animation(&Headless::new()?, scene, output, &args.out, |completed_count, frame_count| {
            progress.set_progress(completed_count, frame_count);
            ControlFlow::Continue(())
        })?;
    drop(progress);
    omissions.inspect(super::render::print_warnings);
    Ok(())
}
