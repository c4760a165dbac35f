//! Runs the autopilot without a window, to record or benchmark it.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use sparkfield::Texture;
use sparkfield::glam::UVec2;
use sparkfield_studio::bake::{Clip, Format};
use sparkfield_studio::commands::options::{parse_frame_rate, parse_seconds};
use sparkfield_studio::console::print_result;
use sparkfield_studio::headless::Headless;
use sparkfield_studio::output::Output;
use sparkfield_studio::progress::FrameProgress;
use sparkfield_studio::recorder::compute_frame_count;

use crate::game::{Game, VIEW_SIZE};
use crate::renderer::{HelpLevel, Renderer};

/// The game uses this fixed time step, so that its state is independent of the recording's frame rate.
const STEPS_PER_SECOND: f64 = 300.0;
/// Particles are simulated only for this long before a recording, because older ones would have expired.
const WARM_UP_SECONDS: f64 = 3.0;
const MAX_FRAME_SECONDS: f64 = 0.05;

/// Record the autopilot.
#[derive(clap::Args)]
pub struct RecordArgs {
    /// A GIF, an APNG, a sprite sheet or a directory, as for `sparkfield bake`.
    out: PathBuf,
    /// The game time to start at, in seconds.
    #[arg(long, default_value_t = 0.0, value_parser = parse_seconds)]
    start: f64,
    /// The duration to record, in seconds.
    #[arg(long, default_value_t = 5.0, value_parser = parse_seconds)]
    time: f64,
    /// Frames per second.
    #[arg(long, default_value_t = 20.0, value_parser = parse_frame_rate)]
    fps: f64,
    /// Output pixels per view pixel.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..=16))]
    scale: u32,
}

/// Measure the time per frame and per stage with the autopilot, at 1920x1080 and 60 fps with all stages enabled.
#[derive(clap::Args)]
pub struct BenchArgs {
    /// The game time to start at, in seconds.
    #[arg(long, default_value_t = 0.0, value_parser = parse_seconds)]
    start: f64,
    /// The duration to measure, in seconds. The default is the whole level.
    #[arg(long, default_value_t = 35.0, value_parser = parse_seconds)]
    time: f64,
    /// The number of repetitions. The first also includes the compilation of pipelines on first use.
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

struct OffscreenGame<'a> {
    headless: &'a Headless,
    game: Game,
    renderer: Renderer,
    output: Texture,
}

impl<'a> OffscreenGame<'a> {
    fn from_start_time(start: f64, headless: &'a Headless, size: UVec2) -> Result<Self> {
        let (renderer, output) =
            (Renderer::new(&headless.gpu, Headless::FORMAT)?, headless.create_output_texture(size)?);
        let mut offscreen = Self { headless, game: Game::new()?, renderer, output };
        while offscreen.game.world.time < start - WARM_UP_SECONDS {
            let dt = offscreen.step_until(offscreen.game.world.time + 0.1)?;
            offscreen.game.world.effects.advance(dt);
        }
        offscreen.renderer.field.set_scheme(offscreen.game.world.effects.get_scheme())?;
        offscreen.advance_until(start)?;
        Ok(offscreen)
    }

    /// Runs unrecorded frames until `time` is within one frame. They are short, as effects start only between frames.
    fn advance_until(&mut self, time: f64) -> Result<()> {
        while time - self.game.world.time > MAX_FRAME_SECONDS + 1.0 / STEPS_PER_SECOND {
            self.render_frame(self.game.world.time + MAX_FRAME_SECONDS, UVec2::ZERO)?;
        }
        Ok(())
    }

    /// Steps the game to `time`, and returns the elapsed seconds.
    fn step_until(&mut self, time: f64) -> Result<f64> {
        let step_count = ((time - self.game.world.time) * STEPS_PER_SECOND).round().max(0.0);
        (0..step_count as u32).try_for_each(|_| self.game.update_state(1.0 / STEPS_PER_SECOND, None))?;
        Ok(step_count / STEPS_PER_SECOND)
    }

    fn render_frame(&mut self, time: f64, size: UVec2) -> Result<()> {
        let dt = self.step_until(time)?;
        self.headless.submit_commands(|encoder| {
            self.renderer.prepare_frame(encoder, &mut self.game, dt, size, HelpLevel::None)?;
            self.renderer.field.render(&mut self.headless.begin_output_pass(encoder, &self.output));
            self.headless.gpu.resolve_timing(encoder);
            Ok(())
        })?
    }
}

