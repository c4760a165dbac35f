//! `sparkfield render`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use sparkfield::Particle;

use super::options::{SceneArgs, parse_frame_rate, parse_seconds};
use crate::color::convert_to_straight_alpha;
use crate::console::print_message;
use crate::headless::Headless;
use crate::omissions::Omissions;
use crate::output::{Output, validate_png_extension};
use crate::progress::FrameProgress;
use crate::recorder::{Recorder, compute_frame_count};

/// Run a scene without a window, and write its last frame as a PNG.
#[derive(clap::Args)]
pub struct Args {
    /// The time to simulate.
    #[arg(long, short, value_name = "SECONDS", value_parser = parse_seconds, allow_negative_numbers = true)]
    time: f64,
    /// The image to write.
    #[arg(long, short, value_name = "IMAGE.png")]
    out: PathBuf,
    /// Frames per second.
    #[arg(long, value_name = "N", default_value_t = 60.0, value_parser = parse_frame_rate)]
    #[arg(allow_negative_numbers = true)]
    fps: f64,
    /// Also write the live particles: x,y,vx,vy,age,lifetime,red in world pixels and seconds.
    #[arg(long, value_name = "FILE.csv")]
    particles: Option<PathBuf>,
    /// Also write every intermediate target as an image in this directory.
    #[arg(long, value_name = "DIR")]
    stages: Option<PathBuf>,
    #[command(flatten)]
    scene_args: SceneArgs,
}

/// Runs `round(time * fps)` frames and writes the last. No file is replaced until all outputs are complete.
pub fn run_command(args: &Args) -> Result<()> {
    let frame_count = compute_frame_count(args.time, args.fps)?;
    validate_png_extension(&args.out)?;
    ensure!(
        args.particles.as_ref() != Some(&args.out),
        "--out and --particles must differ, got {} for both",
        args.out.display()
    );
    let (scene, inputs) = args.scene_args.load_scene()?;
    let mut output = Output::new(inputs);
    output.check_paths([&args.out].into_iter().chain(&args.particles))?;
    args.stages.iter().try_for_each(|directory| output.check_directory(directory))?;

    let headless = Headless::new()?;
    let mut recorder = Recorder::with_size(&headless, scene, args.scene_args.scale, args.scene_args.size)?;
    let (progress, dt) = (FrameProgress::default(), 1.0 / args.fps);
    for frame_index in 1..frame_count {
        recorder.skip_frame(dt)?;
        progress.set_progress(frame_index, frame_count);
    }
    recorder.runner.field.set_inspecting(args.stages.is_some());
    let mut last_frame = recorder.render_frame(if frame_count == 0 { 0.0 } else { dt })?;
    drop(progress);
    convert_to_straight_alpha(&mut last_frame);
    output.add_png(&args.out, &last_frame)?;

    if let Some(path) = &args.particles {
        output.begin_file(path)?;
        write_particle_csv(&mut output, &recorder.read_particles()?)?;
    }
    if let Some(directory) = &args.stages {
        for (name, image) in recorder.read_stage_images()? {
            output.add_png(&directory.join(format!("{name}.png")), &image)?;
        }
    }
    print_warnings(&recorder.get_omissions());
    output.commit()
}

pub(super) fn print_warnings(omissions: &Omissions) {
    omissions.format_warnings().iter().for_each(|warning| print_message(format_args!("warning: {warning}")));
}

fn write_particle_csv(csv_output: &mut impl Write, particles: &[Particle]) -> io::Result<()> {
    writeln!(csv_output, "x,y,vx,vy,age,lifetime,red")?;
    for Particle { position, velocity, age, lifetime, red: ramp_id, .. } in particles {
        writeln!(csv_output, "{},{},{},{},{age},{lifetime},{ramp_id}", position.x, position.y, velocity.x, velocity.y)?;
    }
    Ok(())
}