impl RecordArgs {
    pub fn record_clip(&self) -> Result<()> {
        let (size, frame_count) = (VIEW_SIZE * self.scale, compute_frame_count(self.time, self.fps)?.max(1));
        let clip = Clip { size, frame_count, fps: self.fps, is_transparent: false };
        let mut writer = Format::from_path(&self.out)?.create_writer(Output::default(), &self.out, clip)?;
        let (headless, progress) = (Headless::new()?, FrameProgress::default());
        let mut offscreen = OffscreenGame::from_start_time(self.start, &headless, size)?;
        for frame_index in 0..frame_count {
            let time = self.start + f64::from(frame_index) / self.fps;
            offscreen.advance_until(time)?;
            offscreen.render_frame(time, size)?;
            writer.write_frame(frame_index, headless.read_image(&offscreen.output)?)?;
            progress.set_progress(frame_index + 1, frame_count);
        }
        writer.commit_files()
    }
}

impl BenchArgs {
    const SIZE: UVec2 = UVec2::new(1920, 1080);
    const FPS: f64 = 60.0;

    pub fn measure_frames(&self) -> Result<()> {
        let (headless, frame_count) = (Headless::new()?, compute_frame_count(self.time, Self::FPS)?.max(1));
        ensure!(headless.gpu.set_timing(true), "{} has no timestamp queries", headless.adapter.name);
        print_result(&format!("{}, {}x{}\n", headless.adapter.name, Self::SIZE.x, Self::SIZE.y))?;
        for run_number in 1..=self.runs {
            let mut offscreen = OffscreenGame::from_start_time(self.start, &headless, Self::SIZE)?;
            // Not measured, because the first frame at a new size allocates render targets.
            offscreen.render_frame(self.start, Self::SIZE)?;
            headless.wait_until_idle()?;
            let (mut stages, mut totals, mut max_live_count) = (Timings::default(), Timings::default(), 0);
            for frame_index in 1..=frame_count {
                let start_time = Instant::now();
                offscreen.render_frame(self.start + f64::from(frame_index) / Self::FPS, Self::SIZE)?;
                let submit_duration = start_time.elapsed();
                headless.wait_until_idle()?;
                let total_duration = start_time.elapsed();
                let times = headless.gpu.stage_times();
                times.iter().for_each(|time| stages.add_sample(time.stage, time.milliseconds));
                totals.add_sample("GPU, all stages", times.iter().map(|time| time.milliseconds).sum());
                totals.add_sample("CPU, to submit", submit_duration.as_secs_f32() * 1000.0);
                totals.add_sample("wall, to finish", total_duration.as_secs_f32() * 1000.0);
                max_live_count = max_live_count.max(offscreen.renderer.field.counts().live);
            }
            print_result(&format!("\nrun {run_number}: up to {max_live_count} particles\n"))?;
            print_result(&format!(
                "{:<20}{:>8}{:>10}{:>10}{:>10}\n",
                "ms per frame", "frames", "mean", "99%", "worst"
            ))?;
            stages.print_statistics()?;
            totals.print_statistics()?;
        }
        Ok(())
    }
}

/// Samples in milliseconds, grouped by name in insertion order.
#[derive(Default)]
struct Timings(Vec<(&'static str, Vec<f32>)>);

impl Timings {
    fn add_sample(&mut self, name: &'static str, milliseconds: f32) {
        match self.0.iter_mut().find(|(existing_name, _)| *existing_name == name) {
            Some((_, samples)) => samples.push(milliseconds),
            None => self.0.push((name, vec![milliseconds])),
        }
    }

    fn print_statistics(self) -> Result<()> {
        for (name, mut samples) in self.0 {
            samples.sort_by(f32::total_cmp);
            let sample_count = samples.len();
            let mean = samples.iter().sum::<f32>() / sample_count as f32;
            print_result(&format!(
                "{name:<20}{sample_count:>8}{mean:>10.3}{:>10.3}{:>10.3}\n",
                samples[sample_count * 99 / 100],
                samples[sample_count - 1]
            ))?;
        }
        Ok(())
    }
}
